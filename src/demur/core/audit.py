"""The uniform audit of passes."""

import hashlib


def drawn_for_audit(seed: str, item_key: str, chance: float) -> bool:
    """The draw is fixed by the item and the seed, so running the gate again cannot dodge an audit."""
    digest = hashlib.sha256(f"{seed}/{item_key}".encode()).digest()
    return int.from_bytes(digest[:6]) / 2**48 < chance
