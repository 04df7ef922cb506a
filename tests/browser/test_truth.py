"""The page claims what the evidence and the listeners show, and no more."""

import pytest
from playwright.sync_api import expect

from calls import DEMO, copied, false_claim_marked, two_weeks


def test_a_rejected_finding_is_a_false_alarm_and_no_verified_error(write_page, show, tmp_path):
    page = show(write_page(false_claim_marked(tmp_path / "call", "rejected")))
    expect(page.locator("header")).to_contain_text("By ear: 1 rejected")
    expect(page.locator(".finding.error, .conversation .flagged")).to_have_count(0)
    page.get_by_text("1 false alarm, rejected by ear").click()
    expect(page.get_by_text("qa listened and rejected it.")).to_be_visible()
    assert "verified" not in page.locator("main").inner_text().lower()


@pytest.mark.parametrize(
    ("verdict", "listened", "badge", "mark"),
    [
        ("confirmed", True, "Confirmed by ear", "qa listened and confirmed it."),
        ("rejected", False, "Not yet checked by ear", "qa rejected it without listening, so that does not count."),
    ],
)
def test_only_a_mark_made_after_listening_counts(write_page, show, tmp_path, verdict, listened, badge, mark):
    card = show(write_page(false_claim_marked(tmp_path / "call", verdict, listened))).locator(".finding.error")
    expect(card.locator(".heading .tag")).to_have_text(badge)
    expect(card.locator(".mark")).to_have_text(mark)


def test_a_lost_reply_is_struck_out_and_does_not_play(write_page, show):
    page = show(write_page(DEMO / "broken-contract"))
    for place in [".finding", ".conversation"]:
        line = page.locator(f"{place} .turn", has_text="I have an account under this number")
        expect(line.locator("del")).to_have_css("text-decoration-line", "line-through")
        expect(line).to_contain_text("never heard")
        expect(line.locator(".said, button")).to_have_count(0)


def test_speech_that_only_the_recording_has_is_shown_and_named_as_that(write_page, show, tmp_path):
    call = copied("healthy", tmp_path / "call", lambda it: None if "Daniel" in it.get("text", "") else it)
    (call / "call.caller.srt").write_text(
        "1\n00:00:04,600 --> 00:00:06,600\nI would like a lemon cake for Friday.\n\n"
        "2\n00:00:11,700 --> 00:00:13,200\nDaniel Foster, please.\n"
    )
    whole = show(write_page(call)).locator(".conversation")
    expect(whole.locator(".turn", has_text="Daniel Foster")).to_contain_text("recognised from the recording")
    expect(whole.locator(".turn", has_text="I would like a lemon cake")).to_have_count(1)


def test_a_claims_card_has_the_tool_that_failed_before_its_clip(write_page, show, tmp_path):
    def fail_early(event):
        return event | {"t_ms": event["t_ms"] - 5900} if event.get("id") == "tool_2" else event

    card = show(write_page(copied("false-claim", tmp_path / "call", fail_early))).locator(".finding.error")
    assert int(card.locator(".excerpt").get_attribute("data-from-ms")) > 10_000
    expect(card.locator(".tool")).to_contain_text("cancel_order failed")


def test_a_healthy_page_says_what_was_checked_and_what_was_not(write_page, show):
    checked = show(write_page(DEMO / "healthy")).locator(".checked")
    expect(checked.locator("summary", has_text="Was the agent heard?")).to_contain_text("No fault found")
    expect(checked.locator("summary", has_text="What did a model find?")).to_contain_text("Not checked")
    expect(checked.locator(".omissions")).to_contain_text("earwitness judge")


def test_the_weekly_report_has_its_dates_its_weeks_and_its_pictures(write_page, show, tmp_path):
    file = write_page(two_weeks(tmp_path / "bakery"), "--by", "week")
    page = show(file)
    expect(page.locator("header")).to_have_text("bakery4 calls, 2 to 11 Mar 2026")
    expect(page.locator(".groups tbody th")).to_have_text(["2 Mar", "9 Mar"])
    trend = page.locator(".problems tr", has_text="claimed what was not done").get_by_role("img")
    assert trend.get_attribute("aria-label").startswith("2 Mar: 1 of 1 call; 3 Mar: no call was checked; 4 Mar: 0 of 1")
    expect(page.locator(".problem .waits").first).to_contain_text("Healthy turns: usually")
    assert str(tmp_path) not in file.read_text()
