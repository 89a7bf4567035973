"""Secrets, text that must stay text, git's corners, and what git does not record of a checkout."""

import json
import os
import stat
import time

import pytest
from lab import BILL, CONFIG, WRONG_BILL, config_with

TOKEN = "tok-4f1c9a7e52d0b863aa71c05e99d2f6b4"
PARTS = [TOKEN[:10], TOKEN[-10:]]
NO_SANDBOX = ("--sandbox", "off")
FORMATS = ("json", "junit", "markdown", "github")


def failing_with(expression):
    return {"tests/test_it.py": f"import os\ndef test_it():\n    raise OSError({expression})\n"}


def in_every_format(repo, **options):
    also = [f"--also={form}={repo.lab.folder}/result.{form}" for form in FORMATS]
    result = repo.lab.handoff("check", *also, cwd=repo.path, **options)
    assert result.code == 1, result
    files = [(repo.lab.folder / f"result.{form}").read_text() for form in FORMATS]
    return [result.out + result.err, *files]


def assert_masked(*texts):
    assert not [text for text in texts if any(part in text for part in PARTS)]


def stored_in(folder, pattern="**/*"):
    """A snapshot is a copy of the tree, so it has whatever secret the configuration has."""
    files = [each for each in folder.glob(pattern) if each.name != "handoff.toml"]
    return [file.read_text(errors="replace") for file in files if file.is_file()]


def is_private(folder):
    return not folder.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)


@pytest.mark.parametrize(
    ("committed", "loose", "expression"),
    [
        ({}, {}, "os.environ['SHOP_TOKEN']"),
        ({}, {}, "'x' * 3980 + os.environ['SHOP_TOKEN']"),
        ({"handoff.toml": config_with(f'env.A_KEY = "{TOKEN}"')}, {}, "os.environ['A_KEY']"),
        (
            {".gitignore": ".env"},
            {"a/.env": f'export A_KEY="{TOKEN}"\r\n'},
            "open('a/.env').read()",
        ),
        ({}, {".env.local": f"DB=mysql://ann:{TOKEN}@db/shop"}, "open('.env.local').read()"),
    ],
    ids=["variable", "cut", "setting", "ignored file", "address"],
)
def test_a_secret_that_a_test_prints_is_neither_shown_nor_cached(lab, committed, loose, expression):
    repo = lab.shop({"a/readme": ""} | committed | failing_with(expression))
    repo.write(loose)
    texts = in_every_format(repo, env={} if committed or loose else {"SHOP_TOKEN": TOKEN})
    assert "[secret " in texts[1]
    assert_masked(*texts, *stored_in(lab.home / ".cache"))


@pytest.mark.slow
def test_a_secret_in_a_tests_id_is_masked_and_the_test_is_still_repeated(lab):
    test = """
        import os, pytest, bill

        @pytest.mark.parametrize("token", [os.environ["SHOP_TOKEN"]])
        def test_login(token):
            assert bill.total(["tea"]) == 350, token
        """
    repo = lab.repo({"bill.py": "def total(names): return 350 * len(names)", "test_it.py": test})
    repo.branch("work", {"bill.py": "def total(names): return 1"})
    result = lab.handoff(
        "collide", "work", "--format=json", cwd=repo.path, env={"SHOP_TOKEN": TOKEN}
    )
    assert [each["verdict"] for each in result["branches"]] == ["fails-alone"]
    assert "test_login[[secret SHOP_TOKEN]]" in result.out
    assert_masked(result.out, result.err, *stored_in(lab.home / ".cache"))


def test_a_runner_that_does_not_start_shows_no_secret(lab):
    repo = lab.shop({"handoff.toml": config_with('command = "echo $SHOP_TOKEN; exit 9; pytest"')})
    result = repo.check(env={"SHOP_TOKEN": TOKEN})
    assert (result.code, "[secret SHOP_TOKEN]" in result.err) == (3, True)


@pytest.mark.slow
def test_a_chain_keeps_and_sends_no_secret_and_its_record_is_private(lab):
    test = "import os, bill\ndef test_it(): assert bill.total(['tea']) == 350, os.environ['A_KEY']"
    repo = lab.shop({"tests/test_it.py": test})
    (lab.folder / "list.md").write_text("- Change the bill.\n")
    agent = "cat; echo $A_KEY; echo $A_KEY >&2; sed -i 's/return sum/return 2 * sum/' bill.py"
    arguments = ["../list.md", "--agent-command", agent, "--repairs=1", "--out=../record"]
    result = lab.handoff("chain", *arguments, cwd=repo.path, env={"A_KEY": TOKEN})
    record = lab.folder / "record"
    assert any("[secret A_KEY]" in text for text in stored_in(record, "turns/*/prompt.md")), result
    assert_masked(result.out, result.err, *stored_in(record))
    assert is_private(record)


def test_a_cache_that_was_open_to_others_is_closed(lab):
    assert lab.handoff("cache").code == 0
    (cache := lab.home / ".cache/handoff").chmod(0o755)
    assert lab.handoff("cache").code == 0
    assert is_private(cache)


def test_a_message_commands_neither_a_terminal_nor_a_jobs_log(lab):
    loud = r"'a\n::error::forged\n ::stop-commands::x\n##[error]b ##vso[c] \x9b2J \u202e'"
    for text in in_every_format(lab.shop(failing_with(loud))):
        assert "forged" in text
        assert not [mark for mark in ("\x9b", "\u202e", "##[", "##vso[") if mark in text]
        commands = [line for line in text.split("\n") if line.lstrip().startswith("::")]
        assert all("title=" in line or line.startswith("::notice::Tests ran") for line in commands)


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
@pytest.mark.slow
def test_an_edit_that_git_cannot_tell_by_size_or_time_is_judged(shop, flag):
    time.sleep(1.02 - time.time() % 1)
    shop.commit({"bill.py": BILL + "#\n"})
    shop.git("update-index", flag, "bill.py")
    shop.write({"bill.py": BILL.replace("sum", "max") + "#\n"})
    time.sleep(1.02 - time.time() % 1)
    assert shop.check().code == 1


def test_a_name_that_is_a_tag_and_a_branch_means_the_branch(shop):
    shop.git("tag", "work")
    shop.git("switch", "--create", "work")
    shop.commit({"bill.py": WRONG_BILL})
    shop.commit({"README": ""})
    shop.git("switch", "main")
    for revision in ("work", "work~1", "main..work"):
        assert shop.check(revision).code == 1, revision


@pytest.mark.parametrize("in_trees", [True, False])
def test_a_merge_goes_by_the_attributes_of_its_trees(lab, in_trees):
    union = {"docs/.gitattributes": "news merge=union\n"}
    repo = lab.shop({"docs/news": "start\n"} | (union if in_trees else {}))
    for name in ("one", "two"):
        repo.branch(name, {"docs/news": f"start\n{name}\n"})
    repo.write({"docs/.gitattributes": None} if in_trees else union)
    result = lab.handoff("collide", "one", "two", "--format=json", cwd=repo.path)
    assert result.code == (0 if in_trees else 1), result


def test_a_merge_driver_in_the_checkout_is_still_found(lab):
    repo = lab.shop({"news": "start\n", ".gitattributes": "news merge=mine\n", "tools/merge": ":"})
    repo.git("config", "merge.mine.driver", "sh tools/merge %A %B")
    for name in ("one", "two"):
        repo.branch(name, {"news": name})
    repo.write({".gitattributes": ""})
    assert lab.handoff("collide", "one", "two", cwd=repo.path).code == 0


def test_an_answer_from_tests_that_had_the_network_is_not_given_again(lab):
    outage = lab.folder / "outage"
    repo = lab.repo(
        {"test_it.py": f"import os\ndef test_it(): assert not os.path.exists('{outage}')"}
    )
    outage.touch()
    assert repo.check(*NO_SANDBOX).code == 1
    outage.unlink()
    assert repo.check(*NO_SANDBOX).code == 0


@pytest.mark.parametrize("attributes", ["* text=auto", "fixture text eol=crlf"])
def test_a_file_has_the_line_ends_that_it_has_on_disk(lab, attributes):
    test = r"""
        import subprocess

        def test_it():
            assert subprocess.call(["git", "diff-index", "--quiet", "HEAD"]) == 0
            assert open("fixture", "rb").read() == b"a\r\n"
        """
    repo = lab.repo({".gitattributes": attributes, "fixture": b"a\r\n", "test_it.py": test})
    assert repo.check().code == 0
    repo.write({"fixture": b"a\n"})
    assert repo.check().code == 1


def test_a_test_sees_the_remote_without_its_password_and_cannot_push(lab):
    test = """
        from subprocess import getoutput

        def test_it():
            assert getoutput("git remote get-url origin") == "https://example.invalid/shop.git"
            assert getoutput("git rev-parse origin/main") == getoutput("git rev-parse HEAD")
            assert "cannot push" in getoutput("git push near main")
        """
    repo = lab.repo({"test_it.py": test})
    lab.call("git", "init", "--bare", "near.git")
    repo.git("remote", "add", "near", lab.folder / "near.git")
    repo.git("remote", "add", "origin", f"https://ann:{TOKEN}@example.invalid/shop.git")
    repo.git("update-ref", "refs/remotes/origin/main", "HEAD")
    result = repo.check(*NO_SANDBOX)
    assert result.code == 0, result


def test_files_are_as_old_as_they_are_in_the_checkout(lab):
    test = (
        "from os.path import getmtime\ndef test_it(): assert getmtime('made') > getmtime('source')"
    )
    repo = lab.repo({"made": "", "source": "", "test_it.py": test})
    os.utime(repo.path / "made", (1000, 1000))
    assert repo.check().code == 1
    os.utime(repo.path / "source", (500, 500))
    assert repo.check().code == 0


def test_without_the_sandbox_a_test_has_its_folders_name_and_can_clean_up(lab):
    test = """
        import os, shutil

        def test_it():
            assert os.path.basename(os.getcwd()) == "corner-shop"
            for folder in (".cache", "left/build", "@shop/right"):
                shutil.rmtree("node_modules/" + folder)
        """
    repo = lab.repo({"test_it.py": test, ".gitignore": "node_modules"}, "corner-shop")
    kept = [f"node_modules/{name}/a.js" for name in (".cache", "left/build", "@shop/right")]
    repo.write(dict.fromkeys(kept, ""))
    result = repo.check(*NO_SANDBOX)
    assert result.code == 0, result
    assert all((repo.path / name).exists() for name in kept)


@pytest.mark.parametrize(
    ("encoding", "words"), [("utf-16-le", "byte-order mark"), ("latin-1", "toml:2: this is not")]
)
def test_a_file_in_an_unknown_encoding_is_refused_with_the_cause(shop, encoding, words):
    shop.write({"handoff.toml": f"#\n# Café\n{CONFIG}".encode(encoding)})
    result = shop.check()
    assert (result.code, words in result.err) == (2, True)


@pytest.mark.slow
def test_the_hooks_reply_holds_no_secret(lab):
    test = "import os, bill\ndef test_it(): assert bill.total(['tea']) == 350, os.environ['A_KEY']"
    repo = lab.shop({"tests/test_it.py": test})
    repo.write({"bill.py": WRONG_BILL})
    event = json.dumps({"session_id": "s", "cwd": str(repo.path), "hook_event_name": "Stop"})
    script = 'echo "$1" | "$0" hook run'
    result = lab.call("sh", "-c", script, *lab.launcher, event, env={"A_KEY": TOKEN})
    assert "[secret A_KEY]" in result["reason"]
    assert_masked(result.out)
