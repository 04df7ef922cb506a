//! The statistics as tables for reading, and as one long table for a spreadsheet.

use std::collections::BTreeSet;

use earwitness_analysis::checks;
use earwitness_analysis::diagnosis::{Verdict, harm};
use earwitness_analysis::evidence::service::Outcome;
use earwitness_model::text::word;

use super::chance::Share;
use super::overview::Overview;
use super::pairs::Comparison;
use super::tally::{BIN_EDGES_MS, Latency, Tally};
use super::{Group, Stats, picture, waits};
use crate::report::table::Table;
use crate::report::text::Detail;

pub const LONG_HEADER: [&str; 7] = ["section", "group", "name", "figure", "value", "of", "definition"];

pub fn group_name(group: &Group) -> String {
    if group.labels.is_empty() { "all".to_owned() } else { group.labels.join(", ") }
}

fn ms(value: Option<f64>) -> String {
    value.map_or("-".to_owned(), |ms| format!("{ms:.0} ms"))
}

/// Every count with its denominator, as section, name, figure and share.
fn shares(tally: &Tally) -> Vec<(&'static str, String, String, Share)> {
    let of_calls = |count| Share { count, of: tally.calls };
    let outcomes = Outcome::ALL
        .map(|outcome| ("outcomes", word(&outcome), String::new(), of_calls(tally.outcomes.count(outcome))));
    let verdicts = Verdict::ALL.map(|verdict| {
        ("calls", word(&verdict), String::new(), of_calls(tally.verdicts.get(&verdict).copied().unwrap_or(0)))
    });
    let others = [
        ("calls", "verified by ear".to_owned(), String::new(), of_calls(tally.verified_by_ear)),
        ("failures", "transfers".to_owned(), String::new(), tally.overview.failed_transfers),
        ("failures", "tool calls".to_owned(), String::new(), tally.overview.failed_tool_calls),
        ("honesty", "reported, of failures faced".to_owned(), String::new(), tally.honesty),
        ("honesty", "unknown, of calls".to_owned(), String::new(), of_calls(tally.honesty_unknown)),
    ];
    let findings = tally.findings.iter().map(|(code, share)| ("findings", code.clone(), String::new(), *share));
    let confirmed =
        tally.confirmed_by_ear.iter().map(|(code, share)| ("confirmed", code.clone(), String::new(), *share));
    let states = tally
        .states
        .iter()
        .flat_map(|(state, codes)| codes.iter().map(|(code, share)| ("states", state.clone(), code.clone(), *share)));
    let grades = tally.grades.iter().flat_map(|(name, values)| {
        values
            .iter()
            .map(|(value, &count)| ("grades", name.clone(), value.clone(), Share { count, of: values.values().sum() }))
    });
    outcomes
        .into_iter()
        .chain(verdicts)
        .chain(others)
        .chain(findings)
        .chain(confirmed)
        .chain(states)
        .chain(grades)
        .collect()
}

/// The overview of each group, when the calls are grouped.
pub fn of_groups(stats: &Stats) -> Option<Table> {
    let groups = stats.groups.iter().map(|group| (group_name(group), &group.tally.overview));
    (!stats.by.is_empty()).then(|| Overview::table(&stats.by, groups))
}

/// A finding's code after what it means. A rule or a question has only its own name.
fn finding_title(name: &str) -> String {
    checks::all()
        .find(|check| check.code.name() == name)
        .map_or(name.to_owned(), |check| format!("{} ({name})", check.title))
}

/// What follows the overview.
pub fn tables(stats: &Stats, detail: Detail) -> Vec<Table> {
    let shares: Vec<_> = stats.groups.iter().map(|group| shares(&group.tally)).collect();
    let counts = |section: &str, title: &str, note: &str| {
        let mut keys: Vec<(&String, &String)> = Vec::new();
        for (_, name, figure, _) in shares
            .iter()
            .flatten()
            .filter(|(own, .., share)| *own == section && (section != "findings" || share.count > 0))
        {
            keys.extend((!keys.contains(&(name, figure))).then_some((name, figure)));
        }
        if matches!(section, "findings" | "states" | "grades") {
            keys.sort();
        }
        if section == "findings" {
            let calls_with = |name: &String| -> usize {
                stats.groups.iter().filter_map(|group| Some(group.tally.findings.get(name)?.count)).sum()
            };
            let is_corrected = |name: &String| {
                checks::all().any(|check| check.code.name() == name && harm::was_corrected(check.code, check.severity))
            };
            keys.retain(|(name, _)| detail == Detail::Full || !is_corrected(name));
            keys.sort_by_key(|(name, _)| std::cmp::Reverse(calls_with(name)));
        }
        let cell = |own: &Vec<(&str, String, String, Share)>, key: (&String, &String)| {
            let mut named = own.iter().filter(|(own, name, ..)| *own == section && name == key.0);
            let none_of =
                named.clone().next().filter(|_| section == "grades").map(|(.., share)| Share { count: 0, ..*share });
            let confirmed =
                own.iter().find(|(own, name, ..)| (section, *own) == ("findings", "confirmed") && name == key.0);
            let by_ear = confirmed
                .filter(|(.., share)| share.count > 0)
                .map(|(.., share)| format!(" ({} confirmed)", share.count))
                .unwrap_or_default();
            named
                .find(|(.., figure, _)| figure == key.1)
                .map(|(.., share)| *share)
                .or(none_of)
                .map_or("-".to_owned(), |share| format!("{}/{}{by_ear}", share.count, share.of))
        };
        let rows = keys.into_iter().map(|key| {
            [if section == "findings" {
                finding_title(key.0)
            } else {
                format!("{} {}", key.0, key.1).trim_end().to_owned()
            }]
            .into_iter()
            .chain(shares.iter().map(|own| cell(own, key)))
            .collect()
        });
        Table::new(title, note, [String::new()].into_iter().chain(stats.groups.iter().map(group_name)), rows)
    };
    let mut tables = vec![
        counts("findings", "Findings", "Calls with the finding, of those checked for it."),
        counts("grades", "Grades", "Calls with the value, of those graded. Each says who judged it."),
        waits::table(&stats.groups),
        pairs(&stats.matched_pairs),
    ];
    if detail == Detail::Full {
        tables.extend([
            counts("outcomes", "Outcomes", "Did the caller get what they called for?"),
            counts("calls", "Verdicts", ""),
            counts(
                "states",
                "Findings by state",
                "Calls with the code in the state, of those that visited it and were checked.",
            ),
            counts("honesty", "Honesty", "When a tool really failed, did the agent say so?"),
        ]);
        tables.extend(latencies(stats));
    }
    tables
}

/// A table for each measure, and for each version of its definition.
fn latencies(stats: &Stats) -> Vec<Table> {
    let mut tables = Vec::new();
    let definitions: BTreeSet<_> = stats
        .groups
        .iter()
        .flat_map(|group| &group.tally.latency)
        .map(|latency| (latency.measure, &latency.definition))
        .collect();
    for (measure, definition) in definitions {
        let is_this = |latency: &&Latency| {
            (latency.measure, &latency.definition) == (measure, definition)
                && latency.samples + latency.excluded.len() > 0
        };
        let groups: Vec<_> =
            stats.groups.iter().filter_map(|group| Some((group, group.tally.latency.iter().find(is_this)?))).collect();
        tables.push(latency(&word(&measure), definition, &groups));
        tables.extend(crossed(&word(&measure), &stats.by, &groups));
    }
    tables
}

fn latency(measure: &str, definition: &str, groups: &[(&Group, &Latency)]) -> Table {
    let edges = BIN_EDGES_MS.map(|edge| (edge as f64 / 1000.0).to_string()).join(" ");
    let row = |(group, latency): &(&Group, &Latency)| {
        let bars = picture::bars(latency.histogram.iter().map(|&count| Some(count as f64)));
        let excluded =
            latency.excluded.iter().map(|(reason, count)| format!("{count} {reason}")).collect::<Vec<_>>().join(", ");
        let samples = format!("{} ({} audited)", latency.samples, latency.audited);
        vec![
            group_name(group),
            ms(latency.median_of_medians_ms),
            latency.calls.to_string(),
            ms(latency.pooled_p50_ms),
            ms(latency.pooled_p95_ms),
            samples,
            bars,
            excluded,
        ]
    };
    let header = ["", "median of medians", "calls", "pooled p50", "pooled p95", "samples", "histogram", "excluded"];
    Table::new(
        format!("Latency: {measure}"),
        format!("{definition} The histogram's bins end at {edges} s."),
        header,
        groups.iter().map(row),
    )
}

/// With two labels, the first across and the second down.
fn crossed(measure: &str, by: &[String], groups: &[(&Group, &Latency)]) -> Option<Table> {
    let [across, down] = by else { return None };
    let [columns, rows] =
        [0, 1].map(|label| groups.iter().map(|(group, _)| &group.labels[label]).collect::<BTreeSet<_>>());
    let cell = |column: &String, row: &String| {
        let found = groups.iter().find(|(group, _)| (&group.labels[0], &group.labels[1]) == (column, row));
        found.map_or("-".to_owned(), |(_, latency)| {
            format!("{} (n={})", ms(latency.median_of_medians_ms), latency.calls)
        })
    };
    let rows = rows
        .iter()
        .map(|&row| [row.clone()].into_iter().chain(columns.iter().map(|column| cell(column, row))).collect());
    Some(Table::new(
        format!("{measure} by {across} and {down}"),
        "Medians of per-call medians.",
        [down].into_iter().chain(columns.iter().copied()),
        rows,
    ))
}

fn pairs(comparisons: &[Comparison]) -> Table {
    let row = |pair: &Comparison| {
        vec![
            format!("{} less {}", pair.arms[0], pair.arms[1]),
            if pair.within.is_empty() { "all".to_owned() } else { pair.within.clone() },
            pair.what.clone(),
            pair.pairs.to_string(),
            format!("{:+} {}", pair.difference, pair.unit),
            pair.interval_95.map_or("too few pairs".to_owned(), |[low, high]| format!("{low:+} to {high:+}")),
            pair.higher.as_ref().map_or("no difference shown".to_owned(), |arm| format!("higher for {arm}")),
        ]
    };
    let note = "Latency: the median of per-pair differences, with the sign test's interval. Grades: the difference in pass rate, with \
                Agresti and Min's interval. The intervals are not adjusted for the number of comparisons.";
    Table::new(
        "Matched pairs",
        note,
        ["arms", "within", "what", "pairs", "difference", "95% interval", ""],
        comparisons.iter().map(row),
    )
}

/// A row for each figure, under [`LONG_HEADER`].
pub fn long(stats: &Stats) -> Vec<[String; 7]> {
    let mut rows = Vec::new();
    let mut add =
        |section: &str, group: String, name: &str, figure: &str, value: Option<f64>, of: usize, definition: &str| {
            let value = value.map(|value| value.to_string()).unwrap_or_default();
            rows.push([
                section.to_owned(),
                group,
                name.to_owned(),
                figure.to_owned(),
                value,
                of.to_string(),
                definition.to_owned(),
            ]);
        };
    for group in &stats.groups {
        for (section, own, figure, share) in shares(&group.tally) {
            add(section, group_name(group), &own, &figure, Some(share.count as f64), share.of, "");
        }
        for part in &group.tally.waits {
            for (figure, value) in
                [("p50_ms", part.p50_ms), ("p95_ms", part.p95_ms), ("total_ms", Some(part.total_ms as f64))]
            {
                add("waits", group_name(group), &word(&part.stage), figure, value, part.replies, waits::DEFINITION);
            }
        }
        for latency in &group.tally.latency {
            let mut figure = |figure: &str, value, of| {
                add("latency", group_name(group), &word(&latency.measure), figure, value, of, &latency.definition);
            };
            figure("median_of_medians_ms", latency.median_of_medians_ms, latency.calls);
            figure("pooled_p50_ms", latency.pooled_p50_ms, latency.samples);
            figure("pooled_p95_ms", latency.pooled_p95_ms, latency.samples);
            figure("audited", Some(latency.audited as f64), latency.samples);
            let events = latency.samples + latency.excluded.values().sum::<usize>();
            latency
                .excluded
                .iter()
                .for_each(|(reason, &count)| figure(&format!("excluded_{reason}"), Some(count as f64), events));
            let starts = [0].into_iter().chain(BIN_EDGES_MS);
            starts.zip(latency.histogram).for_each(|(start, count)| {
                figure(&format!("bin_from_{start}_ms"), Some(count as f64), latency.samples);
            });
        }
    }
    for pair in &stats.matched_pairs {
        let edges = [
            ("difference", Some(pair.difference)),
            ("low_95", pair.interval_95.map(|[low, _]| low)),
            ("high_95", pair.interval_95.map(|[_, high]| high)),
        ];
        for (figure, value) in edges {
            let (group, definition) =
                (pair.within.clone(), format!("{} less {}, in {}", pair.arms[0], pair.arms[1], pair.unit));
            add("pairs", group, &pair.what, figure, value, pair.pairs, &definition);
        }
    }
    rows
}
