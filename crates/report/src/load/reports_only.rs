//! Reads paths that hold nothing but saved reports, without gathering each call's evidence again.
//!
//! It gives up at anything that could change a report, such as a recording, a mark or a new rule, and at anything that
//! it cannot read. The usual way through [`Diagnoser::diagnose`] then gives the answer or the error.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use earwitness_analysis::marks::SUFFIX as MARKS_SUFFIX;
use earwitness_import::timeline::{FILE_NAME, SCHEMA};
use earwitness_model::files::{folder_of, has_extension};
use earwitness_model::text::word;
use rayon::prelude::*;

use super::{Diagnoser, saved};
use crate::report::Report;
use crate::stats::grouping::started_at;

/// A file with a report on each line is parsed this many lines at a time.
const LINES_AT_ONCE: usize = 128;
/// No report of a call is this long, so a file or a line that is must be something else.
const MOST_BYTES: u64 = 256 << 20;

/// What `keep` makes of each report that the selection takes.
pub fn read<T: Send>(paths: &[PathBuf], diagnoser: &Diagnoser, keep: impl Fn(&Report) -> T + Sync) -> Option<Vec<T>> {
    if diagnoser.config.review.marks_dir.as_ref().is_some_and(|marks| marks.exists()) {
        return None;
    }
    let mut files = Vec::new();
    for path in paths {
        let path = path.canonicalize().ok()?;
        if path.is_dir() { list(&path, &mut files) } else { list_named(path, &mut files) }?;
    }
    files.sort();
    files.dedup();
    let of_file = |file: &PathBuf| read_file(file, diagnoser, &keep);
    let kept: Vec<Vec<T>> = files.par_iter().map(of_file).collect::<Option<_>>()?;
    Some(kept.into_iter().flatten().collect())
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

/// A recording or marks beside a named report may be its own.
fn list_named(file: PathBuf, files: &mut Vec<PathBuf>) -> Option<()> {
    let is_known_folder = files.last().is_some_and(|last| folder_of(last) == folder_of(&file));
    let may_change_it =
        |path: PathBuf| earwitness_audio::has_audio_extension(&path) || path.to_string_lossy().ends_with(MARKS_SUFFIX);
    let is_alone = || Some(!fs::read_dir(folder_of(&file)).ok()?.flatten().any(|entry| may_change_it(entry.path())));
    (file.is_file() && (is_known_folder || is_alone()?)).then(|| files.push(file))
}

fn read_file<T: Send>(file: &Path, diagnoser: &Diagnoser, keep: &(impl Fn(&Report) -> T + Sync)) -> Option<Vec<T>> {
    let rules = diagnoser.rule_book.rules_in(folder_of(file)).ok()?;
    let parse = |json: &String| {
        let mut report: Report = serde_json::from_str(json).ok()?;
        let knows_the_rules = rules.iter().all(|rule| report.summary.rules.contains_key(&rule.id));
        (report.schema == SCHEMA && report.secrets_hidden && knows_the_rules && has_the_severities(&report, diagnoser))
            .then_some(())?;
        let newer = saved::newer_checks(&report.summary);
        report.summary.not_checked.extend(newer);
        report.settings.extend(diagnoser.config.changed());
        Some(diagnoser.selection.takes_call_with(started_at(&report), &report.labels).then(|| keep(&report)))
    };
    let mut reader = BufReader::new(File::open(file).ok()?);
    let mut kept = Vec::new();
    loop {
        let texts = next_texts(&mut reader)?;
        if texts.is_empty() {
            return Some(kept);
        }
        kept.extend(texts.par_iter().map(parse).collect::<Option<Vec<_>>>()?.into_iter().flatten());
    }
}

/// The next reports' JSON: some lines, or all the rest when a report is spread over many. Empty at the end of the file.
fn next_texts(reader: &mut impl BufRead) -> Option<Vec<String>> {
    let mut texts = Vec::new();
    while texts.len() < LINES_AT_ONCE {
        let mut text = String::new();
        if reader.by_ref().take(MOST_BYTES).read_line(&mut text).ok()? == 0 {
            break;
        }
        if text.trim() == "{" {
            reader.by_ref().take(MOST_BYTES).read_to_string(&mut text).ok()?;
        }
        texts.extend((!text.trim().is_empty()).then_some(text));
    }
    Some(texts)
}

fn has_the_severities(report: &Report, diagnoser: &Diagnoser) -> bool {
    let is_applied =
        |(code, level)| report.settings.get(&format!("severities.{code}")).is_some_and(|it| *it == word(level));
    diagnoser.config.severities.iter().all(is_applied)
}
