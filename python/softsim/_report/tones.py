"""What a verdict is made of."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

Tone = Literal["good", "bad", "caution", "unknown", "note"]


class Verdict(NamedTuple):
    subject: str
    tone: Tone
    headline: str
    detail: str = ""


def some_of(names: Sequence[str], most: int = 4) -> str:
    shown = (name if len(name) <= 48 else f"{name[:24]}…{name[-23:]}" for name in names[:most])
    return ", ".join(shown) + (f" and {len(names) - most:,} more" if len(names) > most else "")
