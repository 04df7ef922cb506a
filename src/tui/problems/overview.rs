//! The top of the problems screen: what came of the requests, what failed, and how long callers waited.

use earwitness_analysis::evidence::service::Outcome;
use earwitness_model::text::duration;
use earwitness_report::stats::chance::Share;
use earwitness_report::stats::overview::{KNOWN, Overview, WaitFigures};
use earwitness_report::stats::picture::BINS;
use ratatui::text::{Line, Span};

use crate::tui::theme::{self, ACCENT, FAINT, PLAIN, STRONG, cell, text};

const HEADING_CELLS: usize = 11;
/// Each outcome has a height of its own, so that the bar reads without colour.
const FILLS: [&str; KNOWN.len()] = ["▇", "▄", "▂"];

pub fn lines(overview: &Overview, width: usize) -> Vec<Line<'static>> {
    if overview.calls == 0 {
        return Vec::new();
    }
    let failures = [(overview.failed_transfers, "transfers"), (overview.failed_tool_calls, "tool calls")];
    let failures: Vec<String> = failures.into_iter().filter_map(failed).collect();
    let rows = [
        ("Requests", Some(requests(overview))),
        ("Waits", overview.waits.as_ref().map(waits)),
        ("Failed", (!failures.is_empty()).then(|| vec![text(failures.join(", "), PLAIN)])),
    ];
    let line = |(heading, spans): (&str, Option<Vec<Span<'static>>>)| {
        let mut line = Line::from(cell(format!(" {heading}"), HEADING_CELLS + 2, FAINT));
        // What does not fit is left out whole, and the least needed comes last.
        let mut used = line.width();
        line.extend(spans?.into_iter().take_while(|span| {
            used += span.width();
            used <= width
        }));
        Some(line)
    };
    rows.into_iter().filter_map(line).collect()
}

fn failed((share, what): (Share, &str)) -> Option<String> {
    (share.count > 0).then(|| format!("{} of {} {what}", share.count, share.of))
}

fn requests(overview: &Overview) -> Vec<Span<'static>> {
    let known = overview.share_of(Outcome::Done).of;
    if known == 0 {
        return vec![text(overview.other_outcomes().unwrap_or_default(), PLAIN)];
    }
    let (mut bar, mut words, mut counted) = (Vec::new(), Vec::new(), 0);
    for (outcome, fill) in KNOWN.into_iter().zip(FILLS) {
        let (share, style) = (overview.share_of(outcome), theme::outcome(outcome).style);
        let cells_up_to = |requests: usize| (requests * BINS + known / 2) / known;
        bar.push(text(fill.repeat(cells_up_to(counted + share.count) - cells_up_to(counted)), style));
        counted += share.count;
        words.extend(
            (share.count > 0).then(|| text(format!("  {} {}", share.percent(), outcome.words()), style.patch(STRONG))),
        );
    }
    let unknown = overview.outcomes.count(Outcome::Unknown);
    words.push(text(format!("  of {known}"), FAINT));
    words.extend((unknown > 0).then(|| text(format!(", and {unknown} unknown"), FAINT)));
    [bar, words].concat()
}

fn waits(waits: &WaitFigures) -> Vec<Span<'static>> {
    let slowest = waits.p95_ms.map(|ms| text(format!("  1 in 20 over {}", duration(ms)), PLAIN));
    let usual = text(format!("  usually {}", duration(waits.median_ms)), STRONG);
    [text(waits.histogram.bars(), ACCENT), usual]
        .into_iter()
        .chain(slowest)
        .chain([text("  (drawn from 0 to 10 s)", FAINT)])
        .collect()
}
