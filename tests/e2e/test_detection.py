"""With no configuration, no test is passed over in silence."""

import pytest

CASE = "import unittest\n\nclass T(unittest.TestCase):\n    def test_it(self):\n        assert {}\n"


@pytest.mark.parametrize(
    ("folders", "packages", "runner"),
    [
        (["tests"], [], "unittest"),
        (["tests", "pkg/tests"], ["tests", "pkg", "pkg/tests"], "unittest"),
        (["tests", "pkg/tests"], ["pkg", "pkg/tests"], "pytest"),
        (["tests/unit"], ["tests/unit"], "pytest"),
    ],
)
def test_unittest_is_chosen_only_if_it_finds_every_test(lab, folders, packages, runner):
    files = {f"{folder}/test_{n}.py": CASE.format(True) for n, folder in enumerate(folders)}
    result = lab.repo(files | {f"{folder}/__init__.py": "" for folder in packages}).check()
    assert (result.code, result["runner"], result["suite"]["passed"]) == (0, runner, len(folders))


@pytest.mark.needs_tools
def test_two_languages_in_one_folder_are_both_tested(lab):
    crate = {
        "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"',
        "src/lib.rs": "#[test] fn a() {}",
    }
    result = lab.repo(crate | {"tests/test_a.py": CASE.format(False)}).check()
    assert (result.code, result["suite"]["passed"], len(result["suite"]["failing"])) == (1, 1, 1)


def test_a_configuration_in_a_subfolder_is_not_ignored(lab, shop):
    shop.write({"tests/handoff.toml": ""})
    result = lab.handoff("check", "-C", shop.path / "tests")
    assert (result.code, "not at the repository's root" in result.err) == (2, True)


def test_a_missed_file_suggests_keep_and_not_the_network(shop):
    shop.commit({"tests/test_made.py": "import made"})
    shop.write({"made.py": "", "unrelated.txt": ""})
    (note,) = shop.check("HEAD").notes
    assert "`keep`" in note
    assert note.endswith(": made.py")
