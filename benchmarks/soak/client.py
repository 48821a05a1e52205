"""A client's host with its SFTP, FTPS, S3 and mail servers, and a look at what they hold."""

import hashlib
import json
import os
import shutil
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from email import message_from_bytes, policy
from functools import cache
from pathlib import Path

import boto3
from botocore.exceptions import BotoCoreError, ClientError

from benchmarks.soak.hosts import Host
from publishing.delivery.manifest import MANIFEST
from publishing.settings.addresses import Written
from tests import clients
from tests.clients import BUCKET, PASSWORD, files_by_mail, new_certificate, new_ssh_key
from tests.deployment import eventually

WAYS = ("folder", "sftp", "ftps", "s3", "mail", "folder")
_S3_PORT = 9000


class Client:
    def __init__(self, host: Host, folder: Path) -> None:
        self.host, self.folder, self.drops = host, folder, folder / "delivered"
        self.drops.mkdir()
        self._certificate = new_certificate(folder, f"IP:{host.address}")
        self.environment = {
            "GRIDPRESS_SSH_KEY": str(folder / "user_key"),
            "GRIDPRESS_SSH_KNOWN_HOSTS": str(folder / "known_hosts"),
            "GRIDPRESS_SECRET_FTP": PASSWORD,
            "SSL_CERT_FILE": str(self._certificate[0]),
            "AWS_ENDPOINT_URL": f"http://{host.address}:{_S3_PORT}",
            "AWS_ACCESS_KEY_ID": "gazette",
            "AWS_SECRET_ACCESS_KEY": PASSWORD,
            "GRIDPRESS_SMTP_URL": f"smtp://{host.address}",
            "GRIDPRESS_MAIL_FROM": "puzzles@example.com",
        }
        session = boto3.Session("gazette", PASSWORD, region_name="us-east-1")
        store = session.resource("s3", endpoint_url=self.environment["AWS_ENDPOINT_URL"])
        self._bucket = store.Bucket(BUCKET)

    def start(self, start: Callable[..., object]) -> None:
        """`start` runs a program, and ends it with the service."""
        folder, address = self.folder, self.host.address
        new_ssh_key(folder / "user_key")
        (folder / "known_hosts").write_text(f"{address} {new_ssh_key(folder / 'host_key')}")
        (folder / "sshd_config").write_text(
            f"HostKey {folder}/host_key\nAuthorizedKeysFile {folder}/user_key.pub\nPidFile none\n"
            "AuthenticationMethods publickey\nStrictModes no\nMaxStartups 100\nLogLevel ERROR\n"
            "Subsystem sftp internal-sftp\nForceCommand internal-sftp\nDisableForwarding yes\n"
        )
        Path("/run/sshd").mkdir(exist_ok=True)
        ftps = [sys.executable, "-P", Path(clients.__file__).with_name("ftps_server.py")]
        mail = f"-m aiosmtpd -n -l {address}:25 -c aiosmtpd.handlers.Mailbox {folder}/mail"
        s3 = f"server --quiet --address {address}:{_S3_PORT} -S {folder}/certs {folder}/s3"
        minio = {"MINIO_ROOT_USER": "gazette", "MINIO_ROOT_PASSWORD": PASSWORD, "HOME": str(folder)}
        with self.host.entered():
            start("-D", "-e", "-f", folder / "sshd_config", program=[shutil.which("sshd")])
            start(address, "21", self.drops, PASSWORD, *self._certificate, program=ftps)
            start(*mail.split(), program=[sys.executable])
            start(*s3.split(), program=["minio"], MINIO_BROWSER="off", MINIO_UPDATE="off", **minio)
            eventually(self._make_bucket)

    def _make_bucket(self) -> object:
        with suppress(BotoCoreError, ClientError):  # It is still starting.
            return self._bucket.create()
        return None

    def entry(self, slug: str, way: str) -> Written:
        """For `deliver_to`. It ends in a name that is the same for both services."""
        name, address = f"{slug}-{way}", self.host.address
        (drop := self.drops / name).mkdir(exist_ok=True)
        return {
            "folder": str(drop),
            "sftp": f"sftp://root@{address}{drop}",
            "ftps": {"url": f"ftps://gazette@{address}/{name}", "secret": "ftp"},
            "s3": f"s3://{BUCKET}/{name}",
            "mail": f"mailto:{name}@example.com",
        }[way]

    def files(self) -> dict[str, str]:
        """The MD5 of all that it has, hidden drafts too, by destination and name."""
        # From its own host, so that no fault of the network is in the way.
        with self.host.entered():
            found = {each.key: each.e_tag.strip('"') for each in self._bucket.objects.all()}
        for name, data in (*self._on_disk(), *self._by_mail()):
            found[name] = hashlib.md5(data).hexdigest()
        return found

    def _on_disk(self) -> Iterator[tuple[str, bytes]]:
        for path in self.drops.glob("*/*"):
            with suppress(FileNotFoundError):
                data = path.read_bytes()
                if path.name == MANIFEST:
                    # Without the time of the latest edit, `design`, which hashes the path, and
                    # `revision`, which counts a correction that had to go twice.
                    blank = {"design": None, "revision": None}
                    listed = [each | blank for each in json.loads(data)["files"]]
                    data = json.dumps(listed).encode()
                yield str(path.relative_to(self.drops)), data

    def _by_mail(self) -> Iterator[tuple[str, bytes]]:
        inboxes = defaultdict(list)
        for path in sorted(self.folder.glob("mail/new/*"), key=os.path.getmtime):
            inboxes[_mailbox_of(path)].append(path)
        for mailbox, paths in inboxes.items():
            yield from ((f"{mailbox}/{name}", data) for name, data in _mailed(*paths).items())


@cache
def _mailbox_of(path: Path) -> str:
    return message_from_bytes(path.read_bytes())["To"].partition("@")[0]


@cache
def _mailed(*inbox: Path) -> dict[str, bytes]:
    return files_by_mail(message_from_bytes(x.read_bytes(), policy=policy.default) for x in inbox)
