//! The numbers that `stats` and `problems` lead with, by week and by day.

use serde_json::json;

use crate::common::call::Call;
use crate::common::stock;
use crate::common::workdir::Workdir;

/// Noon keeps a call on its day in any time zone that a test machine is likely to have.
fn on(day: u32, call: Call, name: &str) -> Call {
    call.named(name).starting(json!({"started_at": format!("2026-03-{day:02}T12:00:00Z")}))
}

/// Wednesday is healthy. On the Tuesday after, one caller of two waits.
fn two_weeks() -> Workdir {
    Workdir::with(&[on(4, stock::healthy(), "a"), on(10, stock::healthy(), "b"), on(10, stock::slow(), "c")])
}

#[test]
fn stats_and_problems_lead_with_the_same_numbers_and_weeks() {
    let workdir = two_weeks();
    let [stats, problems] = ["stats", "problems"].map(|command| workdir.out(&format!("{command} calls --by week")));
    let opening = |text: &str| text.split("\n\n").take(2).collect::<Vec<_>>().join("\n");
    assert_eq!(opening(&stats), opening(&problems));
    assert!(stats.starts_with("3 calls, 4 to 10 Mar 2026\n") && stats.contains("In 1 of 3 calls (33%)."), "{stats}");
    let weeks = &workdir.json("problems calls --by week")["groups"];
    assert_eq!([&weeks["2026-03-02"]["with_faults"], &weeks["2026-03-09"]["with_faults"]], [0, 1]);
}

#[test]
fn a_trend_tells_a_day_with_no_call_from_a_day_with_no_fault() {
    let workdir = two_weeks();
    let found = workdir.json("problems calls");
    assert_eq!([&found["days"][0], &found["days"][6]], ["2026-03-04", "2026-03-10"]);
    assert_eq!(found["problems"][0]["by_day"][6], json!({"count": 1, "of": 2}));
    assert!(workdir.out("problems calls").contains("·     ▇  The caller waited in silence"));
}

#[test]
fn calls_with_no_recording_get_no_all_clear_and_are_told_what_to_do() {
    let workdir = Workdir::new();
    workdir.add_log(&stock::healthy());
    for command in ["stats", "problems"] {
        let text = workdir.out(&format!("{command} calls"));
        assert!(text.contains("None was found, but 1 of 1 call could not be fully checked."), "{text}");
        assert!(text.contains("How the call sounded. There is no recording.") && !text.contains("DEAD_AIR"), "{text}");
    }
}

#[test]
fn a_file_that_cannot_be_read_is_in_the_output_and_is_no_all_clear() {
    let workdir = Workdir::with(&[stock::healthy(), stock::slow()]);
    workdir.write("calls/slow/call.wav", "This is no recording.");
    for command in ["stats", "problems"] {
        let text = workdir.run(&format!("{command} calls --format markdown")).out;
        assert!(text.contains("None was found, but 1 file could not be read."), "{text}");
    }
}
