//! `earwitness stats`.

use earwitness_report::report::table::{self, Table};
use earwitness_report::report::{Report, csv};
use earwitness_report::stats::{Collector, tables};

use super::batch::Batch;
use super::inputs::Inputs;
use super::{Outcome, Stdout, TableFormat};

#[derive(clap::Args)]
pub struct Args {
    /// Group calls by these labels, such as provider,language, or by folder or day; matched pairs are compared across them
    #[arg(long, value_name = "LABEL", value_delimiter = ',')]
    by: Vec<String>,
    /// How to print them
    #[arg(long, value_enum, default_value_t)]
    format: TableFormat,
    #[command(flatten)]
    inputs: Inputs,
}

pub fn run(args: &Args, out: &mut Stdout) -> Outcome {
    let mut collector = Collector::new(&args.by);
    let add = |report| {
        collector.add(&report);
        Ok(())
    };
    let exit = Batch::open(&args.inputs)?.each(Report::of, add)?;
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
