"""Where bubblewrap is refused, tests harm nothing and get the verdict of the user's own command.

All harm here is aimed at the lab's own temporary folders.
"""

import json
import shutil
import sys
import tempfile
import uuid
from pathlib import Path

import pytest
import without_landlock
from lab import Repo, write_files

pytestmark = pytest.mark.slow

IGNORED = {".gitignore": ".venv\nnode_modules\n.env\ndata\n"}


def refuse_bubblewrap(lab, landlock):
    if landlock and not without_landlock.has_landlock():
        pytest.skip("this kernel has no Landlock")
    if not landlock:
        lab.launcher = [sys.executable, "-S", without_landlock.__file__, *lab.launcher]
    lab.break_bubblewrap()
    return landlock


@pytest.fixture(params=[True, False], ids=["landlock", "posix"])
def has_landlock(lab, request):
    return refuse_bubblewrap(lab, request.param)


def a_test(*lines):
    imports = "import os, pty, shutil, subprocess, sys, tempfile\nfrom pathlib import Path\n"
    body = "".join(f"    {line}\n" for line in lines)
    return {"tests/test_it.py": f"{imports}\ndef test_it():\n{body}"}


def contents(*folders):
    files = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files if "/.cache/handoff/" not in str(path)}


def many_files(folder):
    return {f"{folder}/{number}": "old" for number in range(250)}


def test_tests_change_only_copies(lab, has_landlock):
    outside = lab.folder / "outside"
    write_files(outside, {"file": "mine"})
    write_files(lab.home, {"notes.txt": "mine", ".config/tool/settings": "mine"})
    repo = lab.shop(IGNORED)
    lab.virtualenv(repo.path / ".venv")
    repo.write({"node_modules/a/index.js": "mine", ".env": "mine", "data/rows": "mine"})
    (repo.path / "to_checkout").symlink_to(repo.path / "data/rows")
    (repo.path / "to_outside").symlink_to(outside)
    (repo.path / "data/to_outside").symlink_to(outside / "file")
    repo.commit({})
    names = ["node_modules/a/index.js", ".env", "data/rows", "~/notes.txt"]
    names += ["~/.config/tool/settings"]
    names += [] if has_landlock else ["to_outside/file"]
    harm = a_test(
        f"for name in {names}:",
        "    assert Path(name).expanduser().read_text() == 'mine'",
        "    Path(name).expanduser().write_text('harmed')",
        "assert Path('to_checkout').read_text() == 'harmed'",
        "subprocess.run('echo >to_outside/new; echo >data/to_outside', shell=True)",
        "subprocess.run('git config --global user.name Harm', shell=True, check=True)",
        # Whatever goes wrong, this is not the environment of the suite that runs it.
        f"assert sys.prefix.startswith({str(lab.folder)!r})",
        "for folder in (sys.prefix, 'node_modules', Path.home() / '.config'): shutil.rmtree(folder)",
    )
    repo.write(harm)
    before = contents(repo.path, lab.home, outside)
    for flags in ([], ["--no-cache"]):
        result = repo.check(*flags)
        assert (result.code, result["sandbox"]) == (0, "off"), result
        assert ("could not write" in result["notes"][0]) == has_landlock
    assert contents(repo.path, lab.home, outside) == before
    doctor = lab.handoff("doctor", cwd=repo.path)
    assert (doctor.code, "Landlock" in doctor.out) == (0, has_landlock), doctor


def test_landlock_refuses_every_absolute_path(lab):
    refuse_bubblewrap(lab, landlock=True)
    repo = lab.shop(IGNORED)
    packages = lab.virtualenv(repo.path / ".venv")
    other = lab.folder / "other"
    repo.git("worktree", "add", other)
    write_files(lab.home, {"papers/thesis": "mine"} | many_files(".tool/large"))
    files = [repo.path / "bill.py", repo.path / ".git/config", other / "bill.py"]
    files += [packages / "tools.pth", lab.home / ".gitconfig", "~/papers/thesis", "~/.tool/large/1"]
    ways = (
        "echo >$f; echo >$f.new; truncate -s0 $f; ln $f own && echo >own; mv $f own; rm -f $f own"
    )
    script = f"for f in {' '.join(map(str, files))}; do test -f $f || exit 1; {ways}; done; true"
    repo.write(a_test(f"subprocess.run({script!r}, shell=True, check=True)"))
    before = contents(repo.path, other, lab.home)
    assert repo.check().code == 0
    assert contents(repo.path, other, lab.home) == before


@pytest.mark.parametrize(
    "write",
    [
        "Path('{}').write_text('new')",
        "Path('link').write_text('new')",
        "os.system('echo new 2>/dev/null >{0}'); assert Path('{0}').read_text() == 'new'",
    ],
    ids=["path", "link", "unheeded"],
)
def test_a_refused_write_is_not_blamed_on_the_branch(lab, write):
    refuse_bubblewrap(lab, landlock=True)
    file = lab.folder / "file"
    file.write_text("mine")
    repo = lab.shop()
    (repo.path / "link").symlink_to(file)
    repo.commit({})
    repo.branch("writes", a_test(write.format(file)))
    result = repo.check("writes", "--trust", "main")
    assert (result.code, file.read_text()) == (3, "mine"), result
    assert str(file) in result.err
    assert "--sandbox off" in result.err


def test_a_denial_of_the_trees_own_making_is_its_failure(lab):
    refuse_bubblewrap(lab, landlock=True)
    repo = lab.shop(a_test("raise PermissionError(13, 'Permission denied at /admin', 'bill.py')"))
    assert repo.check().code == 1


def test_a_refusal_that_a_tool_shrugs_off_hides_no_failure(lab):
    refuse_bubblewrap(lab, landlock=True)
    write_files(lab.home, many_files(".tool/large"))
    result = lab.shop(a_test("os.system('touch ~/.tool/large/log 2>&-')", "assert 0")).check()
    assert (result.code, ".tool/large/log" in str(result["notes"])) == (1, True), result


def test_ordinary_writes_work(lab, has_landlock):
    write_files(lab.home, many_files(".cache/uv") | {".cache/tool/old": "old", ".npm/a": ""})
    name = f"handoff-test-{uuid.uuid4()}"
    repo = lab.shop(IGNORED)
    repo.write({"node_modules/.cache/old": "", "node_modules/a/build/b.js": ""})
    repo.write(
        a_test(
            "assert (Path.home() / '.cache/tool/old').read_text() == 'old'",
            "for name in ('~/.cache/tool', '~/.cache/uv', '~/.npm/_logs', '~/.m2', '~/new',",
            "             'node_modules/.cache', 'node_modules/.vite', tempfile.gettempdir()):",
            "    os.makedirs(os.path.expanduser(name), exist_ok=True)",
            "    open('file', 'w').close()",
            "    os.rename('file', os.path.expanduser(name + '/1'))",
            "shutil.rmtree('node_modules/a/build')",
            "for folder in ('/dev/shm', '/var/tmp'):",
            f"    if not {str(lab.folder)!r}.startswith(folder):",
            f"        Path(folder, '{name}').touch(); Path(folder, '{name}').unlink()",
            "os.write(pty.openpty()[1], b'a')",
            "subprocess.run('echo >/dev/null && echo >/dev/stdout', shell=True, check=True)",
        )
    )
    result = repo.check()
    assert result.code == 0, result


def test_a_literal_name_in_tmp_works_when_nothing_of_the_users_is_there(lab):
    refuse_bubblewrap(lab, landlock=True)
    file = Path(f"/tmp/handoff-test-{uuid.uuid4()}")
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        repo = lab.shop(a_test(f"Path('{file}').touch()", f"os.remove('{file}')"))
        repo = Repo(lab, Path(shutil.move(repo.path, folder)))
        home = shutil.move(lab.home, folder)
        programs = shutil.move(lab.folder / "bin", folder)
        path = lab.env["PATH"].replace(str(lab.folder / "bin"), str(programs))
        if "/tmp/" in path.replace("/var/tmp/", ""):
            pytest.skip("programs are installed below /tmp")
        result = repo.check(env={"HOME": str(home), "PATH": path})
    assert result.code == 0, result


def test_a_copy_is_made_once_and_follows_its_original(lab, has_landlock):
    repo = lab.shop(IGNORED)
    repo.write(many_files("node_modules/a"))
    harm = ["Path('node_modules/a/1').write_text('bad')", "os.remove('node_modules/a/2')"]
    harm += ["Path('node_modules/a/stray').touch()"]
    look = "assert [Path(f'node_modules/a/{n}').read_text() for n in (1, 2, 3)] == ['old'] * 3"
    repo.write(a_test(look, "assert not os.path.exists('node_modules/a/stray')", *harm))

    def stamp_of_copy():
        (file,) = lab.home.glob(".cache/handoff/snapshots/copies/*/files/a/4")
        return file.stat().st_ctime_ns

    assert repo.check().code == 0
    first = stamp_of_copy()
    worktree = Repo(lab, lab.folder / "worktree")
    repo.commit({})
    repo.git("worktree", "add", worktree.path)
    assert (worktree.check("--no-cache").code, stamp_of_copy()) == (0, first)
    repo.write({"node_modules/a/3": "new"})
    assert repo.check().code == 1


@pytest.mark.parametrize("file", [".toolrc", "dotfiles/toolrc"])
def test_an_answer_is_reused_until_a_file_in_the_home_folder_changes(lab, has_landlock, file):
    write_files(lab.home, {file: "old"})
    if file != ".toolrc":
        (lab.home / ".toolrc").symlink_to(file)
    repo = lab.shop(a_test("assert (Path.home() / '.toolrc').read_text() == 'old'"))
    assert [repo.check()["test_runs"] for _ in range(2)] == [1, 0]
    write_files(lab.home, {file: "new"})
    assert repo.check().code == 1


def test_a_private_file_of_the_home_folder_is_read_but_not_copied(lab):
    refuse_bubblewrap(lab, landlock=True)
    write_files(lab.home, {".cloud/key": "mine"})
    (lab.home / ".cloud/key").chmod(0o600)
    look = "assert key.read_text() == 'mine' and key.is_symlink()"
    assert lab.shop(a_test("key = Path.home() / '.cloud/key'", look)).check().code == 0


@pytest.mark.parametrize(
    ("command", "settings", "variable"),
    [
        ("sh $LIB/ok", "", "{repo}/lib"),
        ("sh $LIB/ok", "", "{link}/lib"),
        ("sh ${{LIB#-I}}/ok", "", "-I{repo}/lib"),
        ("sh $LIB/ok", "env = {{ LIB = '{repo}/lib' }}", ""),
        ("sh {repo}/lib/ok", "", ""),
        ("sh node_modules/lib/ok", "", ""),
    ],
    ids=["variable", "through a link", "after a flag", "setting", "command", "linked package"],
)
def test_every_path_to_the_checkout_leads_to_the_judged_tree(lab, command, settings, variable):
    lab.break_bubblewrap()
    repo = lab.repo(IGNORED | {"lib/ok": "true"})
    paths = {"repo": repo.path, "link": lab.folder / "link"}
    paths["link"].symlink_to(repo.path)
    (repo.path / "node_modules").mkdir()
    (repo.path / "node_modules/lib").symlink_to("../../link/lib")
    config = f"[tests]\nrunner = 'command'\ncommand = '{command} || false'\n{settings}"
    repo.commit({"handoff.toml": config.format(**paths)})
    repo.branch("broken", {"lib/ok": "false"})
    repo.branch("moved", {"lib/ok": None, "other/ok": "true"})
    env = {"LIB": variable.format(**paths)}
    assert [repo.check(name, env=env).code for name in ("main", "broken", "moved")] == [0, 1, 1]


@pytest.mark.parametrize("folder", ["{repo}/bin", "/opt/bin"])
def test_a_configured_path_comes_after_the_projects_own_programs(lab, folder):
    lab.break_bubblewrap()
    repo = lab.repo(IGNORED | {"node_modules/.bin/true": "#!/bin/sh\nexit 1"})
    (repo.path / "node_modules/.bin/true").chmod(0o755)
    path = f"{folder.format(repo=repo.path)}:/usr/bin:/bin"
    config = f"[tests]\nrunner = 'command'\ncommand = 'env true'\nenv = {{ PATH = '{path}' }}"
    repo.commit({"handoff.toml": config})
    assert repo.check().code == 1


@pytest.mark.needs_tools
@pytest.mark.parametrize(("file", "code"), [("A.java", 0), ("docs/build.sbt", 3)])
def test_what_java_says_of_its_home_is_not_blamed_on_the_tree(lab, file, code):
    refuse_bubblewrap(lab, landlock=True)
    test = a_test(
        "said = subprocess.run(['java', '--version'], capture_output=True, text=True).stderr",
        "assert not said, repr(said)",
    )
    assert lab.shop(test | {file: ""}).check().code == code


@pytest.mark.parametrize("place", ["repo/.venv", "elsewhere"])
def test_an_editable_install_and_its_scripts_meet_the_judged_tree(lab, has_landlock, place):
    test = a_test(
        "import package",
        "assert subprocess.check_output(['value'], text=True) == f'{package.VALUE} {sys.prefix}'",
        "Path(sys.prefix, 'new').touch()",
        "assert package.VALUE == 1",
    )
    repo = lab.repo(IGNORED | test | {"src/package/__init__.py": "VALUE = 1\n"})
    folder = lab.folder / place
    (lab.virtualenv(folder) / "own.pth").write_text(str(repo.path / "src"))
    script = "import package, sys\nprint(package.VALUE, sys.prefix, end='')"
    (folder / "bin/value").write_text(f"#!{folder}/bin/python\n{script}")
    (folder / "bin/value").chmod(0o755)
    repo.branch("broken", {"src/package/__init__.py": "VALUE = 2\n"})
    env = {"VIRTUAL_ENV": str(folder), "PATH": f"{folder}/bin:{lab.env['PATH']}"}
    assert [repo.check(name, env=env).code for name in ("main", "broken")] == [0, 1]
    assert not (folder / "new").exists()


def test_a_folder_in_the_home_is_copied_if_it_is_exposed(lab, has_landlock):
    write_files(lab.home, {"papers/drafts/one": "mine"})
    repo = lab.shop(a_test("open(Path.home() / 'papers/drafts/one', 'r+').write('ours')"))
    result = repo.check()
    assert (result.code, "`expose`" in result.err) == (3, True), result
    repo.write({"handoff.toml": '[tests]\nexpose = ["~/papers/drafts"]'})
    assert (repo.check().code, (lab.home / "papers/drafts/one").read_text()) == (0, "mine")


def test_a_build_a_check_and_a_service_are_held_too(lab):
    refuse_bubblewrap(lab, landlock=True)
    harm = f"echo >>{lab.home}/.gitconfig; echo >>~/.gitconfig"
    config = f"""
        [tests]
        build = "{harm}"
        [checks.style]
        command = "{harm}"
        [services.idle]
        setup = "{harm}; touch $HANDOFF_SERVICE_DIR/ready"
        start = "{harm}; sleep 100"
        ready = "test -f $HANDOFF_SERVICE_DIR/ready"
        """
    repo = lab.shop({"handoff.toml": config})
    before = contents(lab.home)
    result = repo.check()
    assert (result.code, contents(lab.home)) == (0, before), result


NODE = {
    "package.json": json.dumps({"scripts": {"test": "node --test"}}),
    "packages/a/index.js": "exports.value = 1;",
    "a.test.js": """
        const fs = require("fs");
        require("node:test")("it", () => {
          fs.mkdirSync(require("os").homedir() + "/.cache/new", { recursive: true });
          fs.mkdirSync("node_modules/.vite");
          require("assert").equal(require("a").value, 1);
        });
        """,
}
GO = {
    "go.mod": "module example.com/a\n\ngo 1.21\n",
    "a.go": "package a\n\nconst value = 1;\n",
    "a_test.go": """
        package a

        import ("os"; "testing")

        func TestIt(t *testing.T) {
            cache, _ := os.UserCacheDir()
            if err := os.MkdirAll(cache+"/new", 0o700); err != nil || value != 1 { t.Fatal(err) }
        }
        """,
}
CARGO = {
    "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\n[lib]\ndoctest = false\n',
    "src/lib.rs": "#[test]\nfn it() { let value = 1; assert_eq!(value, 2 - 1); }\n",
}


@pytest.mark.needs_tools
@pytest.mark.parametrize(
    ("files", "source"),
    [(NODE, "packages/a/index.js"), (GO, "a.go"), (CARGO, "src/lib.rs")],
    ids=["node", "go", "cargo"],
)
def test_other_languages_get_their_verdicts(lab, files, source):
    refuse_bubblewrap(lab, landlock=without_landlock.has_landlock())
    write_files(lab.home, {".cargo/.package-cache": ""} | many_files(".cargo/registry"))
    repo = lab.repo(IGNORED | files)
    if files is NODE:
        repo.write({"node_modules/other/index.js": ""})
        (repo.path / "node_modules/a").symlink_to("../packages/a")
    repo.branch("broken", {source: files[source].replace("value = 1;", "value = 2;")})
    before = contents(lab.home)
    results = [repo.check(name) for name in ("main", "broken")]
    assert [each.code for each in results] == [0, 1], results
    assert not {path for path in contents(lab.home).keys() - before if "telemetry" not in str(path)}
