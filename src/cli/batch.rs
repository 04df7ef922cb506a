//! Works through many calls on all cores, in order and in flat memory.

use std::collections::BTreeMap;
use std::path::Path;

use earwitness_analysis::diagnosis::Diagnosis;
use earwitness_import::Discovery;
use earwitness_model::error::{FileError, Result};
use earwitness_model::left_out::LeftOut;
use earwitness_model::output::{refuse_inputs, refuse_other_files};
use earwitness_model::source::Source;
use earwitness_model::text::count;
use earwitness_report::load::Diagnoser;
use earwitness_report::report::Redactor;
use earwitness_report::report::junit::{self, Case, CaseResult};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;

use super::inputs::Inputs;
use super::setup::Setup;
use super::{Exit, Failure, complain};

/// Calls in flight for each core: enough to even out their lengths.
const CALLS_PER_CORE: usize = 16;

pub struct Batch<'a> {
    inputs: &'a Inputs,
    pub diagnoser: Diagnoser,
    pub redactor: Redactor,
    pub sources: Vec<Source>,
    /// The files that could not be read. Each has been reported on standard error.
    pub errors: Vec<FileError>,
    /// What may hold a call and was not opened. It has been named on standard error.
    pub left_out: Vec<LeftOut>,
    has_passed: bool,
}

impl<'a> Batch<'a> {
    pub fn open(inputs: &'a Inputs) -> Result<Self, Failure> {
        Self::under(Setup::of(inputs)?, inputs)
    }

    pub fn under(Setup { diagnoser, redactor, finder, .. }: Setup, inputs: &'a Inputs) -> Result<Self, Failure> {
        let Discovery { sources, mut errors, mut left_out } = finder.discover()?;
        for error in &mut errors {
            error.cause = redactor.exported(&error.cause);
            complain(error);
        }
        left_out.retain(|it| it.could_matter);
        for note in notes_on(&left_out) {
            complain(&redactor.exported(&note));
        }
        Ok(Self { inputs, diagnoser, redactor, sources, errors, left_out, has_passed: false })
    }

    /// Gives each call's diagnosis to `digest` on any core, and the results to `take` in order.
    /// One unreadable call does not stop the others; it makes the result [`Exit::CouldNotJudge`].
    pub fn each<T: Send>(
        &mut self,
        digest: impl Fn(&Diagnosis, &Redactor) -> Result<T> + Sync,
        take: impl FnMut(T) -> Result<(), Failure>,
    ) -> Result<Exit, Failure> {
        self.each_with(|diagnosis, _, redactor| digest(diagnosis, redactor), take)
    }

    /// As [`Batch::each`], for work that also needs the settings and the stores.
    pub fn each_with<T: Send>(
        &mut self,
        digest: impl Fn(&Diagnosis, &Diagnoser, &Redactor) -> Result<T> + Sync,
        mut take: impl FnMut(T) -> Result<(), Failure>,
    ) -> Result<Exit, Failure> {
        let progress =
            if self.sources.len() > 1 { progress_over_calls(self.sources.len()) } else { ProgressBar::hidden() };
        // A second pass over the calls meets the errors of the first, which have been reported.
        let earlier_errors =
            if std::mem::replace(&mut self.has_passed, true) { self.errors.clone() } else { Vec::new() };
        let (mut taken, mut passed_over) = (0, Vec::new());
        for sources in self.sources.chunks(CALLS_PER_CORE * rayon::current_num_threads()) {
            let work = |source| {
                let digested = self
                    .diagnoser
                    .diagnose(source)
                    .map_err(|error| FileError::new(source.shown(&error.path), self.redactor.exported(&error.cause)))
                    .and_then(|diagnosis| {
                        diagnosis.map(|diagnosis| digest(&diagnosis, &self.diagnoser, &self.redactor)).transpose()
                    });
                progress.inc(1);
                digested.transpose()
            };
            let results: Vec<Option<Result<T>>> = sources.par_iter().with_max_len(1).map(work).collect();
            passed_over.extend(results.iter().map(Option::is_none));
            progress.suspend(|| {
                for result in results.into_iter().flatten() {
                    match result {
                        Ok(digested) => {
                            taken += 1;
                            take(digested)?;
                        }
                        Err(error) if earlier_errors.contains(&error) => {}
                        Err(error) => {
                            complain(&error);
                            self.errors.push(error);
                        }
                    }
                }
                Ok::<(), Failure>(())
            })?;
        }
        progress.finish_and_clear();
        if taken == 0 && self.errors.is_empty() {
            let error = self.inputs.nothing_found(!self.sources.is_empty());
            complain(&error);
            self.errors.push(error);
        } else {
            self.keep_what_was_found(passed_over);
        }
        Ok(if self.errors.is_empty() { Exit::Passed } else { Exit::CouldNotJudge })
    }

    /// A command may change what a search looks at, as `judge` does. Its second pass is over the same calls as its first.
    fn keep_what_was_found(&mut self, passed_over: Vec<bool>) {
        if !std::mem::take(&mut self.diagnoser.selection.search).is_empty() {
            let mut passed_over = passed_over.into_iter();
            self.sources.retain(|_| passed_over.next() == Some(false));
        }
    }

    /// Refuses, before any work, a `--junit` that would replace something else.
    pub fn guard_junit_file(&self, path: Option<&Path>) -> Result<()> {
        let Some(path) = path else { return Ok(()) };
        refuse_inputs(path, self.sources.iter().flat_map(Source::paths))?;
        refuse_other_files(path, "XML", junit::may_replace)
    }

    /// Every file that may hold a call and gave none.
    pub fn unread(&self) -> Vec<FileError> {
        let left_out = self.left_out.iter().map(|file| FileError::new(&file.path, &file.cause));
        self.errors.iter().cloned().chain(left_out).collect()
    }

    pub fn unreadable_cases(&self) -> impl Iterator<Item = Case> {
        self.errors.iter().map(|error| {
            let name = self.redactor.exported_name(&error.path.display().to_string());
            Case { result: CaseResult::Unreadable(format!("{name}: {}", error.cause)), name }
        })
    }

    /// The diagnosis of the only call; `None` when it was unreadable, which has been reported.
    pub fn only(&mut self) -> Result<Option<Diagnosis>, Failure> {
        let (mut only, inputs, all) = (None, self.inputs, self.sources.len());
        let too_many = || inputs.about_paths(format!("it holds {}; choose one with --call", count(all, "call"))).into();
        if all > 1 && !self.diagnoser.selection.is_narrow() {
            return Err(too_many());
        }
        self.each(
            |diagnosis, _| Ok(diagnosis.clone()),
            |diagnosis| only.replace(diagnosis).map_or(Ok(()), |_| Err(too_many())),
        )?;
        Ok(only)
    }
}

pub fn progress_over_calls(calls: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} calls, {eta} left");
    ProgressBar::new(calls as u64).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}

/// One note for each cause, with its first file.
fn notes_on(left_out: &[LeftOut]) -> Vec<String> {
    /// Causes that quote a file's damage all differ.
    const MOST_NOTES: usize = 5;
    let mut by_cause: BTreeMap<&str, Vec<&LeftOut>> = BTreeMap::new();
    for file in left_out {
        by_cause.entry(&file.cause).or_default().push(file);
    }
    let note = |alike: &Vec<&LeftOut>| match alike.len() - 1 {
        0 => format!("left out {}", alike[0]),
        others => format!("left out {} (and {others} more like it, which `earwitness inspect` lists)", alike[0]),
    };
    let unnamed: usize = by_cause.values().skip(MOST_NOTES).map(Vec::len).sum();
    let rest =
        (unnamed > 0).then(|| format!("left out {}, which `earwitness inspect` lists", count(unnamed, "other file")));
    by_cause.values().take(MOST_NOTES).map(note).chain(rest).collect()
}
