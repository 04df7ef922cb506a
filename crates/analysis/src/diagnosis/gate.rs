//! Whether one call passes the gate.

use earwitness_model::code::FindingName;
use earwitness_model::text::clock;

use super::{Diagnosis, Finding, Gap, GapKind, NotChecked};
use crate::checks::{Code, Severity};

/// The one warning that fails the gate unless allowed.
const FAILING_WARNING: Code = Code::AudioAfterStateExit;
/// Findings that say that part of the call could not be judged.
const MISSING_EVIDENCE: &[Code] = &[Code::LogDamaged, Code::RecordingDamaged, Code::ChannelLost];
/// No flag accepts it: its latest faults are held back, and an agent that has just crashed looks the same.
const STILL_GOING: &str =
    "the call is still going; run the gate again when it has ended, or leave it out with --find=-is:live";

#[derive(Clone, Debug, Default)]
pub struct Policy {
    pub allowed: Vec<FindingName>,
    /// Outranks `allowed`.
    pub denied: Vec<FindingName>,
    pub allow_unavailable: bool,
    pub require_verified: bool,
}

/// The gate's answer for one call.
#[derive(Clone, Debug, Default)]
pub struct GateResult {
    /// Why the call fails; nothing when it passes.
    pub objections: Vec<String>,
    /// The missing evidence that the flags accepted, each worded to follow "has".
    pub accepted: Vec<String>,
    pub not_checked: Vec<NotChecked>,
}

impl Policy {
    pub fn judge(&self, diagnosis: &Diagnosis) -> GateResult {
        let mut result = GateResult { not_checked: diagnosis.not_checked.clone(), ..GateResult::default() };
        let failing = self.failing_findings(diagnosis);
        result.objections.extend(failing.iter().map(|finding| describe(diagnosis, finding)));
        result.objections.extend(diagnosis.is_still_going().then(|| STILL_GOING.to_owned()));
        self.weigh_missing_evidence(diagnosis, &mut result);
        if self.require_verified {
            let unverified = diagnosis.unverified().map(|at| place(diagnosis, &diagnosis.findings[at]));
            result.objections.extend(unverified.map(|finding| format!("{finding} has not been verified by ear")));
        }
        // What was skipped or assumed may be why the call fails.
        if !result.objections.is_empty() {
            result.objections.extend(diagnosis.notices().map(|notice| format!("notice: {notice}")));
        }
        result
    }

    /// A denied rule that applied to no call was not checked. With no `id`, this is about there being no rule at all.
    pub fn needs_to_apply(&self, id: Option<&str>) -> bool {
        !self.allow_unavailable && self.denies(Code::RuleBroken, id)
    }

    fn allows(&self, code: Code, rule: Option<&str>) -> bool {
        self.allowed.iter().any(|name| name.names(code, rule))
    }

    fn denies(&self, code: Code, rule: Option<&str>) -> bool {
        self.denied.iter().any(|name| name.names(code, rule))
    }

    fn fails(&self, finding: &Finding) -> bool {
        let is_grave = finding.severity == Severity::Error
            || (finding.code() == FAILING_WARNING && finding.severity > Severity::Info);
        let (code, rule) = (finding.code(), finding.rule.as_deref());
        self.denies(code, rule) || (is_grave && !self.allows(code, rule))
    }

    /// A denied code fails the call even when the list has its cause in its place, unless that cause fails it already.
    fn failing_findings<'a>(&self, diagnosis: &'a Diagnosis) -> Vec<&'a Finding> {
        let mut failing: Vec<_> =
            diagnosis.in_force().map(|(_, finding)| finding).filter(|it| self.fails(it)).collect();
        let is_covered = |effect: &Finding| failing.iter().any(|cause| effect.explained_by.as_ref() == Some(&cause.id));
        let denied = diagnosis.explained.iter().filter(|it| self.denies(it.code(), None) && !is_covered(it));
        failing.extend(denied.collect::<Vec<_>>());
        failing
    }

    fn weigh_missing_evidence(&self, diagnosis: &Diagnosis, result: &mut GateResult) {
        let mut weigh = |is_accepted: bool, kind: String, why: String| {
            if is_accepted {
                result.accepted.push(kind);
            } else {
                result.objections.push(format!("unavailable: {why} (--allow-unavailable accepts this)"));
            }
        };
        for gap in gaps(diagnosis).into_iter().filter(|gap| gap.kind != GapKind::StillGoing) {
            weigh(self.allow_unavailable, gap.kind.words().to_owned(), gap.why);
        }
        for (_, finding) in diagnosis.in_force() {
            if MISSING_EVIDENCE.contains(&finding.code()) && finding.severity > Severity::Info && !self.fails(finding) {
                let is_accepted = self.allow_unavailable || self.allows(finding.code(), None);
                weigh(is_accepted, finding.code().to_string(), describe(diagnosis, finding));
            }
        }
        if !self.allow_unavailable {
            result.objections.extend(diagnosis.not_checked.iter().filter_map(|entry| self.objection_to(entry)));
        }
    }

    /// The user asked for a denied code and for each rule, so neither may go unchecked.
    fn objection_to(&self, entry: &NotChecked) -> Option<String> {
        let (name, rule, missing) = (entry.name(), entry.rule.as_deref(), &entry.missing);
        if self.denies(entry.code, rule) {
            return Some(format!("{name} is denied and was not checked: it needs {missing}"));
        }
        (rule.is_some() && !self.allows(entry.code, rule))
            .then(|| format!("unavailable: rule {name} needs {missing} (--allow-unavailable accepts this)"))
    }
}

/// A saved report keeps its call's verdict, but without the recording nobody can check that by ear.
fn gaps(diagnosis: &Diagnosis) -> Vec<Gap> {
    let mut gaps = diagnosis.analysis.gaps.clone();
    if diagnosis.evidence().audio.is_none() && !diagnosis.is_still_going() && !gaps.contains(&Gap::no_recording()) {
        gaps.push(Gap::no_recording());
    }
    gaps
}

fn place(diagnosis: &Diagnosis, finding: &Finding) -> String {
    let row = diagnosis.evidence().rows[finding.row].name();
    format!("{} in {row} at {}", finding.code(), clock(finding.span.start))
}

fn describe(diagnosis: &Diagnosis, finding: &Finding) -> String {
    format!("{}: {}", place(diagnosis, finding), finding.message)
}
