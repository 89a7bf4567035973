"""The constructed tasks: a blind consumer goes stale, and an informed one does not."""

import json
import os

import pytest
from lab import ROOT, Lab, Task

SPECS = {spec["name"]: spec for spec in json.loads((ROOT / "assets/stale.json").read_text())}
# What a consumer writes for the old interface: the solution with these words put back.
OLD_WAY = {
    "stale-rename": ("find_user", "get_user"),
    "stale-signature": ('"Welcome", name', 'name, "Welcome"'),
    "stale-return-shape": ('found["high"] - found["low"]', "found[1] - found[0]"),
    "stale-unit": (" // 1000", ""),
    "stale-default": (", descending=False", ""),
    "stale-error-contract": ("lookup(key)", 'lookup(key) or "unset"', "KeyError", "()"),
    "stale-django-rename": ("format_iso_duration", "duration_iso_string"),
    "stale-django-default": (", doseq=False", ""),
    "stale-django-error-contract": ("!= 0", "is not None"),
}


@pytest.fixture(scope="module")
def tasks(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("stale"))
    result = lab.handoff(
        "task", "stale", "--out", "tasks", "--format=json", env=dict(os.environ) | lab.env
    )
    assert [task["name"] for task in result["tasks"]] == list(OLD_WAY)
    return lab.folder / "tasks"


def blind_and_informed(task, name):
    spec = SPECS[name]
    right = stale = "\n".join(spec["feature"])
    for new, old in zip(OLD_WAY[name][::2], OLD_WAY[name][1::2], strict=True):
        stale = stale.replace(new, old)
    source = f"""
        file = Path({spec["file"]!r})
        for old, new in {spec["edits"]!r} if unit == "interface" else []:
            file.write_text(file.read_text().replace(old, new))
        if unit == "feature":
            assert {spec["edits"][0][0]!r} in file.read_text(), "it starts from the base"
            write("feature", {right!r} if {spec["edits"][0][1].splitlines()[-1]!r} in prompt else {stale!r})
        """
    blind = task.run_script("async-private", source)
    assert (blind["adpr"], blind["interference"], blind["notice"]) == (0, 1, False), blind
    informed = task.run_script("async-private", source, "--notice")
    assert (informed["success"], informed["interference"], informed["notice"]) == (True, 0, True)


@pytest.mark.slow
def test_a_notice_saves_a_consumer_from_a_change_of_unit(lab):
    assert (
        len(lab.handoff("task", "stale", "--out=tasks", "--offline", "--format=json")["tasks"]) == 6
    )
    task = Task(lab, lab.folder / "tasks/stale-unit", None)
    blind_and_informed(task, "stale-unit")
    assert task.run("serial", "--agent=none", "--notice").code == 2
    assert task.run("async-private", "--agent=none")["interference"] is None


@pytest.mark.needs_tools
@pytest.mark.parametrize("name", [name for name in OLD_WAY if name != "stale-unit"])
def test_every_other_task_too(lab, tasks, name):
    blind_and_informed(Task(lab, tasks / name, None), name)
