//! Folders as people have them: home-made transcripts and logs, archives, and calls made by a test caller.

use std::io::Write;

use serde_json::Value;

use crate::common::call::Call;
use crate::common::stock::{healthy, slow, unsent};
use crate::common::tape::{Line, Speaker};
use crate::common::workdir::{Run, Workdir};
use crate::common::{codes, column};

/// Of `slow()`, stamped with the time of day at each line's end.
const TRANSCRIPT: &str = "Scenario: brakes\n\n[14:05:22] AGENT: Cycle workshop, how can I help?\n\
                          [14:05:24] BOT: My back brake is rubbing.\n[14:05:30] AGENT: Which day suits you?\n";

fn notices(report: &Value) -> String {
    report["notices"].to_string()
}

fn with_transcript(transcript: &str) -> Workdir {
    let workdir = Workdir::new();
    workdir.write("calls/recordings/call_07.wav", slow().tape(Line::PHONE).swapped().stereo());
    workdir.write("calls/transcripts/transcript-7.txt", transcript);
    workdir
}

#[test]
fn a_transcript_finds_its_recording_its_times_and_the_agents_channel() {
    let report = with_transcript(TRANSCRIPT).report("calls");
    assert_eq!(
        (&report["recording"]["agent_channel"], &report["recording"]["agent_channel_basis"]),
        (&"left".into(), &"words".into())
    );
    assert_eq!(column(&report["turns"], "speaker"), ["agent", "caller", "agent"]);
    assert!((report["turns"][2]["start_ms"].as_i64().unwrap() - 8800).abs() < 400, "{}", report["turns"]);
    assert_eq!(codes(&report), ["DEAD_AIR"]);
}

#[test]
fn a_line_that_is_not_on_the_recording_is_no_silent_prompt() {
    let extra = "[14:05:45] AGENT: We are open from nine until five on every day but Sunday, when we rest.\n";
    let report = with_transcript(&format!("{TRANSCRIPT}{extra}")).report("calls");
    assert_eq!(codes(&report), ["DEAD_AIR"]);
    assert!(notices(&report).contains("No speech was found for 1 turn"), "{}", notices(&report));
}

#[test]
fn a_test_callers_transcript_says_how_to_judge_the_other_party() {
    let workdir = with_transcript(&TRANSCRIPT.replace("AGENT", "user").replace("BOT", "assistant"));
    let as_written = workdir.report("calls");
    assert!(codes(&as_written).is_empty() && notices(&as_written).contains("--swap-roles"), "{as_written}");
    workdir.write("swap.toml", "[recording]\nswap_roles = true");
    for flags in ["--swap-roles", "--config swap.toml", "--swap-roles --agent-channel left"] {
        let swapped = workdir.report(&format!("calls {flags}"));
        assert_eq!(
            (codes(&swapped), &swapped["recording"]["agent_channel"]),
            (vec!["DEAD_AIR"], &"left".into()),
            "{flags}"
        );
        assert_eq!(swapped["turns"][0]["speaker"], "agent");
    }
}

#[test]
fn swapped_roles_leave_the_logs_own_faults_unjudged_and_swap_a_file_for_each_side() {
    let (workdir, tape) = (Workdir::new(), unsent().tape(Line::PHONE));
    workdir.write("call/events.jsonl", unsent().lines());
    workdir.write("call/agent.wav", tape.only(Speaker::Agent));
    workdir.write("call/caller.wav", tape.only(Speaker::Caller));
    let (as_written, swapped) = (workdir.report("call"), workdir.report("call --swap-roles"));
    assert!(codes(&swapped).is_empty(), "{swapped}");
    assert_eq!(swapped["speech"]["caller"], as_written["speech"]["agent"]);
}

#[test]
fn a_side_that_is_far_shorter_is_named_and_not_used() {
    let workdir = Workdir::new();
    workdir.write("call/agent-side.wav", slow().tape(Line::PHONE).only(Speaker::Agent));
    workdir.write(
        "call/customer-side.wav",
        Call::new(2000).caller(100..1600, "It rubs.").tape(Line::PHONE).only(Speaker::Caller),
    );
    let report = workdir.report("call");
    assert!(report["speech"].is_null() && notices(&report).contains("customer-side.wav lasts"), "{report}");
}

#[test]
fn a_transcript_with_no_recording_is_counted_or_opened_by_name() {
    let workdir = with_transcript(TRANSCRIPT);
    workdir.write("calls/transcripts/transcript-8.txt", TRANSCRIPT);
    assert!(workdir.run("report calls").err.contains("transcript with no recording"));
    assert_eq!(
        column(&workdir.report("calls/transcripts/transcript-8.txt")["turns"], "speaker"),
        ["agent", "caller", "agent"]
    );
}

#[test]
fn a_call_with_a_uuid_is_shown_by_its_folder() {
    let (workdir, id) = (Workdir::new(), "605be7ff-3872-46f2-b6b4-d509876a8d79");
    workdir.write(&format!("calls/late-reply/p7_{id}_history.jsonl"), slow().named(id).lines());
    let report = workdir.report("calls --call late-reply");
    assert_eq!((&report["name"], &report["session_id"]), (&"late-reply".into(), &id.into()));
}

#[test]
fn a_zip_opens_by_name_and_from_standard_input() {
    let workdir = Workdir::new();
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in [("a/events.jsonl", slow().lines().into()), ("a/call.wav", slow().tape(Line::PHONE).stereo())]
    {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(&bytes).unwrap();
    }
    workdir.write("export.zip", zip.finish().unwrap().into_inner());
    workdir.write("log", healthy().lines());
    let report = workdir.report("export.zip");
    assert_eq!((codes(&report), &report["sources"]["paths"][1]), (vec!["DEAD_AIR"], &"export.zip/a/call.wav".into()));
    workdir.run("gate export.zip --junit export.zip").assert_refused(&["one of the inputs"]);
    for (file, words) in [("export.zip", "slow  SUSPECT"), ("log", "healthy  UNAVAILABLE")] {
        let run = Run::of(workdir.command("report -").stdin(std::fs::File::open(workdir.path(file)).unwrap()));
        assert!(run.out.contains(words), "{}{}", run.out, run.err);
    }
}

#[test]
fn inspect_explains_each_file_and_drafts_a_mapping_that_works() {
    let workdir = with_transcript(TRANSCRIPT);
    workdir.write("calls/README.md", "Calls from March.");
    workdir.write(
        "calls/logs/7.jsonl",
        "{\"kind\": \"tool_invoked\", \"t\": 4.0, \"tool\": \"book\"}\n{\"kind\": \"tool_done\", \"t\": 8.5, \"status\": \"ok\"}",
    );
    let out = workdir.out("inspect calls").split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    for words in [
        "transcript-7.txt transcript, paired because",
        "README.md left out: it is not part of a call",
        "left channel, from the words",
    ] {
        assert!(out.contains(words), "{words} in {out}");
    }
    assert_eq!(workdir.run("gate calls").code, 1);
    workdir.write("earwitness.toml", &out[out.find("# A mapping").unwrap()..]);
    assert_eq!(column(&workdir.report("calls")["tool_calls"], "name"), ["book"]);
}

#[test]
fn a_transcripts_labels_show_that_a_test_caller_wrote_the_log_beside_it() {
    let workdir = Workdir::with(&[healthy()]);
    let transcript =
        "Customer: Cycle workshop, how can I help?\nAgent: My back brake is rubbing.\nCustomer: Which day suits you?";
    workdir.write("calls/healthy/transcript.txt", transcript);
    assert_eq!(workdir.report("calls")["recording"]["roles_swapped"], true);
    workdir.write("earwitness.toml", "[recording]\nswap_roles = false");
    assert_eq!(workdir.report("calls")["recording"]["roles_swapped"], false);
}

#[test]
fn a_transcript_stands_in_for_a_log_with_no_words() {
    let workdir = with_transcript(TRANSCRIPT);
    workdir.write("calls/logs/7.jsonl", r#"{"t_ms": 0, "event": "call_start", "session_id": "order-7"}"#);
    let report = workdir.report("calls");
    assert_eq!((&report["session_id"], codes(&report)), (&"order-7".into(), vec!["DEAD_AIR"]));
}

#[test]
fn reports_saved_inside_the_folder_do_not_replace_its_transcripts() {
    let workdir = with_transcript(TRANSCRIPT);
    workdir.out("report calls --out calls/out");
    assert_eq!(workdir.report("calls")["sources"]["paths"][0], "calls/transcripts/transcript-7.txt");
}
