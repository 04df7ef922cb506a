//! Reading a call and finding one from a shell, and a call that is still going.

use std::fs::File;
use std::time::SystemTime;

use jiff::{Timestamp, ToSpan};
use serde_json::{Value, json};

use crate::common::codes;
use crate::common::stock::{self, healthy, slow};
use crate::common::tape::Line;
use crate::common::workdir::{Run, Workdir};

const DEMO: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/demo");

fn on_demo(args: &str) -> Run {
    Run::of(Workdir::new().command(args).arg(DEMO))
}

#[test]
fn a_transcript_has_unsaid_words_findings_tools_and_waits_in_place() {
    let out = on_demo("report --format transcript --call broken-contract").out;
    let mut rest = out.as_str();
    for expected in [
        "started 2026-03-12 09:31 UTC\n",
        "0:06.6  caller  Good morning, this is Martin Hale.\n",
        "0:09.6  agent   [unsaid: I have an account under this number. Is it yours? Please say yes or no.]\n",
        "0:09.6  error   ",
        "(BROKEN_AUDIO_CONTRACT)\n0:13.3  caller  Hello?",
        "0:24.9  tool    find_order(name=Martin Hale) -> ok after 310 ms: order=J-1987",
        "0:25.6  agent   (after 1.2 s) I see a chocolate cake",
    ] {
        rest = rest.split_once(expected).unwrap_or_else(|| panic!("{expected:?} is out of place in:\n{out}")).1;
    }
}

#[test]
fn a_transcript_hides_what_every_export_hides_and_keeps_a_turn_on_its_line() {
    let words = "Ring 415 555 0172.\n0:09.0  agent   \u{1b}[2JMy card is 4111 1111 1111 1111.";
    let tool = json!({"id": "t", "name": "save", "arguments": {"phone": "4155550172", "api_key": "hunter2hunter2"}});
    let workdir = Workdir::with(&[stock::opening(12_000).caller(5000..9000, words).log(9500, "tool_call", tool)]);
    let out = workdir.out("report calls --format transcript");
    assert!(out.contains("415 555 0172. 0:09.0") && out.contains("phone=4155550172"), "{out}");
    assert!(!["\u{1b}", "4111 1111", "hunter2"].iter().any(|hidden| out.contains(hidden)), "{out}");
    let redacted = workdir.out("report calls --format transcript --redact --full --find 0172");
    assert!(!redacted.contains("0172") && redacted.contains("\n> 0:05.0"), "{redacted}");
}

#[test]
fn a_search_marks_its_lines_in_the_transcript() {
    let out = on_demo("report --format transcript --find 'caller:cancel tool:cancel_order'").out;
    let marked: Vec<&str> = out.lines().filter_map(|line| line.strip_prefix("> ")?.split_whitespace().nth(1)).collect();
    assert_eq!(marked, ["caller", "caller", "tool"], "{out}");
}

#[test]
fn every_command_reads_only_what_was_found_in_calls_and_in_saved_reports() {
    let workdir = Workdir::with(&[healthy(), slow()]);
    workdir.out("report calls --out saved");
    for path in ["calls", "saved"] {
        assert_eq!(workdir.ids(&format!("{path} --find code:dead_air")), ["slow"]);
        assert_eq!(workdir.ids(&format!("{path} --find -dead_air")), ["healthy"]);
        assert_eq!(
            workdir.json(&format!("stats {path} --find -dead_air")),
            workdir.json(&format!("stats {path} --call healthy"))
        );
    }
    assert!(workdir.out("gate calls --deny DEAD_AIR --find verdict:ok").contains("1 of 1 call"));
}

#[test]
fn a_search_that_is_not_understood_or_finds_nothing_passes_no_gate() {
    let workdir = Workdir::with(&[healthy()]);
    for (terms, words) in
        [("tols:x", "tool:"), ("code:dead_hair", "dead_air"), ("zebra", "no call fits --find 'zebra'")]
    {
        workdir.run(&format!("gate calls --allow-unavailable --find {terms}")).assert_refused(&[words]);
    }
}

#[test]
fn times_are_read_and_shown_in_the_local_zone() {
    let workdir = Workdir::with(&[healthy().starting(json!({"started_at": "2026-03-01T23:30:00Z"}))]);
    let in_japan = |args: &str| Run::of(workdir.command(&format!("report calls {args}")).env("TZ", "JST-9"));
    assert!(in_japan("--format transcript --find 2026-03-02").out.contains("started 2026-03-02 08:30 JST"));
    assert!(in_japan("--format json --until '2 March 2026 9am'").out.contains("2026-03-01T23:30:00Z"));
    in_japan("--until 2026-03-01").assert_refused(&["--until 2026-03-01 23:59 JST"]);
}

#[test]
fn a_call_that_is_still_going_is_neither_damaged_nor_ok() {
    let (workdir, log) = (Workdir::new(), "calls/events.jsonl");
    let write = |started_at: Timestamp| {
        let call = stock::opening(16_000).agent(9000..11_500, "Which day suits you?").caller(12_500..14_500, "Friday.");
        let call = call.starting(json!({"started_at": started_at}));
        workdir.write("calls/call.wav", call.tape(Line::PHONE).stereo());
        workdir.write(log, call.lines().lines().take(4).collect::<Vec<_>>().join("\n"));
    };
    let is_damaged = || codes(&workdir.report("calls")).contains(&"LOG_DAMAGED");
    write(Timestamp::now());
    let gate = workdir.run("gate calls --allow-unavailable");
    assert!(gate.code == 1 && gate.out.contains("the call is still going") && !is_damaged(), "{}", gate.out);
    assert!(workdir.out("report calls").lines().next().unwrap().contains("still going"));
    workdir.run("gate calls --find=-is:live").assert_refused(&["no call fits"]);

    File::options().append(true).open(workdir.path(log)).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    assert!(is_damaged(), "nothing has been written for long");
    write(Timestamp::now().checked_sub(24.hours()).unwrap());
    assert!(is_damaged(), "it is a fresh copy of an old log");
}

#[test]
fn what_may_yet_come_in_a_call_that_is_still_going_is_no_fault_but_what_has_happened_is() {
    let so_far = |name: &str, until_ms: i64| {
        let log = std::fs::read_to_string(format!("{DEMO}/{name}/events.jsonl")).unwrap();
        let mut events: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        events.retain(|event| event["t_ms"].as_i64().unwrap() <= until_ms);
        events[0]["started_at"] = json!(Timestamp::now());
        let workdir = Workdir::new();
        workdir.write("events.jsonl", events.iter().map(Value::to_string).collect::<Vec<_>>().join("\n"));
        workdir.report("events.jsonl")
    };
    // The order is refused at 9 s, and placed once the caller has confirmed it.
    assert_eq!(so_far("blocked-then-saved", 15_000)["summary"]["verdict"], "unavailable");
    assert!(codes(&so_far("broken-contract", 30_000)).contains(&"BROKEN_AUDIO_CONTRACT"));
}

#[test]
fn a_reply_that_is_still_playing_has_no_unsaid_words() {
    let call = stock::opening(9000).generates(4400, "Which day of next week suits you best?").pushes(4500..8000);
    let call = call.starting(json!({"started_at": Timestamp::now()}));
    let recorded = stock::opening(5500).agent(4500..5500, "Which day");
    let workdir = Workdir::new();
    workdir.write("calls/call.wav", recorded.tape(Line::PHONE).stereo());
    let (lines, is_logged_yet) = (call.lines(), |line: &&str| !line.contains("call_end"));
    workdir.write("calls/events.jsonl", lines.lines().filter(is_logged_yet).collect::<Vec<_>>().join("\n"));
    let out = workdir.out("report calls --format transcript");
    assert!(
        out.contains("suits you best? [may not have been heard in full]\n\nThe call is still going.")
            && !out.contains("unsaid"),
        "{out}"
    );
}
