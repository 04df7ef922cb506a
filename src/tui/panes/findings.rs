//! The findings, with where, why and whose.

use ratatui::text::Line;

use super::EntryContext;
use crate::checks::Basis;
use crate::diagnosis::{Markable, Status};
use crate::tui::theme::{self, FAINT, PLAIN, paragraph, spread, text};
use crate::tui::view::View;

pub fn entry(context: EntryContext, index: usize) -> Line<'static> {
    let (diagnosis, finding) = (context.view.diagnosis(), &context.view.diagnosis().findings[index]);
    let (sign, style) = theme::severity(finding.severity);
    let style = if diagnosis.status(index) == Status::Rejected { FAINT.crossed_out() } else { style };
    let left = vec![
        context.time(finding.span.start),
        text(format!("{sign} "), style),
        text(finding.code().name(), style.patch(context.name)),
    ];
    let is_own = finding.is_reviewers_own();
    let standing = if is_own {
        Some(text("● confirmed", theme::GOOD))
    } else {
        super::standing(diagnosis, Markable::Finding(index))
    };
    let standing = standing.unwrap_or(text("unmarked", FAINT));
    spread(left.into(), standing.into(), context.width.saturating_sub(1) as u16, " ")
}

pub fn details(view: &View, index: usize, width: usize) -> Vec<Line<'static>> {
    let (diagnosis, finding) = (view.diagnosis(), &view.diagnosis().findings[index]);
    let is_provisional = finding.basis.contains(&Basis::Transcript) && !diagnosis.status(index).is_verified();
    let advice = format!(
        "Owner: {}. Fix: {}{}",
        finding.owner(),
        finding.fix,
        if is_provisional { " Provisional until heard." } else { "" }
    );
    [
        paragraph(&finding.message, width, PLAIN),
        super::marks(diagnosis, Markable::Finding(index), width),
        paragraph(&advice, width, FAINT),
    ]
    .concat()
}
