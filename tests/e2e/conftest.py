import os

import pytest
from endpoint import Endpoint
from lab import IS_PORTABLE, ROOT, Lab


def pytest_runtest_setup(item):
    if IS_PORTABLE and item.get_closest_marker("needs_linux"):
        pytest.skip("the POSIX back end has no sandbox, and reuses nothing")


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


@pytest.fixture
def online(lab):
    """With whatever this machine needs to reach a registry."""
    lab.env = dict(os.environ) | lab.env | {"GOFLAGS": "-modcacherw"}
    lab.env["PATH"] += f":{min(ROOT.glob('tests/tools/node_modules/@pnpm/exe.linux-*'))}"
    lab.env["PATH"] += f":{ROOT / 'tests/tools/node_modules/.bin'}"
    for name in ("VIRTUAL_ENV", "CARGO_HOME", "GOMODCACHE", "GOPATH", "XDG_CACHE_HOME"):
        lab.env.pop(name, None)
