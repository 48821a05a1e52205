import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gridpress.errors import RequestError
from publishing.settings.addresses import address_of, parse_deliver_to
from publishing.settings.file import read_publication
from tests.newsroom import write_publication

WITHOUT_A_SCHEME = (
    *("ftp.example.com/in", " FTP.Example.COM ", "example.de/in", "drop.example.press:2222"),
    *("192.0.2.7/in", "drop:22/in", "//server/share"),
)
OF_WINDOWS = (r"C:\Puzzles\Out", "c:/Puzzles", "D:", r"\\server\share", r'"C:\Out"', r"Puzzles\Out")


def read(folder, deliver_to):
    return read_publication(write_publication(folder, deliver_to=deliver_to)).publication


@pytest.mark.parametrize(
    ("written", "address", "file"),
    [
        (" SFTP://me@Drop.Example.com:22/in/ ", "sftp://me@drop.example.com/in", "/in/a.pdf"),
        ("sftp://me@host:2222/~/in", "sftp://me@host:2222/~/in", "in/a.pdf"),
        ("sftp://me@host", "sftp://me@host", "a.pdf"),
        ("sftp://me@[::1]:2222/", "sftp://me@[::1]:2222/", "/a.pdf"),
        ("ftps://me@paper.com@host/In%20Box", "ftps://me%40paper.com@host/In Box", "/In Box/a.pdf"),
        ("HTTPS://CMS.example.com:443/a%20b/?x=1", "https://cms.example.com/a%20b/?x=1", None),
        ("http://[::1]:8080", "http://[::1]:8080/", None),
        ("s3://bucket/", "s3://bucket", "a.pdf"),
        ("MailTo: Desk@Example.com", "mailto:Desk@example.com", None),
    ],
)
def test_one_place_has_one_spelling(written, address, file):
    assert str(found := address_of(written)) == address
    assert file in (None, found.on_server("a.pdf"))


def test_a_place_is_the_same_under_another_login_or_spelling():
    same = ["sftp://me@host/in", "sftp://you@HOST.:22/in/", "sftp://host//in/.", "sftp://host/~/in"]
    others = ["sftp://me@host/out", "sftp://me@host:2222/in", "ftps://me@host/in", "s3://host/in"]
    assert {address_of(each).place for each in same} == {"sftp://host/in"}
    assert len({address_of(each).place for each in (same[0], *others)}) == 5


@pytest.mark.parametrize("name", ["./ftp.example.com/in", "out.v2", "gazette.pages", "a/b.com"])
def test_a_folder_may_have_dots_in_its_name(tmp_path, name):
    assert read(tmp_path, name).deliver_to == str(tmp_path / name)


def test_the_key_keeps_its_shape_and_folders_start_from_the_file(tmp_path):
    table = {"url": "ftps://me@host/in", "secret": "gazette"}
    assert read(tmp_path, "out").as_dict()["deliver_to"] == str(tmp_path / "out")
    assert read(tmp_path, table).as_dict()["deliver_to"] == table
    assert read(tmp_path, []).deliver_to is None
    listed = read(tmp_path, ["./desk@example.com", table, {"url": "s3://b/p"}]).as_dict()
    assert listed["deliver_to"] == [str(tmp_path / "desk@example.com"), table, "s3://b/p"]


@pytest.mark.parametrize(
    ("deliver_to", "message"),
    [
        ("sftp://me:hunter2@host/in", "holds a password.*GRIDPRESS_SECRET_NAME"),
        ("ftps://me:1/hunter2?#@host/in", "holds a password"),
        ("sftp:/me:hunter2@host/in", "holds a password"),
        (["out", {"url": "s3://key:hunter2@bucket"}], r"\(entry 2\): holds a password"),
        ({"url": "sftp://me@host", "password": "hunter2"}, "unknown key password"),
        ({"url": "sftp://me@host", "secret": "hunter2!"}, "secret: is a name"),
        ({"url": "s3://bucket", "secret": "name"}, "only for sftp://, ftps:// and https://"),
        ({"secret": "name"}, "url: is missing"),
        ("ftp://me:hunter2@host/in", "cannot deliver by ftp.*use ftps://"),
        ("smb://example.com/in", "cannot deliver by smb"),
        ("https://example.com/in", "needs a secret"),
        *(
            ({"url": url, "secret": "cms"}, message)
            for url, message in {
                "https://hunter2@example.com/in": "holds a login",
                "https://me:1/hunter2@example.com/in": "holds a password",
                "http://example.com/in": "loopback address alone",
                "http://127.0.0.1.example.com/in": "loopback address alone",
                "https://example.com/a b": "must look like https://",
                "https://example.com/in#top": "must look like https://",
            }.items()
        ),
        ("sftp://me@host/in?password=hunter2", "must look like sftp://"),
        ("sftp://me@host:in", "must look like sftp://"),
        ("sftp://me@host..com/in", "must look like sftp://"),
        ("ftps://me@host/in%0d%0aDELE x", "must look like ftps://"),
        ("s3://", "must look like s3://"),
        ("mailto:desk@example.com?subject=x", "must look like mailto:"),
        ("mailto:a@example.com, b@example.com", "several mailboxes"),
        ("desk@example.com", "looks like an address"),
        ("me:hunter2@10.0.0.5/in", "looks like an address"),
        ("//me:hunter2/3@host", "looks like an address"),
        ("sftp://me%3Ahunter2@host/in", "holds a password"),
        ("me:hunter2@host:/in", "looks like an address"),
        ("/srv/sftp:/me:hunter2@host/in", "has a URL inside its path"),
        *((each, "looks like an address") for each in WITHOUT_A_SCHEME),
        *((each, "one of Windows") for each in OF_WINDOWS),
        (["out", "./out/"], "lists .*out twice"),
        ([f"s3://b/{n}" for n in range(21)], "at most 20"),
        ("", "must be a folder or a URL"),
        ([["out"]], "must be a folder or a URL"),
    ],
)
def test_a_wrong_destination_is_refused_without_its_password(tmp_path, deliver_to, message):
    with pytest.raises(RequestError, match=f"deliver_to.*{message}") as refusal:
        read(tmp_path, deliver_to)
    assert "hunter2" not in str(refusal.value)


def test_a_line_that_is_not_toml_is_quoted_without_its_password(tmp_path):
    (path := tmp_path / "paper.toml").write_text("deliver_to = sftp://me:hunter2@host/in\n")
    with pytest.raises(RequestError, match=r"sftp://me:\*\*\*@host/in' is not valid TOML"):
        read_publication(path)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.sampled_from(["sftp", "ftps", "s3", "ssh"]), st.text(), st.text(":/@[]?#%. \na1"))
def test_no_password_gets_through_whatever_it_holds(scheme, before, after):
    with pytest.raises(RequestError) as refusal:
        parse_deliver_to(f"{scheme}://me:{before}hunter2{after}@host/in")
    assert "hunter2" not in str(refusal.value)
