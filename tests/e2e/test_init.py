"""`init` and `task new`, from a project with no configuration."""

import os
import tomllib

import pytest
from lab import BILL, PRICES, ROOT, SHOP, TOTAL
from languages import SHOPS

BARE_SHOP = {name: text for name, text in SHOP.items() if name != "handoff.toml"}
TAX = "from prices import price\n\n\ndef tax(name):\n    return price(name) // 5\n"


def init(repo, *args):
    return repo.lab.handoff("init", "--format=json", *args, cwd=repo.path)


def config_of(repo):
    return tomllib.loads((repo.path / "handoff.toml").read_text(encoding="utf-8-sig"))


def pairs(items):
    return [(each["producer"], each["consumer"]) for each in items]


def solves(lab, task, agent):
    lab.runs += 1
    arguments = ["--protocol=serial", "--agent", agent, "--out", f"run-{lab.runs}", "--format=json"]
    result = lab.handoff("run", task, *arguments)
    assert result.code == 0, result
    return result["success"]


@pytest.mark.slow
def test_it_writes_proven_handoffs_and_lists_the_unguarded(lab):
    repo = lab.repo(BARE_SHOP | {"tax.py": TAX, "docs/conf.py": "def setup():\n    return 1\n"})
    result = init(repo)
    assert result.code == 0, result
    assert "units stubbed" in result.err
    config = config_of(repo)
    assert list(config["units"]) == ["bill", "prices", "tax"]
    assert config["handoffs"] == [
        {
            "id": "prices-to-bill",
            "producer": "prices",
            "consumer": "bill",
            "contract": "bill uses price",
            "upstream": ["tests/test_prices.py::test_price"],
            "downstream": ["tests/test_bill.py::test_title"],
            "integrated": [TOTAL],
        }
    ]
    assert pairs(result["unguarded"]) == [("prices", "tax")]
    assert "prices -> tax" in (repo.path / "handoff.toml").read_text()
    assert lab.handoff("audit", cwd=repo.path).code == 0

    before = repo.contents()
    assert init(repo)["written"] is False
    assert repo.contents() == before
    repo.write({"prices.py": PRICES.replace("350", "3.5")})
    assert repo.check().outcomes == {"prices-to-bill": "failed"}


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_it_only_adds_to_a_file_that_exists(lab, encoding):
    mine = '# Mine.\r\n[units.Bill]\r\npaths = "bill.py"  # é\r\n[units.Prices]\r\npaths = "./prices.py"'
    repo = lab.repo(BARE_SHOP | {"tax.py": TAX, "handoff.toml": mine.encode(encoding)})
    result = init(repo)
    text = (repo.path / "handoff.toml").read_bytes().decode("utf-8-sig")
    assert text.startswith(mine if encoding != "utf-16" else mine.replace("\r", ""))
    assert pairs(config_of(repo)["handoffs"]) == [("Prices", "Bill")]
    assert "In no unit: tax.py" in result["notes"]


@pytest.mark.slow
def test_a_file_that_cannot_be_extended_is_left_alone(lab):
    mine = 'handoffs = []\n[units]\nbill.paths = "bill.py"\nprices.paths = "prices.py"\n'
    repo = lab.repo(BARE_SHOP | {"handoff.toml": mine})
    result = init(repo)
    assert result.code == 2
    assert TOTAL in result.err
    assert (repo.path / "handoff.toml").read_text() == mine


@pytest.mark.slow
def test_codeowners_give_the_units_and_calls_give_what_imports_hide(lab):
    test = """
        import front.bill, back.prices

        def test_total():
            assert front.bill.total(back.prices.price) == 700
        """
    repo = lab.repo(
        {
            ".github/CODEOWNERS": "* @acme/all\n/src/front/ @acme/Web  # them\nback/ ann@acme.org\n",
            "src/front/bill.py": "def total(price):\n    return 2 * price('tea')\n",
            "src/back/prices.py": PRICES,
            "tests/test_it.py": test,
            "__main__.py": "",  # a namesake of the module that pytest runs as
        }
    )
    result = init(repo, "--dry-run")
    assert result["units"] == [
        {"name": "ann", "paths": ["src/back"]},
        {"name": "web", "paths": ["src/front"]},
    ]
    assert pairs(result["handoffs"]) == [("ann", "web")]
    assert not (repo.path / "handoff.toml").exists()


@pytest.mark.slow
def test_a_test_that_passes_only_in_company_is_not_picked(lab):
    test = """
        import bill
        seen = []

        def test_a():
            seen.append(1)

        def test_b():
            assert seen and bill.total(["tea"]) == 350
        """
    repo = lab.repo(BARE_SHOP | {"tests/test_order.py": test})
    assert init(repo)["handoffs"][0]["integrated"] == [TOTAL]


@pytest.mark.slow
def test_a_suite_that_outlasts_the_budget_is_sampled_and_nothing_is_called_unguarded(lab):
    slow = "import pytest, time\n\n@pytest.mark.parametrize('n', range(900))\ndef test_slow(n):\n    time.sleep(1)\n"
    result = init(lab.repo(BARE_SHOP | {"tax.py": TAX, "tests/test_z.py": slow}), "--budget=20")
    assert pairs(result["handoffs"]) == [("prices", "bill")]
    assert result["unguarded"] == []
    assert pairs(result["undecided"]) == [("prices", "tax")]


def test_with_no_passing_test_nothing_is_written(lab):
    repo = lab.repo(BARE_SHOP | {"prices.py": "import absent\n"})
    result = init(repo)
    assert result.code == 3
    assert "absent" in result.err
    assert not (repo.path / "handoff.toml").exists()


@pytest.mark.slow
def test_a_repository_becomes_a_task(lab):
    prices = 'def load():\n    return {"tea": 350}\n\n\nTABLE = load()\n\n\ndef price(name):  # noqa\n    """In cents."""\n    # a hint\n    return TABLE[name]\n'
    timed = "import pytest, time, bill\n\n@pytest.mark.parametrize('now', [time.time()])\ndef test_now(now):\n    assert bill.title()\n\ndef test_red():\n    assert 0\n"
    repo = lab.repo(BARE_SHOP | {"prices.py": prices, "tests/test_timed.py": timed})
    before = repo.contents()
    result = lab.handoff("task", "new", "repo", "--out", "my task", "--format=json")
    assert result.code == 0, result
    assert (result["stubs"], result["spared"]) == (3, ["load"])
    assert repo.contents() == before
    assert lab.handoff("audit", "my task").code == 0
    assert solves(lab, "my task", "reference")
    assert not solves(lab, "my task", "none")

    repo.git("apply", lab.folder / "my task/stubs.patch")
    stub = 'raise NotImplementedError("Not implemented: price (prices.py)")'
    assert (repo.path / "prices.py").read_text() == prices.replace(
        "# a hint\n    return TABLE[name]", stub
    )
    assert lab.handoff("task", "new", "repo", "--out", "my task").code == 2


@pytest.mark.slow
def test_a_commit_becomes_a_task(lab):
    repo = lab.repo(BARE_SHOP)
    change = {
        "prices.py": PRICES + "\n\ndef rate():\n    return 2\n",
        "bill.py": BILL + "\n\ndef taxed():\n    from prices import rate\n    return 5 * rate()\n",
        "tests/test_tax.py": "import bill\n\ndef test_taxed():\n    assert bill.taxed() == 10\n",
        "tests/logo.bin": b"\0\1\2",
        "NEWS": "Tax.\n",
    }
    repo.commit(change, "Add tax")
    result = lab.handoff("task", "new", "--commit=HEAD", "--out=../task", "-C", "repo")
    assert result.code == 0, result
    task = tomllib.loads((lab.folder / "task/handoff.toml").read_text())
    assert task["task"]["instruction"] == "Add tax"
    assert [unit["paths"] for unit in task["units"].values()] == [
        ["bill.py", "NEWS"],
        ["prices.py"],
    ]
    assert task["handoffs"][0]["integrated"] == ["tests/test_tax.py::test_taxed"]
    assert solves(lab, "task", "reference")
    assert not solves(lab, "task", "none")

    repo.commit({"bill.py": change["bill.py"] + "# No test sees this.\n"})
    result = lab.handoff("task", "new", "HEAD", "--out=../idle", "-C", "repo")
    assert result.code == 1
    assert "already passes" in result.out
    assert not (lab.folder / "idle").exists()


@pytest.mark.needs_tools
@pytest.mark.parametrize("language", SHOPS)
def test_each_language_is_stubbed_so_that_it_still_builds(lab, language):
    repo = lab.repo(SHOPS[language])
    if "package.json" in SHOPS[language]:
        (repo.path / "node_modules").symlink_to(ROOT / "tests/tools/node_modules")
    if language == "java":
        lab.env["MAVEN_OPTS"] = f"-Dmaven.repo.local={lab.home}/.m2/repository"
        assert (
            lab.call("mvn", "-q", "-B", "test", cwd=repo.path, env=os.environ | lab.env).code == 0
        )
    result = lab.handoff("task", "new", "repo", "--out=task", "--format=json")
    assert result.code == 0, result
    assert result["notes"] == []
    assert not {"price", "total"} & set(result["spared"])
    assert pairs(result["handoffs"]) == [("prices", "bill")]
    for group, test in {"upstream": "price", "downstream": "footer", "integrated": "total"}.items():
        (selector,) = result["handoffs"][0][group]
        assert test in selector.rsplit(":", 1)[1].lower()

    repo.git("apply", lab.folder / "task/stubs.patch")
    assert "Price is in cents." in repo.git("grep", "cents")
    assert "otal (" in repo.git("grep", "Not implemented")


@pytest.mark.slow
def test_a_test_that_uses_both_sides_apart_guards_nothing(lab):
    """The consumer's function has the name of the producer's, in a package named like a folder of samples."""
    files = {
        "sampler/prices.py": "def total():\n    return 1\n\ndef label():\n    return 'p'\n",
        "sampler/bill.py": "from . import prices\n\ndef total():\n    return prices.total()\n\ndef label():\n    return 'b'\n",
        "test_it.py": "from sampler import bill, prices\n\ndef test_it():\n    assert bill.label() != prices.label()\n",
    }
    repo = lab.repo(files)
    result = init(repo)
    assert (result["handoffs"], pairs(result["unguarded"])) == ([], [("prices", "bill")])
    with (repo.path / "handoff.toml").open("a") as file:
        file.write(
            '[[handoffs]]\nid = "a"\nproducer = "prices"\nconsumer = "bill"\nintegrated = "test_it.py"\n'
        )
    assert "none runs what bill takes from prices" in lab.handoff("audit", cwd=repo.path).out


@pytest.mark.needs_tools
def test_a_commit_whose_test_lies_in_its_source_makes_no_task(lab):
    repo = lab.repo(SHOPS["rust"])
    bill = (repo.path / "src/bill.rs").read_text()
    repo.commit({"src/bill.rs": bill + "pub fn one() -> u32 { 1 }\n#[test]\nfn new() { one(); }\n"})
    result = lab.handoff("task", "new", "HEAD", "--out=../task", "-C", "repo")
    assert result.code == 1
    assert "src/bill.rs::new lies in a source file" in result.out


@pytest.mark.slow
def test_nothing_is_called_unguarded_while_tests_cannot_load(lab):
    repo = lab.shop({"handoff.toml": "", "tests/test_bill.py": "import not_installed"})
    result = lab.handoff("init", "--format=json", cwd=repo.path)
    assert (result["unguarded"], len(result["undecided"])) == ([], 1)
    assert "not_installed" in result["notes"][0]
