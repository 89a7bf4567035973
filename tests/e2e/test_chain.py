"""Benchmark chains, with scripted agents. Each request n adds a module with one function."""

import json
import random
import signal
import tomllib
from hashlib import sha256
from textwrap import dedent

import pytest
from endpoint import CACHED, OUTPUT, UNCACHED, Say
from lab import Task, processes_with, wait_until, write_files

BASE = {
    "m0.py": "def f():\n    return 0\n",
    "tests/test_0.py": "import m0\n\ndef test_f():\n    assert m0.f() == 0\n",
}
PRELUDE = """
import json, os, sys, time
from pathlib import Path

n, round = int(os.environ["HANDOFF_UNIT"][1:]), int(os.environ["HANDOFF_ROUND"])
prompt = sys.stdin.read()

def write(k, slip=0):
    Path(f"m{k}.py").write_text(f"import m{k - 1}\\n\\ndef f():\\n    return m{k - 1}.f() + {1 + slip}\\n")
"""


def step(n, builds_on_the_last=True):
    body = f"m{n - 1}.f() + 1" if builds_on_the_last else n
    return {
        f"m{n}.py": f"import m{n - 1}\n\ndef f():\n    return {body}\n",
        f"tests/test_{n}.py": f"def test_f():\n    import m{n}\n    assert m{n}.f() == {n}, 'SECRET'\n",
    }


class Chain(Task):
    def __init__(self, lab, steps, tests=None):
        repo = lab.repo(BASE)
        text = f'[task]\nrepo = "../repo"\nbase = "{repo.git("rev-parse", "HEAD")}"\n'
        for n, files in enumerate(steps, start=1):
            selectors = (tests or {}).get(n, [f"tests/test_{n}.py"])
            text += f'[[requests]]\nid = "r{n}"\ninstruction = "Add m{n}."\n'
            text += f'reference = "{repo.commit(files)}"\ntests = {json.dumps(selectors)}\n'
        write_files(lab.folder, {"task/handoff.toml": text})
        super().__init__(lab, lab.folder / "task", repo)

    def arguments(self, *args):
        _, task, _, _, *rest = super().arguments("", *args)
        return ["chain", task, *rest]

    def run(self, *args):
        return self.lab.handoff(*self.arguments(*args))

    def script(self, source, flag="--agent-command"):
        file = self.lab.folder / f"{flag}.py".lstrip("-")
        file.write_text(PRELUDE + dedent(source))
        return [flag, f"python3 {file}"]


def counting(lab, length):
    return Chain(lab, [step(n) for n in range(1, length + 1)])


def column(result, name):
    return [each[name] for each in result["steps"]]


def test_the_two_ends_of_the_scale(lab):
    chain = counting(lab, 2)
    best = chain.run("--agent=reference")
    assert (best.code, best["status"], best["tokens"]) == (0, "valid", None)
    assert [best[key] for key in ("final_pass", "strict_pass", "regressed")] == [True, True, False]
    assert "test_1" not in chain.bundle().git("ls-tree", "-r", "main")
    worst = chain.run("--agent=none")
    assert worst.code == 0
    assert [worst[key] for key in ("final_pass", "strict_pass", "regressed")] == [False] * 3
    assert (worst["pass_at_issue"], worst["repaired_share"]) == (0, 0)


# With this seed and rate it slips at requests 2 and 4 of 5. It mends a module whose test is named.
SLIPPING = """
    import random, re
    dice = random.Random(10)
    slips = [k for k in range(1, 6) if dice.random() < 0.45]
    named = [int(k) for k in re.findall(r"- tests/test_(\\d+)", prompt)]
    write(n, slip=int(n in slips and n not in named))
    print(slips)
"""


@pytest.mark.slow
def test_slips_compound_with_no_verifier_and_are_repaired_when_tests_are_named(lab):
    dice = random.Random(10)
    assert [k for k in range(1, 6) if dice.random() < 0.45] == [2, 4]
    chain = counting(lab, 5)
    agent = chain.script(SLIPPING)

    off = chain.run(*agent)
    assert column(off, "passed") == [True, False, False, False, False]
    assert [len(each) for each in column(off, "failing")] == [0, 1, 2, 3, 4]
    assert (off["final_pass"], off["pass_at_issue"], off["repaired_share"]) == (False, 1 / 5, 0)

    named = chain.run(*agent, "--verify=tests")
    assert column(named, "repairs") == [0, 1, 0, 1, 0]
    assert (named["strict_pass"], named["pass_at_issue"], named["repaired_share"]) == (True, 1, 1)
    assert named["miss_rate"] == {"own_tests_passed": None, "otherwise": 2 / 5}
    assert named["repair_cost"]["rounds"] == 2
    repair = chain.prompt("request-r2-2")
    assert repair.startswith(chain.prompt("request-r2-1"))
    assert "SECRET" in repair

    alone = chain.run(*agent, "--isolated")
    assert column(alone, "passed") == [True, False, True, False, True]
    assert alone["pass_at_issue"] == 3 / 5


@pytest.mark.slow
def test_a_bare_verdict_names_nothing_and_repairs_are_bounded(lab):
    chain = counting(lab, 1)
    result = chain.run(*chain.script("write(n, slip=1)"), "--verify=verdict", "--repairs=2")
    assert result["steps"][0] | {"passed": False, "repairs": 2} == result["steps"][0]
    assert "wrong" in chain.prompt("request-r1-3")
    assert "test_1" not in chain.prompt("request-r1-3")


@pytest.mark.slow
def test_regressions_healing_own_tests_and_a_reviewer(lab):
    chain = Chain(lab, [step(n, builds_on_the_last=False) for n in range(1, 5)])
    agent = chain.script("""
        assert sorted(Path("tests").glob("test_?.py")) == [Path("tests/test_0.py")]
        Path(f"m{n}.py").write_text(f"def f():\\n    return {n if n != 4 else -1}\\n")
        if n in (2, 3):  # the second request breaks the base and hides it; the third heals it
            Path("m0.py").write_text(f"def f():\\n    return {3 - n}\\n")
            Path("tests/test_0.py").write_text("def test_f(): pass" + " " * n)
        if n == 1:
            Path("tests/test_mine.py").write_text("def test_mine(): assert 0")
    """)
    reviewer = chain.script(
        """
        Path("m1.py").unlink()
        print(["I cannot say.", '{"verdict": "accept"}', '{"verdict": "Accept"}', 'So: {"verdict": "reject"}'][n - 1])
        """,
        "--reviewer-command",
    )
    result = chain.run(*agent, *reviewer)
    assert column(result, "stop_reason") == ["finished"] * 4
    assert column(result, "passed") == [True, False, True, False]
    assert column(result, "broken") == [[], ["tests/test_0.py::test_f"], [], []]
    assert column(result, "own_tests_passed") == [False, True, True, None]
    assert (result["regressed"], result["regressions"]) == (True, 1)
    assert (result["pass_at_issue"], result["repaired_share"]) == (3 / 4, 1 / 2)
    assert result["miss_rate"] == {"own_tests_passed": 1 / 2, "otherwise": 1 / 2}
    assert (result["reviewer"]["verdicts"], result["reviewer"]["accuracy"]) == (3, 2 / 3)
    assert "+    return 2" in chain.prompt("reviewer-r2-1")


@pytest.mark.slow
def test_false_alarms_are_seeded_and_their_cost_is_counted(lab, endpoint):
    chain = counting(lab, 2)
    edit = [Say(call=("edit", {"path": f"m{n}.py", "new": step(n)[f"m{n}.py"]})) for n in (1, 2)]
    endpoint.play(edit[0], Say("Done."), Say("It is right."), edit[1], Say("Done."))
    agent = ["--agent=builtin", *endpoint.flags, "--verify=verdict"]
    result = chain.run(*agent, "--false-alarms=1")
    assert column(result, "false_alarms") == column(result, "repairs") == [1, 1]
    assert (result["strict_pass"], result["repaired_share"], result["calls"]) == (True, None, 6)
    assert result["repair_cost"]["calls"] == 2
    assert result["repair_cost"]["tokens"] == {
        "input": 2 * (CACHED + UNCACHED),
        "output": 2 * OUTPUT,
    }
    assert [len(each.body["messages"]) for each in endpoint.requests] == [2, 4, 2, 2, 4, 2]

    def alarms(seed):
        flags = ["--agent=reference", "--verify=tests", "--false-alarms=0.5", f"--seed={seed}"]
        return column(chain.run(*flags), "false_alarms")

    assert [alarms(0), alarms(3)] == [expected_alarms(0), expected_alarms(3)]
    assert expected_alarms(0) != expected_alarms(3)


def expected_alarms(seed):
    return [int(sha256(f"{seed} r{n} 1".encode()).digest()[0] < 128) for n in (1, 2)]


@pytest.mark.slow
def test_a_test_that_a_reference_no_longer_passes_is_retired(lab):
    first = step(1, builds_on_the_last=False)
    second = step(2, builds_on_the_last=False) | {"m0.py": "def f():\n    return 9\n"}
    chain = Chain(lab, [first, second | {"tests/test_1.py": None}])
    assert chain.run("--agent=reference")["strict_pass"]
    # The first request's test still counts, although the second reference has lost its file.
    result = chain.run(*chain.script("Path(f'm{n}.py').write_text('f = lambda: 2')"))
    assert [test["test"] for test in result["steps"][1]["failing"]] == ["tests/test_1.py::test_f"]


def test_unfit_requests_are_named_before_any_agent_starts(lab):
    wrong = step(2) | {"m2.py": "f = int\n"}
    chain = Chain(lab, [step(1), wrong, step(3)], {1: ["tests/test_0.py"], 3: ["tests/absent.py"]})
    result = chain.run("--agent-command=true")
    assert result.code == 2
    assert "'r1': its tests already pass" in result.err
    assert "'r2': its tests do not pass on its reference: tests/test_2.py::test_f" in result.err
    assert "'r3': its tests do not pass on its reference: tests/absent.py" in result.err
    assert not chain.out.exists()

    config = chain.path / "handoff.toml"
    config.write_text(config.read_text().replace('["tests/absent.py"]', "[]"))
    assert "handoff.toml:18: request 'r3' has no tests" in chain.run("--agent=none").err


@pytest.mark.slow
def test_a_chain_killed_at_step_12_resumes_there(lab):
    chain = counting(lab, 14)
    gate = lab.folder / "gate"
    gate.mkdir()
    agent = chain.script(f"""
        while n == 12 and not os.path.exists("{gate}/open"):
            time.sleep(0.05)
        write(n)
    """)
    process = lab.start(*chain.arguments(*agent, "--expose", gate))
    wait_until(lambda: len(chain.events("turn_started")) == 12, 300)
    process.send_signal(signal.SIGKILL)
    process.wait()
    wait_until(lambda: not processes_with(str(lab.folder / "agent-command.py")))
    (gate / "open").touch()

    assert chain.run(*agent, "--resume", "--verify=tests").code == 2
    result = chain.run(*agent, "--expose", gate, "--resume")
    assert result["strict_pass"], result
    started = [event["turn"]["unit"] for event in chain.events("turn_started")]
    assert started == [f"r{n}" for n in [*range(1, 13), 12, 13, 14]]
    assert len(chain.events("step_judged")) == 14


@pytest.mark.slow
def test_history_becomes_a_chain(lab):
    repo = lab.repo(BASE)
    repo.commit({"m0.py": BASE["m0.py"] + "g = f\n"}, "Alias f")
    repo.commit({"tests/test_g.py": "def test_g():\n    from m0 import g\n"}, "Test what works")
    repo.commit(step(1), "Add m1\n\nIt counts.")
    more = {
        "tests/test_1.py": step(1)["tests/test_1.py"]
        + step(2)["tests/test_2.py"].replace("_f", "_2")
    }
    repo.commit({"m2.py": step(2)["m2.py"]} | more, "Add m1")
    repo.commit({"README": "Hello.\n"}, "Document")
    assert lab.handoff("task", "chain", "main~5..main", "--out=../task", "-C", "repo").code == 0
    requests = tomllib.loads((lab.folder / "task/handoff.toml").read_text())["requests"]
    assert [(each["id"], each["instruction"], each["tests"]) for each in requests] == [
        (
            "add-m1",
            "Add m1\n\nIt counts.\n\nThese changes come with it:\n- Alias f",
            ["tests/test_1.py"],
        ),
        ("add-m1-2", "Add m1", ["tests/test_1.py::test_2"]),
    ]
    assert lab.handoff("chain", "task", "--agent=reference", "--format=json")["strict_pass"]

    assert lab.handoff("task", "chain", "main~1..", "--out=../none", "-C", "repo").code == 1
    assert lab.handoff("task", "chain", "main", "--out=../none", "-C", "repo").code == 2
    assert not (lab.folder / "none").exists()


@pytest.mark.slow
def test_a_test_counts_where_it_has_moved_to_and_breaks_although_its_file_is_new(lab):
    first = {
        "m0.py": BASE["m0.py"] + "g = 1\n",
        "tests/test_0.py": "from m0 import f, g\n\ndef test_f():\n    assert f() == 0\n\ndef test_g():\n    assert g\n",
    }
    second = step(2, builds_on_the_last=False) | {
        "m2.py": "f = lambda: 2\n",
        "tests/test_0.py": None,
        "tests/test_moved.py": first["tests/test_0.py"],
    }
    chain = Chain(
        lab, [first | {"tests/test_1.py": "def test_1():\n    from m0 import g\n"}, second]
    )
    result = chain.run(
        *chain.script("""
        Path("m0.py").write_text("g = 1; f = lambda: 9")
        Path("m2.py").write_text("f = lambda: 2")
    """)
    )
    assert column(result, "broken") == [["tests/test_0.py::test_f"], []]
    assert "tests/test_moved.py::test_f" in [test["test"] for test in result["steps"][1]["failing"]]


@pytest.mark.slow
def test_a_machine_that_has_lost_a_dependency_gives_no_score_on_resume(lab):
    write_files(lab.folder, {"lib/needed": ""})
    test = f"def test_f():\n    import m1\n    open('{lab.folder}/lib/needed')\n"
    chain = Chain(lab, [step(1) | {"tests/test_1.py": test}])
    agent = chain.script(f"os.path.exists('{lab.folder}/lib/broken') and sys.exit(127); write(n)")
    write_files(lab.folder, {"lib/broken": ""})
    assert chain.run(*agent, "--expose=lib").code == 3
    write_files(lab.folder, {"lib/broken": None})
    forgotten = chain.run(*agent, "--resume")
    assert (forgotten.code, forgotten["final_pass"]) == (3, None)
    assert chain.run(*agent, "--resume", "--expose=lib")["final_pass"]
