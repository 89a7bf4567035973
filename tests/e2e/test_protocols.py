"""Each protocol's rules, shown with scripted agents."""

import json

import pytest
from lab import CONFIG, PRICES, statuses

PROTOCOLS = {
    "single": 1,
    "serial": 3,
    "async-private": 3,
    "async-manager-ro": 3,
    "async-manager": 3,
    "async-verified": 3,
}

# The consumer gets it right only if it can see the producer's work.
BY_SIGHT = """
    if unit == "prices":
        write("prices")
    if unit == "bill":
        write("bill", None if "350" in Path("prices.py").read_text() else WRONG_BILL)
    """
SHARED_FILE = CONFIG.replace('["bill.py"]', '["bill.py", "notes"]').replace(
    '["prices.py"]', '["prices.py", "notes"]'
)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_the_reference_solves_a_task_and_doing_nothing_does_not(lab, protocol):
    task = lab.task()
    solved = task.run(protocol, "--agent", "reference")
    assert (solved.code, solved["status"], solved["success"], solved["adpr"]) == (
        0,
        "valid",
        True,
        1,
    )
    assert (len(solved["checkpoints"]), solved["tokens"], solved["scripted"]) == (
        PROTOCOLS[protocol],
        None,
        True,
    )
    idle = task.run(protocol, "--agent", "none")
    assert (idle.code, idle["success"], idle["adpr"], idle["reference_pass_rate"]) == (
        0,
        False,
        0,
        0,
    )


@pytest.mark.slow
def test_a_serial_consumer_sees_its_producers_work_and_an_async_one_does_not(lab):
    task = lab.task()
    serial = task.run_script("serial", BY_SIGHT)
    assert (serial.handoff["states"], serial["drs"]) == (["100", "111", "111"], 0.5)
    assert "prices, round 1: merged" in task.prompt("specialist-bill-1")
    assert "Prices are in cents." in task.prompt("specialist-bill-1")

    private = task.run_script("async-private", BY_SIGHT)
    assert (private.handoff["states"], private["drs"]) == (["100", "110", "110"], 1)
    assert "merged" not in task.prompt("specialist-bill-1")


def test_async_specialists_really_run_at_once(lab):
    source = f"""
        Path("{lab.folder}", unit).touch()
        while not all(Path("{lab.folder}", name).exists() for name in RIGHT):
            time.sleep(0.01)
        write(unit)
        """
    result = lab.task().run_script("async-private", source, "--sandbox", "off", "--deadline", "60")
    assert result["success"]


@pytest.mark.parametrize(
    ("protocol", "trespass", "path"),
    [
        ("serial", "write('bill')", "bill.py"),
        ("async-private", "os.remove('tests/test_bill.py')", "tests/test_bill.py"),
        ("async-manager", "write('extra', 'x'); sh('git add -A; git commit -m Work')", "extra.py"),
        (
            "async-verified",
            "os.remove('prices.py'); os.symlink('bill.py', 'prices.py')",
            "prices.py",
        ),
    ],
)
@pytest.mark.slow
def test_an_out_of_scope_edit_is_rejected(lab, protocol, trespass, path):
    result = lab.task().run_script(
        protocol, f"if unit == 'prices' and number == 1:\n write('prices'); {trespass}"
    )
    (first,) = [each for each in result["integrations"] if each["turn"] == "specialist-prices-1"]
    assert (first["status"], first["paths"]) == ("scope_rejected", [path])
    assert result.handoff["states"][0] == "000"


@pytest.mark.slow
def test_scratch_files_are_archived_and_do_not_sink_an_artifact(lab):
    task = lab.task()
    result = task.run_script(
        "serial", "write(unit); write('scratch', 'mine'); sh('python -m pytest'); os.mkfifo('pipe')"
    )
    assert result["success"]
    bundle = task.bundle()
    assert bundle.git("show", "scratch/specialist-bill-1:scratch.py") == "mine"
    assert "scratch.py" not in bundle.git("ls-tree", "-r", "main")


@pytest.mark.parametrize(
    "mishap",
    [
        "Path('.git/index.lock').touch(); print(sh('git commit -am Work'))",
        "sh('rm -rf .git')",
        "os.chmod(unit + '.py', 0)",
    ],
)
@pytest.mark.slow
def test_work_is_saved_whatever_happened_to_the_repository(lab, mishap):
    assert lab.task().run_script("serial", f"write(unit); {mishap}; sys.exit(1)")["success"]


@pytest.mark.slow
def test_twenty_workspaces_at_once(lab):
    units = "".join(f'[units."u/{n}"]\npaths = "f{n}.py"\n' for n in range(20))
    result = lab.task(config=units).run(
        "async-private", "--agent-command", 'echo 1 >"f${HANDOFF_UNIT#u/}.py"'
    )
    assert [status for _, status in statuses(result)] == ["merged"] * 20


def test_bytes_arrive_as_they_were_left(lab):
    files = {
        "notes/binary": bytes(range(256)),
        "notes/crlf.txt": b"a\r\nb\r\n",
        "notes/cut.txt": b"no newline",
    }
    task = lab.task(
        SHARED_FILE, base={".gitattributes": "*.txt text=auto\n", "notes/crlf.txt": "a\n"}
    )
    source = f"write(unit)\nfor name, content in {files!r}.items():\n if unit == 'bill': Path(name).write_bytes(content)"
    assert task.run_script("serial", source)["success"]
    bundle = task.bundle()
    for name, content in files.items():
        (lab.folder / "blob").write_bytes(content)
        assert bundle.git("rev-parse", f"main:{name}") == bundle.git(
            "hash-object", lab.folder / "blob"
        )


def test_a_patch_that_does_not_apply_is_an_error_and_not_an_empty_change(lab):
    task = lab.task(extra='patches = ["cut.patch"]')
    (task.path / "cut.patch").write_text(task.repo.git("diff", "main~1", "main"))
    result = task.run("single", "--agent", "none")
    assert (result.code, "does not apply" in result.err) == (2, True)
    (task.path / "cut.patch").write_text(task.repo.git("diff", "main~1", "main") + "\n")
    assert task.run("single", "--agent", "none")["success"]


@pytest.mark.slow
def test_a_conflict_is_dropped_without_a_manager_and_retried_with_one(lab):
    source = """
        if role == "specialist" and number == 1:
            write(unit); Path("notes").write_text(unit)
        elif role == "specialist":
            assert "- notes" in prompt and Path("notes").read_text() == unit
            sh("git merge integrated"); Path("notes").write_text("both")
        """
    task = lab.task(SHARED_FILE)
    assert statuses(task.run_script("async-private", source)) == [
        ("specialist-prices-1", "merged"),
        ("specialist-bill-1", "conflict"),
    ]
    result = task.run_script("async-manager-ro", source)
    assert [status for _, status in statuses(result)] == ["merged", "conflict", "merged"]
    assert (result["success"], task.bundle().git("show", "main:notes")) == (True, "both")


def test_a_rejected_specialist_is_retried_once_with_its_files_unchanged(lab):
    source = """
        if unit == "prices" and number == 1:
            write("prices"); write("bill")
        if unit == "prices" and number == 2:
            sh("git checkout bill.py")
        """
    result = lab.task().run_script("async-manager-ro", source)
    assert sorted(statuses(result)) == [
        ("specialist-bill-1", "no_change"),
        ("specialist-bill-2", "no_change"),
        ("specialist-prices-1", "scope_rejected"),
        ("specialist-prices-2", "merged"),
    ]
    assert (len(result["checkpoints"]), result.handoff["states"][-1]) == (5, "100")


@pytest.mark.slow
def test_a_read_only_managers_edits_never_land_and_it_sees_no_checker_results(lab):
    task = lab.task()
    result = task.run_script(
        "async-manager-ro",
        BY_SIGHT + 'if role == "manager": write("bill"); sh("git commit -am Fix")',
    )
    assert result.handoff["states"][-1] == "110"
    managers = [turn for turn in result["turns"] if turn["role"] == "manager"]
    assert [turn["phase"] for turn in managers] == ["plan", "assign", "assign", "assign", "review"]
    assert all(turn["files"] == ["bill.py"] for turn in managers)
    assert not any("test_total" in task.prompt(turn["name"]) for turn in managers)


@pytest.mark.parametrize(
    ("units", "followed"),
    [(["bill", "prices"], True), (["bill"], False), (["bill", "bill"], False)],
)
@pytest.mark.slow
def test_a_plan_is_followed_only_if_it_names_each_unit_once(lab, units, followed):
    plan = json.dumps(
        {"assign": [{"unit": unit, "instruction": "Mind the {braces}"} for unit in units]}
    )
    task = lab.task()
    task.run_script(
        "async-manager-ro",
        f"if phase == 'plan': print('{{\"assign\": []}} then {{', {plan!r})\nif unit: write(unit)",
    )
    assert ("Mind the {braces}" in task.prompt("specialist-bill-1")) == followed


@pytest.mark.slow
def test_a_reassigned_specialist_starts_from_the_integrated_tree(lab):
    source = """
    if phase == "assign" and "prices, round 1" in prompt:
        print('{"assign": [{"unit": "bill", "instruction": "Look again"}, {"unit": "nobody"}]}')
    """
    task = lab.task()
    result = task.run_script("async-manager-ro", BY_SIGHT + source)
    assert (result["success"], len(result["checkpoints"])) == (True, 4)
    assert "Look again" in task.prompt("specialist-bill-2")


def repairing(action):
    return BY_SIGHT + f"if phase == 'repair' and 'Both sides work alone' in prompt: {action}"


def test_a_managers_repair_lands_and_is_a_checkpoint(lab):
    task = lab.task()
    result = task.run_script(
        "async-manager", repairing("assert '70000 == 700' in prompt; write('bill')")
    )
    assert (statuses(result)[-1][1], result.handoff["states"][1:]) == (
        "accepted",
        ["110", "111", "111"],
    )


@pytest.mark.parametrize(
    ("action", "status"),
    [
        ("write('bill'); write('tests/test_bill', 'pass')", "scope_rejected"),
        ("write('bill', 'syntax error')", "validation_rejected"),
        ("write('bill'); sys.exit(1)", "execution_error"),
    ],
)
@pytest.mark.slow
def test_an_unsound_repair_is_refused(lab, action, status):
    result = lab.task().run_script("async-manager", repairing(action))
    assert (statuses(result)[-1][1], len(result["checkpoints"]), result["adpr"]) == (status, 3, 0)


@pytest.mark.slow
def test_a_repair_that_regresses_a_handoff_is_refused(lab):
    source = "if unit: write(unit)\nif phase == 'repair' and 'is closed' in prompt: write('bill', WRONG_BILL)"
    result = lab.task().run_script("async-manager", source)
    last = result["integrations"][-1]
    assert (last["status"], "regresses cents" in last["detail"], result["success"]) == (
        "validation_rejected",
        True,
        True,
    )


@pytest.mark.slow
def test_repairs_are_bounded_and_one_that_completes_a_unit_cancels_its_retry(lab):
    task = lab.task(CONFIG + "[budget]\nrepairs = 1\n")
    result = task.run_script(
        "async-manager", "if phase == 'repair': write('prices'); write('bill')"
    )
    assert [status for _, status in statuses(result)] == ["no_change", "accepted"] + [
        "no_change",
        "budget_exhausted",
    ] * 2


@pytest.mark.slow
def test_the_verifier_tells_the_consumer_what_changed_and_what_fails(lab):
    task = lab.task()
    result = task.run_script("async-verified", BY_SIGHT)
    assert (result["success"], result.handoff["states"][1:]) == (True, ["110", "111", "111"])
    assert [turn["role"] for turn in result["turns"]] == ["specialist"] * 3
    notice = task.prompt("specialist-bill-2")
    for words in ("+" + PRICES.splitlines()[1], "tests/test_bill.py::test_total", "70000 == 700"):
        assert words in notice


@pytest.mark.slow
def test_the_verifier_turns_to_a_failing_producer_first_and_stops_after_one_round_each(lab):
    result = lab.task().run_script(
        "async-verified", "write(unit, RIGHT[unit].replace('350', str(number)) + f'# {number}')"
    )
    assert [turn["name"] for turn in result["turns"] if turn["round"] > 1] == [
        "specialist-prices-2",
        "specialist-bill-2",
    ]
    assert result["adpr"] == 0


def test_the_verifier_spends_no_round_while_the_other_side_is_at_work(lab):
    task = lab.task(
        CONFIG.replace('upstream = ["tests/test_prices.py"]', 'upstream = ["tests/test_bill.py"]')
    )
    source = f"""
        while unit == "bill" and "prices: merged" not in Path("{lab.folder}/run-1/journal.jsonl").read_text():
            time.sleep(0.01)
        write(unit)
        """
    result = task.run_script("async-verified", source, "--sandbox", "off", "--deadline", "60")
    assert (result["success"], len(result["turns"])) == (True, 2)
