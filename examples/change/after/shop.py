FREE_SHIPPING_FROM = 50


def shipping(subtotal, express=False):
    if express:
        return 12
    return 0 if subtotal > FREE_SHIPPING_FROM else 5


def total(prices):
    subtotal = sum(prices)
    return subtotal + shipping(subtotal)
