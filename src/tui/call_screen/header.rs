//! The top of the call's screen: which call it is, what came of it, its verdict, and what that verdict rests on.

use earwitness_analysis::checks::Severity;
use earwitness_analysis::diagnosis::{Diagnosis, GapKind, Omission, Verdict, Verification};
use earwitness_analysis::evidence::service::{CallOutcome, Outcome};
use earwitness_model::text::{count, length, quote};
use earwitness_report::report::ending;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use crate::tui::list::Freshness;
use crate::tui::theme::{self, BAD, DOUBT, FAINT, PLAIN, STRONG, cut, indented, paragraph, shortened, spread, text};
use crate::tui::view::View;

const GAP: &str = "  ";
/// Notes take at most one row in this many.
const ROWS_PER_NOTE_ROW: u16 = 11;

/// How the open call stands in the list.
#[derive(Clone, Copy)]
pub struct InList {
    pub freshness: Freshness,
    /// Its number and how many calls there are; `None` when it is the only one.
    pub place: Option<(usize, usize)>,
}

pub fn line(view: &View, in_list: InList, width: u16) -> Line<'static> {
    let diagnosis = view.diagnosis();
    let name = shortened(&diagnosis.analysis.source.name, usize::from(width) / 3);
    let mut left = Line::from(text(format!(" {name}{GAP}"), STRONG));
    let outcome = view.outline().outcome.outcome;
    if diagnosis.is_still_going() {
        left.push_span(theme::still_going());
    } else {
        left.extend((outcome == Outcome::Unknown).then(|| text("outcome ", FAINT)));
        left.push_span(theme::outcome(outcome));
    }
    left.extend([text(GAP, PLAIN), verdict(diagnosis, in_list.freshness)]);
    let place = in_list.place.map(|(number, all)| text(format!("call {number}/{all} "), FAINT));
    let right = Line::from(place.unwrap_or_default());
    for fact in facts(diagnosis) {
        if left.width() + GAP.len() + fact.width() + right.width() < width.into() {
            left.extend([text(GAP, PLAIN), fact]);
        }
    }
    spread(left, right, width, " ")
}

fn verdict(diagnosis: &Diagnosis, freshness: Freshness) -> Span<'static> {
    let (label, style) = match freshness {
        Freshness::Current => theme::verdict(diagnosis.verdict()),
        Freshness::Updating => ("updating…", FAINT),
        Freshness::Unreadable => ("out of date: its files changed and cannot be read", BAD),
        Freshness::Gone => ("out of date: its files have moved", BAD),
    };
    text(label, style)
}

/// The most needed first, since the last give way on a narrow screen.
fn facts(diagnosis: &Diagnosis) -> Vec<Span<'static>> {
    let evidence = diagnosis.evidence();
    let notices = diagnosis.notices().count();
    let is_synthetic = evidence.call.labels.get("synthetic").is_some_and(|value| value == "true");
    let facts = [
        Some(text(length(evidence.end.0), PLAIN)),
        checked_by_ear(diagnosis),
        (notices > 0).then(|| text(format!("{} (d)", count(notices, "notice")), DOUBT)),
        evidence.call.end.as_ref().and_then(ending::in_brief).map(|ending| text(ending, FAINT)),
        is_synthetic.then(|| text("synthetic voices", FAINT)),
    ];
    facts.into_iter().flatten().collect()
}

/// It has no colour of approval, since what was checked may be a fault.
fn checked_by_ear(diagnosis: &Diagnosis) -> Option<Span<'static>> {
    let all = diagnosis.findings.iter().filter(|finding| finding.severity > Severity::Info).count();
    let checked = all - diagnosis.unverified().count();
    match diagnosis.verification() {
        Verification::Stale => Some(text("marks are of an earlier recording", DOUBT)),
        _ if all > 0 => {
            diagnosis.evidence().audio.as_ref().map(|_| text(format!("{checked}/{all} checked by ear"), PLAIN))
        }
        Verification::Pending => None,
        Verification::Partial => Some(text("partly checked by ear", PLAIN)),
        Verification::Verified => Some(text("checked by ear", PLAIN)),
    }
}

/// What must be known before the findings are believed, or what their absence means.
pub fn notes(view: &View, area: Rect) -> Vec<Line<'static>> {
    let (diagnosis, verdict) = (view.diagnosis(), view.diagnosis().verdict());
    let mut notes = Vec::new();
    if view.outline().caller_seems_to_answer {
        notes.push(("The \"caller\" seems to be who answers the phone. R judges them instead.".to_owned(), DOUBT));
    }
    if verdict == Verdict::Unavailable {
        notes.push((diagnosis.headline(), DOUBT));
    }
    let in_headline = usize::from(verdict == Verdict::Unavailable);
    for gap in diagnosis.analysis.gaps.iter().skip(in_headline) {
        let is_in_strip_title = gap.kind == GapKind::NoRecording && view.sound().is_some();
        notes.extend((!is_in_strip_title).then(|| (format!("Not fully checked: {}.", gap.why), DOUBT)));
    }
    let width = usize::from(area.width).saturating_sub(2);
    if verdict == Verdict::Ok {
        notes.extend(omissions(diagnosis, width).map(|note| (note, FAINT)));
    }
    let lines = notes.iter().flat_map(|(note, style)| paragraph(note, width, *style));
    let request = request_line(&view.outline().outcome, width);
    indented(request.into_iter().chain(lines.take((area.height / ROWS_PER_NOTE_ROW).into())).collect(), 1)
}

/// What "ok" does not cover, in one line: the widest omissions, as many as fit.
fn omissions(diagnosis: &Diagnosis, width: usize) -> Option<String> {
    let whats: Vec<String> = Omission::all(&diagnosis.not_checked).into_iter().map(|it| it.what).collect();
    let line = |named: usize| {
        let rest = if named < whats.len() { "; d lists the rest" } else { "; d says why" };
        format!("Not checked: {}{rest}.", whats[..named].join(", "))
    };
    (1..=whats.len()).rev().map(line).find(|line| line.len() <= width)
}

/// What the caller asked for, and what shows the outcome. Each gets half of a line that is too short for both.
fn request_line(outcome: &CallOutcome, width: usize) -> Option<Line<'static>> {
    const ARROW: &str = " → ";
    let asked = Line::from(text(quote(&outcome.request.as_ref()?.words), PLAIN));
    let why = text(&outcome.why, FAINT);
    let mut line = cut(asked, (width / 2).max(width.saturating_sub(ARROW.len() + why.width())));
    line.extend([text(ARROW, FAINT), why]);
    Some(cut(line, width))
}
