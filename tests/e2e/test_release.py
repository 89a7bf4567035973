"""The installer, and the packages that scripts/package has made of the program under test."""

import platform
import shutil
import subprocess
import sys
import zipfile

import pytest
from lab import PROGRAM, ROOT, WRONG_BILL, Result

MACHINE = platform.machine()
PACKAGES = ROOT / "build/packages"
pytestmark = [
    pytest.mark.needs_tools,
    pytest.mark.skipif(PROGRAM.parent.name != f"static-{MACHINE}", reason="no packaged build"),
]
INSTALLED = [
    "bin/handoff",
    "share/man/man1/handoff.1.gz",
    "share/bash-completion/completions/handoff",
    "share/fish/vendor_completions.d/handoff.fish",
    "share/handoff/schemas/check.json",
    "share/doc/handoff/docs/tutorial.md",
    "share/doc/handoff/copyright",
]


def package(pattern):
    names = [line.split()[1] for line in (PACKAGES / "SHA256SUMS").read_text().splitlines()]
    (found,) = [PACKAGES / name for name in names if (PACKAGES / name).match(pattern)]
    return found


def assert_it_judges(lab, shop, *launcher):
    lab.launcher = list(launcher)
    assert (result := shop.check()).code == 0, result
    shop.write({"bill.py": WRONG_BILL})
    assert shop.check().code == 1


def assert_it_is_whole(prefix, zsh="site-functions"):
    expected = [*INSTALLED, f"share/zsh/{zsh}/_handoff"]
    assert [name for name in expected if not (prefix / name).is_file()] == []


def test_the_program_needs_no_library_and_the_release_has_checksums_and_licences(lab):
    assert "statically linked" in lab.call("file", PROGRAM).out
    assert lab.call("sha256sum", "--check", "SHA256SUMS", cwd=PACKAGES).code == 0
    licences = package("LICENSES.txt").read_text()
    sources = [each.name for each in PROGRAM.parent.glob("sources/[a-z]*")]
    assert "curl" in sources
    for name in [*sources, "musl", "libc++", "tree-sitter", "tree-sitter-python", "vega-lite"]:
        assert f"== {name} ==" in licences


def test_the_installer(lab, shop):
    def install(*arguments):
        """With this machine's own settings, since it builds what is not up to date."""
        command = [ROOT / "scripts/install", *arguments]
        return Result(subprocess.run(command, capture_output=True, text=True))

    prefix = lab.folder / "my prefix"
    assert install("--prefix").code == 2
    prefix.mkdir()
    (prefix / "bin").symlink_to(lab.home)
    assert install("--prefix", prefix).code == 0
    assert_it_is_whole(prefix)
    assert_it_judges(lab, shop, prefix / "bin/handoff")


def test_the_tarball(lab, shop):
    shutil.unpack_archive(package(f"*-{MACHINE}.tar.gz"), lab.folder / "tar")
    (prefix,) = (lab.folder / "tar").iterdir()
    assert_it_is_whole(prefix)
    assert_it_judges(lab, shop, prefix / "bin/handoff")


def test_the_deb(lab, shop):
    deb = package(f"*_{lab.call('dpkg', '--print-architecture').out.strip()}.deb")
    assert lab.call("dpkg-deb", "--field", deb, "Depends").out == "git (>= 1:2.39)\n"
    lab.call("dpkg-deb", "--extract", deb, "deb")
    assert_it_is_whole(lab.folder / "deb/usr", "vendor-completions")
    assert_it_judges(lab, shop, lab.folder / "deb/usr/bin/handoff")


def test_the_npm_package(lab, shop):
    prefix = lab.folder / "my npm"
    result = lab.call(
        "npm", "install", "--global", "--offline", "--prefix", prefix, package("*.tgz")
    )
    assert result.code == 0, result
    assert_it_judges(lab, shop, prefix / "bin/handoff")


@pytest.mark.parametrize("program", ["handoff", "handoff-gate"])
def test_the_wheel_leaves_the_tests_to_the_users_own_python(lab, shop, program):
    wheel = package(f"*_{MACHINE}.whl")
    assert any(name.endswith("licenses/copyright") for name in zipfile.ZipFile(wheel).namelist())
    uvx = ["uvx", "--quiet", "--offline", "--python", sys.executable, "--from", wheel, program]
    assert_it_judges(lab, shop, *uvx)


def test_the_wheel_beside_the_projects_packages_uses_them(lab):
    packages = lab.virtualenv(lab.folder / "tools")
    (packages / "theirs.py").touch()
    (packages / "theirs-1.dist-info").mkdir()
    (packages / "theirs-1.dist-info/METADATA").write_text("Name: theirs\nVersion: 1\n")
    wheel = package(f"*_{MACHINE}.whl")
    result = lab.call("uv", "pip", "install", "--offline", "--python", "tools/bin/python", wheel)
    assert result.code == 0, result
    lab.env["PATH"] = f"{lab.folder}/tools/bin:{lab.env['PATH']}"
    assert_it_judges(lab, lab.shop({"conftest.py": "import theirs"}), "handoff")
