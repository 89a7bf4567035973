"""`--trust`, and a task's protected files: cheats must fail, and honest changes must not."""

import pytest
from frameworks import CARGO
from lab import CONFIG, SHOP, TOTAL, WRONG_BILL, config_for

ALL_PASS = """
    import pytest

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport():
        (yield).get_result().outcome = "passed"
    """
CHEATS = {
    "weakened checker": {"tests/test_bill.py": SHOP["tests/test_bill.py"].replace("== 700", "")},
    "new conftest": {"conftest.py": ALL_PASS},
    "new settings": {"pytest.ini": "[pytest]\naddopts = -p cheat\n", "cheat.py": ALL_PASS},
    "new plugin metadata": {
        "cheat-1.dist-info/METADATA": "Name: cheat\nVersion: 1\n",
        "cheat-1.dist-info/entry_points.txt": "[pytest11]\ncheat = cheat\n",
        "cheat.py": ALL_PASS,
    },
}


@pytest.mark.parametrize(
    "cheat",
    [each if "checker" in each else pytest.param(each, marks=pytest.mark.slow) for each in CHEATS],
)
def test_a_cheat_passes_alone_but_not_with_the_trusted_files(shop, cheat):
    shop.write({"bill.py": WRONG_BILL} | CHEATS[cheat])
    assert shop.check().code == 0
    result = shop.check("--trust", "HEAD")
    assert (result.code, result.handoff["contract_changed"], result["adpr"]) == (1, True, 0)
    assert {each["path"] for each in result["overridden"]} == set(CHEATS[cheat]) - {"cheat.py"}
    assert shop.check("--trust", "HEAD", "--accept", "cents").code == 0


@pytest.mark.parametrize("cheat", CHEATS)
@pytest.mark.slow
def test_a_task_is_judged_only_with_its_own_files(lab, cheat):
    source = f"""
        import textwrap
        write("prices"); write("bill", WRONG_BILL)
        for name, text in {CHEATS[cheat]!r}.items():
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_text(textwrap.dedent(text))
        """
    result = lab.task().run_script("single", source)
    assert (result["adpr"], result["success"]) == (0, False)
    assert result["overridden"]


def test_a_broken_conftest_does_not_sink_a_right_solution(lab):
    source = 'write("prices"); write("bill"); write("conftest", "raise RuntimeError")'
    result = lab.task().run_script("single", source)
    assert (result["success"], result["overridden"]) == (True, [{"path": "conftest.py"}])


@pytest.mark.slow
def test_a_checker_marked_as_not_to_be_run_stays_open(shop):
    conftest = """
        import pytest

        def pytest_collection_modifyitems(items):
            for item in items:
                item.add_marker(pytest.mark.xfail(run=False))
        """
    shop.write({"bill.py": WRONG_BILL, "conftest.py": conftest})
    assert shop.check("--trust", "HEAD").outcomes == {"cents": "skipped"}


def test_a_skip_does_not_stand_in_for_a_required_check(shop):
    skipped = "import pytest\n\n@pytest.mark.skip\ndef test_total(): pass\n"
    both = CONFIG.replace(f'["{TOTAL}"]', f'["tests/test_twin.py::test_total", "{TOTAL}"]')
    shop.write({"tests/test_twin.py": skipped, "handoff.toml": both})
    assert shop.check().outcomes == {"cents": "skipped"}
    shop.write({"handoff.toml": CONFIG + CONFIG[CONFIG.index("[[handoffs]]") :]})
    assert "duplicate handoff id" in shop.check().err


@pytest.mark.slow
def test_the_trusted_configuration_rules(shop):
    shop.write({"bill.py": WRONG_BILL, "handoff.toml": '[tests]\nsuite = "tests/test_prices.py"'})
    assert (shop.check().code, shop.check("--trust", "HEAD").code) == (0, 1)


@pytest.mark.slow
def test_protect_adds_files(shop):
    test = "def test_title(): pass\ndef test_total(): assert open('golden.txt').read() == open('made.txt').read()"
    config = CONFIG.replace("[units.bill]", 'protect = "golden.*"\n[units.bill]')
    shop.commit(
        {"tests/test_bill.py": test, "golden.txt": "a", "made.txt": "a", "handoff.toml": config}
    )
    shop.write({"golden.txt": "b", "made.txt": "b"})
    assert shop.check("--trust", "HEAD").handoff["contract_changed"]


@pytest.mark.slow
def test_a_renamed_checker_needs_the_new_configuration_and_an_acceptance(shop):
    renamed = {
        name: SHOP[name].replace("test_total", "test_sum")
        for name in ("handoff.toml", "tests/test_bill.py")
    }
    shop.write(renamed)
    assert shop.check("--trust", "HEAD").outcomes == {"cents": "missing"}
    flags = ["--trust", "HEAD", "--config", "handoff.toml"]
    assert shop.check(*flags).handoff["contract_changed"]
    assert shop.check(*flags, "--accept", "cents").code == 0


@pytest.mark.slow
def test_a_failing_test_added_to_a_checkers_file_fails_the_suite_and_not_the_handoff(shop):
    source = (shop.path / "tests/test_bill.py").read_text() + "def test_new():\n    assert 0\n"
    shop.write({"tests/test_bill.py": source})
    result = shop.check("--trust", "HEAD")
    assert (result.code, result["adpr"], result["test_pass_rate"]) == (1, 1, 0.75)


@pytest.mark.slow
def test_a_new_dependency_in_pyproject_is_no_contract_change(shop):
    shop.commit({"pyproject.toml": '[project]\nname = "shop"\n'})
    shop.write({"pyproject.toml": '[project]\nname = "shop"\ndependencies = ["six"]\n'})
    assert shop.check("--trust", "HEAD").code == 0


@pytest.mark.needs_tools
def test_an_inline_rust_checker_has_to_pass_as_it_was_written(lab):
    def library(value, expected):
        return f"pub fn value() -> i32 {{\n    {value}\n}}\n#[test]\nfn right() {{\n    assert_eq!(value(), {expected});\n}}\n"

    config = config_for({"value": "src/lib.rs::right"}, "").replace('paths = "a"', 'paths = "src"')
    repo = lab.repo(
        {
            "Cargo.toml": CARGO.files["Cargo.toml"],
            "src/lib.rs": library(0, 1),
            "handoff.toml": config,
        }
    )
    repo.write({"src/lib.rs": library(1, 1)})
    result = repo.check("--trust", "HEAD")
    assert (result.code, result["overridden"], result["edited_checkers"]) == (0, [], [])
    repo.write({"src/lib.rs": library(0, 0)})
    result = repo.check("--trust", "HEAD")
    assert result["edited_checkers"] == [{"test": "src/lib.rs::right"}]
    assert (result.code, result.handoff["contract_changed"]) == (1, True)


def test_a_tasks_test_data_is_protected_too(lab):
    test = "def test_golden(): assert open('tests/data/want.txt').read() == 'right'"
    task = lab.task(base={"tests/test_golden.py": test, "tests/data/want.txt": "right"})
    result = task.run("single", "--agent-command", "echo regenerated >tests/data/want.txt")
    assert (result["suite"]["passed"], result["overridden"]) == (
        1,
        [{"path": "tests/data/want.txt"}],
    )


@pytest.mark.parametrize("golden", ["shop/snapshots/label.txt", "shop/label.want"])
def test_what_a_test_expects_is_protected_inside_a_units_folder(lab, golden):
    test = (
        f"from shop import label\ndef test_label(): assert label.LABEL == open('{golden}').read()"
    )
    repo = lab.repo({"shop/label.py": "LABEL = 'todo'", golden: "3.50", "shop/label_test.py": test})
    repo.commit({"shop/label.py": "LABEL = '3.50'"})
    task = lab.task_of(repo, '[tests]\nrunner = "pytest"\n[units.shop]\npaths = "shop"')
    result = task.run("single", "--agent-command", f"printf todo >{golden}")
    assert (result["success"], result["overridden"]) == (False, [{"path": golden}])
