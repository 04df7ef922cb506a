//! `earwitness report`: its formats, `--out` and `--redact`.

use std::fs;

use serde_json::{Value, json};

use crate::common::stock::{healthy, opening, slow, unsent};
use crate::common::workdir::Workdir;

fn contents(workdir: &Workdir, folder: &str) -> Vec<Vec<u8>> {
    workdir.files(folder).iter().map(|name| fs::read(workdir.path(name)).unwrap()).collect()
}

#[test]
fn every_format_names_the_fault_and_exits_0() {
    let workdir = Workdir::with(&[healthy(), unsent()]);
    for format in ["text", "json", "markdown", "csv"] {
        let out = workdir.out(&format!("report calls --format {format}"));
        for words in ["healthy", "unsent", "MODEL_GENERATED_BUT_NOT_SENT", "ask"] {
            assert!(out.contains(words), "{words} in {out}");
        }
    }
    assert!(workdir.out("report calls/unsent --format audacity").contains("MODEL_GENERATED_BUT_NOT_SENT"));
    workdir.run("report calls --format audacity").assert_refused(&["--call"]);
    assert_eq!(workdir.out("calls"), workdir.out("report calls"), "with no terminal, opening prints the text report");
}

#[test]
fn csv_has_a_row_for_each_finding_and_no_formula() {
    let workdir = Workdir::with(&[healthy().starting(json!({"session_id": "=1+1"})), unsent()]);
    let out = workdir.out("report calls --format csv");
    let mut reader = csv::Reader::from_reader(out.as_bytes());
    let rows = reader.deserialize::<std::collections::HashMap<String, String>>().map(Result::unwrap);
    let rows: Vec<_> = rows.map(|row| ["session_id", "code", "start_ms"].map(|key| row[key].clone())).collect();
    assert_eq!(rows, [["'=1+1", "", ""], ["unsent", "MODEL_GENERATED_BUT_NOT_SENT", "4400"]]);
}

#[test]
fn no_session_id_leads_out_of_the_folder_or_onto_another_call() {
    let ids = ["v3:abc/../x", "v3:abc", "v3_abc", "../escaped", "..", "twin", "twin", "TWIN"];
    let calls =
        ids.iter().zip(0..).map(|(id, nth)| healthy().named(&nth.to_string()).starting(json!({"session_id": id})));
    let workdir = Workdir::with(&calls.collect::<Vec<_>>());
    let before = workdir.files(".").len();
    workdir.out("report calls --out deep/out");
    let written = workdir.files("deep/out");
    assert_eq!((written.len(), workdir.files(".").len() - before), (2 * ids.len(), 2 * ids.len()));
    assert!(written.iter().all(|name| name.split('/').count() == 4 && !name.contains(':')), "{written:?}");
}

#[test]
fn a_saved_timeline_reads_back_with_the_same_findings() {
    let workdir = Workdir::with(&[healthy(), slow(), unsent()]);
    let gist = |report: &Value| {
        let findings = report["summary"]["findings"].as_array().unwrap().iter();
        let findings = findings.map(|finding| ["code", "state_id", "start_ms", "end_ms"].map(|key| &finding[key]));
        json!([report["session_id"], findings.collect::<Vec<_>>()])
    };
    let first: Vec<_> = workdir.reports("calls --out saved").iter().map(gist).collect();
    assert_eq!(workdir.reports("saved").iter().map(gist).collect::<Vec<_>>(), first);
    assert_eq!(workdir.reports(".").len(), 3, "a log takes precedence over its saved timeline");
    fs::remove_dir_all(workdir.path("calls")).unwrap();
    assert_eq!(workdir.reports("saved").iter().map(gist).collect::<Vec<_>>(), first);
    assert_eq!(workdir.run("gate saved/unsent").code, 1);
}

#[test]
fn inputs_are_never_overwritten() {
    let workdir = Workdir::with(&[unsent()]);
    workdir.out("report calls --out saved");
    let before = contents(&workdir, ".");
    for args in [
        "report saved --out saved",
        "gate saved --out saved",
        "gate calls --junit calls/unsent/events.jsonl",
        "clip calls --state ask --out calls/unsent/call.wav",
        "clip calls --state ask --out calls/../calls/unsent/events.jsonl",
    ] {
        workdir.run(args).assert_refused(&["inputs"]);
    }
    assert!(contents(&workdir, ".") == before);
}

#[test]
fn redaction_reaches_everything_that_is_exported() {
    let private = ["020 7946 0958", "4111 1111 1111 1111", "ana@example.org", "FRAME-7731"];
    let words = format!("It is {}, card {}, mail {} and {}.", private[0], private[1], private[2], private[3]);
    let call = opening(9000)
        .state_with(4400, "confirm", json!({"expected_speech": {"kind": "locked_choice", "text": words}}))
        .generates(4500, &words)
        .caller(6000..7800, &words)
        .log(8000, "route_decision", json!({"match_status": "no_match", "input": words}))
        .log(8100, "tool_call", json!({"id": "1", "name": "find_bike", "arguments": {"query": words}}))
        .log(8200, "tool_result", json!({"id": "1", "status": "error", "result": {"detail": words}}));
    let workdir = Workdir::with(&[call]);
    workdir.write("earwitness.toml", "[redact]\npatterns = ['FRAME-\\d+']");
    let exported = |flag: &str| {
        let reports = ["text", "json", "markdown", "csv", "audacity"].map(|format| format!("report --format {format}"));
        let others = ["gate --junit out/gate.xml --out out", "clip --finding primary --out out/clip.wav"];
        let commands = reports.iter().map(String::as_str).chain(others);
        let printed: String = commands.map(|command| workdir.run(&format!("{command} calls {flag}")).out).collect();
        printed + &String::from_utf8_lossy(&contents(&workdir, "out").concat())
    };
    let (plain, redacted) = (exported(""), exported("--redact"));
    for text in private {
        assert_eq!(plain.contains(text), text != private[1], "without --redact only the card is hidden: {text}");
        assert_eq!(redacted.lines().find(|line| line.contains(text)), None);
    }
    assert!(redacted.contains("My back brake is rubbing."));
}
