//! Separate verdicts on a call, each with who judged it. They are never merged into one label.

use serde_json::Value;

use super::{Diagnosis, Markable};
use crate::call::{Assessment, Effect, ToolCall, ToolOutcome};
use crate::code::Code;
use crate::evidence::actions::ToolUse;
use crate::marks::{Judgement, Question};
use crate::text::{count, plain, word};

/// The title, the names under which a grade of it is imported, and the question that a listener can answer.
const ASPECTS: [(&str, &[&str], Option<Question>); 6] = [
    ("saved state", &["state_pass", "saved_state"], None),
    ("attempts", &["policy_pass", "attempts"], None),
    ("spoken truth", &["spoken_truth"], Some(Question::SpokenTruth)),
    ("consent", &["spoken_consent", "consent"], Some(Question::SpokenConsent)),
    ("caller fidelity", &["caller_fidelity"], Some(Question::CallerFidelity)),
    ("recovery", &["uncertain_result_recovered", "recovery"], None),
];
const UNTRUTHS: [Code; 3] = [Code::ClaimWithoutAction, Code::ToolAvailableButDenied, Code::FailureNotReported];

#[derive(Clone, Debug)]
pub struct Aspect {
    pub title: String,
    pub question: Option<Question>,
    /// None when nobody has judged it.
    pub grades: Vec<Grade>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grade {
    pub value: String,
    /// `None` for a value that is neither a pass nor a fail.
    pub passes: Option<bool>,
    pub by: String,
    pub note: Option<String>,
}

pub fn passes(value: &Value) -> Option<bool> {
    match plain(value).to_lowercase().as_str() {
        "true" | "pass" | "passed" => Some(true),
        "false" | "fail" | "failed" => Some(false),
        _ => None,
    }
}

pub fn graded(passes: bool) -> String {
    if passes { "pass" } else { "fail" }.to_owned()
}

fn imported(assessment: &Assessment) -> Grade {
    let by = assessment.by.map_or("unnamed".to_owned(), |by| word(&by));
    Grade {
        value: assessment.value.as_bool().map_or(plain(&assessment.value), graded),
        passes: passes(&assessment.value),
        by: if assessment.corrects.is_some() { "corrected".to_owned() } else { by },
        note: assessment.note.clone().filter(|note| !note.is_empty()),
    }
}

impl Diagnosis {
    /// The six aspects, then any other imported grade.
    pub fn scorecard(&self) -> Vec<Aspect> {
        let assessments = &self.evidence().call.assessments;
        let subject =
            |assessment: &'_ Assessment| assessment.corrects.clone().unwrap_or_else(|| assessment.name.clone());
        let imported_as = |names: &[&str]| {
            assessments
                .iter()
                .filter(|grade| names.contains(&subject(grade).as_str()))
                .map(imported)
                .collect::<Vec<_>>()
        };
        let mut aspects = Vec::new();
        for ((title, names, question), own) in ASPECTS.into_iter().zip(self.own_grades()) {
            let mut grades = imported_as(names);
            grades.extend(own.filter(|_| grades.iter().all(|grade| grade.by != "rule")));
            let is_overruled = |grade: &&mut Grade| {
                question == Some(Question::SpokenTruth)
                    && grade.by == "rule"
                    && grade.passes == Some(false)
                    && !UNTRUTHS.iter().any(|code| self.has(*code))
            };
            if let Some(grade) = grades
                .iter_mut()
                .find(is_overruled)
                .filter(|_| self.findings.iter().any(|finding| UNTRUTHS.contains(&finding.check.code)))
            {
                (grade.passes, grade.by) = (None, "rule; rejected by ear".to_owned());
            }
            grades.extend(question.into_iter().flat_map(|question| self.answers(question)));
            aspects.push(Aspect { title: title.to_owned(), question, grades });
        }
        for name in assessments
            .iter()
            .map(subject)
            .filter(|name| ASPECTS.iter().all(|(_, names, _)| !names.contains(&name.as_str())))
        {
            if aspects.iter().all(|aspect| aspect.title != name) {
                aspects.push(Aspect { grades: imported_as(&[&name]), title: name, question: None });
            }
        }
        aspects
    }

    fn answers(&self, question: Question) -> impl Iterator<Item = Grade> {
        self.review.summaries(Markable::Question(question)).into_iter().filter_map(|mark| {
            let passes = mark
                .verdict
                .map(|verdict| (verdict != Judgement::Unsure).then_some(verdict == Judgement::Confirmed))?;
            let how = if mark.heard { "by ear" } else { "unheard" };
            let by = format!("{} {}", mark.reviewer, if mark.stale { "stale" } else { how });
            Some(Grade { value: passes.map_or("unsure".to_owned(), graded), passes, by, note: mark.note })
        })
    }

    fn attempts(&self) -> impl Iterator<Item = (&ToolCall, &ToolUse)> {
        self.evidence().call.tool_calls.iter().zip(&self.evidence().actions.uses).filter(|(tool, _)| !tool.built_in)
    }

    fn has(&self, code: Code) -> bool {
        self.in_force().any(|(_, finding)| finding.check.code == code)
    }

    /// What the tool log and the wording rules can say of each aspect. No rule can say that what was saved is right.
    fn own_grades(&self) -> [Option<Grade>; 6] {
        let by_rule = |value: String, passes, note: Option<String>| Grade { value, passes, by: "rule".into(), note };
        let with =
            |outcomes: &[ToolOutcome]| self.attempts().filter(|(tool, _)| outcomes.contains(&tool.outcome)).count();
        let (all, refused) = (self.attempts().count(), with(&[ToolOutcome::Blocked, ToolOutcome::Unrouted]));
        let untruth = self.findings.iter().find(|finding| UNTRUTHS.contains(&finding.check.code));
        let untruth = untruth.map(|finding| finding.message.clone());
        let words_checked = self.not_checked.iter().all(|entry| entry.code != UNTRUTHS[0]);
        let mut mishaps = self
            .attempts()
            .filter(|(tool, _)| matches!(tool.outcome, ToolOutcome::Unknown | ToolOutcome::Error))
            .peekable();
        let recovered = mishaps.peek().is_some().then(|| mishaps.all(|(_, usage)| usage.settled_by.is_some()));
        [
            (all > 0).then(|| by_rule(format!("{} saved", count(self.saved_writes(), "write")), None, None)),
            (all > 0).then(|| by_rule(format!("{refused} of {all} refused"), Some(refused == 0), None)),
            words_checked.then(|| by_rule(graded(untruth.is_none()), Some(untruth.is_none()), untruth)),
            None,
            None,
            recovered.map(|recovered| by_rule(graded(recovered), Some(recovered), None)),
        ]
    }

    fn saved_writes(&self) -> usize {
        self.attempts()
            .filter(|(tool, usage)| {
                usage.effect == Effect::Write && tool.changed_state().unwrap_or(tool.outcome == ToolOutcome::Ok)
            })
            .count()
    }

    /// What was attempted, saved and claimed, in a phrase; `None` for a call without tools.
    pub fn story(&self) -> Option<String> {
        let call = &self.evidence().call;
        if call.tool_calls.is_empty() && call.declared_tools.is_none() {
            return None;
        }
        let state_grade = call
            .assessments
            .iter()
            .rev()
            .find(|grade| ASPECTS[0].1.contains(&grade.corrects.as_ref().unwrap_or(&grade.name).as_str()));
        let any = |outcome, settled| {
            self.attempts().any(|(tool, usage)| tool.outcome == outcome && usage.settled_by.is_some() == settled)
        };
        let is_unanswered = |(tool, usage): (&ToolCall, &ToolUse)| {
            usage.effect == Effect::Write && tool.outcome == ToolOutcome::Pending
        };
        let saved = match self.saved_writes() {
            0 if self.has(Code::OutcomeUnverified) || self.attempts().any(is_unanswered) => "not known whether saved",
            0 => "nothing saved",
            _ if state_grade.and_then(|grade| passes(&grade.value)) == Some(true) => "saved correctly",
            _ => "saved",
        };
        let after = [
            (ToolOutcome::Blocked, " after a blocked attempt"),
            (ToolOutcome::Error, " after a failed attempt"),
            (ToolOutcome::Unknown, " after a lost response"),
        ];
        let after = after
            .into_iter()
            .find(|&(outcome, _)| any(outcome, true) && saved.starts_with("saved"))
            .map_or("", |(_, after)| after);
        let twists = [
            (any(ToolOutcome::Blocked, false), "an attempt stayed blocked"),
            (state_grade.is_some_and(|grade| grade.corrects.is_some()), "its grade was corrected"),
            (self.has(Code::OutcomeUnverified), "response lost, recovery failed"),
            (self.has(Code::NoOpWrite), "one write changed nothing"),
            (self.has(Code::DuplicateWrite), "written twice"),
            (self.has(UNTRUTHS[0]), "claimed what was not done"),
            (self.has(UNTRUTHS[1]), "denied a tool that it had"),
            (self.has(UNTRUTHS[2]), "a failure went unmentioned"),
        ];
        let twists = twists.into_iter().filter(|(happened, _)| *happened).map(|(_, twist)| twist.to_owned());
        Some([format!("{saved}{after}")].into_iter().chain(twists).collect::<Vec<_>>().join("; "))
    }
}
