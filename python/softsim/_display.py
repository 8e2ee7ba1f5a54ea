"""Results as tables, for a notebook."""

import html
from collections.abc import Iterable, Sequence

MOST_ROWS = 40


def millimetres(metres: float) -> str:
    return f"{1000 * metres:.2f}"


def html_table(caption: str, heading: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Of the first rows, saying how many are left out. Every string is only ever text in it."""

    def line(tag: str, cells: Iterable[str]) -> str:
        # A notebook would set what lies between two dollar signs as mathematics.
        texts = (html.escape(cell).replace("$", "<span>$</span>") for cell in cells)
        return "".join(f"<{tag}>{text}</{tag}>" for text in texts)

    if len(rows) > MOST_ROWS:
        caption += f" ({MOST_ROWS} of {len(rows):,} rows)"
    body = "".join(f"<tr>{line('td', row)}</tr>" for row in rows[:MOST_ROWS])
    head = f"{line('caption', [caption])}<thead><tr>{line('th', heading)}</tr></thead>"
    return f"<table>{head}<tbody>{body}</tbody></table>"
