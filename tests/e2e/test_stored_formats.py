"""What users stored with a release has to open in every later one.

Never edit tests/samples to make these pass: migrate the format, or add a sample beside them.
"""

import json
import shutil
import tarfile
import tomllib

import pytest
from lab import ROOT
from test_gateway import SOLVE

from schemas import validator

SAMPLES = ROOT / "tests/samples/format-1"


@pytest.fixture
def stored(lab):
    """A campaign with its task and its chain, a finished run, and one that an outage cut off."""
    with tarfile.open(SAMPLES / "experiment.tar.gz") as archive:
        archive.extractall(lab.folder)
    return lab


def test_a_configuration_with_every_key(lab):
    text = (SAMPLES / "handoff.toml").read_text()
    validator("handoff.toml").validate(tomllib.loads(text))
    result = lab.shop({"handoff.toml": text}).check()
    assert (result.code, result.handoff["states"], result.handoff["type"]) == (0, ["111"], "unit")


def test_every_journal_still_gives_the_result_that_was_stored_beside_it(stored):
    def report():
        result = stored.handoff("report", "finished", "unfinished", "plan-runs", "--format=json")
        return json.loads(result.out)

    before = report()
    assert before["damaged"] == []
    assert {(each["model"], each["protocol"]): each["adpr"] for each in before["groups"]} == {
        ("m", "async-manager"): 1,
        ("m", "serial"): None,
        ("none", "single"): 0,
        ("none", "serial"): 0,
        ("reference", "single"): 1,
        ("reference", "serial"): 1,
    }
    assert {each["model"]: each["final_pass"] for each in before["chains"]} == {
        "none": 0,
        "reference": 1,
    }
    results = list(stored.folder.rglob("result.json"))
    assert len(results) == 8
    for file in results:
        result = json.loads(file.read_text())
        validator("chain" if "steps" in result else "run").validate(result)
        file.unlink()
    assert report() == before


@pytest.mark.needs_linux
def test_a_campaign_has_nothing_to_do_again(stored):
    result = stored.handoff("campaign", "plan.toml", "--format=json")
    assert (result.code, result["valid"], result["notes"]) == (0, 6, [])
    shutil.rmtree(next(stored.folder.glob("plan-runs/runs/task@*/none@*/single")))
    assert stored.handoff("campaign", "plan.toml", "--dry-run", "--format=json")["missing"] == 1


@pytest.mark.needs_linux
def test_an_unfinished_run_goes_on(stored, endpoint):
    endpoint.play(*SOLVE[1:])
    arguments = ["--protocol=serial", "--agent=builtin", *endpoint.flags, "--format=json"]
    result = stored.handoff("run", "task", "--out=unfinished", "--resume", *arguments)
    assert (result["success"], result["calls"], len(endpoint.answers)) == (True, 4, 2)
