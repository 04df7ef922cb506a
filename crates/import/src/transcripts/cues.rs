//! SRT and WebVTT, which differ too little to need a reader each.

use std::sync::LazyLock;

use earwitness_model::call::{RecMs, Span};
use earwitness_model::pattern::built_in;
use earwitness_model::source::Segment;
use regex::Regex;

use super::span_from_seconds;

const ARROW: &str = "-->";
/// `&amp;` is last so that its result is not decoded again.
const ENTITIES: [(&str, &str); 4] = [("&lt;", "<"), ("&gt;", ">"), ("&nbsp;", " "), ("&amp;", "&")];

static TAG: LazyLock<Regex> = LazyLock::new(|| built_in(Regex::new(r"</?[A-Za-z][^<>]*>|<[\d:.]+>")));

pub struct Cue<'a> {
    pub span: Span<RecMs>,
    /// With their markup.
    pub lines: Vec<&'a str>,
}

pub fn segments(text: &str) -> Result<Vec<Segment>, String> {
    let cues = read(text)?;
    // Recognisers write an empty file, or a bare header, for silence.
    if cues.is_empty() && !text.trim().is_empty() && !text.trim_start().starts_with("WEBVTT") {
        return Err("it holds no timed text; save the transcript as SRT, WebVTT or Whisper's JSON".to_owned());
    }
    Ok(cues.into_iter().map(|cue| Segment::new(cue.span, spoken(&cue.lines.join(" ")))).collect())
}

pub fn read(text: &str) -> Result<Vec<Cue<'_>>, String> {
    let mut cues: Vec<Cue> = Vec::new();
    let mut in_cue = false;
    let mut lines = text.lines().map(str::trim).zip(1..).peekable();
    while let Some((line, number)) = lines.next() {
        let is_index = line.parse::<u32>().is_ok() && lines.peek().is_some_and(|(next, _)| is_timing(next));
        if is_timing(line) {
            let bad = || format!("line {number}: these are not a cue's times; write 00:00:01,000 {ARROW} 00:00:02,500");
            cues.push(Cue { span: timing(line).ok_or_else(bad)?, lines: Vec::new() });
            in_cue = true;
        } else if line.is_empty() || is_index {
            in_cue = false;
        } else if let Some(cue) = cues.last_mut().filter(|_| in_cue) {
            cue.lines.push(line);
        }
    }
    Ok(cues)
}

fn is_timing(line: &str) -> bool {
    line.starts_with(|c: char| c.is_ascii_digit()) && line.contains(ARROW)
}

fn timing(line: &str) -> Option<Span<RecMs>> {
    let (start, rest) = line.split_once(ARROW)?;
    span_from_seconds(seconds(start.trim())?, seconds(rest.split_whitespace().next()?)?)
}

/// `[HH:]MM:SS.mmm`, with a point or a comma.
fn seconds(stamp: &str) -> Option<f64> {
    let parts: Vec<f64> = stamp.split(':').map(|part| part.replace(',', ".").parse().ok()).collect::<Option<_>>()?;
    matches!(parts.len(), 2 | 3).then(|| parts.iter().fold(0.0, |total, part| total * 60.0 + part))
}

/// Without markup.
pub fn spoken(line: &str) -> String {
    let bare = TAG.replace_all(line, "");
    ENTITIES.iter().fold(bare.into_owned(), |text, (entity, plain)| text.replace(entity, plain))
}
