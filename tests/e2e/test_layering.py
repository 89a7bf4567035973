import sys

import pytest
from lab import ROOT, write_files

CHECK = [sys.executable, ROOT / "scripts/check_layers.py"]


def test_the_source_keeps_to_its_layers(lab):
    assert lab.call(*CHECK, ROOT / "src").code == 0


@pytest.mark.parametrize("include", ["cli/flags.hpp", "agents/agent.hpp", "../cli/flags.hpp"])
def test_an_include_from_the_same_row_or_above_is_refused(lab, include):
    write_files(
        lab.folder, {"src/judge/a.cpp": f'#include "core/text.hpp"\n#include "{include}"\n'}
    )
    result = lab.call(*CHECK, "src")
    assert (result.code, result.err.count("judge may not include")) == (1, 1)
