//! Makes a call of the turns as they are written.

use earwitness_model::call::{Call, LooseLine, LooseTranscript, Speaker};
use earwitness_model::text::count;

use super::line::TextLine;
use super::parties::Parties;
use super::stamp::{Scale, Stamp};
use super::{Transcript, Written, WrittenTurn};
use crate::labels::Role;

/// `None` when no turn has words.
pub fn transcript(Written { mut turns, about, other_entries }: Written) -> Option<Transcript> {
    use_inner_labels(&mut turns);
    let parties = Parties::among(turns.iter().filter_map(|turn| turn.label.as_deref()));
    let is_timed = turns.iter().all(|turn| turn.start.is_some());
    let parties = parties.filter(|parties| !(parties.has_more_voices && is_timed));
    let speaker = |turn: &WrittenTurn| parties.as_ref()?.speaker(turn.label.as_deref()?);
    let written_turns = turns.len();
    turns.retain(|turn| parties.is_none() || speaker(turn).is_some());
    let left_out = other_entries + written_turns - turns.len();
    turns.retain(|turn| turn.text.contains(char::is_alphanumeric));

    let scale = Scale::of(&turns.iter().filter_map(|turn| turn.start).collect::<Vec<_>>());
    let ms = |stamp: Option<Stamp>| scale.as_ref()?.ms(stamp?);
    let line = |turn: &WrittenTurn| {
        let text = tidy(&turn.text);
        let stamp_ms = ms(turn.start);
        LooseLine { speaker: speaker(turn), text, stamp_ms, end_ms: ms(turn.end).filter(|&end| Some(end) > stamp_ms) }
    };
    let lines: Vec<LooseLine> = turns.iter().map(line).collect();
    if lines.is_empty() {
        return None;
    }
    let loose = LooseTranscript {
        lines,
        counts_from_start: scale.as_ref().is_some_and(Scale::counts_from_start),
        label_strength: parties.as_ref().map(|parties| parties.strength).unwrap_or_default(),
        labels: parties.map(|parties| parties.labels).unwrap_or_default(),
    };
    let call = Call {
        started_at: about.started_at.or_else(|| scale?.date()),
        notices: (left_out > 0).then(|| left_out_notice(left_out)).into_iter().collect(),
        loose_transcript: Some(loose),
        ..Call::default()
    };
    Some(Transcript { call, call_id: about.call_id, recording: about.recording })
}

fn left_out_notice(entries: usize) -> String {
    format!("Only the turns of the transcript were read, not its {}.", count(entries, "other item"))
}

/// A test caller's chat history quotes the far end inside `user` messages: `The agent said: ...`. The quoted label is
/// then the speaker, and the `user` messages without it are instructions.
fn use_inner_labels(turns: &mut Vec<WrittenTurn>) {
    let is_user = |turn: &WrittenTurn| turn.label.as_deref().is_some_and(|label| Role::of(label) == Role::Person);
    let quoted = |turn: &WrittenTurn| {
        let line = Some(turn).filter(|turn| is_user(turn)).map(|turn| TextLine::parse(&turn.text))?;
        line.label.filter(|label| Role::of(label) != Role::Unknown).map(|label| (label, line.words))
    };
    if 2 * turns.iter().filter_map(quoted).count() <= turns.iter().filter(|turn| is_user(turn)).count() {
        return;
    }
    for turn in turns.iter_mut() {
        if let Some((label, words)) = quoted(turn) {
            (turn.label, turn.text) = (Some(label), words);
        }
    }
    turns.retain(|turn| !is_user(turn));
}

/// On one line, and without the quotation marks or the table's edge around it.
fn tidy(text: &str) -> String {
    let text = text.trim().trim_end_matches('|').trim_end();
    let unquoted = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).filter(|inner| !inner.contains('"'));
    unquoted.unwrap_or(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whether it is more than a script for one party, a prompt or a quotation.
pub fn is_dialogue(call: &Call, is_named_like_a_document: bool) -> bool {
    let lines = call.loose_transcript.as_ref().map_or(&[][..], |transcript| &transcript.lines);
    let is_timed = lines.iter().any(|line| line.stamp_ms.is_some());
    let both_speak = Speaker::BOTH.iter().all(|&speaker| lines.iter().any(|line| line.speaker == Some(speaker)));
    let is_in_sentences = lines.iter().any(|line| line.text.contains(' '));
    is_in_sentences && (both_speak || (is_timed && !is_named_like_a_document))
}
