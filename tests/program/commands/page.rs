//! The page that is handed on. `tests/browser` plays one in a browser.

use serde_json::json;

use crate::common::call::Call;
use crate::common::stock;
use crate::common::workdir::Workdir;

const HOSTILE: &str = "</span><script>alert(1)</script> <img src=x onerror=alert(2)> Call 07700 900 123.";

#[test]
fn call_text_stays_text_and_nothing_comes_from_the_network() {
    let call = stock::slow().transcribes(2300..3800, HOSTILE).starting(json!({"session_id": HOSTILE}));
    let page = Workdir::with(&[call]).out("report calls --format html");
    assert!(page.contains("&lt;script&gt;alert(1)") && !page.contains("<img") && page.matches("<script").count() == 1);
    assert!(!page.contains("http:") && !page.contains("https:"));
    assert_eq!(page.matches("src=\"data:audio/wav").count(), 1);
}

#[test]
fn a_clip_starts_before_what_the_caller_said() {
    let page = Workdir::with(&[stock::slow()]).out("report calls --format html");
    let start_ms: i64 = page.split("data-from-ms=\"").nth(1).unwrap().split('"').next().unwrap().parse().unwrap();
    assert!((1000..2300).contains(&start_ms), "{start_ms}");
}

#[test]
fn a_redacted_page_has_no_audio_unless_that_is_asked_for() {
    let workdir = Workdir::with(&[stock::slow().transcribes(2300..3800, HOSTILE)]);
    let page = workdir.out("report calls --format html --redact");
    assert!(!page.contains("07700") && !page.contains("data:audio") && page.contains("audio is left out"));
    assert!(workdir.out("report calls --format html --redact --keep-audio").contains("data:audio"));
}

#[test]
fn many_calls_make_one_page_of_their_problems_with_examples() {
    let workdir =
        Workdir::with(&[stock::slow().named("one"), stock::slow().named("two"), stock::unsent(), stock::healthy()]);
    let page = workdir.out("report calls --format html");
    assert_eq!((page.matches("<!DOCTYPE").count(), page.matches("class=\"problem\"").count()), (1, 2));
    assert_eq!(page.matches("class=\"excerpt\"").count(), 3);
}

#[test]
fn a_folders_page_names_the_calls_that_could_not_be_read_and_gives_no_all_clear() {
    let workdir = Workdir::with(&[stock::healthy().named("one"), stock::healthy().named("two")]);
    assert!(workdir.out("report calls --format html").contains("None was found in 2 calls."));
    workdir.write("calls/three/events.jsonl", "{\"event\": \"call_st");
    let calls = workdir.path("calls").display().to_string();
    let page = workdir.run(&format!("report {calls} --format html --by folder")).out;
    assert!(
        page.contains("<li>three/events.jsonl: ") && page.contains("None was found, but 1 file could not be read.")
    );
    assert!(!page.contains("None was found in") && !page.contains(calls.trim_end_matches("calls")));
}

#[test]
fn calls_with_no_recordings_get_no_all_clear_and_no_path_from_their_logs() {
    let workdir = Workdir::new();
    for name in ["one", "two"] {
        workdir.add_log(&stock::healthy().named(name).starting(json!({"recording": {"path": "/srv/tapes/7.wav"}})));
    }
    let page = workdir.out("report calls --format html");
    assert!(page.contains("None was found, but 2 of 2 calls could not be fully checked.") && !page.contains("<b>0%"));
    let page = workdir.out("report calls/one --format html");
    assert!(page.contains("Not fully checked") && page.contains("7.wav") && !page.contains("/srv"));
}

#[test]
fn words_that_were_sent_and_are_not_on_the_recording_are_not_shown_as_said() {
    let call = stock::opening(7000).state(4400, "ask").sends(4500..6000, "Which day suits you?");
    let page = Workdir::with(&[call]).out("report calls --format html");
    assert!(page.contains("<del>Which day suits you?</del>") && !page.contains("\"said\">Which day"));
}

#[test]
fn a_long_call_keeps_its_findings_audio_and_says_that_the_rest_is_not_all_there() {
    let call = Call::new(300_000)
        .state(0, "greet")
        .agent(100..1700, "Cycle workshop, how can I help?")
        .caller(280_000..281_500, "My back brake is rubbing.")
        .agent(287_000..288_500, "Which day suits you?");
    let page = Workdir::with(&[call]).out("report calls --format html");
    assert!(page.len() < 6_000_000 && page.contains("too long for one page"));
    assert!(page.contains("data-speaker=\"caller\" data-from-ms=\"280"));
}

#[test]
fn by_is_refused_for_another_format_and_for_a_label_that_no_call_has() {
    let workdir = Workdir::with(&[stock::healthy()]);
    workdir.run("report calls --by week").assert_refused(&["--by is for --format html"]);
    workdir.run("report calls --format html --by build").assert_refused(&["no call has the label build"]);
}
