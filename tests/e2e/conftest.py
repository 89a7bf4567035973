import pytest
from lab import Lab


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path)


@pytest.fixture
def shop(lab):
    """A repository whose one handoff is closed."""
    return lab.shop()
