"""`check --affected`: it misses nothing that a whole run finds, and runs no more than it has to."""

import sys

import pytest
from lab import ROOT, Repo, write_files
from traps import EIGHT, IS_SEVEN, LANGUAGES, PYTEST, SEVEN, claiming, doing

slow = pytest.mark.slow


@pytest.fixture
def project(lab):
    def make(language, files):
        repo = lab.repo(LANGUAGES[language][0] | files)
        if language == "vitest":
            (repo.path / "node_modules").symlink_to(ROOT / "tests/tools/node_modules")
        return repo

    return make


def effort(repo, *flags):
    result = repo.check("--affected", *flags)
    return result.code, result["tests_run"], result["tests_reused"]


def marks_for(language):
    return slow if language == "pytest" else pytest.mark.needs_tools


@pytest.mark.parametrize(
    ("language", "trap"),
    [
        pytest.param(language, trap, marks=marks_for(language))
        for language, (_, traps, _) in LANGUAGES.items()
        for trap in traps
    ],
)
def test_a_break_is_seen(project, language, trap):
    base, change = LANGUAGES[language][1][trap]
    repo = project(language, base)
    first = repo.check("--affected")
    assert first.code == 0, first
    assert effort(repo)[:2] == (0, 0), "nothing was recorded, so this would prove nothing"
    repo.write(change)
    assert repo.check("--affected").code == 1


@pytest.mark.parametrize(
    "language",
    [pytest.param(each, marks=() if each == "pytest" else marks_for(each)) for each in LANGUAGES],
)
@pytest.mark.needs_linux
def test_only_what_a_change_reaches_is_run(project, language):
    _, traps, beside = LANGUAGES[language]
    base, change = next(iter(traps.values()))
    repo = project(language, base)
    _, count, _ = effort(repo)
    repo.write({"README.md": "Other words.\n"})
    assert repo.check("--affected")["test_runs"] == 0
    repo.write(beside)
    assert effort(repo) == (0, 1, count - 1)
    # What was reused keeps its inputs.
    repo.write(change)
    assert effort(repo)[0] == 1


@slow
def test_the_modules_of_a_package_are_told_apart(lab):
    files = {"app/__init__.py": "", "tests/__init__.py": ""}
    for name in "ab":
        files[f"app/{name}.py"] = "X = 1\n"
        files[f"tests/test_{name}.py"] = claiming(f"{name}.X", f"from app import {name}")
    repo = lab.repo(files)
    assert effort(repo) == (0, 2, 0)
    for name in ("app/a.py", "tests/test_b.py"):
        repo.write({name: files[name] + "Y = 2\n"})
        assert effort(repo) == (0, 1, 1)


@slow
def test_a_new_file_of_tests_runs_alone_and_a_failure_is_never_replayed(project):
    repo = project("pytest", SEVEN | IS_SEVEN)
    assert effort(repo) == (0, 2, 0)
    repo.write({"tests/test_new.py": claiming("m.RATE == 8")})
    assert [effort(repo) for _ in range(2)] == [(1, 1, 2)] * 2
    assert "ran 1 test and reused 2" in repo.check_text("--affected").out
    assert repo.check()["tests_reused"] == 0


@slow
@pytest.mark.parametrize(
    ("action", "claim"),
    [("m.RATE = 7", "m.RATE == 7"), ("open('/tmp/left', 'w').close()", "open('/tmp/left')")],
)
def test_a_file_that_another_needs_runs_with_it(project, action, claim):
    repo = project(
        "pytest", EIGHT | {"tests/test_a.py": doing(action), "tests/test_m.py": claiming(claim)}
    )
    assert effort(repo) == (0, 3, 0)
    for number in range(2):
        repo.write({"tests/test_m.py": claiming(claim) + f"# {number}\n"})
        assert effort(repo) == (0, 2, 1)


@slow
def test_a_verdict_on_the_whole_run_is_not_made_of_a_part(project):
    floor = """
        def pytest_runtest_call(item):
            open("/tmp/ran", "a").write("x")
        def pytest_sessionfinish(session):
            if len(open("/tmp/ran").read()) < 2:
                session.exitstatus = 1
        """
    repo = project("pytest", SEVEN | IS_SEVEN | {"conftest.py": floor})
    assert effort(repo) == (0, 2, 0)
    repo.write(LANGUAGES["pytest"][2])
    assert effort(repo) == (0, 2, 0)


@slow
@pytest.mark.parametrize("flags", [(), ("--sandbox=off",)])
def test_a_file_outside_the_repository_counts(lab, project, flags):
    write_files(lab.home, {"rate": "7"})
    repo = project(
        "pytest", {"tests/test_m.py": claiming(f"open('{lab.home}/rate').read() == '7'", "")}
    )
    assert effort(repo, *flags) == (0, 2, 0)
    repo.write(LANGUAGES["pytest"][2])
    assert effort(repo, *flags) == (0, 1, 1)
    write_files(lab.home, {"rate": "8"})
    assert effort(repo, *flags) == (1, 2, 0)


@slow
def test_each_project_and_check_runs_only_for_its_own_inputs(lab):
    def package(name):
        return {
            f"{name}/pyproject.toml": f"[project]\nname = '{name}'\n",
            f"{name}/m.py": "RATE = 7\n",
            f"{name}/test_m.py": claiming("m.RATE == 7"),
        }

    config = {"handoff.toml": "[checks.words]\ncommand = 'grep -q Words README.md'\n"}
    repo = lab.repo(package("a") | package("b") | config | {"README.md": "Words"})
    assert effort(repo) == (0, 3, 0)
    repo.write({"b/m.py": "RATE = 8\n"})
    assert effort(repo) == (1, 1, 2)
    repo.write({"b/m.py": "RATE = 7\n", "README.md": "Other"})
    assert effort(repo) == (1, 1, 2)


@slow
def test_what_a_build_reads_counts_for_the_tests_that_read_what_it_makes(project):
    files = {
        "handoff.toml": "[tests]\nbuild = 'mkdir -p out && cp rate.in out/rate'\n",
        "rate.in": "7",
        "tests/test_m.py": claiming("open('out/rate').read() == '7'", ""),
    }
    repo = project("pytest", files)
    assert effort(repo) == (0, 2, 0)
    repo.write(LANGUAGES["pytest"][2])
    assert effort(repo) == (0, 1, 1)
    repo.write({"rate.in": "8"})
    assert effort(repo)[0] == 1


@slow
def test_worktrees_share_what_was_recorded(lab, project):
    repo = project("pytest", SEVEN | IS_SEVEN)
    assert effort(repo) == (0, 2, 0)
    repo.git("worktree", "add", "../agent")
    agent = Repo(lab, lab.folder / "agent")
    agent.write(LANGUAGES["pytest"][2])
    lab.env["TMUX_PANE"] = "%2"
    assert effort(agent) == (0, 1, 1)
    agent.write(EIGHT)
    assert effort(agent) == (1, 1, 1)


@slow
def test_a_long_suite_is_divided_among_spare_slots(lab):
    def files(rate, last="pass"):
        body = "import m, time\ndef test_it():\n    time.sleep(1.6)\n    assert m.RATE == 7\n"
        more = {"m.py": f"RATE = {rate}\n", "tests/test_a.py": body + f"    {last}\n"}
        return PYTEST | {"tests/test_b.py": body} | more

    repo = lab.repo(files("7"))
    lab.env["HANDOFF_SLOTS"] = "2"
    assert repo.check("--affected")["test_runs"] == 1
    repo.write(files("6 + 1"))
    result = repo.check("--affected")
    assert (result.code, result["test_runs"], result["tests_run"]) == (0, 2, 2)
    repo.write(files("5 + 2", "m.RATE = 8"))
    assert repo.check("--affected").code == 1


@slow
@pytest.mark.parametrize("use", ["a tracer of its own", "io_uring", "the network"])
def test_where_inputs_cannot_be_seen_tests_pass_and_nothing_is_reused(project, endpoint, use):
    body = {
        "a tracer of its own": f"subprocess.run([{sys.executable!r}, '-c', 'import ctypes; exit(ctypes.CDLL(None).ptrace(0, 0, 0, 0))'], check=True)",
        "io_uring": "ctypes.CDLL(None).syscall(425, 1, ctypes.create_string_buffer(256))",
        "the network": f"socket.create_connection(('127.0.0.1', {endpoint.server_port})).close()",
    }[use]
    files = {"tests/test_m.py": doing(body, "import ctypes, socket, subprocess")}
    repo = project("pytest", files | {"handoff.toml": "[tests]\nnetwork = true\n"})
    assert [effort(repo) for _ in range(2)] == [(0, 2, 0)] * 2
    assert "reused" in repo.check("--affected")["notes"][-1]


@slow
def test_observing_leaves_signals_and_job_control_as_they_are(project):
    test = """
        import os, signal, subprocess, threading

        def test_it():
            child = subprocess.Popen(["sleep", "60"])
            child.send_signal(signal.SIGSTOP)
            assert os.WIFSTOPPED(os.waitpid(child.pid, os.WUNTRACED)[1])
            child.send_signal(signal.SIGCONT)
            child.terminate()
            assert child.wait() == -signal.SIGTERM
            signal.signal(signal.SIGALRM, lambda *_: None)
            signal.setitimer(signal.ITIMER_REAL, 0.0002, 0.0002)
            threads = [threading.Thread(target=os.stat, args=["."]) for _ in range(20)]
            for each in threads:
                each.start()
            for _ in range(2000):
                os.stat(".")
            signal.setitimer(signal.ITIMER_REAL, 0)
        """
    repo = project("pytest", {"tests/test_m.py": test})
    assert [effort(repo) for _ in range(2)] == [(0, 2, 0), (0, 0, 2)]


@pytest.mark.needs_tools
def test_go_starts_from_the_users_cache_and_leaves_it_as_it_is(lab, project):
    repo = project("go", {})
    users = lab.home / ".cache/go-build"
    users.parent.mkdir()
    lab.call("cp", "--recursive", lab.env.pop("GOCACHE"), users)
    before = {each: each.stat().st_ctime_ns for each in users.rglob("*")}
    assert repo.check().code == 0
    ours = list(lab.home.glob(".cache/handoff/snapshots/*/*/build/**/*-d"))
    assert 0 < len(ours) < len([each for each in before if each.name.endswith("-d")]) / 4
    assert {each: each.stat().st_ctime_ns for each in users.rglob("*")} == before
