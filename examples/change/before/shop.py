FREE_SHIPPING_FROM = 50


def shipping(subtotal):
    return 0 if subtotal >= FREE_SHIPPING_FROM else 5


def total(prices):
    subtotal = sum(prices)
    return subtotal + shipping(subtotal)
