import pytest

from halfwise.app.services.workspace import Workspace
from halfwise.app.settings import ServerSettings


@pytest.fixture
def here(tmp_path):
    yield (workspace := Workspace(ServerSettings(data_dir=tmp_path, database_url=None)))
    workspace.close()
