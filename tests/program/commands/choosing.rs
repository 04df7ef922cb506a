//! What counts as a call on disk, how calls are chosen, and the settings that they are judged under.

use serde_json::json;

use crate::common::stock::{healthy, slow, unsent};
use crate::common::tape::Line;
use crate::common::workdir::{Run, Workdir};
use crate::common::{codes, column};

#[test]
fn logs_find_their_recordings() {
    let workdir = Workdir::new();
    for (call, log, recording) in [
        (healthy(), "by-stem/logs/a.jsonl", "by-stem/audio/a.wav"),
        (slow(), "by-stem/logs/b.jsonl", "by-stem/audio/b.wav"),
        (slow(), "only/trace.jsonl", "only/tape.wav"),
        (slow().starting(json!({"recording": {"path": "../tapes/7.wav"}})), "named/events.jsonl", "tapes/7.wav"),
    ] {
        workdir.write(log, call.lines());
        workdir.write(recording, call.tape(Line::PHONE).stereo());
    }
    workdir.write("only/README.md", "Tuesday's call.");
    workdir.write("only/package.json", r#"{"name": "agent"}"#);
    let lengths_ms = |args| {
        workdir.reports(args).iter().map(|report| report["recording"]["duration_ms"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(lengths_ms("by-stem"), [6500, 10_800]);
    for args in ["only", "only/trace.jsonl", "named", "by-stem/logs/a.jsonl --recording tapes/7.wav"] {
        assert_eq!(lengths_ms(args), [10_800], "{args}");
    }
    workdir.run("report by-stem --recording tapes/7.wav").assert_refused(&["2 calls", "--call"]);
}

#[test]
fn a_recording_alone_is_a_call_whose_rows_are_its_turns() {
    let workdir = Workdir::new();
    workdir.write("tuesday.wav", slow().tape(Line::PHONE).stereo());
    let report = workdir.report("tuesday.wav");
    assert_eq!(column(&report["turns"], "speaker"), ["agent", "caller", "agent"]);
    assert_eq!((report["states"].as_array().unwrap().len(), codes(&report)), (3, vec!["DEAD_AIR"]));
}

#[test]
fn a_bad_line_is_skipped_and_a_bad_file_does_not_stop_the_others() {
    let workdir = Workdir::with(&[unsent()]);
    workdir.write("calls/unsent/events.jsonl", unsent().lines().replacen('\n', "\n{\"event\": \n", 1));
    let report = workdir.report("calls");
    assert!(report["notices"].to_string().contains("line 2"), "{}", report["notices"]);
    assert_eq!(codes(&report), ["LOG_DAMAGED", "MODEL_GENERATED_BUT_NOT_SENT"]);

    workdir.write("calls/a/events.jsonl", "Not a log.");
    workdir.write("calls/b/take.mp3", "Not audio.");
    let run = workdir.run("report calls");
    run.assert_refused(&["events.jsonl", "take.mp3"]);
    assert!(run.out.contains("MODEL_GENERATED_BUT_NOT_SENT"));
}

#[test]
fn flags_choose_among_calls() {
    let workdir = Workdir::new();
    for (id, started_at, arm) in [
        ("a", Some("2026-03-01T23:30:00Z"), "old"),
        ("b", Some("2026-03-02T09:00:00Z"), "new"),
        ("c", Some("2026-03-03T00:00:00Z"), "new"),
        ("d", None, "new"),
    ] {
        workdir.add_log(
            &healthy().named(id).starting(json!({"started_at": started_at, "labels": {"arm": arm, "own": id}})),
        );
    }
    for (flags, expected) in [
        ("--call c --call a", "ac"),
        ("--since 2026-03-02", "bc"),
        ("--until 2026-03-02", "ab"),
        ("--since 2026-03-02T10:00+01:00 --until 2026-03-02T09:00Z", "b"),
        ("--label arm=new", "bcd"),
        ("--label arm=new --label own=d", "d"),
    ] {
        assert_eq!(workdir.ids(&format!("calls {flags}")).concat(), expected, "{flags}");
    }
    for (flags, words) in [("--call e", "the id e"), ("--label arm=none", "no call fits"), ("--since lately", "a date")]
    {
        workdir.run(&format!("gate calls {flags}")).assert_refused(&[words]);
    }
}

#[test]
fn the_nearest_config_applies_unless_another_is_named() {
    let workdir = Workdir::with(&[slow()]);
    workdir.write("earwitness.toml", "[severities]\nDEAD_AIR = 'error'");
    workdir.write("patient.toml", "[thresholds]\ndead_air_ms = 6000");
    assert_eq!(Run::of(workdir.command("gate .").current_dir(workdir.path("calls/slow"))).code, 1);
    let report = workdir.report("calls --config patient.toml");
    assert_eq!((codes(&report), &report["settings"]), (vec![], &json!({"thresholds.dead_air_ms": 6000})));
}

#[test]
fn a_bad_config_is_named_with_its_fault() {
    let workdir = Workdir::with(&[healthy()]);
    for (text, words) in [
        ("[thresholds]\ndead_air = 6000", ["line 2", "dead_air_ms"]),
        ("[thresholds]\n\ndead_air_ms = -1", ["line 3", "-1"]),
        ("[recording]\nagent_channel = 'centre'", ["line 2", "left"]),
        ("[thresholds", ["line 1", "]"]),
        ("[severities]\nDEADAIR = 'off'", ["line 2", "DEADAIR"]),
        ("[redact]\npatterns = ['(']", ["redact", "("]),
    ] {
        workdir.write("earwitness.toml", text);
        workdir.run("gate calls").assert_refused(&["earwitness.toml: ", words[0], words[1]]);
    }
    workdir.run("gate calls --config absent.toml").assert_refused(&["absent.toml: "]);
}

#[test]
fn a_transcript_that_is_given_another_recording_keeps_the_id_that_it_has_in_its_folder() {
    let workdir = Workdir::new();
    workdir.write("calls/words/transcript-7.txt", "Agent: Cycle workshop.\nCaller: My brake rubs.\nAgent: Which day?");
    for recording in ["calls/audio/call-7.wav", "other.wav"] {
        workdir.write(recording, healthy().tape(Line::PHONE).stereo());
    }
    assert_eq!(workdir.ids("calls"), ["call-7"]);
    assert_eq!(workdir.ids("calls/words/transcript-7.txt --call call-7 --recording other.wav"), ["call-7"]);
}
