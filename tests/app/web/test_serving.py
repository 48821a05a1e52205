"""The service as it is deployed: the real command, and the proxy that the manual shows."""

import os
import re
import socket
import subprocess
from contextlib import closing

import httpx
import psutil

from app.processes.service import listen
from tests.deployment import Deployment, eventually, free_port
from tests.test_docs import page
from tests.tools import system_tool
from tests.web import set_up


def test_up_prints_a_link_at_first_and_serves_on_loopback_until_stopped(
    shared_servers, new_database, tmp_path
):
    def start():
        site.logs.write_text("")
        service = site.start("up", "--port", "0", "--workers", "1")
        return service, eventually(lambda: re.search(r"http://\S+", site.logs.read_text()))[0]

    def stop(service):
        service.terminate()
        assert service.wait() == 0 and "Traceback" not in site.logs.read_text()

    with (
        closing(Deployment(shared_servers, tmp_path / "log", new_database())) as site,
        httpx.Client(follow_redirects=True, timeout=120, trust_env=False) as browser,
    ):
        service, link = start()
        desk = set_up(browser, link)
        assert link.startswith("http://127.0.0.1:") and "Set up your first paper" in desk.text
        children = psutil.Process(service.pid).children()
        next(child for child in children if "web" in child.cmdline()).kill()
        assert httpx.get(desk.url.join("/healthz"), timeout=120, trust_env=False).is_success
        stop(service)
        assert site.logs.read_text().count(link.partition("code=")[2]) == 1
        service, address = start()
        assert address.endswith("/desk/") and browser.get(address).is_success
        stop(service)


def test_an_address_that_cannot_be_had_is_explained_before_anything_starts(cli_process, home):
    with listen("127.0.0.1", 0) as taken:
        refused = cli_process("up", "--port", taken.getsockname()[1], status=1)
    assert "another program has that port" in refused.stderr and not home.exists()


def test_answers_are_sent_without_delay():
    with listen("127.0.0.1", 0) as listener, socket.create_connection(listener.getsockname()):
        accepted, _ = listener.accept()
        with accepted:
            assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_the_manuals_proxy_exposes_only_what_is_for_readers(web, tmp_path):
    nginx, port = system_tool("nginx"), free_port()
    web.publish()
    certify = "req -x509 -newkey rsa:2048 -nodes -subj /CN=t -keyout puzzles.key -out puzzles.pem"
    subprocess.run([system_tool("openssl"), *certify.split()], cwd=tmp_path, check=True)
    server = re.search(r"```nginx\n(.*?)```", page("web.md"), re.DOTALL)[1]
    server = server.replace("listen 443", f"listen 127.0.0.1:{port}")
    server = server.replace("http://127.0.0.1:8000", web.url).replace("/etc/ssl", str(tmp_path))
    uses = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    folders = "".join(f"{use}_temp_path {use};" for use in uses)
    (tmp_path / "nginx.conf").write_text(
        "daemon off; master_process off; pid pid; events {}"
        f"http {{ access_log off; {folders} {server} }}"
    )
    proxy = subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", os.devnull])
    try:
        eventually(lambda: psutil.Process(proxy.pid).net_connections())
        outside = web.client(Authorization=f"Bearer {web.token}")
        outside.base_url = f"https://127.0.0.1:{port}"
        player = outside.get("/p/gazette", follow_redirects=True)
        needed = re.findall(r'(?:href|src)="(/[^"]+)"', player.text)
        assert len(needed) > 5 and all(outside.get(each).is_success for each in needed)
        for method, pattern, address in web.routes():
            if not pattern.startswith("/p/"):
                assert outside.request(method, address).status_code == 404, address
        for detour in ("/p/%2e%2e/metrics", "/p/..%2fmetrics", "/desk/%2e%2e/p/gazette/"):
            assert outside.get(detour).status_code == 404, detour
    finally:
        proxy.terminate()
        proxy.wait()


def test_the_manual_lists_every_route_and_metric(web):
    manual = page("api.md")
    for method, pattern, _ in web.routes():
        if pattern.startswith("/api/v1"):
            assert f"`{method} {pattern.removeprefix('/api/v1')}`" in manual
    names = re.findall(r"# TYPE gridpress_(\w+)", web.api.get(f"{web.url}/metrics").text)
    assert len(names) > 10 and [name for name in names if f"`{name}`" not in manual] == []
