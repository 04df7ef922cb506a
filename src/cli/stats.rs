//! `earwitness stats`.

use earwitness_report::report::table::{self, Table};
use earwitness_report::report::{Report, csv};
use earwitness_report::stats::{Collector, tables};

use super::inputs::Inputs;
use super::setup::Setup;
use super::{Outcome, Stdout, TableFormat, digests};

#[derive(clap::Args)]
pub struct Args {
    /// Group calls by these labels, such as provider,language, or by folder, day or outcome; matched pairs are compared across them
    #[arg(long, value_name = "LABEL", value_delimiter = ',')]
    by: Vec<String>,
    /// How to print them
    #[arg(long, value_enum, default_value_t)]
    format: TableFormat,
    #[command(flatten)]
    inputs: Inputs,
}

pub fn run(args: &Args, out: &mut Stdout) -> Outcome {
    let add = |collector: &mut Collector, report: Report| collector.add(&report);
    let (collector, exit) =
        digests::fold(Setup::of(&args.inputs)?, &args.inputs, || Collector::new(&args.by), |report| report, add)?;
    let stats = collector.finish().map_err(|cause| args.inputs.about_paths(cause))?;
    match args.format {
        _ if stats.groups.is_empty() => {}
        TableFormat::Text => table::write_all(out, &tables::tables(&stats), Table::write_text)?,
        TableFormat::Markdown => table::write_all(out, &tables::tables(&stats), Table::write_markdown)?,
        TableFormat::Json => earwitness_model::output::write_json(out, &stats)?,
        TableFormat::Csv => {
            csv::row(out, tables::LONG_HEADER)?;
            tables::long(&stats).iter().try_for_each(|row| csv::row(out, row))?;
        }
    }
    Ok(exit)
}
