//! The call view's lists. Each entry is one line, and the selected one shows its details under it.

mod findings;
mod latency;
mod scorecard;
mod states;
mod tools;
mod turns;

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::theme::{ACCENT, DOUBT, FAINT, GOOD, PLAIN, SELECTED, STRONG, cell, indented, paragraph, text};
use super::view::{Entry, Pane, View};
use crate::call::CallMs;
use crate::diagnosis::{Diagnosis, Markable, Status};
use crate::text::{clock, word};

/// The width of the selection's marker, and how far details are indented.
const MARGIN: usize = 2;
const INDENT: usize = 4;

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
        text(format!("{:>1$}  ", clock(at), clock(self.view.evidence().end).len()), FAINT)
    }
}

pub fn title(pane: Pane, view: &View) -> String {
    let evidence = view.evidence();
    match pane {
        Pane::Timeline => format!(
            "{} {}/{}",
            if evidence.rows[0].turn.is_some() { "Turns" } else { "States" },
            view.row() + 1,
            evidence.rows.len()
        ),
        Pane::Findings => format!("Findings {}", view.diagnosis().findings.len()),
        Pane::Tools => format!("Tool calls {}", evidence.call.tool_calls.len()),
        Pane::Words => "Words".to_owned(),
        Pane::Latency => "Latency".to_owned(),
        Pane::Scorecard => "Scorecard".to_owned(),
    }
}

/// What goes at the right end of the pane's rule.
pub fn legend(pane: Pane, view: &View, width: u16) -> Line<'static> {
    if pane == Pane::Timeline && !view.is_enlarged() {
        states::legend(view, usize::from(width).saturating_sub(MARGIN))
    } else {
        Line::default()
    }
}

/// The lines that stay over the entries.
fn preamble(pane: Pane, view: &View, width: usize) -> Vec<Line<'static>> {
    let is_empty = view.listing(pane).entries.is_empty();
    let width = width.saturating_sub(MARGIN);
    let lines = match pane {
        Pane::Findings if is_empty => paragraph(&view.diagnosis().headline(), width, PLAIN),
        Pane::Tools => tools::preamble(view, width),
        Pane::Words if is_empty => {
            paragraph("No transcript. Press t for this window, or run `earwitness transcribe`.", width, FAINT)
        }
        Pane::Scorecard => view.story().into_iter().flat_map(|story| paragraph(story, width, STRONG)).collect(),
        _ => Vec::new(),
    };
    indented(lines, MARGIN)
}

fn selected_details(pane: Pane, view: &View, width: usize) -> Vec<Line<'static>> {
    // Beside the states, the scorecard has room for its six lines and no more.
    let is_brief = matches!(pane, Pane::Scorecard | Pane::Latency) && view.focus() != pane;
    let selected =
        view.listing(pane).entries.get(view.listing(pane).cursor).filter(|_| !is_brief && pane != Pane::Timeline);
    indented(selected.map(|&entry| details(view, entry, width.saturating_sub(INDENT))).unwrap_or_default(), INDENT)
}

/// The rows that are not entries.
pub fn taken_rows(pane: Pane, view: &View, width: u16) -> usize {
    preamble(pane, view, width.into()).len() + selected_details(pane, view, width.into()).len()
}

/// The visible lines, each with the index of the entry that it belongs to.
pub fn lines(pane: Pane, view: &View, body: Rect) -> Vec<(Option<usize>, Line<'static>)> {
    let (listing, width, height) = (view.listing(pane), usize::from(body.width), usize::from(body.height));
    let mut lines: Vec<_> = preamble(pane, view, width).into_iter().map(|line| (None, line)).collect();
    for (index, &entry) in listing.entries.iter().enumerate().skip(listing.top).take(height) {
        let is_cursor = index == listing.cursor && (pane != Pane::Scorecard || view.focus() == pane);
        let (marker, name) = match (is_cursor, entry == view.selected()) {
            (_, true) => (cell("▌", MARGIN, ACCENT), SELECTED),
            (true, false) => (cell("▌", MARGIN, FAINT), STRONG),
            (false, false) => (cell("", MARGIN, PLAIN), PLAIN),
        };
        let line = entry_line(EntryContext { view, width: width.saturating_sub(MARGIN), name }, entry);
        lines.push((Some(index), [marker].into_iter().chain(line).collect()));
        if is_cursor {
            // Details give way before the neighbouring entries all do.
            let room =
                height.saturating_sub(lines.len() + (listing.entries.len() - index - 1).min(usize::from(height > 5)));
            let mut details = selected_details(pane, view, width);
            if details.len() > room && room > 0 {
                details.truncate(room);
                details.iter_mut().last().into_iter().for_each(|last| last.push_span(text(" … (e)", FAINT)));
            }
            lines.extend(details.into_iter().map(|line| (Some(index), line)));
        }
    }
    lines.truncate(height);
    lines
}

fn entry_line(context: EntryContext, entry: Entry) -> Line<'static> {
    match entry {
        Entry::Row(row) => states::entry(context, row),
        Entry::Finding(finding) => findings::entry(context, finding),
        Entry::Tool(tool) => tools::call_entry(context, tool),
        Entry::Claim(claim) => tools::claim_entry(context, claim),
        Entry::Turn(turn) => turns::entry(context, turn),
        Entry::Measure(measure) => latency::measure_entry(context, measure),
        Entry::Sample(measure, gap) => latency::sample_entry(context, measure, gap),
        Entry::Aspect(aspect) => scorecard::entry(context, aspect),
    }
}

pub fn details(view: &View, entry: Entry, width: usize) -> Vec<Line<'static>> {
    match entry {
        Entry::Row(row) => states::details(view, row, width),
        Entry::Finding(finding) => findings::details(view, finding, width),
        Entry::Tool(tool) => tools::call_details(view, tool, width),
        Entry::Claim(claim) => tools::claim_details(view, claim, width),
        Entry::Turn(turn) => turns::details(view, turn, width),
        Entry::Measure(measure) => latency::measure_details(view, measure, width),
        Entry::Sample(measure, gap) => marks(view.diagnosis(), Markable::Sample(measure, gap), width),
        Entry::Aspect(aspect) => scorecard::details(view, aspect, width),
    }
}

/// How a subject stands with its reviewers; `None` when nobody has judged it.
fn standing(diagnosis: &Diagnosis, subject: Markable) -> Option<Span<'static>> {
    match diagnosis.review.status(subject) {
        Status::Pending => diagnosis
            .review
            .on(subject)
            .iter()
            .rev()
            .find_map(|opinion| opinion.mark.verdict)
            .map(|verdict| text(format!("{}, unheard", word(&verdict)), DOUBT)),
        status @ (Status::Confirmed | Status::Rejected) => Some(text(format!("● {}", word(&status)), GOOD)),
        status => Some(text(word(&status), DOUBT)),
    }
}

fn marks(diagnosis: &Diagnosis, subject: Markable, width: usize) -> Vec<Line<'static>> {
    let described = diagnosis.review.on(subject).iter().map(|opinion| {
        let how = if opinion.stale {
            "on other audio"
        } else if opinion.heard {
            "by ear"
        } else {
            "unheard"
        };
        let verdict = opinion.mark.verdict.map(|verdict| format!(" {} {how}.", word(&verdict))).unwrap_or_default();
        format!("{}:{verdict} {}", opinion.mark.reviewer, opinion.mark.note.as_deref().unwrap_or_default())
    });
    described.flat_map(|mark| paragraph(&mark, width, super::theme::NOTE)).collect()
}
