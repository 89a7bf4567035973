"""`chain requests.md`, in a user's repository. The scripted agent runs the request as a command."""

import signal

import pytest
from lab import wait_until, write_files

AGENT = "sed -n 's/^Run: //p' | sh"
BREAK = "sed -i s/350/3/ prices.py"


def listed(lab, *commands):
    write_files(lab.folder, {"todo.md": "".join(f"- Run: {each}\n" for each in commands)})


def arguments(*args):
    return ["chain", "../todo.md", "--agent-command", AGENT, "--format=json", *args]


def chain(repo, *args, **options):
    return repo.lab.handoff(*arguments(*args), cwd=repo.path, **options)


def subjects(repo):
    return repo.git("log", "--reverse", "--format=%s", "main..handoff/todo").splitlines()


def test_accepted_steps_are_committed_and_the_checkout_is_untouched(lab, shop):
    (lab.home / "login").write_text("ann\n")
    shop.write({"bill.py": "not committed"})
    listed(lab, "cat ~/login >who", 'echo "$MINE" >>who')
    assert chain(shop, "--dry-run")["steps"][0] == {
        "id": "1",
        "instruction": "Run: cat ~/login >who",
    }
    result = chain(shop, env={"MINE": "$(variable)"})
    assert (result.code, result["branch"], result["strict_pass"]) == (0, "handoff/todo", True)
    assert subjects(shop) == ["Run: cat ~/login >who", 'Run: echo "$MINE" >>who']
    assert shop.git("show", "handoff/todo:who") == "ann\n$(variable)"
    assert shop.git("status", "--short", "--branch") == "## main\n M bill.py"
    assert "bill.py" in result["notes"][0]
    assert shop.git("fsck", "--no-progress") == ""
    assert chain(shop, "--resume").code == 0
    assert len(subjects(shop)) == 2
    assert chain(shop, "--branch=handoff/todo").code == 2


@pytest.mark.slow
def test_it_stops_at_a_request_that_still_fails_and_resumes_there(lab, shop):
    listed(lab, "touch a", BREAK, "touch c")
    result = chain(shop)
    assert result.code == 1
    assert [(each["passed"], each["repairs"]) for each in result["steps"]] == [
        (True, 0),
        (False, 1),
    ]
    assert "opens the handoff cents" in result["steps"][1]["failing"][0]["message"]
    assert subjects(shop) == ["Run: touch a"]
    turn = lab.folder / result["path"] / "turns/request-2-2"
    assert "test_total" in (turn / "prompt.md").read_text()
    assert "-    return {'tea': 350}" in (turn / "rejected.patch").read_text()

    shop.git("switch", "handoff/todo")
    shop.commit({"mine": ""}, "By hand")
    listed(lab, "touch a", "cp mine b", "touch c")
    assert "checked out" in chain(shop, "--resume").err
    shop.git("switch", "main")
    assert chain(shop, "--resume").code == 0
    assert subjects(shop) == ["Run: touch a", "By hand", "Run: cp mine b", "Run: touch c"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("true", "changed nothing"),
        ("touch a; exit 1", "did not finish"),
        ("echo 'A = 2' >extra.py; rm tests/test_extra.py", "no longer runs"),
        (BREAK + "; sed -i 's/350/3/; s/700/6/' tests/*.py", "contract of cents has changed"),
    ],
    ids=["idle", "crashed", "deleted test", "changed contract"],
)
def test_a_green_suite_is_not_enough(lab, command, reason):
    shop = lab.shop(
        {
            "extra.py": "A = 1",
            "tests/test_extra.py": "def test_extra():\n    import extra\n    assert extra.A == 1\n",
        }
    )
    listed(lab, command)
    result = chain(shop, "--repairs=0")
    assert result.code == 1
    assert reason in result["steps"][0]["failing"][0]["message"]
    assert shop.git("branch", "--list", "handoff/*") == ""


@pytest.mark.slow
def test_what_failed_before_counts_only_once_it_has_passed(lab):
    tests = "import early\n\ndef test_a():\n    open('a')\n\ndef test_b():\n    open('b')\n"
    repo = lab.shop({"tests/test_a.py": tests})
    listed(lab, "touch early.py", "touch a", "rm a")
    result = chain(repo, "--verify=off")
    assert [each["passed"] for each in result["steps"]] == [True, True, False]
    assert [each["test"] for each in result["already_failing"]] == ["tests/test_a.py::test_b"]


def test_a_killed_chain_goes_on_where_it_was(lab, shop):
    listed(lab, "echo 1 >>log", "echo 2 >>log; touch ~/there; test -e ~/go || sleep 600")
    process = lab.start(*arguments(), cwd=shop.path)
    wait_until((lab.home / "there").exists)
    process.send_signal(signal.SIGKILL)
    process.wait()
    (lab.home / "go").touch()
    result = chain(shop, "--resume")
    assert (result.code, shop.git("show", "handoff/todo:log")) == (0, "1\n2")
    patch = lab.folder / result["path"] / "turns/request-2-1/interrupted.patch"
    assert patch.read_text().endswith(" 1\n+2\n")
    assert str(patch) in result["notes"][0]


def test_a_preset_uses_the_users_own_login(lab, shop):
    write_files(lab.folder, {"bin/claude": '#!/bin/sh\necho "$* [$CLAUDE_CONFIG_DIR]" >called\n'})
    (lab.folder / "bin/claude").chmod(0o755)
    lab.env["PATH"] = f"{lab.folder}/bin:{lab.env['PATH']}"
    listed(lab, "anything")
    assert lab.handoff("chain", "../todo.md", "--agent=claude", cwd=shop.path).code == 0
    assert shop.git("show", "handoff/todo:called") == "--print --permission-mode acceptEdits []"


@pytest.mark.needs_linux
def test_the_agent_works_over_the_checkout_and_cannot_harm_what_it_ignores(lab):
    repo = lab.shop({".gitignore": "node_modules\n"})
    repo.write({"node_modules/kept": "1"})
    listed(
        lab,
        "pwd >where; cp node_modules/kept seen; rm node_modules/kept; git init -q app; touch app/x",
    )
    assert chain(repo).code == 0
    assert (
        repo.git("show", "handoff/todo:where", "handoff/todo:seen", "handoff/todo:app/x")
        == f"{repo.path}\n1"
    )
    assert (repo.path / "node_modules/kept").exists()
    assert repo.git("log", "-1", "--format=%an", "handoff/todo") == "Test"


def test_an_agent_that_cannot_log_in_gives_no_verdict(lab, shop):
    listed(lab, "cat ~/login && touch a")
    result = chain(shop)
    assert result.code == 3
    assert "No such file" in result.err
    (lab.home / "login").touch()
    assert chain(shop, "--resume").code == 0


@pytest.mark.slow
def test_one_flake_excuses_nothing_later(lab):
    test = f"import os\n\ndef test_a():\n    assert not os.path.exists('broken')\n    if os.path.exists('a') and not os.path.exists('{lab.home}/flaked'):\n        os.mkdir('{lab.home}/flaked')\n        assert 0\n"
    listed(lab, "touch a", "touch broken")
    result = chain(lab.shop({"tests/test_a.py": test}), "--sandbox=off", "--repairs=0")
    assert [each["passed"] for each in result["steps"]] == [True, False]


@pytest.mark.slow
def test_a_resume_follows_the_list_and_checks_the_branch(lab, shop):
    listed(lab, "touch a", BREAK, "touch c")
    assert chain(shop).code == 1
    listed(lab, "touch c")
    result = chain(shop, "--resume")
    assert [(each["passed"], each["repairs"]) for each in result["steps"]] == [(True, 0)] * 2
    shop.git("branch", "--force", "handoff/todo", "main")
    assert "no longer holds" in chain(shop, "--resume").err
