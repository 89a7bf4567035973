import pytest
from till.receipt import row


@pytest.mark.parametrize("width", [12, 20, 40])
def test_a_row_fills_its_width(width):
    assert len(row("tea", "3.50", width)) == width


def test_a_row_has_one_text_at_each_end():
    assert row("tea", "3.50", 10) == "tea   3.50"


def test_a_long_name_is_cut():
    assert row("darjeeling", "3.50", 10) == "darje 3.50"
