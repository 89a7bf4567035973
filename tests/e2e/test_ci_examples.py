"""The GitHub Action and the examples: linted, and their commands run as each system would."""

import hashlib
import json
import platform
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from lab import PROGRAM, ROOT, WRONG_BILL, write_files

yaml = pytest.importorskip("yaml")
pytestmark = pytest.mark.needs_tools
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
WEAKENED = {
    "bill.py": WRONG_BILL,
    "tests/test_bill.py": "def test_total(): pass\ndef test_title(): pass",
}


def version(lab):
    return lab.handoff("--version").out.split()[1]


def test_actionlint_accepts_the_action_and_the_workflows(lab):
    example = (ROOT / "examples/github-merge-queue.yml").read_text()
    assert f"OWNER/handoff@v{version(lab)}" in example
    # actionlint reads the steps of workflows only.
    steps = {
        "on": {
            "workflow_call": {"inputs": {name: {"type": "string"} for name in ACTION["inputs"]}}
        },
        "jobs": {"action": {"runs-on": "ubuntu-24.04", "steps": ACTION["runs"]["steps"]}},
    }
    repo = lab.repo(
        {
            "action.yml": (ROOT / "action.yml").read_bytes(),
            ".github/workflows/queue.yml": example.replace(f"OWNER/handoff@v{version(lab)}", "./"),
            ".github/workflows/release.yml": (ROOT / ".github/workflows/release.yml").read_bytes(),
            ".github/workflows/steps.yml": yaml.safe_dump(steps),
        }
    )
    result = lab.call("actionlint", cwd=repo.path)
    assert result.code == 0, result
    repo.write({"action.yml": (ROOT / "action.yml").read_text().replace("  junit:", "  xml:")})
    assert 'input "junit" is not defined' in lab.call("actionlint", cwd=repo.path).out


def run_step(lab, repo, name, base_ref="", **inputs):
    (step,) = [each for each in ACTION["runs"]["steps"] if each.get("id") == name]
    given = {key: each["default"] for key, each in ACTION["inputs"].items()} | inputs
    # Each is an expression, such as ${{ inputs.trust }}.
    env = {k: given.get(v.split(".")[-1].strip(" }"), "") for k, v in step.get("env", {}).items()}
    write_files(lab.folder, {"output": "", "summary": ""})
    env |= {
        "GITHUB_OUTPUT": str(lab.folder / "output"),
        "GITHUB_STEP_SUMMARY": str(lab.folder / "summary"),
        "GITHUB_ACTION_PATH": str(ROOT),
        "RUNNER_TEMP": str(lab.folder),
        "GITHUB_BASE_REF": base_ref,
    }
    result = lab.call("bash", "-eo", "pipefail", "-c", step["run"], cwd=repo.path, env=env)
    return result, (lab.folder / "output").read_text().strip().partition("=")[2]


def test_the_action_installs_its_own_release_and_no_damaged_one(lab, shop):
    name = f"handoff-{version(lab)}-linux-{platform.machine()}"
    release = lab.folder / f"site/us/handoff/releases/download/v{version(lab)}"
    files = partial(SimpleHTTPRequestHandler, directory=lab.folder / "site")
    added = lab.folder / "added"
    lab.env["PATH"] = lab.programs(
        "bash", "curl", "gzip", "mktemp", "sed", "sha256sum", "tar", "uname"
    )
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        lab.env["GITHUB_SERVER_URL"] = f"http://127.0.0.1:{server.server_port}"
        lab.env["GITHUB_PATH"] = str(added)

        def install():
            return run_step(lab, shop, "install", action_repository="us/handoff")[0]

        assert ((result := install()).code, "Push the tag" in result.out) == (3, True), result
        write_files(lab.folder, {f"{name}/bin/handoff": "the program"})
        shutil.make_archive(release / name, "gztar", lab.folder, name)
        right = hashlib.sha256((release / f"{name}.tar.gz").read_bytes()).hexdigest()
        for wrong in (f"{'0' * 64}  {name}.tar.gz\n", f"{right}  another.tar.gz\n"):
            write_files(release, {"SHA256SUMS": wrong})
            assert (install().code != 0, added.exists()) == (True, False)
        write_files(release, {"SHA256SUMS": f"{right}  {name}.tar.gz\n{right}  another.deb\n"})
        assert install().code == 0
        assert (lab.folder / added.read_text().strip() / "handoff").read_text() == "the program"

        added.unlink()
        lab.env["PATH"] += f":{PROGRAM.parent}"
        assert (install().code, added.exists()) == (0, False)
        server.shutdown()


def test_the_actions_commands(lab, shop):
    lab.env["PATH"] = f"{PROGRAM.parent}:{lab.env['PATH']}"
    base = shop.git("rev-parse", "HEAD")
    shop.commit(WEAKENED)
    assert run_step(lab, shop, "judge")[0].code == 0
    assert run_step(lab, shop, "judge", base_sha=base)[0].code == 1
    assert "fetch-depth" in run_step(lab, shop, "judge", base_ref="main")[0].out
    shop.git("update-ref", "refs/remotes/origin/main", base)
    result, file = run_step(lab, shop, "judge", base_ref="main", junit="my report.xml")
    assert (result.code, result.out.startswith("::error ")) == (1, True), result
    assert "contract changed" in (lab.folder / "summary").read_text()
    assert "<failure" in (shop.path / "my report.xml").read_text()
    assert json.loads((lab.folder / file).read_text())["handoffs"][0]["contract_changed"]
    assert run_step(lab, shop, "judge", trust=base, arguments="--accept\n 'cents'")[0].code == 0
    assert "'$(id)'" in run_step(lab, shop, "judge", arguments="$(id)")[0].err
    assert run_step(lab, shop, "judge", arguments="'open")[0].code != 0


def test_the_gitlab_job(lab, shop):
    file = ROOT / "examples/gitlab-ci.yml"
    result = lab.call("check-jsonschema", "--builtin-schema=vendor.gitlab-ci", file)
    assert result.code == 0, result

    job = yaml.safe_load(file.read_text())["handoffs"]
    env = {
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": shop.git("rev-parse", "HEAD"),
        "PATH": f"{PROGRAM.parent}:{lab.env['PATH']}",
    }
    shop.commit(WEAKENED)
    assert lab.call("sh", "-ec", "\n".join(job["script"]), cwd=shop.path, env=env).code == 1
    assert "<failure" in (shop.path / job["artifacts"]["reports"]["junit"]).read_text()
