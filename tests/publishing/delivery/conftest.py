"""The clients' servers start once for all tests that need them."""

import os
from contextlib import ExitStack

import pytest

from publishing.settings.schedule import Slot
from tests import clients
from tests.newsroom import MONDAY

UPLOAD_ONLY = "<Limit READ DELE>\nDenyAll\n</Limit>"
BLIND = "AllowOverwrite on\n<Limit READ DELE LIST NLST>\nDenyAll\n</Limit>"


@pytest.fixture(autouse=True)
def no_outside(monkeypatch):
    """Whatever a test leaves unset, it finds no key, agent, proxy or cloud of the developer's."""
    for name in list(os.environ):
        if name.startswith(("AWS_", "SSH_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"):
        monkeypatch.setenv(name, os.devnull)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    return clients.new_certificate(tmp_path_factory.mktemp("certificate"))


@pytest.fixture(scope="session")
def start_server(tmp_path_factory, certificate):
    starts = {
        "sftp": lambda: clients.SftpServer().running(tmp_path_factory.mktemp("sftp")),
        "ftps": lambda: clients.FtpsServer().running(tmp_path_factory.mktemp("ftps"), certificate),
        "s3": lambda: clients.S3Server().running(tmp_path_factory.mktemp("s3")),
        "mail": lambda: clients.MailServer().running(certificate),
        "webhook": lambda: clients.Receiver().running(certificate),
        "proftpd": lambda: clients.ProFtpd().running(certificate),
        "upload-only": lambda: clients.ProFtpd().running(certificate, UPLOAD_ONLY),
        "blind": lambda: clients.ProFtpd().running(certificate, BLIND),
        "pure-ftpd": lambda: clients.PureFtpd().running(certificate),
        "postfix": lambda: clients.Postfix().running(),
        "sftp-upload-only": lambda: clients.SftpServer().running(
            tmp_path_factory.mktemp("sftp"), sftp_options="-P remove,read,posix-rename"
        ),
    }
    running = {}
    with ExitStack() as stack:

        def start(kind):
            if kind not in running:
                running[kind] = stack.enter_context(starts[kind]())
            return running[kind]

        yield start


@pytest.fixture
def server_for(start_server, monkeypatch):
    """A function that gives the server of a kind, and sets the variables that lead to it."""
    with ExitStack() as stack:

        def use(kind):
            server = start_server(kind)
            stack.callback(server.mend)
            for name, value in server.environment.items():
                monkeypatch.setenv(name, value)
            return server

        yield use


@pytest.fixture
def stocked(newsroom):
    """A newsroom on its first Monday."""
    newsroom.set_today(MONDAY)
    newsroom.restock({Slot(level="easy"): 12})
    return newsroom
