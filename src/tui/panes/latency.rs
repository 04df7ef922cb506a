//! Each latency measure, and under it its samples.

use earwitness_analysis::diagnosis::{Diagnosis, Markable};
use earwitness_analysis::evidence::latency::Measure;
use earwitness_model::call::Span;
use earwitness_report::report::LatencyReport;
use ratatui::text::Line;

use super::{EntryContext, marks};
use crate::tui::theme::{FAINT, GOOD, NOTE, PLAIN, STRONG, cell, paragraph, text};
use crate::tui::view::{Entry, View};

/// One cell of a sample's bar.
const BAR_MS: i64 = 250;

const NAME_WIDTH: usize = 23;

fn name(measure: Measure) -> &'static str {
    match measure {
        Measure::FirstAudibleResponse => "caller to first sound",
        Measure::SubstantiveAnswer => "caller to real answer",
        Measure::ToolResultToSpeech => "tool result to speech",
        Measure::InterruptionToYield => "interruption to stop",
        Measure::ActionToCompletion => "save to end of reply",
        Measure::EnergyGap => "gap by loudness alone",
    }
}

fn report(diagnosis: &Diagnosis, measure: Measure) -> Option<LatencyReport> {
    Some(LatencyReport::of(diagnosis, measure, diagnosis.analysis.latency.get(&measure)?))
}

pub fn measure_entry(context: EntryContext, measure: Measure) -> Line<'static> {
    let figures = match report(context.view.diagnosis(), measure) {
        Some(LatencyReport { median_ms: Some(ms), samples, audited, .. }) => {
            text(format!(" median {ms} ms, {audited}/{} by ear", samples.len()), PLAIN)
        }
        Some(LatencyReport { missing: None, .. }) => text(" did not occur", FAINT),
        _ => text(" not checked", FAINT),
    };
    vec![cell(name(measure), NAME_WIDTH, STRONG.patch(context.name)), figures].into()
}

pub fn measure_details(view: &View, measure: Measure, width: usize) -> Vec<Line<'static>> {
    let Some(report) = report(view.diagnosis(), measure) else { return Vec::new() };
    let excluded = report
        .excluded
        .iter()
        .map(|(reason, count)| format!("{count} {}", reason.replace('_', " ")))
        .collect::<Vec<_>>()
        .join(", ");
    let remark = report
        .missing
        .map(|missing| format!("Needs {missing}."))
        .or((!excluded.is_empty()).then(|| format!("Not counted: {excluded}.")));
    [report.definition].into_iter().chain(remark).flat_map(|sentence| paragraph(&sentence, width, FAINT)).collect()
}

pub fn sample_entry(context: EntryContext, measure: Measure, gap: Span) -> Line<'static> {
    let (view, entry) = (context.view, Entry::Sample(measure, gap));
    let shown = if view.selected() == entry { view.window() } else { entry.window(view.diagnosis()).0 };
    let bar = "▂".repeat(((shown.len_ms() / BAR_MS) as usize).clamp(1, 16));
    let status =
        marks::status(view.diagnosis(), Markable::Sample(measure, gap), GOOD).unwrap_or(text("as measured", FAINT));
    let status = if shown == entry.window(view.diagnosis()).0 { status } else { text("moved; y saves", FAINT) };
    vec![
        text("  ", PLAIN),
        context.time(shown.start),
        text(format!("{:>5} ms", shown.len_ms()), context.name),
        text(" ", PLAIN),
        cell(bar, 17, NOTE),
        status,
    ]
    .into()
}
