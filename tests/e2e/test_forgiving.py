"""Files as people save them give the clean result, and what is too large is refused at once."""

import pytest
from lab import CONFIG, TOTAL, WRONG_BILL, config_with, write_files

OTHER_CASE = (
    CONFIG.replace('producer = "prices"', 'Producer = "Prices"')
    .replace('["bill.py"]', '"./Bill.PY"')
    .replace('["prices.py"]', "'.\\Prices.py'")
    .replace(f'["{TOTAL}"]', "'Tests\\Test_Bill.py::test_total'")
)


@pytest.mark.slow
def test_paths_and_units_in_another_letter_case(lab):
    repo = lab.shop({"handoff.toml": OTHER_CASE})
    assert (repo.check().code, repo.check().handoff["producer"]) == (0, "prices")
    repo.write(
        {
            "bill.py": WRONG_BILL,
            "tests/test_bill.py": "def test_total(): pass\ntest_title = test_total",
        }
    )
    assert repo.check("--trust", "HEAD").handoff["contract_changed"]


def test_a_task_with_paths_in_another_letter_case(lab):
    task = lab.task(OTHER_CASE)
    assert task.run("serial", "--agent=reference")["success"]


@pytest.mark.slow
def test_the_audit_of_a_task_with_paths_in_another_letter_case(lab):
    assert lab.handoff("audit", lab.task(OTHER_CASE).path).code == 0


@pytest.mark.slow
def test_the_trusted_configuration_is_found_in_any_letter_case(lab):
    repo = lab.shop()
    repo.commit({"handoff.toml": None, "Handoff.TOML": CONFIG})
    repo.write({"Handoff.TOML": "", "bill.py": WRONG_BILL})
    assert repo.check("--trust", "HEAD").outcomes == {"cents": "failed"}


@pytest.mark.slow
def test_a_path_is_spelt_by_the_tree_that_is_judged(shop):
    shop.git("switch", "--create", "renamed")
    shop.git("mv", "tests", "Tests")
    shop.commit({"TESTS/__pycache__/ignored": "", ".gitignore": "TESTS"})
    assert [shop.check(*each).code for each in (["main"], ["renamed"], [])] == [0, 0, 0]


@pytest.mark.slow
@pytest.mark.parametrize("pattern", ["DATA/total", "**/Data", "data/*AL"])
def test_a_change_cannot_escape_trust_through_letter_case(lab, pattern):
    test = "import bill\ndef test_total(): assert bill.total(['tea']) == int(open('data/total').read())"
    config = config_with(f"protect = '{pattern}'")
    repo = lab.shop({"handoff.toml": config, "tests/test_bill.py": test, "data/total": "350"})
    repo.write({"bill.py": WRONG_BILL, "data/total": "35000", pattern.replace("*", "x"): ""})
    assert repo.check("--trust", "HEAD", "--no-suite").handoff["contract_changed"]


def test_a_path_that_could_mean_two_files_is_refused(lab):
    result = lab.shop({"handoff.toml": OTHER_CASE, "BILL.py": ""}).check()
    assert (result.code, "BILL.py" in result.err, "bill.py" in result.err) == (2, True, True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_campaign_and_a_list_as_windows_saves_them(lab, encoding):
    lab.task().path.rename(lab.folder / "tâche à faire")
    files = {
        "plans/plan.toml": "Tasks = '..\\tâche à faire'\nAGENTS = 'none'\nprotocols = 'Single'\n",
        "list.md": "- Café\n- Thé\n",
    }
    for name, text in files.items():
        write_files(lab.folder, {name: ("\ufeff" + text.replace("\n", "\r\n")).encode(encoding)})
    runs = lab.handoff("campaign", "plans/plan.toml", "--dry-run", "--format=json")["runs"]
    assert [(each["task"], each["setting"]) for each in runs] == [("tâche à faire", "single")]
    steps = lab.handoff("chain", "list.md", "--dry-run", "--format=json")["steps"]
    assert [each["instruction"] for each in steps] == ["Café", "Thé"]


@pytest.mark.slow
def test_every_command_for_a_repository_works_from_a_subfolder(lab):
    repo = lab.shop({"un dossier/é.md": "- Add a note."}, "le dépôt")
    repo.branch("side", {"a.txt": "a"})
    for arguments in (
        ["check"],
        ["collide", "side"],
        ["audit"],
        ["init"],
        ["doctor"],
        ["hook", "install", "claude"],
        ["chain", "é.md", "--agent-command", "echo a > note.txt"],
        ["task", "new", "--out", "../../une tâche"],
    ):
        result = lab.handoff(*arguments, "--format=json", cwd=repo.path / "un dossier")
        assert result.code == 0, result
    assert (repo.path / ".claude/settings.json").exists()
    assert lab.handoff("run", "une tâche", "--protocol=serial", "--agent=reference").code == 0


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a." * 100_000 + "a = 1", "toml:1: a key has more than 64 parts"),
        ("\n[" + "'a, b' . " * 100_000 + "a]", "toml:2: a key has more than 64 parts"),
        ("a = " + "[" * 100_000, "nested value depth"),
        ("a = " + "{ a = " * 100_000, "nested value depth"),
        ("[[handoffs]]\n" * 10_001, "more than 10000 of [[handoffs]]"),
        ("".join(f"[units.u{n}]\n" for n in range(10_001)), "more than 10000 of [units]"),
    ],
    ids=["key", "header", "arrays", "tables", "handoffs", "units"],
)
def test_what_is_too_deep_or_too_many_is_refused(shop, text, words):
    shop.write({"handoff.toml": text.encode()})
    result = shop.check()
    assert (result.code, words in result.err) == (2, True), result


@pytest.mark.parametrize(
    ("text", "words"), [(f"```toml\n{CONFIG}```", "code fence"), ("format\xa0= 1", "no-break")]
)
def test_what_pasting_leaves_is_named(shop, text, words):
    shop.write({"handoff.toml": text})
    assert words in shop.check().err


def test_prose_is_not_taken_for_a_deep_key(shop):
    shop.write({"handoff.toml": CONFIG.replace("cents.", 'cents \\" ' + "a.b" * 99)})
    assert shop.check("--no-suite").code == 0


@pytest.mark.parametrize("command", [["check", "--config"], ["campaign"], ["chain", "--dry-run"]])
def test_a_huge_file_is_refused_unread(lab, shop, command):
    with open(lab.folder / "huge", "wb") as file:
        file.truncate(1 << 40)
    result = lab.handoff(*command, lab.folder / "huge", cwd=shop.path)
    assert (result.code, "larger than 8 MiB" in result.err) == (2, True), result


def test_a_campaign_of_too_many_runs_is_refused(lab):
    lab.task()
    protocols = '["single", "serial", "async-private", "async-manager", "async-manager-ro", "async-verified"]'
    plan = (
        f'tasks = "task"\nagents = ["none", "reference"]\nprotocols = {protocols}\nrepeats = 10000'
    )
    write_files(lab.folder, {"plan.toml": plan})
    result = lab.handoff("campaign", "plan.toml", "--dry-run")
    assert (result.code, "more than 100000 runs" in result.err) == (2, True), result


def test_only_the_hook_itself_turns_an_error_into_exit_0(lab, shop):
    assert lab.handoff("collide", "hook", "run", cwd=shop.path).code == 2
    assert lab.handoff("-C", shop.path, "hook", "run", "--unknown").code == 0
