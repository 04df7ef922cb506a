//! The filter of the list, and the search in a call.

use earwitness_report::find::Filter;
use ratatui::style::Modifier;

use super::FIVE_CALLS;
use super::harness::{Harness, in_project, settings};
use super::reading::with_modifier;
use crate::tui::settings::Settings;

#[test]
fn a_result_opens_at_its_match() {
    let mut tui = Harness::demo(FIVE_CALLS);
    tui.resize(80, 24).press("/\"you close\"\n").shows("1 of 5 calls").shows("Found at 0:17.3: ");
    tui.press("\n").shows("▌ 0:17.3  caller").shows("Match 1 of 2.");
    assert_eq!(with_modifier(&mut tui, Modifier::UNDERLINED).matches("you close").count(), 2);
    tui.press("/\n").shows("▌ 0:24.0  caller").press("/\n").shows("Match 1 of 2.").press("q").shows("1 of 5 calls");
}

#[test]
fn a_code_opens_at_its_finding_and_a_tool_at_its_call() {
    let mut tui = Harness::demo(FIVE_CALLS);
    tui.press("/code:agent_did_not_yield\n\n").shows("mark AGENT_DID_NOT_YIELD").shows("─ Window");
    tui.press("qq/tool:update_order\n\n").shows("▌ 0:30.9  tool    update_order(");
}

#[test]
fn an_unknown_term_is_refused_until_it_is_mended_or_given_up() {
    let mut tui = Harness::demo(FIVE_CALLS);
    tui.resize(80, 24).press("/code:zzz\n").shows("code:zzz is not known").shows("wrong_speed.");
    tui.press("\x1b").lacks("is not known").lacks("of 5 calls").press("\n/tools:x\n").shows("tools: is no term");
}

#[test]
fn times_are_shown_and_searched_in_local_time() {
    let mut tui = Harness::demo(FIVE_CALLS);
    // The call began at 15:09 in Greenwich.
    tui.resize(160, 36)
        .press("/on:yesterday since:\"yesterday 5pm\"\n")
        .shows("1 of 5 calls")
        .shows("2026-03-12 17:09");
}

#[test]
fn the_command_line_s_search_is_the_list_s_filter() {
    let search = Filter::parse("-tool:cancel_order", &(settings().now)()).unwrap();
    let paths = ["false-claim", "healthy"].map(|name| in_project("assets/demo").join(name));
    let mut tui = Harness::on(paths.into(), Settings { search, ..settings() });
    tui.shows("1 of 2 calls").lacks("false-claim").press("q").shows("false-claim");
}
