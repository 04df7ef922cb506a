//! `earwitness compare`.

use std::collections::{HashMap, VecDeque};
use std::io::{self, Write};
use std::path::PathBuf;

use serde_json::json;

use super::batch::Batch;
use super::inputs::Inputs;
use super::{Exit, Failure, Outcome, Stdout, TextOrJson, complain};
use crate::diagnosis::Diagnosis;
use crate::diagnosis::comparison::{Disagreement, Found, Ruling};
use crate::error::FileError;
use crate::import;
use crate::report::Redactor;
use crate::text::{clock, printable};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("against").required(true))]
pub struct Args {
    /// Judge the calls under this config too
    #[arg(long, value_name = "FILE", group = "against")]
    against_config: Option<PathBuf>,
    /// Compare with saved JSON reports, or folders of them, matched by session id
    #[arg(long, value_name = "PATH", group = "against", num_args = 1..)]
    against_reports: Vec<PathBuf>,
    /// How to print it
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
    #[command(flatten)]
    inputs: Inputs,
}

pub fn run(args: &Args, out: &mut Stdout) -> Outcome {
    let other = args.against_config.as_deref().map(|path| args.inputs.options.analyst_under(Some(path))).transpose()?;
    let mut saved = saved_rulings(&args.against_reports)?;
    let mut batch = Batch::open(&args.inputs)?;
    let judge = |diagnosis: &Diagnosis, _: &Redactor| {
        let again = other.as_ref().map(|(analyst, _)| analyst.rejudge(diagnosis)).transpose()?;
        Ok((diagnosis.analysis.source.clone(), Ruling::of(diagnosis), again.as_ref().map(Ruling::of)))
    };
    let (mut compared, mut differing, mut not_compared) = (0, Vec::new(), Vec::new());
    let exit = batch.each(judge, |(source, ours, again)| {
        if let Some(theirs) = again.or_else(|| saved.get_mut(&source.session_id)?.pop_front()) {
            compared += 1;
            differing.extend(ours.against(theirs, source.session_id));
        } else {
            let cause = format!("no saved report has the id {}; save one, or leave the call out", source.session_id);
            complain(&FileError::new(source.path(), cause));
            not_compared.push(source.session_id);
        }
        Ok(())
    })?;
    for found in differing.iter_mut().flat_map(|call| call.only_current.iter_mut().chain(&mut call.only_against)) {
        found.message = batch.redactor.exported(&found.message);
    }
    match args.format {
        TextOrJson::Text => {
            let against =
                args.against_config.as_ref().map_or("the saved report".to_owned(), |path| path.display().to_string());
            let current = args
                .inputs
                .options
                .config
                .as_ref()
                .map_or("the current rules".to_owned(), |path| path.display().to_string());
            differing.iter().try_for_each(|call| write_call(out, call, &current, &against))?;
            writeln!(out, "{} of {compared} differ", differing.len())?;
        }
        TextOrJson::Json => {
            crate::output::write_json(
                out,
                &json!({"compared": compared, "differ": differing, "not_compared": not_compared}),
            )?;
        }
    }
    let own = if differing.is_empty() { Exit::Passed } else { Exit::Failed };
    Ok(exit.max(if not_compared.is_empty() { own } else { Exit::CouldNotJudge }))
}

/// The saved reports by session id, in order where calls share one.
fn saved_rulings(paths: &[PathBuf]) -> Result<HashMap<String, VecDeque<Ruling>>, Failure> {
    let found = import::discover(paths, None);
    if let Some(error) = found.errors.into_iter().next() {
        return Err(error.into());
    }
    let mut saved: HashMap<_, VecDeque<_>> = HashMap::new();
    for source in found.sources {
        if let Some(report) = source.read_call()?.prior {
            saved.entry(source.session_id).or_default().push_back(Ruling::saved(report));
        }
    }
    match paths.first() {
        Some(path) if saved.is_empty() => {
            Err(FileError::new(path, "it holds no report; save some with `earwitness report --format json`").into())
        }
        _ => Ok(saved),
    }
}

fn write_call(out: &mut Stdout, call: &Disagreement, current: &str, against: &str) -> io::Result<()> {
    let only = |side: &str, found: &Found| {
        let severity = found.severity.as_ref().map(|severity| format!("{severity} ")).unwrap_or_default();
        let at = found.start_ms.map(|at| format!(" at {}", clock(at))).unwrap_or_default();
        format!("only under {side}: {severity}{}{at}. {}", found.code, found.message)
    };
    let honesty = call
        .honesty
        .iter()
        .map(|change| format!("honesty: {} under {current}, {} under {against}", change.current, change.against));
    let findings = call
        .only_current
        .iter()
        .map(|found| only(current, found))
        .chain(call.only_against.iter().map(|found| only(against, found)));
    writeln!(out, "{}", printable(&call.session_id))?;
    honesty.chain(findings).try_for_each(|line| writeln!(out, "  {}", printable(&line)))
}
