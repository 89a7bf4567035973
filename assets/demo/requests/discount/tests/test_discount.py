from till.discount import discounted


def test_a_round_discount():
    assert discounted(1000, 10) == 900


def test_half_a_cent_goes_to_the_customer():
    assert discounted(105, 10) == 94
