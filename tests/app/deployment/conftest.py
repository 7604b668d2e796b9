import pytest

from tests.support.server import Server


@pytest.fixture(scope="module")
def server(new_database, tmp_path_factory):
    """These tests kill and starve their server, so they do not share the usual one."""
    with Server(tmp_path_factory.mktemp("server"), database_url=new_database()) as running:
        yield running


@pytest.fixture
def pool(client, people_file):
    return client.upload(people_file, id_column="key", truth_column="truth")
