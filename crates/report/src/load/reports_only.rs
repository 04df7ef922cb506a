//! Reads paths that hold nothing but saved reports, without gathering each call's evidence again.
//!
//! It gives up at anything that could change a report, such as a recording, a mark or a new rule, and at anything that
//! it cannot read. The usual way through [`Diagnoser::diagnose`] then gives the answer or the error.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use earwitness_analysis::{marks, opinions};
use earwitness_import::document::Document;
use earwitness_import::timeline::{self, FILE_NAME, SCHEMA};
use earwitness_model::files::{folder_of, has_extension};
use earwitness_model::text::word;
use rayon::prelude::*;

use super::Diagnoser;
use crate::report::{Redactor, Report, SavedForm};
use crate::stats::grouping::started_at;

/// Reports are parsed this many at a time: enough to keep the cores busy, and a few megabytes.
const REPORTS_AT_ONCE: usize = 32;
/// No report of a call is this long, so a file or a line that is must be something else.
const MOST_BYTES: u64 = 256 << 20;

/// Gives each report that the selection takes to `digest` on any core, and the results to `take` in order. Returns how
/// many there were, or `None` on giving up, when what was taken so far must be thrown away.
pub fn each<T: Send>(
    paths: &[PathBuf],
    diagnoser: &Diagnoser,
    redactor: &Redactor,
    digest: impl Fn(Report) -> T + Sync,
    mut take: impl FnMut(T),
) -> Option<usize> {
    // A search reads a diagnosis.
    if !diagnoser.selection.search.is_empty()
        || diagnoser.config.review.marks_dir.as_ref().is_some_and(|marks| marks.exists())
    {
        return None;
    }
    let mut files = Vec::new();
    for path in paths {
        let path = path.canonicalize().ok()?;
        if path.is_dir() { list(&path, &mut files) } else { list_named(path, &mut files) }?;
    }
    files.sort();
    files.dedup();
    let read = |(file, json): &(&PathBuf, String)| {
        let report = as_saved(json, file, diagnoser)?;
        let is_wanted = diagnoser.selection.takes_call_with(started_at(&report), &report.labels);
        if is_wanted { report.redacted(redactor).ok().map(&digest).map(Some) } else { Some(None) }
    };
    let mut texts = files.iter().flat_map(|file| texts_in(file).map(move |json| Some((file, json?))));
    let mut taken = 0;
    loop {
        let some: Vec<_> = texts.by_ref().take(REPORTS_AT_ONCE).collect::<Option<_>>()?;
        if some.is_empty() {
            return Some(taken);
        }
        for digested in some.par_iter().map(read).collect::<Option<Vec<_>>>()?.into_iter().flatten() {
            taken += 1;
            take(digested);
        }
    }
}

fn list(folder: &Path, files: &mut Vec<PathBuf>) -> Option<()> {
    for entry in fs::read_dir(folder).ok()? {
        let entry = entry.ok()?;
        let (path, kind) = (entry.path(), entry.file_type().ok()?);
        if entry.file_name().as_encoded_bytes().starts_with(b".") || is_written_with_reports(&path) {
            continue;
        }
        if kind.is_dir() {
            list(&path, files)?;
        } else if kind.is_file() && has_extension(&path, &["json", "jsonl"]) {
            files.push(path);
        } else {
            return None;
        }
    }
    Some(())
}

/// The Markdown twin of a report, JUnit results and settings.
fn is_written_with_reports(path: &Path) -> bool {
    path.ends_with(Path::new(FILE_NAME).with_extension("md")) || has_extension(path, &["xml", "toml"])
}

/// A recording, marks or a model's answers beside a named report may be its own.
fn list_named(file: PathBuf, files: &mut Vec<PathBuf>) -> Option<()> {
    let is_known_folder = files.last().is_some_and(|last| folder_of(last) == folder_of(&file));
    let may_change_it = |path: PathBuf| {
        earwitness_audio::has_audio_extension(&path)
            || [marks::SUFFIX, opinions::SUFFIX].iter().any(|suffix| path.to_string_lossy().ends_with(suffix))
    };
    let is_alone = || Some(!fs::read_dir(folder_of(&file)).ok()?.flatten().any(|entry| may_change_it(entry.path())));
    (file.is_file() && (is_known_folder || is_alone()?)).then(|| files.push(file))
}

/// `None` unless it is a report that today's rules and severities would leave as it is.
fn as_saved(json: &str, file: &Path, diagnoser: &Diagnoser) -> Option<Report> {
    let rules = diagnoser.rule_book.rules_in(folder_of(file)).ok()?;
    let mut report = serde_json::from_str::<SavedForm>(json).ok()?.upgraded();
    if !report.secrets_hidden {
        report = with_secrets_hidden(json, file)?;
    }
    let knows_the_rules = rules.iter().all(|rule| report.summary.rules.contains_key(&rule.id));
    (report.schema == SCHEMA && knows_the_rules && has_the_severities(&report, diagnoser)).then_some(())?;
    report.settings.extend(diagnoser.config.changed());
    Some(report)
}

/// A report from before secrets were hidden. Only the talk around a secret may show it, so its turns are read as a call's.
fn with_secrets_hidden(json: &str, file: &Path) -> Option<Report> {
    let mut call = timeline::read(&Document::parse(file, json.to_owned()).ok()?).ok()?.pop()?;
    crate::secrets::hide_in_call(&mut call, &mut []);
    Some(Report { secrets_hidden: true, ..Report::from_saved(call.saved_report.as_deref()?).ok()? })
}

/// Each report's JSON: a line, or all the rest when a report is spread over many. An item is `None` where reading failed.
fn texts_in(file: &Path) -> impl Iterator<Item = Option<String>> {
    let mut reader = File::open(file).ok().map(BufReader::new);
    let mut next = move || {
        let (mut text, mut rest) = (String::new(), reader.as_mut()?.take(MOST_BYTES));
        while text.trim().is_empty() && rest.read_line(&mut text).ok()? > 0 {}
        if text.trim() == "{" {
            rest.read_to_string(&mut text).ok()?;
        }
        Some(text)
    };
    std::iter::from_fn(move || Some(next()).filter(|text| text.as_ref().is_none_or(|text| !text.trim().is_empty())))
}

fn has_the_severities(report: &Report, diagnoser: &Diagnoser) -> bool {
    let is_applied =
        |(code, level)| report.settings.get(&format!("severities.{code}")).is_some_and(|it| *it == word(level));
    diagnoser.config.severities.iter().all(is_applied)
}
