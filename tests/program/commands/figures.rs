//! `stats` and `marks`.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::common::stock;
use crate::common::workdir::Workdir;

/// Pairs in which `fast` answers after 0.6 s and `slow` after 1.4 s.
fn paired(pairs: usize) -> Workdir {
    let call = |pair: usize, provider: &str, gap_ms: i64| {
        let labels = json!({"labels": {"provider": provider, "language": "en", "pair_id": pair}});
        let call = stock::opening(7200).named(&format!("{provider}-{pair}")).starting(labels);
        call.state(4200, "ask").agent(3800 + gap_ms..5300 + gap_ms, "Which day suits you?")
    };
    Workdir::with(&(0..pairs).flat_map(|pair| [call(pair, "fast", 600), call(pair, "slow", 1400)]).collect::<Vec<_>>())
}

fn response_times(stats: &Value) -> &Value {
    let pairs = stats["matched_pairs"].as_array().unwrap();
    pairs.iter().find(|pair| pair["what"] == "first_audible_response").unwrap()
}

#[test]
fn a_code_is_counted_over_the_calls_checked_for_it() {
    let workdir = Workdir::with(&[stock::healthy(), stock::slow()]);
    workdir.add_log(&stock::unsent());
    let group = &workdir.json("stats calls")["groups"][0];
    assert_eq!(group["verdicts"], json!({"broken": 1, "suspect": 1, "ok": 1}));
    assert_eq!(group["findings"]["DEAD_AIR"], json!({"count": 1, "of": 2}));
    assert_eq!(group["states"]["ask"]["MODEL_GENERATED_BUT_NOT_SENT"], json!({"count": 1, "of": 3}));
    assert!(workdir.out("stats calls --format csv").contains("findings,all,DEAD_AIR,,1,2,"));
}

#[test]
fn saved_reports_give_the_figures_of_their_calls() {
    let workdir = Workdir::with(&[stock::healthy(), stock::slow(), stock::unsent()]);
    workdir.write("monday.jsonl", workdir.out("report calls --call healthy --call slow --format json"));
    workdir.out("report calls --call unsent --out tuesday");
    assert_eq!(workdir.json("stats monday.jsonl tuesday"), workdir.json("stats calls"));
}

#[test]
fn a_winner_is_named_only_when_the_interval_supports_it() {
    let workdir = paired(6);
    let six = workdir.json("stats calls --by provider,language");
    assert!((response_times(&six)["difference"].as_f64().unwrap() + 800.0).abs() <= 40.0);
    assert_eq!(response_times(&six)["higher"], "slow");
    assert!(
        workdir
            .out("stats calls --by provider,language --full --format markdown")
            .contains("| language | fast | slow |")
    );
    let two = workdir.json("stats calls/fast-0 calls/slow-0 calls/fast-1 calls/slow-1 --by provider");
    assert_eq!([&response_times(&two)["higher"], &response_times(&two)["interval_95"]], [&Value::Null; 2]);
}

#[test]
fn marks_show_confirmation_rates_and_disagreements_among_those_who_listened() {
    let workdir = Workdir::with(&[stock::unsent()]);
    let digest = Sha256::digest(std::fs::read(workdir.path("calls/unsent/call.wav")).unwrap());
    let sha256 = digest.iter().fold(String::new(), |hex, byte| hex + &format!("{byte:02x}"));
    for (reviewer, verdict, heard_until_ms) in
        [("a", "confirmed", 6400), ("b", "rejected", 6400), ("c", "rejected", 4500)]
    {
        let mark = json!({
            "v": 1, "id": reviewer, "session_id": "unsent", "reviewer": reviewer, "at": "2026-01-01T00:00:00Z",
            "target": {"kind": "finding", "code": "MODEL_GENERATED_BUT_NOT_SENT", "start_ms": 4400, "end_ms": 6400,
                       "channel": "agent", "recording_ms": [4400, 6400]},
            "verdict": verdict, "note": "=1+1", "audio": [{"file": "call.wav", "sha256": sha256}],
            "listened": [{"channel": "right", "from_ms": 4400, "to_ms": heard_until_ms, "via": "device"}],
        });
        workdir.write(&format!("calls/unsent/unsent.{reviewer}.marks.jsonl"), mark.to_string());
    }
    let marks = workdir.json("marks calls");
    assert_eq!(marks["codes"]["MODEL_GENERATED_BUT_NOT_SENT"]["disputed"], 1);
    assert_eq!(
        [&marks["disagreements"][0]["confirmed_by"], &marks["disagreements"][0]["rejected_by"]],
        [&json!(["a"]), &json!(["b"])]
    );
    assert!(workdir.out("marks calls --format csv").contains("rejected,unheard,c,2026-01-01T00:00:00Z,'=1+1"));
    assert_eq!(workdir.report("calls")["summary"]["verdict"], "broken");
}
