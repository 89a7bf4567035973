from till.refund import refund_row


def test_a_refund_is_negative():
    assert refund_row(2) == "refund -2.00"
