//! Works through many calls on all cores, in order and in flat memory.

use earwitness_analysis::diagnosis::Diagnosis;
use earwitness_import::{Discovery, PassedOver, Why};
use earwitness_model::error::{FileError, Result};
use earwitness_model::source::Source;
use earwitness_model::text::count;
use earwitness_report::load::Diagnoser;
use earwitness_report::report::Redactor;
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
    has_passed: bool,
}

impl<'a> Batch<'a> {
    pub fn open(inputs: &'a Inputs) -> Result<Self, Failure> {
        Self::under(Setup::of(inputs)?, inputs)
    }

    pub fn under(Setup { diagnoser, redactor, finder, .. }: Setup, inputs: &'a Inputs) -> Result<Self, Failure> {
        let Discovery { sources, mut errors, passed_over } = finder.discover()?;
        for error in &mut errors {
            error.cause = redactor.exported(&error.cause);
            complain(error);
        }
        if let Some(note) = left_out(&passed_over) {
            complain(&note);
        }
        for archive in passed_over.iter().filter(|file| file.why == Why::Archive && sources.is_empty()) {
            complain(&FileError::new(&archive.path, archive.why.to_string()));
        }
        Ok(Self { inputs, diagnoser, redactor, sources, errors, has_passed: false })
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
        let mut taken = 0;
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
            let results: Vec<Result<T>> = sources.par_iter().with_max_len(1).filter_map(work).collect();
            progress.suspend(|| {
                for result in results {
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
        }
        Ok(if self.errors.is_empty() { Exit::Passed } else { Exit::CouldNotJudge })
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

/// A note on the transcripts that were not opened because they have no recording.
fn left_out(passed_over: &[PassedOver]) -> Option<String> {
    let transcripts: Vec<_> = passed_over.iter().filter(|file| file.why == Why::NoRecording).collect();
    let (first, how_many) = (transcripts.first()?.path.display(), count(transcripts.len(), "transcript"));
    Some(format!("left out {how_many} with no recording, such as {first}; `earwitness inspect` lists them"))
}
