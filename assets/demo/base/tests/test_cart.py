import pytest
from till.cart import Cart


def test_a_new_cart_is_empty():
    assert Cart().lines() == []


def test_an_empty_cart_costs_nothing():
    assert Cart().total() == 0


def test_lines():
    cart = Cart()
    cart.add("tea", "3.50", 2)
    assert cart.lines() == [{"name": "tea", "price": "3.50", "quantity": 2}]


def test_adding_again_adds_up():
    cart = Cart()
    cart.add("tea", "3.50")
    cart.add("tea", "3.50", 2)
    assert [line["quantity"] for line in cart.lines()] == [3]


def test_remove():
    cart = Cart()
    cart.add("tea", "3.50")
    cart.remove("tea")
    assert cart.lines() == []


@pytest.mark.parametrize("quantity", [0, -1])
def test_a_quantity_must_be_positive(quantity):
    with pytest.raises(ValueError, match="quantity"):
        Cart().add("tea", "3.50", quantity)
