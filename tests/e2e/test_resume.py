"""`--resume`: a killed or invalid run goes on, and pays for nothing twice."""

import fcntl
import os
import pty
import random
import subprocess
import time

import pytest
from endpoint import Raw, Say
from lab import BILL, PRICES, WRONG_BILL, processes_with, wait_until


def edit(path, text):
    return Say(call=("edit", {"path": path, "new": text}))


def scripted_model(task):
    """`bill` guesses wrong and finishes after `prices`; the manager then repairs it."""

    def model(request):
        if request.tool_results:
            return Say("Done.")
        if "Your unit: prices" in request.text:
            return edit("prices.py", PRICES)
        if "Your unit: bill" in request.text:
            wait_until(
                lambda: any(each["turn"]["unit"] == "prices" for each in task.events("artifact"))
            )
            return edit("bill.py", WRONG_BILL)
        return edit("bill.py", BILL) if "Both sides work alone" in request.text else Say("Fine.")

    return model


def outcome(result):
    keys = [
        "status",
        "success",
        "adpr",
        "drs",
        "test_pass_rate",
        "checkpoints",
        "handoffs",
        "integrations",
        "suite",
    ]
    turns = sorted(
        (turn["name"], turn["phase"], turn["commit"], turn["stop_reason"])
        for turn in result["turns"]
    )
    return {key: result[key] for key in keys} | {"turns": turns}


@pytest.mark.parametrize("seeds", [range(10), range(10, 20)], ids=str)
@pytest.mark.slow
def test_sigkill_at_any_moment_then_resume_gives_the_uninterrupted_result(lab, endpoint, seeds):
    task = lab.task()
    endpoint.model = scripted_model(task)
    flags = ["--agent", "builtin", *endpoint.flags]
    whole = task.run("async-manager", *flags)
    assert whole.handoff["states"] == ["100", "110", "111", "111"]
    length = len((task.out / "journal.jsonl").read_text().splitlines())

    for seed in seeds:
        # A moment is a number of events and a short delay, so that any speed of machine covers the run.
        chance = random.Random(seed)
        events = chance.randrange(length)
        process = lab.start(*task.arguments("async-manager", *flags))
        journal = task.out / "journal.jsonl"
        wait_until(
            lambda file=journal, count=events: (
                count == 0 or (file.exists() and file.read_text().count("\n") >= count)
            )
        )
        time.sleep(chance.uniform(0, 0.1))
        process.kill()
        process.wait()
        wait_until(lambda: not processes_with(str(task.out)))
        finished = {each["turn"]["name"] for each in task.events("artifact")}
        paid = len(task.events("model_call"))

        resumed = task.run("async-manager", *flags, "--resume")
        assert outcome(resumed) == outcome(whole), f"seed {seed}"
        calls = task.events("model_call")
        assert not finished & {each["turn"]["name"] for each in calls[paid:]}
        assert resumed["tokens"]["input"] == 1000 * len(calls)


def test_an_invalid_run_goes_on_with_its_files_and_what_is_left_of_its_budget(lab, endpoint):
    task = lab.task()
    flags = ["--agent", "builtin", *endpoint.flags]
    endpoint.play(edit("prices.py", PRICES), Raw(503))
    assert task.run("single", *flags, "--max-responses", "3", "--retries", "0").code == 3

    with (task.out / "journal.jsonl").open("a") as journal:
        journal.write('{"format": 1, "event": "model_c')
    endpoint.play(edit("bill.py", BILL))
    result = task.run("single", *flags, "--max-responses", "50", "--resume")
    assert (result["success"], result["calls"], result["turns"][0]["stop_reason"]) == (
        True,
        3,
        "responses",
    )
    assert result["tokens"] == {"input": 3000, "output": 21}


def test_one_run_is_never_resumed_twice_at_once(lab):
    task = lab.task()
    task.run("single", "--agent-command", "absent")
    with (task.out / "unfinished/lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "another process" in task.run("single", "--agent-command", "absent", "--resume").err


def test_a_damaged_journal_is_named_and_left_alone(lab):
    task = lab.task()
    task.run("single", "--agent-command", "absent")
    journal = task.out / "journal.jsonl"
    damaged = journal.read_text().replace('"base":', '"base"')
    journal.write_text(damaged)
    result = task.run("single", "--agent-command", "absent", "--resume")
    assert (result.code, "journal.jsonl:2" in result.err, journal.read_text()) == (2, True, damaged)


@pytest.mark.slow
def test_a_terminal_gets_a_live_view_of_agents_tokens_and_handoffs(lab, endpoint):
    task = lab.task()
    endpoint.model = scripted_model(task)
    arguments = task.arguments("async-manager", "--agent", "builtin", *endpoint.flags)
    ours, theirs = pty.openpty()
    process = subprocess.Popen(
        [*lab.launcher, *arguments],
        stdout=subprocess.DEVNULL,
        stderr=theirs,
        env=lab.env | {"NO_COLOR": "1"},
    )
    os.close(theirs)
    screen = b""
    with pytest.raises(OSError, match="Input/output"):  # noqa: PT012 - how a terminal says that it is closed
        while True:
            screen += os.read(ours, 65536)
    os.close(ours)
    assert process.wait() == 0
    for words in ("working", "2 calls, 2014 tokens", "◐ cents", "● cents"):
        assert words in screen.decode()
    assert b"\x1b[32m" not in screen
