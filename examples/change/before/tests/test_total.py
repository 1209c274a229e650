from shop import total


def test_two_books_ship_free():
    assert total([25, 25]) == 50
