//! `earwitness schema`.

use std::io::Write;

use earwitness_analysis::marks::Mark;
use earwitness_import::native;
use earwitness_report::report::Report;
use schemars::schema_for;
use serde_json::json;

use super::{Exit, Outcome, Stdout};

#[derive(clap::Args)]
pub struct Args {
    /// Which one [default: all three, as one object]
    #[arg(value_enum)]
    of: Option<Kind>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    #[value(alias = "events")]
    Log,
    Report,
    Marks,
}

pub fn run(args: &Args, out: &mut Stdout) -> Outcome {
    let of = |kind| match kind {
        Kind::Log => native::schema().to_value(),
        Kind::Report => schema_for!(Report).to_value(),
        Kind::Marks => schema_for!(Mark).to_value(),
    };
    let schema =
        args.of.map_or_else(|| json!({"log": of(Kind::Log), "report": of(Kind::Report), "marks": of(Kind::Marks)}), of);
    writeln!(out, "{schema:#}")?;
    Ok(Exit::Passed)
}
