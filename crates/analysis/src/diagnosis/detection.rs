//! Runs the checks. What they find is raw: `resolve` makes findings of it.

use std::collections::BTreeMap;

use earwitness_model::code::FindingName;
use earwitness_model::config::Level;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::review::MarkSummary;
use crate::checks::{self, Check, Code, Hit, Identity, Missing, Outcome, needs};
use crate::evidence::Evidence;
use crate::rules::{RuleOutcome, RuleResult};

#[derive(Clone, Debug, Default)]
pub struct Detection {
    pub hits: Vec<Detected>,
    pub not_checked: Vec<NotChecked>,
    /// What became of each of the user's rules, by id.
    pub rules: BTreeMap<String, RuleResult>,
    /// A hash of what each rule meant when the call was held to it, by id.
    pub rule_versions: BTreeMap<String, String>,
}

/// A hit, with the check that made it.
#[derive(Clone, Debug)]
pub struct Detected {
    pub check: &'static Check,
    pub identity: Identity,
    pub hit: Hit,
    /// What reviewers had said of it, when it comes from a saved report.
    pub saved_marks: Vec<MarkSummary>,
}

impl Detected {
    pub fn new(check: &'static Check, hit: Hit) -> Self {
        let identity = match hit.question() {
            Some(question) => Identity::of_question(question),
            None => Identity::of(check.code, &hit.subject, hit.rule.as_deref()),
        };
        Self { check, identity, hit, saved_marks: Vec::new() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct NotChecked {
    pub code: Code,
    /// The evidence that the check lacked.
    pub missing: String,
    /// The id of the user's rule that lacked it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
}

impl NotChecked {
    pub fn new(code: Code, missing: impl Into<String>) -> Self {
        Self { code, missing: missing.into(), rule: None }
    }

    pub fn name(&self) -> FindingName {
        FindingName::of(self.code, self.rule.as_deref())
    }
}

/// What is missing at the end of a log that is still being written may come with its next lines.
fn settled(mut hits: Vec<Hit>, evidence: &Evidence) -> Outcome {
    /// By then a late reply, a retry or a correction has been logged.
    const SETTLED_AFTER_MS: i64 = 5000;
    if evidence.is_still_being_written && !hits.is_empty() {
        hits.retain(|hit| hit.span.end + SETTLED_AFTER_MS <= evidence.call.last_logged());
        needs::that(!hits.is_empty(), needs::ENDED)?;
    }
    Ok(hits)
}

impl Detection {
    pub fn of(evidence: &Evidence) -> Self {
        let mut detection = Self::default();
        checks::all().for_each(|check| detection.run(check, evidence));
        detection
    }

    pub fn run(&mut self, check: &'static Check, evidence: &Evidence) {
        match check.outcome(evidence).and_then(|hits| settled(hits, evidence)) {
            Ok(hits) => self.hits.extend(hits.into_iter().map(|hit| Detected::new(check, hit))),
            Err(Missing(missing)) => self.not_checked.push(NotChecked::new(check.code, missing)),
        }
    }

    pub fn add_ruling(&mut self, id: &str, outcome: RuleOutcome) {
        self.not_checked.retain(|entry| entry.rule.as_deref() != Some(id));
        let result = match outcome {
            RuleOutcome::DoesNotApply => RuleResult::DoesNotApply,
            RuleOutcome::Applies(Ok(hits)) if hits.is_empty() => RuleResult::Kept,
            RuleOutcome::Applies(Ok(hits)) => {
                self.hits.extend(hits.into_iter().map(|hit| Detected::new(&checks::rule_broken::CHECK, hit)));
                RuleResult::Broken
            }
            RuleOutcome::Applies(Err(Missing(missing))) => {
                self.not_checked.push(NotChecked { code: Code::RuleBroken, missing, rule: Some(id.to_owned()) });
                RuleResult::NotChecked
            }
        };
        self.rules.insert(id.to_owned(), result);
    }

    /// The checks that gave no answer under `levels`: those that lacked their evidence, and those switched off.
    pub fn not_checked_under(&self, levels: &BTreeMap<Code, Level>) -> Vec<NotChecked> {
        let is_off = |code: Code| levels.get(&code) == Some(&Level::Off);
        let off = levels.keys().filter(|&&code| is_off(code));
        let mut all: Vec<_> = (self.not_checked.iter().filter(|entry| !is_off(entry.code)).cloned())
            .chain(off.map(|&code| NotChecked::new(code, "to be switched on in the config")))
            .collect();
        all.sort_by_key(|entry| entry.code);
        all
    }
}
