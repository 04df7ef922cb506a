//! Draws the call's lists. Except in the transcript, each entry is one line, and the selected one shows its details under it.

mod findings;
mod json;
mod latency;
mod marks;
mod scorecard;
mod timeline;
mod tools;
pub mod transcript;
mod turns;

use earwitness_analysis::diagnosis::Markable;
use earwitness_model::call::CallMs;
use earwitness_model::text::clock;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::theme::{ACCENT, FAINT, PLAIN, SELECTED, STRONG, cell, cut, indented, text};
use super::view::{Entry, Pane, View};

/// The width of the selection's marker, and how far details are indented.
const MARGIN: usize = 2;
const INDENT: usize = 4;
/// A pane taller than this keeps the next entry in sight, however long the details are.
const ROWS_FOR_A_NEIGHBOUR: usize = 5;

/// How much of an entry's details is wanted: what suits a pane, or all for the overlay.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    Brief,
    Full,
}

/// What an entry needs to draw itself.
#[derive(Clone, Copy)]
struct EntryContext<'a> {
    view: &'a View,
    width: usize,
    /// For the entry's name: it shows whether the entry is selected.
    name: Style,
}

impl EntryContext<'_> {
    fn time(&self, at: CallMs) -> Span<'static> {
        text(format!("{:>1$}  ", clock(at), time_width(self.view) - 2), FAINT)
    }
}

/// With the space after it.
fn time_width(view: &View) -> usize {
    clock(view.evidence().end).len() + 2
}

pub fn title(pane: Pane, view: &View) -> String {
    let evidence = view.evidence();
    match pane {
        Pane::Timeline => {
            let name = if view.outline().has_states { "States" } else { "Turns" };
            format!("{name} {}/{}", view.row() + 1, evidence.rows.len())
        }
        Pane::Findings => format!("Findings {}", view.diagnosis().shown().count()),
        Pane::Tools => format!("Tool calls {}", evidence.call.tool_calls.len()),
        Pane::Transcript => "Transcript".to_owned(),
        Pane::Latency => "Latency".to_owned(),
        Pane::Scorecard => "Scorecard".to_owned(),
    }
}

/// Each with the column of the pane at which it starts.
pub fn column_names(pane: Pane, view: &View, width: u16) -> Vec<(usize, Span<'static>)> {
    if pane != Pane::Timeline {
        return Vec::new();
    }
    let names = timeline::column_names(view, usize::from(width).saturating_sub(MARGIN));
    names.into_iter().map(|(column, name)| (MARGIN + column, name)).collect()
}

/// The lines that stay over the entries.
fn preamble(pane: Pane, view: &View, body: Rect) -> Vec<Line<'static>> {
    indented(if pane == Pane::Tools { tools::preamble(view, body.height.into()) } else { Vec::new() }, MARGIN)
}

fn details_at_cursor(pane: Pane, view: &View, width: usize) -> Vec<Line<'static>> {
    let has_details = match pane {
        Pane::Timeline | Pane::Transcript => false,
        Pane::Scorecard | Pane::Latency => view.focus() == pane,
        Pane::Findings | Pane::Tools => true,
    };
    let listing = view.listing(pane);
    let entry = listing.entries.get(listing.cursor).filter(|_| has_details);
    let lines = entry.map(|&entry| details(view, entry, width.saturating_sub(INDENT), Detail::Brief));
    indented(lines.unwrap_or_default(), INDENT)
}

/// The rows that are not entries.
pub fn taken_rows(pane: Pane, view: &View, body: Rect) -> usize {
    preamble(pane, view, body).len() + details_at_cursor(pane, view, body.width.into()).len()
}

/// The visible lines, each with the index of the entry that it belongs to.
pub fn lines(pane: Pane, view: &View, playhead: Option<CallMs>, body: Rect) -> Vec<(Option<usize>, Line<'static>)> {
    if pane == Pane::Transcript {
        return transcript::lines(view, playhead, body);
    }
    let (listing, width, height) = (view.listing(pane), usize::from(body.width), usize::from(body.height));
    let mut lines: Vec<_> = preamble(pane, view, body).into_iter().map(|line| (None, line)).collect();
    for (index, &entry) in listing.entries.iter().enumerate().skip(listing.top).take(height) {
        let is_cursor = index == listing.cursor && (pane != Pane::Scorecard || view.focus() == pane);
        let (marker, name) = match (entry == view.selected(), is_cursor) {
            (true, _) => (cell("▌", MARGIN, ACCENT), SELECTED),
            (false, true) => (cell("▌", MARGIN, FAINT), STRONG),
            (false, false) => (cell("", MARGIN, PLAIN), PLAIN),
        };
        let context = EntryContext { view, width: width.saturating_sub(MARGIN), name };
        // Slow replies are one line until the cursor comes among them.
        let is_folded = is_slow_reply(view, entry)
            && !listing.entries.get(listing.cursor).is_some_and(|&it| is_slow_reply(view, it));
        if is_folded {
            lines.push((Some(index), [marker].into_iter().chain(findings::slow_replies_entry(context)).collect()));
            break;
        }
        let line = entry_line(context, entry);
        lines.push((Some(index), [marker].into_iter().chain(line).collect()));
        if is_cursor {
            let keeps_next = height > ROWS_FOR_A_NEIGHBOUR && index + 1 < listing.entries.len();
            let room = height.saturating_sub(lines.len() + usize::from(keeps_next));
            let details = cut_to(details_at_cursor(pane, view, width), room, width);
            lines.extend(details.into_iter().map(|line| (Some(index), line)));
        }
    }
    lines.truncate(height);
    lines
}

fn is_slow_reply(view: &View, entry: Entry) -> bool {
    matches!(entry, Entry::Finding(index) if view.outline().groups(&view.diagnosis().findings[index]))
}

/// The last line that is kept names the key that shows the rest.
fn cut_to(mut details: Vec<Line<'static>>, rows: usize, width: usize) -> Vec<Line<'static>> {
    const HINT: &str = " (e for more)";
    let is_cut = details.len() > rows;
    details.truncate(rows);
    if let Some(last) = details.last_mut().filter(|_| is_cut) {
        *last = cut(std::mem::take(last), width.saturating_sub(HINT.len()));
        last.push_span(text(HINT, FAINT));
    }
    details
}

fn entry_line(context: EntryContext, entry: Entry) -> Line<'static> {
    match entry {
        Entry::Row(row) => timeline::entry(context, row),
        Entry::Finding(finding) => findings::entry(context, finding),
        Entry::Tool(tool) => tools::call_entry(context, tool),
        Entry::Claim(claim) => tools::claim_entry(context, claim),
        Entry::Turn(turn) => turns::words(&context.view.evidence().conversation.turns[turn]).into(),
        Entry::Measure(measure) => latency::measure_entry(context, measure),
        Entry::Sample(measure, gap) => latency::sample_entry(context, measure, gap),
        Entry::Aspect(aspect) => scorecard::entry(context, aspect),
    }
}

pub fn details(view: &View, entry: Entry, width: usize, detail: Detail) -> Vec<Line<'static>> {
    match entry {
        Entry::Row(row) => timeline::details(view, row, width),
        Entry::Finding(finding) => findings::details(view, finding, width),
        Entry::Tool(tool) => tools::call_details(view, tool, width, detail),
        Entry::Claim(claim) => tools::claim_details(view, claim, width),
        Entry::Turn(turn) => turns::details(view, turn, width),
        Entry::Measure(measure) => latency::measure_details(view, measure, width),
        Entry::Sample(measure, gap) => marks::lines(view.diagnosis(), Markable::Sample(measure, gap), width),
        Entry::Aspect(aspect) => scorecard::details(view, aspect, width),
    }
}
