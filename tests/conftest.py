import numpy  # noqa: F401  (the thread limit reaches only libraries that are loaded)
import pytest
from threadpoolctl import threadpool_limits

from tests.support.needs import needs
from tests.support.postgres import Postgres, find_pg_ctl
from tests.support.server import Server

threadpool_limits(1)


@pytest.fixture(scope="session")
def postgres():
    needs(find_pg_ctl(), "Postgres")
    with Postgres() as cluster:
        yield cluster


@pytest.fixture(scope="session", params=["sqlite", "postgres"])
def new_database(request, tmp_path_factory):
    """Gives the URL of an empty database. Whatever uses this runs on both kinds."""
    if request.param == "postgres":
        return request.getfixturevalue("postgres").new_database
    return lambda: f"sqlite:///{tmp_path_factory.mktemp('database') / 'halfwise.db'}"


@pytest.fixture(scope="session")
def server(new_database, tmp_path_factory):
    """A server that the tests share, on each kind of database."""
    with Server(tmp_path_factory.mktemp("server"), database_url=new_database()) as running:
        yield running


@pytest.fixture(scope="session")
def plain_server(tmp_path_factory):
    """A server with default settings, for tests that have nothing to do with the database."""
    with Server(tmp_path_factory.mktemp("plain-server")) as running:
        yield running
