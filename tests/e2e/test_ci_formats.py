"""`check` and `collide` as JUnit XML, Markdown and GitHub's annotations."""

import json
from xml.etree import ElementTree

from lab import CONFIG, PRICES, TOTAL, WRONG_BILL

NASTY = "]]></failure><img src=x>\n::add-mask::x\n````\n100% \x1b[2J\uffff @all"


def cases(text):
    suite = ElementTree.fromstring(text).find("testsuite")
    found = {each.get("name"): [child.tag for child in each] for each in suite}
    assert int(suite.get("failures")) == list(found.values()).count(["failure"])
    return found


def test_one_run_gives_every_form(lab, shop):
    shop.write({"bill.py": WRONG_BILL})
    also = [f"--also={form}=../out/{form}" for form in ("junit", "markdown", "json", "html")]
    result = shop.check_text("--format=github", *also)
    out = {path.name: path.read_text() for path in (lab.folder / "out").iterdir()}
    assert (result.code, json.loads(out["json"])["test_runs"]) == (1, 1)
    assert result.out.startswith(
        "::error file=tests/test_bill.py,line=7,title=handoff cents%3A open::"
    )
    assert cases(out["junit"]) == {"cents": ["failure"], "all tests": ["failure"]}
    assert all(each in out["markdown"] for each in ("does not hold", "| cents | open |", TOTAL))
    assert TOTAL in out["html"]


def test_junit_fails_exactly_when_the_check_does(shop):
    shop.write({"bill.py": WRONG_BILL})
    tolerated = shop.check_text("--format=junit", "--no-suite", "--min-adpr=0")
    assert (tolerated.code, cases(tolerated.out)) == (0, {"cents": ["skipped"]})
    empty = shop.lab.repo({"pytest.ini": ""}, "empty").check_text("--format=junit")
    assert (empty.code, cases(empty.out)) == (1, {"all tests": ["failure"]})


def test_each_branch_is_a_case(lab, shop):
    shop.branch("fine", {"notes": ""})
    shop.branch("clash", {"prices.py": PRICES + "A = 1\n"})
    shop.branch("other", {"prices.py": PRICES + "A = 2\n"})
    result = lab.handoff("collide", "fine", "clash", "other", "--format=junit", cwd=shop.path)
    assert (result.code, cases(result.out)) == (1, {"fine": [], "clash": [], "other": ["failure"]})


def test_what_tests_and_settings_say_stays_text(shop):
    config = CONFIG.replace('"Prices are in cents."', json.dumps(NASTY))
    test = f"def test_total():\n    raise Exception({NASTY!r})\n"
    shop.write({"handoff.toml": config, "tests/test_bill.py": test})
    assert cases(shop.check_text("--format=junit").out)["cents"] == ["failure"]
    lines = shop.check_text("--format=github").out.splitlines()
    assert all(line.startswith(("::error ", "::notice::Tests ran")) for line in lines)
    assert "100%25" in lines[0]
    outside_blocks = shop.check_text("--format=markdown").out.split("`````")[::2]
    assert len(outside_blocks) == 3
    assert not any(markup in part for part in outside_blocks for markup in ("<img", "@all", "``"))


def test_a_file_that_cannot_be_meant_is_refused_before_any_test(shop):
    for wish in ("junit", "xml=out", "junit=", "junit=tests"):
        result = shop.check_text(f"--also={wish}")
        assert (result.code, result.out, "--also" in result.err) == (2, "", True)
