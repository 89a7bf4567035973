"""What the shop has on its shelves."""


class Stock:
    def __init__(self, counts):
        raise NotImplementedError

    def count(self, name):
        raise NotImplementedError

    def take(self, name, quantity):
        """Takes items off the shelf, unless there are too few."""
        raise NotImplementedError
