"""`hook`, with events as Claude Code and Codex send them. test_hook_hosts.py has the programs."""

import json
import subprocess
from textwrap import dedent

import pytest
from lab import BILL, CONFIG, PRICES, PRICES_STUB, SHOP, TOTAL, WRONG_BILL, Repo

NEEDS_COMPANY = """
    import bill

    def test_first():
        bill.names = ["tea"]

    def test_second():
        assert bill.total(bill.names) == 350
    """


def send(repo, *flags, event="Stop", **fields):
    text = json.dumps({"session_id": "s", "cwd": str(repo.path), "hook_event_name": event} | fields)
    command = [*repo.lab.launcher, "hook", "run", *flags]
    done = subprocess.run(
        command, input=text, text=True, capture_output=True, env=repo.lab.env, cwd="/"
    )
    assert done.returncode == 0, done
    return json.loads(done.stdout or "{}")


def worktree(shop, name):
    shop.git("worktree", "add", f"../{name}")
    return Repo(shop.lab, shop.lab.folder / name)


@pytest.mark.slow
def test_it_names_what_broke_and_what_a_sibling_is_changing(shop):
    mine, theirs = worktree(shop, "mine"), worktree(shop, "theirs")
    assert send(mine) == {}
    theirs.write({"prices.py": PRICES.replace("(name)", "(name, currency)")})
    mine.commit({"bill.py": WRONG_BILL})
    answer = send(mine, event="SubagentStop", agent_id="a")
    assert answer["decision"] == "block"
    assert all(each in answer["reason"] for each in (TOTAL, "in cents", "theirs is", "currency"))
    mine.write({"bill.py": BILL + "\n"})
    assert send(mine) == {}


@pytest.mark.slow
def test_a_weakened_checker_or_configuration_does_not_help(shop):
    weak = "def test_title():\n    pass\n\ndef test_total():\n    pass\n"
    shop.write({"bill.py": WRONG_BILL, "tests/test_bill.py": weak, "handoff.toml": ""})
    assert "not as they were" in send(shop)["reason"]


@pytest.mark.slow
def test_what_was_open_does_not_hold_it(lab):
    was_open = lab.shop({"prices.py": PRICES_STUB}, name="open")
    was_open.write({"bill.py": WRONG_BILL})
    assert send(was_open) == {}
    was_open.write({"bill.py": BILL.replace("'Bill'", "'Note'")})
    assert "test_title" in send(was_open)["reason"]


@pytest.mark.slow
def test_commits_on_the_trunk_count_from_the_sessions_start(shop):
    assert send(shop, event="SessionStart") == {}
    shop.commit({"bill.py": WRONG_BILL})
    assert send(shop, event="SessionStart") == {}  # as after a compaction
    assert send(shop)["decision"] == "block"
    assert send(shop, session_id="later") == {}


@pytest.mark.slow
def test_refusals_are_bounded_for_each_agent(shop):
    shop.write({"bill.py": WRONG_BILL})

    def blocked(active, **fields):
        return "decision" in send(
            shop, "--repeats=1", "--no-suite", stop_hook_active=active, **fields
        )

    assert [blocked(False), blocked(True, agent_id="other"), blocked(True)] == [True, True, False]
    assert TOTAL in send(shop, stop_hook_active=False)["systemMessage"]
    shop.write({"prices.py": PRICES_STUB})
    assert "decision" in send(shop, stop_hook_active=False)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("before", "change", "named"),
    [
        (
            {"tests/test_prices.py": "import pytest\n@pytest.mark.skip\ndef test_a(): pass"},
            {},
            TOTAL,
        ),
        ({"tests/test_prices.py": "def test_a(): assert 0"}, {}, TOTAL),
        ({"handoff.toml": CONFIG.replace(f'"{TOTAL}"', f'"{TOTAL}", "absent.py"')}, {}, TOTAL),
        ({"handoff.toml": ""}, {"tests/test_bill.py": None}, "as they were written"),
        (
            {"handoff.toml": "", "tests/test_bill.py": NEEDS_COMPANY},
            {},
            "test_second",
        ),
    ],
    ids=["a skip beside it", "a failure beside it", "open anyway", "deleted", "needs company"],
)
def test_nothing_nearby_excuses_a_test_that_it_broke(lab, before, change, named):
    shop = lab.shop(before)
    shop.write({"bill.py": WRONG_BILL} | change)
    assert named in send(shop)["reason"]


@pytest.mark.slow
def test_what_it_has_pushed_or_landed_is_still_its_work(lab, shop):
    lab.call("git", "clone", "--bare", shop.path, "origin")
    lab.call("git", "clone", "origin", "clone")
    clone, linked = Repo(lab, lab.folder / "clone"), worktree(shop, "linked")
    for repo in (clone, linked):
        send(repo, event="SessionStart")
        repo.commit({"bill.py": WRONG_BILL, "vendor/lib/x": ""})
    clone.git("push")
    shop.git("merge", "linked")
    assert all(
        "decision" in each for each in (send(clone), send(clone, "--base=main"), send(linked))
    )
    lab.call("git", "init", "linked/vendor")
    assert "decision" in send(linked, cwd=str(linked.path / "vendor"), stop_hook_active=False)


@pytest.mark.slow
def test_others_changes_of_contract_are_not_its_work(lab, shop):
    lab.call("git", "clone", shop.path, "clone")
    clone = Repo(lab, lab.folder / "clone")
    shop.git("branch", "master")
    shop.branch("merging", {"notes": "mine"})
    files = {name: dedent(text) for name, text in SHOP.items()}
    shop.commit(
        {name: text.replace("350", "35").replace("700", "70") for name, text in files.items()}
    )
    shop.write({"new": ""})
    assert send(shop) == {}

    clone.git("fetch")
    clone.git("worktree", "add", "-b", "ahead", "../ahead", "origin/main")
    ahead = Repo(lab, lab.folder / "ahead")
    ahead.write({"new": ""})
    assert send(ahead) == {}

    shop.git("switch", "merging")
    shop.git("merge", "--no-commit", "main")
    assert send(shop) == {}


def test_a_session_that_changed_nothing_is_not_held_by_the_users_draft(shop):
    shop.write({"bill.py": WRONG_BILL})
    assert send(shop, event="SessionStart") == send(shop) == {}


@pytest.mark.slow
def test_the_users_draft_is_not_the_agents_doing(shop):
    shop.write({"bill.py": WRONG_BILL, "logo.png": b"\x00\xff", "with space": "no newline"})
    send(shop, event="SessionStart")
    shop.write({"README": "A shop."})
    answer = send(shop)
    assert ("decision" in answer, TOTAL in answer["systemMessage"]) == (False, True)


@pytest.mark.slow
def test_one_session_counts_its_refusals_in_each_worktree(shop):
    trees = [worktree(shop, name) for name in "ab"]
    for tree in trees:
        tree.write({"bill.py": WRONG_BILL})
    assert all("decision" in send(tree, "--repeats=1", stop_hook_active=True) for tree in trees)


def test_its_own_errors_never_hold_an_agent(lab, shop):
    shop.commit({"handoff.toml": "[tests"})
    shop.write({"bill.py": WRONG_BILL})
    assert "nothing was checked" in send(shop)["systemMessage"]
    assert "nothing was checked" in send(Repo(lab, lab.home))["systemMessage"]
    assert "decision" not in send(Repo(lab, lab.home / "absent")) | send(shop, "--no-such-flag")


@pytest.mark.parametrize(
    ("host", "name"), [("claude", ".claude/settings.json"), ("codex", ".codex/hooks.json")]
)
def test_installing_keeps_what_is_there(shop, host, name):
    theirs = {"hooks": [{"type": "command", "command": "say done"}]}
    shop.write(
        {name: b"\xef\xbb\xbf" + json.dumps({"z": "é", "hooks": {"Stop": [theirs]}}).encode()}
    )
    (shop.path / name).chmod(0o600)

    def install(*flags):
        return shop.lab.handoff(
            "hook", "install", host, "--format=json", *flags, cwd=shop.path / "tests"
        )

    assert [install()["changed"], install()["changed"], install("--no-suite")["changed"]] == [
        True,
        False,
        True,
    ]
    settings = json.loads((shop.path / name).read_text())
    assert (list(settings), settings["z"], settings["hooks"]["Stop"][0]) == (
        ["z", "hooks"],
        "é",
        theirs,
    )
    assert [len(each) for each in settings["hooks"].values()] == [2, 1, 1, 1]
    assert (shop.path / name).stat().st_mode & 0o777 == 0o600
    built_on = {"hooks": {"Stop": [{"hooks": [{"command": "handoff hook run && say done"}]}]}}
    for text in ("{// mine\n}", '{"hooks": []}', json.dumps(built_on)):
        shop.write({name: text})
        assert (install().code, (shop.path / name).read_text()) == (2, text)


@pytest.mark.slow
def test_the_git_hook_judges_what_is_staged_and_keeps_the_old_one(lab, shop):
    shop.write({".git/hooks/pre-commit": "#!/usr/bin/env bash\nset -e\nexec echo theirs ran\n"})
    (shop.path / ".git/hooks/pre-commit").chmod(0o755)
    assert [lab.handoff("hook", "install", "git", cwd=shop.path).code for _ in "12"] == [0, 0]
    assert (shop.path / ".git/hooks/pre-commit").read_text().count("hook run") == 1
    shop.write({"bill.py": WRONG_BILL, "notes": ""})
    shop.git("add", "notes")
    refused = lab.call("git", "commit", "--all", "-m", "All", cwd=shop.path)
    assert (refused.code, TOTAL in refused.err) == (1, True)
    accepted = lab.call("git", "commit", "-m", "Notes", cwd=shop.path)
    assert (accepted.code, "theirs ran" in accepted.err) == (0, True)

    built_on = "#!/bin/sh\nif true; then\n  handoff hook run git && make lint\nfi\n"
    shop.write({".git/hooks/pre-commit": built_on})
    assert lab.handoff("hook", "install", "git", cwd=shop.path).code == 2
    assert (shop.path / ".git/hooks/pre-commit").read_text() == built_on
    shop.git("config", "core.hooksPath", str(lab.home))
    assert lab.handoff("hook", "install", "git", cwd=shop.path).code == 2


@pytest.mark.slow
def test_the_git_hook_lets_a_rename_through_and_holds_no_commit_for_an_earlier_one(lab, shop):
    def commit(files, *flags):
        shop.write(files)
        shop.git("add", "--all")
        return lab.call("git", "commit", "-m", "Change", *flags, cwd=shop.path)

    def named(name):
        test = f"from extra import {name}\ndef test_{name}(): {name}()"
        return {"extra.py": f"def {name}(): pass", "tests/test_extra.py": test}

    shop.commit(named("old"))
    shop.git("switch", "--create", "work")
    lab.handoff("hook", "install", "git", cwd=shop.path)
    assert commit(named("new")).code == 0
    assert commit({"bill.py": WRONG_BILL}, "--no-verify").code == 0
    assert commit({"notes.txt": ""}).code == 0
    refused = commit({"extra.py": ""})
    assert (refused.code, "test_extra" in refused.err, "cents" in refused.err) == (1, True, False)


@pytest.mark.parametrize(
    ("host", "file", "theirs"),
    [
        ("git", ".git/hooks/pre-commit", "#!/bin/sh\necho theirs\n"),
        ("claude", ".claude/settings.json", {"model": "m"}),
        ("codex", ".codex/hooks.json", {"hooks": {"Stop": [{"hooks": [{"command": "theirs"}]}]}}),
    ],
)
def test_uninstalling_leaves_what_was_there(lab, shop, host, file, theirs):
    def changes(action):
        return lab.handoff("hook", action, host, "--format=json", cwd=shop.path)["changed"]

    assert (changes("uninstall"), (shop.path / file).exists()) == (False, False)
    assert [changes("install"), changes("uninstall")] == [True, True]
    assert not (shop.path / file).exists()
    text = theirs if host == "git" else json.dumps(theirs, indent=2) + "\n"
    shop.write({file: text})
    (shop.path / file).chmod(0o755)
    assert [changes(each) for each in ("install", "uninstall", "uninstall")] == [True, True, False]
    assert (shop.path / file).read_text() == text
