"""`handoff collide`, on real branches and worktrees."""

import shlex
import shutil
import threading

import pytest
from lab import PRICES, Repo

# A branch that renames `price`, and one that adds a new caller of it.
RENAME = {
    "prices.py": PRICES.replace("def price(name)", "def cost(name, tax=0)"),
    "bill.py": "from prices import cost\ndef title(): return 'Bill'\ndef total(names): return sum(map(cost, names))",
    "tests/test_prices.py": "from prices import cost\ndef test_price(): assert cost('tea') == 350",
}
CALLER = {"tests/test_offer.py": "import prices\ndef test_offer(): assert prices.price('tea') > 0"}


def collide(repo, *args):
    return repo.lab.handoff("collide", *args, "--format=json", cwd=repo.path)


def fleet(repo, branches):
    for name, files in branches.items():
        repo.branch(name, files)
    return list(branches)


def verdicts(result):
    return {each["name"]: each["verdict"] for each in result["branches"]}


def worktree(repo, name, *args):
    added = Repo(repo.lab, repo.lab.folder / name)
    repo.git("worktree", "add", *args, added.path)
    return added


@pytest.mark.slow
def test_a_collision_gets_a_notice_that_can_be_acted_on(lab, shop):
    result = collide(shop, *fleet(shop, {"rename": RENAME, "other": {"a": ""}, "caller": CALLER}))
    assert (result.code, result["landable"]) == (1, ["rename", "other"])
    assert verdicts(result) == {"rename": "ok", "other": "ok", "caller": "collides"}
    assert [each["alone"] for each in result["branches"]] == [None] * 3
    (collision,) = result["collisions"]
    assert (collision["branches"], collision["tests"]) == (
        ["rename", "caller"],
        ["tests/test_offer.py::test_offer"],
    )
    for words in (
        "price is gone; it was `def price(name)`",
        "+def cost(name, tax=0):",
        "has no attribute 'price'",
    ):
        assert words in collision["notice"]

    again = lab.handoff(
        *shlex.split(collision["notice"].splitlines()[-1].split(": ")[1])[1:], cwd=shop.path
    )
    assert (again.code, "Tell caller:" in again.out, "1 of 2 can land" in again.out) == (
        1,
        True,
        True,
    )


@pytest.mark.parametrize(("extra", "suites"), [({}, 2), ({"rename": RENAME, "caller": CALLER}, 3)])
@pytest.mark.slow
def test_twenty_branches_cost_two_suites_or_three_with_a_collision(shop, extra, suites):
    clean = {f"b{n}": {f"f{n}": ""} for n in range(20 - len(extra))}
    result = collide(shop, *sorted(fleet(shop, clean | extra), key=lambda name: name[-1]))
    assert (result["suite_runs"], len(result["landable"])) == (suites, 22 - suites)
    assert result["test_runs"] <= (40 if extra else 2)


@pytest.mark.slow
def test_worktrees_are_taken_as_they_are(shop):
    dirty = worktree(shop, "dirty")
    dirty.write(RENAME)
    detached = worktree(shop, "feature")
    detached.git("switch", "--detach")
    detached.commit({"committed": ""})
    detached.write(CALLER)
    worktree(shop, "idle")
    result = collide(shop)
    found = {each["name"]: (each["detached"], each["uncommitted"]) for each in result["branches"]}
    assert found == {"dirty": (False, sorted(RENAME)), "feature": (True, list(CALLER))}
    assert (len(result["collisions"]), "idle is left out" in result["notes"][0]) == (1, True)

    by_name = collide(shop, "dirty", "feature")
    assert by_name.code == 0
    assert ["has work beyond" in note for note in by_name["notes"]] == [True, True]


def test_conflicts_come_first_and_patch_files_work(lab, shop):
    names = fleet(
        shop,
        {"one": {"note": "1"}, "two": {"note": "2"}, "old": {"moved": "old"}, "caller": CALLER},
    )
    (lab.folder / "caller.patch").write_text(shop.git("diff", "main", names.pop()) + "\n")
    shop.commit({"moved": "new"})
    result = collide(shop, *names, "../caller.patch")
    assert result["conflicts"] == [
        {"branches": ["one", "two"], "paths": ["note"]},
        {"branches": ["main", "old"], "paths": ["moved"]},
    ]
    assert list(verdicts(result).values()) == ["ok", "conflict", "conflict", "ok"]


@pytest.mark.slow
def test_alone_already_red_and_three_together_are_told_apart(shop):
    crowd = "import glob\ndef test_crowd(): assert len(glob.glob('*.guest')) < 3\ndef test_red(): assert 0"
    shop.commit({"tests/test_crowd.py": crowd})
    branches = {name: {f"{name}.guest": ""} for name in "abc"} | {
        "bad": {"tests/test_bad.py": "def test_bad(): assert 0"}
    }
    result = collide(shop, *fleet(shop, branches))
    assert verdicts(result) == {"a": "ok", "b": "ok", "c": "collides", "bad": "fails-alone"}
    assert [each["branches"] for each in result["collisions"]] == [["a", "b", "c"]]
    assert [each["test"] for each in result["already_failing"]] == ["tests/test_crowd.py::test_red"]
    (alone,) = collide(shop, "bad")["branches"]
    assert (alone["verdict"], alone["alone"], alone["failing"][0]["test"]) == (
        "fails-alone",
        False,
        "tests/test_bad.py::test_bad",
    )


@pytest.mark.slow
def test_each_finds_the_branch_that_needs_a_partner(shop):
    early = {"tests/test_early.py": "import prices\ndef test_early(): assert prices.cost('tea')"}
    names = fleet(shop, {"early": early, "other": {"a": ""}, "rename": RENAME})
    assert set(verdicts(collide(shop, *names)).values()) == {"ok"}
    result = collide(shop, *names, "--each")
    assert [(each["verdict"], each["alone"]) for each in result["branches"]] == [
        ("needs-partner", False),
        ("ok", True),
        ("ok", True),
    ]
    assert (result.code, result["branches"][0]["because_of"]) == (0, ["rename"])


@pytest.mark.slow
def test_a_flake_blames_nobody(lab, shop):
    flaky = f"""
        import pathlib

        def test_flaky():
            seen = pathlib.Path("{lab.folder}/seen")
            if pathlib.Path("a").exists() and pathlib.Path("b").exists() and not seen.exists():
                seen.touch()
                assert 0
        """
    shop.commit({"tests/test_flaky.py": flaky})
    result = collide(shop, *fleet(shop, {"a": {"a": ""}, "b": {"b": ""}}), "--sandbox=off")
    assert (result.code, result["collisions"]) == (0, [])
    assert [(each["test"], each["failed"]) for each in result["flaky"]] == [
        ("tests/test_flaky.py::test_flaky", 1)
    ]


@pytest.mark.slow
def test_disjoint_files_collide_and_a_moved_base_is_tested_again(shop):
    unique = "import glob\ndef test_unique():\n    numbers = [n[:3] for n in glob.glob('*.sql')]\n    assert len(numbers) == len(set(numbers))"
    shop.commit({"tests/test_unique.py": unique})
    fleet(shop, {"a": {"002_a.sql": ""}, "b": {"002_b.sql": ""}})
    assert collide(shop, "b").code == 0
    shop.git("merge", "a")
    assert verdicts(collide(shop, "b")) == {"b": "fails-alone"}


def test_the_only_write_is_a_new_branch_with_the_tested_tree(shop):
    agent = worktree(shop, "agent")
    agent.write({"new.txt": "uncommitted", "id_rsa": "never added"})
    agent.git("add", "new.txt")
    worktree(shop, "second").commit(CALLER)
    for name in ("main", "agent", "agent/x", "HEAD", "not a name"):
        assert collide(shop, "--branch", name).code == 2
    result = collide(shop, "--branch", "ready")
    assert shop.git("rev-parse", "ready^{tree}") == result["landable_tree"]
    assert (shop.git("show", "ready:new.txt"), shop.git("status", "--short")) == ("uncommitted", "")
    assert "id_rsa" not in shop.git("ls-tree", "ready")
    assert "id_rsa" in result["notes"][0]
    shop.git("fsck", "--strict")
    shop.git("merge", "--ff-only", "ready")


@pytest.mark.slow
def test_a_vanished_test_is_reported_and_a_vanished_checker_fails(shop):
    names = fleet(
        shop, {"stale": {"tests/test_prices.py": None}, "worse": {"tests/test_bill.py": None}}
    )
    shop.commit({"tests/test_more.py": "def test_more(): pass"})
    result = collide(shop, *names)
    assert verdicts(result) == {"stale": "ok", "worse": "fails-alone"}
    assert {"test": "tests/test_prices.py::test_price", "branches": ["stale"]} in result["vanished"]


@pytest.mark.slow
def test_a_merge_drivers_own_output_is_what_is_tested(shop):
    shop.git("config", "merge.lossy.driver", "sed -i /import/d %A")
    shop.commit({".gitattributes": "bill.py merge=lossy"})
    bill = (shop.path / "bill.py").read_text()
    result = collide(
        shop, *fleet(shop, {"a": {"bill.py": bill + "A = 1"}, "b": {"bill.py": bill + "B = 1"}})
    )
    assert (result["conflicts"], len(result["collisions"])) == ([], 1)
    assert "merge.lossy.driver" in result["notes"][0]


@pytest.mark.slow
def test_nothing_of_the_users_changes_even_while_agents_commit(lab, shop):
    agents = [worktree(shop, name) for name in ("rename", "caller")]
    for agent, files in zip(agents, (RENAME, CALLER), strict=True):
        agent.write(files)
    before = [repo.contents() for repo in (shop, *agents)]
    assert len(collide(shop)["collisions"]) == 1
    assert [repo.contents() for repo in (shop, *agents)] == before

    over, commits = threading.Event(), []

    def work():
        while not over.wait(0.02):
            commits.append(agents[0].commit({f"busy{len(commits)}": ""}))

    thread = threading.Thread(target=work)
    thread.start()
    result = collide(shop)
    over.set()
    thread.join()
    assert len(result["collisions"]) == 1
    assert shop.git("rev-list", "--reverse", "main..rename").split() == commits
    assert (shop.git("fsck", "--unreachable"), agents[1].contents()) == ("", before[2])


def test_a_suite_in_which_nothing_passes_lands_nothing(shop):
    shop.commit({"conftest.py": "import absent"})
    assert collide(shop, *fleet(shop, {"a": {"a": ""}})).code == 3


@pytest.mark.slow
def test_interference_is_narrower_than_a_collision(shop):
    old_test = "import glob\ndef test_few(): assert len(glob.glob('*.guest')) < 2"
    shop.commit({"tests/test_few.py": old_test})
    caller = {
        "offer.py": "",
        "tests/test_offer.py": "import prices, offer\ndef test_offer(): prices.price('tea')",
    }
    branches = {"rename": RENAME | {"r.guest": ""}, "caller": caller, "guest": {"g.guest": ""}}
    result = collide(shop, *fleet(shop, branches), "--pairs")
    assert [each["branches"] for each in result["collisions"]] == [
        ["rename", "caller"],
        ["rename", "guest"],
    ]
    study = result["interference"]
    assert [each["tests"] for each in study["pairs"]] == [[], ["tests/test_few.py::test_few"], []]
    assert study["rate"] == 1 / 3


@pytest.mark.slow
def test_mine_finds_independent_changes_in_history(shop):
    start = shop.commit(
        {"tests/test_few.py": "import glob\ndef test_few(): assert len(glob.glob('guest*')) < 2"}
    )
    first = shop.commit({"guest1.py": "A = 1"})
    shop.commit({"README": "no source"})
    second = shop.commit({"guest2.py": "B = 1"})
    shop.commit({"guest2.py": "B = 2"})
    study = collide(shop, "--mine", f"{start}..HEAD")["interference"]
    assert study["candidates"] == 3
    assert study["pairs"] == [
        {"branches": [first, second], "tests": ["tests/test_few.py::test_few"]}
    ]


@pytest.mark.parametrize(
    ("args", "words"),
    [
        ([], "Name the branches"),
        (["absent"], "no revision 'absent'"),
        (["bill.py"], "does not apply"),
        (["--mine=HEAD"], "a range"),
    ],
)
def test_bad_usage_is_named(shop, args, words):
    result = collide(shop, *args)
    assert (result.code, words in result.err) == (2, True), result


RANDOM_ID = "import pytest, uuid, prices\n@pytest.mark.parametrize('k', [uuid.uuid4().hex])\ndef test_it(k): assert not hasattr(prices, 'BAD')"


@pytest.mark.parametrize(
    "base",
    [
        {
            "api/test_old.py": "import absent",
            "api/test_a.py": "def test_a(): pass",
            "api/conftest.py": "import prices\nassert not hasattr(prices, 'BAD')",
        },
        {"tests/test_random.py": RANDOM_ID},
    ],
    ids=["behind an old load failure", "with a random id"],
)
@pytest.mark.slow
def test_no_new_failure_is_explained_away(shop, base):
    shop.commit(base)
    result = collide(shop, *fleet(shop, {"bad": {"prices.py": PRICES + "BAD = 1"}}))
    assert (verdicts(result), result["flaky"], result["vanished"]) == (
        {"bad": "fails-alone"},
        [],
        [],
    )


@pytest.mark.slow
def test_what_a_branch_skips_or_brings_to_light_is_reported(shop):
    shop.commit({"tests/test_old.py": "import absent"})
    files = {
        "tests/test_old.py": "def test_new(): assert 0",
        "tests/test_prices.py": "import pytest\ndef test_price(): pytest.skip()",
    }
    result = collide(shop, *fleet(shop, {"a": files}))
    assert result["vanished"] == [{"test": "tests/test_prices.py::test_price", "branches": ["a"]}]
    assert "tests/test_old.py::test_new" in [each["test"] for each in result["new_failing"]]


@pytest.mark.slow
def test_two_that_need_each_other_land_whatever_their_order(shop):
    shop.commit(
        {
            "tests/test_same.py": "import os\ndef test_same(): assert os.path.exists('a') == os.path.exists('b') and not os.path.exists('c')"
        }
    )
    result = collide(shop, *fleet(shop, {name: {name: ""} for name in "cab"}))
    assert verdicts(result)["c"] == "fails-alone"
    assert result["landable"] == ["a", "b"]


def test_no_worktree_is_lost_whatever_state_it_is_in(lab, shop):
    bare = Repo(lab, lab.folder / "bare.git")
    shop.git("clone", "--bare", shop.path, bare.path)
    trees = {name: worktree(bare, name) for name in ("gone", "merging", "orphan", "rebasing")}
    bare.git("worktree", "add", lab.folder / "main", "main")
    main = Repo(lab, lab.folder / "main")
    for name, tree in trees.items():
        tree.commit({name: ""})
    main.commit({"new": "main"})
    shutil.rmtree(trees["gone"].path)
    trees["merging"].git("merge", "--no-commit", "main")
    trees["merging"].write({"new": "edited"})
    trees["orphan"].git("switch", "--orphan", "pages")
    trees["orphan"].commit({"index.html": ""})
    tip = trees["rebasing"].commit({"second": ""})
    lab.call("git", "rebase", "--exec", "false", "HEAD~2", cwd=trees["rebasing"].path)

    result = collide(main)
    assert (result["base"], sorted(result["landable"])) == (
        main.git("rev-parse", "HEAD"),
        ["gone", "merging", "rebasing"],
    )
    assert tip in [each["commit"] for each in result["branches"]]
    assert len(result.notes) == 3
