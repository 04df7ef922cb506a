//! `earwitness marks`.

use std::io::Write;

use earwitness_report::report::csv;
use earwitness_report::report::table::{self, Table};
use earwitness_report::stats::marks::{HEADER, MarkStats};

use super::batch::Batch;
use super::inputs::Inputs;
use super::{Exit, Outcome, Stdout, TableFormat, complain};

#[derive(clap::Args)]
pub struct Args {
    /// How to print them; csv has the marks alone
    #[arg(long, value_enum, default_value_t)]
    format: TableFormat,
    #[command(flatten)]
    inputs: Inputs,
}

pub fn run(args: &Args, out: &mut Stdout) -> Outcome {
    let mut stats = MarkStats::default();
    let merge = |(own, skipped): (MarkStats, Vec<String>)| {
        for notice in &skipped {
            complain(notice);
        }
        stats.merge(own);
        Ok(())
    };
    let exit = Batch::open(&args.inputs)?
        .each(|diagnosis, redactor| Ok((MarkStats::of(diagnosis, redactor), diagnosis.mark_notices.clone())), merge)?;
    match args.format {
        TableFormat::Text if stats.is_empty() && exit != Exit::Passed => {}
        TableFormat::Text if stats.is_empty() => {
            writeln!(out, "No marks yet. Open the calls, press v, and judge each finding with y, x or i.")?;
        }
        TableFormat::Text => table::write_all(out, &stats.tables(), Table::write_text)?,
        TableFormat::Markdown => table::write_all(out, &stats.tables(), Table::write_markdown)?,
        TableFormat::Json => earwitness_model::output::write_json(out, &stats)?,
        TableFormat::Csv => {
            csv::row(out, HEADER)?;
            stats.rows().try_for_each(|row| csv::row(out, row))?;
        }
    }
    Ok(exit)
}
