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
pub use states::result_of;

use super::keys::Action;
use super::theme::{ACCENT, DOUBT, FAINT, GOOD, PLAIN, SELECTED, STRONG, cell, paragraph, text};
use super::view::{Pick, View};
use crate::call::CallMs;
use crate::diagnosis::{Diagnosis, Markable, Status};
use crate::text::{clock, word};

/// The width of the selection's marker, and how far details are indented.
const MARGIN: usize = 2;
const INDENT: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pane {
    States,
    Findings,
    Tools,
    Words,
    Latency,
    Scorecard,
}

/// What an entry needs to draw itself.
#[derive(Clone, Copy)]
struct Look<'a> {
    view: &'a View,
    width: usize,
    /// For the entry's name: it shows whether the entry is selected.
    name: Style,
}

impl Look<'_> {
    fn time(&self, at: CallMs) -> Span<'static> {
        text(format!("{:>1$}  ", clock(at), clock(self.view.diagnosis.evidence().end).len()), FAINT)
    }
}

impl Pane {
    pub const ALL: [Self; 6] = [Self::States, Self::Findings, Self::Tools, Self::Words, Self::Latency, Self::Scorecard];

    pub fn picks(self, view: &View) -> Vec<Pick> {
        let evidence = view.diagnosis.evidence();
        match self {
            Self::States => (0..evidence.rows.len()).map(Pick::Row).collect(),
            Self::Findings => findings::picks(&view.diagnosis),
            Self::Tools => tools::picks(evidence),
            Self::Words => {
                (0..evidence.turns.len()).filter(|&turn| evidence.turns[turn].text.is_some()).map(Pick::Turn).collect()
            }
            Self::Latency => latency::picks(&view.diagnosis),
            Self::Scorecard => (0..view.scorecard.len()).map(Pick::Aspect).collect(),
        }
    }

    pub fn title(self, view: &View) -> String {
        let evidence = view.diagnosis.evidence();
        match self {
            Self::States => format!(
                "{} {}/{}",
                if evidence.rows[0].turn.is_some() { "Turns" } else { "States" },
                view.row() + 1,
                evidence.rows.len()
            ),
            Self::Findings => format!("Findings {}", view.diagnosis.findings.len()),
            Self::Tools => format!("Tool calls {}", evidence.call.tool_calls.len()),
            Self::Words => "Words".to_owned(),
            Self::Latency => "Latency".to_owned(),
            Self::Scorecard => "Scorecard".to_owned(),
        }
    }

    /// What goes at the right end of the pane's rule.
    pub fn legend(self, view: &View, width: u16) -> Line<'static> {
        if self == Self::States && !view.enlarged {
            states::legend(view, usize::from(width).saturating_sub(MARGIN))
        } else {
            Line::default()
        }
    }

    /// The lines that stay over the entries.
    fn preamble(self, view: &View, width: usize) -> Vec<Line<'static>> {
        let is_empty = view.listing(self).picks.is_empty();
        let width = width.saturating_sub(MARGIN);
        let lines = match self {
            Self::Findings if is_empty => paragraph(&view.diagnosis.headline(), width, PLAIN),
            Self::Tools => tools::preamble(view, width),
            Self::Words if is_empty => {
                paragraph("No transcript. Press t for this window, or run `earwitness transcribe`.", width, FAINT)
            }
            Self::Scorecard => view.story.iter().flat_map(|story| paragraph(story, width, STRONG)).collect(),
            _ => Vec::new(),
        };
        indented(lines, MARGIN)
    }

    fn selected_details(self, view: &View, width: usize) -> Vec<Line<'static>> {
        // Beside the states, the scorecard has room for its six lines and no more.
        let is_brief = matches!(self, Self::Scorecard | Self::Latency) && view.focus != self;
        let selected =
            view.listing(self).picks.get(view.listing(self).cursor).filter(|_| !is_brief && self != Self::States);
        indented(selected.map(|&pick| details(view, pick, width.saturating_sub(INDENT))).unwrap_or_default(), INDENT)
    }

    /// The rows that are not entries.
    pub fn taken_rows(self, view: &View, width: u16) -> usize {
        self.preamble(view, width.into()).len() + self.selected_details(view, width.into()).len()
    }

    /// The visible lines, each with the index of the entry that it belongs to.
    pub fn lines(self, view: &View, body: Rect) -> Vec<(Option<usize>, Line<'static>)> {
        let (listing, width, height) = (view.listing(self), usize::from(body.width), usize::from(body.height));
        let mut lines: Vec<_> = self.preamble(view, width).into_iter().map(|line| (None, line)).collect();
        for (index, &pick) in listing.picks.iter().enumerate().skip(listing.top).take(height) {
            let is_cursor = index == listing.cursor && (self != Self::Scorecard || view.focus == self);
            let (marker, name) = match (is_cursor, pick == view.picked) {
                (_, true) => (cell("▌", MARGIN, ACCENT), SELECTED),
                (true, false) => (cell("▌", MARGIN, FAINT), STRONG),
                (false, false) => (cell("", MARGIN, PLAIN), PLAIN),
            };
            let entry = entry(Look { view, width: width.saturating_sub(MARGIN), name }, pick);
            lines.push((Some(index), [marker].into_iter().chain(entry).collect()));
            if is_cursor {
                // Details give way before the neighbouring entries all do.
                let room =
                    height.saturating_sub(lines.len() + (listing.picks.len() - index - 1).min(usize::from(height > 5)));
                let mut details = self.selected_details(view, width);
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
}

fn entry(look: Look, pick: Pick) -> Line<'static> {
    match pick {
        Pick::Row(row) => states::entry(look, row),
        Pick::Finding(finding) => findings::entry(look, finding),
        Pick::Tool(tool) => tools::call_entry(look, tool),
        Pick::Claim(claim) => tools::claim_entry(look, claim),
        Pick::Turn(turn) => turns::entry(look, turn),
        Pick::Measure(measure) => latency::measure_entry(look, measure),
        Pick::Sample(measure, gap) => latency::sample_entry(look, measure, gap),
        Pick::Aspect(aspect) => scorecard::entry(look, aspect),
    }
}

pub fn details(view: &View, pick: Pick, width: usize) -> Vec<Line<'static>> {
    match pick {
        Pick::Row(row) => states::details(view, row, width),
        Pick::Finding(finding) => findings::details(view, finding, width),
        Pick::Tool(tool) => tools::call_details(view, tool, width),
        Pick::Claim(claim) => tools::claim_details(view, claim, width),
        Pick::Turn(turn) => turns::details(view, turn, width),
        Pick::Measure(measure) => latency::measure_details(view, measure, width),
        Pick::Sample(measure, gap) => marks(&view.diagnosis, Markable::Sample(measure, gap), width),
        Pick::Aspect(aspect) => scorecard::details(view, aspect, width),
    }
}

fn indented(lines: Vec<Line<'static>>, by: usize) -> Vec<Line<'static>> {
    lines.into_iter().map(|line| [cell("", by, PLAIN)].into_iter().chain(line).collect()).collect()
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

/// Where `action` takes a cursor; `None` if it is not a movement.
pub fn moved(action: Action, cursor: usize, len: usize, page: usize) -> Option<usize> {
    let to = match action {
        Action::Step(step) => cursor.saturating_add_signed(step),
        Action::Page(step) => cursor.saturating_add_signed(step * page.max(1) as isize),
        Action::End(is_last) => usize::from(is_last) * len,
        _ => return None,
    };
    Some(to.min(len.saturating_sub(1)))
}

/// The first visible entry, moved as little as shows the cursor and one entry on each side of it.
pub fn scrolled(top: usize, cursor: usize, len: usize, rows: usize) -> usize {
    let (rows, context) = (rows.max(1), usize::from(rows >= 3));
    top.min(cursor.saturating_sub(context))
        .max((cursor + context + 1).saturating_sub(rows))
        .min(len.saturating_sub(rows))
}
