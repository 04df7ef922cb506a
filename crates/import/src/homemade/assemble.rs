//! Makes a call of the turns as they are written.

use std::path::Path;

use earwitness_model::call::{Call, LooseLine, LooseTranscript, Speaker};
use earwitness_model::error::{FileError, Result};
use earwitness_model::left_out::{LeftOut, Part};

use super::line::TextLine;
use super::parties::{Parties, is_never_a_speaker};
use super::stamp::{Scale, Stamp};
use super::{Transcript, Written, WrittenTurn, tools};
use crate::labels::Role;
use crate::leftovers::{Content, Leftover, Wording};

const REMEDY: &str = "begin it with `Agent:` or `Caller:` if it is, and put it in brackets if it is not";

/// `None` when no turn has words.
pub fn transcript(path: &Path, written: Written) -> Result<Option<Transcript>> {
    let Written { mut turns, about, declared_tools, mut instructions, mut leftovers, .. } = written;
    use_inner_labels(&mut turns, &mut leftovers);
    put_oldest_first(&mut turns);
    let parties = Parties::among(turns.iter().filter_map(|turn| turn.label.as_deref()));
    let is_timed = turns.iter().all(|turn| turn.start.is_some());
    let parties = parties.filter(|parties| !(parties.has_more_voices && is_timed));
    let speaker = |turn: &WrittenTurn| parties.as_ref()?.speaker(turn.label.as_deref()?);
    let (mut spoken, mut steps, mut lines_before_tool_steps) = (Vec::new(), Vec::new(), Vec::new());
    for mut turn in turns {
        let own_steps = std::mem::take(&mut turn.tool_steps);
        // With no speaker, only its time can show whose a line is.
        let is_usable = if parties.is_some() { speaker(&turn).is_some() } else { turn.start.is_some() };
        match turn.label.as_deref() {
            _ if !turn.text.contains(char::is_alphanumeric) => {}
            _ if is_usable => spoken.push(turn),
            Some("system" | "developer") if instructions.is_none() => instructions = Some(turn.text),
            Some(label) if is_never_a_speaker(label) => {
                leftovers.push(Leftover { part: turn.place, content: Content::Nothing });
            }
            _ => leftovers.push(Leftover { part: turn.place, content: Content::Words(turn.text) }),
        }
        lines_before_tool_steps.extend(own_steps.iter().map(|_| spoken.len()));
        steps.extend(own_steps);
    }
    if spoken.is_empty() {
        return Ok(None);
    }
    if let Some(late) = spoken.iter().find(|turn| turn.start.is_some_and(Stamp::is_past_any_call)) {
        return Err(FileError::new(
            path,
            format!("{}: its time is over 48 hours; count from the call's start", late.place),
        ));
    }
    let is_recognised = parties.is_none() || spoken.iter().all(|turn| turn.end.is_some());
    let scale = Scale::of(&spoken.iter().filter_map(|turn| turn.start).collect::<Vec<_>>(), is_recognised);
    let ms = |stamp: Option<Stamp>| scale.as_ref()?.ms(stamp?);
    let line = |turn: &WrittenTurn| {
        let text = tidy(&turn.text);
        let stamp_ms = ms(turn.start);
        LooseLine { speaker: speaker(turn), text, stamp_ms, end_ms: ms(turn.end).filter(|&end| Some(end) > stamp_ms) }
    };
    let lines: Vec<LooseLine> = spoken.iter().map(line).collect();
    let (tool_calls, results_without_call) = tools::tool_calls(steps);
    let mut left_out = weighed(path, leftovers, &lines);
    let part = Part::Named("a tool's result".into());
    left_out.extend(results_without_call.into_iter().map(|it| LeftOut::new(path, part.clone(), it.cause, true)));
    let loose = LooseTranscript {
        lines,
        counts_from_start: scale.as_ref().is_some_and(Scale::counts_from_start),
        label_strength: parties.as_ref().map(|parties| parties.strength).unwrap_or_default(),
        labels: parties.map(|parties| parties.labels).unwrap_or_default(),
        lines_before_tool_steps,
    };
    let mut names = std::collections::HashSet::new();
    let declared: Vec<_> = declared_tools.into_iter().filter(|tool| names.insert(tool.name.clone())).collect();
    let call = Call {
        started_at: about.started_at.or_else(|| scale?.date()),
        loose_transcript: Some(loose),
        declared_tools: Some(declared).filter(|declared| !declared.is_empty()),
        instructions,
        tool_calls,
        left_out,
        ..Call::default()
    };
    Ok(Some(Transcript { call, call_id: about.call_id.or(about.own_id), recording: about.recording }))
}

fn weighed(path: &Path, leftovers: Vec<Leftover>, lines: &[LooseLine]) -> Vec<LeftOut> {
    let has_words = leftovers.iter().any(|it| matches!(it.content, Content::Words(_)));
    let read = Wording::of(lines.iter().filter(|_| has_words).map(|line| line.text.as_str()));
    leftovers.into_iter().map(|leftover| leftover.weighed(path, &read, REMEDY)).collect()
}

/// A query's result may have the newest turn first.
fn put_oldest_first(turns: &mut [WrittenTurn]) {
    let stamps: Vec<f64> = turns.iter().filter_map(|turn| turn.start).map(Stamp::number).collect();
    let falling = stamps.array_windows().filter(|[earlier, later]| later < earlier).count();
    if falling > 1 && stamps.is_sorted_by(|earlier, later| later <= earlier) {
        turns.reverse();
    }
}

/// A test caller's chat history quotes the far end inside `user` messages: `The agent said: ...`. The quoted label is
/// then the speaker, and the `user` messages without it are instructions.
fn use_inner_labels(turns: &mut Vec<WrittenTurn>, leftovers: &mut Vec<Leftover>) {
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
    let instructions = turns.extract_if(.., |turn| is_user(turn) && turn.tool_steps.is_empty());
    leftovers.extend(instructions.map(|turn| Leftover { part: turn.place, content: Content::Nothing }));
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
