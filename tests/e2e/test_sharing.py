"""Many calls at once: they share slots and answers, and one runaway test harms no other."""

import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from lab import Repo, config_with, processes_with, wait_until
from test_hook import send

pytestmark = pytest.mark.slow


def logging_test(log, seconds=0.3):
    """It needs `--sandbox=off` to reach the log."""
    return f"""
        import pathlib, time

        def test_it():
            name = pathlib.Path("name").read_text()
            open("{log}", "a").write(f"+{{name}}\\n")
            time.sleep({seconds})
            open("{log}", "a").write(f"-{{name}}\\n")
        """


def worktrees(repo, count):
    for number in range(count):
        repo.git("worktree", "add", f"../w{number}")
    return [Repo(repo.lab, repo.lab.folder / f"w{number}") for number in range(count)]


def at_once(call, items):
    with ThreadPoolExecutor(len(items)) as pool:
        return list(pool.map(call, items))


@pytest.mark.parametrize("slots", [1, 2])
@pytest.mark.every_back_end
def test_no_more_tests_run_at_once_than_there_are_slots(lab, slots):
    log = lab.folder / "log"
    agents = worktrees(lab.repo({"test_it.py": logging_test(log), "name": ""}), 5)
    lab.env["HANDOFF_SLOTS"] = str(slots)
    assert at_once(lambda each: each.check("--sandbox=off").code, agents) == [0] * 5
    marks = "".join(log.read_text().split())
    assert max(marks[:end].count("+") * 2 - end for end in range(len(marks))) <= slots
    assert len(marks) == 10


@pytest.mark.every_back_end
def test_slots_go_in_order_and_a_killed_call_frees_its_own(lab):
    log = lab.folder / "log"
    agents = worktrees(lab.repo({"test_it.py": logging_test(log, 0), "name": ""}), 4)
    agents[0].write({"test_it.py": logging_test(log, 600)})
    lab.env["HANDOFF_SLOTS"] = "1"
    locks = lab.home / ".cache/handoff/locks"

    def waits(process):
        """The kernel lists the locks of each open file."""
        files = lab.folder.joinpath(f"/proc/{process.pid}/fd").iterdir()
        names = [each.name for each in files if str(each.resolve()).startswith(f"{locks}/slots")]
        return any("lock:" in open(f"/proc/{process.pid}/fdinfo/{name}").read() for name in names)

    calls = []
    for number, agent in enumerate(agents):
        agent.write({"name": str(number)})
        calls.append(lab.start("check", "--sandbox=off", cwd=agent.path))
        wait_until(lambda: log.exists() and waits(calls[-1]))
    calls[1].send_signal(signal.SIGSTOP)
    calls[0].kill()
    assert [each.wait() for each in calls[2:]] == [0, 0]
    calls[1].send_signal(signal.SIGCONT)
    assert (calls[1].wait(), calls[0].wait()) == (0, -9)
    started = [each for each in log.read_text().split() if each.startswith("+")]
    assert (started[0], sorted(started[1:3]), started[3]) == ("+0", ["+2", "+3"], "+1")


@pytest.mark.parametrize(
    ("body", "flags", "most_runs"),
    [
        ("pass", (), 1),
        ("pass", ("--affected",), 1),
        ("assert 0", ("--affected",), 2),
        ("os.kill(os.getpid(), 9)", (), 4),
    ],
)
def test_a_tree_that_is_being_judged_is_waited_for(lab, body, flags, most_runs):
    repo = lab.repo(
        {"test_it.py": f"import os, time\ndef test_it():\n    time.sleep(1.5)\n    {body}\n"}
    )
    results = at_once(lambda _: repo.check(*flags), range(6))
    assert {each.code for each in results} == {int(body != "pass")}
    assert 1 <= sum(each["test_runs"] for each in results) <= most_runs


def test_a_fleets_base_is_judged_once(lab):
    log = lab.folder / "log"
    modules = {f"m{n}.py": "X = 1\n" for n in range(3)}
    tests = {f"test_{n}.py": f"import m{n}\ndef test_it():\n    assert m{n}.X\n" for n in range(3)}
    common = f"import os, time\ndef test_it():\n    os.mkdir('{log}' + str(time.time()))\n"
    agents = worktrees(lab.repo(modules | tests | {"test_common.py": common}), 3)
    for number, agent in enumerate(agents):
        agent.write({f"m{number}.py": "X = 2\n"})
    assert at_once(lambda each: send(each, "--sandbox=off"), agents) == [{}] * 3
    assert len(list(lab.folder.glob("log*"))) == 1


@pytest.mark.every_back_end
def test_a_runaway_test_fails_alone(lab):
    hog = "import time\ndef test_hog():\n    held = b'x' * (400 << 20)\n    time.sleep(30)\ndef test_next():\n    pass\n"
    repo = lab.shop({"tests/test_hog.py": hog})
    (failing,) = repo.check(env={"HANDOFF_TEST_MEMORY_MB": "200"})["suite"]["failing"]
    assert (failing["test"], "MB of memory" in failing["message"]) == (
        "tests/test_hog.py::test_hog",
        True,
    )


@pytest.mark.parametrize("name", ["HANDOFF_SLOTS", "HANDOFF_TEST_MEMORY_MB"])
def test_a_setting_that_is_no_number_is_named(shop, name):
    result = shop.check(env={name: "2G"})
    assert (result.code, name in result.err) == (2, True)


SLOW_SUITE = {
    "rates.py": "RATE = 7\n",
    "tests/test_rates.py": "import rates\ndef test_it():\n    assert rates.RATE == 7\n",
    "tests/test_long.py": "import time\ndef test_it():\n    time.sleep(1000.25)\n",
    "handoff.toml": config_with("timeout = 2000").partition("[units")[0],
}


def test_the_hook_tells_of_a_likely_break_before_the_suite_has_run(lab):
    repo = lab.repo(SLOW_SUITE)
    repo.write({"rates.py": "RATE = 8\n"})
    reason = send(repo)["reason"]
    assert "tests/test_rates.py::test_it" in reason
    assert "Only the likeliest tests have been checked" in reason


def test_a_hook_that_runs_out_of_time_says_what_it_left(lab):
    repo = lab.repo(SLOW_SUITE)
    repo.write({"rates.py": "RATE = 6 + 1\n"})
    answer = send(repo, "--timeout=8")
    assert "decision" not in answer
    for words in ("Time ran out", "checked: tests/test_rates.py", "handoff check --affected"):
        assert words in answer["systemMessage"]
    assert not processes_with(str(lab.folder))


def test_an_old_failure_among_the_likely_tests_does_not_end_the_hooks_work(lab):
    files = {
        "tests/test_rates.py": "import rates\ndef test_old():\n    assert 0\n",
        "tests/test_long.py": "import time\ndef test_wait():\n    time.sleep(5.5)\n"
        "def test_it():\n    assert __import__('rat' + 'es').RATE == 7\n",
    }
    repo = lab.repo(SLOW_SUITE | files)
    repo.write({"rates.py": "RATE = 8\n"})
    assert "tests/test_long.py::test_it" in send(repo)["reason"]
