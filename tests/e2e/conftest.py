import pytest
from endpoint import Endpoint
from lab import Lab


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path)


@pytest.fixture
def shop(lab):
    """A repository whose one handoff is closed."""
    return lab.shop()


@pytest.fixture
def endpoint():
    with Endpoint() as server:
        yield server
        server.shutdown()
