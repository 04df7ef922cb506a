"""What the page plays, and how it shows that."""

import re

import pytest
from playwright.sync_api import expect

from calls import DEMO, mixed_to_mono

# In this call the agent is silent from 9.4 to 17.2 s, and the caller speaks from 13.4 to 16.9 s.
LOST_REPLY = DEMO / "broken-contract"

# The length of what was last played, and its loudest sample between two of its times, as the browser decodes it.
PLAYED = """async ([fromMs, toMs]) => {
    const sound = await new OfflineAudioContext(1, 1, 8000).decodeAudioData(await played.arrayBuffer());
    const part = sound.getChannelData(0).slice(fromMs * 8, toMs * 8);
    return {ms: sound.duration * 1000, peak: part.reduce((peak, sample) => Math.max(peak, Math.abs(sample)), 0)};
}"""


def place_ms(excerpt):
    return int(excerpt.get_by_role("slider").get_attribute("aria-valuenow"))


def span(element):
    return int(element.get_attribute("data-from-ms")), int(element.get_attribute("data-to-ms"))


def is_paused(page):
    return page.evaluate("document.querySelector('#output').paused")


@pytest.mark.parametrize("is_mono", [False, True])
def test_each_voice_is_heard_alone_at_the_findings_own_time(write_page, show, tmp_path, is_mono):
    page = show(write_page(mixed_to_mono(LOST_REPLY.name, tmp_path / "call") if is_mono else LOST_REPLY))
    clip, peaks = page.locator(".excerpt").first, {}
    start_ms, _ = span(clip)
    for voice in ["Agent", "Caller", "Both"]:
        clip.get_by_role("button", name=voice, exact=True).click()
        expect(clip.get_by_role("button", pressed=True)).to_have_text(voice)
        peaks[voice] = page.evaluate(PLAYED, [13_400 - start_ms, 16_900 - start_ms])["peak"]
    assert peaks["Agent"] < 0.01 < 0.1 < min(peaks["Caller"], peaks["Both"])


def test_pause_keeps_the_place_and_the_page_shows_what_is_playing(write_page, show):
    page = show(write_page(LOST_REPLY))
    whole = page.locator(".conversation")
    whole.get_by_text("I want to pick up my cake").click()
    expect(whole.get_by_role("status")).to_have_text("Playing")
    page.wait_for_function("() => document.querySelector('#output').currentTime > 21")
    whole.get_by_role("button", name="Pause", exact=True).click()
    expect(whole.get_by_role("status")).to_contain_text("Paused at 0:2")
    paused_ms = place_ms(whole)
    assert is_paused(page) and paused_ms > 20_500
    whole.get_by_role("button", name="Play", exact=True).click()
    assert not is_paused(page) and place_ms(whole) >= paused_ms
    expect(whole.locator("[aria-current]")).to_contain_text("I see a chocolate cake")


def test_one_player_stops_another_and_a_clip_stops_at_its_end(write_page, show):
    page = show(write_page(LOST_REPLY))
    clip, whole = page.locator(".excerpt").first, page.locator(".conversation")
    whole.locator(".play").click()
    clip.get_by_text("Sorry, I missed that.").click()
    expect(whole.locator(".play")).to_have_text("Play")
    page.wait_for_function("() => document.querySelector('#output').ended")
    expect(clip.locator(".play")).to_have_text("Play")
    expect(clip.locator(".playhead")).to_be_hidden()


def test_the_keyboard_reaches_the_waveform_the_buttons_and_the_lines(write_page, show):
    page = show(write_page(LOST_REPLY))
    clip, keys = page.locator(".excerpt").first, page.keyboard
    keys.press("Tab")
    expect(clip.get_by_role("slider")).to_be_focused()
    keys.press("ArrowRight")
    assert place_ms(clip) == span(clip)[0] + 2000
    keys.press("Space")
    assert not is_paused(page) and place_ms(clip) >= span(clip)[0] + 2000
    keys.press("Tab")
    keys.press("Enter")
    assert is_paused(page)
    for _ in ["Both", "Agent", "Caller", "the first line", "the second line"]:
        keys.press("Tab")
    expect(clip.get_by_role("button", name="the caller at 0:13")).to_be_focused()
    keys.press("Enter")
    expect(clip.locator("[aria-current]")).to_contain_text("Hello?")
    assert not is_paused(page)


def test_a_playback_error_is_shown(write_page, show):
    file = write_page(LOST_REPLY)
    file.write_text(re.sub(r"(base64,.{400})[^\"]+", r"\1", file.read_text()))
    clip = show(file).locator(".excerpt").first
    clip.locator(".play").click()
    expect(clip.get_by_role("alert")).to_contain_text("could not be played (the page's audio is damaged)")
    expect(clip.locator(".play")).to_have_text("Play")


def test_a_folders_page_is_small_and_each_clip_holds_its_lines_whole(write_page, show):
    file = write_page(DEMO)
    assert file.stat().st_size < 6_000_000
    page = show(file)
    page.evaluate("document.querySelectorAll('details').forEach(it => it.open = true)")
    clips = page.locator(".excerpt.playable").all()
    assert len(clips) >= 5
    for clip in clips:
        clip.locator(".play").click()
        start_ms, end_ms = span(clip)
        assert page.evaluate(PLAYED, [0, 0])["ms"] == pytest.approx(end_ms - start_ms, abs=2)
        lines = [span(line) for line in clip.locator(".words").first.locator(".turn:has(.said)").all()]
        assert lines and all(start_ms <= line[0] and line[1] <= end_ms for line in lines)


def test_without_scripts_the_browsers_own_player_has_the_call(write_page, show):
    file = write_page(LOST_REPLY)
    page = show(file, java_script_enabled=False)
    expect(page.locator("audio[controls]")).to_be_visible()
    expect(page.get_by_role("button")).to_have_count(0)
    tape = show(file).locator(".tape audio")
    assert tape.evaluate("async it => { await it.play(); return it.duration }") == pytest.approx(42, abs=1)
