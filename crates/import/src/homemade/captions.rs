//! SRT and WebVTT. A cue may name its speaker, as `<v Agent>words` or as a line of a text file does.

use std::sync::LazyLock;

use earwitness_model::call::time::MAX_CALL_MS;
use earwitness_model::left_out::Part;
use earwitness_model::pattern::built_in;
use regex::Regex;

use super::line::TextLine;
use super::parties::Parties;
use super::stamp::Stamp;
use super::{Written, WrittenTurn};
use crate::leftovers::{Content, Leftover};

const ARROW: &str = "-->";
/// `&amp;` is last so that its result is not decoded again.
const ENTITIES: [(&str, &str); 4] = [("&lt;", "<"), ("&gt;", ">"), ("&nbsp;", " "), ("&amp;", "&")];
/// They begin the blocks of WebVTT that are not cues.
const OTHER_BLOCKS: [&str; 4] = ["WEBVTT", "NOTE", "STYLE", "REGION"];

static TAG: LazyLock<Regex> = LazyLock::new(|| built_in(Regex::new(r"</?[A-Za-z][^<>]*>|<[\d:.]+>")));

/// One line of a cue.
struct CueLine {
    number: usize,
    times: [Stamp; 2],
    line: TextLine,
}

/// `None` when `content` has no cues.
pub fn read(content: &str) -> Result<Option<Written>, String> {
    if !content.lines().map(str::trim).any(is_timing) {
        return Ok(None);
    }
    let (lines, leftovers) = cue_lines(content)?;
    // One name before a colon is part of the words.
    let parties = Parties::among(lines.iter().filter_map(|it| it.line.label.as_deref()));
    let parties = parties.filter(|parties| parties.labels.iter().all(Option::is_some));
    let mut turns: Vec<WrittenTurn> = Vec::new();
    for CueLine { number, times, line } in lines {
        let [start, end] = times.map(Some);
        let turn = WrittenTurn { start, end, place: Part::Line(number), ..WrittenTurn::default() };
        let label = line.label.filter(|label| parties.as_ref().is_some_and(|it| it.speaker(label).is_some()));
        // Captions name a speaker only when it changes.
        match turns.last_mut() {
            _ if label.is_some() => turns.push(WrittenTurn { label, text: line.words, ..turn }),
            Some(last) if last.start == start => last.text.extend([" ", &line.after_stamp]),
            last => {
                let label = last.and_then(|last| last.label.clone());
                turns.push(WrittenTurn { label, text: line.after_stamp, ..turn });
            }
        }
    }
    Ok(Some(Written { turns, leftovers, ..Written::default() }))
}

fn cue_lines(content: &str) -> Result<(Vec<CueLine>, Vec<Leftover>), String> {
    let (mut found, mut leftovers) = (Vec::new(), Vec::new());
    let (mut cue, mut is_in_other_block) = (None, false);
    let mut lines = content.lines().map(str::trim).zip(1..).peekable();
    while let Some((line, number)) = lines.next() {
        let names_next_cue = lines.peek().is_some_and(|(next, _)| is_timing(next));
        if is_timing(line) {
            let bad = || format!("line {number}: these are not a cue's times; write 00:00:01,000 {ARROW} 00:00:02,500");
            cue = Some(timing(line).ok_or_else(bad)?);
        } else if line.is_empty() || (names_next_cue && (cue.is_none() || line.parse::<u32>().is_ok())) {
            (cue, is_in_other_block) = (None, false);
        } else if let Some(times) = cue {
            found.push(CueLine { number, times, line: labelled(line) });
        } else {
            is_in_other_block |= OTHER_BLOCKS.iter().any(|word| line.starts_with(word));
            let content = if is_in_other_block { Content::Nothing } else { Content::Words(spoken(line)) };
            leftovers.push(Leftover { part: Part::Line(number), content });
        }
    }
    Ok((found, leftovers))
}

/// A line of text may have a range too, but has its words after it.
fn is_timing(line: &str) -> bool {
    let is_setting = |word: &str| word.split_once(':').is_some_and(|(_, value)| !value.is_empty());
    let after_arrow = line.split_once(ARROW).filter(|_| line.starts_with(|c: char| c.is_ascii_digit()));
    after_arrow.is_some_and(|(_, rest)| rest.split_whitespace().skip(1).all(is_setting))
}

fn timing(line: &str) -> Option<[Stamp; 2]> {
    let (start, rest) = line.split_once(ARROW)?;
    let stamp =
        |text: &str| Stamp::parse(text).filter(|it| matches!(it, Stamp::Clock(ms) if *ms <= MAX_CALL_MS as f64));
    Some([stamp(start)?, stamp(rest.split_whitespace().next()?)?])
}

/// Without markup.
fn spoken(line: &str) -> String {
    let bare = TAG.replace_all(line, "");
    ENTITIES.iter().fold(bare.into_owned(), |text, (entity, plain)| text.replace(entity, plain))
}

/// Its `after_stamp` is all that the line says, since a time inside a cue is spoken words.
fn labelled(line: &str) -> TextLine {
    let spoken = spoken(line);
    match voice(line) {
        Some(name) => {
            TextLine { label: Some(name.into()), words: spoken.clone(), after_stamp: spoken, ..TextLine::default() }
        }
        None => TextLine { after_stamp: spoken.clone(), ..TextLine::parse(&spoken) },
    }
}

/// The name in `<v Agent>` or `<v.loud Agent>`.
fn voice(line: &str) -> Option<&str> {
    let (tag, _) = line.split_once("<v")?.1.split_once('>')?;
    Some(tag.split_once(char::is_whitespace)?.1.trim())
}
