"""The page on a phone and on paper."""

import subprocess

import pytest

from calls import DEMO, copied, two_weeks

PHONE = {"width": 390, "height": 844}
OPEN_ALL = "document.querySelectorAll('details').forEach(it => it.open = true)"


def with_long_values(event):
    long = {"the_reference_that_the_kitchen_knows_it_by": "J-2013-" * 30}
    return event | {"arguments": event["arguments"] | long} if event["event"] == "tool_call" else event


def test_a_tools_values_have_most_of_a_phones_width(write_page, show, tmp_path):
    page = show(write_page(copied("false-claim", tmp_path / "call", with_long_values)), viewport=PHONE)
    page.evaluate(OPEN_ALL)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    assert min(value.bounding_box()["width"] for value in page.locator(".values dd").all()) > 300


def test_the_weekly_report_fits_a_phone(write_page, show, tmp_path):
    page = show(write_page(two_weeks(tmp_path / "calls"), "--by", "week"), viewport=PHONE)
    page.evaluate(OPEN_ALL)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    assert page.locator(".problems td").first.bounding_box()["width"] > 150


def test_pause_stays_in_reach_at_the_end_of_the_conversation(write_page, show):
    page = show(write_page(DEMO / "broken-contract"), viewport=PHONE)
    page.locator(".conversation .turn").last.evaluate("it => it.scrollIntoView({block: 'center'})")
    assert 0 < page.locator(".conversation .play").bounding_box()["y"] < PHONE["height"] / 3


@pytest.mark.parametrize("scripts", [True, False])
def test_print_has_the_closed_sections_and_the_faults_window(write_page, show, tmp_path, scripts):
    page = show(write_page(DEMO / "false-claim"), java_script_enabled=scripts, color_scheme="dark")
    # As a browser prints unless it is told otherwise: without backgrounds.
    page.pdf(path=tmp_path / "page.pdf", print_background=False)
    text = subprocess.run(["pdftotext", tmp_path / "page.pdf", "-"], capture_output=True, text=True, check=True).stdout
    assert "The kitchen has started on this order." in text and "Ended: completed" in text
    assert "Play" not in text and page.locator("details[open]").count() == 0

    ppm = subprocess.run(["pdftoppm", "-l", "1", "-r", "50", tmp_path / "page.pdf"], capture_output=True, check=True)
    pixels = ppm.stdout.split(b"\n", 3)[3]
    colours = list(zip(pixels[::3], pixels[1::3], pixels[2::3], strict=True))
    window = [colour for colour in colours if colour[0] > 230 and 200 < colour[1] < colour[0] - 12]
    assert len(window) > 1000 and colours.count((255, 255, 255)) > len(colours) / 3
