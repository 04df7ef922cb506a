//! A turn's words, on one line or in full.

use earwitness_analysis::evidence::Turn;
use ratatui::text::{Line, Span};

use crate::tui::theme::{DOUBT, FAINT, PLAIN, paragraph, text};
use crate::tui::view::View;

const UNSAID: &str = "(unsaid) ";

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
    let said = turn.words().map(|words| paragraph(words, width, PLAIN));
    let unsaid = turn.unsaid().map(|words| paragraph(&format!("{UNSAID}{words}"), width, FAINT));
    said.into_iter().chain(unsaid).flatten().collect()
}
