//! `earwitness inspect`: what each file was taken for, what it was paired with, and why.

use std::io::Write;
use std::path::Path;

use earwitness_analysis::diagnosis::Diagnosis;
use earwitness_import::document::Document;
use earwitness_import::{Discovery, homemade, mapping, transcripts};
use earwitness_model::error::Result;
use earwitness_model::left_out::{LeftOut, Part};
use earwitness_model::source::{Media, Source};
use earwitness_model::text::{count, printable, table};
use earwitness_report::report::RecordingReport;
use rayon::prelude::*;

use super::inputs::Inputs;
use super::setup::Setup;
use super::{Exit, Outcome, Stdout};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
}

pub fn run(Args { inputs }: &Args, out: &mut Stdout) -> Outcome {
    let Setup { diagnoser, redactor, finder, .. } = Setup::of(inputs)?;
    let found = finder.discover()?;
    let describe = |source: &Source| describe_call(source, diagnoser.diagnose(source));
    let mut sections: Vec<Vec<String>> = found.sources.par_iter().map(describe).collect();
    sections.push(describe_other_files(&found));
    sections.push(vec![format!("{} found.", count(found.sources.len(), "call"))]);
    sections.push(suggested_mapping(&found));
    sections.retain(|lines| !lines.is_empty());
    for line in sections.join(&String::new()) {
        writeln!(out, "{}", printable(&redactor.exported(&line)))?;
    }
    Ok(Exit::Passed)
}

/// Nothing for a call that the selection leaves out.
fn describe_call(source: &Source, diagnosis: Result<Option<Diagnosis>>) -> Vec<String> {
    let understood = match diagnosis {
        Ok(None) => return Vec::new(),
        Ok(Some(diagnosis)) => {
            let channel = RecordingReport::of(diagnosis.evidence()).map(|recording| recording.agent_in_words());
            let unlisted = diagnosis.evidence().call.left_out.iter().filter(|it| !it.could_matter);
            let parts = unlisted.map(|it| format!("Left out {}: {}.", it.part, it.cause));
            channel.into_iter().chain(diagnosis.notices().cloned()).chain(parts).collect()
        }
        Err(error) => vec![format!("It cannot be judged: {error}")],
    };
    let id =
        if source.name == source.session_id { String::new() } else { format!(" (session id {})", source.session_id) };
    let body = table(file_rows(source)).into_iter().chain(understood).map(|line| format!("  {line}"));
    [format!("{}{id}", source.name)].into_iter().chain(body).collect()
}

fn file_rows(source: &Source) -> Vec<Vec<String>> {
    let row = |path: &Path, taken_for: String| vec![source.shown(path).display().to_string(), taken_for];
    let mut rows = Vec::new();
    match &source.media {
        Some(Media::One(file)) => rows.push(row(&file.path, "recording".into())),
        Some(Media::Two { agent, caller }) => {
            rows.extend([row(&agent.path, "the agent's side".into()), row(&caller.path, "the caller's side".into())]);
        }
        None => {}
    }
    let carriers = source.carrier.iter().flat_map(Media::files);
    rows.extend(carriers.map(|file| row(&file.path, "the carrier's recording".into())));
    if let Some(log) = &source.log {
        let kind = if log.format == homemade::NAME { "transcript".to_owned() } else { format!("log ({})", log.format) };
        let why = source.paired_by.map(|rule| format!(", paired because {}", rule.reason())).unwrap_or_default();
        rows.push(row(&log.path, kind + &why));
    }
    rows.extend(
        source
            .transcript
            .iter()
            .map(|file| row(&file.path, "transcript, for its labels and if the log has no words".into())),
    );
    rows.extend(
        transcripts::beside(source).iter().map(|file| row(&file.path, "words recognised in the recording".into())),
    );
    rows.extend(source.left_out.iter().map(|file| row(&file.path, why_left_out(file))));
    rows
}

fn why_left_out(file: &LeftOut) -> String {
    match &file.part {
        Part::File => format!("left out: {}", file.cause),
        part => format!("left out {part}: {}", file.cause),
    }
}

fn describe_other_files(found: &Discovery) -> Vec<String> {
    let errors = found.errors.iter().map(|error| (&error.path, format!("an error: {}", error.cause)));
    let left_out = found.left_out.iter().map(|file| (&file.path, why_left_out(file)));
    let rows = table(errors.chain(left_out).map(|(path, what)| vec![path.display().to_string(), what]));
    let title = (!rows.is_empty()).then(|| "Other files".to_owned());
    title.into_iter().chain(rows.iter().map(|row| format!("  {row}"))).collect()
}

/// For the first file that holds events which no reader took. Last, so that it can be copied from the end.
fn suggested_mapping(found: &Discovery) -> Vec<String> {
    let left_out = found.sources.iter().flat_map(|source| &source.left_out).chain(&found.left_out);
    let missed = left_out.filter(|file| file.could_matter).map(|file| file.path.as_path());
    let unread = found.errors.iter().map(|error| error.path.as_path()).chain(missed);
    let logs = found.sources.iter().filter_map(|source| source.log.as_ref());
    let read_for_words = logs.filter(|log| log.format == homemade::NAME).map(|log| log.path.as_path());
    let suggestion = |path: &Path| {
        let toml = mapping::suggest(Document::read(path).ok()?.entries())?;
        Some(format!(
            "# A mapping to start from, for {}. Check it, and add it to earwitness.toml.\n{toml}",
            path.display()
        ))
    };
    let first = unread.chain(read_for_words).find_map(suggestion).unwrap_or_default();
    first.lines().map(str::to_owned).collect()
}
