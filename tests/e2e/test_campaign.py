"""Campaigns of scripted agents, on this machine's cores and on a real Slurm."""

import json
import os
import shutil
import signal
import threading
import time

import pytest
from endpoint import CACHED, OUTPUT, UNCACHED, Raw, Say
from lab import wait_until, write_files
from slurm import cluster

CALL = CACHED + UNCACHED + OUTPUT


def plan(lab, text):
    write_files(lab.folder, {"plan.toml": 'tasks = "t*k"\n' + text})


def campaign(lab, *args):
    return lab.handoff("campaign", "plan.toml", "--format=json", *args)


def counts(result):
    return [result[status] for status in ("valid", "invalid", "missing")]


def journals(lab):
    return {path: path.read_text() for path in lab.folder.glob("plan-runs/runs/**/journal.jsonl")}


def scores(lab, folder):
    return lab.handoff("report", folder, "--format=json")["groups"]


def with_model(endpoint):
    return f'[agents.builtin]\nmodel = "m"\nbase_url = "{endpoint.flags[-1]}"\n'


@pytest.mark.slow
def test_it_runs_only_what_is_missing_and_never_mixes_two_versions_of_a_task(lab):
    task = lab.task()
    plan(lab, 'agents = ["reference", "none"]\nprotocols = "single"\n')
    dry = campaign(lab, "--dry-run")
    assert (dry.code, counts(dry), dry["most"]) == (0, [0, 0, 2], {"tokens": 0, "cost": 0})
    assert not (lab.folder / "plan-runs").exists()

    assert counts(campaign(lab)) == [2, 0, 0]
    first = journals(lab)
    assert {each["model"]: each["adpr"] for each in scores(lab, "plan-runs")} == {
        "reference": 1,
        "none": 0,
    }
    assert campaign(lab).code == 0
    assert journals(lab) == first

    config = task.path / "handoff.toml"
    original = config.read_text()
    config.write_text(original.replace("Finish the shop.", "Finish it."))
    assert "would be set aside" in campaign(lab, "--dry-run")["notes"][0]
    assert "has changed" in campaign(lab)["notes"][0]
    assert [each["runs"] for each in scores(lab, "plan-runs")] == [1, 1]
    assert not first.keys() & journals(lab).keys()
    config.write_text(original)
    assert campaign(lab).code == 0
    assert journals(lab) == first


@pytest.mark.slow
def test_no_two_agents_or_versions_of_one_are_mixed(lab, endpoint):
    task = lab.task()
    shutil.copytree(task.path, lab.folder / "track")
    agent = f'agent = "builtin"\nmodel = "m"\nbase_url = "{endpoint.flags[-1]}"\n'
    script = lab.folder / "script"
    script.write_text("# one")
    text = f'protocols = "single"\n[agents.full]\n{agent}[agents.small]\n{agent}'
    text += f'[agents.mine]\ncommand = "true --config={script}"\n'
    plan(lab, text)
    endpoint.play(Say("Done."))
    assert counts(campaign(lab)) == [6, 0, 0]

    shutil.rmtree(lab.folder / "track")
    script.write_text("# two")
    plan(lab, text.replace('model = "m"', 'models = ["m"]'))
    assert counts(campaign(lab, "--dry-run")) == [2, 0, 1]
    assert counts(campaign(lab)) == [3, 0, 0]
    runs = {each["name"]: each["runs"] for each in scores(lab, "plan-runs")}
    assert runs == {"m (full)": 2, "m (small)": 2, "mine": 1}


def test_a_run_that_could_not_start_is_counted_in_the_report(lab):
    lab.task(extra='setup = "false"')
    plan(lab, 'agents = "none"\nprotocols = "single"\n')
    assert "setup failed" in campaign(lab)["runs"][0]["reason"]
    assert [(each["name"], each["invalid"]) for each in scores(lab, "plan-runs")] == [("none", 1)]


def test_invalid_runs_are_counted_and_taken_up_again(lab, endpoint):
    lab.task()
    plan(lab, 'protocols = "single"\nretries = 0\n' + with_model(endpoint))
    endpoint.play(Raw(503, "down"))
    result = campaign(lab)
    assert (result.code, counts(result)) == (3, [0, 1, 0])
    assert "503" in result["runs"][0]["reason"]
    (group,) = scores(lab, "plan-runs")
    assert (group["runs"], group["invalid"], group["adpr"]) == (0, 1, None)
    endpoint.play(Say("Done."))
    assert counts(campaign(lab)) == [1, 0, 0]


@pytest.mark.slow
def test_the_overall_budget_stops_runs_without_scoring_them(lab, endpoint):
    lab.task()
    text = 'protocols = "single"\nrepeats = 3\njobs = 1\n' + with_model(endpoint)
    text += "[prices.m]\ninput = 1\noutput = 2\n[each_run]\nresponses = 2\ntokens = 100_000\n"
    plan(lab, text)
    assert campaign(lab, "--dry-run")["most"] == {"tokens": 300_000, "cost": pytest.approx(0.6)}
    plan(lab, f"{text}[budget]\ntokens = {3 * CALL}\n")
    assert campaign(lab, "--dry-run")["most"]["tokens"] == 3 * CALL

    endpoint.play(Say(call=("shell", {"command": "true"})))
    result = campaign(lab)
    assert (result.code, counts(result), result["spent"]["tokens"]) == (3, [1, 1, 1], 3 * CALL)
    plan(lab, f"{text}[budget]\ntokens = {100 * CALL}\n")
    assert counts(campaign(lab)) == [3, 0, 0]
    # The round that was cut off starts over, with its whole budget.
    assert len(endpoint.requests) == 7
    assert "Cut off" in lab.handoff("report", "plan-runs", "--format=json")["notes"][0]


@pytest.mark.slow
def test_an_endpoint_is_sent_no_more_requests_at_once_than_it_takes(lab, endpoint):
    lab.task()
    limit = f'[endpoints."{endpoint.flags[-1]}/"]\nconcurrency = 1\n'
    plan(lab, 'protocols = "async-private"\nrepeats = 2\njobs = 2\n' + with_model(endpoint) + limit)
    busy, overlaps = threading.Lock(), []

    def model(_):
        overlaps.append(busy.locked())
        with busy:
            time.sleep(0.3)
        return Say("Done.")

    endpoint.model = model
    assert campaign(lab).code == 0
    assert overlaps == [False] * 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('agents = "none"\nprotocols = "singel"', "single"),
        ('agents = "none"', "no protocols"),
        ('protocols = "single"', "no agents"),
        ('protocols = "single"\n[agents.builtin]', "needs a model"),
        ('agents = "none"\nprotocols = "single"\nrepeats = 1.5', "plan.toml:4"),
        ('agents = "none"\nprotocols = "single"\n[endpoints.a]\nconcurrency = 1', "base_url"),
        ('protocols = "single"\n[agents.builtin]\nmodel = "m"\n[budget]\ncost = 1', "price"),
        ('protocols = "single"\n[agents.a]\ncommand = "true"\n[budget]\ntokens = 1', "gateway"),
        ('agents = "none"\nprotocols = "single"\n[chains]\nverify = []', "no verifier"),
    ],
)
def test_a_campaign_that_cannot_run_is_refused_whole(lab, text, message):
    lab.task()
    plan(lab, text)
    result = campaign(lab)
    assert result.code == 2
    assert message in result.err
    assert not (lab.folder / "plan-runs").exists()


@pytest.mark.needs_tools
@pytest.mark.skipif(os.geteuid() != 0 or not shutil.which("sbatch"), reason="Slurm needs root")
def test_slurm_gives_the_local_scores_through_a_cancel_a_requeue_and_a_dead_submitter(lab):
    """HANDOFF_TEST_REPEATS=10 makes it a campaign of 60 runs."""
    repeats = int(os.environ.get("HANDOFF_TEST_REPEATS", "1"))
    gate = lab.folder / "gate"
    write_files(gate, {"open": ""})
    script = f"""
        while not os.path.exists("{gate}/open"):
            time.sleep(0.05)
        for each in [unit] if unit else RIGHT:
            guesses = each == "bill" and "raise" in Path("prices.py").read_text()
            write(each, WRONG_BILL if guesses else None)
    """
    command = lab.task().script(script)[1]
    plan(
        lab,
        f'protocols = ["single", "serial", "async-private"]\nrepeats = {repeats}\nexpose = "gate"\n'
        f"[agents.guesser]\ncommand = {json.dumps(command)}\n[agents.none]\n"
        '[slurm]\npartition = "small"\ncpus = 1\ntime = 10\n',
    )
    assert campaign(lab, "--out=local").code == 0
    (gate / "open").unlink()

    with cluster(largest_array=4) as variables:
        lab.env |= variables

        def running():
            return lab.call("squeue", "--noheader", "--states=R", "--format=%i").out.split()

        def started():
            return sum('"turn_started"' in text for text in journals(lab).values())

        submitter = lab.start("campaign", "plan.toml", "--engine=slurm")
        wait_until(lambda: started() == 2)
        assert "another process" in campaign(lab).err
        cancelled, requeued = running()
        assert lab.call("scancel", cancelled).code == 0
        assert lab.call("scontrol", "requeue", requeued).code == 0
        batches = -(-6 * repeats // 4)
        wait_until(lambda: len(list(lab.folder.glob("plan-runs/slurm/batch*"))) > batches)
        submitter.send_signal(signal.SIGKILL)
        submitter.wait()
        (gate / "open").touch()
        result = campaign(lab, "--engine=slurm")

    assert counts(result) == [6 * repeats, 0, 0], result
    assert scores(lab, "plan-runs") == scores(lab, "local")
    assert [each["adpr"] for each in scores(lab, "local")] == [1, 1, 0, 0, 0, 0]
    assert all(text.count('"run_ended"') == 1 for text in journals(lab).values())
