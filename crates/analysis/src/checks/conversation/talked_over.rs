//! An agent that starts in the middle of the caller's turn.

use earwitness_model::call::{Channel, Span, Speaker};
use earwitness_model::text::{count, duration};

use crate::checks::{Basis, Check, Code, Hit, Outcome, Severity, Stage, needs, with_further};
use crate::evidence::conversation::touching;
use crate::evidence::overlap::{Overlap, OverlapKind};
use crate::evidence::{Audio, Evidence, Turn};
use crate::wording::characters;

pub const CHECK: Check = Check {
    code: Code::AgentTalkedOverCaller,
    title: "The agent talked over the caller",
    severity: Severity::Warning,
    owner: "end-of-turn detection",
    stages: &[Stage::TurnDetection],
    meaning: "The agent began while the caller was speaking, and both went on for over 1 s. Or it began in a pause of a number that the caller was reading out.",
    evidence: "Speech on both channels, the agent's beginning over 1 s into the caller's. For a number: digits on both sides of a pause of up to 2 s, the later ones spoken over the agent's first second.",
    false_alarms: "A recorder that shifted one channel against the other.",
    fix: "Wait longer for the end of the caller's turn, and stop when they go on.",
    run,
};

/// A caller who is reading out a number goes on within this long.
const BETWEEN_GROUPS_MS: i64 = 2000;
/// A caller who speaks this soon after the agent began is not answering it.
const NO_ANSWER_YET_MS: i64 = 1000;
/// A single digit may be a count or part of a phrase: "the one", "one more thing".
const FEWEST_DIGITS: usize = 2;

fn run(evidence: &Evidence) -> Outcome {
    let hit = |overlap: Overlap| {
        let message = format!(
            "Both spoke for {} after the agent began {} into the caller's turn{}",
            duration(overlap.both.len_ms()),
            duration(overlap.agent.start - overlap.caller.start),
            super::quoting(evidence, Speaker::Caller, overlap.caller)
        );
        Hit::new(overlap.both, Channel::Both, &[Basis::Recording], message)
    };
    let long = super::long_overlaps(evidence, OverlapKind::AgentCutIn)?.into_iter().map(hit).collect();
    with_further(Ok(long), into_numbers(evidence, needs::channels(evidence)?))
}

/// However soon the agent stops, the number has reached it in pieces. One hit for each number.
fn into_numbers(evidence: &Evidence, audio: &Audio) -> Vec<Hit> {
    let cuts: Vec<Span> =
        audio.agent().turns.iter().filter_map(|&agent| number_cut_by(agent, evidence, audio)).collect();
    let hit = |cuts: &[Span]| {
        let number = Span::new(cuts.first()?.start, cuts.last()?.end);
        let message = format!(
            "The agent took {} in a number for the end of the turn, and began to reply while the caller read on{}",
            count(cuts.len(), "pause"),
            super::quoting(evidence, Speaker::Caller, number)
        );
        let fix = "Wait longer for the end of the turn after asking for a number, or until it has all its digits.";
        let hit = Hit::new(number, Channel::Both, &[Basis::Recording, Basis::Transcript], message);
        Some(Hit { fix: Some(fix.to_owned()), ..hit })
    };
    cuts.chunk_by(|earlier, later| later.start < earlier.end).filter_map(hit).collect()
}

/// The two groups of digits between which the `agent` began, if the second runs into its speech.
fn number_cut_by(agent: Span, evidence: &Evidence, audio: &Audio) -> Option<Span> {
    let (caller, conversation) = (&audio.caller().turns, &evidence.conversation);
    let after = *caller.touching(agent).last().filter(|after| after.start - agent.start <= NO_ANSWER_YET_MS)?;
    let before = caller.last_before(after.start).filter(|before| before.start < agent.start)?;
    if after.start - before.end > BETWEEN_GROUPS_MS || audio.is_doubtful(agent) {
        return None;
    }
    let pieces = |span| conversation.words_in(Speaker::Caller, span).map(|words| characters(&words));
    let is_one_number = leading_digits(pieces(before)?.iter().rev()) >= FEWEST_DIGITS
        && leading_digits(pieces(after)?.iter()) >= FEWEST_DIGITS;
    // "Okay", or the group said back, is how a person takes a number down.
    let takes_it_down = |turn: &Turn| {
        let meant = turn.logged_text();
        conversation.acts_of(meant).is_listening_noise() || characters(meant).iter().all(|piece| is_digits(piece))
    };
    let mut replies = touching(&conversation.turns, agent).filter(|turn| turn.is_by(Speaker::Agent));
    (is_one_number && replies.any(|turn| !takes_it_down(turn))).then(|| Span::new(before.start, after.end))
}

fn is_digits(piece: &str) -> bool {
    piece.chars().all(|c| c.is_ascii_digit())
}

fn leading_digits<'a>(pieces: impl Iterator<Item = &'a String>) -> usize {
    pieces.take_while(|piece| is_digits(piece)).map(String::len).sum()
}
