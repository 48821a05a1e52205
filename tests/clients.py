"""A paper's clients: real SFTP, FTPS, S3 and mail servers on the loopback address.

Each is reached through a relay that can hang or cut the line. A `Client` is one test's corner of a
server, with its entry for `deliver_to`.
"""

import asyncio
import getpass
import itertools
import os
import shutil
import socket
import ssl
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from email import message_from_bytes, policy
from pathlib import Path

import boto3
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.deployment import eventually, free_port
from tests.newsroom import contents
from tests.tools import system_tool

HOST = "127.0.0.1"
PASSWORD = "c0rrect-horse"
BUCKET = "drop"
MID_FILE = 7000
"""Bytes: more than any login takes, and less than a page as PDF."""

_serial = itertools.count(1)


class Relay:
    """Passes connections on to a port, unless it `hangs`, and cuts each after `limit` bytes."""

    def __init__(self, target=None):
        self.hangs, self.limit, self.calls = target is None, None, 0
        self._target, self._open = target, []
        self._listener = socket.create_server((HOST, 0))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def mend(self):
        self.hangs, self.limit = False, None
        while self._open:
            _cut(self._open.pop())

    def close(self):
        self.mend()
        _cut(self._listener)

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                self.calls += 1
                self._open.append(near)
                if not self.hangs:
                    self._open.append(far := socket.create_connection((HOST, self._target)))
                    for ends in ((near, far, self.limit or sys.maxsize), (far, near, sys.maxsize)):
                        threading.Thread(target=_pump, args=ends, daemon=True).start()


def _pump(source, sink, limit):
    with suppress(OSError):
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while limit and (data := source.recv(min(limit, 1 << 16))):
            sink.sendall(data)
            limit -= len(data)
    for end in (sink, source):
        with suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)


def _cut(connection):
    with suppress(OSError), connection:
        connection.shutdown(socket.SHUT_RDWR)


@dataclass
class Client:
    entry: str | dict
    files: Callable[[], dict[str, bytes]]
    """All that it has, drafts too."""
    take_away: Callable[[], object] | None = None
    leave: Callable[[str, bytes], object] | None = None

    @property
    def url(self):
        return self.entry if isinstance(self.entry, str) else self.entry["url"]


def _client_with_folder(entry, folder):
    return Client(
        entry,
        lambda: contents(folder),
        lambda: [path.unlink() for path in folder.iterdir()],
        lambda name, data: (folder / name).write_bytes(data),
    )


class Server:
    """`environment` lets Gridpress in, and with `wrong_login` on top it is refused."""

    def cut_mid_file(self):
        self.relay.limit = MID_FILE

    def mend(self):
        self.relay.mend()

    @contextmanager
    def _running(self, command, port, folder, **environment):
        with (folder / "log").open("wb") as log:
            words = list(map(str, command))
            process = subprocess.Popen(words, stdout=log, stderr=log, env=os.environ | environment)
        self.relay = Relay(port)

        def listens():
            assert process.poll() is None, (folder / "log").read_text()
            with socket.socket() as probe:
                return probe.connect_ex((HOST, port)) == 0

        try:
            eventually(listens)
            yield self
        finally:
            self.relay.close()
            process.kill()
            process.wait()


def new_ssh_key(path):
    """Gives the public key's line."""
    command = [system_tool("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", path]
    subprocess.run(command, check=True)
    return Path(f"{path}.pub").read_text()


def new_certificate(folder, name=f"IP:{HOST}"):
    """Gives the files of a certificate that signs itself, and of its key."""
    files = folder / "certificate.pem", folder / "key.pem"
    options = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=tests"
    command = [system_tool("openssl"), *options.split(), "-addext", f"subjectAltName={name}"]
    subprocess.run(
        [*command, "-out", files[0], "-keyout", files[1]], check=True, capture_output=True
    )
    return files


class SftpServer(Server):
    """OpenSSH, which lets in only the user who runs it."""

    @contextmanager
    def running(self, folder):
        sshd = shutil.which("sshd", path="/usr/sbin") or system_tool("sshd")
        port, self._folder = free_port(), folder
        host_key, _, _ = (new_ssh_key(folder / name) for name in ("host", "user", "stranger"))
        if os.geteuid() == 0:
            Path("/run/sshd").mkdir(exist_ok=True)  # For root it insists on this.
        (folder / "config").write_text(
            f'ListenAddress {HOST}:{port}\nHostKey "{folder}/host"\nPidFile none\nStrictModes no\n'
            f'AuthorizedKeysFile "{folder}/user.pub"\nAuthenticationMethods publickey\n'
            "Subsystem sftp internal-sftp\nForceCommand internal-sftp\nDisableForwarding yes\n"
        )
        with self._running([sshd, "-D", "-e", "-f", folder / "config"], port, folder):
            (folder / "known_hosts").write_text(f"[{HOST}]:{self.relay.port} {host_key}")
            self.environment = {
                "GRIDPRESS_SSH_KEY": str(folder / "user"),
                "GRIDPRESS_SSH_KNOWN_HOSTS": str(folder / "known_hosts"),
            }
            self.wrong_login = {"GRIDPRESS_SSH_KEY": str(folder / "stranger")}
            yield self

    def new_client(self):
        (drop := self._folder / f"drop{next(_serial)}").mkdir()
        url = f"sftp://{getpass.getuser()}@{HOST}:{self.relay.port}{drop}"
        return _client_with_folder(url, drop)


class FtpsServer(Server):
    @contextmanager
    def running(self, folder, certificate):
        port, self._folder = free_port(), folder
        self.environment = {"GRIDPRESS_SECRET_FTP": PASSWORD, "SSL_CERT_FILE": str(certificate[0])}
        self.wrong_login = {"GRIDPRESS_SECRET_FTP": "wr0ng-horse"}
        program = [sys.executable, "-P", Path(__file__).with_name("ftps_server.py")]
        with self._running([*program, port, folder, PASSWORD, *certificate], port, folder):
            yield self

    def new_client(self):
        (drop := self._folder / f"drop{next(_serial)}").mkdir()
        url = f"ftps://gazette@{HOST}:{self.relay.port}/{drop.name}"
        return _client_with_folder({"url": url, "secret": "ftp"}, drop)

    def cut_mid_file(self):
        """Files travel on connections of their own, past the relay."""
        (self._folder / "cut").touch()

    def mend(self):
        (self._folder / "cut").unlink(missing_ok=True)
        super().mend()


class S3Server(Server):
    """MinIO."""

    @contextmanager
    def running(self, folder):
        port = free_port()
        command = [system_tool("minio"), "server", "--address", f"{HOST}:{port}", "--quiet"]
        command += ["--certs-dir", folder / "certs", folder / "data"]
        own = {"MINIO_ROOT_USER": "gazette", "MINIO_ROOT_PASSWORD": PASSWORD}
        own |= {"MINIO_BROWSER": "off", "MINIO_UPDATE": "off", "HOME": str(folder)}
        with self._running(command, port, folder, **own):
            self.environment = {
                "AWS_ENDPOINT_URL": f"http://{HOST}:{self.relay.port}",
                "AWS_ACCESS_KEY_ID": "gazette",
                "AWS_SECRET_ACCESS_KEY": PASSWORD,
            }
            self.wrong_login = {"AWS_SECRET_ACCESS_KEY": "wr0ng-horse"}
            session = boto3.Session("gazette", PASSWORD, region_name="us-east-1")
            bucket = session.resource("s3", endpoint_url=f"http://{HOST}:{port}").Bucket(BUCKET)
            self._bucket = bucket
            eventually(self._make_bucket)
            yield self

    def _make_bucket(self):
        with suppress(self._bucket.meta.client.exceptions.ClientError):  # It is still starting.
            return self._bucket.create()

    def new_client(self):
        prefix = f"drop{next(_serial)}/"
        objects = self._bucket.objects.filter(Prefix=prefix)
        return Client(
            f"s3://{BUCKET}/{prefix[:-1]}",
            lambda: {o.key.removeprefix(prefix): o.get()["Body"].read() for o in objects.all()},
            lambda: [each.delete() for each in objects.all()],
            lambda name, data: self._bucket.put_object(Key=prefix + name, Body=data),
        )


class MailServer(Server):
    """aiosmtpd. `tls` is "starttls", "smtps" or None."""

    @contextmanager
    def running(self, certificate, tls="starttls"):
        self.inboxes, self.logins, self.password, self.scanning_seconds = {}, [], PASSWORD, 0
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        context.load_cert_chain(*certificate)
        options = {"starttls": {"tls_context": context}, "smtps": {"ssl_context": context}}
        controller = Controller(
            self,
            HOST,
            free_port(),
            server_hostname="tests",
            ready_timeout=60,
            authenticator=self._log_in,
            auth_require_tls=tls == "starttls",
            **options.get(tls, {}),
        )
        controller.start()
        self.relay = Relay(controller.port)
        url = f"{'smtps' if tls == 'smtps' else 'smtp'}://gazette:{{}}@{HOST}:{self.relay.port}"
        self.environment = {
            "GRIDPRESS_SMTP_URL": url.format(PASSWORD),
            "GRIDPRESS_MAIL_FROM": "Harbour Puzzles <puzzles@example.com>",
            "SSL_CERT_FILE": str(certificate[0]),
        }
        self.wrong_login = {"GRIDPRESS_SMTP_URL": url.format("wr0ng-horse")}
        try:
            yield self
        finally:
            self.relay.close()
            controller.stop()

    def _log_in(self, server, session, envelope, mechanism, login):
        self.logins.append(login)
        return AuthResult(success=login.password == self.password.encode(), handled=False)

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        if f"mailto:{address}" not in self.inboxes:
            return f"550 no such mailbox, whatever {PASSWORD} may open"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        message = message_from_bytes(envelope.content, policy=policy.default)
        self.inboxes[f"mailto:{envelope.rcpt_tos[0]}"].append(message)
        await asyncio.sleep(self.scanning_seconds)
        return "250 OK"

    def new_client(self):
        inbox = self.inboxes[url := f"mailto:desk{next(_serial)}@example.com"] = []
        return Client(url, lambda: files_by_mail(inbox))


def attachments(message):
    return {
        part.get_filename(): part.get_payload(decode=True) for part in message.iter_attachments()
    }


def files_by_mail(inbox):
    """What an editor has who does as the messages say, and whose program drops repeats."""
    files, seen = {}, set()
    for message in inbox:
        if message["Message-ID"] not in seen:
            seen.add(message["Message-ID"])
            for name in message.get_body().get_content().partition("Do not print:")[2].splitlines():
                files.pop(name.strip(), None)
            files |= attachments(message)
    return files
