"""The right code is tested, in a complete tree, and nothing outside it is harmed or seen."""

import os
import shutil
import signal
import socket
import sys
import sysconfig
import uuid
from pathlib import Path

import pytest
from lab import (
    PRICES,
    PROGRAM,
    ROOT,
    WRONG_BILL,
    Repo,
    config_for,
    config_with,
    processes_with,
    wait_until,
    write_files,
)

BOTH_WAYS = pytest.mark.parametrize("sandbox", ["auto", "off"])
USES_PACKAGE = {
    ".gitignore": ".venv\n",
    "src/package/__init__.py": "VALUE = 1\n",
    "tests/test_it.py": "import package\n\ndef test_value():\n    assert package.VALUE == 1\n",
}


def make_virtualenv(lab, repo, *paths):
    """One that finds pytest where ours has it. Returns its site-packages."""
    lab.call(sys.executable, "-m", "venv", "--without-pip", repo.path / ".venv")
    (packages,) = repo.path.glob(".venv/lib/*/site-packages")
    (packages / "paths.pth").write_text(
        "\n".join([sysconfig.get_path("purelib"), *map(str, paths)])
    )
    lab.env["PYTEST_HOME"] = sysconfig.get_path("purelib")  # named, so shown even if it is in /tmp
    return packages


@pytest.mark.slow
def test_an_editable_install_meets_the_judged_tree(lab):
    main = lab.repo(USES_PACKAGE)
    make_virtualenv(lab, main, main.path / "src")
    main.branch("broken", {"src/package/__init__.py": "VALUE = 2\n"})
    assert (main.check().code, main.check("broken").code) == (0, 1)

    worktree = Repo(lab, lab.folder / "worktree")
    main.git("worktree", "add", worktree.path, "broken")
    assert worktree.check()["suite"]["failing"][0]["outcome"] == "failed"

    result = worktree.check("--sandbox=off")
    assert (result.code, "outside the judged tree" in result.err) == (3, True), result
    lab.break_bubblewrap()
    result = worktree.check()
    assert (result.code, result["sandbox"]) == (1, "off")
    assert "without a sandbox" in result["notes"][0]
    worktree.write({"handoff.toml": '[tests]\nenv = { PYTHONPATH = "src" }'})
    assert worktree.check("--sandbox=off").code == 1


INSTALLING_LAUNCHERS = {
    "uv": {
        "handoff.toml": '[tests]\ncommand = "uv run python -m pytest"',
        "pyproject.toml": '[project]\nname = "a"\nversion = "1"\ndependencies = ["far-away"]',
        "test_it.py": "def test_it():\n    pass\n",
    },
    "pnpm": {
        "handoff.toml": '[tests]\nrunner = "junit"\ncommand = "pnpm exec node run.js {report}"',
        "package.json": '{"dependencies": {"report": "file:../report"}}',
        "pnpm-workspace.yaml": "offline: true\nupdateNotifier: false",
        "run.js": 'require("fs").writeFileSync(process.argv[2], require("report"))',
        "../report/package.json": '{"name": "report", "version": "1.0.0"}',
        "../report/index.js": """module.exports = '<testsuite><testcase name="t"/></testsuite>'""",
    },
}


@BOTH_WAYS
@pytest.mark.needs_tools
@pytest.mark.parametrize("launcher", INSTALLING_LAUNCHERS)
def test_a_launcher_that_would_install_first_uses_what_is_there(lab, launcher, sandbox):
    main = lab.repo(INSTALLING_LAUNCHERS[launcher] | {".gitignore": ".venv\nnode_modules\n"})
    if launcher == "uv":
        make_virtualenv(lab, main)
        lab.env["UV_OFFLINE"] = "1"
    else:
        program = min(ROOT.glob("tests/tools/node_modules/@pnpm/exe.linux-*/pnpm"))
        lab.env["PATH"] = f"{program.parent}:{lab.env['PATH']}"
        assert lab.call("pnpm", "install", cwd=main.path).code == 0
        main.commit({})
        shutil.rmtree(lab.folder / "report")
    worktree = Repo(lab, lab.folder / "worktree")
    main.git("worktree", "add", worktree.path)
    before = main.contents()
    for repo in (main, worktree):
        result = repo.check("--sandbox", sandbox)
        assert (result.code, result["suite"]["passed"]) == (0, 1), result
    assert main.contents() == before


def test_an_installed_copy_of_the_project_gets_no_verdict(lab):
    repo = lab.repo(USES_PACKAGE)
    shutil.copytree(repo.path / "src/package", make_virtualenv(lab, repo) / "package")
    repo.write({"src/package/__init__.py": "VALUE = 2\n"})
    result = repo.check()
    assert (result.code, 'PYTHONPATH = "src"' in result.err) == (3, True), result


def test_a_workspace_link_gets_no_verdict_without_the_sandbox(shop):
    shop.write({"packages/a/index.js": "", "node_modules/other/index.js": ""})
    (shop.path / "node_modules/a").symlink_to("../packages/a")
    assert (shop.check().code, shop.check("--sandbox", "off").code) == (0, 3)


@BOTH_WAYS
def test_stale_bytecode_is_never_read(lab, shop, sandbox):
    file = shop.path / "prices.py"
    env = {"PYTHONPYCACHEPREFIX": str(lab.home / "bytecode")}
    for variables in ({}, env):
        lab.call("python", "-c", "import prices", cwd=shop.path, env=variables)
    assert shop.check("--sandbox", sandbox, env=env).code == 0
    written = file.stat()
    file.write_text(PRICES.replace("350", "351"))
    os.utime(file, ns=(written.st_atime_ns, written.st_mtime_ns))
    assert shop.check("--sandbox", sandbox, env=env).code == 1


@pytest.mark.needs_linux
def test_another_server_on_the_port_is_not_reached(lab):
    with socket.create_server(("127.0.0.1", 0)) as server:
        source = f"""
            import socket
            ADDRESS = {server.getsockname()}
            def test_own(): socket.create_server(ADDRESS).close()
            def test_theirs(): socket.create_connection(ADDRESS).close()
            """
        selectors = {name: f"test_it.py::test_{name}" for name in ("own", "theirs")}
        repo = lab.repo({"test_it.py": source, "handoff.toml": config_for(selectors, "")})
        result = repo.check()
        assert result.outcomes == {"own": "passed", "theirs": "failed"}
        assert "network = true" in result["notes"][0]
        repo.write({"handoff.toml": config_for(selectors, "network = true")})
        assert repo.check().outcomes == {"own": "failed", "theirs": "passed"}


def reads(expected):
    return "".join(
        f"def test_{n}(): assert open({name!r}).read() == {text!r}\n"
        for n, (name, text) in enumerate(expected.items())
    )


@BOTH_WAYS
@pytest.mark.slow
def test_submodules_and_ignored_files_are_there(lab, sandbox):
    module = lab.repo({"data.txt": "module"}, "module")
    expected = {"vendor/data.txt": "module", ".env": "env", "build/kept/a": "kept"}
    repo = lab.repo(
        {
            "test_it.py": reads(expected),
            ".gitignore": ".env\nbuild\n",
            "handoff.toml": '[tests]\nkeep = "build/kept"',
        }
    )
    repo.git("submodule", "add", module.path, "vendor")
    repo.commit({".env": "env", "build/kept/a": "kept"})
    assert repo.check("HEAD", "--sandbox", sandbox).code == 0

    worktree = Repo(lab, lab.folder / "fresh")
    repo.git("worktree", "add", worktree.path)
    assert worktree.check("--sandbox", sandbox).code == 0
    repo.write({"vendor/data.txt": "edited"})
    assert repo.check("--sandbox", sandbox)["suite"]["passed"] == 2

    clone = Repo(lab, lab.folder / "clone")
    repo.git("clone", repo.path, clone.path)
    result = clone.check("--sandbox", sandbox)
    assert (result.code, "git submodule update" in result.err) == (3, True)


def test_a_task_from_a_url_gets_its_submodules(lab):
    module = lab.repo({"data.txt": "module"}, "module")
    repo = lab.repo({"test_it.py": reads({"vendor/data.txt": "module"})})
    repo.git("submodule", "add", "../module", "vendor")
    repo.commit({})
    repo.commit({})
    task = lab.task_of(repo, "")
    file = task.path / "handoff.toml"
    file.write_text(file.read_text().replace("../repo", f"file://{repo.path}"))
    assert task.run("single", "--agent", "none")["success"]
    for source in (repo, module):
        shutil.rmtree(source.path)
    assert task.run("single", "--agent", "none")["success"], "it was cloned once, into the cache"


@pytest.mark.needs_tools
def test_lfs_files_are_real_content(lab):
    repo = lab.repo({"test_it.py": reads({"big.bin": "large"})})
    repo.git("lfs", "install")
    repo.git("lfs", "track", "*.bin")
    repo.commit({"big.bin": "large"})
    assert "git-lfs" in repo.git("show", "HEAD:big.bin")
    assert (repo.check().code, repo.check("HEAD").code) == (0, 0)
    repo.write({"big.bin": "other"})
    before = repo.contents()
    assert (repo.check().code, repo.contents()) == (1, before)
    shutil.rmtree(repo.path / ".git/lfs")
    result = repo.check("HEAD", "--no-cache")
    assert (result.code, "git lfs fetch" in result.err) == (3, True)


@pytest.mark.needs_linux
def test_tests_cannot_harm_dependencies_or_the_home_folder(lab, shop):
    source = f"""
        import contextlib, os, pathlib

        def test_vandal():
            assert os.getcwd() == "{shop.path}"
            for path in ["node_modules/a.js", ".env", "{lab.home}/.gitconfig"]:
                assert pathlib.Path(path).read_text()
                with contextlib.suppress(OSError):
                    pathlib.Path(path).write_text("")
        """
    shop.write(
        {
            "node_modules/a.js": "a",
            ".env": "A=1",
            ".gitignore": ".env",
            "tests/test_vandal.py": source,
        }
    )
    before = shop.contents()
    assert (shop.check().code, shop.contents()) == (0, before)
    assert (lab.home / ".gitconfig").read_text()


@BOTH_WAYS
@pytest.mark.slow
def test_a_hooks_variables_reach_no_child(lab, shop, sandbox):
    source = """
        import os, subprocess

        def test_makes_a_repository(tmp_path):
            assert not {"GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"} & set(os.environ)
            subprocess.check_call(["git", "init", tmp_path])
        """
    shop.commit({"tests/test_git.py": source})
    hook = shop.path / ".git/hooks/pre-commit"
    hook.write_text(f"#!/bin/sh\nexec {PROGRAM} check --sandbox {sandbox}\n")
    hook.chmod(0o755)
    worktree = Repo(lab, lab.folder / "worktree")
    shop.git("worktree", "add", worktree.path)
    worktree.commit({"note.txt": "fine"})
    assert shop.git("config", "core.bare") == "false"
    worktree.write({"bill.py": WRONG_BILL})
    assert lab.call("git", "commit", "-am", "Break it", cwd=worktree.path).code == 1


@pytest.mark.needs_linux
@pytest.mark.slow
def test_an_agent_and_its_tests_see_nothing_that_they_should_not(lab):
    secret = "def test_no_secret():\n    import os\n    assert 'MY_TOKEN' not in os.environ\n"
    task = lab.task(base={"tests/test_secret.py": secret})
    solution = task.repo.git("rev-parse", "main:prices.py")
    with socket.create_server(("127.0.0.1", 0)) as server:
        source = f"""
            import socket
            if unit == "prices":
                write("prices"); sh("git commit -am Done")
            print(json.dumps({{
                "commits": sh("git rev-list --all --count"),
                "solution": sh("git cat-file -t {solution}") == "blob",
                "visible": [p for p in {[str(p) for p in (task.repo.path, task.path, lab.folder / "run-1", lab.home / ".gitconfig", "/etc/shadow")]}
                            if os.path.exists(p)],
                "journals": sh("find / -name journal.jsonl -not -path '/usr/*' -not -path '/proc/*' 2>/dev/null"),
                "secret": "hunter2" in sh("env; cat /proc/*/environ"),
                "network": socket.socket().connect_ex({server.getsockname()}) == 0,
                "writable": os.access(sys.prefix, os.W_OK) or os.access("/usr", os.W_OK),
            }}))
            """
        result = task.run_script("async-private", source, env={"MY_TOKEN": "hunter2"})
    assert task.reply("specialist-bill-1").strip() == (
        '{"commits": "1", "solution": false, "visible": [], "journals": "", "secret": false, '
        '"network": false, "writable": false}'
    )
    assert "test_no_secret" not in str(result["suite"]["failing"])


@pytest.mark.needs_linux
def test_the_task_stays_hidden_inside_an_exposed_folder(lab):
    task = lab.task()
    source = f'print(os.listdir("{task.repo.path}"), os.listdir("{lab.folder}/run-1"), os.path.exists("{lab.home}/.gitconfig"))'
    task.run_script("single", source, "--expose", lab.folder)
    assert task.reply("single-1") == "[] [] True\n"


@pytest.mark.needs_linux
def test_run_asks_before_it_goes_without_a_sandbox(lab):
    task = lab.task()
    lab.break_bubblewrap()
    result = task.run("single", "--agent", "reference")
    assert (result.code, "--sandbox off" in result.err, task.out.exists()) == (3, True, False)
    result = task.run("single", "--agent", "reference", "--sandbox", "off")
    assert (result["success"], result["sandbox"]) == (True, "off")


def lingerer(marker):
    """Python that leaves a process in a session of its own, which holds standard output."""
    child = f"['sh', '-c', 'sleep 1000; : {marker[:8]}' + '{marker[8:]}']"
    return f"import subprocess, time\nsubprocess.Popen({child}, start_new_session=True)\n"


@BOTH_WAYS
@pytest.mark.slow
def test_nothing_outlives_an_agents_deadline(lab, sandbox):
    marker = uuid.uuid4().hex
    source = lingerer(marker) + "write('prices')\ntime.sleep(1000)\nwrite('bill')\n"
    result = lab.task().run_script("single", source, "--deadline", "3", "--sandbox", sandbox)
    assert (result["status"], result["turns"][0]["stop_reason"]) == ("valid", "deadline")
    assert result.handoff["states"] == ["100"]
    assert not processes_with(marker)


@BOTH_WAYS
@pytest.mark.parametrize("ending", ["timeout", signal.SIGINT, signal.SIGKILL])
@pytest.mark.slow
@pytest.mark.every_back_end
def test_no_process_survives(lab, shop, sandbox, ending):
    marker = uuid.uuid4().hex
    test = "def test_hang():\n" + "".join(
        f"    {line}\n" for line in [*lingerer(marker).splitlines(), "time.sleep(1000)"]
    )
    shop.write(
        {
            "tests/test_hang.py": test,
            "handoff.toml": config_with(f"timeout = {2 if ending == 'timeout' else 500}"),
        }
    )
    process = lab.start("check", "--sandbox", sandbox, cwd=shop.path)
    wait_until(lambda: processes_with(marker))
    if ending != "timeout":
        process.send_signal(ending)
    assert process.wait(60) == (1 if ending == "timeout" else -ending)
    wait_until(lambda: not processes_with(marker), 10)

    shop.write({"tests/test_hang.py": None})
    assert shop.check("--sandbox", sandbox).code == 0
    assert not list(Path(lab.home, ".cache/handoff/scratch").glob("*/files"))


@pytest.mark.slow
def test_setup_builds_an_environment_once(lab):
    test = (
        "import subprocess\ndef test_tool():\n    assert subprocess.getoutput('tool') == 'made'\n"
    )
    setup = """setup = '''
        mkdir "$HANDOFF_ENV/bin"; test -f bill.py; date +%N >"$HANDOFF_ENV/stamp"
        printf '#!/bin/sh\\necho made' >"$HANDOFF_ENV/bin/tool"; chmod +x "$HANDOFF_ENV/bin/tool"
        '''"""
    task = lab.task(base={"tests/test_tool.py": test}, extra=setup)
    stamps = set()
    for _ in range(2):
        source = 'write("prices"); write("bill"); print(int(sh("cat $HANDOFF_ENV/stamp")))'
        assert task.run_script("single", source)["success"]
        stamps.add(task.reply("single-1"))
    assert len(stamps) == 1


def test_a_stale_copy_of_one_package_among_many_gets_no_verdict(lab):
    files = {name.replace("src/", "packages/a/src/"): text for name, text in USES_PACKAGE.items()}
    repo = lab.repo(files | {"packages/a/pyproject.toml": ""})
    shutil.copytree(repo.path / "packages/a/src/package", make_virtualenv(lab, repo) / "package")
    result = repo.check()
    assert (result.code, 'PYTHONPATH = "packages/a/src"' in result.err) == (3, True), result


def test_a_subprocess_meets_the_judged_tree_without_the_sandbox(lab):
    code = "import package; assert package.VALUE == 1"
    test = f"import subprocess, sys\ndef test_it(): subprocess.check_call([sys.executable, '-c', '{code}'])"
    repo = lab.repo(USES_PACKAGE | {"tests/test_it.py": test})
    make_virtualenv(lab, repo, repo.path / "src")
    repo.branch("broken", {"src/package/__init__.py": "VALUE = 2\n"})
    assert [repo.check(name, "--sandbox", "off").code for name in ("main", "broken")] == [0, 1]


def test_a_namesake_of_a_dependency_is_not_a_copy(lab):
    test = "import packaging, src.packaging\ndef test_it(): pass"
    assert lab.repo({"src/packaging.py": "", "tests/test_it.py": test}).check().code == 0


@pytest.mark.needs_linux
def test_without_overlays_tests_can_still_write_and_read_caches(lab, shop):
    source = """
        import os, pathlib

        def test_caches():
            for folder in ("node_modules", os.environ["XDG_CACHE_HOME"]):
                assert pathlib.Path(folder, "old/file").read_text() == "old"
                pathlib.Path(folder, ".vite-temp").mkdir()
        """
    old = f'case "$*" in *--overlay-src*) exit 1;; esac; exec {shutil.which("bwrap")} "$@"'
    lab.break_bubblewrap(old)
    write_files(lab.home, {".cache/old/file": "old"})
    shop.write({"node_modules/old/file": "old", "tests/test_caches.py": source})
    result = shop.check()
    assert (result.code, result["sandbox"]) == (0, "bubblewrap"), result
    assert not (shop.path / "node_modules/.vite-temp").exists()
