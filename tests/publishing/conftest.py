import pytest

from tests.desk import Desk


@pytest.fixture
def desk(engine, tmp_path):
    return Desk(engine, tmp_path)
