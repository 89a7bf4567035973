"""Amounts of money."""

import re


def parse_amount(text: str) -> int:
    """The value of a price such as "3.50", in cents."""
    match = re.fullmatch(r"(\d+)(?:\.(\d{1,2}))?", text.strip())
    if not match:
        raise ValueError(f"not an amount: {text!r}")
    return int(match[1]) * 100 + int((match[2] or "").ljust(2, "0"))


def format_amount(cents: int) -> str:
    """350 as "3.50". Refunds are now printed apart, so no amount is negative."""
    if cents < 0:
        raise ValueError("a negative amount")
    return f"{cents // 100}.{cents % 100:02}"
