"""A figure as the bytes of an image. The same figure always gives the same bytes."""

import logging
import re
import warnings
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure
from PIL import Image

_UNDATED = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}}
# Verdana has nearly the widths of the font that a figure was laid out in.
_READERS_FONTS = b"text{font-family:'DejaVu Sans',Verdana,sans-serif!important}"


@contextmanager
def quiet_fonts() -> Iterator[None]:
    """matplotlib would warn of every letter and weight that its fonts lack, again and again."""
    log = logging.getLogger("matplotlib.font_manager")
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
            yield
    finally:
        log.setLevel(level)


def image(figure: Figure, format: str, *, outlines: bool = True, dpi: int = 240) -> bytes:
    """Without `outlines`, an SVG keeps its text as text, for the reader's own fonts to draw."""
    settings: Any = {
        "svg.fonttype": "path" if outlines else "none",
        "svg.hashsalt": "criblab",
        "svg.image_inline": True,
        "savefig.bbox": "standard",
        # The text was coloured for the figure's own background.
        "savefig.facecolor": "auto",
        "savefig.edgecolor": "auto",
        "savefig.transparent": False,
        "pdf.fonttype": 3 if _has_several_fonts(figure) else 42,
    }
    with mpl.rc_context(settings), quiet_fonts():
        figure.savefig(out := BytesIO(), format=format, dpi=dpi, metadata=_UNDATED.get(format))
    if format == "svg" and not outlines:
        return re.sub(rb"(<style[^>]*>)", rb"\1" + _READERS_FONTS, out.getvalue(), count=1)
    return out.getvalue()


def _has_several_fonts(figure: Figure) -> bool:
    """A fallback font may not be TrueType, and then only Type 3 can embed it."""
    return any(len(ax.xaxis.label.get_fontfamily()) > 1 for ax in figure.axes)


def data_address(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"


def embedded(figure: Figure, most_bytes: int, outlines: bool) -> str:
    """A figure as a `data:` address: SVG, or the sharpest PNG that fits where that is too large."""
    address = data_address(image(figure, "svg", outlines=outlines), "image/svg+xml")
    for dpi in 220, 150, 100:
        if len(address) > most_bytes:
            address = data_address(image(figure, "png", dpi=dpi), "image/png")
    return address


def small_png(figure: Figure, dpi: int) -> bytes:
    """A plot has few colours, and as a palette they take a third of the bytes."""
    drawn = Image.open(BytesIO(image(figure, "png", dpi=dpi))).convert("RGB")
    few = drawn.quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    few.save(out := BytesIO(), "png", optimize=True)
    return out.getvalue()
