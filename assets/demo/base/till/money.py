"""Amounts of money."""


def parse_amount(text):
    """The value of a price such as "3.50"."""
    raise NotImplementedError


def format_amount(cents):
    """350 as "3.50"."""
    raise NotImplementedError
