"""Servers that refuse, lag behind the standards or keep to them strictly, as clients' do."""

import os
import socket
import threading
from base64 import b64encode
from contextlib import closing, contextmanager
from hashlib import md5
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import paramiko
import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa

from models.settings import Settings
from publishing.delivery import destinations
from publishing.delivery.destinations.mail import send_mail
from publishing.settings.addresses import address_of
from tests import clients
from tests.clients import HOST
from tests.newsroom import MONDAY, contents, march
from tests.publishing.delivery.test_destinations import SMALL, drawn

FIRST, SECOND, THIRD = (f"gazette-2027-03-0{day}.pdf" for day in (1, 2, 3))
ALL_IT_NEEDS = ["write files", "read them back", "replace them", "delete them"]


def try_out(entry):
    return destinations.try_out(address_of(entry), Settings())


def pages(client):
    return {name: data for name, data in client.files().items() if not name.endswith(".part")}


def deliver_correct_and_withdraw(newsroom, client):
    newsroom.add(**SMALL, deliver_to=client.entry)
    steps = {
        f"delivered {SECOND}": lambda: None,
        f"replaced {SECOND}": lambda: newsroom.swap(march(2)),
        f"withdrawn {SECOND}": lambda: newsroom.skip(march(2)),
    }
    for done, change in steps.items():
        change()
        assert (done in newsroom.deliver(), newsroom.problems()) == (True, "")
        assert client.files() == drawn(newsroom, 2, ["pdf"])
    assert list(client.files()) == [FIRST]


@pytest.mark.parametrize("kind", ["proftpd", "pure-ftpd", "postfix"])
def test_debians_servers_take_a_file_its_correction_and_its_withdrawal(stocked, server_for, kind):
    deliver_correct_and_withdraw(stocked, server_for(kind).new_client())


def test_an_ftp_server_need_not_end_its_tls(stocked, server_for, request):
    """As IIS does not."""
    server = server_for("ftps")
    (marker := server.folder / "iis").touch()
    request.addfinalizer(marker.unlink)
    deliver_correct_and_withdraw(stocked, client := server.new_client())
    assert try_out(client.entry) == (None, ALL_IT_NEEDS)


@pytest.mark.parametrize("kind", ["upload-only", "blind", "sftp-upload-only"])
def test_a_file_that_cannot_be_deleted_is_not_withdrawn_and_holds_up_no_other(
    stocked, server_for, kind
):
    client = server_for(kind).new_client()
    stocked.add(**SMALL, deliver_to=client.entry)
    stocked.deliver()
    stocked.skip(march(2))
    stocked.update(**SMALL | {"days_ahead": 2}, deliver_to=client.entry)
    assert stocked.deliver() == [f"delivered {THIRD}"]
    assert sorted(pages(client)) == [FIRST, SECOND, THIRD]
    assert SECOND in stocked.problems() and "must remove" in stocked.problems()
    assert ("550 " if "sftp" not in kind else "Permission denied") in stocked.problems()
    assert stocked.sql("SELECT file FROM deliveries WHERE withdrawn AND sent_at IS NOT NULL") == []


@pytest.mark.parametrize("kind", ["upload-only", "sftp-upload-only"])
def test_a_file_that_cannot_be_replaced_goes_once_the_client_has_removed_it(
    stocked, server_for, kind
):
    server = server_for(kind)
    client = server.new_client()
    stocked.add(**SMALL, deliver_to=client.entry)
    stocked.deliver()
    before = pages(client)
    stocked.swap(march(2))
    for _ in range(3):
        assert (stocked.deliver(remedy="retry"), pages(client)) == ([], before)
        assert "the client must remove it" in stocked.problems()
    (server.folder / client.url.rpartition("/")[2] / SECOND).unlink()
    stocked.deliver(remedy="retry")
    assert (pages(client), stocked.problems()) == (drawn(stocked, 2, ["pdf"]), "")


@pytest.mark.parametrize(
    ("kind", "is_known"),
    [("proftpd", True), ("pure-ftpd", True), ("sftp-upload-only", True), ("blind", False)],
)
def test_a_file_that_the_client_took_is_gone_only_on_evidence(server_for, kind, is_known):
    client = server_for(kind).new_client()
    with closing(destinations.destination_at(address_of(client.entry), Settings())) as folder:
        folder.connect()
        try:
            folder.remove(FIRST)
        except destinations.CannotDeleteError:
            assert not is_known
        else:
            assert (is_known, client.files()) == (True, {})


@pytest.mark.parametrize("kind", ["sftp", "s3", "proftpd", "pure-ftpd"])
def test_a_trial_tries_all_that_delivery_does_and_leaves_nothing(server_for, kind):
    client = server_for(kind).new_client()
    assert (try_out(client.entry), client.files()) == ((None, ALL_IT_NEEDS), {})


@pytest.mark.parametrize(
    ("kind", "can"),
    [
        ("upload-only", ["write files"]),
        ("sftp-upload-only", ["write files"]),
        ("blind", ["write files", "replace them"]),
    ],
)
def test_a_trial_says_what_an_account_cannot_do(server_for, kind, can):
    client = server_for(kind).new_client()
    trial = try_out(client.entry)
    assert (trial.can, pages(client)) == (can, {})
    assert trial.problem.startswith("the account cannot delete files (the server answered: ")


def test_a_trial_asks_for_the_mailbox_and_sends_no_mail(server_for):
    server = server_for("postfix")
    url = server.new_client().url
    assert (try_out(url), server.inbox(url)) == ((None, [f"send mail to {url[7:]}"]), [])
    assert "550 5.1.1" in try_out("mailto:nobody@example.com").problem
    assert "Relay access denied" in try_out("mailto:desk@example.org").problem


def test_a_message_that_is_refused_for_good_holds_up_no_other(stocked, server_for):
    server = server_for("postfix")
    stocked.add(**SMALL, first_number=13, previous=[], deliver_to=(url := server.new_client().url))
    assert stocked.deliver() == [f"delivered {SECOND}"]
    calls = server.relay.calls
    assert (stocked.deliver(), server.relay.calls) == ([], calls)
    assert "550 5.7.1 unlucky" in stocked.problems()
    (message,) = server.inbox(url)
    (sender,) = message["From"].addresses
    assert (sender.display_name, sender.addr_spec) == ("Harbour, Inc.", "puzzles@example.com")
    assert message["Return-Path"] == "<puzzles@example.com>"


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("Harbour, Inc. <p@example.com>", "Harbour, Inc."),
        ('"Harbour, Inc." <p@example.com>', "Harbour, Inc."),
        (" Écho: jeux<p@example.com> ", "Écho: jeux"),
        ("p@example.com (Harbour)", "Harbour"),
        ("p@example.com", ""),
    ],
)
def test_the_sender_is_one_address_however_it_is_typed(server_for, monkeypatch, written, name):
    server = server_for("mail")
    url = server.new_client().url
    monkeypatch.setenv("GRIDPRESS_MAIL_FROM", written)
    send_mail(Settings(), url.removeprefix("mailto:"), "Hello", "A word.")
    (sender,) = server.inboxes[url][0]["From"].addresses
    assert (sender.display_name, sender.addr_spec) == (name, "p@example.com")


@pytest.mark.parametrize("written", ["Harbour", "Harbour <>", "Harbour <p@>", "a\nb <p@x.org>"])
def test_a_sender_that_is_no_address_is_named(server_for, monkeypatch, written):
    url = server_for("mail").new_client().url
    monkeypatch.setenv("GRIDPRESS_MAIL_FROM", written)
    assert try_out(url).problem.startswith("GRIDPRESS_MAIL_FROM must look like")


def test_a_mail_server_says_why_it_refuses_a_password(stocked, server_for, monkeypatch):
    """As Microsoft 365 does."""
    server = server_for("mail")
    reason = "535 5.7.139 Authentication unsuccessful, basic authentication is disabled"
    monkeypatch.setattr(server, "refusal", reason)
    monkeypatch.setattr(server, "password", "none will do")
    stocked.add(**SMALL, deliver_to=server.new_client().url)
    stocked.deliver()
    assert f"refused the login: {reason}" in stocked.problems()


@pytest.mark.parametrize(
    "old", ["HostKeyAlgorithms ssh-rsa", "KexAlgorithms diffie-hellman-group14-sha1"]
)
def test_an_old_ssh_algorithm_is_named_as_the_cause(stocked, monkeypatch, tmp_path, old):
    with clients.SftpServer().running(tmp_path, old) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        stocked.add(**SMALL, deliver_to=server.new_client().entry)
        stocked.deliver()
    assert "the server offers only old SSH algorithms" in stocked.problems()


@pytest.mark.parametrize("form", ["rotated", "hashed", "rsa"])
def test_any_known_key_of_a_host_will_do(stocked, server_for, monkeypatch, tmp_path, form):
    server = server_for("sftp")
    host = f"[{HOST}]:{server.relay.port}"
    name = paramiko.HostKeys.hash_host(host) if form == "hashed" else host
    own = (server.folder / ("rsa_host.pub" if form == "rsa" else "host.pub")).read_text()
    former = clients.new_ssh_key(tmp_path / "former", "-t ecdsa" if form == "rsa" else "-t ed25519")
    (tmp_path / "known").write_text(f"# Clients\r\n\r\n{name} {former}{name} {own}")
    monkeypatch.setenv("GRIDPRESS_SSH_KNOWN_HOSTS", str(tmp_path / "known"))
    stocked.add(**SMALL, start=march(20), deliver_to=server.new_client().entry)
    stocked.deliver()
    assert stocked.problems() == ""


@pytest.mark.parametrize(
    "make",
    [
        ed25519.Ed25519PrivateKey.generate,
        lambda: ec.generate_private_key(ec.SECP256R1()),
        lambda: rsa.generate_private_key(65537, 2048),
    ],
)
def test_a_private_key_may_be_in_pkcs8(stocked, server_for, monkeypatch, tmp_path, make):
    server, key, form = server_for("sftp"), make(), serialization
    with (server.folder / "user.pub").open("ab") as allowed:
        public = key.public_key().public_bytes(form.Encoding.OpenSSH, form.PublicFormat.OpenSSH)
        allowed.write(public + b"\n")
    private = key.private_bytes(form.Encoding.PEM, form.PrivateFormat.PKCS8, form.NoEncryption())
    (tmp_path / "key").write_bytes(private)
    monkeypatch.setenv("GRIDPRESS_SSH_KEY", str(tmp_path / "key"))
    stocked.add(**SMALL, start=march(20), deliver_to=server.new_client().entry)
    stocked.deliver()
    assert stocked.problems() == ""


class FailsAtClose(paramiko.SFTPServer):
    """While `full`, it keeps half of a file and says so only at the close. It tells no size."""

    full = True

    class Login(paramiko.ServerInterface):
        def check_auth_password(self, user, password):
            return paramiko.AUTH_SUCCESSFUL

        def check_channel_request(self, kind, channel):
            return paramiko.OPEN_SUCCEEDED

    class Files(paramiko.SFTPServerInterface):
        def stat(self, path):
            return paramiko.SFTP_PERMISSION_DENIED

        def open(self, path, flags, attributes):
            if not flags & os.O_WRONLY:
                return paramiko.SFTP_PERMISSION_DENIED
            handle = paramiko.SFTPHandle(flags)
            handle.writefile = Path(path).open("wb", buffering=0)  # noqa: SIM115
            return handle

        def posix_rename(self, old, new):
            Path(old).replace(new)
            return paramiko.SFTP_OK

        def remove(self, path):
            Path(path).unlink(missing_ok=True)
            return paramiko.SFTP_OK

    def _process(self, kind, number, message):
        handle = self.file_table.get(paramiko.Message(message.get_remainder()).get_binary())
        if not (kind == paramiko.sftp.CMD_CLOSE and handle and self.full):
            return super()._process(kind, number, message)
        handle.writefile.truncate(100)
        return self._send_status(number, paramiko.SFTP_FAILURE, "quota exceeded")


def test_a_file_that_fails_at_its_close_is_not_delivered(stocked, monkeypatch, tmp_path):
    def serve():
        for _ in range(4):
            transport = paramiko.Transport(listener.accept()[0])
            transport.add_server_key(paramiko.PKey.from_path(tmp_path / "host"))
            transport.set_subsystem_handler("sftp", FailsAtClose, FailsAtClose.Files)
            transport.start_server(server=FailsAtClose.Login())

    (drop := tmp_path / "drop").mkdir()
    with socket.create_server((HOST, 0)) as listener:
        port, host_key = listener.getsockname()[1], clients.new_ssh_key(tmp_path / "host")
        threading.Thread(target=serve, daemon=True).start()
        (tmp_path / "known_hosts").write_text(f"[{HOST}]:{port} {host_key}")
        monkeypatch.setenv("GRIDPRESS_SSH_KNOWN_HOSTS", str(tmp_path / "known_hosts"))
        monkeypatch.setenv("GRIDPRESS_SECRET_DROP", clients.PASSWORD)
        entry = {"url": f"sftp://desk@{HOST}:{port}{drop}", "secret": "drop"}
        stocked.add(**SMALL, deliver_to=entry)
        assert (stocked.deliver(), contents(drop)) == ([], {})
        assert f"the server refused {FIRST}: quota exceeded" in stocked.problems()
        monkeypatch.setattr(FailsAtClose, "full", False)
        for change in (
            lambda: None,
            lambda: stocked.swap(march(2)),
            lambda: stocked.skip(march(2)),
        ):
            change()
            stocked.deliver()
            assert (contents(drop), stocked.problems()) == (drawn(stocked, 2, ["pdf"]), "")


@contextmanager
def store(monkeypatch, denied=()):
    """A bucket in one region that, as Google's does, answers 404 to deleting a missing key."""
    objects = {}

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def answer(self):
            name = self.path.rpartition("/")[2]
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if "/europe-west2/s3/" not in self.headers["Authorization"]:
                return self.refuse(400, "AuthorizationHeaderMalformed")
            if self.command in denied:
                return self.refuse(403, "AccessDenied")
            if self.command == "PUT":
                if self.headers["Content-MD5"] != b64encode(md5(body).digest()).decode():
                    return self.refuse(400, "BadDigest")
                objects[name] = body
                return self.reply(200, b"")
            if name not in objects:
                return self.refuse(404, "NoSuchKey")
            if self.command == "GET":
                return self.reply(200, objects[name])
            del objects[name]
            return self.reply(204, b"")

        do_GET = do_PUT = do_DELETE = answer  # noqa: N815

        def refuse(self, status, code):
            error = f"<Error><Code>{code}</Code><Message>Ask the owner</Message></Error>"
            self.reply(status, error.encode())

        def reply(self, status, body):
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("Connection", "close")
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with HTTPServer((HOST, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://{HOST}:{server.server_port}")
        monkeypatch.setenv("AWS_ACCESS_KEY_ID", "gazette")
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", clients.PASSWORD)
        monkeypatch.setenv("AWS_REGION", "europe-west2")
        try:
            yield clients.Client("s3://drop/in", objects.copy, objects.clear)
        finally:
            server.shutdown()


def test_a_store_in_a_region_may_say_that_a_withdrawn_file_has_gone(stocked, monkeypatch):
    with store(monkeypatch) as client:
        deliver_correct_and_withdraw(stocked, client)
        client.take_away()
        stocked.skip(MONDAY, force=True)
        assert (stocked.deliver(), stocked.problems()) == ([f"withdrawn {FIRST}"], "")


@pytest.mark.parametrize("denied", [("GET",), ("GET", "PUT", "DELETE")])
def test_a_bucket_that_denies_all_shows_before_the_first_issue(stocked, monkeypatch, denied):
    with store(monkeypatch, denied) as client:
        stocked.add(**SMALL, start=march(20), deliver_to=client.entry)
        stocked.deliver()
        assert ("Ask the owner (AccessDenied)" in stocked.problems()) == ("PUT" in denied)
        assert (bool(stocked.problems()), client.files()) == ("PUT" in denied, {})


def test_keys_that_may_not_delete_withdraw_nothing(stocked, monkeypatch):
    with store(monkeypatch, ["DELETE"]) as client:
        stocked.add(**SMALL, deliver_to=client.entry)
        stocked.deliver()
        stocked.skip(march(2))
        assert (stocked.deliver(), sorted(client.files())) == ([], [FIRST, SECOND])
        assert "must remove" in stocked.problems() and "AccessDenied" in stocked.problems()
