"""Settings that were meant for the user's own plots do not spoil an export."""

import os
import subprocess
import sys
from io import BytesIO

import matplotlib as mpl
import pytest
from matplotlib.figure import Figure
from PIL import Image

from criblab.reports.render.images import image


@pytest.mark.parametrize("setting", [{"savefig.facecolor": "black"}, {"savefig.transparent": True}])
def test_an_image_keeps_the_background_that_it_was_drawn_on(setting):
    with mpl.rc_context(setting):
        saved = image(Figure((1, 1), facecolor="white"), "png", dpi=10)
    assert Image.open(BytesIO(saved)).getpixel((5, 5)) == (255, 255, 255, 255)


def test_figures_are_drawn_in_a_program_that_jupyter_started():
    backend = {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}
    code = "import criblab.reports.render.images"
    subprocess.run([sys.executable, "-c", code], env=os.environ | backend, check=True)
