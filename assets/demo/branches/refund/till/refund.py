"""Giving money back."""

from till.money import format_amount


def refund_row(euros: int) -> str:
    return "refund " + format_amount(-100 * euros)
