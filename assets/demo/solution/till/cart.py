"""What a customer has picked."""

from typing import Any

from till.money import parse_amount
from till.stock import Stock


class Cart:
    def __init__(self) -> None:
        self._lines: dict[str, dict[str, Any]] = {}

    def add(self, name: str, price: str, quantity: int = 1) -> None:
        if quantity < 1:
            raise ValueError("the quantity must be positive")
        line = self._lines.setdefault(name, {"name": name, "price": price, "quantity": 0})
        line["quantity"] += quantity

    def remove(self, name: str) -> None:
        del self._lines[name]

    def lines(self) -> list[dict[str, Any]]:
        """One dictionary for each product."""
        return list(self._lines.values())

    def total(self) -> int:
        """In cents."""
        total = 0
        for line in self.lines():
            cents = parse_amount(line["price"])
            total += cents * line["quantity"]
        return total

    def checkout(self, stock: Stock) -> list[str]:
        """Takes each line from the stock. Returns the names of those that are sold out."""
        sold_out = []
        for line in self.lines():
            try:
                stock.take(line["name"], line["quantity"])
            except LookupError:
                sold_out.append(line["name"])
        return sold_out
