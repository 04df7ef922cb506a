//! Whether the caller was passed on, and whether they reached anybody.

use earwitness_model::call::{CallMs, Party, Span, Speaker, ToolOutcome};
use earwitness_model::text::{quote, quote_as_sentence};

use super::speech::{Remark, Speech, remarks_by};
use crate::evidence::Evidence;
use crate::evidence::transfers::{self, has_failed};
use crate::wording::{Act, Sentence, Wish};

/// What to listen to after an attempt.
const AFTERMATH_MS: i64 = 4000;
/// A caller who hangs up sooner than this left no time to make the transfer.
const TIME_TO_TRANSFER_MS: i64 = 10_000;
/// A recorded message that turns the caller away is no longer than this.
const DEAD_END_WORDS: usize = 30;
const DEAD_END: &str = "the caller got only a short message, and nobody to talk to.";

#[derive(Clone, Debug, Default)]
pub enum Handover {
    #[default]
    None,
    /// The log shows a transfer that did not fail, by this tool call if by any.
    Logged(Option<usize>),
    /// The agent announced one in this turn, and nothing shows that it failed.
    Announced(usize),
    Failed(FailedTransfer),
}

#[derive(Clone, Debug)]
pub struct FailedTransfer {
    pub span: Span,
    /// In whole sentences.
    pub story: String,
    pub tool_call: Option<usize>,
    /// The turn that announced it, when nothing in the log did.
    pub announcement: Option<usize>,
    /// The agent told the caller that it had failed.
    pub is_admitted: bool,
}

impl Handover {
    pub fn of(evidence: &Evidence, talk: &[Speech]) -> Self {
        if evidence.was_handed_over() {
            let failed = left_calling_out(evidence).or_else(|| left_with_a_mailbox(evidence, talk));
            return failed.map_or(Self::Logged(evidence.last_handover_index()), Self::Failed);
        }
        if let Some(failed) = failed_attempt(evidence) {
            return Self::Failed(failed);
        }
        let agents = remarks_by(talk, Speaker::Agent);
        let Some(announcement) = agents.rev().find(|remark| remark.sentence.does(Act::AnnouncesTransfer)) else {
            return Self::after_an_offer(evidence, talk);
        };
        let aftermath = Aftermath::of(evidence, talk, announcement);
        let is_admitted = aftermath.far_end.iter().any(|it| it.does(Act::TellsOfTrouble)) && !aftermath.is_mailbox();
        let instead =
            if is_admitted { Some("then said that it had failed.".to_owned()) } else { aftermath.failure(evidence) };
        instead.map_or(Self::Announced(announcement.turn), |instead| {
            Self::Failed(FailedTransfer { is_admitted, ..aftermath.failed(evidence, &instead) })
        })
    }

    /// A transcript may lose the announcement. An offer of a person and then a dead end still show what happened.
    fn after_an_offer(evidence: &Evidence, talk: &[Speech]) -> Self {
        let offer = remarks_by(talk, Speaker::Agent).rfind(|it| it.sentence.asks() && it.sentence.speaks_of_people());
        let aftermath = offer.map(|offer| Aftermath::of(evidence, talk, offer));
        let dead_end = aftermath.filter(|it| it.is_dead_end() && it.has(Sentence::answers_the_phone));
        dead_end.map_or(Self::None, |it| Self::Failed(it.failed(evidence, DEAD_END)))
    }
}

fn failed_attempt(evidence: &Evidence) -> Option<FailedTransfer> {
    let failed = |span: Span, story, tool_call| {
        let mut later = evidence.conversation.said_by(Speaker::Agent).filter(|it| it.at + it.slack_ms > span.start);
        let is_admitted = later.any(|line| line.does(Act::TellsOfTrouble));
        FailedTransfer { span: span.padded(0, AFTERMATH_MS), story, tool_call, announcement: None, is_admitted }
    };
    if let Some(call) = evidence.last_handover().filter(|call| has_failed(call)) {
        let code = call.code.as_ref().map(|code| format!(" ({code})")).unwrap_or_default();
        let story = format!("The transfer by {} was not made{code}.", call.name);
        return Some(failed(call.span(), story, evidence.last_handover_index()));
    }
    let event = transfers::events(&evidence.call).pop().filter(|last| last.has_failed)?;
    let story = format!("A transfer was begun and ended as {}.", quote(event.reason.unwrap_or("failed")));
    Some(failed(Span::new(event.at, event.at), story, None))
}

/// A transfer that never answered, after which the caller is still on the line and alone.
fn left_calling_out(evidence: &Evidence) -> Option<FailedTransfer> {
    let call = evidence.last_handover().filter(|call| call.outcome == ToolOutcome::Pending)?;
    let last =
        evidence.conversation.said().next_back().filter(|it| it.is_by(Speaker::Caller) && it.at > call.started)?;
    let is_alone = evidence.call.ended_by() == Some(Party::Caller) && last.does(Act::AsksIfAnyoneIsThere);
    is_alone.then(|| FailedTransfer {
        span: Span::new(call.started, last.span.end),
        story: format!("{} never answered, and the caller said {} and hung up.", call.name, quote(&last.text)),
        tool_call: evidence.last_handover_index(),
        announcement: None,
        is_admitted: false,
    })
}

/// A transfer that the log has as made, after which a mailbox is heard.
fn left_with_a_mailbox(evidence: &Evidence, talk: &[Speech]) -> Option<FailedTransfer> {
    let begun = evidence
        .last_handover()
        .map(|call| call.started)
        .or_else(|| Some(transfers::events(&evidence.call).pop()?.at))?;
    let mut later = talk.iter().flat_map(|speech| &speech.remarks).filter(|remark| remark.at > begun);
    let mailbox = later.find(|remark| remark.sentence.is_from_a_mailbox() && remark.wish.is_none())?;
    Some(FailedTransfer {
        span: evidence.conversation.turns[mailbox.turn].span,
        story: format!("The transfer reached a mailbox, which said {}", quote_as_sentence(mailbox.sentence.text)),
        tool_call: evidence.last_handover_index(),
        announcement: None,
        is_admitted: false,
    })
}

/// What followed the announcement of a transfer that the log does not show.
struct Aftermath<'s, 'a> {
    announcement: &'s Remark<'a>,
    /// All that came from the agent's side, whoever said it.
    far_end: Vec<Sentence<'a, 's>>,
    /// What the caller said after the last of that.
    unanswered: &'s [Remark<'a>],
}

impl<'s, 'a> Aftermath<'s, 'a> {
    fn of(evidence: &'a Evidence, talk: &'s [Speech<'a>], announcement: &'s Remark<'a>) -> Self {
        let later = remarks_by(talk, Speaker::Agent).skip_while(|it| !std::ptr::eq(*it, announcement)).skip(1);
        let run_on =
            evidence.conversation.phrases().map(|phrases| phrases.read(announcement.sentence.after_transfer()));
        let far_end = run_on.into_iter().flatten().chain(later.map(|remark| remark.sentence.clone())).collect();
        let last = talk.last().filter(|last| last.is_by(Speaker::Caller));
        Self { announcement, far_end, unanswered: last.map_or(&[], |last| &last.remarks) }
    }

    fn has(&self, test: fn(&Sentence<'a, 's>) -> bool) -> bool {
        self.far_end.iter().any(test)
    }

    fn is_mailbox(&self) -> bool {
        let is_at_far_end =
            self.has(Sentence::is_from_a_mailbox) && (self.has(Sentence::greets) || !self.has(Sentence::asks));
        // Once the agent has left, a transcript may give the far end's words to the caller.
        is_at_far_end || self.unanswered.iter().any(|remark| remark.sentence.is_from_a_mailbox())
    }

    /// Whoever takes a call over talks with the caller. A recording says its piece and asks nothing.
    fn is_one_way(&self) -> bool {
        // A recogniser may give a bare "Hello" a question mark.
        let asks = |it: &Sentence| it.asks() && !(it.greets() && it.words().count() == 1);
        let words = self.far_end.iter().map(|it| it.words().count()).sum::<usize>();
        words <= DEAD_END_WORDS && !self.far_end.iter().any(asks)
    }

    fn is_dead_end(&self) -> bool {
        let is_recording = self.has(Sentence::answers_the_phone) && !self.unanswered.is_empty();
        self.is_one_way() && self.has(Sentence::greets) && (self.has(Sentence::has_farewell) || is_recording)
    }

    fn failed(&self, evidence: &Evidence, instead: &str) -> FailedTransfer {
        let announced = evidence.conversation.turns[self.announcement.turn].span;
        FailedTransfer {
            span: Span::new(announced.start, self.until(evidence).max(announced.end)),
            story: format!("The agent said {}, but {instead}", quote(self.announcement.sentence.text)),
            tool_call: None,
            announcement: Some(self.announcement.turn),
            is_admitted: false,
        }
    }

    /// As the second half of "the agent announced a transfer, but ...".
    fn failure(&self, evidence: &Evidence) -> Option<String> {
        if self.is_mailbox() {
            return Some("the caller reached a mailbox.".to_owned());
        }
        if self.is_dead_end() {
            return Some(DEAD_END.to_owned());
        }
        if let Some(plea) = self.plea().filter(|_| self.is_one_way()) {
            return Some(format!("the caller was left saying {}", quote_as_sentence(plea.sentence.text)));
        }
        self.never_made(evidence).map(str::to_owned)
    }

    /// The caller is the witness: they call out, or still want something when the far end has said goodbye.
    fn plea(&self) -> Option<&Remark<'a>> {
        let is_dismissed = self.has(Sentence::has_farewell);
        let pleads = |remark: &&Remark| {
            remark.sentence.does(Act::AsksIfAnyoneIsThere)
                || (is_dismissed && (remark.sentence.does(Act::WantsMore) || remark.wish == Some(Wish::Person)))
        };
        self.unanswered.iter().find(pleads)
    }

    fn never_made(&self, evidence: &Evidence) -> Option<&'static str> {
        let (call, announced) = (&evidence.call, evidence.conversation.turns[self.announcement.turn].span);
        // A tool of any name, or the next state, may be what passes the call on.
        let mut later =
            call.tool_calls.iter().zip(&evidence.actions.uses).filter(|(it, _)| it.started >= announced.start);
        if later.any(|(_, usage)| usage.saves()) || self.has(Sentence::greets) {
            return None;
        }
        if self.is_one_way() && call.ended_by() == Some(Party::Agent) {
            return Some("it ended the call with no transfer.");
        }
        let had_time = call.end.is_some() && evidence.end - announced.end >= TIME_TO_TRANSFER_MS;
        let changed_state = call.states.last().is_some_and(|state| state.entered > announced.start);
        (evidence.actions.can_hand_over && had_time && !changed_state).then_some("it never called its transfer tool.")
    }

    /// When the failure was plain.
    fn until(&self, evidence: &Evidence) -> CallMs {
        let turns = &evidence.conversation.turns;
        let last_word = evidence.conversation.said_by(Speaker::Agent).next_back().map(|last| last.span.end);
        let last_word = last_word.filter(|_| self.is_one_way() && !self.far_end.is_empty());
        let plea = self.plea().filter(|_| !self.has(Sentence::greets)).map(|plea| turns[plea.turn].span.end);
        plea.or(last_word).unwrap_or(turns[self.announcement.turn].span.end + AFTERMATH_MS)
    }
}
