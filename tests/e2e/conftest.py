import pytest
from endpoint import Endpoint
from lab import Lab


@pytest.fixture
def lab(tmp_path):
    yield (lab := Lab(tmp_path))
    assert not lab.sanitizer_reports()


@pytest.fixture
def shop(lab):
    """A repository whose one handoff is closed."""
    return lab.shop()


@pytest.fixture
def endpoint():
    with Endpoint() as server:
        yield server
        server.shutdown()
