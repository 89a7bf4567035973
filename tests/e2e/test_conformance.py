"""The same scenarios against every runner, with the real tool."""

import os
import shutil

import pytest
from frameworks import BRIEF_JVM, FRAMEWORKS
from lab import ROOT, config_for

EXPECTED = {
    "passes": "passed",
    "fails": "failed",
    "skips": "skipped",
    "crashes": "failed",
    "exits": "failed",
    "hangs": "timed_out",
    "last": "passed",
    "absent": "missing",
    "awkward": "passed",
    "unloadable": "unloadable",
}
MARKS = {"pytest": [], "unittest": pytest.mark.slow, "junit": pytest.mark.slow}
every_framework = pytest.mark.parametrize(
    "name", [pytest.param(n, marks=MARKS.get(n, pytest.mark.needs_tools)) for n in FRAMEWORKS]
)


def project(lab, name, scenarios):
    framework = FRAMEWORKS[name]
    selectors = {
        key: framework.selectors[key] for key in scenarios if key not in framework.left_out
    }
    repo = lab.repo(framework.files)
    repo.commit({"handoff.toml": config_for(selectors, f"timeout = 4\n{framework.settings}")})
    if "package.json" in framework.files:
        (repo.path / "node_modules").symlink_to(ROOT / "tests/tools/node_modules")
    if name == "maven":
        lab.env["MAVEN_OPTS"] = f"-Dmaven.repo.local={lab.home}/.m2/repository"
        warm = lab.call(
            "mvn", "-q", "-B", "test", "-pl", "other", cwd=repo.path, env=dict(os.environ) | lab.env
        )
        assert warm.code == 0, warm
        repo.git("clean", "-fd")
    if name == "gradle":
        use_gradle(lab, repo)
    return framework, repo


def use_gradle(lab, repo):
    lab.env["PATH"] = f"{ROOT / 'build/gradle/bin'}:{lab.env['PATH']}"
    if not shutil.which("gradle", path=lab.env["PATH"]):
        pytest.skip("there is no Gradle")
    lab.env["GRADLE_USER_HOME"] = str(lab.home / ".gradle")
    # With the same settings as the build's, Gradle needs no second process.
    lab.env["GRADLE_OPTS"] = BRIEF_JVM
    download = ("gradle", "--no-daemon", "--quiet", ":other:test")
    warm = lab.call(*download, cwd=repo.path, env=dict(os.environ) | lab.env)
    assert warm.code == 0, warm
    repo.git("clean", "-fdx")


@every_framework
def test_each_scenario_costs_only_its_own_test(lab, name):
    framework, repo = project(lab, name, EXPECTED)
    repo.write(framework.breakage)
    result = repo.check("--no-suite")
    expected = {key: EXPECTED[key] for key in EXPECTED if key not in framework.left_out}
    assert result.outcomes == expected | framework.differences, result
    assert result["runner"] == name.split("-")[0]
    assert "the reason" in result["handoffs"][1]["failing"][0]["message"]


@every_framework
@pytest.mark.slow
def test_the_suite_counts_every_test(lab, name):
    if name in ("maven", "junit", "gradle", "bun", "phpunit"):
        pytest.skip("a crash leaves no report, so there are no tests to count")
    framework, repo = project(lab, name, ["last"])
    repo.write(framework.breakage)
    result = repo.check()
    assert (result.code, result["adpr"]) == (1, 1), result
    failing = [each["outcome"] for each in result["suite"]["failing"]]
    # CTest's entry for a binary that was not built is unloadable, besides its source.
    assert failing.count("unloadable") == (2 if name == "ctest-whole" else 1), result
    assert failing.count("timed_out") == 1
    assert result["suite"]["skipped"] == 1
    assert result["suite"]["passed"] >= 3


@every_framework
def test_no_tree_is_judged_by_what_another_built(lab, name):
    framework, repo = project(lab, name, ["passes", "unloadable"])
    start = repo.git("rev-parse", "HEAD")
    file, right, wrong = framework.flip
    repo.commit({"note.txt": "first"})
    repo.commit({file: framework.files[file].replace(right, wrong)})
    repo.commit({file: framework.files[file]} | framework.breakage)
    repo.commit(framework.files)
    shared = str(lab.folder / "shared-build")
    env = {"CARGO_TARGET_DIR": shared, "PYTHONPYCACHEPREFIX": shared}
    result = repo.check(f"{start}..HEAD", "--no-suite", "--jobs=1", env=env)
    assert [each["states"] for each in result["handoffs"]] == [
        ["--1", "--0", "--1", "--1"],
        ["--1", "--1", "--0", "--1"],
    ], result
    assert not os.path.exists(shared)


@every_framework
@pytest.mark.needs_linux
def test_it_serves_a_task_in_the_strict_sandbox(lab, name):
    framework, repo = project(lab, name, ["passes"])
    file, right, wrong = framework.flip
    repo.commit({file: framework.files[file].replace(right, wrong)})
    repo.commit(framework.files)
    selector = framework.selectors["passes"]
    settings = f'suite = "{selector}"\nkeep = "node_modules"\n{framework.settings}'
    config = config_for({"passes": selector}, settings).replace('paths = "a"', f'paths = "{file}"')
    task = lab.task_of(repo, config)
    solved = task.run("single", "--agent", "reference")
    assert (solved["success"], solved["sandbox"]) == (True, "bubblewrap"), solved
    assert task.run("single", "--agent", "none").outcomes == {"passes": "failed"}


CASE = '<testcase classname="a" name="t"{}'
PASS = CASE.format("/>")


@pytest.mark.parametrize(
    ("report", "status", "outcome"),
    [
        (f"<testsuites><testsuite>{PASS}</testsuite></testsuites>", 0, "passed"),
        (f"<testsuite>{CASE.format('><error/></testcase>')}</testsuite>", 0, "failed"),
        (f"<testsuite>{CASE.format('><failure/></testcase>')}{PASS}</testsuite>", 0, "failed"),
        (
            f"<testsuite><testsuite>{CASE.format('><failure/></testcase>')}</testsuite></testsuite>",
            0,
            "failed",
        ),
        (f"<testsuite>{CASE.format(' status=' + repr('notrun') + '/>')}</testsuite>", 0, "skipped"),
        (f"<testsuite>{PASS}<testcase na", 0, "failed"),
        (f"<testsuite tests='2'>{PASS}</testsuite>", 0, "failed"),
        (f"<testsuite errors='1'>{PASS}</testsuite>", 0, "failed"),
        (f"<testsuite>{PASS}</testsuite>", 1, "failed"),
        ("", 0, "failed"),
    ],
)
def test_no_junit_dialect_turns_red_into_green(lab, report, status, outcome):
    command = f"mkdir out; cp report.txt out/new.xml; exit {status}"
    files = {"report.txt": report, "old.xml": f"<testsuite>{PASS}</testsuite>"}
    config = config_for({"t": "a::t"}, f'runner = "junit"\ncommand = "{command}"')
    assert lab.repo(files | {"handoff.toml": config}).check().outcomes == {"t": outcome}


@pytest.mark.needs_tools
@pytest.mark.parametrize(
    ("flags", "outcome"),
    [("-q -p a --package=b", "failed"), ("--workspace --exclude b --lib", "missing")],
)
def test_cargo_keeps_apart_tests_of_one_name_whatever_the_command_selects(lab, flags, outcome):
    files = {"Cargo.toml": '[workspace]\nmembers = ["a", "b"]'}
    for name, passes in (("a", "true"), ("b", "false")):
        files[f"{name}/Cargo.toml"] = f'[package]\nname = "{name}"\nversion = "0.1.0"'
        files[f"{name}/src/lib.rs"] = f"#[test] fn works() {{ assert!({passes}) }}"
    config = config_for(
        {n: f"{n}/src/lib.rs::works" for n in "ab"}, f'command = "cargo test {flags}"'
    )
    result = lab.repo(files | {"handoff.toml": config}).check()
    assert result.outcomes == {"a": "passed", "b": outcome}


@pytest.mark.needs_tools
@pytest.mark.parametrize("sandbox", ["auto", "off"])
@pytest.mark.parametrize("name", ["jest", "vitest"])
def test_npm_test_and_the_frameworks_own_retries_work(lab, name, sandbox):
    tests = "let n = 0; test('again', () => expect(++n).toBe(2)); test('never', () => expect(1).toBe(2));"
    files = {
        "package.json": f'{{"scripts": {{"test": "{name}"}}}}',
        "a.test.js": ("jest.retryTimes(2);" if name == "jest" else "") + tests,
        "handoff.toml": config_for(
            {n: f"a.test.js::{n}" for n in ("again", "never")},
            f'runner = "{name}"\ncommand = "npm test"',
        ),
        "vitest.config.mjs": "export default { test: { globals: true, retry: 2 } };",
    }
    repo = lab.repo(files)
    (repo.path / "node_modules").symlink_to(ROOT / "tests/tools/node_modules")
    assert repo.check("--sandbox", sandbox).outcomes == {"again": "passed", "never": "failed"}
