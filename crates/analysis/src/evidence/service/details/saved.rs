//! A write that was given another value than the one that was said.

use earwitness_model::call::Speaker;
use earwitness_model::text::plain;

use super::arguments::Argument;
use super::{DetailFault, Said, WrongDetail, recent};
use crate::evidence::Evidence;
use crate::evidence::service::speech::Speech;
use crate::wording::Sentence;
use crate::wording::values::{Agreement, Value};

pub fn find(evidence: &Evidence, talk: &[Speech], said: &[Said], arguments: &[Argument]) -> Vec<WrongDetail> {
    let mut wrong: Vec<WrongDetail> = Vec::new();
    for argument in arguments {
        let write = Write::new(evidence, talk, said, argument, arguments);
        let Some((fault, meant)) = write.fault().filter(|_| !write.is_put_right()) else { continue };
        let meant_value = if argument.is_spoken_form { &argument.value } else { meant.value() };
        let last_by = |speaker| write.last_by(speaker, meant_value);
        let is_about_it =
            |it: &&Said| it.is_by(Speaker::Agent) && it.place >= meant.place && it.value().is_same(&argument.value);
        let read_back = last_by(Speaker::Agent).or_else(|| write.told.iter().rfind(is_about_it));
        let detail = WrongDetail {
            noun: argument.value.noun(),
            fault,
            said: last_by(Speaker::Caller).map(|it| it.quote()),
            read_back: read_back.map(|it| it.quote()),
            saved: Some(argument.saved.clone()),
        };
        let is_known = |known: &WrongDetail| known.saved.as_ref().is_some_and(|it| it.value == argument.saved.value);
        if !wrong.iter().any(is_known) {
            wrong.push(detail);
        }
    }
    wrong
}

/// One argument, with what was said up to its write and in the agent's word on it.
struct Write<'a> {
    evidence: &'a Evidence,
    argument: &'a Argument,
    all_arguments: &'a [Argument],
    told: &'a [Said<'a>],
    /// The speeches that were begun before the write.
    talk: &'a [Speech<'a>],
}

impl<'a> Write<'a> {
    fn new(
        evidence: &'a Evidence,
        talk: &'a [Speech<'a>],
        said: &'a [Said<'a>],
        argument: &'a Argument,
        all_arguments: &'a [Argument],
    ) -> Self {
        let started = evidence.call.tool_calls[argument.saved.tool_call].started;
        let next_answer = evidence.conversation.said_by(Speaker::Caller).map(|turn| turn.at).find(|&at| at > started);
        let told = said.iter().take_while(|it| next_answer.is_none_or(|answer| it.at() < answer)).count();
        let begun =
            talk.iter().take_while(|speech| evidence.conversation.turns[speech.first_turn()].at <= started).count();
        Self { evidence, argument, all_arguments, told: recent(&said[..told]), talk: &talk[..begun] }
    }

    /// The fault, and the value that should have been saved.
    fn fault(&self) -> Option<(DetailFault, Said<'a>)> {
        let saved = &self.argument.value;
        let agreeing = self.told.iter().rposition(|it| it.value().is_same(saved));
        if self.argument.is_spoken_form {
            return agreeing.map(|at| (DetailFault::SavedAsSpoken, self.told[at]));
        }
        let since = agreeing.map_or(0, |at| at + 1);
        let is_later = |it: &&Said| agreeing.is_none_or(|at| it.place > self.told[at].place);
        let is_rival =
            |it: &&Said| it.value().compare(saved) == Agreement::Near && !self.is_saved_elsewhere(it.value());
        let rival = *self.told[since..].iter().filter(is_later).rfind(is_rival)?;
        let is_agreed = Speaker::BOTH.into_iter().all(|speaker| self.last_by(speaker, rival.value()).is_some());
        let is_settled = match saved {
            Value::Date(_) | Value::Time(_) | Value::Count(..) => {
                is_agreed
                    && self.is_last_word(rival)
                    && (self.is_read_back(rival) || (agreeing.is_none() && self.is_only_candidate()))
            }
            _ if agreeing.is_some() => self.is_callers_correction(rival),
            // The caller may have given the rest of it after a pause, or run on into another number.
            _ => is_agreed || (rival.is_by(Speaker::Caller) && !rival.value().overlaps(saved) && !self.was_looked_up()),
        };
        is_settled.then_some((DetailFault::Saved, rival))
    }

    fn last_by(&self, speaker: Speaker, value: &Value) -> Option<&'a Said<'a>> {
        self.told.iter().rfind(|it| it.is_by(speaker) && it.value().is_same(value))
    }

    fn is_callers_correction(&self, rival: Said) -> bool {
        let corrects = |it: &Said| {
            it.is_by(Speaker::Caller) && it.speech.has(Sentence::corrects) && it.value().is_same(rival.value())
        };
        let first = self.told.iter().position(|it| it.value().is_same(&self.argument.value));
        self.told[first.unwrap_or(0)..].iter().any(corrects)
    }

    /// Dates, times and counts are many in a call, so one is held against a write only if it was the last word on them.
    fn is_last_word(&self, rival: Said) -> bool {
        let from = self.last_by(Speaker::Caller, rival.value()).map_or(rival.place, |it| it.place);
        let is_offer = rival.is_by(Speaker::Agent) && rival.speech.has(Sentence::offers);
        let is_worked_out = self.argument.is_an_end && matches!(rival.value(), Value::Day(_));
        let mut since = self.talk.iter().skip(rival.place + 1).filter(|speech| speech.is_by(Speaker::Caller));
        !is_offer
            && !is_worked_out
            && !since.any(may_change_a_choice)
            && !self.told.iter().any(|it| it.place >= from && self.may_mean_it(it))
    }

    /// "Make it three" and "the day after tomorrow" may each be the saved value.
    fn may_mean_it(&self, said: &Said) -> bool {
        match (&self.argument.value, said.value()) {
            (Value::Time(time), Value::Count(number, _)) => time.spoken_hour() == *number,
            (Value::Date(date), Value::Count(number, _)) => u64::try_from(date.day) == Ok(*number),
            (Value::Date(_), Value::Day(None)) => {
                said.remark().is_some_and(|it| !it.sentence.offers_more_help() && !it.sentence.has_farewell())
            }
            _ => false,
        }
    }

    fn is_only_candidate(&self) -> bool {
        !self.told.iter().any(|it| self.may_mean_it(it))
    }

    /// The agent said it after the caller had. A caller who echoes the closing time has not chosen it.
    fn is_read_back(&self, rival: Said) -> bool {
        let first_given = self.told.iter().find(|it| it.is_by(Speaker::Caller) && it.value().is_same(rival.value()));
        first_given
            .zip(self.last_by(Speaker::Agent, rival.value()))
            .is_some_and(|(given, read)| given.place < read.place)
    }

    /// A stay has a last day as well as a first.
    fn is_saved_elsewhere(&self, value: &Value) -> bool {
        self.all_arguments.iter().any(|other| other.value.is_same(value))
    }

    /// The records may spell a name or hold a number otherwise than the caller gave it.
    fn was_looked_up(&self) -> bool {
        let earlier = &self.evidence.call.tool_calls[..self.argument.saved.tool_call];
        earlier
            .iter()
            .filter_map(|call| call.result.as_ref())
            .any(|result| plain(result).contains(&self.argument.saved.value))
    }

    /// A later write of the same argument has taken its place.
    fn is_put_right(&self) -> bool {
        let own = &self.argument.saved;
        let replaces = |other: &Argument| other.saved.tool_call > own.tool_call && other.saved.argument == own.argument;
        self.all_arguments.iter().any(|other| replaces(other) && other.saved.value != own.value)
    }
}

/// "Add two more" and "half an hour later" change a choice without naming the new value.
fn may_change_a_choice(speech: &Speech) -> bool {
    let has_a_choice = speech.values.iter().any(|mention| !mention.value.is_personal());
    let is_assent = speech.remarks.first().is_some_and(|first| first.sentence.agrees());
    has_a_choice || speech.has(Sentence::corrects) || (!is_assent && speech.remarks.iter().any(|it| it.wish.is_some()))
}
