//! `earwitness gate`.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::PathBuf;

use earwitness_analysis::diagnosis::gate::{GateResult, Policy};
use earwitness_analysis::diagnosis::{Diagnosis, Omission};
use earwitness_model::code::FindingName;
use earwitness_model::output::write_file;
use earwitness_model::text::{count, printable, uncapitalised};
use earwitness_report::report::junit::{self, Case, CaseResult};
use earwitness_report::report::{Redactor, Report};
use earwitness_report::stats::limits::{LatencyLimit, Limits, RateLimit};
use earwitness_report::stats::unchecked::Unchecked;

use super::batch::Batch;
use super::inputs::Inputs;
use super::report::OutFolder;
use super::{Exit, Failure, Outcome, Stdout};

#[derive(clap::Args)]
pub struct Args {
    /// Do not fail on this code, or on the rule with this id
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    allow: Vec<FindingName>,
    /// Fail on this code or rule at any severity, and when it could not be checked
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    deny: Vec<FindingName>,
    /// Do not fail on a missing recording, speech that the recording cannot show, or what could not be checked
    #[arg(long)]
    allow_unavailable: bool,
    /// Fail until a person has heard and judged every error and warning
    #[arg(long)]
    require_verified: bool,
    /// Fail when more than this share of the calls checked for a code, a rule or an outcome (such as `not_done`) have it, instead of on each one
    #[arg(long, value_name = "CODE=PERCENT")]
    max_rate: Vec<RateLimit>,
    /// Fail when a percentile of a latency measure's pooled samples is higher
    #[arg(long, value_name = "MEASURE:p95=MS")]
    max_latency: Vec<LatencyLimit>,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Also write each call's report, as `report --out` does
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    inputs: Inputs,
}

pub fn run(args: &Args, out: &mut Stdout) -> Outcome {
    let policy = Policy {
        allowed: args.allow.iter().chain(args.max_rate.iter().map(|limit| &limit.name)).cloned().collect(),
        denied: args.deny.clone(),
        allow_unavailable: args.allow_unavailable,
        require_verified: args.require_verified,
    };
    let mut batch = Batch::open(&args.inputs)?;
    batch.guard_junit_file(args.junit.as_deref())?;
    let mut folder = args.out.as_deref().map(|path| OutFolder::new(path, &batch.sources));
    let mut limits = Limits::new(&args.max_rate, &args.max_latency);
    let needs_report = folder.is_some() || !args.max_rate.is_empty() || !args.max_latency.is_empty();
    let judge = |diagnosis: &Diagnosis, redactor: &Redactor| {
        let mut result = policy.judge(diagnosis);
        result.objections = result.objections.iter().map(|objection| redactor.exported(objection)).collect();
        result.not_checked.iter_mut().for_each(|entry| entry.missing = redactor.exported(&entry.missing));
        let report = needs_report.then(|| Report::of(diagnosis, redactor)).transpose()?;
        Ok((redactor.exported_name(diagnosis.session_id()), result, report))
    };
    let (mut cases, mut failed, mut unchecked) = (Vec::new(), 0, Unchecked::default());
    let (mut rules, mut accepted) = (BTreeSet::new(), BTreeMap::<String, usize>::new());
    let exit = batch.each(judge, |(name, result, report): (String, GateResult, _)| {
        unchecked.add(&Omission::all(&result.not_checked));
        BTreeSet::from_iter(result.accepted).into_iter().for_each(|kind| *accepted.entry(kind).or_default() += 1);
        rules.extend(result.rules);
        let objections = result.objections;
        if let Some(report) = report {
            limits.add(&report);
            if let Some(folder) = &mut folder {
                folder.save(&report);
            }
        }
        if !objections.is_empty() {
            failed += 1;
            writeln!(out, "FAIL {}", printable(&name))?;
            objections.iter().try_for_each(|objection| writeln!(out, "  {}", printable(objection)))?;
        }
        cases.push(Case { name, result: CaseResult::Judged(objections) });
        Ok(out.flush()?)
    })?;
    if exit != Exit::CouldNotJudge {
        let limited = args.max_rate.iter().filter(|limit| limit.outcome().is_none()).map(|limit| &limit.name);
        let names = args.allow.iter().chain(limited).chain(&args.deny);
        refuse_unknown_names(names, &rules, ". --max-rate also takes an outcome, such as not_done")?;
    }
    for (kind, calls) in accepted {
        writeln!(out, "Accepted in {calls} of {}: {}.", count(cases.len(), "call"), printable(&kind))?;
    }
    unchecked
        .sentences()
        .iter()
        .try_for_each(|line| writeln!(out, "Not checked: {}", printable(&uncapitalised(line))))?;
    let (calls, mut broken_limits) = (cases.len(), 0);
    for verdict in limits.verdicts(args.allow_unavailable) {
        broken_limits += usize::from(!verdict.holds);
        writeln!(out, "{} {}: {}", if verdict.holds { "ok  " } else { "FAIL" }, verdict.name, verdict.figures)?;
        cases.push(Case {
            name: verdict.name,
            result: CaseResult::Judged((!verdict.holds).then_some(verdict.figures).into_iter().collect()),
        });
    }
    cases.extend(batch.unreadable_cases());
    if let Some(path) = &args.junit {
        write_file(path, |out| junit::write(out, &cases))?;
    }
    let own = if failed + broken_limits > 0 { Exit::Failed } else { Exit::Passed };
    let exit = exit.max(own).max(folder.map(|folder| folder.exit).unwrap_or_default());
    let result = match exit {
        Exit::Passed => "passed",
        Exit::Failed => "failed",
        Exit::CouldNotJudge => "could not judge",
    };
    let unread =
        if batch.errors.is_empty() { String::new() } else { format!(", {}", count(batch.errors.len(), "input error")) };
    let over = if broken_limits == 0 { String::new() } else { format!(", {} not met", count(broken_limits, "limit")) };
    let unopened =
        if batch.left_out.is_empty() { String::new() } else { format!(", {} left out", batch.left_out.len()) };
    writeln!(out, "gate {result}: {} of {} passed{over}{unread}{unopened}", calls - failed, count(calls, "call"))?;
    Ok(exit)
}

/// A misspelt name must not pass for a rule that no call broke. `rules` are those that any call was held to.
pub fn refuse_unknown_names<'a>(
    names: impl IntoIterator<Item = &'a FindingName>,
    rules: &BTreeSet<String>,
    hint: &str,
) -> Result<(), Failure> {
    let is_unknown = |name: &&FindingName| matches!(name, FindingName::Rule(id) if !rules.contains(id));
    let Some(unknown) = names.into_iter().find(is_unknown) else { return Ok(()) };
    let ids: Vec<&str> = rules.iter().map(String::as_str).collect();
    let of_rules = if ids.is_empty() { String::new() } else { format!(", and the rules are {}", ids.join(", ")) };
    Err(Failure::Usage(format!(
        "no finding or rule is called {unknown}; `earwitness explain` lists the findings{of_rules}{hint}"
    )))
}
