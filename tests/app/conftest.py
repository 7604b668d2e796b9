import pytest

from tests.support.tables import people, truth_by_key


@pytest.fixture
def http(server):
    with server.http() as client:
        yield client


@pytest.fixture
def client(server):
    with server.client() as client:
        yield client


@pytest.fixture(scope="session")
def people_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("files") / "people.csv"
    people().write_csv(path)
    return path


@pytest.fixture(scope="session")
def truth():
    """Answers a query about the people file."""
    by_key = truth_by_key(people())
    return lambda query: by_key[query.item_id]


@pytest.fixture(scope="session")
def pool(server, people_file):
    with server.client() as client:
        return client.upload(people_file, id_column="key", truth_column="truth")


@pytest.fixture
def session(client, pool):
    return client.create_session(pool.id)


@pytest.fixture
def upload(client, tmp_path):
    """Makes a pool of a frame."""

    def upload(frame, **options):
        frame.write_csv(tmp_path / "rows.csv")
        return client.upload(tmp_path / "rows.csv", **options)

    return upload
