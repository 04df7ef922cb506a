//! What must hold of any call, tried on random mixtures of faults. `PROPTEST_RNG_SEED` asks for new ones.

use std::collections::BTreeSet;

use earwitness_model::testing::seeded;
use proptest::prelude::*;
use proptest::test_runner::Config;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use strum::VariantArray;

use crate::common::call::Call;
use crate::common::tape::{Sound, Speaker};
use crate::common::workdir::Workdir;

const EXCHANGES: usize = 2;
const EXCHANGE_MS: i64 = 10_000;
const QUESTIONS: [&str; EXCHANGES] = ["Which day suits you?", "And what time of day?"];
const WORST_FIRST: [&str; 4] = ["broken", "suspect", "unavailable", "ok"];

/// Something that goes wrong in one exchange. Any of them can be combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, VariantArray)]
enum Fault {
    SlowReply,
    ReplyNotSent,
    ReplyNotRecorded,
    ShortPushLost,
    CallerNotTranscribed,
    UndeclaredTool,
    UnreadableEvent,
    /// The rest are no faults, and must not excuse one.
    BargeIn,
    FailedTransfer,
    Handoff,
    StreamedTokens,
}

type Faults = BTreeSet<(usize, Fault)>;

fn fault() -> impl Strategy<Value = (usize, Fault)> {
    (0..EXCHANGES, prop::sample::select(Fault::VARIANTS))
}

fn faults() -> impl Strategy<Value = Faults> {
    prop::collection::btree_set(fault(), 1..5)
}

fn call(faults: &Faults) -> Call {
    call_in_pieces(faults, &[])
}

/// Each reply's text is logged in pieces that end at `cuts`.
fn call_in_pieces(faults: &Faults, cuts: &[prop::sample::Index]) -> Call {
    let opening = Call::new(2500 + EXCHANGES as i64 * EXCHANGE_MS)
        .starting(json!({"tools": [{"name": "find_slot"}, {"name": "to_booking"}]}))
        .state(0, "talk")
        .agent(100..1700, "Cycle workshop, how can I help?");
    (0..EXCHANGES).fold(opening, |call, nth| exchange(call, nth, cuts, &|fault| faults.contains(&(nth, fault))))
}

fn exchange(mut call: Call, nth: usize, cuts: &[prop::sample::Index], has: &dyn Fn(Fault) -> bool) -> Call {
    let at = 2500 + nth as i64 * EXCHANGE_MS;
    call = call.sound(Speaker::Caller, at..at + 1500, Sound::VOICE);
    if !has(Fault::CallerNotTranscribed) {
        call = call.transcribes(at..at + 1500, "My back brake is rubbing.");
    }
    if has(Fault::ShortPushLost) {
        call = call.pushes(at + 1550..at + 1900);
    }
    if has(Fault::UndeclaredTool) {
        call = call.tool(at + 1600..at + 1700, "find_mechanic");
    }
    if has(Fault::UnreadableEvent) {
        call = call.log(at, "tool_call", json!({"name": "find_slot"}));
    }
    if has(Fault::Handoff) {
        call = call.tool(at + 900..at + 950, "to_booking").state(at + 1000, "booking");
    }
    if has(Fault::BargeIn) {
        call = call.log(at + 1100, "barge_in", json!({}));
    }
    if has(Fault::FailedTransfer) {
        call = call.log(at + 1400, "transfer", json!({"reason": "busy"}));
    }
    let start = at + if has(Fault::SlowReply) { 6000 } else { 2400 };
    let text = QUESTIONS[nth];
    let mut ends: BTreeSet<usize> = cuts.iter().map(|cut| cut.index(text.len()) + 1).chain([text.len()]).collect();
    if has(Fault::StreamedTokens) || !cuts.is_empty() {
        // A model's tokens begin with their space.
        ends.extend(text.match_indices(' ').map(|(at, _)| at).take(if cuts.is_empty() { usize::MAX } else { 1 }));
    }
    for (from, &until) in [0].into_iter().chain(ends.iter().copied()).zip(&ends) {
        call = call.generates(start, &text[from..until]);
    }
    match (has(Fault::ReplyNotSent), has(Fault::ReplyNotRecorded)) {
        (true, _) => call,
        (_, true) => call.pushes(start..start + 1500),
        _ => call.pushes(start..start + 1500).sound(Speaker::Agent, start..start + 1500, Sound::VOICE),
    }
}

fn rank(report: &Value) -> usize {
    WORST_FIRST.iter().position(|verdict| report["summary"]["verdict"] == *verdict).unwrap()
}

fn findings(report: &Value) -> &[Value] {
    report["summary"]["findings"].as_array().unwrap()
}

fn ids(report: &Value) -> BTreeSet<&str> {
    findings(report).iter().map(|finding| finding["id"].as_str().unwrap()).collect()
}

/// A rejection of `finding`, made after playing both channels of `played`.
fn rejection(workdir: &Workdir, finding: &Value, played: [i64; 2]) -> String {
    let digest = Sha256::digest(std::fs::read(workdir.path("calls/call/call.wav")).unwrap());
    let sha256 = digest.iter().fold(String::new(), |hex, byte| hex + &format!("{byte:02x}"));
    let (start_ms, end_ms) = (&finding["start_ms"], &finding["end_ms"]);
    let listened = ["left", "right"]
        .map(|channel| json!({"channel": channel, "from_ms": played[0], "to_ms": played[1], "via": "device"}));
    let target = json!({
        "kind": "finding", "code": finding["code"], "identity": finding["identity"], "channel": finding["channel"],
        "start_ms": start_ms, "end_ms": end_ms, "recording_ms": [start_ms, end_ms],
    });
    let mark = json!({
        "v": 1, "id": "1", "session_id": "call", "reviewer": "qa", "at": "2026-01-01T00:00:00Z", "target": target,
        "verdict": "rejected", "audio": [{"file": "call.wav", "sha256": sha256}], "listened": listened,
    });
    format!("{mark}\n")
}

proptest! {
    #![proptest_config(Config { max_shrink_iters: 20, ..seeded(16) })]

    #[test]
    fn adding_a_fault_never_improves_a_verdict(faults in faults(), another in fault(), dead_air_is_an_error: bool) {
        let more: Faults = faults.iter().copied().chain([another]).collect();
        let workdir = Workdir::with(&[call(&faults).named("a"), call(&more).named("b")]);
        if dead_air_is_an_error {
            workdir.write("earwitness.toml", "severities.DEAD_AIR = 'error'");
        }
        let reports = workdir.reports("calls");
        prop_assert!(rank(&reports[1]) <= rank(&reports[0]), "{:?} became {:?}", ids(&reports[0]), ids(&reports[1]));
        let gate = workdir.run("gate calls --deny DEAD_AIR").out;
        prop_assert!(!gate.contains("FAIL a") || gate.contains("FAIL b"), "{gate}");
    }

    #[test]
    fn removing_a_replys_audio_never_keeps_a_must_say(mut faults in faults(), nth in 0..EXCHANGES, was_sent: bool) {
        faults.insert((nth, if was_sent { Fault::ReplyNotRecorded } else { Fault::ReplyNotSent }));
        let workdir = Workdir::with(&[call(&faults)]);
        workdir.write("calls/rules.toml", format!("[[rule]]\nid = 'asks'\nmust_say = '{}'", QUESTIONS[nth].trim_end_matches('?')));
        prop_assert_ne!(&workdir.report("calls")["summary"]["rules"]["asks"], "kept");
    }

    #[test]
    fn how_a_line_was_split_never_changes_a_finding(
        mut faults in faults(),
        cuts in prop::collection::vec(any::<prop::sample::Index>(), 1..6),
        callers_cut: prop::sample::Index,
    ) {
        // Its finding gives a line number.
        faults.retain(|(_, fault)| *fault != Fault::UnreadableEvent);
        let split = call_in_pieces(&faults, &cuts).with_split_transcripts(|words| callers_cut.index(words));
        let workdir = Workdir::with(&[call(&faults).named("a"), split.named("b")]);
        workdir.write("calls/rules.toml", "[[rule]]\nid = 'r'\nnever_say = 'day suits'\nafter_caller_says = 'back brake is'");
        let reports = workdir.reports("calls");
        prop_assert_eq!(findings(&reports[0]), findings(&reports[1]));
        prop_assert_eq!(&reports[0]["turns"], &reports[1]["turns"]);
    }

    #[test]
    fn turning_one_check_off_never_hides_another(faults in faults(), which: prop::sample::Index) {
        let workdir = Workdir::with(&[call(&faults)]);
        let before = workdir.report("calls");
        prop_assume!(!findings(&before).is_empty());
        let code = which.get(findings(&before))["code"].as_str().unwrap();
        workdir.write("earwitness.toml", format!("severities.{code} = 'off'"));
        let after = workdir.report("calls");
        prop_assert!(ids(&before).iter().all(|id| id.starts_with(code) != ids(&after).contains(id)), "{:?}", ids(&after));
    }

    #[test]
    fn a_mark_applies_only_to_what_was_played(faults in faults(), which: prop::sample::Index, played_ms in -3000..3000_i64) {
        let workdir = Workdir::with(&[call(&faults)]);
        let before = workdir.report("calls --offset-ms 0");
        prop_assume!(!findings(&before).is_empty());
        let marked = which.get(findings(&before));
        let [start, end] = ["start_ms", "end_ms"].map(|edge| marked[edge].as_i64().unwrap());
        workdir.write("calls/call/call.qa.marks.jsonl", rejection(&workdir, marked, [(start + played_ms).max(0), end + played_ms]));
        let after = workdir.report("calls --offset-ms 0");
        let rejected: Vec<_> = findings(&after).iter().filter(|finding| finding["review"] == "rejected").map(|it| &it["id"]).collect();
        let heard_ms = end - start - played_ms.abs();
        let was_heard = heard_ms * 2 > end - start || heard_ms >= 5000;
        prop_assert_eq!(rejected, if was_heard { vec![&marked["id"]] } else { vec![] });
        prop_assert_eq!(&after["summary"]["machine_verdict"], &before["summary"]["verdict"]);
    }

    #[test]
    fn a_saved_report_gives_the_verdict_of_its_call(faults in faults(), is_marked: bool) {
        let workdir = Workdir::with(&[call(&faults)]);
        if let Some(first) = findings(&workdir.report("calls")).first().filter(|_| is_marked) {
            workdir.write("calls/call/call.qa.marks.jsonl", rejection(&workdir, first, [0, 30_000]));
        }
        let live = workdir.report("calls --out saved");
        prop_assert_eq!(&workdir.report("saved")["summary"], &live["summary"]);
        let gate = |path| workdir.run(&format!("gate {path} --allow-unavailable --deny DEAD_AIR")).code;
        prop_assert_eq!(gate("saved"), gate("calls"));
    }
}
