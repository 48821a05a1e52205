"""A paper's clients: real SFTP, FTPS, S3, mail and web servers on the loopback address.

Each is reached through a relay that can hang or cut the line. A `Client` is one test's corner of a
server, with its entry for `deliver_to`.
"""

import asyncio
import getpass
import itertools
import os
import pwd
import shutil
import socket
import ssl
import subprocess
import sys
import tempfile
import textwrap
import threading
from collections.abc import Callable
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import boto3
import psutil
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from standardwebhooks import Webhook, WebhookVerificationError

from tests.deployment import eventually, free_port
from tests.newsroom import contents
from tests.tools import cannot_run, system_tool

HOST = "127.0.0.1"
PASSWORD = "c0rrect-horse"
BUCKET = "drop"
MID_FILE = 7000
"""Bytes: more than any login takes, and less than a page as PDF."""

_BUSY_QUEUES = ("incoming", "active")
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
            children = psutil.Process(process.pid).children() if process.poll() is None else []
            for each in (process, *children):
                with suppress(psutil.NoSuchProcess):
                    each.kill()
            process.wait()


def new_ssh_key(path, options="-t ed25519"):
    """Gives the public key's line."""
    command = [system_tool("ssh-keygen"), "-q", *options.split(), "-N", "", "-C", "", "-f", path]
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
    def running(self, folder, settings="", sftp_options=""):
        sshd = shutil.which("sshd", path="/usr/sbin") or system_tool("sshd")
        port, self.folder = free_port(), folder
        host_key, _, _ = (new_ssh_key(folder / name) for name in ("host", "user", "stranger"))
        new_ssh_key(folder / "rsa_host", "-t rsa -b 2048")
        if os.geteuid() == 0:
            Path("/run/sshd").mkdir(exist_ok=True)  # For root it insists on this.
        (folder / "config").write_text(
            f'ListenAddress {HOST}:{port}\nHostKey "{folder}/host"\nPidFile none\nStrictModes no\n'
            f'AuthorizedKeysFile "{folder}/user.pub"\nAuthenticationMethods publickey\n'
            f'HostKey "{folder}/rsa_host"\nSubsystem sftp internal-sftp\nDisableForwarding yes\n'
            f"ForceCommand internal-sftp {sftp_options}\n{settings}\n"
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
        (drop := self.folder / f"drop{next(_serial)}").mkdir()
        url = f"sftp://{getpass.getuser()}@{HOST}:{self.relay.port}{drop}"
        return _client_with_folder(url, drop)


class FtpsServer(Server):
    @contextmanager
    def running(self, folder, certificate):
        port, self.folder = free_port(), folder
        self.environment = {"GRIDPRESS_SECRET_FTP": PASSWORD, "SSL_CERT_FILE": str(certificate[0])}
        self.wrong_login = {"GRIDPRESS_SECRET_FTP": "wr0ng-horse"}
        program = [sys.executable, "-P", Path(__file__).with_name("ftps_server.py")]
        with self._running([*program, HOST, port, folder, PASSWORD, *certificate], port, folder):
            yield self

    def new_client(self):
        (drop := self.folder / f"drop{next(_serial)}").mkdir()
        url = f"ftps://gazette@{HOST}:{self.relay.port}/{drop.name}"
        return _client_with_folder({"url": url, "secret": "ftp"}, drop)

    def cut_mid_file(self):
        """Files travel on connections of their own, past the relay."""
        (self.folder / "cut").touch()

    def mend(self):
        (self.folder / "cut").unlink(missing_ok=True)
        super().mend()


@contextmanager
def _open_folder():
    """For a server that starts as root and then becomes another user."""
    if os.geteuid() != 0:
        cannot_run("needs root, to start a server that changes its user")
    with tempfile.TemporaryDirectory(prefix="gridpress-client-") as name:
        Path(name).chmod(0o755)
        yield Path(name)


def _library_of(program, name):
    """Debian's package may be installed, or unpacked anywhere."""
    return Path(program).resolve().parents[1] / "lib" / name


class _DebianFtpsServer(FtpsServer):
    @contextmanager
    def running(self, certificate, *options):
        port = free_port()
        self.environment = {"GRIDPRESS_SECRET_FTP": PASSWORD, "SSL_CERT_FILE": str(certificate[0])}
        with _open_folder() as self.folder:
            command = self._command(port, certificate, *options)
            with self._running(command, port, self.folder):
                yield self

    def new_client(self):
        client = super().new_client()
        (self.folder / client.url.rpartition("/")[2]).chmod(0o777)
        return client

    def _account(self):
        """As a line of /etc/passwd begins."""
        hashing = [system_tool("openssl"), "passwd", "-6", PASSWORD]
        hashed, user = subprocess.check_output(hashing, text=True).strip(), pwd.getpwnam("nobody")
        return f"gazette:{hashed}:{user.pw_uid}:{user.pw_gid}::{self.folder}"


class ProFtpd(_DebianFtpsServer):
    def _command(self, port, certificate, rules="AllowOverwrite on"):
        program, folder = system_tool("proftpd"), self.folder
        (users := folder / "users").touch(0o600)
        users.write_text(f"{self._account()}:/bin/sh\n")
        (folder / "config").write_text(f"""
            ModulePath {_library_of(program, "proftpd")}
            LoadModule mod_tls.c
            DefaultAddress {HOST}
            Port {port}
            SocketBindTight on
            UseIPv6 off
            UseReverseDNS off
            PidFile {folder}/pid
            ScoreboardFile off
            DelayTable none
            ControlsEngine off
            WtmpLog off
            TransferLog none
            AuthOrder mod_auth_file.c
            AuthUserFile {users}
            DefaultRoot ~
            TLSEngine on
            TLSRequired on
            TLSECCertificateFile {certificate[0]}
            TLSECCertificateKeyFile {certificate[1]}
            {rules}
        """)
        return [program, "--nodaemon", "--config", folder / "config"]


class PureFtpd(_DebianFtpsServer):
    """With -x, which refuses names that begin with a dot."""

    def _command(self, port, certificate):
        folder = self.folder
        (folder / "users").write_text(f"{self._account()}/./{':' * 12}\n")
        make = f"mkdb {folder}/users.pdb -f {folder}/users"
        subprocess.run([system_tool("pure-pw"), *make.split()], check=True)
        options = f"-x -E -H -f none -Y 3 -S {HOST},{port} -g {folder}/pid"
        options += f" -l puredb:{folder}/users.pdb -2 {certificate[0]},{certificate[1]}"
        return [system_tool("pure-ftpd"), *options.split()]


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

    refusal = "535 5.7.8 wrong password"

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
        right = login.password == self.password.encode()
        return AuthResult(success=right, handled=False, message=None if right else self.refusal)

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


class Postfix(Server):
    """As Debian sets it up, it signs its own certificate.

    It has no program that could send mail on, and it looks up no name. It refuses a message that
    has REFUSED in its subject.
    """

    REFUSED = "No. 13,"

    @contextmanager
    def running(self):
        library, port = _library_of(system_tool("postfix"), "postfix"), free_port()
        with _open_folder() as folder:
            self._boxes = folder / "boxes"
            queues = "incoming active deferred bounce defer trace flush hold corrupt private public"
            for name in ("boxes", "data", "queue/pid", *(f"queue/{x}" for x in queues.split())):
                (folder / name).mkdir(parents=True)
                shutil.chown(folder / name, "nobody" if name == "boxes" else "daemon")
            certificate, key = new_certificate(folder, "DNS:localhost.localdomain")
            nobody = pwd.getpwnam("nobody")
            settings = f"""
                compatibility_level = 3.6
                queue_directory = {folder}/queue
                data_directory = {folder}/data
                daemon_directory = {library}/sbin
                meta_directory = {folder}
                import_environment = MAIL_CONFIG LD_LIBRARY_PATH
                mail_owner = daemon
                setgid_group = mail
                maillog_file = /dev/stdout
                myhostname = tests.example.com
                inet_interfaces = {HOST}
                inet_protocols = ipv4
                mynetworks =
                mydestination =
                alias_maps =
                local_recipient_maps =
                default_transport = error
                relay_transport = error
                smtpd_peername_lookup = no
                smtpd_relay_restrictions = reject_unauth_destination
                smtpd_tls_security_level = may
                smtpd_tls_chain_files = {key} {certificate}
                in_flow_delay = 0
                header_checks = regexp:{{{{/^Subject:.*{self.REFUSED}/ REJECT unlucky}}}}
                virtual_mailbox_domains = example.com
                virtual_mailbox_base = {self._boxes}
                virtual_mailbox_maps = regexp:{folder}/mailboxes
                virtual_uid_maps = static:{nobody.pw_uid}
                virtual_gid_maps = static:{nobody.pw_gid}
            """
            (folder / "main.cf").write_text(textwrap.dedent(settings))
            (folder / "mailboxes").write_text("/^desk/ all/\n")
            (folder / "master.cf").write_text(
                f"{HOST}:{port} inet n - n - - smtpd\nqmgr unix n - n 300 1 qmgr\n"
                "cleanup unix n - n - 0 cleanup\nrewrite unix - - n - - trivial-rewrite\n"
                "tlsmgr unix - - n - 1 tlsmgr\nanvil unix - - n - 1 anvil\n"
                "virtual unix - n n - - virtual\npostlog unix-dgram n - n - 1 postlogd\n"
            )
            # Postfix waits until its settings are a second old.
            os.utime(folder / "main.cf", (0, 0))
            self._queue = folder / "queue"
            command = [library / "sbin/master", "-c", folder, "-s"]
            with self._running(command, port, folder, LD_LIBRARY_PATH=str(library)):
                self.environment = {
                    "GRIDPRESS_SMTP_URL": f"smtp://{HOST}:{self.relay.port}",
                    "GRIDPRESS_MAIL_FROM": "Harbour, Inc. <puzzles@example.com>",
                }
                yield self

    def inbox(self, url):
        """Once the queue is empty, in the order of their arrival."""
        eventually(lambda: not any(any((self._queue / x).iterdir()) for x in _BUSY_QUEUES))
        files = sorted(self._boxes.glob("all/new/*"), key=lambda path: path.stat().st_mtime_ns)
        messages = (message_from_bytes(x.read_bytes(), policy=policy.default) for x in files)
        return [each for each in messages if f"mailto:{each['To']}" == url]

    def new_client(self):
        url = f"mailto:desk{next(_serial)}@example.com"
        return Client(url, lambda: files_by_mail(self.inbox(url)))


class Receiver(Server):
    """Of webhooks. `standardwebhooks` verifies each call, and one that fails gets a 401."""

    KEY = "whsec_" + "c2VjcmV0" * 4

    @contextmanager
    def running(self, certificate):
        self.calls, self.answer = {}, lambda event: 204
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                status = 401
                with suppress(WebhookVerificationError):
                    event = Webhook(receiver.KEY).verify(body, dict(self.headers))
                    event |= {"id": self.headers["webhook-id"]}
                    event["status"] = status = receiver.answer(event)
                    receiver.calls[self.path].append(event)
                self.send_response(status)
                self.send_header("Location", "/elsewhere")
                self.end_headers()
                self.wfile.write(b"" if status == 204 else b"Ask the\r\nwebmaster")

            def log_message(self, *_):
                pass

        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        context.load_cert_chain(*certificate)
        with ThreadingHTTPServer((HOST, 0), Handler) as server:
            server.socket = context.wrap_socket(server.socket, server_side=True)
            threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
            self.relay = Relay(server.server_port)
            self.environment = {
                "GRIDPRESS_SECRET_CMS": self.KEY,
                "SSL_CERT_FILE": str(certificate[0]),
            }
            self.wrong_login = {"GRIDPRESS_SECRET_CMS": self.KEY.replace("c2", "d2")}
            try:
                yield self
            finally:
                self.relay.close()
                server.shutdown()

    def mend(self):
        self.answer = lambda event: 204
        super().mend()

    def new_client(self):
        """Its `files` are the calls so far."""
        calls = self.calls[path := f"/hook{next(_serial)}?from=gridpress"] = []
        return Client(
            {"url": f"https://{HOST}:{self.relay.port}{path}", "secret": "cms"}, calls.copy
        )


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
