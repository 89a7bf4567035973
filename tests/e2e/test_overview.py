"""`handoff` with no command, and the groups of the help."""

import re

import pytest
from lab import PRICES, PROGRAM, SHOP, write_files


def look(lab, folder, code=0):
    """What it sees, by label, and the commands that it suggests."""
    result = lab.handoff(cwd=folder)
    assert (result.code, result.err) == (code, ""), result
    seen, suggested = result.out.split("Next:\n")
    steps = [line.rsplit("  # ", 1)[0].strip() for line in suggested.splitlines()]
    assert 1 <= len(steps) <= 3
    return re.sub(" +", " ", seen), steps


def add_worktree(repo, name, files):
    repo.branch(name, files)
    repo.git("worktree", "add", f"../{name}", name)
    return repo.path.parent / name


def test_it_tells_the_tests_and_the_work_but_runs_and_writes_nothing(lab):
    trap = f"open({str(lab.folder / 'ran')!r}, 'w')"
    repo = lab.shop({"conftest.py": trap, "CLAUDE.md": ""})
    first = add_worktree(repo, "first", {"a.txt": "a"})
    write_files(first, {"draft.txt": "d"})
    repo.git("worktree", "add", "../idle")
    repo.branch("loose", {"b.txt": "b"})
    before = repo.contents()

    seen, steps = look(lab, repo.path / "tests")
    for line in (
        "Branch main: nothing uncommitted",
        "-m pytest",
        "Settings handoff.toml, with 1 handoff",
        "Hook not installed",
        "first (../../first): 1 commit ahead of main, 1 uncommitted file\n 1 with nothing new",
        "Also ahead loose\n",
    ):
        assert line in seen
    assert steps == ["handoff collide", "handoff land --all", "handoff hook install claude"]
    assert look(lab, first)[1][:2] == ["handoff check --trust main", "handoff land"]
    assert repo.contents() == before
    assert not (lab.folder / "ran").exists()


@pytest.mark.slow
def test_its_advice_can_be_followed_to_a_landing_and_back(lab):
    repo = lab.shop({"CLAUDE.md": ""})
    add_worktree(repo, "first", {"a.txt": "a"})
    repo.branch("it's;$odd", {"b.txt": "b"})

    def follow(steps):
        env = {"PATH": f"{PROGRAM.parent}:{lab.env['PATH']}"}
        for step in steps:
            assert lab.call("sh", "-c", step, cwd=repo.path, env=env).code == 0, step

    follow(look(lab, repo.path)[1])
    seen, steps = look(lab, repo.path)
    assert "Hook claude" in seen
    assert "Landed first (can be undone)" in seen
    assert (steps[1].startswith("handoff collide '"), steps[2]) == (True, "handoff land --undo")
    follow(steps)
    assert "Landed" not in look(lab, repo.path)[0]

    follow(["handoff land first"])
    repo.commit({"later.txt": ""})
    assert "Landed" not in look(lab, repo.path)[0]


def test_with_no_checkout_it_says_where_to_go(lab, shop):
    seen, steps = look(lab, lab.home)
    assert "is not in one" in seen
    assert "handoff demo" in steps
    assert "Branch" in lab.handoff("-C", shop.path).out
    assert look(lab, shop.path / ".git")[1] == [f"handoff -C {shop.path}"]
    shop.git("clone", "--bare", ".", "../bare.git")
    assert look(lab, lab.folder / "bare.git")[1] == ["git worktree add DIR"]


def test_before_the_first_commit_and_without_tests_it_says_what_is_missing(lab):
    lab.call("git", "init", "new")
    seen, steps = look(lab, lab.folder / "new")
    assert "main: no commit yet" in seen
    assert "Tests none found" in seen
    assert '[tests]\n command = "make test"' in seen
    assert steps[0] == "handoff doctor"
    write_files(lab.folder / "new", SHOP)
    seen, steps = look(lab, lab.folder / "new")
    assert ("5 uncommitted files" in seen, steps) == (True, ["handoff check"])


@pytest.mark.parametrize(
    ("path", "text", "code", "told"),
    [
        ("handoff.toml", "[tests]\ncomand = 'x'\n", 2, "comand"),
        ("handoff.toml", "[tests", 2, "handoff.toml"),
        (".git/handoff/landings.json", "{", 0, "landings.json"),
    ],
)
def test_a_damaged_file_is_named_and_the_rest_is_still_told(lab, shop, path, text, code, told):
    add_worktree(shop, "first", {"a.txt": "a"})
    shop.write({path: text})
    seen, _ = look(lab, shop.path, code)
    assert told in seen
    assert "1 commit ahead of main" in seen


def test_a_conflict_comes_first_and_a_detached_head_is_named(lab, shop):
    shop.branch("other", {"prices.py": PRICES + "# theirs\n"})
    shop.commit({"prices.py": PRICES + "# ours\n"})
    shop.git("switch", "--detach")
    assert "a detached HEAD" in look(lab, shop.path)[0]
    lab.call("git", "merge", "other", cwd=shop.path)
    seen, steps = look(lab, shop.path)
    assert ("unresolved conflicts" in seen, steps) == (True, ["git status"])


def test_many_branches_are_counted_and_not_all_listed(lab, shop):
    shop.branch("b", {"b.txt": "b"})
    for number in range(19):
        shop.git("branch", f"b{number}", "b")
    seen, steps = look(lab, shop.path)
    assert "and 12 more" in seen
    assert len(steps[0].split()) == 5


def test_the_help_and_the_manual_page_have_the_same_groups(lab):
    groups = re.findall(r"^(To .*):\n((?:  .*\n)+)", lab.handoff("--help").out, re.MULTILINE)
    sections = lab.handoff("--man-page").out.split("\n.SH ")
    assert len(groups) == 4
    for title, rows in groups:
        (section,) = [each for each in sections if title.upper() in each.split("\n")[0]]
        listed = re.findall(r"^  (\w+)", rows, re.MULTILINE)
        assert re.findall(r"^\.SS \\&handoff (\w+)", section, re.MULTILINE) == listed
