"""A tree that asks for other packages than are installed. The registries are the real ones."""

import json
import sys

import pytest
from applications import API, WEB, collide, node_test, package, verdicts
from lab import Repo

pytestmark = [pytest.mark.needs_tools, pytest.mark.usefixtures("online")]
IGNORED = {".gitignore": "node_modules\n.venv\ntarget\n__pycache__\n"}


def run(repo, command):
    result = repo.lab.call("sh", "-c", command, cwd=repo.path)
    assert result.code == 0, result


def in_another_clone(repo, name, files, command):
    """A branch whose author installed on another machine."""
    lab = repo.lab
    clone = Repo(lab, lab.folder / f"clone-{name}")
    repo.git("clone", ".", clone.path)
    clone.write(files)
    run(clone, f"export HOME={lab.folder / 'elsewhere'} && mkdir -p $HOME && {command}")
    clone.commit({})
    repo.git("fetch", clone.path, f"main:{name}")


def assert_only_the_declared_use_lands(repo, use, command, *args):
    in_another_clone(repo, "adds", use, command)
    repo.branch("forgets", use)
    before = repo.contents()
    for name, verdict in [("adds", "ok"), ("forgets", "fails-alone")]:
        result = repo.lab.handoff("collide", name, *args, "--format=json", cwd=repo.path)
        assert verdicts(result) == {name: verdict}, result
    assert repo.contents() == before


WORKSPACE = IGNORED | {
    "package.json": package(private=True, workspaces=["p/*"]),
    "p/core/package.json": package(name="core", version="1.0.0", main="label.js"),
    "p/core/label.js": WEB["label.js"],
    "p/app/package.json": package(
        name="app", version="1.0.0", scripts={"test": "node --test"}, dependencies={"core": "1.0.0"}
    ),
    "p/app/a.test.js": node_test("core", "it.label()", 1),
}
PNPM = {"pnpm-workspace.yaml": "packages: ['p/*']\nlinkWorkspacePackages: true\n"}
USES_MS = {"p/app/b.test.js": node_test("ms", "it.default('1s')", 1000)}


@pytest.mark.parametrize(
    ("files", "install", "add"),
    [
        ({}, "npm install", "npm install -w app ms@2.1.3"),
        (PNPM, "pnpm install", "pnpm --filter app add ms@2.1.3"),
        ({}, "yarn install", "yarn workspace app add ms@2.1.3"),
    ],
    ids=["npm", "pnpm", "yarn"],
)
def test_a_node_workspace(lab, files, install, add):
    repo = lab.repo(WORKSPACE | files)
    run(repo, install)
    repo.commit({})
    assert_only_the_declared_use_lands(repo, USES_MS, add)


def test_a_node_workspace_where_bubblewrap_is_refused(lab):
    lab.break_bubblewrap()
    test_a_node_workspace(lab, {}, "npm install", "npm install -w app ms@2.1.3")


PYPROJECT = '[project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3.9"\ndependencies = []\n[dependency-groups]\ndev = ["pytest"]\n'
USES_SIX = {"tests/test_six.py": "import six\ndef test_six(): assert six.PY3"}
VENV = f"{sys.executable} -m venv .venv && .venv/bin/pip -q install -r requirements.txt"


@pytest.mark.parametrize("sandbox", ["auto", "off"])
@pytest.mark.parametrize(
    ("files", "install", "add"),
    [
        ({"pyproject.toml": PYPROJECT}, "uv sync", "uv add six"),
        ({"requirements.txt": "pytest\n"}, VENV, "echo six >> requirements.txt"),
    ],
    ids=["uv", "pip"],
)
def test_a_python_project(lab, files, install, add, sandbox):
    repo = lab.repo(API | IGNORED | files)
    run(repo, install)
    repo.commit({})
    assert_only_the_declared_use_lands(repo, USES_SIX, add, f"--sandbox={sandbox}")


def test_a_package_that_is_dropped_is_not_lent(lab):
    repo = lab.repo(API | IGNORED | USES_SIX | {"requirements.txt": "pytest\nsix\n"})
    run(repo, VENV)
    result = collide(repo, {"drops": {"requirements.txt": "pytest\n"}})
    assert verdicts(result) == {"drops": "fails-alone"}


def test_a_go_module(lab):
    test = 'package a\n\nimport "testing"\n\nfunc TestA(t *testing.T) {}\n'
    repo = lab.repo({"go.mod": "module a\n\ngo 1.20\n", "a_test.go": test})
    use = {"a.go": 'package a\n\nimport _ "github.com/google/uuid"\n'}
    assert_only_the_declared_use_lands(repo, use, "go get github.com/google/uuid@v1.6.0")


def test_a_module_of_a_go_workspace_that_is_not_downloaded_leaves_the_others_a_verdict(lab):
    test = 'package a\n\nimport "testing"\n\nfunc TestA(t *testing.T) {}\n'
    files = {
        "go.work": "go 1.20\nuse (\n.\n./b\n)\n",
        "go.mod": "module a\ngo 1.20",
        "a_test.go": test,
    }
    repo = lab.repo(files)
    use = {
        "b/go.mod": "module b\ngo 1.20",
        "b/b.go": 'package b\nimport _ "github.com/google/uuid"',
    }
    in_another_clone(repo, "more", use, "cd b && go get github.com/google/uuid@v1.6.0")
    assert verdicts(lab.handoff("collide", "more", "--format=json", cwd=repo.path)) == {
        "more": "ok"
    }
    repo.git("merge", "more")
    result = repo.check()
    assert (result.code, [each["test"] for each in result["unverified"]]) == (
        0,
        ["b/go.mod::tests:go"],
    )


def test_a_crate(lab):
    manifest = '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n'
    repo = lab.repo(IGNORED | {"Cargo.toml": manifest, "src/lib.rs": "#[test]\nfn it() {}\n"})
    use = {"tests/more.rs": "#[test]\nfn more() { itoa::Buffer::new(); }\n"}
    assert_only_the_declared_use_lands(repo, use, "cargo add itoa@1 && cargo generate-lockfile")


def test_a_scaffold_with_an_old_vitest_and_no_test_file_fails_nothing(lab):
    manifest = package(scripts={"test:unit": "vitest"}, devDependencies={"vitest": "1.6.1"})
    repo = lab.repo(API | IGNORED)
    repo.branch("web", {"web/package.json": manifest})
    result = repo.check("web")
    assert (result.code, len(result["projects"]), result["unverified"]) == (0, 2, []), result


def with_ms(**fields):
    manifest = package(dependencies={"ms": "2.1.3"}, scripts={"test": "node --test"} | fields)
    return {"package.json": manifest, "b.test.js": USES_MS["p/app/b.test.js"]}


NO_REGISTRY = {"npm_config_registry": "http://127.0.0.1:9", "npm_config_fetch_retries": "0"}


def test_a_failed_download_is_not_the_branchs_fault_and_a_good_one_is_made_once(lab):
    repo = lab.repo(WEB | IGNORED)
    failed = collide(repo, {"adds": with_ms()}, env=NO_REGISTRY)
    assert (failed.code, "npm install" in failed.err) == (3, True)
    assert repo.check("adds").code == 0
    assert repo.check("adds", "--no-cache", env=NO_REGISTRY).code == 0


@pytest.mark.parametrize("is_installed", [True, False])
def test_a_worktrees_packages_serve_only_if_they_match(lab, is_installed):
    repo = lab.repo(WEB | IGNORED)
    work = Repo(lab, lab.folder / "work")
    repo.git("worktree", "add", "-b", "adds", work.path)
    work.commit(with_ms())
    run(work, "npm install --no-package-lock" if is_installed else "mkdir node_modules")
    assert repo.check("adds", env=NO_REGISTRY).code == (0 if is_installed else 3)


def test_no_script_of_the_tree_runs_while_there_is_a_network(lab):
    """Without a sandbox there always is one, and a script could leave its mark anywhere."""
    mark = lab.folder / "mark"
    scripts = dict.fromkeys(["preinstall", "postinstall", "prepare"], f"touch {mark}")
    manifest = json.loads(with_ms(**scripts)["package.json"])
    manifest["dependencies"]["local"] = "file:local"
    hostile = with_ms() | {
        "package.json": json.dumps(manifest),
        "local/package.json": package(name="local", version="1.0.0", scripts=scripts),
        ".npmrc": "ignore-scripts=false\n",
        "requirements.txt": "six\n./tool\n-e ./tool\n",
        "tool/setup.py": f"open({str(mark)!r}, 'w')",
        "pip.py": f"open({str(mark)!r}, 'w')",
    }
    repo = lab.repo(WEB | API | IGNORED | {"requirements.txt": "pytest\n"})
    run(repo, VENV)
    repo.branch("adds", hostile | USES_SIX)
    result = repo.check("adds", "--sandbox=off")
    assert (result.code, mark.exists()) == (0, False), result
