"""What the till prints."""


def row(left, right, width=20):
    raise NotImplementedError


def item_rows(cart):
    raise NotImplementedError


def total_row(cents):
    raise NotImplementedError
