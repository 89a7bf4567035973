"""Other disks, full disks and closed pipes give no wrong verdict, and lose nothing."""

import json
import os
import shlex
import subprocess

import pytest
from lab import PROGRAM, WRONG_BILL, as_the_platform_allows, write_files


def command_line(*arguments):
    return shlex.join([str(PROGRAM), *as_the_platform_allows(arguments)])


def on_small_disk(lab, kilobytes, script):
    """Runs a shell script while `disk` is a file system of this size, which `grow` enlarges."""
    (lab.folder / "disk").mkdir(exist_ok=True)
    start = f"mount -t tmpfs -o size={kilobytes}k none disk; grow() {{ mount --options-mode=ignore -o remount,size=200m disk; }}"
    return lab.call("unshare", "--mount", "--map-root-user", "sh", "-c", f"{start}\n{script}")


@pytest.mark.parametrize(
    "kilobytes", [pytest.param(n, marks=pytest.mark.slow) for n in range(8, 96, 8)] + [76]
)
def test_a_run_that_fills_its_disk_resumes_to_the_same_score(lab, kilobytes):
    task = lab.task()
    run = command_line(
        "run", task.path, "--protocol=serial", "--out=disk/run", *task.script("write(unit)")
    )
    result = on_small_disk(
        lab,
        kilobytes,
        f"""{run} >/dev/null; echo $? >code; cat disk/run/journal.jsonl >before
        grow; {run} --resume --format=json; cp disk/run/journal.jsonl after""",
    )
    assert (result["success"], result.handoff["states"]) == (True, ["100", "111", "111"]), result
    code, before, after = ((lab.folder / name).read_text() for name in ("code", "before", "after"))
    assert code == "3\n", result
    assert after.startswith(before)


@pytest.mark.parametrize(
    "kilobytes", [pytest.param(n, marks=pytest.mark.slow) for n in range(24, 260, 24)] + [400]
)
def test_a_full_cache_gives_no_verdict_and_spoils_no_later_one(lab, kilobytes):
    repo = lab.shop({"tests/test_big.py": "def test_it(): open('big', 'wb').write(b'x' * 500_000)"})
    check = f"HANDOFF_CACHE_DIR=$PWD/disk {command_line('check', '-C', repo.path)}"
    result = on_small_disk(lab, kilobytes, f"{check} >&2; echo $?; grow; {check} >&2; echo $?")
    assert result.out.split() == ["3", "0"], result


@pytest.mark.slow
def test_a_failure_on_a_nearly_full_disk_is_not_cached(lab):
    test = "import shutil\ndef test_it(): assert shutil.disk_usage('.').free > 10e6"
    repo = lab.shop({"tests/test_big.py": test})
    check = f"HANDOFF_CACHE_DIR=$PWD/disk {command_line('check', '-C', repo.path)}"
    result = on_small_disk(lab, 5000, f"{check} >&2; echo $?; grow; {check} >&2; echo $?")
    assert result.out.split() == ["1", "0"], result


def test_a_result_that_cannot_be_printed_is_still_in_its_files(lab, shop):
    check = command_line("check", "-C", shop.path, "--also", f"json={lab.folder}/result.json")
    result = lab.call("sh", "-c", f"{check} >/dev/full")
    assert (result.code, "No space left" in result.err) == (3, True)
    assert json.loads((lab.folder / "result.json").read_text())["holds"]


def test_a_closed_pipe_does_not_change_the_exit_code(lab, shop):
    shop.write({"bill.py": WRONG_BILL})
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([PROGRAM, "check"], cwd=shop.path, env=lab.env, stdout=writer)
    os.close(writer)
    assert done.returncode == 1


@pytest.mark.parametrize("redirection", ["<&- >&- 2>&-", "2>&1 | true", "2>/dev/full"])
def test_a_run_that_nobody_hears_is_recorded_whole(lab, redirection):
    task = lab.task()
    lab.call(
        "sh", "-c", f"{command_line(*task.arguments('single', '--agent=reference'))} {redirection}"
    )
    assert json.loads((task.out / "result.json").read_text())["success"]
    assert task.events("run_ended")[0]["valid"]


@pytest.mark.slow
@pytest.mark.parametrize(("cache", "out"), [("disk", "."), (".", "disk"), ("disk/a:b", 'c:"d')])
def test_the_cache_and_the_results_may_be_on_different_file_systems(lab, cache, out):
    task = lab.task()
    plan = 'tasks = "task"\nagents = "reference"\nprotocols = "serial"'
    write_files(lab.folder, {"plan.toml": plan, "list.md": "- Add a note."})
    in_repo = ["-C", task.repo.path]
    commands = [
        ["campaign", "plan.toml"],
        [*in_repo, "chain", "../list.md", "--agent-command", "echo a > note.txt"],
        [*in_repo, "task", "new"],
    ]
    script = f"set -e; export HANDOFF_CACHE_DIR=$PWD/{cache}/cache"
    for number, command in enumerate(commands):
        script += "\n" + command_line(*command, "--out", lab.folder / out / f"out-{number}")
    result = on_small_disk(lab, 200_000, script)
    assert result.code == 0, result
