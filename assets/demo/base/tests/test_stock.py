import pytest
from till.stock import Stock


def test_count():
    assert Stock({"tea": 3}).count("tea") == 3


def test_an_unknown_product_counts_zero():
    assert Stock({}).count("tea") == 0


@pytest.mark.parametrize(("taken", "left"), [(1, 2), (2, 1), (3, 0)])
def test_take(taken, left):
    stock = Stock({"tea": 3})
    stock.take("tea", taken)
    assert stock.count("tea") == left


def test_taking_too_many_takes_none():
    stock = Stock({"tea": 3})
    with pytest.raises(LookupError):
        stock.take("tea", 4)
    assert stock.count("tea") == 3
