"""What the shop has on its shelves."""


class Stock:
    def __init__(self, counts: dict[str, int]) -> None:
        self._counts = dict(counts)

    def count(self, name: str) -> int:
        return self._counts.get(name, 0)

    def take(self, name: str, quantity: int) -> None:
        """Takes items off the shelf. Raises LookupError if there are too few."""
        if self.count(name) < quantity:
            raise LookupError(f"{name} is sold out")
        self._counts[name] -= quantity
