"""docker-compose.yml, as far as it can be tested without a Docker engine."""

import json
import os
import re
import shutil
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from app.cli.service import USUAL_PORT
from app.processes.parallel import MOST_BY_DEFAULT
from tests.deployment import Deployment, eventually, free_port
from tests.tools import system_tool

ROOT = Path(__file__).parent.parent
PASSWORDS = {"POSTGRES_PASSWORD": "first", "REDIS_PASSWORD": "second"}


def compose_config(passwords, folder=ROOT):
    command = [system_tool("docker-compose"), "--env-file", os.devnull, "config", "--format=json"]
    environment = {"PATH": os.defpath} | passwords
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


@pytest.fixture(scope="module")
def services():
    checked = compose_config(PASSWORDS)
    assert checked.returncode == 0, checked.stderr
    return json.loads(checked.stdout)["services"]


@pytest.mark.parametrize("missing", PASSWORDS)
def test_no_password_has_a_default(missing):
    refused = compose_config(PASSWORDS | {missing: ""})
    assert refused.returncode != 0 and missing in refused.stderr


def test_only_the_web_is_published_and_everything_that_stays_is_checked(services):
    ports = [(name, port) for name, each in services.items() for port in each.get("ports", ())]
    assert [(name, port["host_ip"], port["target"]) for name, port in ports] == [
        ("web", "127.0.0.1", USUAL_PORT)
    ]
    assert [name for name, service in services.items() if "healthcheck" not in service] == [
        "migrate"
    ]
    assert "container_name" not in services["worker"]
    assert services["postgres"]["volumes"][0]["type"] == "volume"
    assert "\nUSER 10001\n" in (ROOT / "Dockerfile").read_text()


def test_a_password_for_deliveries_arrives_as_it_was_typed(tmp_path):
    shutil.copy(ROOT / "docker-compose.yml", tmp_path)
    (tmp_path / "delivery.env").write_bytes(b"# The Gazette\r\nGRIDPRESS_SECRET_A=pa$word #1\r\n")
    (tmp_path / "mail.env").write_text("GRIDPRESS_MAIL_FROM=p@example.com\n")
    services = json.loads(compose_config(PASSWORDS, tmp_path).stdout)["services"]
    scheduler, web = services["scheduler"], services["web"]
    assert "GRIDPRESS_MAIL_FROM" in scheduler["environment"].keys() & web["environment"]
    assert "GRIDPRESS_SECRET_A" not in web["environment"]
    # Compose writes each $ twice in its own output.
    assert scheduler["environment"]["GRIDPRESS_SECRET_A"] == "pa$$word #1"


def test_the_web_can_hand_out_the_backups_that_the_scheduler_keeps(services):
    folder = Path(services["scheduler"]["environment"]["GRIDPRESS_BACKUP_TO"])
    for name in ("scheduler", "web"):
        volumes = {each["source"]: each["target"] for each in services[name]["volumes"]}
        assert folder.is_relative_to(volumes["backups"])


def test_the_image_alone_can_be_reached_and_keeps_its_database():
    text = (ROOT / "Dockerfile").read_text()
    last = dict(re.findall(r"^([A-Z]+) (.*)", text, re.MULTILINE))
    assert json.loads(last["CMD"]) == ["up", "--host", "0.0.0.0"]
    assert f"GRIDPRESS_HOME={last['VOLUME']} " in text
    assert last["EXPOSE"] == str(USUAL_PORT)


def test_postgres_has_room_for_four_workers_on_any_host(services):
    program, option, setting = services["postgres"]["command"]
    name, _, most = setting.partition("=")
    assert (program, option, name) == ("postgres", "-c", "max_connections")
    scheduler, web, commands = 10, 16, 10
    assert int(most) >= 4 * (MOST_BY_DEFAULT + 3) + scheduler + web + commands


def test_the_service_commands_run_a_batch_as_plain_processes(
    services, shared_servers, new_database, tmp_path
):
    def health(name, *options):
        assert services[name]["healthcheck"]["test"][:2] == ["CMD", "gridpress"]
        return site.start(*services[name]["healthcheck"]["test"][2:], *options).wait()

    with closing(Deployment(shared_servers, tmp_path / "log", new_database(empty=True))) as site:
        assert services["worker"]["environment"].keys() == site.environment.keys()
        assert site.start(*services["migrate"]["command"]).wait() == 0
        assert health("worker") == 1
        standing = [site.start(*services[name]["command"]) for name in ("scheduler", "worker")]
        eventually(lambda: site.in_role("scheduler") and site.in_role("worker"))
        assert (health("scheduler"), health("worker")) == (0, 0)
        port = ("--port", str(free_port()))
        assert health("web", *port) == 1
        environment = services["web"]["environment"] | site.environment
        command = (*services["web"]["command"], "--host", "127.0.0.1", *port)
        standing.append(site.start(*command, **environment))
        eventually(lambda: health("web", *port) == 0)
        assert site.start("generate", "--count", "50", "--workers", "0").wait() == 0
        assert len(site.puzzles(1)) == 50
        for process in standing:
            process.terminate()
        assert [process.wait() for process in standing] == [0, 0, 0]
