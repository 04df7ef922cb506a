//! The whole conversation, wrapped. An entry takes as many lines as it needs, so this pane scrolls by itself.

use std::ops::Range;

use earwitness_model::call::CallMs;
use earwitness_model::text::{clock, printable, wrap};
use earwitness_report::reading::{self, Kind, Label, Part};
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::{MARGIN, time_width};
use crate::tui::keys::Action;
use crate::tui::theme::{self, ACCENT, BAD, DOUBT, FAINT, FOUND, PLAIN, SELECTED, STRONG, cell, text};
use crate::tui::view::{Pane, View};
use crate::tui::wave;

/// The eye loses its way back along a longer line.
const WIDEST_TEXT: usize = 110;
/// So many entries after the selected one stay in sight, since what was said next is part of reading it.
const ENTRIES_AHEAD: usize = 2;

fn lead_width(view: &View) -> usize {
    MARGIN + time_width(view) + Label::WIDTH + 1
}

fn text_width(view: &View, body: Rect) -> usize {
    usize::from(body.width).saturating_sub(lead_width(view) + 1).clamp(1, WIDEST_TEXT)
}

fn height_of(view: &View, index: usize, body: Rect) -> usize {
    wrap(&view.outline().transcript[index].text(), text_width(view, body)).len()
}

/// The visible lines, each with the index of the entry that it belongs to.
pub fn lines(view: &View, playhead: Option<CallMs>, body: Rect) -> Vec<(Option<usize>, Line<'static>)> {
    let listing = view.listing(Pane::Transcript);
    let at_playhead = playhead.and_then(|at| view.turn_line_at(at));
    let lines_of = |index: usize| {
        let skipped = if index == listing.cursor { listing.skipped } else { 0 };
        let wrapped = wrapped(view, &view.outline().transcript[index], text_width(view, body));
        wrapped.into_iter().skip(skipped).enumerate().map(move |(row, words)| {
            let lead = lead(view, index, row == 0, at_playhead == Some(index));
            (Some(index), lead.into_iter().chain(words).collect())
        })
    };
    (listing.top..listing.entries.len()).flat_map(lines_of).take(body.height.into()).collect()
}

/// The markers of the selection and the playhead, and on an entry's first line its time and whose it is.
fn lead(view: &View, index: usize, is_first: bool, is_at_playhead: bool) -> Vec<Span<'static>> {
    let (listing, line) = (view.listing(Pane::Transcript), &view.outline().transcript[index]);
    let (marker, name) = match index == listing.cursor {
        true if listing.entries[index] == view.selected() => (text("▌", ACCENT), SELECTED),
        true => (text("▌", FAINT), STRONG),
        false => (text(" ", PLAIN), PLAIN),
    };
    if !is_first {
        return vec![marker, cell("", lead_width(view) - 1, PLAIN)];
    }
    let style = match line.label {
        Label::Speaker(speaker) => wave::lane_style(speaker),
        Label::Tool => FAINT,
        Label::Finding(severity) => theme::severity(severity).1,
    };
    let (time, label) = (format!("{:>1$}", clock(line.at), time_width(view) - 2), line.label.words());
    vec![
        marker,
        text(if is_at_playhead { "▶" } else { " " }, ACCENT),
        text(time, if view.search().found.contains(&line.part) { FOUND } else { FAINT }),
        text("  ", PLAIN),
        text(&label, style.patch(name)),
        cell("", Label::WIDTH + 1 - label.len(), PLAIN),
    ]
}

fn style_of(kind: Kind) -> Style {
    match kind {
        Kind::Plain => PLAIN,
        Kind::Unsaid => FAINT.crossed_out(),
        Kind::Aside => FAINT,
        Kind::Doubt => DOUBT,
        Kind::Failure => BAD,
        Kind::Title(severity) => theme::severity(severity).1,
    }
}

/// Wrapping changes only the spaces, so the text is wrapped plain and each character then gets its style back.
fn wrapped(view: &View, line: &reading::Line, width: usize) -> Vec<Vec<Span<'static>>> {
    let search = view.search();
    let mut styled: Vec<(char, Style)> = Vec::new();
    for piece in &line.pieces {
        let shown = printable(&piece.text);
        let found: Vec<Range<usize>> =
            if search.found.contains(&line.part) { search.filter.words_in(&shown) } else { Vec::new() };
        for span in theme::marked(&shown, &found, style_of(piece.kind)) {
            styled.extend(span.content.chars().map(|c| (c, span.style)));
        }
    }
    let mut rest = styled.into_iter();
    let restyled = |plain: String| {
        let mut style_of = |wanted: char| {
            let own = rest.find(|(c, _)| *c == wanted || (c.is_whitespace() && wanted == ' '));
            (wanted, own.map_or(PLAIN, |(_, style)| style))
        };
        let characters: Vec<(char, Style)> = plain.chars().map(&mut style_of).collect();
        let runs = characters.chunk_by(|one, next| one.1 == next.1);
        runs.map(|run| text(run.iter().map(|(c, _)| c).collect::<String>(), run[0].1)).collect()
    };
    wrap(&line.text(), width).into_iter().map(restyled).collect()
}

/// The first entry from which all up to `last` fit, or `last` if it fills the pane alone.
fn first_that_fits(view: &View, last: usize, body: Rect) -> usize {
    let mut used = 0;
    let fits = |&index: &usize| {
        used += height_of(view, index, body);
        used <= body.height.into()
    };
    (0..=last).rev().take_while(fits).last().unwrap_or(last)
}

/// The lines of the cursor's entry that the pane has no room for.
fn overflow(view: &View, body: Rect) -> usize {
    height_of(view, view.listing(Pane::Transcript).cursor, body).saturating_sub(body.height.into())
}

/// Scrolls as little as shows the cursor's entry and its neighbours. One that is taller than the pane follows the sound.
pub fn scroll(view: &mut View, playing_at: Option<CallMs>, body: Rect) {
    let listing = view.listing(Pane::Transcript);
    let Some(last) = listing.entries.len().checked_sub(1) else { return };
    let (cursor, overflow) = (listing.cursor, overflow(view, body));
    let highest = cursor.saturating_sub(1).min(first_that_fits(view, last, body));
    let with_one_before = cursor.saturating_sub(1).max(first_that_fits(view, cursor, body));
    let lowest = first_that_fits(view, (cursor + ENTRIES_AHEAD).min(last), body).min(with_one_before);
    let skipped = match (view.outline().transcript[cursor].part, playing_at) {
        (Part::Turn(turn), Some(at)) if overflow > 0 => {
            let span = view.evidence().conversation.turns[turn].span;
            let said = height_of(view, cursor, body) as i64 * (at - span.start).max(0) / span.len_ms().max(1);
            (said as usize).saturating_sub(usize::from(body.height) / 2)
        }
        _ => listing.skipped,
    };
    view.scroll_to(Pane::Transcript, listing.top.min(highest).max(lowest), skipped.min(overflow));
}

/// The cursor leaves an entry only once all of it has been shown.
pub fn move_cursor(view: &mut View, action: Action, body: Rect) {
    let listing = view.listing(Pane::Transcript);
    let (top, cursor, skipped, rows) = (listing.top, listing.cursor, listing.skipped, usize::from(body.height));
    let lines = match action {
        Action::Move(lines) => lines,
        Action::Page(pages) => pages * rows as isize,
        _ => 0,
    };
    let scrolled = skipped.saturating_add_signed(lines).min(overflow(view, body));
    if scrolled != skipped && rows > 0 {
        return view.scroll_to(Pane::Transcript, top, scrolled);
    }
    let ahead: Vec<usize> = if lines < 0 {
        (0..cursor).rev().take(rows).collect()
    } else {
        (cursor..listing.entries.len()).take(rows).collect()
    };
    let mut used = 0;
    let on_a_page = ahead.into_iter().take_while(|&index| {
        used += height_of(view, index, body);
        used < rows
    });
    let page = on_a_page.count();
    view.move_cursor(action, page);
}
