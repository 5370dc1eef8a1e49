from decimal import Decimal


def total(prices: list[Decimal], discount: Decimal) -> Decimal:
    # TODO: reject a discount above the gross amount
    gross = sum(prices, Decimal(0))
    net = gross - discount
    return net.quantize(Decimal("0.01"))
