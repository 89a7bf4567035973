"""Repositories as newer versions of git make them: SHA-256 names, and refs in a reftable."""

import pytest
from lab import ROOT, WRONG_BILL, Repo

NEW_GIT = ROOT / "build/new-git/bin/git"


@pytest.mark.slow
@pytest.mark.parametrize("refs", ["files", pytest.param("reftable", marks=pytest.mark.needs_tools)])
def test_a_task_a_check_and_a_fleet_of_worktrees(lab, refs):
    if refs == "reftable":
        if not NEW_GIT.exists():
            pytest.skip("it needs a newer git, which scripts/test installs if it finds micromamba")
        (lab.folder / "bin").mkdir()
        (lab.folder / "bin/git").symlink_to(NEW_GIT)
        lab.env["PATH"] = f"{lab.folder / 'bin'}:{lab.env['PATH']}"
    lab.env |= {"GIT_DEFAULT_HASH": "sha256", "GIT_DEFAULT_REF_FORMAT": refs}
    task = lab.task()
    assert (task.repo.path / ".git/reftable").is_dir() == (refs == "reftable")
    assert task.run("serial", "--agent=reference")["success"]

    bare = Repo(lab, lab.folder / "bare.git")
    task.repo.git("clone", "--bare", ".", bare.path)
    main, good, bad = (Repo(lab, lab.folder / name) for name in ("main", "good", "bad"))
    for each in (main, good, bad):
        bare.git("worktree", "add", each.path)
    uses_git = "import os\n\ndef test_git():\n    assert os.system('git describe --tags') == 0\n"
    bare.git("tag", "v1")
    good.commit({"tests/test_git.py": uses_git})
    bad.write({"bill.py": WRONG_BILL})
    assert (good.check().code, bad.check("--trust", "main").code) == (0, 1)

    result = lab.handoff("collide", "--branch=landing", "--format=json", cwd=main.path)
    assert (result["landable"], len(result["base"])) == (["good"], 64), result
    assert bare.git("show", "landing:tests/test_git.py") == uses_git.strip()
