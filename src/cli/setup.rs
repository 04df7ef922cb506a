//! Resolves the flags and the settings file, once, into what reads and judges the calls.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use earwitness_analysis::diagnosis::Overrides;
use earwitness_analysis::marks::MarkStore;
use earwitness_analysis::opinions::OpinionStore;
use earwitness_analysis::rules::RuleBook;
use earwitness_analysis::wording::Lexicon;
use earwitness_audio::cache::Cache;
use earwitness_import as import;
use earwitness_import::Readers;
use earwitness_model::config::{Config, FILE_NAME};
use earwitness_model::error::{FileError, Result};
use earwitness_model::text::count;
use earwitness_report::load::{Diagnoser, KnownFolders};
use earwitness_report::report::Redactor;

use super::complain;
use super::finder::Finder;
use super::inputs::{Inputs, Options};

/// Everything in it has been checked, so a mistake in the settings stops the command before any call is read.
pub struct Setup {
    pub diagnoser: Diagnoser,
    pub redactor: Redactor,
    pub finder: Finder,
    /// No flag could change what a saved report says, or needs its file to be paired with others.
    pub leaves_reports_as_saved: bool,
    /// On settings that lie with the calls and are not in force. It has been written to standard error.
    pub warning: Option<String>,
}

impl Setup {
    /// Under `--config`, or else the nearest settings file.
    pub fn of(inputs: &Inputs) -> Result<Self> {
        let options = &inputs.options;
        let path = options.settings_file();
        let diagnoser = diagnoser(options, path.as_deref())?;
        let forced_format =
            import::format_names().into_iter().find(|name| options.input_format.as_deref() == Some(name));
        let finder = Finder::new(inputs, Readers { forced_format, mappings: diagnoser.config.mapping.clone() });
        let unused = unused_settings(&finder.opened_paths(), path.as_deref());

        // Masking too much is harmless and a leak is not, so under `--redact` every file's patterns count.
        let (own, mut patterns) = (&diagnoser.config.redact.patterns, Vec::new());
        for file in unused.iter().filter(|_| options.redact) {
            let theirs = patterns_in(file).map_err(|error| FileError::new(finder.shown(file), error.cause))?;
            let new: Vec<String> =
                theirs.into_iter().filter(|it| !own.contains(it) && !patterns.contains(it)).collect();
            patterns.extend(new);
        }
        let has_their_patterns = !patterns.is_empty();
        patterns.splice(..0, own.iter().cloned());
        let redactor = Redactor::new(&patterns, options.redact).map_err(|cause| invalid(path.as_deref(), cause))?;

        let warning =
            unused.first().map(|first| not_in_force(&finder.shown(first), unused.len() - 1, has_their_patterns));
        if let Some(warning) = &warning {
            complain(warning);
        }
        let leaves_reports_as_saved = diagnoser.overrides == Overrides::default()
            && !options.is_for_one_call()
            && options.call.is_empty()
            && options.input_format.is_none()
            && options.marks_dir.is_none();
        Ok(Self { diagnoser, redactor, finder, leaves_reports_as_saved, warning })
    }
}

/// Under the settings in `path`, or the defaults.
pub fn diagnoser(options: &Options, path: Option<&Path>) -> Result<Diagnoser> {
    let config = path.map(Config::read).transpose()?.unwrap_or_default();
    config.mapping.iter().try_for_each(import::mapping::validate).map_err(|cause| invalid(path, cause))?;
    let marks_dir = options.marks_dir.clone().or(config.review.marks_dir.clone());
    Ok(Diagnoser {
        lexicon: Lexicon::new(&config.phrases).map_err(|cause| invalid(path, cause))?,
        overrides: options.overrides(),
        selection: options.selection(),
        mark_store: MarkStore::new(marks_dir.clone()),
        opinion_store: OpinionStore::new(marks_dir, config.judge.facts(), options.redact),
        rule_book: RuleBook::new(path)?,
        cache: config.cache.most_bytes().filter(|_| !options.no_cache).and_then(Cache::of_user),
        known_folders: KnownFolders::default(),
        config,
    })
}

fn invalid(path: Option<&Path>, cause: String) -> FileError {
    FileError::new(path.unwrap_or(Path::new(FILE_NAME)), cause)
}

fn patterns_in(file: &Path) -> Result<Vec<String>> {
    let patterns = Config::read(file)?.redact.patterns;
    Redactor::new(&patterns, true).map_err(|cause| FileError::new(file, cause))?;
    Ok(patterns)
}

/// The settings files in the opened folders and above them, other than the one in force. One at or above the current
/// folder counts only inside an opened folder, since `--config` is given to replace it.
fn unused_settings(opened: &[PathBuf], in_force: Option<&Path>) -> Vec<PathBuf> {
    let current = std::env::current_dir().and_then(|folder| folder.canonicalize()).unwrap_or_default();
    let real: Vec<PathBuf> = opened.iter().filter_map(|path| path.canonicalize().ok()).collect();
    // A temporary copy's surroundings are not the user's.
    let scratch = std::env::temp_dir().canonicalize().unwrap_or_default();
    let is_the_calls = |folder: &&Path| !current.starts_with(folder) && !scratch.starts_with(folder);
    let above: BTreeSet<&Path> =
        real.iter().flat_map(|path| path.ancestors().skip(1).take_while(is_the_calls)).collect();
    let mut files = import::files_named(FILE_NAME, opened);
    files.extend(above.into_iter().map(|folder| folder.join(FILE_NAME)).filter(|file| file.is_file()));
    let mut seen: BTreeSet<PathBuf> = in_force.and_then(|path| path.canonicalize().ok()).into_iter().collect();
    files.retain(|file| file.canonicalize().is_ok_and(|real| seen.insert(real)));
    files
}

fn not_in_force(first: &Path, others: usize, has_their_patterns: bool) -> String {
    let others = if others > 0 { format!(" and {} like it", count(others, "other file")) } else { String::new() };
    let patterns = if has_their_patterns { ", except for the patterns under [redact]" } else { "" };
    format!("the settings in {}{others} are not in force{patterns}; to use them, give --config", first.display())
}
