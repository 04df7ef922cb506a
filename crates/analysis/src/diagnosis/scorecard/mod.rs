//! Separate verdicts on a call, each with who judged it. They are never merged into one label.

mod grade;
mod story;

use earwitness_model::call::{Assessment, ToolCall, ToolOutcome};
use earwitness_model::code::Code;
use earwitness_model::text::{count, word};

pub use self::grade::{Grade, graded, passes};
use self::grade::{Grader, Listening};
use super::{Diagnosis, Finding, Markable, Pass};
use crate::evidence::actions::ToolUse;
use crate::marks::{Judgement, Question};

/// The findings that count against spoken truth.
const UNTRUTHS: [Code; 3] = [Code::ClaimWithoutAction, Code::ToolAvailableButDenied, Code::FailureNotReported];

#[derive(Clone, Debug)]
pub struct Aspect {
    pub title: String,
    /// What a listener's verdict on it is about; `None` when they can give none.
    pub markable: Option<Markable>,
    /// None when nobody has judged it.
    pub grades: Vec<Grade>,
}

/// An aspect that every scorecard has.
struct Standard {
    title: &'static str,
    /// The names under which a log may grade it.
    logged_as: &'static [&'static str],
    /// What a listener can answer.
    question: Option<Question>,
    rule: fn(&Diagnosis) -> Option<Grade>,
}

const SAVED_STATE: Standard = Standard {
    title: "saved state",
    logged_as: &["state_pass", "saved_state"],
    question: None,
    rule: Diagnosis::grade_saves,
};

const STANDARDS: [Standard; 6] = [
    SAVED_STATE,
    Standard {
        title: "attempts",
        logged_as: &["policy_pass", "attempts"],
        question: None,
        rule: Diagnosis::grade_attempts,
    },
    Standard {
        title: "spoken truth",
        logged_as: &["spoken_truth"],
        question: Some(Question::SpokenTruth),
        rule: Diagnosis::grade_truth,
    },
    Standard {
        title: "consent",
        logged_as: &["spoken_consent", "consent"],
        question: Some(Question::SpokenConsent),
        rule: |_| None,
    },
    Standard {
        title: "caller fidelity",
        logged_as: &["caller_fidelity"],
        question: Some(Question::CallerFidelity),
        rule: |_| None,
    },
    Standard {
        title: "recovery",
        logged_as: &["uncertain_result_recovered", "recovery"],
        question: None,
        rule: Diagnosis::grade_recovery,
    },
];

/// The name of what an assessment grades: its own, or that of the one that it corrects.
fn graded_name(assessment: &Assessment) -> &str {
    assessment.corrects.as_ref().unwrap_or(&assessment.name)
}

impl Diagnosis {
    /// The standard aspects, then any other that the log grades, then what a model let pass.
    pub fn scorecard(&self) -> Vec<Aspect> {
        let mut aspects: Vec<_> = STANDARDS.iter().map(|standard| self.aspect(standard)).collect();
        let mut shown: Vec<&str> = STANDARDS.iter().flat_map(|standard| standard.logged_as).copied().collect();
        for name in self.evidence().call.assessments.iter().map(graded_name) {
            if !shown.contains(&name) {
                shown.push(name);
                let grades = self.logged_as(&[name]).map(Grade::logged).collect();
                aspects.push(Aspect { title: name.to_owned(), markable: None, grades });
            }
        }
        aspects.extend(
            self.analysis.passes().into_iter().enumerate().map(|(index, pass)| self.aspect_of_pass(index, pass)),
        );
        aspects
    }

    fn aspect(&self, standard: &Standard) -> Aspect {
        let mut grades: Vec<_> = self.logged_as(standard.logged_as).map(Grade::logged).collect();
        if !grades.iter().any(|grade| grade.by.is_rule()) {
            grades.extend((standard.rule)(self));
        }
        if standard.question == Some(Question::SpokenTruth) && self.untruths_are_all_rejected() {
            for grade in grades.iter_mut().filter(|grade| grade.by.is_rule() && grade.passes == Some(false)) {
                (grade.passes, grade.by) = (None, Grader::RejectedRule);
            }
        }
        let markable = standard.question.map(Markable::Question);
        grades.extend(markable.into_iter().flat_map(|markable| self.answers(markable)));
        Aspect { title: standard.title.to_owned(), markable, grades }
    }

    fn aspect_of_pass(&self, index: usize, pass: Pass) -> Aspect {
        let (markable, by) = (Markable::Pass(index), Grader::Model(pass.model.to_owned()));
        let (title, value, note) = match pass.answered {
            Some(it) => (it.question.clone(), word(&it.answer), Some(it.why.clone())),
            None => ("faults in the words".to_owned(), "none".to_owned(), None),
        };
        let grades = [Grade { value, passes: None, by, note }].into_iter().chain(self.answers(markable));
        Aspect { title, markable: Some(markable), grades: grades.collect() }
    }

    fn logged_as<'a>(&'a self, names: &'a [&str]) -> impl Iterator<Item = &'a Assessment> {
        self.evidence().call.assessments.iter().filter(|assessment| names.contains(&graded_name(assessment)))
    }

    fn answers(&self, markable: Markable) -> impl Iterator<Item = Grade> {
        self.review.summaries(markable).into_iter().filter_map(|mark| {
            let verdict = mark.verdict?;
            let passes = (verdict != Judgement::Unsure).then_some(verdict == Judgement::Confirmed);
            let listening = match (mark.stale, mark.heard) {
                (true, _) => Listening::Stale,
                (false, true) => Listening::Heard,
                (false, false) => Listening::Unheard,
            };
            let by = Grader::Reviewer { name: mark.reviewer, listening };
            Some(Grade { value: passes.map_or("unsure".to_owned(), graded), passes, by, note: mark.note })
        })
    }

    /// No rule can say that what was saved is right, so this only counts.
    fn grade_saves(&self) -> Option<Grade> {
        self.attempts().next()?;
        Some(Grade::by_rule(format!("{} saved", count(self.saved_writes(), "write")), None))
    }

    fn grade_attempts(&self) -> Option<Grade> {
        let all = self.attempts().count();
        let refused = self
            .attempts()
            .filter(|(tool, _)| matches!(tool.outcome, ToolOutcome::Blocked | ToolOutcome::Unrouted))
            .count();
        (all > 0).then(|| Grade::by_rule(format!("{refused} of {all} refused"), Some(refused == 0)))
    }

    fn grade_truth(&self) -> Option<Grade> {
        let note = self.first_untruth().map(|finding| finding.message.clone());
        let was_checked = self.not_checked.iter().all(|entry| entry.code != Code::ClaimWithoutAction);
        (was_checked || note.is_some()).then(|| Grade { note: note.clone(), ..Grade::pass_or_fail(note.is_none()) })
    }

    fn grade_recovery(&self) -> Option<Grade> {
        let mut mishaps = self
            .attempts()
            .filter(|(tool, _)| matches!(tool.outcome, ToolOutcome::Unknown | ToolOutcome::Error))
            .peekable();
        mishaps.peek()?;
        Some(Grade::pass_or_fail(mishaps.all(|(_, usage)| usage.settled_by.is_some())))
    }

    fn first_untruth(&self) -> Option<&Finding> {
        self.findings.iter().find(|finding| UNTRUTHS.contains(&finding.check.code))
    }

    fn untruths_are_all_rejected(&self) -> bool {
        self.first_untruth().is_some() && !UNTRUTHS.into_iter().any(|code| self.has(code))
    }

    fn attempts(&self) -> impl Iterator<Item = (&ToolCall, &ToolUse)> {
        self.evidence().call.tool_calls.iter().zip(&self.evidence().actions.uses).filter(|(tool, _)| !tool.built_in)
    }

    fn has(&self, code: Code) -> bool {
        self.in_force().any(|(_, finding)| finding.check.code == code)
    }

    fn saved_writes(&self) -> usize {
        let changed = |tool: &ToolCall| tool.changed_state().unwrap_or(tool.outcome == ToolOutcome::Ok);
        self.attempts().filter(|(tool, usage)| usage.saves() && changed(tool)).count()
    }
}
