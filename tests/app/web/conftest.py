import os
from contextlib import closing

import pytest

from tests.deployment import Deployment, eventually
from tests.web import Web


@pytest.fixture
def web(newsroom):
    with closing(Web(newsroom)) as web:
        yield web


@pytest.fixture
def workers(engine, shared_servers, tmp_path):
    """A scheduler and a Celery worker on the test's database."""
    url = os.environ["GRIDPRESS_DATABASE_URL"]
    with closing(Deployment(shared_servers, tmp_path / "log", url)) as site:
        site.start("scheduler")
        site.start("worker", "--workers", "1")
        eventually(lambda: site.in_role("scheduler") and site.in_role("worker"))
        yield site
