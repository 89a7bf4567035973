"""Repositories with several projects, unknown commands and ignored files."""

import shutil

import pytest
from applications import (
    API,
    WEB,
    WRONG_LABEL,
    WRONG_PRICES,
    collide,
    ids_of,
    inside,
    node_test,
    package,
    verdicts,
)
from lab import BILL

needs_node = pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")
APP = inside("api", API) | inside("web", WEB)
ABSENT = {"package.json": package(scripts={"test": "vitest run"}), "a.test.js": ""}


@needs_node
def test_ids_start_at_the_repositorys_root(lab):
    repo = lab.repo(APP)
    repo.write({"api/prices.py": WRONG_PRICES, "web/label.js": WRONG_LABEL})
    result = repo.check()
    assert sorted(each["root"] for each in result["projects"]) == ["api", "web"]
    assert sorted(each["test"] for each in result["suite"]["failing"]) == [
        "api/tests/test_bill.py::test_total",
        "api/tests/test_prices.py::test_price",
        "web/label.test.js::it",
    ]


@pytest.mark.slow
@pytest.mark.parametrize("sandbox", ["auto", "off"])
def test_each_project_gets_its_verdict(lab, sandbox):
    skipped = package(scripts={"test": "node --test other.js"})
    expected = {
        "api": ({"api/prices.py": WRONG_PRICES}, "fails-alone"),
        "deleted-test": ({"web/label.js": WRONG_LABEL, "web/label.test.js": None}, "fails-alone"),
        "script": (
            {"web/label.js": WRONG_LABEL, "web/package.json": skipped, "web/other.js": ""},
            "fails-alone",
        ),
        "manifest": ({"web/package.json": "{"}, "fails-alone"),
        "new-project": (inside("admin", WEB), "ok"),
        "new-failing": (inside("shop", WEB | {"label.js": WRONG_LABEL}), "fails-alone"),
        "new-fixture": (inside("examples/a", WEB | {"label.js": WRONG_LABEL}), "ok"),
        "gone-project": (dict.fromkeys(inside("web", WEB)), "ok"),
    }
    repo = lab.repo(APP)
    for name, (files, verdict) in expected.items():
        result = collide(repo, {name: files}, f"--sandbox={sandbox}")
        assert verdicts(result) == {name: verdict}, result


@pytest.mark.slow
@pytest.mark.parametrize("folder", ["web/", ""])
def test_a_project_that_cannot_run_holds_only_the_changes_that_touch_it(lab, folder):
    repo = lab.repo(inside("api", API) | {folder + path: text for path, text in ABSENT.items()})
    clean = repo.check()
    assert (clean.code, ids_of(clean, "unverified")) == (0, [f"{folder}package.json::tests:vitest"])
    branches = {
        "api": {"api/bill.py": BILL + "\n"},
        "wrong": {"api/prices.py": WRONG_PRICES},
        "fewer": {"api/tests/test_prices.py": None},
        "web": {folder + "a.js": ""},
    }
    expected = {"api": "ok", "wrong": "fails-alone", "fewer": "ok", "web": "inconclusive"}
    assert verdicts(collide(repo, branches, "--each")) == expected
    assert [repo.check(name).code for name in ("api", "web")] == [0, 1]


def test_a_new_project_that_cannot_run_is_nobodys_fault(lab):
    result = collide(lab.repo(API), {"web": inside("web", ABSENT)})
    assert verdicts(result) == {"web": "inconclusive"}


@needs_node
def test_the_roots_suite_does_not_leave_other_projects_out(lab):
    settings = '[tests]\nsuite = "tests/test_prices.py"\n'
    repo = lab.repo(API | inside("web", WEB) | {"handoff.toml": settings})
    assert repo.check()["suite"]["passed"] == 2
    repo.write({"tests/test_prices.py": None})
    assert repo.check().code == 1


@pytest.mark.slow
def test_a_workspace_package_is_built_from_the_tree(lab):
    core = package(
        name="core", main="dist/index.js", scripts={"build": "mkdir dist && cp *.js dist"}
    )
    repo = lab.repo(
        {
            ".gitignore": "dist\nnode_modules\n",
            "package.json": package(workspaces=["p/*"], scripts={"test": "npm test --workspaces"}),
            "p/core/package.json": core,
            "p/core/index.js": WEB["label.js"],
            "p/app/package.json": package(
                name="app", scripts={"test": "node --test"}, dependencies={"core": "*"}
            ),
            "p/app/a.test.js": node_test("core", "it.label()", 1),
        }
    )
    repo.write({"p/core/dist/index.js": WEB["label.js"], "node_modules/.keep": ""})
    (repo.path / "node_modules/core").symlink_to("../p/core")
    assert repo.check().code == 0
    # A build that outlasts a third of the budget is not cut short.
    repo.write({"p/core/package.json": core.replace("mkdir dist", "sleep 6 && mkdir dist")})
    assert lab.handoff("init", "--dry-run", "--budget=15", cwd=repo.path).code == 0
    repo.write({"p/core/package.json": core, "p/core/index.js": WRONG_LABEL})
    assert ids_of(repo.check("--trust", "main"), "broke") == ["p/app/a.test.js::it"]


@pytest.mark.parametrize("sandbox", ["auto", "off"])
def test_tests_see_ignored_files_and_cannot_harm_them(lab, sandbox):
    test = """
        import os, pytest
        made = pytest.importorskip("made")

        @pytest.mark.skipif(not os.path.exists("data/tea"), reason="no data")
        def test_data():
            text = open("data/tea").read()
            os.remove("data/tea")
            assert text == made.TEA
        """
    repo = lab.repo(API | {".gitignore": "made.py\ndata/tea\n", "tests/test_data.py": test})
    repo.write({"made.py": "TEA = '350'", "data/tea": "350"})
    assert repo.check(f"--sandbox={sandbox}")["suite"]["passed"] == 4
    repo.write({"data/tea": "3.5"})
    assert repo.check(f"--sandbox={sandbox}").code == 1
    assert (repo.path / "data/tea").read_text() == "3.5"
    assert not list((lab.home / ".cache").rglob("tea"))


def test_an_ignored_file_does_not_choose_which_tests_run(lab):
    repo = lab.repo(API)
    hides = "collect_ignore = ['tests/test_bill.py']"
    repo.write({".gitignore": "conftest.py", "conftest.py": hides, "bill.py": ""})
    assert repo.check().code == 1


def test_an_unknown_host_does_not_exist(lab):
    test = """
        import socket, pytest

        def test_name():
            with pytest.raises(socket.gaierror) as error:
                socket.getaddrinfo("nobody.invalid", 80)
            assert error.value.errno == socket.EAI_NONAME
        """
    assert lab.repo({"test_name.py": test}).check().code == 0


def test_a_file_that_was_never_added_is_not_lent_to_a_commit(lab):
    repo = lab.repo(API | {"tests/test_new.py": "import new\ndef test_new(): pass"})
    repo.write({"new.py": ""})
    assert (repo.check().code, repo.check("HEAD").code) == (0, 1)


MADE = {
    ".gitignore": "copy\n",
    "Makefile": "test: copy format\n\tgrep -q 1 copy\ncopy: value\n\tcp value copy\nformat:\n\texit 1\n",
    "value": "1",
}


def test_an_unknown_command_is_judged_by_its_exit_code(lab):
    repo = lab.repo(MADE)
    repo.branch("wrong", {"value": "2"})
    repo.write({"copy": "1"})
    good = repo.check()
    assert (good.code, "exit code alone" in good.notes[0]) == (0, True)
    assert ids_of(repo.check("wrong", "--trust", "main"), "broke") == ["Makefile::tests:make"]


def test_an_old_failure_of_an_unknown_command_excuses_nothing(lab):
    repo = lab.repo(inside("c", MADE | {"value": "2"}) | inside("api", API))
    result = collide(repo, {"c": {"c/value": "3"}, "api": {"api/new.py": ""}}, "--each")
    assert verdicts(result) == {"c": "inconclusive", "api": "ok"}


@needs_node
def test_doctor_gives_commands_that_run(lab):
    repo = lab.repo(APP | {"handoff.toml": '[checks.files]\ncommand = "ls api"\n'})
    result = lab.handoff("doctor", "--format=json", cwd=repo.path)
    commands = [each["command"] for each in result["findings"] if each["id"]]
    assert (result.code, len(commands)) == (0, 3)
    assert [lab.call("sh", "-c", each, cwd=repo.path).code for each in commands] == [0, 0, 0]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ('[projects.web]\nroot = "wbe"', "is no folder"),
        ("[projects.tests]", "cannot tell how"),
        ('[projects.a]\nroot = "../a"', "outside the repository"),
        ('[projects.tests]\nsuite = "a.py"', "from the repository's root"),
        ('[checks.a]\ncommand = "true"\nproject = "b"', "unknown project"),
        ("[checks.a]", "command"),
        ('[services.db]\nstart = "true"', "when the service 'db' is ready"),
        ('[services.db]\nstart = "true"\nport = 70000', "up to 65535"),
    ],
)
def test_a_wrong_entry_is_named(lab, settings, message):
    result = lab.repo(API | {"handoff.toml": settings}).check()
    assert (result.code, message in result.err) == (2, True), result


@pytest.mark.slow
def test_init_takes_the_packages_of_a_workspace_as_units(lab):
    repo = lab.repo(
        {
            "core/pyproject.toml": "",
            "core/prices.py": API["prices.py"],
            "core/taxes.py": "def tax():\n    return 0\n" + "# long\n" * 200,
            "app/pytest.ini": "[pytest]\npythonpath = . ../core\n",
            "app/bill.py": BILL,
            "app/tests/test_bill.py": API["tests/test_bill.py"],
        }
        | inside("web", WEB)
    )
    result = lab.handoff("init", "--format=json", cwd=repo.path)
    assert [each["name"] for each in result["units"]] == ["app", "core", "web"]
    assert [each["id"] for each in result["handoffs"]] == ["core-to-app"]
    assert lab.handoff("audit", cwd=repo.path).code == 0
    repo.write({"core/prices.py": WRONG_PRICES})
    reproduce = repo.check().handoff["reproduce"]
    assert "1 failed" in lab.call("sh", "-c", reproduce, cwd=repo.path).out
