"""What the till prints."""

from till.cart import Cart
from till.money import format_amount


def row(left: str, right: str, width: int = 20) -> str:
    room = width - len(right) - 1
    return f"{left[:room]:<{room}} {right}"


def item_rows(cart: Cart) -> list[str]:
    return [row(line["name"], f"x{line['quantity']}") for line in cart.lines()]


def total_row(cents: int) -> str:
    return row("total", format_amount(cents))
