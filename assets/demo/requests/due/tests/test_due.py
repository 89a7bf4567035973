from till.cart import Cart
from till.due import due


def test_the_discount_comes_before_the_tax():
    cart = Cart()
    cart.add("tea", "1.05")
    assert due(cart, 10) == 112
