//! The bundled calls show what they were made to show, and nothing else.

use crate::common::codes;
use crate::common::workdir::Workdir;

#[test]
fn each_demo_call_has_its_findings() {
    let workdir = Workdir::new();
    workdir.out("demo --out calls --call healthy");
    let reports = workdir.reports("calls");
    let found = reports.iter().map(|report| {
        (report["session_id"].as_str().unwrap(), report["summary"]["verdict"].as_str().unwrap(), codes(report))
    });
    let silence = vec!["BROKEN_AUDIO_CONTRACT", "CALLER_SPOKE_DURING_SILENCE", "LOCKED_CHOICE_REJECTED_INTENT"];
    let expected = [
        ("blocked-then-saved", "ok", vec!["TOOL_ATTEMPT_BLOCKED"]),
        ("broken-contract", "broken", silence),
        ("false-claim", "broken", vec!["CLAIM_WITHOUT_ACTION"]),
        ("healthy", "ok", vec![]),
        ("late-menu", "suspect", vec!["AUDIO_AFTER_STATE_EXIT"]),
        ("slow-and-deaf", "suspect", vec!["DEAD_AIR", "AGENT_DID_NOT_YIELD"]),
        ("slow-lookup", "suspect", vec!["DEAD_AIR"]),
    ];
    assert_eq!(found.collect::<Vec<_>>(), expected);
}

#[test]
fn no_demo_log_fits_another_calls_recording() {
    let workdir = Workdir::new();
    workdir.out("demo --out calls --call healthy");
    let names = [
        "blocked-then-saved",
        "broken-contract",
        "false-claim",
        "healthy",
        "late-menu",
        "slow-and-deaf",
        "slow-lookup",
    ];
    for log in names {
        for audio in names.into_iter().filter(|&audio| audio != log) {
            let report = workdir.report(&format!("calls/{log}/events.jsonl --recording calls/{audio}/call.flac"));
            assert!(report["summary"].to_string().contains("recording_does_not_fit"), "{log} with {audio}'s audio");
        }
    }
}
