"""What a customer pays."""

from till.cart import Cart
from till.discount import discounted
from till.tax import with_tax


def due(cart: Cart, percent: int) -> int:
    return with_tax(discounted(cart.total(), percent))
