//! `earwitness explain`.

use std::io::Write;

use earwitness_analysis::checks::{self, Check, Code};
use earwitness_model::text::{table, word, wrap};

use super::{Exit, Outcome, Stdout};

const WIDTH: usize = 96;

#[derive(clap::Args)]
pub struct Args {
    /// The finding's code [default: list them all]
    code: Option<Code>,
}

pub fn run(args: &Args, out: &mut Stdout) -> Outcome {
    if let Some(check) = args.code.map(checks::of) {
        writeln!(out, "{} ({}; owner: {})", check.code, word(&check.severity), check.owner)?;
        for (heading, text) in check.explanation() {
            writeln!(out, "\n{heading}")?;
            wrap(text, WIDTH).iter().try_for_each(|line| writeln!(out, "  {line}"))?;
        }
        return Ok(Exit::Passed);
    }
    for (question, checks) in checks::GROUPS {
        writeln!(out, "{question}")?;
        let gist = |check: &Check| check.meaning.split_inclusive(". ").next().unwrap_or_default().trim_end().to_owned();
        let rows = checks
            .iter()
            .map(|check| vec![format!("{:<29}", check.code), format!("{:<7}", word(&check.severity)), gist(check)]);
        table(rows).iter().try_for_each(|line| writeln!(out, "  {line}"))?;
        writeln!(out)?;
    }
    writeln!(out, "`earwitness explain CODE` gives one finding's evidence, false alarms and fix.")?;
    Ok(Exit::Passed)
}
