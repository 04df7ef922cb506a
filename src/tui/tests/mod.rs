//! Screens, and journeys through `update`.

#[cfg(unix)]
mod asking;
mod harness;
mod marking;
mod problems;
mod reading;
mod recordings;
mod replays;
mod roles;
mod scratch;
mod searching;
mod watching;

use crossterm::event::{KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use earwitness_model::call::Side;
use earwitness_model::testing::seeded;
use harness::{Harness, in_project, settings};
use proptest::prelude::*;
use ratatui::style::{Color, Modifier};

use super::keys::GROUPS;
use super::message::Msg;
use super::settings::Settings;
use super::theme::Theme;

const FIVE_CALLS: &[&str] = &["blocked-then-saved", "broken-contract", "false-claim", "late-menu", "slow-and-deaf"];

fn mouse(kind: MouseEventKind, column: u16, row: u16) -> Msg {
    Msg::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE })
}

fn click_on(tui: &mut Harness, text: &str) {
    let screen = tui.screen();
    let (row, before) =
        screen.lines().enumerate().find_map(|(row, line)| Some((row, line.split_once(text)?.0))).unwrap();
    tui.send(mouse(MouseEventKind::Down(MouseButton::Left), before.chars().count() as u16, row as u16));
}

#[test]
fn screens() {
    insta::assert_snapshot!("list_120x36", Harness::demo(FIVE_CALLS).screen());
    insta::assert_snapshot!("call_120x36", Harness::demo(&["broken-contract"]).screen());
    insta::assert_snapshot!("call_80x24", Harness::demo(&["late-menu"]).resize(80, 24).screen());
    insta::assert_snapshot!("tools_120x36", Harness::demo(&["blocked-then-saved"]).press("\t\tj").screen());
}

#[test]
fn without_colour_or_unicode_the_selection_still_shows() {
    let mut tui = Harness::on(
        vec![in_project("assets/demo/broken-contract")],
        Settings { theme: Theme { colour: false, ascii: true }, ..settings() },
    );
    for keys in ["a", "?", "qe", "q\t\t\t\t"] {
        assert!(tui.press(keys).screen().is_ascii(), "{}", tui.screen());
        assert!(tui.buffer().content.iter().all(|cell| (cell.fg, cell.bg) == (Color::Reset, Color::Reset)));
    }
    let buffer = tui.press("\t\t").buffer();
    let reversed = buffer.content.iter().filter(|cell| cell.modifier.contains(Modifier::REVERSED));
    assert!(reversed.map(ratatui::buffer::Cell::symbol).collect::<String>().starts_with("confirm_account"));
}

#[test]
fn a_mark_verifies_only_after_its_own_channel_was_played() {
    let mut tui = Harness::demo(&["broken-contract"]);
    tui.shows("mark BROKEN_AUDIO_CONTRACT").press("ny").shows("unheard").shows("0/3 checked by ear");
    tui.press("a").hear().press("y").shows("0/3 checked by ear");
    tui.press("c").hear().press("y").shows("1/3 checked by ear");
    assert_eq!(
        tui.played.iter().map(|request| request.sides.clone()).collect::<Vec<_>>(),
        [[Side::Right], [Side::Left]]
    );
    tui.press("u").shows("0/3 checked by ear");
}

#[test]
fn a_heard_fault_on_a_chosen_span_breaks_a_healthy_call() {
    let mut tui = Harness::demo(&["healthy"]);
    tui.shows("✓ ok").press("l[ll]").shows("0:01.0-0:03.0").press("a").hear().press("fmslurred\n");
    tui.shows("✗ broken").shows("qa heard a fault here: slurred");
}

#[test]
fn rejecting_a_healthy_row_makes_a_finding_that_y_confirms() {
    let mut tui = Harness::demo(&["healthy"]);
    tui.press("a").hear().press("x").shows("● confirmed").press("n").shows("mark REVIEWER_FOUND_FAULT");
    tui.press("y").shows("✗ broken").press("x").shows("✓ ok");
}

#[test]
fn an_answer_by_ear_stands_beside_the_rule_s() {
    let mut tui = Harness::demo(&["false-claim"]);
    click_on(&mut tui, "Scorecard");
    click_on(&mut tui, "spoken truth");
    tui.press("b").hear().press("y").shows("pass (qa by ear), fail (rule)");
}

#[test]
fn a_moved_boundary_is_audited_once_heard() {
    let mut tui = Harness::demo(&["healthy"]);
    click_on(&mut tui, "Latency");
    tui.press("gj");
    let measured = tui.app.scene().workspace.view().unwrap().window();
    tui.press("......'[b").hear().press("y");
    let report =
        earwitness_report::report::Report::of(&tui.open_call(), &earwitness_report::report::Redactor::default())
            .unwrap();
    let latency = report.latency.values().next().unwrap();
    assert_eq!(
        (latency.audited, latency.samples[0].from_ms, latency.samples[0].to_ms),
        (1, measured.start + 10, measured.end)
    );
}

#[test]
fn playing_on_takes_the_selection_through_the_call() {
    Harness::demo(&["broken-contract"]).shows("States 3/8").press("p").hear().shows("States 8/8");
}

#[test]
fn the_list_filters_by_words_codes_and_labels() {
    let mut tui = Harness::demo(FIVE_CALLS);
    for (filter, calls) in
        [("code:dead_air", 1), ("\"move my cake\"", 1), ("verdict:broken label:synthetic=true", 2), ("no-such-word", 0)]
    {
        tui.press(&format!("/{filter}\n"));
        assert_eq!(tui.app.scene().workspace.list().shown().len(), calls, "{filter}");
        assert!(!tui.press("q").has_quit);
    }
    assert!(tui.press("q").has_quit);
}

#[test]
fn the_queue_plays_errors_first_and_counts_down() {
    let mut tui = Harness::demo(FIVE_CALLS);
    tui.press("v").shows("queue: 7 left").shows("mark BROKEN_AUDIO_CONTRACT");
    tui.hear().press("y").shows("queue: 6 left").shows("mark CLAIM_WITHOUT_ACTION");
    tui.press("u").shows("queue: 7 left").shows("mark BROKEN_AUDIO_CONTRACT").shows("0/3 checked by ear");
    for _ in 0..7 {
        tui.hear().press("y");
    }
    tui.shows("nothing is left to hear");
}

#[test]
fn search_finds_a_folder_s_name() {
    let scratch = scratch::Scratch::with(&["healthy", "late-menu"]);
    std::fs::rename(scratch.path("healthy"), scratch.path("tuesday-batch")).unwrap();
    scratch.open().press("/path:tuesday-b\n").shows("1 of 2 calls");
}

#[test]
fn a_call_without_a_recording_reads_as_its_logged_turns() {
    let mut tui = Harness::on(vec![in_project("fixtures/formats/vapi")], settings());
    insta::assert_snapshot!("turns_80x24", tui.resize(80, 24).press("jj").screen());
    tui.lacks("Latency").press("/repair slot\n").shows("Turns 2/7");
}

#[test]
fn the_manual_lists_every_key() {
    let manual = include_str!("../../../docs/review.md");
    for binding in GROUPS.iter().flat_map(|group| group.bindings) {
        assert!(manual.contains(&format!("| `{}` | {} |", binding.label(), binding.help)), "{}", binding.label());
    }
}

#[derive(Clone, Debug)]
enum Input {
    Keys(String),
    Paste(String),
    Resize(u16, u16),
    Mouse(MouseEventKind, u16, u16),
    Hear,
}

fn input() -> impl Strategy<Value = Input> {
    use MouseEventKind as M;
    let kinds = prop::sample::select(vec![
        M::Down(MouseButton::Left),
        M::Drag(MouseButton::Left),
        M::Up(MouseButton::Left),
        M::ScrollDown,
        M::ScrollUp,
    ]);
    prop_oneof![
        12 => "[jkgGT\n\t/v?sSnN<>z+\\-edrabc hl,.;'Lp{}90\\[\\]()yxifmuqé予]".prop_map(Input::Keys),
        1 => "(?s).{0,200}".prop_map(Input::Paste),
        1 => "[oOX]".prop_map(Input::Keys),
        1 => (1..70_u16, 1..20_u16).prop_map(|(width, height)| Input::Resize(width, height)),
        2 => (60..200_u16, 16..60_u16).prop_map(|(width, height)| Input::Resize(width, height)),
        3 => (kinds, 0..130_u16, 0..40_u16).prop_map(|(kind, x, y)| Input::Mouse(kind, x, y)),
        1 => Just(Input::Hear),
    ]
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn any_input_at_any_size_leaves_a_clean_screen(name in prop::sample::select(FIVE_CALLS), skip in 0..4_usize, inputs in prop::collection::vec(input(), 60)) {
        let mut tui = Harness::on(vec![in_project("assets/demo").join(name), in_project("fixtures/formats/study")], settings());
        tui.press(&"j".repeat(skip)).press("\n");
        for input in inputs.into_iter().chain([Input::Resize(1, 1)]) {
            match input {
                Input::Keys(keys) => drop(tui.press(&keys)),
                Input::Resize(width, height) => drop(tui.resize(width, height)),
                Input::Mouse(kind, x, y) => drop(tui.send(mouse(kind, x, y))),
                Input::Paste(text) => drop(tui.paste(&text)),
                Input::Hear => drop(tui.hear()),
            }
            prop_assert!(tui.buffer().content.iter().all(|cell| !cell.symbol().contains(char::is_control)));
        }
    }
}

#[test]
fn the_outcome_leads_the_list_and_the_call_and_can_be_filtered_on() {
    let mut tui = Harness::demo(&["blocked-then-saved", "false-claim"]);
    tui.shows("Outcomes  1 done  1 not done").press("/outcome:not\n").shows("1 of 2 calls");
    tui.press("\n").shows("false-claim  not done");
}

#[test]
fn a_value_that_was_saved_wrongly_stands_beside_what_was_said() {
    let scratch = scratch::Scratch::with(&["slow-and-deaf"]);
    scratch.edit_log("slow-and-deaf", |events| {
        for event in events {
            match event["event"].as_str() {
                Some("transcript") if event["t_ms"] == 4573 => event["text"] = "Ring four one five, 555 0172.".into(),
                Some("tool_call") => {
                    event["name"] = "save_callback".into();
                    event["arguments"] = serde_json::json!({"phone": "4155550127"});
                }
                _ => {}
            }
        }
    });
    let mut tui = scratch.open();
    let screen = tui.press("\t\t").shows("ok, wrong phone").shows("mark DETAIL_WRONG").screen();
    let values = screen.lines().skip_while(|line| !line.contains("agent read back")).nth(1).unwrap();
    assert!(values.split_whitespace().rev().take(3).eq(["4155550127", "(nothing)", "4155550172"]), "{screen}");
}
