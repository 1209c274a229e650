from shop import shipping


def test_small_orders_pay():
    assert shipping(20) == 5


def test_free_from_the_threshold():
    assert shipping(50) == 0
