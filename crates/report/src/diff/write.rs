//! A comparison as text, and as Markdown for a pull request.

use std::io::{self, Write};

use earwitness_model::text::{count, printable, wrap};

use super::{Change, Diff, Median, Sides, Verdict};
use crate::report::markdown::escape;
use crate::report::table::{self, Table};
use crate::stats::chance::Share;
use crate::stats::outcomes::Outcomes;

const WIDTH: usize = 110;
/// The headline names this many changes, and counts the rest.
const NAMED: usize = 3;
const UNCLEAR_ROWS: usize = 10;
const METHOD: &str = "Each interval is for its row alone. A verdict also allows for the number of rows, so that chance \
    alone gives a \"better\" or a \"worse\" in at most 3 comparisons in 100.";

pub fn text(out: &mut dyn Write, diff: &Diff) -> io::Result<()> {
    for sentence in [headline(diff)].into_iter().chain(notes(diff)) {
        wrap(&sentence, WIDTH).iter().try_for_each(|line| writeln!(out, "{}", printable(line)))?;
    }
    writeln!(out)?;
    table::write_all(out, &tables(diff), Table::write_text)?;
    writeln!(out, "\n{}", wrap(METHOD, WIDTH).join("\n"))
}

pub fn markdown(out: &mut dyn Write, diff: &Diff) -> io::Result<()> {
    writeln!(out, "**{}**\n", escape(&headline(diff)))?;
    notes(diff).iter().try_for_each(|note| writeln!(out, "- {}", escape(note)))?;
    writeln!(out)?;
    table::write_all(out, &tables(diff), Table::write_markdown)?;
    writeln!(out, "\n{METHOD}")
}

fn headline(diff: &Diff) -> String {
    let named = |lead: &str, is_meant: fn(Verdict) -> bool| {
        let names: Vec<&str> =
            diff.verdicts().filter(|(_, verdict)| is_meant(*verdict)).map(|(name, _)| name).collect();
        let more = if names.len() > NAMED { format!("; and {} more", names.len() - NAMED) } else { String::new() };
        (!names.is_empty()).then(|| format!("{lead}: {}{more}.", names[..names.len().min(NAMED)].join("; ")))
    };
    match diff.verdict {
        Verdict::TooFewCalls => "Too few calls to tell: only a very large change would show, and none did.".to_owned(),
        Verdict::NoClearChange => "No clear change.".to_owned(),
        _ => {
            let changes = [named("Worse", Verdict::is_worse), named("Better", Verdict::is_better)];
            changes.into_iter().flatten().collect::<Vec<_>>().join(" ")
        }
    }
}

fn notes(diff: &Diff) -> Vec<String> {
    let (names, calls) = (&diff.names, diff.calls.map(|calls| count(calls, "call")));
    let mut notes =
        vec![format!("Before: {}, {}. After: {}, {}.", names.before, calls.before, names.after, calls.after)];
    let outcomes = diff.outcomes.each().map(Outcomes::in_words);
    notes.push(format!("Outcomes before: {}. After: {}.", outcomes.before, outcomes.after));
    if let Some(paired) = diff.paired {
        let unpaired = match paired.unpaired {
            Sides { before: 0, after: 0 } => String::new(),
            Sides { before: 0, after: left_out } | Sides { before: left_out, after: 0 } => {
                format!(" Left out for want of a counterpart: {}.", count(left_out, "call"))
            }
            Sides { before, after } => format!(" The other {before} and {after} calls are compared as two groups."),
        };
        notes.push(format!("Paired by {}: {}.{unpaired}", paired.by, count(paired.scenarios, "scenario")));
    }
    if diff.leaves_out_the_judge {
        notes.push(
            "What only a model found is left out, since one model has not judged every call on both sides.".to_owned(),
        );
    }
    for (side, settings) in [("before", &diff.settings_only.before), ("after", &diff.settings_only.after)] {
        if !settings.is_empty() {
            notes.push(format!("Only the calls {side} were judged with {}.", settings.join(", ")));
        }
    }
    notes
}

fn tables(diff: &Diff) -> [Table; 4] {
    [
        table_of("Problems", "Calls with the problem, of those checked for it.", &diff.problems, rate_row),
        table_of("Rules", "Calls that broke the rule, of those to which it applied.", &diff.rules, rate_row),
        table_of("Grades", "Calls that failed, of those graded.", &diff.grades, rate_row),
        table_of("Latency", "The median of the calls' own figures.", &diff.latency, time_row),
    ]
}

/// Every clear change, then the first few of the others.
fn table_of<T>(title: &str, note: &str, changes: &[Change<T>], row: fn(&Change<T>) -> Vec<String>) -> Table {
    let (clear, unclear): (Vec<_>, Vec<_>) =
        changes.iter().partition(|it| it.verdict.is_worse() || it.verdict.is_better());
    let note = match unclear.len().saturating_sub(UNCLEAR_ROWS) {
        0 => note.to_owned(),
        hidden => format!("{note} Not shown: {} with no clear change.", count(hidden, "more row")),
    };
    let rows = clear.into_iter().chain(unclear.into_iter().take(UNCLEAR_ROWS)).map(row);
    Table::new(title, note, ["", "before", "after", "change", "95% interval", ""], rows)
}

fn rate_row(change: &Change<Share>) -> Vec<String> {
    let figure = |share: &Share| match share.of {
        0 => "-".to_owned(),
        of => format!("{}/{of} ({})", share.count, share.percent()),
    };
    let Sides { before, after } = change.figures;
    let seen = match (change.verdict, before.count, after.count) {
        (Verdict::TooFewCalls | Verdict::NoClearChange, 0, 1..) => "; seen only after",
        (Verdict::TooFewCalls | Verdict::NoClearChange, 1.., 0) => "; seen only before",
        _ => "",
    };
    row(change, change.figures.each().map(figure), "points", seen)
}

fn time_row(change: &Change<Median>) -> Vec<String> {
    let figure =
        |it: &Median| it.median_ms.map_or("-".to_owned(), |ms| format!("{ms} ms ({})", count(it.calls, "call")));
    row(change, change.figures.each().map(figure), "ms", "")
}

fn row<T>(change: &Change<T>, figures: Sides<String>, unit: &str, remark: &str) -> Vec<String> {
    let signed = |value: f64| if value.round() == 0.0 { "0".to_owned() } else { format!("{:+}", value.round()) };
    vec![
        change.name.clone(),
        figures.before,
        figures.after,
        change.change.map_or("-".to_owned(), |value| format!("{} {unit}", signed(value))),
        change.interval_95.map_or("-".to_owned(), |[low, high]| format!("{} to {}", signed(low), signed(high))),
        format!("{}{remark}", change.verdict.words()),
    ]
}
