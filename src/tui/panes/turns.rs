//! The transcript.

use earwitness_analysis::evidence::Turn;
use ratatui::text::{Line, Span};

use super::EntryContext;
use crate::tui::theme::{DOUBT, FAINT, PLAIN, cell, paragraph, text};
use crate::tui::view::View;
use crate::tui::wave;

/// A line this much narrower than its details still fits beside its time and speaker.
const LEAD_WIDTH: usize = 14;
const UNSAID: &str = "(unsaid) ";

pub fn entry(context: EntryContext, index: usize) -> Line<'static> {
    let turn = &context.view.evidence().conversation.turns[index];
    let speaker = cell(wave::lane_name(turn.speaker), 6, wave::lane_style(turn.speaker).patch(context.name));
    [context.time(turn.span.start), speaker, text(" ", PLAIN)].into_iter().chain(words(turn)).collect()
}

/// Its said words, and then any that were never played.
pub fn words(turn: &Turn) -> Vec<Span<'static>> {
    let said = turn.words().map(|words| text(one_line(words), PLAIN));
    let unsaid = turn.unsaid().map(|words| [text(UNSAID, DOUBT), text(one_line(words), FAINT.crossed_out())]);
    let space = (said.is_some() && unsaid.is_some()).then(|| text(" ", PLAIN));
    said.into_iter().chain(space).chain(unsaid.into_iter().flatten()).collect()
}

pub fn one_line(words: &str) -> String {
    words.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn details(view: &View, index: usize, width: usize) -> Vec<Line<'static>> {
    let turn = &view.evidence().conversation.turns[index];
    if Line::from(words(turn)).width() + LEAD_WIDTH <= width {
        return Vec::new();
    }
    let said = turn.words().map(|words| paragraph(words, width, PLAIN));
    let unsaid = turn.unsaid().map(|words| paragraph(&format!("{UNSAID}{words}"), width, FAINT));
    said.into_iter().chain(unsaid).flatten().collect()
}
