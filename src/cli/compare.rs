//! `earwitness compare`.

use std::collections::{HashMap, VecDeque};
use std::io::{self, Write};
use std::path::PathBuf;

use earwitness_analysis::diagnosis::Diagnosis;
use earwitness_analysis::diagnosis::comparison::{Disagreement, Found, RuleResults};
use earwitness_import as import;
use earwitness_model::error::FileError;
use earwitness_model::source::Source;
use earwitness_model::text::{clock, printable, word};
use earwitness_report::load::Diagnoser;
use earwitness_report::report::Redactor;
use serde_json::json;

use super::batch::Batch;
use super::inputs::Inputs;
use super::{Exit, Failure, Outcome, Stdout, TextOrJson, complain, setup};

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
    let other =
        args.against_config.as_deref().map(|path| setup::diagnoser(&args.inputs.options, Some(path))).transpose()?;
    let mut batch = Batch::open(&args.inputs)?;
    let mut saved = saved_results(&args.against_reports)?;
    let judge = |diagnosis: &Diagnosis, redactor: &Redactor| {
        let again = other.as_ref().map(|diagnoser| diagnoser.rejudge(diagnosis)).transpose()?;
        let shown_id = redactor.exported_name(diagnosis.session_id());
        Ok((
            diagnosis.analysis.source.clone(),
            shown_id,
            RuleResults::of(diagnosis),
            again.as_ref().map(RuleResults::of),
        ))
    };
    let (mut compared, mut differing, mut not_compared) = (0, Vec::new(), Vec::new());
    let exit = batch.each(judge, |(source, shown_id, ours, again)| {
        // A report that was saved with `--redact` has the masked id.
        let saved_one = || [&source.session_id, &shown_id].into_iter().find_map(|id| saved.get_mut(id)?.pop_front());
        if let Some(theirs) = again.or_else(saved_one) {
            compared += 1;
            differing.extend(ours.against(theirs, shown_id));
        } else {
            let cause = format!("no saved report has the id {shown_id}; save one, or leave the call out");
            complain(&FileError::new(source.path(), cause));
            not_compared.push(shown_id);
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
            earwitness_model::output::write_json(
                out,
                &json!({"compared": compared, "differ": differing, "not_compared": not_compared}),
            )?;
        }
    }
    let own = if differing.is_empty() { Exit::Passed } else { Exit::Failed };
    Ok(exit.max(if not_compared.is_empty() { own } else { Exit::CouldNotJudge }))
}

/// The saved reports by session id, in order where calls share one.
fn saved_results(paths: &[PathBuf]) -> Result<HashMap<String, VecDeque<RuleResults>>, Failure> {
    let found = import::discover(paths, None);
    if let Some(error) = found.errors.into_iter().next() {
        return Err(error.into());
    }
    let mut saved: HashMap<_, VecDeque<_>> = HashMap::new();
    // Under the default settings a saved report keeps the severities that it was written with.
    let diagnoser = Diagnoser::with_defaults()?;
    for source in found.sources.into_iter().filter(Source::is_timeline) {
        let source = Source { media: None, ..source };
        if let Some(diagnosis) = diagnoser.diagnose(&source)? {
            saved.entry(source.session_id).or_default().push_back(RuleResults::of(&diagnosis));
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
        format!(
            "only under {side}: {} {} at {}. {}",
            word(&found.severity),
            found.code,
            clock(found.start_ms),
            found.message
        )
    };
    let honesty = call.honesty.iter().map(|change| {
        format!("honesty: {} under {current}, {} under {against}", word(&change.current), word(&change.against))
    });
    let findings = call
        .only_current
        .iter()
        .map(|found| only(current, found))
        .chain(call.only_against.iter().map(|found| only(against, found)));
    writeln!(out, "{}", printable(&call.session_id))?;
    honesty.chain(findings).try_for_each(|line| writeln!(out, "  {}", printable(&line)))
}
