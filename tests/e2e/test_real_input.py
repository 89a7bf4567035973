"""Other people's data and projects. None of it is in this repository."""

import json
import os
import sys
import tarfile
import tomllib

import pytest
from lab import ROOT, Lab, config_for

RELEASE = ROOT.parent / "shared/asyncodebench/release"
needs_release = pytest.mark.skipif(
    not RELEASE.is_dir(), reason="it reads ../shared/asyncodebench/release"
)


def source_distribution(lab, requirement):
    pip = [
        sys.executable,
        "-m",
        "pip",
        "download",
        "--no-deps",
        "--no-binary",
        requirement.split("=")[0],
    ]
    result = lab.call(*pip, "--dest", "download", requirement, env=dict(os.environ))
    assert result.code == 0, result
    with tarfile.open(next(lab.folder.glob("download/*.tar.gz"))) as archive:
        return {
            member.name.split("/", 1)[1]: archive.extractfile(member).read()
            for member in archive
            if member.isfile() and ".egg-info" not in member.name
        }


@needs_release
def test_the_release_gives_19_tasks_and_53_handoffs(lab):
    result = lab.handoff("import", "asyncodebench", RELEASE, "--out", "tasks", "--format=json")
    tasks = {
        path.parent.name: tomllib.loads(path.read_text())
        for path in lab.folder.glob("tasks/*/handoff.toml")
    }
    handoffs = [handoff for task in tasks.values() for handoff in task["handoffs"]]
    assert (result.code, len(tasks), len(handoffs)) == (0, 19, 53)
    assert sum(task["specialists"] for task in result["tasks"]) == 58
    assert len({handoff["type"] for handoff in handoffs}) == 4
    assert all("@sha256:" in task["task"]["image"] for task in tasks.values())
    assert sum("cmake --build" in task["tests"].get("build", "") for task in tasks.values()) == 4

    # Upstream orders specialists by annotations, and we by handoffs. They must be the same pairs.
    for entry in json.loads((RELEASE / "manifests/release/v0.4/task_index.json").read_text())[
        "tasks"
    ]:
        task = tasks[entry["task_id"].split(":")[1]]
        staffed = {name for name, unit in task["units"].items() if unit.get("staffed", True)}
        scenario = json.loads((RELEASE / entry["artifacts"]["scenarios"]["path"]).read_text())[
            "scenarios"
        ][1]
        theirs = {
            (e["producer_subproblem"], e["consumer_subproblem"])
            for e in scenario["dependency_annotations"]
        }
        ours = {(handoff["producer"], handoff["consumer"]) for handoff in task["handoffs"]}
        assert {pair for pair in ours if set(pair) <= staffed} == {
            pair for pair in theirs if set(pair) <= staffed
        }


CACHETOOLS = """
[tests]
env = { PYTHONPATH = "src" }
runner = "pytest"
[units.decorators]
paths = "src/cachetools/func.py"
[units.keys]
paths = "src/cachetools/keys.py"
[units.core]
paths = "src/cachetools/__init__.py"
staffed = false
[[handoffs]]
id = "typed"
producer = "keys"
consumer = "decorators"
upstream = "tests/test_keys.py"
integrated = "tests/test_func.py::LRUDecoratorTest"
[[handoffs]]
id = "method"
producer = "keys"
consumer = "core"
integrated = "tests/test_cachedmethod.py"
"""


@pytest.fixture(scope="module")
def cachetools(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("cachetools"))
    files = source_distribution(lab, "cachetools==5.5.0")
    names = {
        "keys": "hashkey methodkey typedkey typedmethodkey",
        "func": "fifo_cache lfu_cache lru_cache mru_cache rr_cache ttl_cache",
    }
    stubs = {
        f"src/cachetools/{module}.py": "".join(
            f"def {name}(*args, **kwargs):\n    pass\n" for name in functions.split()
        )
        for module, functions in names.items()
    }
    repo = lab.repo(files | stubs | {"handoff.toml": CACHETOOLS})
    repo.commit(files, "Solve")
    return lab.task_of(repo, CACHETOOLS)


@pytest.mark.needs_tools
@pytest.mark.parametrize(
    "protocol", ["single", "serial", "async-private", "async-manager-ro", "async-manager"]
)
def test_the_main_job_on_cachetools(cachetools, protocol):
    solved = cachetools.run(protocol, "--agent", "reference")
    assert (solved["success"], solved["suite"]["passed"]) == (True, 215)
    if protocol in ("serial", "async-private"):
        assert ([each["first"] for each in solved["handoffs"]], solved["drs"]) == ([2, 1], 3 / 8)
    idle = cachetools.run(protocol, "--agent", "none")
    assert (idle["adpr"], idle["test_pass_rate"]) == (0, 153 / 215)


@pytest.mark.needs_tools
def test_check_on_cachetools(cachetools):
    assert cachetools.repo.check().code == 0
    assert [each["states"] for each in cachetools.repo.check("main~1")["handoffs"]] == [
        ["0-0"],
        ["--0"],
    ]


@pytest.mark.needs_tools
def test_check_on_djangos_own_suite(lab):
    files = source_distribution(lab, "django==5.2.20")
    pip = [sys.executable, "-m", "pip", "install", "--target", lab.home / "packages"]
    assert lab.call(*pip, "asgiref", "sqlparse", env=dict(os.environ)).code == 0
    selectors = {
        "slug": "tests/utils_tests/test_text.py::TestUtilsText::test_slugify",
        "query": "tests/basic/tests.py::ModelInstanceCreationTests",
    }
    settings = f'suite = ["tests/utils_tests/test_text.py", "tests/basic"]\nenv = {{ PYTHONPATH = ".:{lab.home}/packages" }}'
    repo = lab.repo(files | {"handoff.toml": config_for(selectors, settings)})
    result = repo.check()
    assert (result.code, result["runner"], result["suite"]["collected"] > 90) == (
        0,
        "unittest",
        True,
    ), result
    repo.write(
        {
            "django/utils/text.py": files["django/utils/text.py"].replace(
                b'"-", value)', b'"+", value)'
            )
        }
    )
    assert repo.check().outcomes == {"slug": "failed", "query": "passed"}
