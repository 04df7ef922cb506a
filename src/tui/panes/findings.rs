//! The findings: what happened to the caller, where, why and whose it is.

use earwitness_analysis::checks;
use earwitness_analysis::checks::{Basis, Severity};
use earwitness_analysis::diagnosis::{Diagnosis, Finding, Markable, Status};
use earwitness_model::text::{clock, duration};
use ratatui::text::Line;

use super::{EntryContext, marks, time_width};
use crate::tui::theme::{self, FAINT, PLAIN, cell, paragraph, spread, text};
use crate::tui::view::View;

pub fn entry(context: EntryContext, index: usize) -> Line<'static> {
    let diagnosis = context.view.diagnosis();
    let finding = &diagnosis.findings[index];
    let (sign, grave) = theme::severity(finding.severity);
    let style = if diagnosis.status(index) == Status::Rejected { FAINT.crossed_out() } else { grave };
    let status = match finding.made_from {
        Some(_) => Some(text("● confirmed", grave)),
        None => marks::status(diagnosis, Markable::Finding(index), grave),
    };
    let status = Line::from(status.unwrap_or_default());
    let title = if context.view.outline().groups(finding) {
        format!("A slow reply, {}", duration(finding.span.len_ms()))
    } else {
        checks::of(finding.code()).title.to_owned()
    };
    let title = text(title, style.patch(context.name));
    let mut line = Line::from(vec![context.time(finding.span.start), text(format!("{sign} "), style), title]);
    // The footer names the code too, so here it gives way.
    let code = text(format!("  {}", finding.code()), FAINT);
    if line.width() + code.width() + status.width() + 1 < context.width {
        line.push_span(code);
    }
    spread(line, status, context.width as u16, " ")
}

pub fn slow_replies_entry(context: EntryContext) -> Line<'static> {
    let (sign, style) = theme::severity(Severity::Warning);
    let title = context.view.outline().slow_replies.as_deref().unwrap_or_default();
    vec![cell("", time_width(context.view), PLAIN), text(format!("{sign} {title}"), style), text("  ▸", FAINT)].into()
}

pub fn details(view: &View, index: usize, width: usize) -> Vec<Line<'static>> {
    let diagnosis = view.diagnosis();
    let finding = &diagnosis.findings[index];
    let rests_on_words =
        finding.basis.contains(&Basis::Transcript) && view.audio().is_some() && !diagnosis.status(index).is_verified();
    let caution = rests_on_words.then(|| "It rests on a transcript: listen to be sure.".to_owned());
    let whose = (!finding.stages.is_empty())
        .then(|| format!("At fault: {}.", checks::whose(&finding.stages, finding.check.owner)));
    let advice = [cause(diagnosis, finding), whose, Some(format!("Fix: {}", finding.fix)), caution];
    [
        paragraph(&finding.message, width, PLAIN),
        marks::lines(diagnosis, diagnosis.markable(index), width),
        paragraph(&advice.into_iter().flatten().collect::<Vec<_>>().join(" "), width, FAINT),
    ]
    .concat()
}

fn cause(diagnosis: &Diagnosis, finding: &Finding) -> Option<String> {
    let id = finding.explained_by.as_ref()?;
    let cause = diagnosis.findings.iter().find(|other| other.id == *id)?;
    Some(format!("It follows from the finding at {}.", clock(cause.span.start)))
}
