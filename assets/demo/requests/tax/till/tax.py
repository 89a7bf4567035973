"""Sales tax."""


def with_tax(cents: int) -> int:
    return cents + cents // 5
