//! A comparison as text, and as Markdown for a pull request: the answer, what limits it, and the figures that moved.

use std::io::{self, Write};

use earwitness_model::text::{printable, wrap};

use super::sentences::{headline, notes};
use super::{Change, Diff, Figure, Sides};
use crate::report::markdown::escape;
use crate::report::table::{self, Table};

const WIDTH: usize = 80;
const UNCLEAR_ROWS: usize = 5;

pub fn text(out: &mut dyn Write, diff: &Diff) -> io::Result<()> {
    for sentence in [headline(diff)].into_iter().chain(notes(diff)) {
        wrap(&sentence, WIDTH).iter().try_for_each(|line| writeln!(out, "{}", printable(line)))?;
    }
    write_tables(out, diff, Table::write_text)
}

pub fn markdown(out: &mut dyn Write, diff: &Diff) -> io::Result<()> {
    writeln!(out, "**{}**\n", escape(&headline(diff)))?;
    notes(diff).iter().try_for_each(|note| writeln!(out, "- {}", escape(note)))?;
    write_tables(out, diff, Table::write_markdown)
}

fn write_tables(
    out: &mut dyn Write,
    diff: &Diff,
    write: fn(&Table, &mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let tables = [
        table_of("Calls with a problem", &diff.problems),
        table_of("Calls that broke a rule", &diff.rules),
        table_of("Calls that failed a grade", &diff.grades),
        table_of("Median times", &diff.latency),
    ];
    if tables.iter().any(|table| !table.rows.is_empty()) {
        writeln!(out)?;
    }
    table::write_all(out, &tables, write)
}

/// Every clear change, then the largest of the others.
fn table_of<T: Figure>(title: &str, changes: &[Change<T>]) -> Table {
    let (clear, mut unclear): (Vec<_>, Vec<_>) = changes.iter().partition(|it| it.verdict.is_clear());
    unclear.retain(|change| change.has_moved());
    unclear.sort_by(|one, other| other.size().total_cmp(&one.size()));
    let note = match unclear.len().saturating_sub(UNCLEAR_ROWS) {
        0 => String::new(),
        hidden => format!("--format json has {hidden} more, of which none is a clear change."),
    };
    let rows = clear.into_iter().chain(unclear.into_iter().take(UNCLEAR_ROWS)).map(row);
    Table::new(title, note, ["", "before", "after", "change (95% interval)", ""], rows)
}

fn row<T: Figure>(change: &Change<T>) -> Vec<String> {
    let signed = |value: f64| if value.round() == 0.0 { "0".to_owned() } else { format!("{:+}", value.round()) };
    let Sides { before, after } = change.figures.each().map(T::cell);
    let size = change.change.map(|value| format!("{} {}", signed(value), T::UNIT));
    let interval = change.interval_95.map(|[low, high]| format!(" ({} to {})", signed(low), signed(high)));
    let moved = size.unwrap_or_default() + &interval.unwrap_or_default();
    vec![change.name.clone(), before, after, moved, change.verdict.words().to_owned()]
}
