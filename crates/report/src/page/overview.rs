//! How many calls went: a few large figures, the outcomes, and a table of the groups that `--by` makes.

use std::path::{Path, PathBuf};

use earwitness_analysis::evidence::service::Outcome;
use earwitness_model::text::{capitalised, count, duration, word};
use jiff::civil::Date;
use maud::{Markup, html};

use super::words::safe;
use super::{paths, pictures};
use crate::problems::Problems;
use crate::stats::chance::Share;
use crate::stats::grouping::{DAY, FOLDER, WEEK};
use crate::stats::overview::Overview;

/// Each figure that the calls give. One that they do not give is never shown as a zero.
pub fn figures(overview: &Overview) -> Markup {
    let done = overview.share_of(Outcome::Done);
    let known = if overview.outcomes.count(Outcome::Unknown) > 0 { " with a known outcome" } else { "" };
    let failed = |name: &str, share: Share| {
        html! { @if share.of > 0 { (figure(name, &share.percent(), &format!("{} of {}", share.count, share.of))) } }
    };
    html! {
        div.figures {
            @if done.of > 0 {
                (figure("Requests done", &done.percent(), &format!("{} of {}{known}", done.count, done.of)))
            } @else {
                (figure("Requests done", "Not known", "No request has a known outcome"))
            }
            (faults(overview))
            @if let Some(waits) = &overview.waits {
                @let slowest = waits.p95_ms.map(|ms| format!("1 in 20 is over {}", duration(ms)));
                (figure("Usual wait for a reply", &duration(waits.median_ms), &slowest.unwrap_or_default()))
            }
            (failed("Failed transfers", overview.failed_transfers))
            (failed("Failed tool calls", overview.failed_tool_calls))
        }
    }
}

fn faults(overview: &Overview) -> Markup {
    const NAME: &str = "Calls with a fault";
    let unproven = format!("{} could not be fully checked", count(overview.unproven, "call"));
    match (overview.fault_share(), overview.unproven) {
        (None, _) => figure(NAME, "Not known", &unproven),
        (Some(share), 0) => figure(NAME, &share.percent(), &format!("{} of {}", share.count, share.of)),
        (Some(share), _) => figure(NAME, &share.percent(), &format!("{} of {}; {unproven}", share.count, share.of)),
    }
}

fn figure(name: &str, value: &str, detail: &str) -> Markup {
    html! { div.figure { span.label { (name) } " " b { (value) } " " span.note { (detail) } } }
}

/// One bar of all the calls, divided by what came of them.
pub fn outcomes(overview: &Overview) -> Markup {
    html! {
        div.outcomes aria-hidden="true" {
            @for (outcome, calls) in overview.outcomes.counts() { i class=(word(&outcome)) style={ "flex:" (calls) } {} }
        }
        ul.legend aria-label="What came of the calls" {
            @for (outcome, calls) in overview.outcomes.counts() { li { i class=(word(&outcome)) {} b { (calls) } " " (outcome.words()) } }
        }
    }
}

/// On a phone each row becomes a block, whose cells carry their own headings.
pub fn groups(found: &Problems) -> Markup {
    let Some(table) = found.table_of_groups() else { return html! {} };
    html! {
        h2 { (safe(&table.title)) }
        table.groups {
            thead { tr { @for heading in &table.header { th { (safe(&capitalised(heading))) } } } }
            tbody {
                @for row in &table.rows {
                    tr {
                        @for (column, (heading, cell)) in table.header.iter().zip(row).enumerate() {
                            @let heading = safe(&capitalised(heading));
                            @if column == 0 {
                                th scope="row" data-heading=(heading) { (safe(&group_name(found, cell))) }
                            } @else {
                                td data-heading=(heading) { (cell) }
                            }
                        }
                    }
                }
            }
        }
    }
}

/// A day as people write it, and a folder without what lies above all the folders.
pub fn group_name(found: &Problems, value: &str) -> String {
    match found.by.as_deref() {
        Some(DAY | WEEK) => value.parse::<Date>().map_or_else(|_| value.to_owned(), pictures::day),
        Some(FOLDER) => {
            let folders: Vec<PathBuf> = found.groups.keys().map(PathBuf::from).collect();
            paths::among(&folders, Path::new(value))
        }
        _ => value.to_owned(),
    }
}
