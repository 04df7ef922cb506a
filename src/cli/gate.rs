//! `earwitness gate`.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::PathBuf;

use earwitness_analysis::diagnosis::gate::{GateResult, Policy};
use earwitness_analysis::diagnosis::{Diagnosis, Omission};
use earwitness_analysis::rules::{Coverage, Doubt};
use earwitness_model::code::{Code, FindingName};
use earwitness_model::output::write_file;
use earwitness_model::source::Source;
use earwitness_model::text::{count, printable, uncapitalised};
use earwitness_report::load::Diagnoser;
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
    /// Fail on this code or rule at any severity, and when it could not be checked or applied to no call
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
    let shared_ids = shared_ids(&batch.sources);
    let judge = |diagnosis: &Diagnosis, diagnoser: &Diagnoser, redactor: &Redactor| {
        let source = &diagnosis.analysis.source;
        let coverage = Coverage::of(&diagnosis.analysis, &diagnoser.rule_book.rules_of(source)?);
        let mut result = policy.judge(diagnosis);
        result.objections = result.objections.iter().map(|objection| redactor.exported(objection)).collect();
        result.not_checked.iter_mut().for_each(|entry| entry.missing = redactor.exported(&entry.missing));
        let report = needs_report.then(|| Report::of(diagnosis, redactor)).transpose()?;
        Ok((name_of(source, &shared_ids, redactor), result, coverage, report))
    };
    let (mut cases, mut failed, mut unchecked) = (Vec::new(), 0, Unchecked::default());
    let (mut rules, mut accepted) = (Coverage::default(), BTreeMap::<String, usize>::new());
    let exit = batch.each_with(judge, |(name, result, coverage, report): (String, GateResult, _, _)| {
        unchecked.add(&Omission::all(&result.not_checked));
        for kind in BTreeSet::from_iter(result.accepted) {
            *accepted.entry(kind).or_default() += 1;
        }
        rules.add(coverage);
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
        refuse_unknown_names(names, &rules.ids(), ". --max-rate also takes an outcome, such as not_done")?;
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
    let untested = if calls == 0 { Vec::new() } else { tell_of_rules(&rules, &policy, &batch.redactor, out)? };
    let (untested_rules, lacks_a_rule) = (untested.len(), untested.iter().any(Case::has_failed));
    cases.extend(untested.into_iter().chain(batch.unreadable_cases()));
    if let Some(path) = &args.junit {
        write_file(path, |out| junit::write(out, &cases))?;
    }
    let own = if failed + broken_limits > 0 || lacks_a_rule { Exit::Failed } else { Exit::Passed };
    let exit = exit.max(own).max(folder.map(|folder| folder.exit).unwrap_or_default());
    let result = match exit {
        Exit::Passed => "passed",
        Exit::Failed => "failed",
        Exit::CouldNotJudge => "could not judge",
    };
    let others = [
        (broken_limits, format!("{} not met", count(broken_limits, "limit"))),
        (untested_rules, format!("{} not tested", count(untested_rules, "rule"))),
        (batch.errors.len(), count(batch.errors.len(), "input error")),
        (batch.left_out.len(), format!("{} left out", batch.left_out.len())),
    ];
    write!(out, "gate {result}: {} of {} passed", calls - failed, count(calls, "call"))?;
    others.iter().filter(|(number, _)| *number > 0).try_for_each(|(_, words)| write!(out, ", {words}"))?;
    writeln!(out)?;
    Ok(exit)
}

/// The session ids that more than one call has.
fn shared_ids(sources: &[Source]) -> BTreeSet<String> {
    let mut seen = BTreeSet::new();
    sources.iter().map(|source| &source.session_id).filter(|id| !seen.insert(*id)).cloned().collect()
}

/// A call's session id, and its path too where the id alone would not say which call is meant.
fn name_of(source: &Source, shared_ids: &BTreeSet<String>, redactor: &Redactor) -> String {
    let id = redactor.exported_name(&source.session_id);
    if !shared_ids.contains(&source.session_id) {
        return id;
    }
    format!("{id} ({})", redactor.exported_name(&source.shown(source.path()).display().to_string()))
}

/// Prints each doubt about a rule. The cases are those of the rules that applied to no call.
fn tell_of_rules(rules: &Coverage, policy: &Policy, redactor: &Redactor, out: &mut Stdout) -> io::Result<Vec<Case>> {
    const DENIED: &str = "so it was not checked (--allow-unavailable accepts this)";
    let mut cases = Vec::new();
    if rules.ids().is_empty() && policy.needs_to_apply(None) {
        let why = format!("{} is denied and no call has a rule, {DENIED}.", Code::RuleBroken);
        writeln!(out, "FAIL {why}")?;
        cases.push(Case { name: Code::RuleBroken.to_string(), result: CaseResult::Judged(vec![why]) });
    }
    for Doubt { rule, applied_to_no_call, why } in rules.doubts() {
        let name = format!("rule {rule}");
        let fails = applied_to_no_call && policy.needs_to_apply(Some(&rule));
        let doubt = match (applied_to_no_call, fails) {
            (true, true) => format!("is denied and applied to no call, {DENIED}"),
            (true, false) => "applied to no call".to_owned(),
            (false, _) => "may be misspelt".to_owned(),
        };
        let line = format!("Rule {rule} {doubt}. {}", redactor.exported(&why)).trim_end().to_owned();
        writeln!(out, "{}{}", if fails { "FAIL " } else { "" }, printable(&line))?;
        if applied_to_no_call {
            let result = if fails { CaseResult::Judged(vec![line]) } else { CaseResult::Skipped(line) };
            cases.push(Case { name, result });
        }
    }
    Ok(cases)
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
