"""The user's own Redis: behind TLS, with options in its URL, or of a kind that cannot serve."""

import subprocess
import time
from contextlib import closing

import pytest
import redis

from gridpress.errors import RequestError
from tests.deployment import Deployment, eventually, free_port
from tests.outside import own_redis
from tests.tools import system_tool
from workers.broker import Broker, make_app


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    """Two self-signed certificates, `ours` and `other`, both for 127.0.0.1."""
    folder = tmp_path_factory.mktemp("keys")
    for name in ("ours", "other"):
        options = (
            f"req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name} "
            f"-addext subjectAltName=IP:127.0.0.1 -keyout {name}.key -out {name}.pem"
        )
        command = [system_tool("openssl"), *options.split()]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return folder


@pytest.fixture(scope="module")
def tls_port(keys):
    files = {"tls_cert_file": "ours.pem", "tls_key_file": "ours.key"}
    clients = {"tls_ca_cert_file": "other.pem", "tls_auth_clients": "optional"}
    with own_redis(keys, tls=True, **files, **clients) as port:
        yield port


@pytest.fixture
def problems(cli, engine, monkeypatch):
    """What `status` has against a broker's URL."""

    def ask(url):
        monkeypatch.setenv("GRIDPRESS_BROKER_URL", url)
        return " ".join(cli("status", "--json", status=None).records[0]["problems"])

    return ask


@pytest.mark.parametrize(
    "url",
    [
        "rediss://127.0.0.1:{port}/0",
        "redis://127.0.0.1:{port}/0?ssl=true",
        "rediss://127.0.0.1:{port}/0?socket_timeout=5",
        "rediss://127.0.0.1:{port}/0?ssl_ca_certs={keys}/other.pem",
        "rediss://localhost:{port}/0?ssl_ca_certs={keys}/ours.pem",
    ],
)
def test_a_certificate_is_checked_with_its_host(problems, keys, tls_port, url):
    said = problems(url.format(port=tls_port, keys=keys))
    assert "certificate verify failed" in said and "ssl_ca_certs=FILE" in said


@pytest.mark.parametrize(
    "url",
    [
        "rediss://127.0.0.1:{port}/0?ssl_ca_certs={keys}/ours.pem",
        "redis://127.0.0.1:{port}/0?ssl=True&ssl_ca_certs={keys}/ours.pem&socket_timeout=2.5",
        "rediss://localhost:{port}/0?ssl_ca_certs={keys}/ours.pem&ssl_check_hostname=false",
        "rediss://localhost:{port}/0?ssl_cert_reqs=none",
        "redis://localhost:{port}/0?ssl_cert_reqs=CERT_NONE",
        "rediss://127.0.0.1:{port}?ssl_cert_reqs=none"
        "&ssl_certfile={keys}/other.pem&ssl_keyfile={keys}/other.key",
    ],
)
def test_the_url_may_name_an_authority_or_opt_out(problems, keys, tls_port, url):
    assert problems(url.format(port=tls_port, keys=keys)) == ""


def test_the_machines_own_authorities_are_trusted(problems, keys, tmp_path, monkeypatch):
    files = {"tls_cert_file": keys / "ours.pem", "tls_key_file": keys / "ours.key"}
    monkeypatch.setenv("SSL_CERT_FILE", str(keys / "ours.pem"))
    with own_redis(tmp_path, tls=True, tls_auth_clients="no", **files) as port:
        assert problems(f"rediss://127.0.0.1:{port}") == ""


def test_a_batch_runs_over_tls(cli, engine, keys, tls_port, monkeypatch):
    url = f"rediss://127.0.0.1:{tls_port}/1?ssl_ca_certs={keys}/ours.pem&socket_timeout=5"
    monkeypatch.setenv("GRIDPRESS_BROKER_URL", url)
    assert "3 of 3 stored" in cli("generate", "--count", 3, "--workers", 1).stdout


def test_options_and_an_odd_password_reach_the_connection(tmp_path):
    with own_redis(tmp_path, requirepass="a;b") as port:
        url = f"redis://:a;b@127.0.0.1:{port}/2?socket_timeout=7&client_name=press"
        with closing(Broker(url, "db")) as broker, broker._connected() as connection:
            client = connection.default_channel.client
            assert (client.client_info()["name"], client.client_info()["db"]) == ("press", 2)
            assert client.connection_pool.connection_kwargs["socket_timeout"] == 7


def test_a_socket_takes_options_too(shared_servers):
    url = f"{shared_servers.redis.url}?virtual_host=3&socket_timeout=5"
    with closing(Broker(url, "db")) as broker, broker._connected() as connection:
        assert connection.default_channel.client.client_info()["db"] == 3


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("redis://127.0.0.1?socket_timout=5", "socket_timout: there is no such option"),
        ("redis://127.0.0.1?socket_timeout=soon", "socket_timeout: input should be a valid number"),
        ("redis://127.0.0.1?socket_timeout=nan", "socket_timeout: "),
        ("redis://127.0.0.1?virtual_host=1", "after the port"),
        ("rediss://127.0.0.1?ssl_cert_reqs=no", "'required', 'optional' or 'none'"),
        ("rediss://127.0.0.1?ssl_ca_certs=missing.pem", "ssl_ca_certs: path does not point to"),
        ("rediss://127.0.0.1?ssl=false", "both for TLS and"),
        ("redis+socket:///none.sock?ssl=true", "both for TLS and"),
        ("redis://:12?s3cret=x@127.0.0.1", "must look like"),
    ],
)
def test_a_wrong_option_is_named(url, cause):
    with pytest.raises(RequestError, match="GRIDPRESS_BROKER_URL") as refused:
        make_app(url)
    assert cause in str(refused.value) and "s3cret" not in str(refused.value)


@pytest.mark.parametrize("has_slots", [False, True])
def test_a_cluster_is_refused_by_name(cli, problems, tmp_path, has_slots):
    with own_redis(tmp_path, cluster_enabled="yes", cluster_port=free_port()) as port:
        if has_slots:
            with redis.Redis("127.0.0.1", port) as node:
                node.execute_command("CLUSTER ADDSLOTSRANGE", 0, 16383)
                eventually(lambda: node.cluster("info")["cluster_state"] == "ok")
        for number in (0, 1):
            assert "cluster mode, which" in problems(f"redis://127.0.0.1:{port}/{number}")
            assert "cluster mode, which" in cli("generate", status=1).stderr
    assert cli("batch", "list", "--json").records == []


def test_a_worker_pauses_when_the_broker_refuses_its_commands(
    shared_servers, new_database, tmp_path
):
    def refused():
        return server.info("commandstats").get("cmdstat_brpop", {}).get("rejected_calls", 0)

    with (
        own_redis(tmp_path) as port,
        redis.Redis("127.0.0.1", port) as server,
        closing(Deployment(shared_servers, tmp_path / "log", new_database())) as site,
    ):
        server.execute_command("ACL SETUSER default -brpop")
        site.start("worker", "--workers", "1", GRIDPRESS_BROKER_URL=f"redis://127.0.0.1:{port}")
        eventually(refused)
        started, before = time.monotonic(), refused()
        eventually(lambda: refused() >= before + 3)
        # A busy machine can only make the pauses longer.
        assert refused() - before <= time.monotonic() - started + 2
        assert "brpop" in site.logs.read_text()
