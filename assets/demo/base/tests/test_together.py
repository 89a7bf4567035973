from till.cart import Cart
from till.receipt import item_rows, total_row
from till.stock import Stock


def tea_and_jam():
    cart = Cart()
    cart.add("tea", "3.50", 2)
    cart.add("jam", "4.00")
    return cart


def test_total_is_in_cents():
    total = tea_and_jam().total()
    assert total == 1100


def test_checkout_names_what_is_sold_out():
    assert tea_and_jam().checkout(Stock({"tea": 5})) == ["jam"]


def test_receipt_lists_the_lines():
    rows = item_rows(tea_and_jam())
    assert [each.split() for each in rows] == [["tea", "x2"], ["jam", "x1"]]


def test_receipt_formats_the_total():
    assert total_row(1100).split() == ["total", "11.00"]
