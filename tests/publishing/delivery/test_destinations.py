"""Each kind of destination against its real server, in fair weather and foul."""

import logging
import socket
import threading
import zipfile

import paramiko
import pytest

from publishing.delivery.destinations import FileStore
from tests import clients
from tests.clients import PASSWORD, attachments
from tests.deployment import eventually
from tests.newsroom import EASY_WEEK, MONDAY, contents, march

DROPS = ["sftp", "ftps", "s3"]
KINDS = [*DROPS, "mail"]
KEYS = {"week": EASY_WEEK, "days_ahead": 2, "formats": ["pdf", "json"]}
SMALL = KEYS | {"days_ahead": 1, "formats": ["pdf"]}
END_TURNS = """
    SELECT pg_terminate_backend(pid, 60000) FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE locktype = 'advisory' AND datname = current_database()
"""


def drawn(newsroom, last, formats=KEYS["formats"]):
    """What a client should have, by an export to a new folder."""
    out = newsroom.folder / f"check {len(list(newsroom.folder.iterdir()))}"
    newsroom.daily(MONDAY, march(last), out=out, formats=formats)
    return {name: data for name, data in contents(out).items() if name != "manifest.json"}


@pytest.mark.parametrize("kind", KINDS)
def test_a_client_follows_a_swap_a_skip_and_an_undo(stocked, server_for, kind):
    client = server_for(kind).new_client()
    stocked.add(**KEYS, deliver_to=client.entry)
    steps = [
        (lambda: None, 6, 6),
        (lambda: stocked.swap(march(2)), 4, 6),
        (lambda: stocked.skip(march(2)), 4, 4),
        (lambda: stocked.skip(march(2), undo=True), 4, 6),
    ]
    for change, sent, held in steps:
        change()
        assert (len(stocked.deliver()), stocked.problems()) == (sent, "")
        assert client.files() == drawn(stocked, 3)
        assert len(client.files()) == held


@pytest.mark.parametrize("kind", KINDS)
def test_a_refused_login_a_hang_and_a_cut_line_are_named_and_outlived(
    stocked, server_for, kind, monkeypatch, caplog
):
    caplog.set_level(logging.INFO, "scheduler")
    server = server_for(kind)
    client = server.new_client()
    stocked.add(**SMALL, deliver_to=client.entry)

    def fails_with(cause):
        assert stocked.deliver() == []
        assert cause in stocked.problems()
        assert f"(to {client.url}; last success: never)" in stocked.problems()
        assert cause in caplog.text
        assert "horse" not in caplog.text + stocked.problems()
        assert [name for name in client.files() if not name.startswith(".")] == []
        server.mend()

    with monkeypatch.context() as patch:
        for name, value in server.wrong_login.items():
            patch.setenv(name, value)
        fails_with("refused the login")
    with monkeypatch.context() as patch:
        patch.setenv("GRIDPRESS_DELIVERY_SECONDS", "0.5")
        server.relay.hangs = True
        fails_with("it does not answer; gave up after 0.5 s")
    server.cut_mid_file()
    fails_with("the connection was dropped")
    assert stocked.sql("SELECT file FROM deliveries") == [("gazette-2027-03-01.pdf",)]
    assert (len(stocked.deliver()), stocked.problems()) == (2, "")
    assert client.files() == drawn(stocked, 2, ["pdf"])
    assert "delivery goes on" in caplog.text


@pytest.mark.parametrize("kind", DROPS)
def test_files_that_a_client_took_are_not_sent_again(stocked, server_for, kind):
    client = server_for(kind).new_client()
    stocked.add(**SMALL, deliver_to=client.entry)
    stocked.deliver()
    client.take_away()
    stocked.update(**SMALL | {"days_ahead": 2}, deliver_to=[client.entry])
    stocked.deliver()
    assert list(client.files()) == ["gazette-2027-03-03.pdf"]
    stocked.skip(march(2))
    assert stocked.deliver() == [
        "withdrawn gazette-2027-03-02.pdf",
        "replaced gazette-2027-03-03.pdf",
    ]
    assert stocked.problems() == ""


@pytest.mark.parametrize("kind", DROPS)
def test_a_file_that_the_ledger_does_not_know_is_left_alone(stocked, server_for, kind):
    client = server_for(kind).new_client()
    stocked.add(**SMALL, deliver_to=client.entry)
    right = drawn(stocked, 2, ["pdf"])
    client.leave("gazette-2027-03-02.pdf", b"another puzzle")
    assert stocked.deliver() == []
    assert "gazette-2027-03-02.pdf is not the file that was written there" in stocked.problems()
    client.leave("gazette-2027-03-02.pdf", right["gazette-2027-03-02.pdf"])
    assert stocked.deliver() == ["delivered gazette-2027-03-01.pdf"]


@pytest.mark.parametrize("kind", DROPS)
@pytest.mark.parametrize("change", ["swap", "skip"])
def test_a_file_that_arrives_after_its_correction_is_corrected_again(
    stocked, server_for, monkeypatch, kind, change
):
    client = server_for(kind).new_client()
    stocked.add(**SMALL, deliver_to=client.entry)
    send, overtaken = FileStore.send, []

    def send_late(drop, issue):
        if issue.date == march(2) and not overtaken:
            overtaken.append(issue)
            stocked.sql(END_TURNS)
            getattr(stocked, change)(march(2))
            stocked.deliver()
        send(drop, issue)

    monkeypatch.setattr(FileStore, "send", send_late)
    stocked.deliver()
    right = drawn(stocked, 2, ["pdf"])
    assert client.files() != right
    eventually(lambda: stocked.deliver() and client.files() == right)
    assert stocked.problems() == ""


def test_a_file_in_doubt_stays_in_the_ledger_when_it_is_replaced(stocked, server_for):
    stocked.add(**SMALL, deliver_to=server_for("sftp").new_client().entry)
    stocked.deliver()
    stocked.sql("UPDATE destinations SET in_doubt = ARRAY(SELECT file FROM deliveries)")
    stocked.swap(march(2))
    assert stocked.deliver() == ["replaced gazette-2027-03-02.pdf"]
    sent = "SELECT revision FROM deliveries WHERE sent_at IS NOT NULL ORDER BY file, revision"
    assert stocked.sql(sent) == [(1,), (1,), (2,)]
    stocked.set_today(march(5))
    stocked.deliver()
    assert stocked.sql("SELECT in_doubt FROM destinations") == [([],)]


def test_a_draft_that_another_sender_has_renamed_is_not_taken_back(
    stocked, server_for, monkeypatch
):
    client = server_for("sftp").new_client()
    stocked.add(**SMALL, deliver_to=client.entry)
    rename = paramiko.SFTPClient.posix_rename
    monkeypatch.setattr(
        paramiko.SFTPClient, "posix_rename", lambda *paths: rename(*paths) or rename(*paths)
    )
    stocked.deliver()
    assert client.files() == drawn(stocked, 1, ["pdf"])


@pytest.mark.parametrize("kind", DROPS)
def test_a_mistyped_place_shows_before_the_first_issue(stocked, server_for, kind):
    client = server_for(kind).new_client()
    url = client.url.replace("/drop", "/drip")
    entry = url if isinstance(client.entry, str) else client.entry | {"url": url}
    stocked.add(**SMALL, start=march(20), deliver_to=entry)
    stocked.deliver()
    assert ("NoSuchBucket" if kind == "s3" else "has no folder") in stocked.problems()


def test_mail_carries_an_issue_once_and_names_what_a_correction_does(stocked, server_for):
    server = server_for("mail")
    url = server.new_client().url
    stocked.add(**KEYS | {"days_ahead": 1}, name="Gazette du Château", deliver_to=url)
    for change in (lambda: None, lambda: None, lambda: stocked.swap(march(2))):
        change()
        stocked.deliver()
    stocked.skip(march(2))
    stocked.deliver()
    names = "gazette-2027-03-02.json, gazette-2027-03-02.pdf"
    inbox = server.inboxes[url]
    assert [(each["Subject"], len(attachments(each))) for each in inbox] == [
        ("Gazette du Château, No. 1, 2027-03-01", 2),
        ("Gazette du Château, No. 2, 2027-03-02", 2),
        (f"Correction to Gazette du Château, No. 2, 2027-03-02: replaces {names}", 2),
        (f"Correction to Gazette du Château, No. 2, 2027-03-02: withdraws {names}", 0),
    ]
    assert len({each["Message-ID"] for each in inbox}) == 4


def test_what_a_mail_server_refused_is_not_corrected_later(stocked, server_for):
    server = server_for("mail")
    stocked.add(**SMALL, deliver_to="mailto:new@example.com")
    stocked.deliver()
    assert "refused the recipient: 550 no such mailbox, whatever *** may" in stocked.problems()
    stocked.swap(MONDAY, force=True)
    inbox = server.inboxes["mailto:new@example.com"] = []
    stocked.deliver(remedy="retry")
    assert [each["Subject"][:7] for each in inbox] == ["Harbour"] * 2


def test_a_mail_server_that_is_slow_to_accept_gets_a_message_once(stocked, server_for, monkeypatch):
    server = server_for("mail")
    stocked.add(**SMALL, start=march(2), deliver_to=(url := server.new_client().url))
    monkeypatch.setenv("GRIDPRESS_DELIVERY_SECONDS", "1.5")
    monkeypatch.setattr(server, "scanning_seconds", 1.7)
    stocked.deliver()
    monkeypatch.delenv("GRIDPRESS_DELIVERY_SECONDS")
    stocked.deliver()
    assert (len(server.inboxes[url]), stocked.problems()) == (1, "")


def test_a_mail_password_may_hold_any_letter(stocked, server_for, monkeypatch):
    server = server_for("mail")
    stocked.add(**SMALL, deliver_to=server.new_client().url)
    url = server.environment["GRIDPRESS_SMTP_URL"]
    monkeypatch.setenv("GRIDPRESS_SMTP_URL", url.replace(PASSWORD, "gr%C3%BCn%40"))
    stocked.deliver()
    assert "refused the login: 535 " in stocked.problems()
    monkeypatch.setattr(server, "password", "grün@")
    assert len(stocked.deliver()) == 2


def test_an_ftp_server_need_not_reply_in_utf_8(stocked):
    def serve():
        with listener.accept()[0] as line:
            line.sendall("220 Grüß Gott\r\n".encode("latin-1"))
            line.recv(100)
            line.sendall("502 nicht möglich\r\n".encode("latin-1"))

    with socket.create_server((clients.HOST, 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        stocked.add(**SMALL, deliver_to=f"ftps://{clients.HOST}:{listener.getsockname()[1]}/in")
        stocked.deliver()
    assert "offers no TLS, so no password was sent" in stocked.problems()


@pytest.mark.parametrize("tls", ["smtps", None])
def test_a_mail_password_goes_only_over_tls(stocked, certificate, monkeypatch, tls):
    with clients.MailServer().running(certificate, tls) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        stocked.add(**SMALL, deliver_to=server.new_client().url)
        if not tls:
            assert (stocked.deliver(), server.logins) == ([], [])
            assert "offers no TLS, so no password was sent" in stocked.problems()
            monkeypatch.setenv("GRIDPRESS_SMTP_URL", f"smtp://{clients.HOST}:{server.relay.port}")
        assert len(stocked.deliver()) == 2


@pytest.mark.parametrize("kind", ["ftps", "mail"])
def test_a_certificate_is_verified(stocked, server_for, kind, monkeypatch, tmp_path):
    stocked.add(**SMALL, deliver_to=server_for(kind).new_client().entry)
    monkeypatch.setenv("SSL_CERT_FILE", str(clients.new_certificate(tmp_path)[0]))
    assert stocked.deliver() == []
    assert "its certificate is not trusted: self" in stocked.problems()


def test_a_certificate_must_name_the_server(stocked, monkeypatch, tmp_path):
    certificate = clients.new_certificate(tmp_path, "DNS:ftp.example.com")
    with clients.FtpsServer().running(tmp_path, certificate) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        stocked.add(**SMALL, deliver_to=server.new_client().entry)
        assert stocked.deliver() == []
    assert "not trusted: IP address mismatch" in stocked.problems()


def test_a_host_key_is_verified(stocked, server_for, monkeypatch, tmp_path):
    server = server_for("sftp")
    stocked.add(**SMALL, deliver_to=server.new_client().entry)
    monkeypatch.setenv("GRIDPRESS_SSH_KNOWN_HOSTS", str(known := tmp_path / "known_hosts"))
    assert stocked.deliver() == []
    assert "is unknown; if its owner confirms SHA256:" in stocked.problems()
    known.write_text(f"[{clients.HOST}]:{server.relay.port} {clients.new_ssh_key(tmp_path / 'k')}")
    assert stocked.deliver() == []
    assert "its host key has changed to SHA256:" in stocked.problems()


def test_sftp_logs_in_with_a_secret(stocked, monkeypatch, tmp_path):
    """OpenSSH checks only the passwords of real accounts, so Paramiko's server stands in."""

    class Login(paramiko.ServerInterface):
        def check_auth_password(self, user, password):
            right = (user, password) == ("desk@gazette", PASSWORD)
            return paramiko.AUTH_SUCCESSFUL if right else paramiko.AUTH_FAILED

        def check_channel_request(self, kind, channel):
            return paramiko.OPEN_SUCCEEDED

    class Files(paramiko.SFTPServerInterface):
        def stat(self, path):
            return paramiko.SFTPAttributes.from_stat(tmp_path.stat())

    def serve():
        for _ in range(2):
            transport = paramiko.Transport(listener.accept()[0])
            transport.add_server_key(paramiko.PKey.from_path(tmp_path / "host"))
            transport.set_subsystem_handler("sftp", paramiko.SFTPServer, Files)
            transport.start_server(server=Login())

    with socket.create_server((clients.HOST, 0)) as listener:
        port, host_key = listener.getsockname()[1], clients.new_ssh_key(tmp_path / "host")
        threading.Thread(target=serve, daemon=True).start()
        (tmp_path / "known_hosts").write_text(f"[{clients.HOST}]:{port} {host_key}")
        monkeypatch.setenv("GRIDPRESS_SSH_KNOWN_HOSTS", str(tmp_path / "known_hosts"))
        entry = {"url": f"sftp://desk%40gazette@{clients.HOST}:{port}/in", "secret": "the-gazette"}
        stocked.add(**SMALL, start=march(20), deliver_to=entry)
        stocked.deliver()
        assert "set GRIDPRESS_SECRET_THE_GAZETTE" in stocked.problems()
        monkeypatch.setenv("GRIDPRESS_SECRET_THE_GAZETTE", "wr0ng-horse")
        stocked.deliver()
        assert "refused the login" in stocked.problems()
        monkeypatch.setenv("GRIDPRESS_SECRET_THE_GAZETTE", PASSWORD)
        stocked.deliver()
        assert stocked.problems() == ""


def test_no_secret_is_stored(stocked, server_for, cli, tmp_path):
    entries = [server_for(kind).new_client().entry for kind in KINDS]
    stocked.add(**SMALL, deliver_to=[*entries, "mailto:nobody@example.com"])
    assert len(stocked.deliver()) == 8
    cli("backup", tmp_path / "backup.zip")
    with zipfile.ZipFile(tmp_path / "backup.zip") as archive:
        stored = b"".join(map(archive.read, archive.namelist())).decode()
    assert "no such mailbox" in stored
    assert PASSWORD not in stored
