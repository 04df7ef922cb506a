//! The transcript.

use ratatui::text::Line;

use super::EntryContext;
use crate::tui::theme::{PLAIN, cell, paragraph, text};
use crate::tui::view::View;
use crate::tui::wave;

/// A line this much narrower than its details still fits beside its time and speaker.
const LEAD_WIDTH: usize = 14;

pub fn entry(context: EntryContext, index: usize) -> Line<'static> {
    let turn = &context.view.evidence().turns[index];
    let speaker = cell(wave::lane_name(turn.speaker), 6, wave::lane_style(turn.speaker).patch(context.name));
    vec![
        context.time(turn.span.start),
        speaker,
        text(" ", PLAIN),
        text(turn.text.as_deref().unwrap_or_default().trim(), PLAIN),
    ]
    .into()
}

pub fn details(view: &View, index: usize, width: usize) -> Vec<Line<'static>> {
    let words = view.evidence().turns[index].text.as_deref().unwrap_or_default();
    if text(words, PLAIN).width() + LEAD_WIDTH > width { paragraph(words, width, PLAIN) } else { Vec::new() }
}
