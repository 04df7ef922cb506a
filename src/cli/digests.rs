//! Reads many calls for the commands that need only their reports: `stats`, `problems` and `diff`.

use earwitness_report::load::reports_only;
use earwitness_report::report::Report;
use earwitness_report::stats::digest::CallDigest;

use super::batch::Batch;
use super::inputs::Inputs;
use super::setup::Setup;
use super::{Exit, Failure};

/// How the reading of some calls ended.
#[derive(Clone, Copy, Default)]
pub struct Ended {
    /// [`Exit::CouldNotJudge`] when a call was unreadable or none was found, which has been reported.
    pub exit: Exit,
    pub unread_files: usize,
}

impl Ended {
    pub fn and(self, other: Self) -> Self {
        Self { exit: self.exit.max(other.exit), unread_files: self.unread_files + other.unread_files }
    }
}

pub fn read(setup: Setup, inputs: &Inputs) -> Result<(Vec<CallDigest>, Ended), Failure> {
    fold(setup, inputs, Vec::new, |report| CallDigest::of(&report), Vec::push)
}

/// Gives each report to `digest` on any core, and the results to `add` in order.
pub fn fold<All, One: Send>(
    setup: Setup,
    inputs: &Inputs,
    empty: impl Fn() -> All,
    digest: impl Fn(Report) -> One + Sync,
    add: impl Fn(&mut All, One),
) -> Result<(All, Ended), Failure> {
    if setup.leaves_reports_as_saved {
        let mut all = empty();
        let taken =
            reports_only::each(&inputs.paths, &setup.diagnoser, &setup.redactor, &digest, |one| add(&mut all, one));
        if taken.is_some_and(|taken| taken > 0) {
            return Ok((all, Ended::default()));
        }
    }
    // The usual way also says what is wrong with the calls.
    let mut all = empty();
    let mut batch = Batch::under(setup, inputs)?;
    let exit = batch.each(
        |diagnosis, redactor| Report::of(diagnosis, redactor).map(&digest),
        |one| {
            add(&mut all, one);
            Ok(())
        },
    )?;
    Ok((all, Ended { exit, unread_files: batch.unread().len() }))
}
