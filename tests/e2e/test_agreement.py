"""Where a project's own test command fails, Handoff fails; and where it passes, so does Handoff."""

import json
import os

import pytest
from frameworks import BRIEF_JVM, pom
from lab import ROOT, config_for

needs_tools = pytest.mark.needs_tools
slow = pytest.mark.slow


def agreed(repo, command):
    """The ids that Handoff finds failing, having checked that `command` has the same verdict."""
    result = repo.check()
    native = repo.lab.call("sh", "-c", command, cwd=repo.path)
    assert result.code == (native.code != 0), (result, native)
    return {each["test"] for each in result["suite"]["failing"]}


def failed_parts(repo):
    """The parts of each test, from the answer that Handoff stores."""
    assert repo.check().code == 1
    found = {}

    def collect(value):
        if value.get("failed_parts"):
            found[value["id"].split("::")[-1]] = value["failed_parts"]

    for file in (repo.lab.home / ".cache/handoff/answers").glob("*/*"):
        if (text := file.read_text().partition("\n")[2]).startswith("{"):
            json.loads(text, object_hook=collect)
    return found


def with_checkers(repo, selectors, settings=""):
    repo.write({"handoff.toml": config_for(dict(enumerate(selectors)), settings)})
    return list(repo.check("--no-suite").outcomes.values())


PASSING = "import half\ndef test_ok(): assert half.used()\n"
FAILING = PASSING + "def test_old(): assert 0\n"
CRASHING = "import os\ndef test_crash(): os._exit(1)\n"
HALF = "def used():\n    return 1\ndef unused():\n    return 2\n"
OLD = "test_it.py::test_old"
VERDICT = {"conftest.py": "def pytest_sessionfinish(session): session.exitstatus = 1"}
FLOOR = "[pytest]\naddopts = --cov=half --cov-fail-under="
AT_EXIT = "import atexit, os, time\natexit.register(lambda: time.sleep({}) or os._exit(3))"


@pytest.mark.parametrize(
    ("files", "failing"),
    [
        (VERDICT, {".::(session)"}),
        (VERDICT | {"test_it.py": FAILING}, {".::(session)", OLD}),
        ({"pytest.ini": FLOOR + "70"}, set()),
        ({"pytest.ini": FLOOR + "90", "test_it.py": FAILING}, {".::(coverage)", OLD}),
        ({"pytest.ini": FLOOR + "70", "test_z.py": CRASHING}, {"test_z.py::test_crash"}),
        ({"conftest.py": "def pytest_unconfigure(): raise OSError"}, {".::(exit status)"}),
        ({"conftest.py": AT_EXIT.format(0)}, {".::(exit status)"}),
        pytest.param({"conftest.py": AT_EXIT.format(2.5)}, {".::(exit status)"}, marks=slow),
    ],
    ids=["plugin", "plugin-too", "covered", "uncovered", "crash", "hook", "exit", "late-exit"],
)
def test_pytest_fails_outside_its_tests(lab, files, failing):
    repo = lab.repo({"half.py": HALF, "test_it.py": PASSING} | files)
    assert agreed(repo, "python -m pytest") == failing


def test_a_coverage_floor_does_not_count_for_one_checker(lab):
    repo = lab.repo({"half.py": HALF, "test_it.py": PASSING, "pytest.ini": FLOOR + "90"})
    assert with_checkers(repo, ["test_it.py"]) == ["passed"]


def test_a_script_around_unittest_has_the_last_word(lab):
    files = {
        "test_it.py": "import unittest\nclass T(unittest.TestCase):\n def test(self): pass",
        "run.py": "import unittest\nunittest.main('test_it', exit=False)\nexit('a table is left')",
        "handoff.toml": '[tests]\nrunner = "unittest"\ncommand = "python run.py"',
    }
    assert agreed(lab.repo(files), "python run.py") == {".::(exit status)"}


@pytest.mark.parametrize("runner", ["pytest", "unittest"])
@pytest.mark.needs_linux
def test_each_failed_subtest_is_a_part_with_a_stable_name(lab, runner):
    source = """
        import unittest

        class T(unittest.TestCase):
            def test_rows(self):
                for region in ("eu", "us", "uk", "eu"):
                    with self.subTest(region=region): self.assertEqual(region, "us")
                with self.subTest("odd", thing=object()): self.fail()

            def test_own(self):
                with self.subTest(): self.fail()
                self.fail()
        """
    repo = lab.repo({"test_it.py": source, "handoff.toml": f'[tests]\nrunner = "{runner}"'})
    assert failed_parts(repo) == {
        "test_rows": ["region='eu'", "region='uk'", "region='eu' #2", "odd, thing=<object object>"],
        "test_own": ["#1", "#2"],
    }


def test_long_ids_stay_whole_and_apart(lab):
    source = """
        import pytest

        @pytest.mark.parametrize("text", "ab", ids=["x" * 9000 + end for end in "ab"])
        def test_long(text): assert text.endswith("a")
        """
    failing = agreed(lab.repo({"test_it.py": source}), "python -m pytest")
    assert failing == {f"test_it.py::test_long[{'x' * 9000}b]"}


def node_project(lab, runner, options, files):
    settings = {
        "jest": {"jest.config.js": f"module.exports = {{ {options} }};"},
        "vitest": {
            "vitest.config.mjs": f"export default {{ test: {{ globals: true, {options} }} }};"
        },
    }
    start = {
        ".gitignore": "node_modules",
        "half.js": "exports.used = () => 1;\nexports.unused = () => {\n  return 2;\n};\n",
        "a.test.js": "test('ok', () => { expect(require('./half.js').used()).toBe(1); });",
    }
    repo = lab.repo(start | settings[runner] | files)
    (repo.path / "node_modules").symlink_to(ROOT / "tests/tools/node_modules")
    return repo


JS_OLD = {"b.test.js": "test('old', () => { throw new Error(); });"}
JEST_FLOOR = "collectCoverage: true, coverageThreshold: { global: { functions: %d } }"
VITEST_FLOOR = "coverage: { enabled: true, include: ['half.js'], thresholds: { lines: 100 } }"
LATE_ERROR = "module.exports = () => { setTimeout(() => { throw new Error('late'); }, 50); };"
OPEN_HANDLE = "test('open', () => { require('node:net').createServer().listen(0); });"
REJECTS = "test('ok', async () => { Promise.reject(1); await new Promise((r) => setTimeout(r)); });"
NODE_CASES = {
    "jest-covered": (JEST_FLOOR % 50, {}, set()),
    "jest-uncovered": (JEST_FLOOR % 90, JS_OLD, {".::(coverage)", "b.test.js::old"}),
    "jest-teardown": (
        "globalTeardown: './end.js'",
        {"end.js": "module.exports = async () => { throw new Error('left open'); };"},
        {".::(global teardown)"},
    ),
    "jest-late": ("globalTeardown: './end.js'", {"end.js": LATE_ERROR}, {".::(unhandled error)"}),
    "jest-obsolete": ("", {"__snapshots__/z.test.js.snap": ""}, {".::(obsolete snapshots)"}),
    "jest-handle": ("forceExit: !process.env.CI", {"b.test.js": OPEN_HANDLE}, set()),
    "vitest-uncovered": (VITEST_FLOOR, JS_OLD, {".::(coverage)", "b.test.js::old"}),
    "vitest-teardown": (
        "globalSetup: './end.mjs'",
        {"end.mjs": "export function teardown() { process.exitCode = 1; }"},
        {".::(global teardown)"},
    ),
    "vitest-ignored": ("dangerouslyIgnoreUnhandledErrors: true", {"b.test.js": REJECTS}, set()),
    "vitest-fails": (
        "",
        {
            "b.test.js": "test.fails('no', () => {}); test.fails('yes', () => { throw 1; });",
            "empty.test.js": "",
        },
        {"b.test.js::no", "empty.test.js"},
    ),
}


@needs_tools
@pytest.mark.parametrize("name", NODE_CASES)
def test_jest_and_vitest_have_their_own_verdict(lab, name):
    runner = name.split("-")[0]
    options, files, failing = NODE_CASES[name]
    repo = node_project(lab, runner, options, files)
    assert agreed(repo, f"node_modules/.bin/{runner}") == failing


@needs_tools
def test_soft_expectations_are_parts(lab):
    soft = "test('soft', () => { for (const n of [1, 2, 3]) expect.soft(n).toBe(2); });"
    repo = node_project(lab, "vitest", "", {"a.test.js": soft})
    assert failed_parts(repo) == {"soft": ["#1", "#2"]}


def crate(name, source, more=""):
    manifest = f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n{more}'
    return {f"{name}/Cargo.toml": manifest, f"{name}/src/lib.rs": source}


def workspace(lab, files, more="", command="cargo test"):
    members = json.dumps([name.split("/")[0] for name in files if name.endswith("/Cargo.toml")])
    manifest = f'[workspace]\nmembers = {members}\nresolver = "2"\n{more}'
    config = f'[tests]\ncommand = "{command}"'
    return lab.repo(files | {"Cargo.toml": manifest, "handoff.toml": config})


LOUD = crate(
    "text", '#[test] fn loud() { assert!(cfg!(feature = "loud")) }', "[features]\nloud = []"
) | crate("app", "", '[dependencies]\ntext = { path = "../text", features = ["loud"] }')


@needs_tools
def test_cargo_gives_a_package_the_features_that_others_turn_on(lab):
    repo = workspace(lab, LOUD)
    assert agreed(repo, "cargo test") == set()
    assert with_checkers(repo, ["text/src/lib.rs::loud"]) == ["passed"]


@needs_tools
def test_a_target_that_does_not_compile_leaves_the_others_as_they_were(lab):
    broken = {
        "app/src/lib.rs": "#[test] fn t() { offline() }",
        "app/tests/it.rs": "#[test] fn t() {}",
    }
    repo = workspace(lab, LOUD | broken)
    assert agreed(repo, "cargo test") == {"app/src/lib.rs"}
    assert repo.check()["suite"]["passed"] == 2


@needs_tools
@pytest.mark.parametrize(
    ("command", "failing"),
    [
        ("cargo test -- --test-threads 2", set()),
        ("cargo test --all-targets", {"a/examples/e.rs::t"}),
        ("cargo test --workspace --lib", {"b/src/lib.rs::t"}),
    ],
)
def test_cargo_chooses_packages_and_targets(lab, command, failing):
    fails = "#[test] fn t() { panic!() }"
    sees = """#[test] fn t() {
        assert_eq!(std::env::var("CARGO_PKG_NAME").unwrap(), "a");
        assert!(std::path::Path::new("examples").exists());
    }"""
    files = crate("a", sees) | crate("b", fails) | {"a/examples/e.rs": "fn main() {}\n" + fails}
    assert agreed(workspace(lab, files, 'default-members = ["a"]', command), command) == failing


@needs_tools
def test_a_rust_test_binary_may_fail_after_its_tests(lab):
    source = """
        extern "C" { fn atexit(handler: extern "C" fn()) -> i32; fn _exit(code: i32); }
        extern "C" fn leaked() { unsafe { _exit(3) } }
        #[test] fn t() { unsafe { atexit(leaked); } }
        """
    assert agreed(workspace(lab, crate("a", source)), "cargo test") == {
        "a/src/lib.rs::(exit status)"
    }


# Together they are longer than Linux lets one argument be.
MANY = [f"Test{number:0700}" for number in range(200)]


@needs_tools
def test_cargo_takes_more_names_than_fit_in_one_command(lab):
    source = "".join(f"#[test] fn {name}() {{}}\n" for name in ["other", *MANY])
    repo = workspace(lab, crate("a", "#![allow(warnings)]\n" + source))
    assert set(with_checkers(repo, [f"a/src/lib.rs::{name}" for name in MANY])) == {"passed"}


def go_module(folder, tests):
    return {
        f"{folder}/go.mod": f"module example.com/{folder}\n\ngo 1.20\n",
        f"{folder}/it_test.go": f'package it\nimport "testing"\n{tests}',
    }


@needs_tools
@slow
def test_go_keeps_to_its_workspace_counts_errors_and_takes_many_names(lab):
    """In one test, because each new build cache compiles the standard library."""
    rows = 'func TestRows(t *testing.T) {\nt.Log("l")\nt.Error("a\\nb")\nt.Error("c")\n}\n'
    many = "".join(f"func {name}(t *testing.T) {{}}\n" for name in MANY)
    crash = 'func TestCrash(t *testing.T) { panic("") }\nfunc TestLast(t *testing.T) {}\n'
    files = go_module("in", rows + many + crash) | go_module("out", "func TestOut(t *testing.T) {}")
    command = 'command = "go test ./..."'
    files["handoff.toml"] = f"[tests]\n{command}"
    repo = lab.repo(files | {"go.work": "go 1.20\n\nuse (\n\t./in // only\n)\n"})
    assert failed_parts(repo)["TestRows"] == ["#1", "#2"]
    suite = repo.check()["suite"]
    assert (suite["passed"], len(suite["failing"])) == (len(MANY) + 1, 2), suite
    checkers = ["out::TestOut", *(f"in::{name}" for name in MANY)]
    assert set(with_checkers(repo, checkers, command)) == {"passed"}


CMAKE = "cmake_minimum_required(VERSION 3.21)\nproject(it {})\nenable_testing()\n"
CTEST = "cmake -S . -B out && cmake --build out && cd out && ctest"


@needs_tools
def test_ctest_entries_keep_their_fixtures_and_their_order(lab):
    entries = """
        add_test(NAME reads COMMAND test -f made)
        add_test(NAME writes COMMAND touch made)
        add_test(NAME uses COMMAND test -d db)
        add_test(NAME drops COMMAND rmdir db)
        add_test(NAME creates COMMAND mkdir db)
        set_tests_properties(reads PROPERTIES DEPENDS writes)
        set_tests_properties(uses PROPERTIES FIXTURES_REQUIRED db)
        set_tests_properties(drops PROPERTIES FIXTURES_CLEANUP db)
        set_tests_properties(creates PROPERTIES FIXTURES_SETUP db)
        """
    repo = lab.repo({"CMakeLists.txt": CMAKE.format("NONE") + entries})
    checkers = ["CMakeLists.txt::reads", "CMakeLists.txt::drops"]
    assert with_checkers(repo, checkers) == ["passed", "passed"]
    assert agreed(repo, CTEST) == set()
    repo.write({"CMakeLists.txt": CMAKE.format("NONE") + entries.replace("mkdir db", "false")})
    assert with_checkers(repo, ["CMakeLists.txt::uses"]) == ["failed"]


@needs_tools
@slow
def test_googletest_fails_outside_its_tests_and_takes_many_names(lab):
    entries = """
        find_package(GTest REQUIRED)
        add_executable(it it_test.cpp)
        target_link_libraries(it GTest::gtest)
        add_test(NAME it COMMAND it)
        """
    source = """
        #include <gtest/gtest.h>
        struct Leaks : testing::Environment { void TearDown() override { FAIL(); } };
        struct Pool : testing::Test { static void TearDownTestSuite() { FAIL(); } };
        struct Empty : testing::Test { void TestBody() override {} };
        TEST_F(Pool, Opens) {}
        int main(int argc, char** argv) {
          testing::InitGoogleTest(&argc, argv);
          testing::AddGlobalTestEnvironment(new Leaks);
          for (int n = 0; n < 200; ++n) {
            char name[800];
            snprintf(name, sizeof name, "Test%0700d", n);
            testing::RegisterTest("Many", name, 0, 0, __FILE__, 1, [] { return new Empty; });
          }
          return RUN_ALL_TESTS();
        }
        """
    repo = lab.repo({"CMakeLists.txt": CMAKE.format("CXX") + entries, "it_test.cpp": source})
    assert agreed(repo, CTEST) == {f"CMakeLists.txt::({n} of it)" for n in ("environment", "Pool")}
    repo.git("clean", "-fd")
    assert set(with_checkers(repo, [f"it_test.cpp::Many.{name}" for name in MANY])) == {"passed"}


def test_a_junit_command_takes_more_selectors_than_fit_in_one_argument(lab):
    script = """
        import sys
        cases = "".join(f'<testcase classname="a" name="{each[3:]}"/>' for each in sys.argv[2:])
        open(sys.argv[1], "w").write(f"<testsuite>{cases}</testsuite>")
        """
    settings = 'runner = "junit"\ncommand = "python run.py {report} {tests}"'
    checkers = [f"a::{name}" for name in MANY]
    assert set(with_checkers(lab.repo({"run.py": script}), checkers, settings)) == {"passed"}


@needs_tools
@slow
@pytest.mark.parametrize(
    ("version", "flags", "failing"),
    [("2.22.2", "", set()), ("3.2.5", "-Dsurefire.failOnFlakeCount=1", {".::(flaky tests)"})],
)
def test_surefire_reruns_count_as_they_do_for_maven(lab, version, flags, failing):
    command = f"mvn -B -q test -Dsurefire.rerunFailingTestsCount=1 {flags}"
    junit4 = pom("it").replace("org.junit.jupiter", "junit").replace("junit-jupiter", "junit")
    files = {
        ".mvn/jvm.config": BRIEF_JVM,
        ".gitignore": "target",
        "pom.xml": junit4.replace("5.10.2", "4.13.2").replace("3.2.5", version),
        "handoff.toml": f'[tests]\ncommand = "{command}"',
        "src/test/java/ItTest.java": """
            public class ItTest {
              static int runs;
              @org.junit.Test public void flaky() { org.junit.Assert.assertEquals(2, ++runs); }
              @org.junit.Test public void steady() {}
            }
            """,
    }
    repo = lab.repo(files)
    lab.env["MAVEN_OPTS"] = f"-Dmaven.repo.local={lab.home}/.m2/repository"
    native = lab.call("sh", "-c", command, cwd=repo.path, env=dict(os.environ) | lab.env)
    result = repo.check()
    assert (result.code, result["suite"]["passed"]) == (native.code, 2), (result, native)
    assert {each["test"] for each in result["suite"]["failing"]} == failing
