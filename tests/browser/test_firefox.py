"""Playback in Firefox, which unlike Chromium plays nothing without a sound device."""

import array

import firefox

from calls import DEMO

OUTPUT = "document.querySelector('#output')"
STATUS = "document.querySelector('.finding .status').textContent"
FAILURE = "document.querySelector('.finding .failure').textContent"


def test_with_no_sound_device_the_page_says_that_it_cannot_play(write_page, tmp_path_factory):
    with firefox.launch(tmp_path_factory.mktemp("mute")) as window:
        window.open(write_page(DEMO / "broken-contract"))
        window.click(".finding .play")
        assert "could not be played" in window.wait_until(FAILURE)
        assert window.evaluate(STATUS) == ""


def test_a_line_plays_to_the_device_pauses_and_goes_on_to_the_end(write_page, tmp_path_factory):
    home = tmp_path_factory.mktemp("sound")
    with firefox.sound_device(home) as heard, firefox.launch(home) as window:
        window.open(write_page(DEMO / "broken-contract"))
        window.click(".finding .turn[data-from-ms^='13'] button")
        # The line begins about 7 s into the clip.
        assert window.evaluate(f"{OUTPUT}.currentTime") > 6
        window.wait_until(f"{OUTPUT}.currentTime > 8.5")
        window.click(".finding .play")
        assert window.wait_until(f"{OUTPUT}.paused && {STATUS}.startsWith('Paused at 0:1')")
        window.click(".finding [data-voice=agent]")
        assert window.evaluate(STATUS) == "Playing only the agent"
        window.wait_until(f"{OUTPUT}.ended")
        assert window.evaluate(FAILURE) == ""
    assert max(array.array("h", heard.read_bytes())) > 3000
