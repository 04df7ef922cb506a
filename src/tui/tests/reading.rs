//! The transcript over the whole screen.

use earwitness_analysis::marks::Via;
use earwitness_model::call::{RecMs, Span};
use ratatui::style::Modifier;

use super::harness::{Harness, in_project, settings};
use super::scratch::Scratch;
use crate::playback::Event;
use crate::tui::message::Msg;
use crate::tui::settings::Settings;
use crate::tui::theme::Theme;

/// The characters on the screen that have `modifier`.
pub fn with_modifier(tui: &mut Harness, modifier: Modifier) -> String {
    tui.buffer()
        .content
        .iter()
        .filter(|cell| cell.modifier.contains(modifier))
        .map(|cell| cell.symbol().to_owned())
        .collect()
}

fn play_until(tui: &mut Harness, ms: i64) {
    let id = tui.played.last().unwrap().id;
    tui.send(Msg::Playback(id, Event::Played(Span::new(RecMs(ms - 10), RecMs(ms)), Via::Device)));
}

#[test]
fn screens() {
    insta::assert_snapshot!("reading_120x36", Harness::demo(&["broken-contract"]).shows("T read").press("T").screen());
    insta::assert_snapshot!("reading_80x24", Harness::demo(&["slow-lookup"]).resize(80, 24).press("T").screen());
}

#[test]
fn unsaid_words_are_struck_out_and_named_even_without_colour_or_unicode() {
    let plain = Settings { theme: Theme { colour: false, ascii: true }, ..settings() };
    let mut tui = Harness::on(vec![in_project("assets/demo/broken-contract")], plain);
    let unsaid = "I have an account under this number. Is it yours? Please say yes or no.";
    assert!(tui.press("T").shows(&format!("[unsaid: {unsaid}]")).screen().is_ascii());
    assert_eq!(with_modifier(&mut tui, Modifier::CROSSED_OUT), unsaid);
}

#[test]
fn the_transcript_follows_the_playhead() {
    let mut tui = Harness::demo(&["slow-lookup"]);
    tui.resize(60, 16).press("Tgp").lacks("See you on");
    play_until(&mut tui, 5000);
    tui.shows("▌▶0:04.2  caller");
    play_until(&mut tui, 47_000);
    tui.shows("▌▶0:46.1  agent").shows("See you on").lacks("Thanks for calling");
}

#[test]
fn a_finding_is_played_and_marked_where_it_is_read() {
    let mut tui = Harness::demo(&["false-claim"]);
    tui.press("Tn\n").hear().press("y").shows("confirmed)").shows("1/1 checked by ear").lacks("─ Window");
}

#[test]
fn going_back_leads_to_where_the_reader_came_from() {
    let mut tui = Harness::demo(&["false-claim", "healthy"]);
    tui.press("T").shows("▌ 0:00.2  agent").press(">").shows("lemon cake").lacks("─ Window");
    tui.press("q").shows("VERDICT").press("\nT").lacks("─ Window").press("q").shows("─ Window");
}

#[test]
fn every_word_of_a_turn_that_is_taller_than_the_screen_can_be_read() {
    let scratch = Scratch::with(&["slow-and-deaf"]);
    let words: Vec<String> = (0..300).map(|number| format!("予約{number:03}")).collect();
    scratch.edit_log("slow-and-deaf", |events| {
        let is_first_request = |event: &&mut serde_json::Value| event["event"] == "transcript" && event["t_ms"] == 4573;
        events.iter_mut().find(is_first_request).unwrap()["text"] = words.join(" ").into();
    });
    let mut tui = scratch.open();
    tui.resize(80, 24).press("Tg");
    let seen: String = (0..60).map(|_| tui.press("j").screen().replace(' ', "")).collect();
    assert!(words.iter().all(|word| seen.contains(word)) && seen.contains("Goodbye"));
}
