import json


def total_adds_up(work):
    """Recomputes an invoice's total from the line items in `source`."""
    expected = sum(line["cents"] * line["quantity"] for line in json.loads(work.source))
    stated = json.loads(work.output)["total_cents"]
    return stated == expected, f"The lines add up to {expected} cents; the invoice says {stated}."
