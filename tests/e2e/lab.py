"""Runs the built program on real repositories, with a private home and none of the host's settings."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import time
from pathlib import Path
from textwrap import dedent

from schemas import schema_for, validator

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("HANDOFF_TEST_BUILD", ROOT / "build")) / "handoff"
IS_PORTABLE = PROGRAM.parent.name == "posix"

# Set these, with a newer git on PATH, to run the tests on SHA-256 and reftable repositories.
GIT_FORMATS = ("GIT_DEFAULT_HASH", "GIT_DEFAULT_REF_FORMAT")

PRICES = "def price(name):\n    return {'tea': 350}[name]\n"
BILL = "from prices import price\n\n\ndef title():\n    return 'Bill'\n\n\ndef total(names):\n    return sum(map(price, names))\n"
PRICES_STUB = "def price(name):\n    raise NotImplementedError\n"
BILL_STUB = "def title():\n    raise NotImplementedError\n\n\ndef total(names):\n    raise NotImplementedError\n"
WRONG_BILL = BILL.replace("sum(", "100 * sum(")
TOTAL = "tests/test_bill.py::test_total"
CONFIG = f"""\
format = 1

[tests]
runner = "pytest"

[units.bill]
paths = ["bill.py"]

[units.prices]
paths = ["prices.py"]

[[handoffs]]
id = "cents"
producer = "prices"
consumer = "bill"
contract = "Prices are in cents."
upstream = ["tests/test_prices.py"]
downstream = ["tests/test_bill.py::test_title"]
integrated = ["{TOTAL}"]
"""
SHOP = {
    "handoff.toml": CONFIG,
    "prices.py": PRICES,
    "bill.py": BILL,
    "tests/test_prices.py": """
        from prices import price

        def test_price():
            assert price("tea") == 350
        """,
    "tests/test_bill.py": """
        import bill

        def test_title():
            assert bill.title() == "Bill"

        def test_total():
            assert bill.total(["tea", "tea"]) == 700
        """,
}


def config_with(tests):
    """The shop's configuration, with more lines under [tests]."""
    return CONFIG.replace('runner = "pytest"\n', f'runner = "pytest"\n{tests}\n')


def config_for(selectors, tests):
    """One handoff for each selector, named after its key."""
    text = f'[tests]\n{tests}\n[units.a]\npaths = "a"\n[units.b]\npaths = "b"\n'
    for name, selector in selectors.items():
        text += f'[[handoffs]]\nid = "{name}"\nproducer = "a"\nconsumer = "b"\n'
        text += f"integrated = [{json.dumps(selector, ensure_ascii=False)}]\n"
    return text


def write_files(folder, files):
    for name, content in files.items():
        path = Path(folder, name)
        if content is None:
            path.unlink()
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            content = dedent(content).lstrip("\n").encode()
        path.write_bytes(content)


def as_the_platform_allows(args):
    """With no sandbox to be had, a task runs only if it is told to do without."""
    words = list(map(str, args))
    runs_a_task = words[:1] in (["run"], ["campaign"], ["benchmark"]) or (
        words[:1] == ["chain"] and any(Path(word).is_dir() for word in words[1:2])
    )
    is_told = any(word.startswith("--sandbox") for word in words)
    return [*words, "--sandbox=off"] if IS_PORTABLE and runs_a_task and not is_told else words


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def processes_with(marker):
    found = []
    for entry in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            if marker.encode() in entry.read_bytes():
                found.append(entry.parent.name)
        except OSError:
            continue
    return found


class Result:
    def __init__(self, done):
        self.code, self.out, self.err = done.returncode, done.stdout, done.stderr

    def __repr__(self):
        return f"exit {self.code}\n{self.out}\n{self.err}"

    def __getitem__(self, key):
        assert self.out, self
        return json.loads(self.out)[key]

    @property
    def outcomes(self):
        """For each handoff, "passed" or the outcome of its first failing test."""
        return {
            each["id"]: "passed" if each["resolved"] else each["failing"][0]["outcome"]
            for each in self["handoffs"]
        }

    @property
    def notes(self):
        """Those about the repository. The POSIX back end always adds one about the machine."""
        return [note for note in self["notes"] if not (IS_PORTABLE and "without a sandbox" in note)]

    @property
    def handoff(self):
        (only,) = self["handoffs"]
        return only


class Lab:
    def __init__(self, folder):
        self.folder = folder
        self.home = folder / "home"
        self.home.mkdir()
        self.launcher = [str(PROGRAM)]
        self.env = {
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "HOME": str(self.home),
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
            "HANDOFF_REFERENCE_RUNS": "1",  # test_preflight.py has the repeats
            "GOCACHE": str(
                ROOT / "build/go-cache"
            ),  # scripts/test builds the standard library there
            "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup")),
        }
        for name in ("ASAN", "UBSAN", "TSAN"):
            self.env[f"{name}_OPTIONS"] = f"log_path='{folder}/sanitizer'"
        # A forked warden has its parent's threads on record, and can never join them.
        self.env["TSAN_OPTIONS"] += " report_thread_leaks=0"
        (self.home / ".gitconfig").write_text(
            "[user]\nname = Test\nemail = test@localhost\n[init]\ndefaultBranch = main\n"
            '[protocol "file"]\nallow = always\n[safe]\ndirectory = *\n'
        )
        self.runs = 0
        self.env |= {name: os.environ[name] for name in GIT_FORMATS if name in os.environ}

    def call(self, *argv, cwd=None, env=None):
        return Result(
            subprocess.run(
                list(map(str, argv)),
                cwd=cwd or self.folder,
                env=self.env | (env or {}),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=900,
            )
        )

    def handoff(self, *args, **options):
        """Any JSON that it prints has to fit its schema."""
        result = self.call(*self.launcher, *as_the_platform_allows(args), **options)
        if result.out.startswith("{"):
            validator(schema_for(args)).validate(json.loads(result.out))
        return result

    def sanitizer_reports(self):
        """A report must fail a test that expects a failure too."""
        return [file.read_text() for file in self.folder.glob("sanitizer.*")]

    def start(self, *args, cwd=None):
        return subprocess.Popen(
            [*self.launcher, *as_the_platform_allows(args)],
            cwd=cwd or self.folder,
            env=self.env,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )

    def repo(self, files, name="repo"):
        repo = Repo(self, self.folder / name)
        repo.path.mkdir()
        repo.git("init")
        repo.commit(files, "Start")
        return repo

    def shop(self, files=None, name="repo"):
        return self.repo(SHOP | (files or {}), name)

    def task(self, config=CONFIG, base=None, reference=None, extra=""):
        """The shop as a task: stubs at the base, and the solution one commit later."""
        repo = self.shop({"prices.py": PRICES_STUB, "bill.py": BILL_STUB} | (base or {}))
        repo.commit({"prices.py": PRICES, "bill.py": BILL} | (reference or {}), "Solve")
        return self.task_of(repo, config, extra)

    def task_of(self, repo, config, extra=""):
        text = (
            f'{config}\n[task]\nrepo = "../{repo.path.name}"\nbase = "main~1"\n'
            f'reference = "main"\ninstruction = "Finish the shop."\n{extra}\n'
        )
        write_files(self.folder, {"task/handoff.toml": text})
        return Task(self, self.folder / "task", repo)

    def virtualenv(self, folder):
        """With this interpreter's pytest. Returns its folder of packages."""
        assert self.call(sys.executable, "-m", "venv", "--without-pip", folder).code == 0
        (packages,) = folder.glob("lib/*/site-packages")
        (packages / "tools.pth").write_text(sysconfig.get_path("purelib"))
        return packages

    def programs(self, *names):
        """A PATH that holds only these programs."""
        folder = self.folder / "only-bin"
        folder.mkdir(exist_ok=True)
        for name in names:
            (folder / name).symlink_to(shutil.which(name, path=self.env["PATH"]))
        return str(folder)

    def break_bubblewrap(self, script="echo 'bwrap: no namespaces' >&2; exit 1"):
        """By default it stands for a machine whose kernel refuses user namespaces."""
        write_files(self.folder, {"bin/bwrap": f"#!/bin/sh\n{script}\n"})
        (self.folder / "bin/bwrap").chmod(0o755)
        self.env["PATH"] = f"{self.folder / 'bin'}:{self.env['PATH']}"


class Repo:
    def __init__(self, lab, path):
        self.lab, self.path = lab, path

    def git(self, *args):
        result = self.lab.call("git", *args, cwd=self.path)
        assert result.code == 0, result
        return result.out.strip()

    def write(self, files):
        write_files(self.path, files)

    def commit(self, files, message="Change"):
        self.write(files)
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def branch(self, name, files):
        self.git("switch", "--create", name, "main")
        self.commit(files, name)
        self.git("switch", "main")

    def check(self, *args, **options):
        return self.lab.handoff("check", *args, "--format", "json", cwd=self.path, **options)

    def check_text(self, *args):
        return self.lab.handoff("check", *args, cwd=self.path)

    def contents(self):
        return {path: path.read_bytes() for path in self.path.rglob("*") if path.is_file()}


class Task:
    def __init__(self, lab, path, repo):
        self.lab, self.path, self.repo = lab, path, repo
        self.out = None

    def arguments(self, protocol, *args):
        if "--resume" not in args or self.out is None:
            self.lab.runs += 1
            self.out = self.lab.folder / f"run-{self.lab.runs}"
        return ["run", self.path, "--protocol", protocol, "--out", self.out, "--format=json", *args]

    def run(self, protocol, *args, **options):
        return self.lab.handoff(*self.arguments(protocol, *args), **options)

    def script(self, source):
        """Arguments for a scripted agent, whose source may use the names set here."""
        prelude = (
            "import json, os, subprocess, sys, time\nfrom pathlib import Path\n"
            "role, unit, phase = (os.environ['HANDOFF_' + k] for k in ('ROLE', 'UNIT', 'PHASE'))\n"
            "number, prompt = int(os.environ['HANDOFF_ROUND']), sys.stdin.read()\n"
            f"RIGHT = {{'prices': {PRICES!r}, 'bill': {BILL!r}}}\nWRONG_BILL = {WRONG_BILL!r}\n"
            "def write(name, text=None): Path(name + '.py').write_text(text or RIGHT[name])\n"
            "def sh(command): return subprocess.getoutput(command)\n"
        )
        file = self.lab.folder / "agent.py"
        file.write_text(prelude + dedent(source))
        return ["--agent-command", f"python3 {file}"]

    def run_script(self, protocol, source, *args, **options):
        return self.run(protocol, *self.script(source), *args, **options)

    def prompt(self, turn):
        return (self.out / "turns" / turn / "prompt.md").read_text()

    def reply(self, turn):
        return (self.out / "turns" / turn / "reply.txt").read_text()

    def events(self, kind):
        file = self.out / "journal.jsonl"
        lines = file.read_text().split("\n")[:-1] if file.exists() else []
        return [event for event in map(json.loads, lines) if event["event"] == kind]

    def bundle(self):
        clone = self.out.with_suffix(".clone")
        self.lab.call("git", "clone", "--mirror", self.out / "artifacts.bundle", clone)
        return Repo(self.lab, clone)


def statuses(result):
    return [(each["turn"], each["status"]) for each in result["integrations"]]
