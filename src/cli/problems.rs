//! `earwitness problems`.

use earwitness_report::problems::{Problems, write};
use earwitness_report::stats::grouping;

use super::inputs::Inputs;
use super::setup::Setup;
use super::{DocumentFormat, Outcome, Stdout, digests};

#[derive(clap::Args)]
pub struct Args {
    /// Also give the figures for each value of this label, or for each folder, day or week
    #[arg(long, value_name = "LABEL")]
    by: Option<String>,
    /// Describe this many of the worst problems; all are listed
    #[arg(long, value_name = "N", default_value_t = 5)]
    top: usize,
    /// How to print them
    #[arg(long, value_enum, default_value_t)]
    format: DocumentFormat,
    #[command(flatten)]
    inputs: Inputs,
}

pub fn run(args: &Args, out: &mut Stdout) -> Outcome {
    let (calls, digests::Ended { exit, unread_files }) = digests::read(Setup::of(&args.inputs)?, &args.inputs)?;
    if calls.is_empty() {
        return Ok(exit);
    }
    if let Some(label) = &args.by {
        let known = calls.iter().flat_map(|call| call.labels.keys());
        grouping::require_known(label, known).map_err(|cause| args.inputs.about_paths(cause))?;
    }
    let mut problems = Problems::of(&calls.iter().collect::<Vec<_>>(), args.by.as_deref());
    problems.overview.unread_files = unread_files;
    match args.format {
        DocumentFormat::Text => write::text(out, &problems, args.top)?,
        DocumentFormat::Markdown => write::markdown(out, &problems, args.top)?,
        DocumentFormat::Json => earwitness_model::output::write_json(out, &problems)?,
    }
    Ok(exit)
}
