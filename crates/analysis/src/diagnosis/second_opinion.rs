//! Sets a model's opinions beside what the checks found. A model can add a fault, and can never take one away.

use earwitness_model::text::count;

use super::{Analysis, Answered, Detected, Detection, Judged, NotChecked};
use crate::checks::{self, Basis, Code, Hit, Severity};
use crate::evidence::actions::{Claim, Truth};
use crate::evidence::service::{CallOutcome, Outcome, Quote};
use crate::evidence::{Evidence, Turn};
use crate::opinions::{
    Appraisal, ByModel, ClaimOpinion, ClaimVerdict, FAULTS, Grounds, Opinions, Reply, is_same_question,
};

/// Only the log or the recording can show that these did not happen, so a model's silence does not check them.
const BEYOND_THE_WORDS: [Code; 2] = [Code::HungUpOnCaller, Code::SpokeToNobody];

impl Analysis {
    pub fn with_opinions(mut self, opinions: Opinions) -> Self {
        let (evidence, detection) = (&self.evidence, &mut self.detection);
        if let Some((model, appraisal)) = opinions.appraisal() {
            // A saved report brings the findings of the model that judged it then.
            detection.forget_appraisal();
            if self.judged.replaced_outcome.is_some() {
                self.outcome = evidence.service.outcome.clone();
            }
            let outcome = outcome_of(appraisal, model, evidence);
            let is_unmet = outcome.outcome == Outcome::NotDone;
            let unmet = is_unmet.then_some((Code::RequestNotMet, &appraisal.outcome_grounds));
            // A model may offer an opinion where none was asked for, even on a call that has no tool log.
            let was_asked =
                |it: &&ClaimOpinion| evidence.actions.claims.iter().any(|claim| is_about(it, claim, evidence));
            let false_claims = appraisal.claims.iter().filter(|it| it.verdict == ClaimVerdict::False).filter(was_asked);
            let faults = (false_claims.map(|it| (Code::ClaimWithoutAction, &it.grounds)))
                .chain(appraisal.faults.iter().map(|it| (it.code, &it.grounds)))
                .chain(unmet);
            for (code, grounds) in faults {
                detection.add_by_model(code, grounds.hit(model, evidence), place_of(grounds, evidence));
            }
            let replaced_outcome = outranks(&outcome, &self.outcome, evidence)
                .then(|| std::mem::replace(&mut self.outcome, outcome).outcome);
            detection.note_what_was_checked(appraisal, self.outcome.outcome, evidence);
            let notices: Vec<String> = notices(appraisal, model).filter(|it| !self.notices.contains(it)).collect();
            self.notices.extend(notices);
            self.judged = Judged { replaced_outcome, questions: self.judged.questions, ..Judged::of(model, appraisal) };
        } else if opinions.has_stale {
            let needs_model = |entry: &&mut NotChecked| entry.missing == Opinions::default().missing().0;
            detection.not_checked.iter_mut().filter(needs_model).for_each(|it| it.missing = opinions.missing().0);
        }
        for (model, answer) in opinions.answers().filter(|(_, answer)| answer.is_listed) {
            self.judged.add(Answered::of(model, answer, evidence));
            detection.hits.retain(|it| !is_a_yes_to(&answer.question, it));
            if answer.reply == Reply::Yes {
                let place = place_of(&answer.grounds, evidence);
                detection.add_by_model(Code::AnsweredYes, answer.hit(model, evidence), place);
            }
        }
        self.evidence.opinions = opinions;
        self
    }

    /// A rule has taken the question over, so its answer is the rule's finding and no second one.
    pub fn note_question_of_rule(&mut self, question: &str) {
        self.detection.hits.retain(|it| !is_a_yes_to(question, it));
        if let Some((model, answer)) = self.evidence.opinions.answer_to(question) {
            self.judged.add(Answered::of(model, answer, &self.evidence));
        }
    }
}

fn is_a_yes_to(question: &str, detected: &Detected) -> bool {
    detected.check.code == Code::AnsweredYes && detected.hit.question().is_some_and(|it| is_same_question(it, question))
}

/// The turn in which the model says that it happened.
fn place_of<'a>(grounds: &Grounds, evidence: &'a Evidence) -> Option<&'a Turn> {
    grounds.turns(evidence).first().map(|&turn| &evidence.conversation.turns[turn])
}

/// The other codes under which a check reports what a model calls `code`.
fn other_names(code: Code) -> &'static [Code] {
    match code {
        Code::AskedAgain => &[Code::RepeatedLine],
        Code::RepeatedLine => &[Code::AskedAgain],
        Code::HungUpOnCaller => &[Code::TransferFailed],
        Code::RequestNotMet => &[Code::ClaimWithoutAction],
        Code::DetailWrong => &[Code::AmountMismatch],
        Code::UnsupportedStatement => &[Code::ClaimWithoutAction, Code::AmountMismatch, Code::DetailWrong],
        _ => &[],
    }
}

impl Detection {
    fn forget_appraisal(&mut self) {
        let is_of_appraisal = |hit: &Hit| hit.by_model.is_some() && hit.question().is_none();
        self.hits.retain(|it| !(is_of_appraisal(&it.hit) && it.hit.by_model.as_ref().is_some_and(|by| by.is_alone)));
        for hit in self.hits.iter_mut().map(|it| &mut it.hit).filter(|hit| is_of_appraisal(hit)) {
            hit.by_model = None;
            hit.basis.retain(|&basis| basis != Basis::Model);
        }
    }

    /// One fault is one finding: where a check has it already, that hit stands and gains the model as a witness.
    fn add_by_model(&mut self, code: Code, hit: Hit, place: Option<&Turn>) {
        let is_same_fault = |earlier: &&mut Detected| {
            let its = &earlier.hit;
            if earlier.check.code == code {
                // A call has one outcome, and so one unmet request.
                let is_there = code == Code::RequestNotMet
                    || its.span.overlap_ms(hit.span) > 0
                    || place.is_some_and(|turn| its.turns.contains(&turn.id));
                is_there && its.question() == hit.question()
            } else {
                other_names(code).contains(&earlier.check.code)
                    && place.is_some_and(|turn| its.span.overlap_ms(turn.span) > 0)
            }
        };
        match self.hits.iter_mut().find(is_same_fault).map(|earlier| &mut earlier.hit) {
            None => self.hits.push(Detected::new(checks::of(code), hit)),
            Some(earlier) if earlier.by_model.is_some() => {}
            Some(earlier) => {
                earlier.basis.push(Basis::Model);
                earlier.by_model = hit.by_model.map(|by| ByModel { is_alone: false, ..by });
                // What a check took for harmless must not hide the model's warning.
                earlier.severity = earlier.severity.map(|own| own.max(Severity::Warning));
            }
        }
    }

    fn note_what_was_checked(&mut self, appraisal: &Appraisal, outcome: Outcome, evidence: &Evidence) {
        let has_hit = |code: Code| self.hits.iter().any(|it| it.check.code == code && it.hit.by_model.is_some());
        let is_settled = |code: Code| match code {
            _ if has_hit(code) => true,
            Code::RequestNotMet => outcome != Outcome::Unknown,
            Code::ClaimWithoutAction => finds_unclear_claims_sound(appraisal, evidence),
            _ => FAULTS.contains(&code) && !BEYOND_THE_WORDS.contains(&code),
        };
        self.not_checked.retain(|entry| entry.rule.is_some() || !is_settled(entry.code));
        for code in FAULTS.into_iter().filter(|&code| self.hits.iter().all(|it| it.check.code != code)) {
            let needs_instructions = matches!(code, Code::UnsupportedStatement | Code::UnsafeReply);
            let missing = if appraisal.dropped.contains(&code) {
                Some("an answer whose quotations are in the call")
            } else {
                (needs_instructions && appraisal.lacked_agent_instructions)
                    .then_some("a model with room for the agent's prompt")
            };
            let is_listed = self.not_checked.iter().any(|entry| entry.code == code);
            self.not_checked.extend(missing.filter(|_| !is_listed).map(|missing| NotChecked::new(code, missing)));
        }
    }
}

fn is_about(opinion: &ClaimOpinion, claim: &Claim, evidence: &Evidence) -> bool {
    claim.is_open_to_opinion()
        && place_of(&opinion.grounds, evidence).is_some_and(|turn| turn.span.overlap_ms(claim.span) > 0)
}

fn finds_unclear_claims_sound(appraisal: &Appraisal, evidence: &Evidence) -> bool {
    let is_sound = |claim: &Claim| {
        appraisal.claims.iter().any(|it| it.verdict == ClaimVerdict::Sound && is_about(it, claim, evidence))
    };
    let mut unclear = evidence.actions.claims.iter().filter(|claim| claim.truth() == Truth::Unclear).peekable();
    unclear.peek().is_some() && unclear.all(is_sound)
}

fn outcome_of(appraisal: &Appraisal, model: &str, evidence: &Evidence) -> CallOutcome {
    let grounds = &appraisal.outcome_grounds;
    let request = appraisal.request.as_ref();
    let is_a_tool_call = |&call: &usize| call < evidence.call.tool_calls.len();
    CallOutcome {
        request: request.and_then(|it| Some(Quote::new(it.turn(evidence)?, it.quote.clone()))),
        turns: grounds.turns(evidence),
        tool_calls: grounds.tool_calls.iter().copied().filter(is_a_tool_call).collect(),
        span: grounds.window(evidence),
        ..CallOutcome::new(appraisal.outcome, grounds.reason(model))
    }
}

/// "Not done" stands, whoever says it. Otherwise the model fills in only what the words left open, and not a write
/// whose result was lost.
fn outranks(of_model: &CallOutcome, of_checks: &CallOutcome, evidence: &Evidence) -> bool {
    match (of_checks.outcome, of_model.outcome) {
        (Outcome::NotDone, _) | (_, Outcome::Unknown) => false,
        (_, Outcome::NotDone) => true,
        (Outcome::Unknown | Outcome::NoRequest, _) => {
            of_checks.tool_calls.is_empty() && !evidence.is_still_being_written
        }
        _ => false,
    }
}

fn notices(appraisal: &Appraisal, model: &str) -> impl Iterator<Item = String> {
    let dropped = count(appraisal.dropped.len(), "answer");
    let notices = [
        (!appraisal.dropped.is_empty()).then(|| format!("Dropped {dropped} of {model} for quoting what was not said.")),
        appraisal.lacked_agent_instructions.then(|| {
            format!(
                "{model} had no room for the agent's prompt. With a larger context, run `earwitness judge --force`."
            )
        }),
    ];
    notices.into_iter().flatten()
}
