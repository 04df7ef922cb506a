//! The words in and around the window. What was generated, what the log has and what the recording holds are kept apart.

use earwitness_analysis::evidence::conversation::touching;
use earwitness_analysis::evidence::{Evidence, Turn};
use earwitness_analysis::wording::comparable;
use earwitness_model::call::{Span, Speaker, TranscriptSource};
use ratatui::style::Style;
use ratatui::text::{Line, Span as Styled};
use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::wrapping::{fitted, shared_out, wrapped};
use crate::tui::theme::{BAD, DIFFERS, DOUBT, FAINT, PLAIN, cell, text};
use crate::tui::view::View;
use crate::tui::wave::{self, GUTTER, Lane};

const KIND_WIDTH: usize = 10;
/// More would not fit, and comparing costs their square.
const MOST_WORDS: usize = 300;
/// A turn that reaches further than this into the window is in it, and not beside it.
const MOST_OVERHANG_MS: i64 = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Before,
    /// What the state should have said.
    Expected,
    /// Generated, and never played.
    Unsaid,
    Generated,
    Sent,
    Logged,
    /// Recognised from the recording.
    Recorded,
    After,
}

impl Kind {
    fn label(self) -> (&'static str, Style) {
        match self {
            Self::Before => ("before", FAINT),
            Self::Expected => ("expected", BAD),
            Self::Unsaid => ("unsaid", DOUBT),
            Self::Generated => ("generated", FAINT),
            Self::Sent => ("sent", FAINT),
            Self::Logged => ("logged", FAINT),
            Self::Recorded => ("recorded", FAINT),
            Self::After => ("after", FAINT),
        }
    }

    fn is_beside_window(self) -> bool {
        matches!(self, Self::Before | Self::After)
    }
}

struct Text {
    speaker: Lane,
    kind: Kind,
    words: String,
}

impl Text {
    fn of(speaker: Lane, kind: Kind, words: Option<String>) -> Option<Self> {
        words.filter(|words| !words.trim().is_empty()).map(|words| Self { speaker, kind, words })
    }
}

/// At most `rows` lines. The window's own texts come first, then its neighbours, and then more lines for each in turn.
pub fn lines(view: &View, width: usize, rows: usize) -> Vec<Line<'static>> {
    let texts = texts(view, rows);
    let room = width.saturating_sub(GUTTER + KIND_WIDTH + 2);
    let words: Vec<_> = (0..texts.len()).map(|index| styled_words(&texts, index)).collect();
    let needed: Vec<usize> = words.iter().map(|words| wrapped(words, room).len()).collect();
    let mut lines = Vec::new();
    for ((own, words), rows) in texts.iter().zip(words).zip(shared_out(&needed, rows)) {
        let (kind, style) = own.kind.label();
        let speaker = cell(format!(" {}", wave::lane_name(own.speaker)), GUTTER, wave::lane_style(own.speaker));
        let mut label = vec![speaker, cell(kind, KIND_WIDTH, style)];
        for line in fitted(&words, room, rows, own.kind == Kind::Before) {
            let label = std::mem::replace(&mut label, vec![cell("", GUTTER + KIND_WIDTH, PLAIN)]);
            lines.push(label.into_iter().chain(line).collect());
        }
    }
    lines
}

/// At most `most` of them, in the order in which they are shown.
fn texts(view: &View, most: usize) -> Vec<Text> {
    let mut texts = Vec::new();
    for speaker in Speaker::BOTH {
        texts.extend(logged_text(view, speaker));
        texts.extend(recorded_text(view, speaker));
        texts.extend(unsaid_text(view).filter(|_| speaker == Speaker::Agent));
    }
    // With room for only a line or two, what a silent row lost matters most.
    if view.evidence().rows[view.row()].prompt.is_missing() {
        texts.sort_by_key(|text| !matches!(text.kind, Kind::Unsaid | Kind::Expected));
    }
    texts.extend(unattributed_text(view.evidence(), view.window()));
    texts.truncate(most);
    let [before, after] = neighbours(&view.evidence().conversation.turns, view.window());
    if let Some(before) = before.filter(|_| texts.len() < most) {
        texts.insert(0, before);
    }
    texts.extend(after.filter(|_| texts.len() < most));
    texts
}

fn has_agent_transcript(evidence: &Evidence) -> bool {
    evidence.call.utterances.iter().any(|line| line.speaker == Speaker::Agent && line.source == TranscriptSource::Live)
}

/// What the agent should have said here, and did not.
fn unsaid_text(view: &View) -> Option<Text> {
    let (evidence, window, agent) = (view.evidence(), view.window(), Some(Speaker::Agent));
    let row = &evidence.rows[view.row()];
    let reach = if row.prompt.is_missing() && row.turn.is_none() { row.span } else { window };
    let is_here = |turn: &&Turn| reach.contains(turn.span.start) || (!turn.is_unplayed() && is_in(turn, reach));
    let unsaid = touching(&evidence.conversation.turns, reach).filter(is_here).filter_map(Turn::unsaid);
    let has_nothing = row.prompt.cause.is_some() && logged_text(view, Speaker::Agent).is_none();
    Text::of(agent, Kind::Unsaid, Some(unsaid.collect::<Vec<_>>().join(" ")))
        .or_else(|| Text::of(agent, Kind::Expected, row.state.expected_speech.text.clone().filter(|_| has_nothing)))
}

fn logged_text(view: &View, speaker: Speaker) -> Option<Text> {
    let evidence = view.evidence();
    let kind = if speaker == Speaker::Caller || has_agent_transcript(evidence) {
        Kind::Logged
    } else if evidence.joined().logs_sending() {
        Kind::Sent
    } else {
        Kind::Generated
    };
    Text::of(Some(speaker), kind, evidence.conversation.live_words_in(speaker, view.window()))
}

/// What was transcribed on request, or else what a transcript of the recording has.
fn recorded_text(view: &View, speaker: Speaker) -> Option<Text> {
    let window = view.window();
    let fresh =
        view.transcribed().iter().filter(|line| line.speaker == speaker && line.span.intersect(window).is_some());
    let fresh = fresh.map(|line| line.text.trim()).collect::<Vec<_>>().join(" ");
    Text::of(Some(speaker), Kind::Recorded, Some(fresh)).or_else(|| {
        Text::of(Some(speaker), Kind::Recorded, view.evidence().conversation.recognised_words_in(speaker, window))
    })
}

/// On a mix, words may have no known speaker.
fn unattributed_text(evidence: &Evidence, window: Span) -> Option<Text> {
    let turns = evidence.conversation.turns.iter().filter(|turn| turn.speaker.is_none() && is_in(turn, window));
    Text::of(None, Kind::Recorded, Some(turns.filter_map(Turn::words).collect::<Vec<_>>().join(" ")))
}

fn is_in(turn: &Turn, window: Span) -> bool {
    let shared_ms = turn.span.overlap_ms(window);
    shared_ms >= MOST_OVERHANG_MS || (shared_ms > 0 && shared_ms * 2 >= turn.span.len_ms().min(window.len_ms()))
}

/// The last turn before the window and the first after it.
fn neighbours(turns: &[Turn], window: Span) -> [Option<Text>; 2] {
    let (earlier, later) = turns.split_at(turns.partition_point(|turn| turn.span.start < window.start));
    let is_outside = |turn: &&Turn| !is_in(turn, window) && !turn.is_unplayed();
    let before = earlier.iter().rev().find(is_outside).map(|turn| (turn, Kind::Before));
    let after = later.iter().find(is_outside).map(|turn| (turn, Kind::After));
    [before, after].map(|found| found.and_then(|(turn, kind)| Text::of(turn.speaker, kind, Some(turn.text.clone()))))
}

/// A text's words, compared with another version of the same speech if one is shown next to it.
fn styled_words(texts: &[Text], index: usize) -> Vec<Styled<'static>> {
    let own = &texts[index];
    if own.kind.is_beside_window() {
        // Around a silence, the neighbours are all there is to read.
        let style = if texts.iter().all(|text| text.kind.is_beside_window()) { PLAIN } else { FAINT };
        return own.words.split_whitespace().map(|word| text(word, style)).collect();
    }
    if own.kind == Kind::Unsaid {
        return own.words.split_whitespace().map(|word| text(word, PLAIN)).collect();
    }
    let next_to_it = [texts.get(index + 1), index.checked_sub(1).map(|before| &texts[before])];
    let other = next_to_it
        .into_iter()
        .flatten()
        .find(|other| other.speaker == own.speaker && !other.kind.is_beside_window() && other.kind != Kind::Unsaid);
    compared(&own.words, other.map(|other| other.words.as_str()))
}

/// `words` one by one, with those that `other` lacks underlined. A differing number is graver than a differing word.
fn compared(words: &str, other: Option<&str>) -> Vec<Styled<'static>> {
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
