"""Each verdict of `audit`, on a real repository with a real test runner."""

import json
from textwrap import indent

import pytest
from lab import BILL, CONFIG, PRICES, TOTAL

TITLE, PRICE = "tests/test_bill.py::test_title", "tests/test_prices.py::test_price"
UNITS = CONFIG[: CONFIG.index("[[handoffs]]")] + '[units.data]\npaths = "data.py"\n'


def handoffs(**groups):
    """Each value is a list of integrated tests, or a producer, a consumer and such a list."""
    text = UNITS
    for name, group in groups.items():
        producer, consumer, tests = group if isinstance(group, tuple) else ("prices", "bill", group)
        text += f'[[handoffs]]\nid = "{name}"\nproducer = "{producer}"\nconsumer = "{consumer}"\n'
        text += f"integrated = {json.dumps(tests)}\n"
    return text


def audit(repo, *args):
    result = repo.lab.handoff("audit", "--format=json", *args, cwd=repo.path)
    return result, {each["id"]: each for each in result["handoffs"]}


def test_each_verdict_comes_with_advice_and_a_better_test(lab):
    config = handoffs(
        good=[TITLE, TOTAL],
        backwards=("bill", "prices", [TOTAL]),
        apart=[TITLE, PRICE],
        mocked=["tests/test_more.py::test_mocked"],
        only_producer=[PRICE],
        red=["tests/test_more.py::test_red"],
        misspelt=[TOTAL + "s"],
        constants=("data", "bill", [TOTAL]),
    )
    more = """
        import bill

        def test_mocked(monkeypatch):
            monkeypatch.setattr(bill, "price", len)
            assert bill.total(["tea"]) == 3

        def test_red():
            assert bill.total([]) == 1
        """
    repo = lab.shop({"handoff.toml": config, "tests/test_more.py": more, "data.py": "RATE = 1\n"})
    before = repo.contents()
    result, found = audit(repo)
    assert result.code == 1
    assert {name: each["verdict"] for name, each in found.items()} == {
        "good": "proven",
        "backwards": "proven",
        "apart": "side-by-side",
        "mocked": "blind-to-producer",
        "only_producer": "blind-to-consumer",
        "red": "failing",
        "misspelt": "failing",
        "constants": "unprovable",
    }
    assert found["good"]["tests"] == [TOTAL]
    assert found["good"]["warnings"] == []
    assert "against the declared direction" in found["backwards"]["warnings"][0]
    for name in ("apart", "mocked", "only_producer", "red", "misspelt"):
        assert found[name]["advice"]
        assert found[name]["suggestion"] == TOTAL
    assert found["constants"]["suggestion"] is None
    assert repo.contents() == before


def test_a_proven_project_exits_with_0(shop):
    result = shop.lab.handoff("audit", cwd=shop.path)
    assert result.code == 0, result
    assert "1 of 1 handoff proven" in result.out


@pytest.mark.slow
@pytest.mark.parametrize(
    "loading",
    [
        "TEA = price('tea')",
        "def late():\n    import early\n\n\nlate()",
        # No trace sees this call, so only the failure to load can show it.
        "import sys\n\nsys.settrace(None)\nTEA = price('tea')",
    ],
    ids=["at import", "in a nested import", "untraced"],
)
def test_a_test_that_merely_cannot_load_proves_nothing(lab, loading):
    repo = lab.shop(
        {
            "handoff.toml": handoffs(title=[TITLE]),
            "early.py": "import prices\n\nprices.price('tea')\n",
            "prices.py": PRICES + "\n\ndef names():\n    return ['tea']\n",
            "bill.py": f"{BILL}\n\n{loading}\n",
        }
    )
    assert audit(repo, "--budget=5")[1]["title"]["verdict"] == "blind-to-producer"


@pytest.mark.slow
def test_a_decorator_is_spared_and_its_wrapper_is_stubbed(lab):
    wrapper = "def wrapper(*args):\n    return function(*args).upper()\n"
    prices = f"def loud(function):\n{indent(wrapper, '    ')}    return wrapper\n"
    bill = "from prices import loud\n\n\n@loud\ndef title():\n    return 'bill'\n"
    test = "import bill\n\ndef test_title():\n    assert bill.title() == 'BILL'\n"
    repo = lab.repo(
        {
            "handoff.toml": handoffs(title=[TITLE]),
            "prices.py": prices,
            "bill.py": bill,
            "tests/test_bill.py": test,
        }
    )
    assert audit(repo)[1]["title"]["verdict"] == "proven"


@pytest.mark.slow
def test_a_test_that_comes_and_goes_is_flaky(lab):
    test = f"""
        import pathlib, bill

        def test_coin():
            counter = pathlib.Path("{lab.folder}/count")
            counter.write_text(counter.read_text() + "x" if counter.exists() else "")
            assert bill.total(["tea"]) and len(counter.read_text()) % 2 == 0
        """
    repo = lab.shop({"handoff.toml": handoffs(coin=["tests/test_coin.py"])})
    repo.write({"tests/test_coin.py": test})
    assert audit(repo, "--sandbox=off")[1]["coin"]["verdict"] == "flaky"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, [True, True, True]),
        ({"reference": {"prices.py": PRICES.replace("350", "1")}}, [False, True, False]),
        ({"base": {"prices.py": PRICES, "bill.py": BILL}}, [True, False, True]),
        (
            {"reference": {"prices.py": "from table import price\n", "table.py": PRICES}},
            [True, True, False],
        ),
    ],
    ids=["sound", "wrong reference", "solved base", "narrow paths"],
)
def test_a_task_is_checked_as_well(lab, changes, expected):
    result = lab.handoff("audit", lab.task(**changes).path, "--format=json")
    task = result["task"]
    assert [task["reference_passes"], task["base_fails"], task["paths_suffice"]] == expected
    assert result.code == (0 if all(expected) else 1)
    assert bool(task["problems"]) != all(expected)


def test_with_no_handoffs_there_is_nothing_to_audit(lab):
    result = lab.handoff("audit", cwd=lab.shop({"handoff.toml": UNITS}).path)
    assert result.code == 2
    assert "handoff init" in result.err


@pytest.mark.slow
def test_a_function_that_also_runs_at_import_is_stubbed_for_the_tests(lab):
    repo = lab.shop({"bill.py": BILL + "\n\nFEE = total(['tea'])\n"})
    assert audit(repo)[1]["cents"]["verdict"] == "proven"
