import pytest
from till.money import format_amount, parse_amount


@pytest.mark.parametrize(
    ("text", "value"), [("3.50", 350), ("0.05", 5), ("12", 1200), ("1.5", 150), (" 2.00 ", 200)]
)
def test_parse_amount(text, value):
    assert parse_amount(text) == value


@pytest.mark.parametrize("text", ["", "free", "1.2.3", "-1", "0.001"])
def test_parse_amount_refuses(text):
    with pytest.raises(ValueError, match="not an amount"):
        parse_amount(text)


@pytest.mark.parametrize(
    ("cents", "text"), [(350, "3.50"), (5, "0.05"), (0, "0.00"), (900, "9.00")]
)
def test_format_amount(cents, text):
    assert format_amount(cents) == text
