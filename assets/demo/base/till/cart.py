"""What a customer has picked."""


class Cart:
    def add(self, name, price, quantity=1):
        raise NotImplementedError

    def remove(self, name):
        raise NotImplementedError

    def lines(self):
        """One entry for each product."""
        raise NotImplementedError

    def total(self):
        """In cents."""
        raise NotImplementedError

    def checkout(self, stock):
        """Takes each line from the stock. Returns the names of those that are sold out."""
        raise NotImplementedError
