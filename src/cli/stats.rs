//! `earwitness stats`.

use std::io::Write;

use earwitness_report::report::text::Detail;
use earwitness_report::report::{Report, csv};
use earwitness_report::stats::{Collector, overview, tables};

use super::inputs::Inputs;
use super::setup::Setup;
use super::{Outcome, Stdout, TableFormat, digests};

#[derive(clap::Args)]
pub struct Args {
    /// Group calls by these labels, such as provider,language, or by folder, day, week or outcome; matched pairs are compared across them
    #[arg(long, value_name = "LABEL", value_delimiter = ',')]
    by: Vec<String>,
    /// Also give the verdicts, the findings by state, and each latency measure with its definition
    #[arg(long)]
    full: bool,
    /// How to print them
    #[arg(long, value_enum, default_value_t)]
    format: TableFormat,
    #[command(flatten)]
    inputs: Inputs,
}

pub fn run(args: &Args, out: &mut Stdout) -> Outcome {
    let add = |collector: &mut Collector, report: Report| collector.add(&report);
    let (collector, digests::Ended { exit, unread_files }) =
        digests::fold(Setup::of(&args.inputs)?, &args.inputs, || Collector::new(&args.by), |report| report, add)?;
    let mut stats = collector.finish().map_err(|cause| args.inputs.about_paths(cause))?;
    stats.overview.unread_files = unread_files;
    let detail = if args.full { Detail::Full } else { Detail::Answer };
    let rest = || tables::tables(&stats, detail).into_iter().filter(|table| !table.rows.is_empty());
    match args.format {
        _ if stats.groups.is_empty() => {}
        TableFormat::Text => {
            overview::write::text(out, &stats.overview, tables::of_groups(&stats))?;
            rest().try_for_each(|table| writeln!(out).and_then(|()| table.write_text(out)))?;
            overview::write::not_checked_as_text(out, &stats.overview)?;
        }
        TableFormat::Markdown => {
            overview::write::markdown(out, &stats.overview, tables::of_groups(&stats))?;
            rest().try_for_each(|table| writeln!(out).and_then(|()| table.write_markdown(out)))?;
            overview::write::not_checked_as_markdown(out, &stats.overview)?;
        }
        TableFormat::Json => earwitness_model::output::write_json(out, &stats)?,
        TableFormat::Csv => {
            csv::row(out, tables::LONG_HEADER)?;
            tables::long(&stats).iter().try_for_each(|row| csv::row(out, row))?;
        }
    }
    Ok(exit)
}
