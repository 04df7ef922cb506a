//! The state timeline, with each speaker's energy.

use ratatui::text::Line;

use super::EntryContext;
use crate::call::Speaker;
use crate::diagnosis::{Markable, Status};
use crate::text::{clock, duration, word};
use crate::tui::theme::{self, DOUBT, FAINT, GOOD, PLAIN, RULE, cell, paragraph, text};
use crate::tui::view::{View, result_of};
use crate::tui::wave;

const RESULT_WIDTH: usize = 14;

/// The widths of the name and of each lane. With no lanes, the one width is for words.
fn widths(view: &View, width: usize) -> (usize, usize) {
    let evidence = view.evidence();
    let longest =
        evidence.rows.iter().map(|row| row.state.id.len() + if row.visit > 1 { 3 } else { 0 }).max().unwrap_or(0);
    let name = longest.clamp(8, (width / 4).max(8));
    let lanes = evidence.audio.as_ref().map_or(1, |audio| wave::lanes(audio).len());
    (name, (width.saturating_sub(clock(evidence.end).len() + 2 + name + 2 + RESULT_WIDTH) / lanes).saturating_sub(2))
}

/// Names the lanes, each over its own column.
pub fn legend(view: &View, width: usize) -> Line<'static> {
    let evidence = view.evidence();
    let (name, lane_width) = widths(view, width);
    let mut line = Line::default();
    for &lane in evidence.audio.iter().flat_map(wave::lanes) {
        let label = format!(" {} ", lane.map_or("mix".to_owned(), |speaker| word(&speaker)));
        line.extend([
            text(&label, lane.map_or(theme::NOTE, theme::speaker)),
            text("─".repeat((lane_width + 2).saturating_sub(label.len())), RULE),
        ]);
    }
    let rest = width.saturating_sub(clock(evidence.end).len() + 2 + name + 1 + line.width());
    line.extend((line.width() > 0).then(|| text("─".repeat(rest), RULE)));
    line
}

pub fn entry(context: EntryContext, index: usize) -> Line<'static> {
    let (view, evidence) = (context.view, context.view.evidence());
    let (row, (name, lane_width)) = (&evidence.rows[index], widths(view, context.width));
    let mut line =
        Line::from(vec![context.time(row.span.start), cell(row.name(), name, context.name), text("  ", PLAIN)]);
    if let Some(audio) = &evidence.audio {
        for &lane in wave::lanes(audio) {
            line.extend(
                wave::spans(lane, &wave::bars(audio, lane, row.span, lane_width), (0, 1), |_| true)
                    .chain([text("  ", PLAIN)]),
            );
        }
    } else {
        let words = row.turn.as_ref().and_then(|turn| turn.text.as_deref()).or(evidence.prompt_texts(index).next());
        line.extend([cell(words.unwrap_or_default(), lane_width, FAINT), text("  ", PLAIN)]);
    }
    let (result, style) = result_of(row);
    line.push_span(cell(result, 8, style));
    let findings = view.findings_in(index);
    for &finding in findings.iter().filter(|&&finding| view.diagnosis().status(finding) != Status::Rejected).take(3) {
        let (sign, style) = theme::severity(view.diagnosis().findings[finding].severity);
        line.push_span(text(sign, style));
    }
    let subjects = findings.iter().map(|&finding| view.diagnosis().markable(finding));
    let subjects: Vec<Markable> = subjects.chain(findings.is_empty().then_some(Markable::Row(index))).collect();
    if subjects.iter().all(|&subject| view.diagnosis().review.status(subject).is_verified()) {
        line.push_span(text(" ●", GOOD));
    } else if subjects.iter().any(|&subject| !view.diagnosis().review.on(subject).is_empty()) {
        line.push_span(text(" ?", DOUBT));
    }
    line
}

pub fn details(view: &View, index: usize, width: usize) -> Vec<Line<'static>> {
    let (evidence, row) = (view.evidence(), &view.evidence().rows[index]);
    let (state, route) = (&row.state, evidence.routes(index).last());
    let speech = |speaker| evidence.active_ms(index, speaker).map(duration);
    let facts = [
        ("Result", Some(result_of(row).0.to_owned())),
        ("Prompt", state.expected_speech.kind.map(|kind| word(&kind))),
        ("Text", state.expected_speech.text.clone()),
        ("Asset", state.expected_speech.asset.clone()),
        ("Suppressed because", state.audio_policy.suppression_reason.clone()),
        ("Agent speech", speech(Speaker::Agent)),
        ("Caller speech", speech(Speaker::Caller)),
        ("Expects", state.expects.clone()),
        ("Routed", route.and_then(|route| route.match_status).map(|status| word(&status))),
        ("Guards", route.and_then(|route| route.guards.as_ref()).map(ToString::to_string)),
    ];
    let facts = facts.into_iter().filter_map(|(name, fact)| Some(format!("{name}: {}", fact?)));
    facts
        .flat_map(|fact| paragraph(&fact, width, PLAIN))
        .chain(super::marks(view.diagnosis(), Markable::Row(index), width))
        .collect()
}
