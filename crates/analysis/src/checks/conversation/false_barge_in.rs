//! A barge-in with no word behind it.

use earwitness_model::call::{CallMs, Channel, SignalKind, Span, Speaker};
use earwitness_model::text::quote;

use crate::checks::{Basis, Check, Code, Hit, Outcome, Severity, Stage, needs};
use crate::evidence::{Audio, Evidence, deliveries};
use crate::wording::{Acts, has_words, shared_words, words};

pub const CHECK: Check = Check {
    code: Code::FalseBargeIn,
    title: "The agent stopped though nobody spoke",
    severity: Severity::Warning,
    owner: "barge-in detection",
    stages: &[Stage::TurnDetection],
    meaning: "A barge-in stopped the agent, and the caller had said no word, or only a murmur such as \"mm-hm\".",
    evidence: "A logged barge-in, the agent falling silent, and neither a transcript line nor a voice on the caller channel around it. Or a murmur, and nothing more from the caller for 2.5 s.",
    false_alarms: "A word too quiet for the recording but not for the live detector.",
    fix: "Ask for longer speech or a recognised word before interrupting, and resume after a false alarm.",
    run,
};

/// The agent stops within this long of a barge-in, and a pause that ends as soon is no stop.
const STOP_MS: i64 = 1200;
/// "Um" often opens a real turn, whose words follow within this long.
const GOES_ON_MS: i64 = 2500;
/// More voice than a slow "mm-hm" holds words that the transcript lacks.
const LONGEST_MURMUR_MS: i64 = 1000;
/// A reply that takes up a stopped one has at least this share of its words from it.
const SAME_REPLY_SHARE: f32 = 0.8;

fn run(evidence: &Evidence) -> Outcome {
    let audio = needs::channels(evidence)?;
    let barge_ins = deliveries::times(&evidence.call, SignalKind::BargeIn);
    needs::that(evidence.call.logs_barge_ins || !barge_ins.is_empty(), needs::BARGE_INS)?;
    needs::lined_up(evidence, audio)?;
    let hit = |at: CallMs| {
        let is_same_reply = |speech: &Span| !is_new_reply(*speech, at, evidence);
        let turn = audio.agent().turns.within(Span::new(at - 500, at + STOP_MS + 1)).rfind(is_same_reply)?;
        let next = audio.agent().turns.next_from(turn.end).filter(is_same_reply);
        let resumed = next.is_some_and(|next| next.start - turn.end < STOP_MS);
        let had_more = evidence.deliveries.iter().filter(|delivery| delivery.stopped == Some(at)).all(|delivery| {
            matches!(delivery.origin, deliveries::Origin::Spoken(_)) || delivery.span.end - turn.end > 300
        });
        if turn.end - at > STOP_MS || resumed || !had_more {
            return None;
        }
        let span = Span::new(at - 1000, turn.end.max(at) + 500);
        if evidence.caller_spoke_at(at)? {
            let murmur = quote(&murmur_at(at, evidence, audio)?);
            let message = format!("A barge-in stopped the agent, though the caller only murmured {murmur}.");
            return Some(Hit::new(span, Channel::Both, &[Basis::Log, Basis::Recording, Basis::Transcript], message));
        }
        let message = "A barge-in stopped the agent, and the caller channel holds no word around it.";
        Some(Hit::new(span, Channel::Both, &[Basis::Log, Basis::Recording], message.to_owned()))
    };
    let mut hits: Vec<Hit> = barge_ins.into_iter().filter_map(hit).collect();
    hits.dedup_by(|next, kept| next.span.start < kept.span.end);
    Ok(hits)
}

/// Whether the agent's `speech` follows words that were generated after the barge-in, so that the old reply was dropped.
fn is_new_reply(speech: Span, barge_in: CallMs, evidence: &Evidence) -> bool {
    let texts = &evidence.call.generations;
    let (earlier, later) = texts.split_at(texts.partition_point(|it| it.at <= barge_in));
    let Some(new) = later.first().filter(|it| it.at <= speech.start).and_then(|it| it.text.as_deref()) else {
        return false;
    };
    earlier.last().and_then(|it| it.text.as_deref()).is_some_and(|old| shared_words(new, old) < SAME_REPLY_SHARE)
}

/// The caller's words, if a murmur is all that they said from just before the barge-in until they had had time to go on.
fn murmur_at(at: CallMs, evidence: &Evidence, audio: &Audio) -> Option<String> {
    let around = Span::new(at - STOP_MS, at + GOES_ON_MS);
    let speech = audio.caller().turns.touching(around);
    let is_brief = speech.iter().map(|turn| turn.len_ms()).sum::<i64>() <= LONGEST_MURMUR_MS;
    let lines = evidence.conversation.said_in(around).filter(|line| line.is_by(Speaker::Caller));
    let said = lines.map(|line| line.text.trim()).collect::<Vec<_>>().join(" ");
    let pressed_key = evidence.call.signals_in(around).iter().any(|signal| signal.kind == SignalKind::Dtmf);
    (is_brief && !pressed_key && is_murmur(&said, evidence.conversation.acts_of(&said))).then_some(said)
}

/// "Yes" and "okay" are listening noises too, but may be answers. A murmur has no consonant but a hum or a breath.
fn is_murmur(said: &str, acts: Acts) -> bool {
    let is_hummed = words(said).concat().chars().all(|letter| "mhua".contains(letter));
    has_words(said) && acts.is_listening_noise() && is_hummed
}
