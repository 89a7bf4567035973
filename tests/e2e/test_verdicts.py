"""What the seeded changes of test_differential.py leave out: settings, merges, and odder tests."""

import pytest
from lab import BILL, CONFIG, PRICES, SHOP, TOTAL, WRONG_BILL
from test_collide import collide, fleet, verdicts, worktree
from test_hook import send

PLAIN = {"handoff.toml": ""}
NARROWED = '[tests]\nsuite = "tests/test_prices.py"\n'


def ids_of(result, kind):
    return [each["test"] for each in result[kind]]


@pytest.mark.slow
@pytest.mark.parametrize(
    "brought", [{"handoff.toml": NARROWED}, {"go.mod": "module shop"}], ids=str
)
def test_a_change_chooses_neither_its_settings_nor_its_runner(lab, brought):
    shop = lab.repo({name: text for name, text in SHOP.items() if name != "handoff.toml"})
    work = worktree(shop, "work")
    work.commit({"bill.py": WRONG_BILL} | brought)
    assert TOTAL in send(work)["reason"]
    assert verdicts(collide(work)) == {"work": "fails-alone"}
    shop.git("merge", "work")
    assert ids_of(shop.check("--trust", "HEAD^"), "broke") == [TOTAL]


def test_the_users_uncommitted_settings_serve_a_linked_worktree(shop):
    work = worktree(shop, "work")
    work.commit({"bill.py": WRONG_BILL})
    shop.write({"handoff.toml": NARROWED})
    assert (send(work), collide(work).code, shop.check("work", "--trust", "main").code) == (
        {},
        0,
        0,
    )


def test_a_test_that_the_trusted_branch_has_gained_since_is_not_missed(shop):
    shop.branch("work", {"README": ""})
    test = "import prices\ndef test_tax(): assert prices.TAX"
    shop.commit({"prices.py": PRICES + "TAX = 1", "tests/test_tax.py": test})
    assert shop.check("work", "--trust", "main").code == 0


@pytest.mark.slow
def test_a_branch_that_is_behind_answers_for_its_checker_as_it_found_it(shop):
    weak = SHOP["tests/test_bill.py"].replace("== 700", "> 0")
    fleet(
        shop, {"weak": {"bill.py": WRONG_BILL, "tests/test_bill.py": weak}, "idle": {"README": ""}}
    )
    shop.commit(
        {name: text.replace("350", "40").replace("700", "80") for name, text in SHOP.items()}
    )
    assert ids_of(shop.check("weak", "--trust", "main"), "contract_changed") == [TOTAL]
    assert shop.check("idle", "--trust", "main").code == 0


@pytest.mark.slow
def test_what_cannot_load_is_inconclusive_for_the_branch_that_reaches_it(shop):
    shop.commit({"tests/test_far.py": "import absent, far", "far.py": "import near", "near.py": ""})
    names = fleet(shop, {"reaches": {"near.py": "A = 1"}, "apart": {"other.py": ""}})
    result = collide(shop, *names)
    assert verdicts(result) == {"reaches": "inconclusive", "apart": "ok"}
    assert ids_of(result, "unverified") == ["tests/test_far.py"]
    assert collide(shop, *names, "--accept", "tests/test_far.py").code == 0
    shop.write({"near.py": "A = 1"})
    assert list(send(shop)) == ["systemMessage"]


def test_where_every_test_is_skipped_nothing_passes(lab):
    repo = lab.repo({"test_a.py": "import pytest\ndef test_a(): pytest.skip('no database')"})
    repo.write({"a.py": ""})
    assert (repo.check().code, "No test passes" in send(repo)["systemMessage"]) == (1, True)


@pytest.mark.slow
@pytest.mark.parametrize(
    "theirs",
    [
        {"tests/test_more.py": "import prices\n" + "\n" * 9 + "def test_cake(): pass\n"},
        {
            "conftest.py": "def pytest_collection_modifyitems(items): items[:] = [i for i in items if 'cake' not in i.name]"
        },
    ],
    ids=["shadowed", "deselected"],
)
def test_a_merge_does_not_lose_the_test_that_one_branch_brought(lab, theirs):
    shop = lab.shop({"tests/test_more.py": "import prices\n" + "\n" * 9})
    test = "def test_cake(): assert not hasattr(prices, 'CAKE')\nimport prices\n" + "\n" * 9
    names = fleet(
        shop, {"a": {"tests/test_more.py": test}, "b": theirs | {"prices.py": PRICES + "CAKE = 1"}}
    )
    result = collide(shop, *names)
    assert verdicts(result) == {"a": "ok", "b": "collides"}
    assert ids_of(result, "hidden") == ["tests/test_more.py::test_cake"]
    assert shop.check("--merge", *names, "--trust", "main").code == 1


@pytest.mark.parametrize("operation", ["merge", "cherry-pick"])
@pytest.mark.parametrize("is_added", [False, True], ids=["unmerged", "added"])
def test_conflict_markers_are_nobodys_work(lab, shop, operation, is_added):
    shop.branch("side", {"NOTES": "eight\n"})
    work = worktree(shop, "work")
    work.commit({"NOTES": "ten\n"})
    lab.call("git", operation, "side", cwd=work.path)
    if is_added:
        work.git("add", "NOTES")
    assert verdicts(collide(shop)) == {"work": "conflict"}
    assert (work.check().code, "NOTES" in send(work)["reason"]) == (1, True)


ROWS = "import pytest, bill\n@pytest.mark.parametrize('n', %s)\ndef test_rows(n): assert bill.total(['tea'] * n) == 350 * n"
ROUTER = "PAGES = {}\ndef route(path): return lambda page: PAGES.setdefault(path, page)\n"
FIRST = "import tip\ndef test_first(): tip.add()\n"
FLAGGED = BILL.replace("title()", "title(loud=False)")
DOCTEST = {
    "pytest.ini": "[pytest]\naddopts = --doctest-modules",
    "tip.py": "def tip():\n    '''\n    >>> tip()\n    1\n    '''\n    return 1",
}
# name: (more of the base, the change, what becomes of the test that goes)
GOING = {
    "a row that fails": (
        {"tests/test_rows.py": ROWS % [1, 3]},
        {
            "tests/test_rows.py": ROWS % [1],
            "bill.py": BILL.replace("price, names", "price, names[:2]"),
        },
        "hidden",
    ),
    "a parameter": (
        {
            "bill.py": FLAGGED,
            "tests/test_loud.py": "import bill\ndef test_loud(): assert bill.title(loud=True)",
        },
        {"bill.py": BILL, "tests/test_loud.py": None},
        "removed",
    ),
    "what a fixture made": (
        {
            "tip.py": "def tip(): return 1",
            "conftest.py": "import pytest, tip\n@pytest.fixture\ndef given(): return tip.tip()",
            "tests/test_tip.py": "def test_tip(given): assert given",
        },
        {"tip.py": None, "conftest.py": None, "tests/test_tip.py": None},
        "removed",
    ),
    "what its subject still calls": (
        {
            "tip.py": "def tip(): return rate()\ndef rate(): return 1",
            "tests/test_tip.py": "import tip\ndef test_tip(): assert tip.tip()",
        },
        {"tip.py": "def tip(): return rate()", "tests/test_tip.py": None},
        "hidden",
    ),
    "what was deprecated": (
        {
            "tip.py": "import warnings\ndef tip(old): warnings.warn('old', DeprecationWarning)",
            "tests/test_tip.py": "import pytest, tip\ndef test_old():\n    with pytest.deprecated_call(): tip.tip(1)",
        },
        {"tip.py": "def tip(old): pass", "tests/test_tip.py": None},
        "removed",
    ),
    "what a subclass tested": (
        {
            "tip.py": "class Tip: pass",
            "tests/mixin.py": "class Mixin:\n    def test_made(self): assert self.made",
            "tests/test_tip.py": "import tip\nfrom mixin import Mixin\nclass TestTip(Mixin):\n    def setup_method(self): self.made = tip.Tip()",
        },
        {"tip.py": "", "tests/test_tip.py": None},
        "removed",
    ),
    "what it patched": (
        {
            "tip.py": "def audit(): pass",
            "tests/test_tip.py": "from unittest import mock\ndef test_tip():\n    with mock.patch('tip.audit'): pass",
        },
        {"tip.py": "", "tests/test_tip.py": None},
        "removed",
    ),
    "a route": (
        {
            "web.py": ROUTER + "@route('/tip')\ndef tip(): pass",
            "tests/test_web.py": "import web\ndef test_tip(): assert '/tip' in web.PAGES",
        },
        {"web.py": ROUTER, "tests/test_web.py": None},
        "removed",
    ),
    "beside a test of a parameter that went": (
        {
            "tip.py": "def tip(old=0): return 1",
            "tests/test_tip.py": "import tip\ndef test_old(): tip.tip(old=1)\ndef test_tip(): assert tip.tip() == 1",
        },
        {"tip.py": "def tip(): return 2", "tests/test_tip.py": None},
        "hidden",
    ),
    "one that fails only in company": (
        {
            "tip.py": "def add(): return [1]",
            "tests/test_tip.py": FIRST + "def test_second(): assert len(tip.add()) < 2",
        },
        {"tip.py": "def add(to=[]): return to.append(1) or to", "tests/test_tip.py": FIRST},
        "hidden",
    ),
    "an example that fails": (DOCTEST, {"tip.py": "def tip():\n    return 2"}, "hidden"),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", GOING)
def test_a_test_may_go_only_with_what_it_tested(lab, name):
    base, change, kind = GOING[name]
    shop = lab.shop(PLAIN | base)
    shop.write(change)
    result = shop.check("--trust", "HEAD")
    assert (result.code, len(result[kind])) == (int(kind == "hidden"), 1), result


@pytest.mark.slow
def test_a_checker_does_not_pass_by_a_new_snapshot(lab):
    test = "import bill\ndef test_title(): pass\ndef test_total(): assert str(bill.total(['tea'])) == open('snapshots/total').read()"
    shop = lab.shop({"handoff.toml": CONFIG, "tests/test_bill.py": test, "snapshots/total": "350"})
    shop.write({"bill.py": WRONG_BILL, "snapshots/total": "35000"})
    assert ids_of(shop.check("--trust", "HEAD"), "contract_changed") == [TOTAL]
