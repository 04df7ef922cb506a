"""Opens the hand-off page in headless Chromium, and plays it. `.ci/python` runs this."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

DEMO = Path(__file__).resolve().parents[2] / "assets" / "demo"

PLAYING = "() => [...document.querySelectorAll('audio')].filter(it => !it.paused).map(it => it.dataset.channel)"

# The loudest sample of each channel in the flagged part of the first clip, as the browser decodes it.
PEAKS = """async () => {
    const excerpt = document.querySelector('.excerpt');
    const {left, width} = excerpt.querySelector('.flagged').style;
    const peaks = {};
    for (const track of excerpt.querySelectorAll('audio')) {
        const bytes = Uint8Array.from(atob(track.src.split(',')[1]), letter => letter.charCodeAt(0));
        const samples = (await new OfflineAudioContext(1, 1, 8000).decodeAudioData(bytes.buffer)).getChannelData(0);
        // The first tenth may hold the tail of what came before.
        const from = (parseFloat(left) + parseFloat(width) / 10) / 100 * samples.length;
        const part = samples.slice(from, (parseFloat(left) + parseFloat(width) * 0.9) / 100 * samples.length);
        peaks[track.dataset.channel] = part.reduce((peak, sample) => Math.max(peak, Math.abs(sample)), 0);
    }
    return peaks;
}"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


def opened(browser, tmp_path, calls):
    """The page of `calls`, and a list that gets any script error or request for another file."""
    file = tmp_path / "page.html"
    command = [os.environ["EARWITNESS_BINARY"], "report", calls, "--format", "html"]
    file.write_bytes(subprocess.run(command, check=True, capture_output=True).stdout)
    page, faults = browser.new_context(offline=True).new_page(), []
    page.on("pageerror", faults.append)
    page.on("request", lambda it: it.url.startswith((file.as_uri(), "data:")) or faults.append(it.url))
    page.goto(file.as_uri())
    return page, faults


def test_each_button_and_line_plays_its_own_channel(browser, tmp_path):
    page, faults = opened(browser, tmp_path, DEMO / "broken-contract")
    clip = page.locator(".excerpt").first
    clip.get_by_role("button", name="Play both").click()
    assert page.evaluate(PLAYING) == ["agent", "caller"]
    clip.get_by_role("button", name="Only the agent").click()
    assert page.evaluate(PLAYING) == ["agent"]
    clip.locator(".turn[data-speaker=caller]").last.click()
    assert page.evaluate(PLAYING) == ["caller"]
    clip.get_by_role("button", name="Stop").click()
    assert page.evaluate(PLAYING) == []
    assert faults == []


def test_the_audio_is_the_findings_own(browser, tmp_path):
    page, _ = opened(browser, tmp_path, DEMO / "broken-contract")
    peaks = page.evaluate(PEAKS)
    assert peaks["agent"] < 0.01 < 0.1 < peaks["caller"]


def test_a_folders_page_is_small_and_every_clip_plays_for_its_length(browser, tmp_path):
    page, faults = opened(browser, tmp_path, DEMO)
    assert page.locator(".problem").count() >= 3
    assert (tmp_path / "page.html").stat().st_size < 6_000_000
    for clip in page.locator(".excerpt.playable").all():
        track = clip.locator("audio").first
        seconds = track.evaluate("async it => { await it.play(); it.pause(); return it.duration }")
        assert seconds * 1000 == pytest.approx(int(clip.get_attribute("data-length-ms")), abs=20)
    assert faults == []
