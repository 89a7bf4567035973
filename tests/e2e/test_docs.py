"""Every `handoff` command that the manual or the help shows is run, in a project that fits it."""

import os
import re

import pytest
import tutorial
from lab import BILL, PROGRAM, ROOT, write_files
from test_import import release
from test_install import commands

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
PLAN = 'tasks = "tasks/cachetools"\nagents = "reference"\nprotocols = "single"\n'
SCRIPTED_CLAUDE = "#!/bin/sh\necho done > done.txt\n"


def lines_of(page):
    if page == tutorial.PAGE:  # it makes its own project
        return []
    blocks = re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL)
    return [line for block in blocks for line in block.splitlines()]


@pytest.fixture
def project(lab, online, endpoint):
    overlay = b"--- /dev/null\n+++ b/NOTES\n@@ -0,0 +1 @@\n+Notes\n"
    benchmark = release(lab, overlay)
    benchmark.commit({"data/o.patch": overlay})
    url = "https://github.com/KaituoZhang/AsynCodeBench"
    lab.call("git", "config", "--global", f"url.{benchmark.path}.insteadOf", url)
    task = (
        (lab.folder / "task/handoff.toml").read_text().replace('"../repo"', f'"{lab.folder}/repo"')
    )
    task = task.replace('"main~1"', '"main~2"').replace('"main"', '"main~1"')

    ignored = {"tasks/cachetools/handoff.toml": task, "plan.toml": PLAN, "requests.md": "- Do it."}
    repo = lab.shop(
        {".gitignore": "/tasks\n/plan*\n/handoff-*\n/stale\n/study\n/*.md"} | ignored, "project"
    )
    repo.git("tag", "v1.0")
    new_test = "import bill\ndef test_tip():\n    assert bill.tip() == 1\n"
    repo.commit({"bill.py": BILL + "def tip():\n    return 1\n", "tests/test_tip.py": new_test})
    repo.git("tag", "9f2c41d")
    repo.git("update-ref", "refs/remotes/origin/main", "main")
    for name in ("a", "b"):
        repo.branch(f"agent/{name}", {f"{name}.txt": name})
    repo.git("worktree", "add", "../b", "agent/b")
    repo.write({"fix.patch": "--- /dev/null\n+++ b/fix.txt\n@@ -0,0 +1 @@\n+fix\n"})

    write_files(lab.folder, {"bin/claude": SCRIPTED_CLAUDE})
    (lab.folder / "bin/claude").chmod(0o755)
    lab.env |= {
        "PATH": f"{lab.folder / 'bin'}:{PROGRAM.parent}:{lab.env['PATH']}",
        "MODEL": "m",
        "URL": endpoint.flags[-1],
        "GITHUB_STEP_SUMMARY": str(lab.folder / "summary"),
    }
    return repo


def run_all(project, lines):
    for line in lines:
        # test_campaign.py has the cluster, and test_stale_tasks.py the download.
        line = line.replace("--engine slurm", "--engine slurm --dry-run")
        line = line.replace("task stale", "task stale --offline")
        result = project.lab.call("sh", "-c", line, cwd=project.path)
        assert result.code == 0, (line, result)


@pytest.mark.slow
@pytest.mark.parametrize(
    "page",
    [each for each in PAGES if any(line.startswith("handoff ") for line in lines_of(each))],
    ids=lambda page: page.stem,
)
def test_a_pages_commands_succeed_in_turn(project, page):
    if page.stem == "reports":
        run_all(project, ["handoff campaign plan.toml"])
    run_all(project, [line for line in lines_of(page) if line.startswith("handoff ")])


@pytest.mark.slow
def test_the_tutorial_and_the_readmes_picture_show_what_the_commands_print(lab):
    steps = tutorial.play(lab)
    made = {tutorial.PAGE: tutorial.page_with(steps), tutorial.PICTURE: tutorial.picture(steps)}
    for file, text in made.items():
        assert tutorial.without_ids(text) == tutorial.without_ids(file.read_text()), (
            "run tests/e2e/tutorial.py to renew it"
        )
    assert "3 of 3 landed" in made[tutorial.PICTURE]


def test_each_file_and_name_that_the_guide_for_contributors_gives_exists():
    text = " ".join((ROOT / "CONTRIBUTING.md").read_text().split())
    for path in re.findall(r"`((?:src|tests|schemas|assets|scripts)/[a-z0-9_./-]+)`", text):
        assert (ROOT / path).exists(), path
    places = re.findall(r"`(\w+)` in `(\w+/[^`]+)`", text)
    assert places
    for name, path in places:
        assert name in (ROOT / path).read_text(), (name, path)


def test_each_page_that_the_code_names_exists():
    for folder in ("src", "assets", "schemas", "examples", "scripts"):
        for file in filter(os.path.isfile, (ROOT / folder).rglob("*")):
            for page in re.findall(r"\bdocs/[a-z-]+\.md", file.read_text(errors="replace")):
                assert (ROOT / page).exists(), (file, page)


@pytest.mark.slow
def test_the_examples_in_the_help_succeed_in_turn(lab, project):
    examples = [lab.handoff(name, "--help").out.split("Example:")[1] for name in commands(lab)]
    # The demo has its page, and takes long.
    run_all(project, [each.strip() for each in examples if "demo" not in each])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_pages_scripts_flags_and_links_exist(lab, page):
    text = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    for line in lines_of(page):
        program = next(word for word in line.split() if "=" not in word)
        assert program == "handoff" or os.access(ROOT / program, os.X_OK), line
    for command, rest in re.findall(r"`handoff ([a-z]+)([^`]*)`", text):
        usage = lab.handoff(command, "--help")
        assert usage.code == 0, command
        assert all(flag in usage.out for flag in re.findall(r"--[a-z-]+", rest)), rest
    for path, _, anchor in (link.partition("#") for link in re.findall(r"\]\(([^)]+)\)", text)):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]
