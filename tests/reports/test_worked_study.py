import runpy
from pathlib import Path

import pytest


@pytest.mark.slow
def test_the_worked_study_goes_from_a_plugin_to_its_report(here, capsys):
    runpy.run_path(str(Path(__file__).parents[2] / "examples/worked_study.py"))["main"](games=60)
    assert "highest=" in capsys.readouterr().out
    assert (here / "settings.png").read_bytes().startswith(b"\x89PNG")
    page = (here / "worked_study.html").read_text(encoding="utf-8")
    assert "Is LowLead better than schell?" in page and "leads its highest card up to" in page
