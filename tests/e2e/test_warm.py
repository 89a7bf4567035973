"""Warm workers: one serves many trees, and no tree can tell."""

import shutil

import pytest
from lab import config_for, write_files

PYTEST = 'runner = "pytest"'
CONFIG = config_for({"it": "tests/test_it.py"}, PYTEST + '\nenv = { PYTHONPATH = "src" }')


def history(lab, test, *commits, files=None):
    start = {"handoff.toml": CONFIG, "tests/test_it.py": test, ".gitignore": ".venv"}
    repo = lab.repo(start | (files or {}))
    for number, change in enumerate(commits):
        repo.commit(change | {"number": str(number)})
    return repo


def passes(repo, count, *arguments):
    result = repo.check(f"HEAD~{count}..HEAD", "--no-suite", "--jobs=1", *arguments)
    return [state[2] == "1" for state in result.handoff["states"]]


def count_sandboxes(lab):
    log = lab.folder / "sandboxes"
    log.touch()
    script = f'case "$*" in *"-m pytest"*) echo >> {log};; esac\nexec {shutil.which("bwrap")} "$@"'
    lab.break_bubblewrap(script)
    return lambda: len(log.read_text())


@pytest.mark.needs_linux
def test_one_sandbox_serves_every_tree_but_never_a_confirmation(lab):
    test = (
        "from x import X\ndef test_it(tmp_path):\n    (tmp_path / 'f').touch()\n    assert X == 1\n"
    )
    repo = history(lab, test, *({"src/x.py": f"X = {value}"} for value in (1, 2, 1, 2)))
    lab.virtualenv(repo.path / ".venv")
    sandboxes = count_sandboxes(lab)
    assert passes(repo, 4) == [True, False, True, False]
    assert sandboxes() == 1 + 2


LEFTOVERS = {
    "temporary file": (
        "os.path.exists('/tmp/x')",
        "os.makedirs('/tmp/x/y'); os.chmod('/tmp/x', 0)",
    ),
    "home": ("(home / 'x').exists()", "(home / 'x').touch()"),
    "removed from home": ("not (home / '.gitconfig').exists()", "(home / '.gitconfig').unlink()"),
    "virtualenv": ("os.path.exists('.venv/x')", "open('.venv/x', 'w').close()"),
    "shared memory": ("os.listdir('/dev/shm')", "open('/dev/shm/x', 'w').close()"),
    "System V": ("libc.shmget(7, 8, 0) >= 0", "assert libc.shmget(7, 8, 0o1600) >= 0"),
    "process": (
        "'99.731' in getoutput('cat /proc/*/cmdline')",
        "Popen(['setsid', 'sleep', '99.731'])",
    ),
    "closing port": (
        "socket().bind(('127.0.0.1', 8123))",
        "s = create_server(('127.0.0.1', 8123)); c = create_connection(s.getsockname()); "
        "s.accept()[0].close(); c.close()",
    ),
    "module": ("hasattr(pytest, 'x')", "pytest.x = 1"),
    "variable": ("'X' in os.environ", "os.environ['X'] = ''"),
    "new file": ("os.path.exists('src/deep/x')", "open('src/deep/x', 'w').close()"),
    "edited file": ("Path('src/deep/f').read_text() != 'f'", "Path('src/deep/f').write_text('g')"),
}


@pytest.mark.parametrize(
    "kind",
    [
        each if each in ("home", "process") else pytest.param(each, marks=pytest.mark.slow)
        for each in LEFTOVERS
    ],
)
def test_what_one_tree_leaves_does_not_reach_the_next(lab, kind):
    found, leave = LEFTOVERS[kind]
    if ("home" in kind or kind == "virtualenv") and "without overlays" in lab.handoff("doctor").out:
        pytest.skip("this bubblewrap refuses such a write")
    test = f"""
        import ctypes, os, pytest
        from pathlib import Path
        from socket import create_connection, create_server, socket
        from subprocess import Popen, getoutput

        home, libc = Path.home(), ctypes.CDLL(None)

        def test_it():
            assert not ({found})
            {leave}
        """
    repo = history(lab, test, {}, {}, files={"src/deep/f": "f"})
    lab.virtualenv(repo.path / ".venv")
    assert passes(repo, 2) == [True, True]


@pytest.mark.slow
@pytest.mark.parametrize(
    "change",
    [
        {"iniconfig.py": "raise SystemExit(1)"},
        {"src/pluggy/__init__.py": "raise SystemExit(1)"},
        {"src/sitecustomize.py": "import os; os.environ['X'] = ''"},
        {"pytest.ini": "[pytest]\npythonpath = lib\n", "lib/cmd.py": ""},
        {"pytest.ini": "[pytest]\nfilterwarnings = error\n"},
        {"pytest.ini": "[pytest]\naddopts = --assert=plain -k nothing\n"},
    ],
    ids=lambda change: next(iter(change)),
)
def test_a_tree_that_changes_how_pytest_starts_is_judged_as_if_cold(lab, change):
    test = "import os, warns\ndef test_it():\n    assert 'X' not in os.environ\n"
    undo = dict.fromkeys(change)
    repo = history(lab, test, {}, change, undo, files={"src/warns.py": "X = 1 is 1"})
    assert passes(repo, 3) == passes(repo, 3, "--no-cache") == [True, False, True]


@pytest.mark.slow
def test_an_editable_install_of_a_folder_that_comes_and_goes(lab):
    folder = {"lib/later.py": "X = 1"}
    repo = history(lab, "def test_it():\n    import later\n", folder, dict.fromkeys(folder))
    repo.commit(folder)
    repo.commit(dict.fromkeys(folder) | {"number": "last"})
    packages = lab.virtualenv(repo.path / ".venv")
    (packages / "editable.pth").write_text(str(repo.path / "lib"))
    assert passes(repo, 4) == [True, False, True, False]


@pytest.mark.slow
@pytest.mark.parametrize("command", ["pytest", "A=b python -W error -m pytest -q"])
def test_a_test_sees_what_it_would_see_cold(lab, command):
    test = """
        import os, signal, subprocess, sys

        def test_it():
            child = subprocess.getoutput(sys.executable + " -c 'import sitecustomize as s; print(s)'")
            raise Exception(sys.argv, sys.path, sys.flags, dict(os.environ), os.getcwd(), child,
                            signal.pthread_sigmask(0, []), len(os.listdir("/proc/self/fd")))
        """
    config = config_for({"it": "tests/test_it.py"}, f'{PYTEST}\ncommand = "{command}"')
    repo = history(lab, test, files={"handoff.toml": config})
    warm, cold = (repo.check(*more).handoff["failing"] for more in ([], ["--no-cache"]))
    assert (warm, "PYTHONPATH" in warm[0]["message"]) == (cold, True)


@pytest.mark.parametrize("litter", ["build/litter", pytest.param("other", marks=pytest.mark.slow)])
@pytest.mark.parametrize("kept", ["build/kept", "build/a/b"])
@pytest.mark.slow
def test_a_mount_that_is_lost_while_a_worker_starts_is_missed(lab, kept, litter):
    """The snapshot is cleaned after bubblewrap has mounted, and before Python has looked."""
    test = f"def test_it():\n    open('{kept}/file').close()\n    open('{litter}', 'w').close()\n"
    config = config_for({"it": "tests/test_it.py"}, f'{PYTEST}\nkeep = "{kept}"')
    files = {"handoff.toml": config, ".gitignore": ".venv\nbuild", f"{kept}/file": ""}
    repo = history(lab, test, {}, files=files)
    (lab.virtualenv(repo.path / ".venv") / "slow.pth").write_text("import time; time.sleep(0.8)")
    assert repo.check("HEAD~1").code == 0
    slow_git = (
        f'#!/bin/sh\ncase "$*" in *ls-tree*) sleep 0.3;; esac\nexec {shutil.which("git")} "$@"'
    )
    write_files(lab.folder, {"bin/git": slow_git})
    (lab.folder / "bin/git").chmod(0o755)
    result = repo.check("HEAD", env={"PATH": f"{lab.folder / 'bin'}:{lab.env['PATH']}"})
    assert result.code == 0, result
