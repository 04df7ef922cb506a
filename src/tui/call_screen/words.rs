//! A window's three texts, kept apart: what was generated, what the live pipeline heard, and what the recording holds.

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use similar::{Algorithm, DiffOp, capture_diff_slices};

use crate::call::{Speaker, TranscriptSource};
use crate::text::word;
use crate::tui::theme::{self, BAD, DIFFERS, FAINT, PLAIN, cell, text};
use crate::tui::view::View;
use crate::tui::wave::GUTTER;
use crate::wording::comparable;

const SOURCE_WIDTH: usize = 11;
/// More would not fit, and comparing costs their square.
const MOST_WORDS: usize = 300;

struct Text {
    speaker: Speaker,
    source: (&'static str, Style),
    words: String,
}

fn texts(view: &View) -> Vec<Text> {
    let (evidence, window) = (view.evidence(), view.window());
    let row = view.row();
    let mut texts = Vec::new();
    let mut add = |speaker, source, words: Option<String>| {
        texts.extend(words.filter(|words| !words.is_empty()).map(|words| Text { speaker, source, words }));
    };
    let is_withheld = evidence.chain(row).sent == Some(false) && evidence.rows[row].prompt.cause.is_some();
    let in_window = evidence
        .generations(row)
        .iter()
        .filter(|generation| window.padded(1000, 0).contains(generation.at) || is_withheld);
    let generated = in_window.filter_map(|generation| generation.text.as_deref()).collect::<Vec<_>>().join(" ");
    let has_transcript = evidence
        .call
        .utterances
        .iter()
        .any(|line| line.speaker == Speaker::Agent && line.source == TranscriptSource::Live);
    let live = evidence.live_words_in(Speaker::Agent, window);
    if generated.is_empty() && live.is_none() && evidence.rows[row].prompt.cause.is_some() {
        add(Speaker::Agent, ("expected", BAD), evidence.rows[row].state.expected_speech.text.clone());
    }
    if is_withheld || has_transcript || live.is_none() {
        add(Speaker::Agent, if is_withheld { ("not sent", BAD) } else { ("generated", FAINT) }, Some(generated));
    }
    for speaker in Speaker::BOTH {
        let source = match (speaker, has_transcript, evidence.chain(row).sent) {
            (Speaker::Agent, false, Some(true)) => "sent",
            (Speaker::Agent, false, _) => "generated",
            _ => "live",
        };
        add(speaker, (source, FAINT), evidence.live_words_in(speaker, window));
        let fresh =
            view.transcribed().iter().filter(|line| line.speaker == speaker && line.span.intersect(window).is_some());
        let fresh =
            Some(fresh.map(|line| line.text.trim()).collect::<Vec<_>>().join(" ")).filter(|words| !words.is_empty());
        add(speaker, ("recording", FAINT), fresh.or_else(|| evidence.recognised_words_in(speaker, window)));
    }
    texts
}

/// `words` one by one, with those that `other` lacks underlined. A differing number is graver than a differing word.
fn compared(words: &str, other: Option<&str>) -> Vec<Span<'static>> {
    let keys = |said: &str| said.split_whitespace().take(MOST_WORDS).map(comparable).collect::<Vec<_>>();
    let own = keys(words);
    let mut differs = vec![false; own.len()];
    for change in other.map(|other| capture_diff_slices(Algorithm::Myers, &own, &keys(other))).unwrap_or_default() {
        if !matches!(change, DiffOp::Equal { .. }) {
            differs[change.old_range()].fill(true);
        }
    }
    let style = |(key, differs): (&String, bool)| match differs && !key.is_empty() {
        true if key.contains(|c: char| c.is_ascii_digit()) => DIFFERS.patch(BAD),
        true => DIFFERS,
        false => PLAIN,
    };
    words.split_whitespace().zip(own.iter().zip(differs).map(style)).map(|(word, style)| text(word, style)).collect()
}

/// At most `rows` lines. Every text gets one, and what is left goes to those that need more.
pub fn lines(view: &View, width: usize, rows: usize) -> Vec<Line<'static>> {
    let texts = texts(view);
    let mut spare = rows.saturating_sub(texts.len());
    let mut lines = Vec::new();
    for (index, own) in texts.iter().enumerate() {
        let neighbours = [texts.get(index + 1), index.checked_sub(1).map(|before| &texts[before])];
        let other = neighbours.into_iter().flatten().find(|other| other.speaker == own.speaker);
        let mut line = Line::from(vec![
            cell(format!(" {}", word(&own.speaker)), GUTTER, theme::speaker(own.speaker)),
            cell(own.source.0, SOURCE_WIDTH - 1, own.source.1),
        ]);
        for word in compared(&own.words, other.map(|other| other.words.as_str())) {
            if line.width() + word.width() >= width && spare > 0 {
                spare -= 1;
                lines.push(std::mem::replace(&mut line, cell("", GUTTER + SOURCE_WIDTH - 1, PLAIN).into()));
            }
            line.extend([text(" ", PLAIN), word]);
        }
        lines.push(line);
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_real_differences_are_marked() {
        let styles: Vec<_> =
            compared("Press two, for 15 cakes!", Some("press 2 for 50 takes")).iter().map(|word| word.style).collect();
        assert_eq!(styles, [PLAIN, PLAIN, PLAIN, DIFFERS.patch(BAD), DIFFERS]);
    }
}
