"""`handoff land`: what moves, and what is left alone. test_land_repair.py has the repairs."""

import json
import subprocess

import pytest
from fleets import Fleet, parts_of
from lab import PRICES, Repo, wait_until, write_files
from test_collide import CALLER, RENAME, collide, verdicts, worktree
from test_hook import send

COLLISION = {"test": "x", "cause": ["a", "b"], "menders": [], "why": "a and b"}
BAD = {"test": "y", "cause": ["bad"], "menders": [], "why": "bad"}


@pytest.fixture
def fleet(lab):
    fleet = Fleet(lab, [COLLISION, BAD])
    for name in ("a", "b", "c", "bad"):
        fleet.repo.branch(name, {f"{name}.part": ""})
    return fleet


def names(result, key="landed"):
    return [each["name"] for each in result[key]]


def add_hook(repo, name, script):
    folder = repo.path / (".git/hooks" if (repo.path / ".git").exists() else "hooks")
    write_files(folder, {name: f"#!/bin/sh\n{script}\n"})
    (folder / name).chmod(0o755)


def on_first_run(fleet, command):
    """Makes the suite do something once, while a landing is being tested."""
    script = (
        f"import os\nos.system({f'mkdir {fleet.lab.folder}/once 2>/dev/null && {command}'!r})\n"
    )
    fleet.repo.commit({"suite.py": script + (fleet.repo.path / "suite.py").read_text()})


def test_the_largest_set_lands_beside_the_users_draft_and_can_be_undone(fleet):
    repo = fleet.repo
    repo.write({"draft": "edited", "notes": "untracked"})
    before, refs = repo.contents(), repo.git("for-each-ref")
    dry = fleet.land("b", "a", "bad", "c", "--dry-run")
    assert (names(dry), dry["after"], repo.contents()) == (["b", "c"], dry["before"], before)

    result = fleet.land("b", "a", "bad", "c")
    assert (result.code, names(result), parts_of(repo, "main")) == (1, ["b", "c"], ["b", "c"])
    assert [each["verdict"] for each in result["waiting"]] == ["collides", "fails-alone"]
    assert result["after"] == repo.git("rev-parse", "main")
    assert repo.git("status", "--short") == "M draft\n?? notes"

    assert fleet.land("--undo")["undone"] == ["b", "c"]
    assert (repo.git("for-each-ref"), repo.git("status", "--short")) == (refs, "M draft\n?? notes")
    assert fleet.land("--undo").code == 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("theirs", "mine", "command"),
    [
        ({"draft": "theirs"}, {"draft": "mine"}, None),
        ({"draft": None}, {"draft": "mine"}, "add draft"),
        ({"draft": "theirs"}, {"draft": "mine"}, "update-index --assume-unchanged draft"),
        ({"draft": "mine, and more"}, {"draft": "mine"}, "update-index --skip-worktree draft"),
        ({"new": "theirs"}, {"new": "mine"}, None),
        ({"ignored": "theirs"}, {"ignored": "mine"}, None),
        ({"ignored/file": "theirs"}, {"ignored": "mine"}, None),
        ({"ignored": "theirs"}, {"ignored/deep/file": "mine"}, None),
        ({"new": "theirs"}, {".git/index.lock": "mine"}, None),
        ({"new": "theirs"}, {}, "merge --no-commit --no-ff c"),
        ({"new": "theirs"}, {}, "rebase --exec false --root"),
    ],
)
def test_whatever_of_the_users_is_in_the_way_stops_it(lab, fleet, theirs, mine, command):
    repo = fleet.repo
    repo.branch("work", theirs)
    write_files(repo.path, {".git/info/exclude": "ignored"} | mine)
    if command:
        lab.call("git", *command.split(), cwd=repo.path)
    before = (repo.git("rev-parse", "main"), repo.git("status", "--short"))
    result = fleet.land("work", "--onto=main")
    assert result.code == 3, result
    assert (repo.git("rev-parse", "main"), repo.git("status", "--short")) == before
    assert all((repo.path / name).read_text() == "mine" for name in mine)


@pytest.mark.slow
def test_a_file_and_a_folder_change_places_in_a_sparse_checkout(fleet):
    repo = fleet.repo
    repo.commit({"folder/file": "", "far/file": ""})
    repo.git("switch", "--create", "work")
    repo.git("rm", "-r", "folder", "draft")
    repo.commit({"folder": "", "draft/file": "", "far/file": "new"})
    repo.git("switch", "main")
    repo.git("sparse-checkout", "set", "--skip-checks", "folder", "draft")
    assert fleet.land("work").code == 0
    assert (repo.git("status", "--short"), (repo.path / "far").exists()) == ("", False)
    assert (repo.path / "draft/file").exists()


@pytest.mark.slow
@pytest.mark.parametrize("flags", [[], ["--squash"]])
def test_a_stack_lands_in_order_and_its_author_can_go_on(fleet, flags):
    repo = fleet.repo
    agent = worktree(repo, "low")
    agent.commit({"text": "1"}, "Write one")
    agent.git("switch", "--create", "high")
    agent.commit({"text": "2"}, "Write two")
    assert names(fleet.land("high", "c", "low", *flags)) == ["low", "high", "c"]
    assert verdicts(collide(repo, "high", "a", "--sandbox=off")) == {"high": "landed", "a": "ok"}
    assert (fleet.land("high").code, fleet.land("--all")["landed"]) == (0, [])

    agent.commit({"text": "3"}, "Write three")
    agent.write({"text": "uncommitted"})
    result = fleet.land(*flags, cwd=agent.path)
    assert (names(result), (repo.path / "text").read_text()) == (["high"], "3")
    assert "Only commits land" in result["notes"][0]
    if flags:
        subjects = repo.git("log", "--format=%s").splitlines()
        assert subjects == ["Write three", "c", "Write two", "Write one", "Start"]


@pytest.mark.slow
def test_a_branch_waits_for_what_it_is_stacked_on_unless_it_has_mended_that(fleet):
    repo = fleet.repo
    repo.branch("old", {"draft": "old"})
    repo.commit({"draft": "new"})
    repo.git("switch", "--create", "above", "b")
    repo.commit({"more": ""})
    repo.git("switch", "--create", "resolved", "old")
    repo.git("merge", "--strategy=ours", "main")
    repo.git("switch", "main")
    assert names(fleet.land("a", "resolved", "old")) == ["a", "old", "resolved"]
    assert names(fleet.land("above", "b"), "waiting") == ["b", "above"]


@pytest.mark.slow
def test_the_users_identity_key_and_hooks_are_used(lab, fleet):
    repo, key = fleet.repo, lab.folder / "key"
    if lab.call("sh", "-c", f"ssh-keygen -q -t ed25519 -N '' -f {key}").code != 0:
        pytest.skip("ssh-keygen is not installed")
    settings = {
        "user.name": "Ada",
        "gpg.format": "ssh",
        "user.signingKey": key,
        "commit.gpgSign": 1,
    }
    for name, value in settings.items():
        repo.git("config", name, value)
    refuse_c = "! git diff --cached --name-only | grep c.part || { echo no c; exit 1; }"
    add_hook(repo, "pre-merge-commit", f"echo untested > draft; git add draft; {refuse_c}")
    add_hook(repo, "commit-msg", 'echo "Ticket: 7" >> "$1"')
    add_hook(repo, "post-merge", "touch merged")
    result = fleet.land("c", "a")
    assert (names(result), result["waiting"][0]["verdict"]) == (["a"], "refused")
    assert "no c" in result["waiting"][0]["notice"]
    commit = repo.git("cat-file", "commit", "main")
    assert all(
        each in commit for each in ("author Ada", "committer Ada", "SSH SIGNATURE", "Ticket")
    )
    assert (repo.git("show", "main:draft"), repo.git("status", "--short")) == (
        "committed",
        "?? merged",
    )


@pytest.mark.slow
@pytest.mark.parametrize("hook", ["commit-msg", "reference-transaction"])
def test_a_hook_that_refuses_the_move_leaves_all_as_it_was(fleet, hook):
    add_hook(fleet.repo, hook, "echo never >&2; exit 1")
    result = fleet.land("a")
    assert (result.code, "never" in result.err) == (3, True)
    assert (parts_of(fleet.repo, "main"), fleet.repo.git("status", "--short")) == ([], "")


@pytest.mark.slow
@pytest.mark.parametrize("state", ["prepared", "committed"])
def test_after_a_kill_at_the_ref_an_edit_is_kept(lab, fleet, state):
    repo = fleet.repo
    repo.branch("work", {"draft": "theirs", "new": "theirs"})
    add_hook(repo, "reference-transaction", f"[ $1 != {state} ] || {{ touch ../there; sleep 60; }}")
    process = lab.start("land", "work", cwd=repo.path)
    wait_until((lab.folder / "there").exists)
    process.kill()
    process.wait()
    add_hook(repo, "reference-transaction", "")
    assert lab.call("git", "commit", "--all", "--message=Half", cwd=repo.path).code != 0
    repo.write({"draft": "edited since"})
    assert (fleet.land().code, (repo.path / ".git/index.lock").exists()) == (2, False)
    assert fleet.land("c").code == 0
    assert repo.git("status", "--short") == "M draft"
    assert (repo.path / "new").exists() == (state == "committed")


@pytest.mark.slow
def test_a_target_that_moves_meanwhile_is_tested_again(fleet):
    on_first_run(fleet, f"git -C {fleet.repo.path} merge -q --no-edit a")
    result = fleet.land("b", "c")
    assert (names(result), parts_of(fleet.repo, "main")) == (["c"], ["a", "c"])
    assert fleet.was_tested(fleet.repo, "main")


@pytest.mark.slow
def test_calls_that_wait_share_a_batch_but_not_an_error_or_a_cancellation(lab, fleet):
    repo = fleet.repo
    on_first_run(fleet, f"until [ -e {lab.folder}/go ]; do sleep 0.05; done")
    for name in ("first", "cancelled", "blocked"):
        repo.branch(name, {name: ""})
    repo.write({"blocked": "mine"})
    calls = {}
    for count, name in enumerate(["first", "blocked", "cancelled", "a", "b", "c"], start=1):
        argv = [*lab.launcher, "land", name, "--sandbox=off", "--format=json"]
        calls[name] = subprocess.Popen(argv, cwd=repo.path, env=lab.env, stdout=subprocess.PIPE)
        wait_until((lab.folder / "once").exists)
        wait_until(lambda n=count: len(list(repo.path.glob(".git/handoff/queue/*.call"))) == n)
    calls["cancelled"].kill()
    (lab.folder / "go").touch()
    answers = {name: each.communicate()[0] for name, each in calls.items()}
    assert [each.returncode for each in calls.values()] == [0, 3, -9, 0, 1, 0]
    answer = json.loads(answers["c"])
    assert (names(answer), names(answer, "branches")) == (["c"], ["a", "b", "c"])
    assert not (repo.path / "cancelled").exists()


@pytest.mark.slow
def test_a_push_goes_on_top_of_the_remote_and_its_undo_is_a_revert(fleet):
    repo, remote = fleet.repo, fleet.add_remote()
    repo.git("push", "origin", "a:main")
    own = repo.commit({"own.part": ""})
    refs = repo.git("for-each-ref")
    assert (names(fleet.land("c", "--push", "--dry-run")), repo.git("for-each-ref")) == (
        ["c"],
        refs,
    )
    result = fleet.land("b", "c", "--push")
    assert (names(result), parts_of(remote, "main")) == (["c"], ["a", "c", "own"])
    assert own in remote.git("rev-list", "main")

    assert fleet.land("--undo")["undone"] == ["c"]
    assert remote.git("rev-parse", "main^") == result["after"]
    assert (parts_of(remote, "main"), parts_of(repo, "main")) == (["a", "own"],) * 2
    assert names(fleet.land("c", "--push")) == ["c"]
    assert parts_of(remote, "main") == ["a", "c", "own"]
    assert fleet.land("c", "--push")["landed"] == []


@pytest.mark.slow
def test_a_landing_that_is_pushed_later_is_reverted_and_not_rewound(fleet):
    remote = fleet.add_remote()
    landed = fleet.land("a")["after"]
    assert (fleet.land("a", "--push").code, remote.git("rev-parse", "main")) == (0, landed)
    assert fleet.land("--undo", "--push")["undone"] == ["a"]
    assert (remote.git("rev-parse", "main^"), parts_of(remote, "main")) == (landed, [])


@pytest.mark.slow
@pytest.mark.parametrize(("flags", "revert"), [([], ["--mainline=1"]), (["--squash"], [])])
def test_a_branch_that_git_has_reverted_has_not_landed(fleet, flags, revert):
    assert fleet.land("a", *flags).code == 0
    fleet.repo.git("revert", "--no-edit", *revert, "main")
    assert (names(fleet.land("a", *flags)), parts_of(fleet.repo, "main")) == (["a"], ["a"])
    assert fleet.land("a", *flags)["landed"] == []


@pytest.mark.slow
def test_a_local_commit_that_fails_is_not_pushed(fleet):
    remote = fleet.add_remote()
    fleet.repo.git("merge", "bad")
    result = fleet.land("c", "--push")
    assert (result.code, result["waiting"][0]["verdict"]) == (1, "needs-partner")
    assert parts_of(remote, "main") == []


@pytest.mark.slow
def test_a_protected_branch_leaves_the_result_for_a_pull_request(fleet):
    remote = fleet.add_remote()
    add_hook(remote, "pre-receive", "echo protected; exit 1")
    result = fleet.land("a", "c", "--push")
    assert (result.code, result["landed"], result["after"]) == (3, [], result["before"])
    assert parts_of(fleet.repo, result["branch"]) == ["a", "c"]
    assert all(each in result.err for each in ("protected", "gh pr create", result["branch"]))


@pytest.mark.slow
def test_an_undo_that_comes_too_late_gives_a_command_that_reverts_the_landing(lab, fleet):
    assert fleet.land("a", "c").code == 0
    fleet.repo.commit({"later.part": ""})
    command = fleet.land("--undo").err.split("run: ")[1]
    assert lab.call("sh", "-c", command, cwd=fleet.repo.path).code == 0
    assert parts_of(fleet.repo, "main") == ["later"]


@pytest.mark.slow
def test_an_undo_loses_neither_later_work_nor_a_deleted_branch(fleet):
    repo = fleet.repo
    tip = repo.git("rev-parse", "a")
    assert fleet.land("a").code == 0
    repo.git("branch", "--delete", "a")
    later = repo.commit({"later": ""})
    assert (fleet.land("--undo").code, repo.git("rev-parse", "main")) == (3, later)
    repo.git("reset", "--hard", "HEAD^")
    repo.write({"a.part": "edited"})
    assert fleet.land("--undo").code == 3
    repo.git("restore", "a.part")
    assert (fleet.land("--undo").code, repo.git("rev-parse", "a")) == (0, tip)


@pytest.mark.slow
def test_an_agent_cannot_choose_the_settings_by_which_it_lands(fleet):
    agent = worktree(fleet.repo, "bad")
    agent.write({"handoff.toml": "[tests]\ncommand = 'true'\nrunner = 'command'"})
    assert fleet.land(cwd=agent.path).code == 1
    assert collide(agent, "bad", "--sandbox=off").code == 1


@pytest.mark.slow
def test_the_tree_that_lands_is_tested_now_whatever_the_cache_has(lab, shop):
    outside = lab.home / "switch"
    outside.write_text("on")
    test = f"def test_on(): assert open('{outside}').read() == 'on'"
    shop.branch("work", {"tests/test_outside.py": test})
    assert collide(shop, "work").code == 0
    outside.write_text("off")
    assert lab.handoff("land", "work", cwd=shop.path).code == 1


@pytest.mark.slow
def test_the_later_branch_waits_and_the_picture_shows_why(lab, shop):
    for name, files, date in [("z-caller", CALLER, "2020"), ("a-rename", RENAME, "2021")]:
        lab.env["GIT_COMMITTER_DATE"] = f"{date}-01-01T00:00:00"
        worktree(shop, name).commit(files)
    listed = lab.handoff("land", cwd=shop.path)
    assert (listed.code, "z-caller\n    a-rename" in listed.err) == (2, True)
    text = lab.handoff("land", "--all", cwd=shop.path).out
    assert "1  z-caller  ◆   landed\n-  a-rename  ◆   waits   collides with z-caller" in text
    theirs, own = text.split("What you changed")
    assert ("prices.price('tea')" in theirs, "is new" in theirs) == (True, False)
    assert "price is gone" in own


@pytest.mark.slow
def test_the_hook_warns_of_a_waiting_branch_and_then_tells_what_has_landed(lab, shop):
    rename, caller = worktree(shop, "rename"), worktree(shop, "caller")
    rename.commit(RENAME, "Call it cost")
    caller.write(CALLER)
    answer = send(caller)
    assert ("decision" in answer, "rename and caller collide" in answer["systemMessage"]) == (
        False,
        True,
    )
    assert lab.handoff("land", "--squash", cwd=rename.path).code == 0
    assert all(each in send(caller)["reason"] for each in ("Call it cost", "price is gone"))

    rename.write({"prices.py": RENAME["prices.py"] + "\nMORE = 1\n"})
    assert send(rename) == {}
    caller.write(
        {"tests/test_offer.py": None, "prices.py": PRICES.replace("(name)", "(name, x=1)")}
    )
    assert "conflicts with main in prices.py" in send(caller, session_id="new")["reason"]


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["main", "--onto=main"], "cannot land on itself"),
        (["absent"], "no revision 'absent'"),
        (["bill.py"], "only commits land"),
        (["HEAD", "--onto=mian"], "main"),
        (["HEAD", "--push"], "no remote"),
        (["HEAD", "--all"], "no names"),
        (["HEAD", "--undo"], "the last landing"),
        (["HEAD", "--agent=nobody"], "unknown agent"),
    ],
)
def test_bad_usage_is_named(lab, shop, args, words):
    result = lab.handoff("land", *args, cwd=shop.path)
    assert (result.code, words in result.err) == (2, True), result


@pytest.mark.slow
def test_a_target_that_is_checked_out_nowhere_or_beside_a_bare_repository(lab, fleet):
    bare = Repo(lab, lab.folder / "bare.git")
    fleet.repo.git("clone", "--bare", ".", bare.path)
    agent = worktree(bare, "a")
    assert (fleet.land(cwd=agent.path).code, parts_of(bare, "main")) == (0, ["a"])
    main = worktree(bare, "main")
    assert fleet.land("c", cwd=agent.path).code == 0
    assert ((main.path / "c.part").exists(), main.git("status", "--short")) == (True, "")
