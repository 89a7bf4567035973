"""`handoff check`: which trees it judges, and what it says of them."""

import os
import shlex
import shutil

import pytest
from lab import (
    BILL,
    BILL_STUB,
    CONFIG,
    PRICES,
    PRICES_STUB,
    TOTAL,
    WRONG_BILL,
    Repo,
    config_for,
    config_with,
    write_files,
)


def test_a_closed_handoff_holds_in_one_test_process(shop):
    result = shop.check()
    assert result.code == 0
    assert (result["format"], result["adpr"], result["test_pass_rate"]) == (1, 1, 1)
    assert result["drs"] is None
    assert result["test_runs"] == 1
    assert result["checkpoints"] == [
        {"tree": shop.git("rev-parse", "HEAD^{tree}"), "commit": None, "label": "working tree"}
    ]
    assert result.handoff["states"] == ["111"]


@pytest.mark.parametrize(
    ("files", "state", "words"),
    [
        ({"prices.py": PRICES_STUB}, "010", "producer's side is missing: prices"),
        ({"bill.py": BILL_STUB}, "100", "consumer's side is missing: bill"),
        ({"prices.py": PRICES_STUB, "bill.py": BILL_STUB}, "000", "Both sides are missing"),
        ({"bill.py": WRONG_BILL}, "110", "Both sides work alone"),
    ],
)
def test_it_says_whose_side_is_missing(shop, files, state, words):
    shop.write(files)
    assert shop.check().handoff["states"] == [state]
    result = shop.check_text()
    assert result.code == 1
    assert words in result.out
    assert f"failed {TOTAL}" in result.out


def test_the_command_that_it_prints_reproduces_the_failure(lab, shop):
    shop.commit({"bill.py": WRONG_BILL})
    native = lab.call("sh", "-c", shop.check().handoff["reproduce"], cwd=shop.path)
    assert (native.code, "70000 == 700" in native.out) == (1, True)

    shop.commit({"bill.py": BILL})
    ours = lab.handoff(*shlex.split(shop.check("HEAD~1").handoff["reproduce"])[1:], cwd=shop.path)
    assert (ours.code, "70000 == 700" in ours.out) == (1, True)


def test_a_green_suite_with_an_open_handoff_is_called_out(shop):
    shop.write(
        {"bill.py": WRONG_BILL, "handoff.toml": config_with('suite = "tests/test_prices.py"')}
    )
    result = shop.check_text()
    assert result.code == 1
    assert "The suite is green, yet 1 of 1 handoff is open" in result.out
    assert shop.check("--min-adpr", "0").code == 0


def test_the_suite_fails_a_check_unless_it_is_left_out(shop):
    shop.write({"tests/test_untracked.py": "def test_new():\n    assert 0\n"})
    assert (shop.check().code, shop.check()["test_pass_rate"]) == (1, 0.75)
    result = shop.check("--no-suite")
    assert (result.code, result["test_pass_rate"]) == (0, None)
    assert shop.check("HEAD").code == 0


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_git_was_told_to_overlook_is_judged(shop, flag):
    shop.git("update-index", flag, "bill.py")
    shop.write({"bill.py": WRONG_BILL})
    assert shop.check().code == 1


def test_a_range_gives_the_trajectory_and_the_commit_that_broke_it(shop):
    start = shop.commit({"prices.py": PRICES_STUB, "bill.py": BILL_STUB})
    shop.commit({"prices.py": PRICES})
    shop.commit({"bill.py": BILL})
    broke = shop.commit({"bill.py": WRONG_BILL}, "Count in \x1b[31mdollars")
    shop.commit({"notes.txt": "x"})
    result = shop.check(f"{start}..HEAD")
    assert result.handoff["states"] == ["100", "111", "110", "110"]
    assert [result.handoff[key] for key in ("first", "stable", "regressions")] == [2, None, 1]
    assert result["drs"] == 2 / 5
    assert result["checkpoints"][result.handoff["broke_at"] - 1]["commit"] == broke
    assert f"It broke at {broke[:7]} Count in dollars" in shop.check_text(f"{start}..").out
    assert shop.check(f"{broke}~1..HEAD").handoff["broke_at"] == 1


def test_a_range_follows_first_parents_and_judges_a_repeated_tree_once(shop):
    start = shop.git("rev-parse", "HEAD")
    shop.branch("side", {"a.txt": "a"})
    shop.git("merge", "--no-ff", "side")
    shop.commit({"a.txt": None})
    shop.commit({"a.txt": "a"})
    shop.commit({"a.txt": None})
    result = shop.check(f"{start}..HEAD")
    assert (len(result["checkpoints"]), result["test_runs"]) == (4, 2)


@pytest.mark.slow
def test_a_flaky_test_blames_no_commit(lab, shop):
    flaky = f"""
        import pathlib

        def test_title(): pass

        def test_total():
            seen = pathlib.Path("{lab.folder}/seen")
            first = not seen.exists()
            seen.touch()
            assert not first
        """
    shop.commit({"tests/test_bill.py": flaky})
    result = shop.check("HEAD~1..HEAD", "--sandbox", "off")
    assert (result.code, result.handoff["broke_at"]) == (1, None)


def test_branches_that_pass_alone_can_fail_merged(shop):
    in_dollars = PRICES + "\n\ndef scale():\n    return 100\n"
    shop.commit({"prices.py": PRICES + "\n\ndef scale():\n    return 1\n"})
    shop.branch("producer", {"prices.py": in_dollars})
    shop.branch(
        "consumer",
        {"bill.py": "from prices import scale\n" + BILL.replace("sum(", "scale() * sum(")},
    )
    before = shop.contents()
    assert [shop.check(name).code for name in ("producer", "consumer")] == [0, 0]
    result = shop.check("--merge", "producer", "consumer")
    assert (result.code, result.handoff["states"], result.handoff["broke_at"]) == (
        1,
        ["111", "110"],
        2,
    )
    assert shop.contents() == before


def test_a_conflict_is_named_and_fails_the_check(shop):
    shop.branch("one", {"note.txt": "one"})
    shop.branch("two", {"note.txt": "two"})
    result = shop.check("main", "--merge", "one", "two")
    assert (result.code, result["conflicts"]) == (1, [{"branch": "two", "paths": ["note.txt"]}])


def test_the_repository_is_left_byte_for_byte_as_it_was(shop):
    shop.write({"tests/test_messy.py": "def test_write():\n    open('bill.py', 'w').write('')\n"})
    before = shop.contents()
    for flags in ([], ["--sandbox", "off"], []):
        assert shop.check(*flags).code == 0
    assert shop.contents() == before


def test_without_a_configuration_the_suite_decides(shop):
    shop.commit({"handoff.toml": None})
    result = shop.check()
    assert (result.code, result["adpr"], result["runner"]) == (0, None, "pytest")
    shop.write({"tests/test_bill.py": "", "tests/test_prices.py": ""})
    result = shop.check()
    assert (result.code, result["test_pass_rate"]) == (1, 0)


def test_it_works_from_a_subfolder_before_the_first_commit_with_any_path(lab):
    repo = lab.shop(name="my café's $repo")
    repo.git("update-ref", "-d", "HEAD")
    assert lab.handoff("check", cwd=repo.path / "tests").code == 0
    assert lab.handoff("-C", repo.path, "check", "--sandbox", "off").code == 0


def test_a_sha256_repository_works(lab):
    lab.env["GIT_DEFAULT_HASH"] = "sha256"
    assert lab.shop().check("HEAD").code == 0


@pytest.mark.slow
def test_a_commit_on_which_the_runner_cannot_start_is_open_and_not_an_error(shop):
    start = shop.git("rev-parse", "HEAD")
    shop.commit({"pytest.ini": "[pytest]\naddopts = --no-such-option\n"})
    assert shop.check().code == 3
    shop.commit({"pytest.ini": None})
    assert shop.check(f"{start}..HEAD").handoff["states"] == ["000", "111"]


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("runner =", "runer =", 4, "Did you mean 'runner'?"),
        ('"pytest"', '"pytests"', 4, "Did you mean 'pytest'?"),
        ('producer = "prices"', 'producer = "price"', 14, "unknown unit 'price'"),
        (f'["{TOTAL}"]', "[]", 19, "empty integrated group"),
        ('["bill.py"]', '["../bill.py"]', 7, "outside the repository"),
        ('["bill.py"]', "[1]", 7, "must be a list of texts"),
        ("format = 1", "format = 2", 1, "Upgrade handoff"),
        ('id = "cents"', 'id = "cents', 13, "Text needs quotes"),
        ("[[handoffs]]", CONFIG[CONFIG.index("[[handoffs]]") :] + "[[handoffs]]", 21, "Line 13"),
    ],
)
def test_a_wrong_configuration_gives_file_line_and_remedy(shop, old, new, line, words):
    shop.write({"handoff.toml": CONFIG.replace(old, new)})
    result = shop.check()
    assert (result.code, result.out) == (2, "")
    assert f"handoff.toml:{line}:" in result.err
    assert words in result.err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_configuration_as_windows_saves_it(shop, encoding):
    text = CONFIG.replace('["tests/test_prices.py"]', r"'.\tests\test_prices.py'").replace(
        "runner", "Runner"
    )
    shop.write({"handoff.toml": ("\ufeff" + text).replace("\n", "\r\n").encode(encoding)})
    assert shop.check().handoff["states"] == ["111"]


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["nowhere"], "no revision 'nowhere'"),
        (["mian"], "Did you mean 'main'?"),
        (["--merge", "nowhere"], "no revision 'nowhere'"),
        (["HEAD..HEAD"], "no commits"),
        (["--min-adpr", "80"], "from 0 to 1"),
        (["--min-adpr", "nan"], "from 0 to 1"),
        (["--only", "cent"], "Did you mean 'cents'?"),
        (["--config", "absent.toml"], "absent.toml"),
        (["--no-such-flag"], "--no-such-flag"),
    ],
)
def test_bad_usage_is_named(shop, args, words):
    result = shop.check(*args)
    assert (result.code, words in result.err) == (2, True), result


def test_what_is_not_installed_is_named(lab, shop):
    result = shop.check(env={"PATH": lab.programs("sh")})
    assert (result.code, "git is not installed" in result.err) == (3, True)

    lab.call("python3", "-m", "venv", "--without-pip", shop.path / ".venv")
    result = shop.check()
    assert (result.code, "No module named pytest" in result.err) == (3, True)
    assert lab.handoff("check", cwd=lab.home).code == 2


def test_a_shallow_clone_gets_the_fetch_remedy(lab, shop):
    shop.branch("side", {"a.txt": "a"})
    shop.commit({"b.txt": "b"})
    clone = Repo(lab, lab.folder / "shallow")
    shop.git("clone", "--depth=1", "--no-single-branch", f"file://{shop.path}", clone.path)
    for args in (["--merge", "origin/side"], ["origin/side..HEAD"], ["HEAD~1..HEAD"]):
        result = clone.check(*args)
        assert (result.code, "git fetch --unshallow" in result.err) == (3, True), result
    assert clone.check().code == 0


@pytest.mark.needs_linux
def test_doctor_names_what_is_wrong_and_the_fix(lab, shop):
    def findings():
        result = lab.handoff("doctor", "--format=json", cwd=shop.path)
        return result.code, {each["name"]: each for each in reversed(result["findings"])}

    lab.env["PATH"] = os.pathsep.join([lab.env["PATH"].split(":")[0], lab.programs("git", "bwrap")])
    code, found = findings()
    assert (code, [each["ok"] for each in found.values()]) == (0, [False, True, True, True])
    assert "podman" in found["containers"]["fix"]

    lab.break_bubblewrap()
    shop.write({"handoff.toml": CONFIG.replace("pytest", "go")})
    code, found = findings()
    assert (code, found["runner"]["ok"], found["sandbox"]["ok"]) == (3, False, False)
    assert "golang" in found["runner"]["fix"]
    assert found["sandbox"]["fix"]


@pytest.mark.parametrize(
    ("made_by", "installer"),
    [
        (None, "apt-get install python3-pytest"),
        ("venv", "-m pip install"),
        ("uv", "uv pip install"),
    ],
)
def test_a_missing_pytest_is_met_with_the_installer_that_works_there(lab, shop, made_by, installer):
    if made_by:
        (lab.virtualenv(shop.path / ".venv") / "tools.pth").unlink()
        with (shop.path / ".venv/pyvenv.cfg").open("a") as file:
            file.write(f"{made_by} = 1.0\n")
    lab.env["PATH"] = lab.programs("git")
    findings = lab.handoff("doctor", "--format=json", cwd=shop.path)["findings"]
    assert installer in next(each["fix"] for each in findings if each["name"] == "runner")
    result = shop.check()
    assert (result.code, installer in result.err) == (3, True), result


def test_a_cache_inside_the_checkout_is_no_part_of_the_tree(shop):
    tree = shop.git("rev-parse", "HEAD^{tree}")
    for flags in ([], ["--sandbox=off"], []):
        result = shop.check(*flags, env={"XDG_CACHE_HOME": str(shop.path / ".cache")})
        assert (result.code, result["checkpoints"][0]["tree"]) == (0, tree)


@pytest.mark.parametrize("was", ["file", "link", "folder"])
def test_what_takes_a_tracked_paths_place_is_in_the_working_tree(shop, was):
    place = shop.path / "tests/data"
    if was == "link":
        place.symlink_to("..")
    shop.commit({"file": {"tests/data": ""}, "link": {}, "folder": {"tests/data/old": ""}}[was])
    shutil.rmtree(place) if was == "folder" else place.unlink()
    shop.write({"tests/data" if was == "folder" else "tests/data/deep/new": "", "a/[b]/c": ""})
    judged = shop.check()["checkpoints"][0]["tree"]
    shop.git("add", "--all")
    assert judged == shop.git("write-tree")


@pytest.mark.slow
def test_what_a_new_user_meets_in_a_project_with_a_src_layout(lab):
    test = "import absent, shop\ndef test_it(): assert shop.PRICE == 1"
    files = {"pyproject.toml": "", "src/shop/__init__.py": "PRICE = 1", "tests/test_it.py": test}
    repo = lab.repo(files | {"tests/test_other.py": "def test_it(): pass"})
    packages = lab.virtualenv(repo.path / ".venv")
    write_files(packages, {"shop/__init__.py": "PRICE = 'an installed copy'"})
    shown = repo.check_text().out
    assert ("but 1 file cannot load" in shown, "is a dependency, install it" in shown) == (
        True,
        True,
    )

    write_files(packages, {"absent.py": ""})
    assert repo.check().code == 0
    config = config_for({"it": "tests/test_it.py"}, "")
    repo.write({"handoff.toml": config, "src/shop/__init__.py": "PRICE = 2"})
    again = lab.call("sh", "-c", repo.check().handoff["reproduce"], cwd=repo.path)
    assert "assert 2 == 1" in again.out, again


def test_of_many_open_handoffs_those_of_the_changed_unit_come_first(shop):
    others = '[units.x]\npaths = "tests"\n[units.y]\npaths = "*.toml"\n' + "".join(
        f'[[handoffs]]\nid = "o{n}"\nproducer = "x"\nconsumer = "y"\nintegrated = "{TOTAL}"\n'
        for n in range(9)
    )
    shop.commit({"handoff.toml": CONFIG.replace("[[handoffs]]", others + "[[handoffs]]")})
    shop.write({"bill.py": WRONG_BILL})
    assert shop.check()["changed_units"] == ["bill"]
    shown = shop.check_text().out
    assert "changed: bill\n\ncents is open" in shown
    assert (shown.count(" is open\n"), "And 7 more" in shown) == (3, True)


def test_a_name_in_the_configuration_that_matches_nothing_is_noted(shop):
    config = config_with('protect = "**/*.snap"').replace('"bill.py"', '"bil.py"')
    shop.write({"handoff.toml": config.replace("test_title", "test_titel")})
    result = shop.check()
    assert result.code == 0
    assert result.notes[0].endswith("bil.py, **/*.snap, tests/test_bill.py::test_titel")
