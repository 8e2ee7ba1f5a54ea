"""Reading what the rig's player shows."""

import base64
import io

import numpy as np
from matplotlib.image import imread

INK, CLIP = [0x22, 0x22, 0x22, 255], [0xB8, 0x4A, 0x00, 255]


def pixels(page, canvas="#rig-view"):
    content = base64.b64decode(page.locator(canvas).evaluate("each => each.toDataURL()").partition(",")[2])
    return np.rint(255 * imread(io.BytesIO(content)))


def where(image, colour):
    """The rows and the columns of the pixels that have it."""
    return np.nonzero((np.abs(image - colour) < 12).all(axis=2))


def tick_of(page):
    return int(page.inner_text("#rig-clock").rpartition(" ")[2])


def listed(page, table="#rig-readout"):
    return page.locator(f"{table} tr").evaluate_all(
        "rows => rows.map(r => [...r.cells].map(c => c.textContent))"
    )
