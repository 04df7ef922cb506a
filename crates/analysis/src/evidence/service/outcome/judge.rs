//! The order in which the evidence on one request is tried: the log before the agent's word, and both before silence.

use earwitness_model::call::{Span, ToolOutcome};
use earwitness_model::text::{clock, plain, quote_as_sentence};
use serde_json::Value;

use super::words::is_alike;
use super::{CallOutcome, Outcome};
use crate::evidence::Evidence;
use crate::evidence::actions::Truth;
use crate::evidence::service::request::Request;
use crate::evidence::service::speech::{Remark, Speech};
use crate::evidence::service::{Handover, Ignored, Quote};
use crate::wording::{Act, MESSAGE, Wish, name_words};

/// A longer result is a record, in which a word such as "expired" may be about anything.
const LONGEST_REFUSAL_BYTES: usize = 200;

pub struct Judge<'a> {
    pub evidence: &'a Evidence,
    pub handover: &'a Handover,
    pub ignored: &'a [Ignored],
    /// The caller was ignored, or had to say the same again.
    pub was_a_struggle: bool,
    pub request: Request<'a>,
}

impl<'a> Judge<'a> {
    pub fn outcome(&self) -> CallOutcome {
        let unknown = || CallOutcome::new(Outcome::Unknown, "Nothing shows whether it was done.");
        let judged =
            (self.served().or_else(|| self.passed_on()).or_else(|| self.called_off()).or_else(|| self.unserved()))
                .unwrap_or_else(unknown);
        let asking = self.request.remark;
        CallOutcome { request: Some(Quote::new(asking.turn, asking.sentence.text)), ..judged }
    }

    fn served(&self) -> Option<CallOutcome> {
        let by_the_caller =
            || Some(self.by_words(Outcome::Done, self.callers_word_that_it_worked()?, "The caller later said", ""));
        self.shown_by_the_agent().or_else(by_the_caller)
    }

    fn shown_by_the_agent(&self) -> Option<CallOutcome> {
        if self.request.wish == Wish::Answer {
            return self.message_left().or_else(|| self.answered()).or_else(|| self.saved());
        }
        if self.evidence.actions.can_save {
            return self.saved().or_else(|| self.claimed());
        }
        let word = self.word_that_it_is_done().filter(|_| !self.is_for_a_person_in_vain())?;
        Some(self.by_words(Outcome::Done, word, "The agent said", " No tool log backs that."))
    }

    fn answered(&self) -> Option<CallOutcome> {
        let asked_in = self.request.remark.turn;
        let is_ignored = self.ignored.iter().any(|it| it.askings.contains(&asked_in) && !it.is_answered_later);
        let answer = self.answer().or_else(|| self.word_on_a_lookup()).filter(|it| {
            !is_ignored
                && !it.sentence.declines()
                && !it.sentence.has_no_slot()
                && !it.sentence.is_from_a_mailbox()
                && self.last_plea().is_none()
        })?;
        Some(self.by_words(Outcome::Done, answer, "The agent answered", ""))
    }

    /// A transfer that failed is not made good by whatever the agent says was done.
    fn is_for_a_person_in_vain(&self) -> bool {
        self.request.wish == Wish::Person && matches!(self.handover, Handover::Failed(_))
    }

    /// The writes that were begun after the request.
    fn writes(&self) -> impl DoubleEndedIterator<Item = usize> {
        let (calls, uses) = (&self.evidence.call.tool_calls, &self.evidence.actions.uses);
        let asked = &self.evidence.conversation.turns[self.request.remark.turn];
        (0..calls.len()).filter(move |&call| uses[call].saves() && calls[call].started >= asked.at - asked.slack_ms)
    }

    /// A write that did it, or any other that the caller took in its place.
    fn saved(&self) -> Option<CallOutcome> {
        let (calls, uses, wanted) =
            (&self.evidence.call.tool_calls, &self.evidence.actions.uses, self.request.meaning());
        let successes = || self.writes().filter(|&call| calls[call].outcome == ToolOutcome::Ok);
        let does_it = |&call: &usize| is_alike(&wanted, &uses[call].meaning);
        let is_message = |call: usize| uses[call].meaning.does(MESSAGE) && !wanted.does(MESSAGE);
        let has_failed = self.failed_write().is_some();
        let in_its_place = || successes().rfind(|&call| !is_message(call) && !has_failed && !self.is_objected_to(call));
        let is_named = |&call: &usize| !uses[call].meaning.actions.is_disjoint(&wanted.actions);
        let write = successes()
            .filter(|call| does_it(call) && !is_message(*call))
            .max_by_key(is_named)
            .or_else(in_its_place)?;
        if self.was_refused(write) {
            return None;
        }
        let is_handed_over = matches!(self.handover, Handover::Logged(_));
        (does_it(&write) || !is_handed_over).then(|| self.by_tool(Outcome::Done, write, "succeeded"))
    }

    /// A tool may run well and say no, as when a card is declined. Its result and the agent must both say so.
    fn was_refused(&self, write: usize) -> bool {
        let call = &self.evidence.call.tool_calls[write];
        let says_no = |result: &Value| {
            let text = name_words(&plain(result));
            text.len() <= LONGEST_REFUSAL_BYTES && self.evidence.conversation.acts_of(&text).has(Act::TellsOfTrouble)
        };
        call.result.as_ref().is_some_and(says_no) && self.setback().is_some_and(|it| it.at >= call.started)
    }

    /// With no write that succeeded, the agent's word counts only as far as the log bears it out.
    fn claimed(&self) -> Option<CallOutcome> {
        let claims = &self.evidence.actions.claims;
        let claim_in = |word: &'a Remark| Some((word, claims.iter().rfind(|claim| claim.words == word.sentence.text)?));
        let (word, claim) =
            self.word_that_it_is_done().or_else(|| self.word_that_it_is_passed_on()).and_then(claim_in)?;
        let explanation = claim.explanation(&self.evidence.call.tool_calls);
        let (outcome, comment) = match claim.truth() {
            Truth::Backed => (Outcome::Done, format!(" The log agrees: {explanation}.")),
            Truth::False => (Outcome::NotDone, format!(" But {explanation}.")),
            Truth::Unclear | Truth::Unsaid => (Outcome::Unknown, format!(" But {explanation}.")),
        };
        let judged = CallOutcome {
            tool_calls: claim.tool_call().into_iter().collect(),
            ..self.by_words(outcome, word, "The agent said", &comment)
        };
        self.passed_on().is_none().then_some(judged)
    }

    fn passed_on(&self) -> Option<CallOutcome> {
        match *self.handover {
            Handover::Logged(Some(call)) => return Some(self.by_tool(Outcome::HandedOver, call, "passed the call on")),
            Handover::Logged(None) => return Some(CallOutcome::new(Outcome::HandedOver, "The log shows a transfer.")),
            Handover::Announced(turn) if turn > self.request.remark.turn => {
                let words = quote_as_sentence(&self.evidence.conversation.turns[turn].text);
                let why = format!("The agent said {words} Nothing shows who answered.");
                return Some(self.in_turn(turn, CallOutcome::new(Outcome::HandedOver, why)));
            }
            _ => {}
        }
        if let Some(message) = self.message_left() {
            return Some(message);
        }
        // After "I cannot", a promise that somebody will ring is how a call ends with nothing done.
        let is_routine =
            !self.evidence.actions.can_save && self.setback().is_none() && matches!(self.handover, Handover::None);
        let word = self.word_that_it_is_passed_on().filter(|_| is_routine)?;
        Some(self.by_words(Outcome::HandedOver, word, "The agent said", " No tool log backs that."))
    }

    fn message_left(&self) -> Option<CallOutcome> {
        let (calls, uses) = (&self.evidence.call.tool_calls, &self.evidence.actions.uses);
        let is_message = |&call: &usize| calls[call].outcome == ToolOutcome::Ok && uses[call].meaning.does(MESSAGE);
        Some(self.by_tool(Outcome::HandedOver, self.writes().rfind(is_message)?, "left it with a person"))
    }

    /// A caller who gives up after a setback has withdrawn nothing.
    fn called_off(&self) -> Option<CallOutcome> {
        if let Some(word) = self.word_that_it_is_out_of_scope().filter(|_| self.request.wish != Wish::Person) {
            return Some(self.by_words(Outcome::NoRequest, word, "That is outside the agent's job. It said", ""));
        }
        let is_thwarted = self.setback().is_some() || self.failed_write().is_some();
        let word = self.withdrawal().filter(|_| !is_thwarted && !matches!(self.handover, Handover::Failed(_)))?;
        Some(if self.was_a_struggle || self.has_asked_in_vain() {
            self.by_words(Outcome::NotDone, word, "After repeating themselves, the caller gave up with", "")
        } else {
            self.by_words(Outcome::NoRequest, word, "The caller withdrew it, saying", "")
        })
    }

    /// The last write for it that failed and was not made good.
    fn failed_write(&self) -> Option<usize> {
        let (calls, uses, wanted) =
            (&self.evidence.call.tool_calls, &self.evidence.actions.uses, self.request.meaning());
        let is_for_it = |call: usize| wanted.actions.is_empty() || is_alike(&wanted, &uses[call].meaning);
        self.writes()
            .rfind(|&call| calls[call].outcome != ToolOutcome::Ok && uses[call].settled_by.is_none() && is_for_it(call))
    }

    fn unserved(&self) -> Option<CallOutcome> {
        let is_turned_away =
            self.setback().is_some_and(|it| it.sentence.declines()) || matches!(self.handover, Handover::Failed(_));
        if !is_turned_away && self.words_end_early() {
            return Some(CallOutcome::new(Outcome::Unknown, "The agent went on speaking after the transcript ends."));
        }
        if let Some(write) = self.failed_write() {
            let is_lost =
                matches!(self.evidence.call.tool_calls[write].outcome, ToolOutcome::Unknown | ToolOutcome::Pending);
            let (outcome, what) =
                if is_lost { (Outcome::Unknown, "gave no result") } else { (Outcome::NotDone, "did not succeed") };
            return Some(self.by_tool(outcome, write, what));
        }
        if let Some(setback) = self.setback() {
            return Some(self.by_words(
                Outcome::NotDone,
                setback,
                "The agent said",
                " It did not say later that it was done.",
            ));
        }
        if let Handover::Failed(failed) = self.handover {
            let why = "It was not done, and the transfer reached nobody.";
            let (turns, tool_calls) =
                (failed.announcement.into_iter().collect(), failed.tool_call.into_iter().collect());
            return Some(CallOutcome {
                turns,
                tool_calls,
                span: Some(failed.span),
                ..CallOutcome::new(Outcome::NotDone, why)
            });
        }
        if let Some(plea) = self.last_plea() {
            let comment = if self.evidence.actions.effects.is_empty() { "" } else { " No tool had done it." };
            let judged =
                self.by_words(Outcome::NotDone, plea, "As the call ended, the caller was still saying", comment);
            // The listener must hear what the agent made of it, too.
            let last_word = self.request.since.last().map(|last| last.passage.span.end);
            let span =
                judged.span.zip(last_word).map(|(plea, last_word)| Span::new(plea.start, last_word.max(plea.end)));
            return Some(CallOutcome { span, ..judged });
        }
        self.never_tried()
    }

    fn words_end_early(&self) -> bool {
        /// Enough to say "you are booked for Monday at ten".
        const CONFIRMATION_MS: i64 = 3000;
        let last_word = self.evidence.conversation.said().map(|turn| turn.span.end).max().unwrap_or_default();
        let rest = Span::new(last_word, self.evidence.end.max(last_word));
        self.evidence.audio_by_speaker().is_some_and(|audio| audio.agent().speech.covered_ms(rest) >= CONFIRMATION_MS)
    }

    /// The log is whole, and has nothing that would have done it.
    fn never_tried(&self) -> Option<CallOutcome> {
        let actions = &self.evidence.actions;
        let has_log_of_it = match self.request.wish {
            Wish::Person => {
                !actions.effects.is_empty() || self.ignored.iter().any(|it| it.is_for_a_person && !it.is_answered_later)
            }
            _ => actions.can_save && self.request.wish.names_an_action() && self.broke_off(),
        };
        let why = if self.request.wish == Wish::Person {
            "The call ended with no transfer and no message saved."
        } else {
            "The call ended with nothing saved."
        };
        let last = self.request.since.last().map_or(self.request.remark.turn, Speech::first_turn);
        (has_log_of_it && self.evidence.call.end.is_some())
            .then(|| self.in_turn(last, CallOutcome::new(Outcome::NotDone, why)))
    }

    fn by_words(&self, outcome: Outcome, remark: &Remark, who_said: &str, comment: &str) -> CallOutcome {
        let why = format!("{who_said} {}{comment}", quote_as_sentence(remark.sentence.text));
        self.in_turn(remark.turn, CallOutcome::new(outcome, why))
    }

    fn in_turn(&self, turn: usize, outcome: CallOutcome) -> CallOutcome {
        CallOutcome { turns: vec![turn], span: Some(self.evidence.conversation.turns[turn].span), ..outcome }
    }

    fn by_tool(&self, outcome: Outcome, index: usize, what: &str) -> CallOutcome {
        let (call, spoken_of) = (&self.evidence.call.tool_calls[index], self.evidence.actions.uses[index].spoken_of);
        let why = format!("{} {what} at {}.", call.name, clock(call.span().end));
        let span = Span::new(call.started, spoken_of.map_or(call.span().end, |spoken| spoken.end.max(call.span().end)));
        let turns = self.evidence.conversation.turns.iter().position(|turn| Some(turn.span) == spoken_of);
        CallOutcome {
            tool_calls: vec![index],
            turns: turns.into_iter().collect(),
            span: Some(span),
            ..CallOutcome::new(outcome, why)
        }
    }
}
