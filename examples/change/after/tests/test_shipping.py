from shop import shipping


def test_small_orders_pay():
    assert shipping(20) == 5


def test_free_from_the_threshold():
    assert shipping(60) == 0


def test_express():
    assert shipping(80, express=True) == 12
