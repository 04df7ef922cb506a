//! Reads many calls for `problems` and `diff`, keeping a digest of each.

use earwitness_report::load::reports_only;
use earwitness_report::report::Report;
use earwitness_report::stats::digest::CallDigest;

use super::batch::Batch;
use super::inputs::Inputs;
use super::{Exit, Failure};

/// With [`Exit::CouldNotJudge`] when a call was unreadable or none was found, which has been reported.
pub fn read(inputs: &Inputs) -> Result<(Vec<CallDigest>, Exit), Failure> {
    if let Some(calls) = of_saved_reports(inputs)? {
        return Ok((calls, Exit::Passed));
    }
    let mut calls = Vec::new();
    let exit = Batch::open(inputs)?.each(
        |diagnosis, redactor| Ok(CallDigest::of(&Report::of(diagnosis, redactor)?)),
        |call| {
            calls.push(call);
            Ok(())
        },
    )?;
    Ok((calls, exit))
}

/// `None` when the calls must be read the usual way, which also says what is wrong with them.
fn of_saved_reports(inputs: &Inputs) -> Result<Option<Vec<CallDigest>>, Failure> {
    if !inputs.options.leaves_reports_as_saved() {
        return Ok(None);
    }
    let (diagnoser, _) = inputs.options.diagnoser()?;
    Ok(reports_only::read(&inputs.paths, &diagnoser, CallDigest::of).filter(|calls| !calls.is_empty()))
}
