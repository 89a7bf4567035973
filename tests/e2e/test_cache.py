"""Answers that outlast a command: when they are given, and when they must not be."""

import json
import os
import random
import re
import subprocess
import time

import pytest
from lab import PRICES, WRONG_BILL, config_for, config_with, wait_until, write_files

PYTEST = 'runner = "pytest"'


def answers(lab):
    return sorted(lab.home.glob(".cache/handoff/answers/*/*"))


def verdict(result):
    fields = [result[key] for key in ("holds", "handoffs", "suite", "checkpoints")]
    return re.sub("0x[0-9a-f]+", "an address", json.dumps(fields, indent=1))


def rewrite(path, text):
    """In place and with its old time, as `cp -p` or an archive would leave it."""
    before = path.stat() if path.exists() else None
    path.write_text(text)
    if before:
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.needs_linux
def test_a_second_check_runs_nothing_and_says_so(shop):
    shop.write({"bill.py": WRONG_BILL})
    first = shop.check()
    shop.commit({}, "The same tree, under another commit")
    again = shop.check()
    assert [(each["test_runs"], each["cached"]) for each in (first, again)] == [
        (1, False),
        (0, True),
    ]
    assert verdict(again) == verdict(first)
    assert "from the cache" in shop.check_text().out
    assert "--no-cache" in shop.check_text().out
    assert shop.check("--no-cache")["test_runs"] == 1


@pytest.mark.slow
def test_each_part_of_the_key_counts(shop):
    shop.check()
    assert shop.check(env={"OLDPWD": "/", "SHLVL": "7"})["test_runs"] == 0
    assert shop.check(env={"MODE": "strict"})["test_runs"] == 1
    assert shop.check("--no-suite")["test_runs"] == 1
    assert shop.check("--sandbox", "off")["test_runs"] == 1
    for number, setting in enumerate(['command = "python -m pytest -x"', "timeout = 5"]):
        write_files(shop.lab.folder, {f"{number}.toml": config_with(setting)})
        assert shop.check("--config", f"../{number}.toml")["test_runs"] == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    "place", ["PYTHONPATH", "inserted", "PATH", "expose", "keep", "above", "unnamed"]
)
def test_what_a_run_rested_on_outside_the_tree_counts(lab, place):
    outside = lab.home / "outside"
    file, reading, setting = {
        "PYTHONPATH": (outside / "tool.py", "import tool; x = tool.X", ""),
        "inserted": (
            outside / "tool.py",
            f"sys.path.append('{outside}'); from tool import X as x",
            "",
        ),
        "PATH": (outside / "tool", "x = os.system('tool') // 256", ""),
        "expose": (
            outside / "x",
            f"x = int(open('{outside}/x').read()[-1])",
            f"expose = '{outside}'",
        ),
        "unnamed": (outside / "x", f"x = int(open('{outside}/x').read()[-1])", ""),
        "keep": (
            lab.home / "repo/kept/.cache/x",
            "x = int(open('kept/.cache/x').read()[-1])",
            "keep = 'kept'",
        ),
        "above": (lab.home / "pytest.ini", "x = int(pytestconfig.getini('minversion'))", ""),
    }[place]
    start = {"PATH": "#!/bin/sh\nexit ", "above": "[pytest]\nminversion = "}.get(place, "X = ")
    test = f"import os, sys\ndef test_it(pytestconfig):\n    {reading}\n    assert x == 1\n"
    config = config_for({"it": "test_it.py"}, f"{PYTEST}\n{setting}")
    repo = lab.repo({"test_it.py": test, "handoff.toml": config, ".gitignore": "kept"}, "home/repo")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.touch(0o755)
    if place in ("PATH", "PYTHONPATH"):
        lab.env[place] = ":".join(filter(None, [str(outside), lab.env.get(place)]))
    rewrite(file, start + "1")
    assert [(each.code, each["test_runs"]) for each in (repo.check(), repo.check())] == [
        (0, 1),
        (0, 0),
    ]
    rewrite(file, start + "2")
    assert repo.check().code == 1


@pytest.mark.needs_linux
def test_tests_that_ask_git_are_run_again_when_history_changes(lab):
    test = "import subprocess\ndef test_it():\n    assert subprocess.getoutput('git tag') == ''\n"
    repo = lab.shop({"tests/test_git.py": test})
    assert [(each.code, each["test_runs"]) for each in (repo.check(), repo.check())] == [
        (0, 1),
        (0, 0),
    ]
    repo.git("tag", "v1")
    assert repo.check().code == 1


@pytest.mark.parametrize(
    ("setting", "body"),
    [
        ("timeout = 0.3", "time.sleep(60)"),
        ("network = true", "import socket; socket.socket(type=socket.SOCK_DGRAM).close()"),
        ("", "os.kill(os.getpid(), 9)"),
        ("", "open('/dev/full', 'wb', 0).write(b'x')"),
    ],
    ids=["timeout", "network", "killed", "full disk"],
)
def test_what_chance_had_a_part_in_is_not_kept(lab, setting, body):
    test = f"import os, time\ndef test_it():\n    {body}\n"
    repo = lab.shop({"handoff.toml": config_with(setting), "tests/test_it.py": test})
    assert repo.check()["test_runs"] >= 1
    assert answers(lab) == []


@pytest.mark.slow
def test_an_answer_that_a_run_contradicts_is_never_given_again(lab):
    turn = time.time() + 6
    repo = lab.shop(
        {"tests/test_it.py": f"import time\ndef test_it():\n    assert time.time() > {turn}\n"}
    )
    assert repo.check().code == 1
    wait_until(lambda: time.time() > turn)
    assert repo.check("--no-cache").code == 0
    assert [(each.code, each["test_runs"]) for each in (repo.check(), repo.check())] == [(0, 1)] * 2


@pytest.mark.slow
def test_damage_to_the_cache_costs_only_a_run(lab, shop):
    shop.write({"bill.py": WRONG_BILL})
    expected = verdict(shop.check())
    cache = lab.home / ".cache/handoff"
    for damage in (lambda old: old[:-9], lambda old: old.replace(b"failed", b"passed") + b" "):
        for file in filter(lambda path: path.is_file(), cache.rglob("*")):
            file.write_bytes(damage(file.read_bytes()))
        result = shop.check()
        assert (verdict(result), result["test_runs"]) == (expected, 1)
    subprocess.run(f"rm -r {cache}/answers && touch {cache}/answers", shell=True, check=True)
    assert [shop.check()["test_runs"] for _ in range(2)] == [1, 0]


@pytest.mark.slow
def test_many_processes_share_it_while_it_is_cleared(lab, shop):
    for number in range(6):
        shop.commit(
            {
                "prices.py": PRICES.replace("350", "351" if number % 2 == 0 else "350")
                + f"# {number}"
            }
        )
    command = [*lab.launcher, "check", "HEAD~6..HEAD", "--format=json"]
    checks = [
        subprocess.Popen(command, cwd=shop.path, env=lab.env, stdout=subprocess.PIPE)
        for _ in range(6)
    ]
    while any(each.poll() is None for each in checks):
        assert lab.handoff("cache", "clear").code == 0
    for each in checks:
        assert json.loads(each.communicate()[0])["handoffs"][0]["states"] == ["010", "111"] * 3


@pytest.mark.needs_linux
def test_the_command_shows_and_clears_it(lab):
    task = lab.task(extra='setup = "true"')
    task.repo.check()
    assert task.run("single", "--agent", "none").code == 0

    def entries(*arguments):
        result = lab.handoff("cache", *arguments, "--format=json")
        return [result[part]["entries"] for part in ("answers", "snapshots", "environments")]

    assert entries() == [len(answers(lab)), 1, 1]
    assert len(answers(lab)) > 1
    assert "of 256" in lab.handoff("cache").out
    assert (entries("clear"), entries("clear", "--all")) == ([0, 0, 1], [0, 0, 0])
    assert task.repo.check()["test_runs"] == 1
    refused = task.repo.check(env={"HANDOFF_CACHE_MB": "1GB"})
    assert (refused.code, "HANDOFF_CACHE_MB" in refused.err) == (2, True)


@pytest.mark.slow
def test_clearing_leaves_what_a_running_command_may_use(lab):
    task = lab.task(extra='setup = "true"')
    running = lab.start(*task.arguments("single", "--agent-command", "sleep 60"))
    try:
        wait_until(lambda: task.events("turn_started"))
        assert lab.handoff("cache", "clear", "--all").code == 3
        assert lab.handoff("cache", "--format=json")["environments"]["entries"] == 1
    finally:
        running.terminate()
        running.wait()


KINDS = ("source", "data", "conftest", "env", "package")
DIFFERENTIAL = {
    ".gitignore": ".venv\n.env\n",
    "handoff.toml": config_for({kind: f"tests/test_all.py::test_{kind}" for kind in KINDS}, PYTEST),
    "tests/test_all.py": """
        import installed
        import source

        def test_source():
            assert source.X == 1

        def test_data():
            assert open("data/x.txt").read() == "X = 1"

        def test_conftest(x):
            assert x == 1

        def test_env():
            assert open(".env").read() == "X = 1"

        def test_package():
            assert installed.X == 1
        """,
}


@pytest.mark.parametrize(
    ("seed", "steps"), [(0, 3), *(pytest.param(n, 12, marks=pytest.mark.slow) for n in (1, 2))]
)
def test_warm_and_cached_verdicts_equal_cold_ones(lab, seed, steps):
    dice = random.Random(seed)
    repo = lab.repo(DIFFERENTIAL)
    files = {
        "source": repo.path / "source.py",
        "data": repo.path / "data/x.txt",
        "conftest": repo.path / "tests/conftest.py",
        "env": repo.path / ".env",
        "package": lab.virtualenv(repo.path / ".venv") / "installed.py",
    }

    def edit(kind, value):
        """Each version has the same size and time, so only its content tells it from another."""
        files[kind].parent.mkdir(exist_ok=True)
        fixture = "\nimport pytest\n@pytest.fixture\ndef x():\n    return X\n"
        rewrite(files[kind], f"X = {value}" + (fixture if kind == "conftest" else ""))
        if kind in ("env", "package"):
            return
        # Git itself would take such a file for unchanged.
        repo.git("rm", "--cached", "--ignore-unmatch", files[kind])
        repo.commit({})

    for kind in KINDS:
        edit(kind, 1)
    saved, seen = 0, set()
    for _ in range(steps):
        for kind in dice.choices(KINDS, k=2):
            edit(kind, dice.choice("11112("))
        span = ("HEAD~3..HEAD", "--jobs=1")
        cold = repo.check(*span, "--no-cache", env={"HANDOFF_CACHE_DIR": str(lab.home / "cold")})
        quick = repo.check(*span)
        assert verdict(quick) == verdict(cold)
        saved += cold["test_runs"] - quick["test_runs"]
        seen.add(tuple(cold.outcomes.values()))
    assert (saved > 0, len(seen) > 1) == (True, True)


@pytest.mark.slow
def test_a_build_starts_from_nothing_unless_it_is_called_incremental(lab):
    def states(setting, *flags):
        write_files(lab.folder, {"c.toml": config_with(f'build = "mkdir out"\n{setting}')})
        return repo.check("HEAD~2..HEAD", "--config=../c.toml", "--jobs=1", *flags).handoff[
            "states"
        ]

    repo = lab.shop()
    for number in "12":
        repo.commit({"number": number})
    assert states("") == states("incremental = true", "--no-cache") == ["111", "111"]
    assert states("incremental = true") == ["000", "111"]


@pytest.mark.needs_linux
def test_a_folder_that_holds_other_things_does_not_become_the_cache(lab, shop):
    theirs = {"snapshots/db/2024/dump": "x", "answers/a/b": "x"}
    write_files(lab.home / "scratch", theirs)
    os.utime(lab.home / "scratch/snapshots/db/2024", (0, 0))
    lab.env["HANDOFF_CACHE_DIR"] = str(lab.home / "scratch")
    assert [shop.check()["test_runs"] for _ in range(2)] == [1, 0]
    assert lab.handoff("cache", "clear", "--all").code == 0
    assert all((lab.home / "scratch" / name).exists() for name in theirs)


@pytest.mark.slow
def test_all_of_a_neighbour_that_is_installed_as_editable_counts(lab):
    """This is how setuptools installs a package that is not under src/."""
    finder = f"MAPPING = {{'lib': '{lab.home}/lib'}}"
    write_files(lab.home, {"lib/data": "1"})
    test = f"def test_it():\n    assert open('{lab.home}/lib/data').read() == '1'\n"
    repo = lab.shop({"tests/test_it.py": test})
    packages = lab.virtualenv(repo.path / ".venv")
    write_files(packages, {"__editable___lib.py": finder, "lib.pth": "import __editable___lib"})
    assert [repo.check()["test_runs"] for _ in range(2)] == [1, 0]
    rewrite(lab.home / "lib/data", "2")
    assert repo.check().code == 1
