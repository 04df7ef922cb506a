//! A detail that the agent stated wrongly: the caller said so, or had given another.

use earwitness_model::call::Speaker;

use super::arguments::Argument;
use super::{DetailFault, Quote, Said, WrongDetail, recent};
use crate::evidence::service::speech::{Remark, Speech};
use crate::wording::values::{Agreement, PHONE_DIGITS, Value};
use crate::wording::{Act, Sentence};

pub fn find(talk: &[Speech], said: &[Said], arguments: &[Argument]) -> Vec<WrongDetail> {
    let (mut wrong, mut known): (_, Vec<&Value>) = (Vec::new(), Vec::new());
    for (place, speech) in talk.iter().enumerate().filter(|(_, speech)| speech.is_by(Speaker::Agent)) {
        let (before, rest) = said.split_at(said.partition_point(|it| it.place < place));
        let (own, after) = rest.split_at(rest.partition_point(|it| it.place == place));
        let statement = Statement {
            place,
            speech,
            answer: talk.get(place + 1),
            next: talk.get(place + 2),
            before: recent(before),
            own,
            after,
            arguments,
        };
        // An agent that insists is wrong about one thing.
        let is_known = |it: Said| recent(&known).iter().any(|value| value.is_same(it.value()));
        let is_nothing_new = statement.stated().next().is_some() && statement.stated().all(is_known);
        if let Some(found) = statement.disputed().or_else(|| statement.misread()).filter(|_| !is_nothing_new) {
            known.extend(statement.stated().map(Said::value));
            wrong.push(found);
        }
    }
    wrong
}

/// One of the agent's speeches, with the values that were said before it, in it and after it.
struct Statement<'a> {
    place: usize,
    speech: &'a Speech<'a>,
    answer: Option<&'a Speech<'a>>,
    /// The agent's speech after that answer.
    next: Option<&'a Speech<'a>>,
    before: &'a [Said<'a>],
    own: &'a [Said<'a>],
    after: &'a [Said<'a>],
    arguments: &'a [Argument],
}

impl<'a> Statement<'a> {
    /// The values that it gives as facts. A day or a time that is offered is no fact.
    fn stated(&self) -> impl Iterator<Item = Said<'a>> + Clone {
        let is_offer = |it: &Said| it.remark().is_none_or(|it| it.sentence.offers() || it.sentence.has_negation());
        let is_fact = move |it: &Said| match it.value() {
            Value::Date(_) | Value::Time(_) => !is_offer(it),
            Value::Digits(_) | Value::Spelled(_) | Value::Email(_) => true,
            Value::Count(..) | Value::Day(_) => false,
        };
        self.own.iter().copied().filter(is_fact)
    }

    fn callers_earlier(&self) -> impl DoubleEndedIterator<Item = Said<'a>> {
        self.before.iter().copied().filter(|it| it.is_by(Speaker::Caller))
    }

    fn is_callers_own(&self, value: &Value) -> bool {
        self.callers_earlier().any(|it| it.value().is_same(value))
    }

    fn disputed(&self) -> Option<WrongDetail> {
        let answer = self.answer.filter(|answer| !answer.has(Sentence::owns_a_mistake))?;
        let disputing = answer.find(Sentence::disputes);
        let replaced = self.replaced(disputing.is_some());
        let unsupplied = self.stated().find(|it| it.value().is_personal() && !self.is_callers_own(it.value()));
        let is_read_back = self.speech.remarks.last().is_some_and(|last| last.sentence.asks_to_confirm());
        let is_plain_no = is_read_back && unsupplied.is_some() && self.new_values().next().is_none();
        let denial =
            answer.remarks.first().filter(|first| is_plain_no && first.sentence.denies() && first.wish.is_none());
        let objection = disputing.or(replaced.and_then(|(_, right)| right.remark())).or(denial)?;
        let is_mended = self.new_values().any(|right| self.is_mended(right.value())) || self.is_asked_for_anew();
        // Where the caller gives no value in its place, it is not known which part of the sentence is wrong.
        let stating = || {
            let has_value = |remark: &Remark| self.stated().filter_map(Said::remark).any(|it| std::ptr::eq(it, remark));
            let names_a_detail = |remark: &Remark| {
                let sentence = &remark.sentence;
                !sentence.invites_an_answer() && (!sentence.details().is_empty() || sentence.tells_what_already_stood())
            };
            let about = answer.names(Sentence::content_words);
            let candidates = self.speech.remarks.iter().filter(|it| has_value(it) || names_a_detail(it));
            candidates.max_by_key(|it| it.sentence.content_words().intersection(&about).count())
        };
        let quote_of = |remark: &Remark| Quote::new(remark.turn, remark.sentence.text);
        Some(WrongDetail {
            noun: replaced.map_or("detail", |(stated, _)| stated.value().noun()),
            fault: DetailFault::Disputed { is_mended },
            said: Some(quote_of(objection)),
            read_back: Some(replaced.map(|(stated, _)| stated.quote()).or_else(|| stating().map(quote_of))?),
            saved: None,
        })
    }

    /// The values in the caller's answer that the agent had not stated.
    fn new_values(&self) -> impl Iterator<Item = Said<'a>> {
        let in_answer = self.after.iter().copied().take_while(|it| it.place == self.place + 1);
        in_answer.filter(|right| self.own.iter().all(|it| !it.value().is_same(right.value())))
    }

    /// A stated value, and the one that the caller's answer puts in its place. One that the caller had given is a change
    /// of mind, and so is any in a request.
    fn replaced(&self, is_disputed: bool) -> Option<(Said<'a>, Said<'a>)> {
        let corrects = |(stated, right): &(Said, Said)| {
            let says_no = right.speech.remarks.first().is_some_and(|first| first.sentence.denies());
            let is_near = stated.value().compare(right.value()) == Agreement::Near;
            right.remark().filter(|it| it.wish.is_none()).is_some_and(|it| {
                let is_personal = right.value().is_personal() && (says_no || is_near || it.sentence.corrects());
                // "No, my table was for Tuesday" is about the record, and is no new choice.
                is_disputed
                    || is_personal
                    || (says_no && it.sentence.has_owner() && self.speech.has(Sentence::tells_what_already_stood))
            })
        };
        let pairs =
            self.new_values().flat_map(|right| self.stated().map(move |stated| (stated, right))).filter(corrects);
        let likeness = |(stated, right): &(Said, Said)| stated.value().compare(right.value());
        let is_slip = |pair @ (stated, right): &(Said, Said)| {
            let rivals = self.stated().filter(|it| it.value().compare(right.value()) > Agreement::OtherKind).count();
            let is_cut_short = stated.value().overlaps(right.value()) && !is_disputed;
            let is_only_one = likeness(pair) == Agreement::Unrelated
                && rivals == 1
                && stated.value().is_personal() == right.value().is_personal();
            let is_meant = likeness(pair) == Agreement::Near || is_only_one;
            is_meant && !is_cut_short && !self.is_callers_own(stated.value())
        };
        pairs.filter(is_slip).max_by_key(likeness)
    }

    /// The agent apologised and asked once more, before anything was saved.
    fn is_asked_for_anew(&self) -> bool {
        let is_saved = |stated: Said| self.arguments.iter().any(|it| it.value.is_same(stated.value()));
        let asks_anew = |next: &Speech| {
            next.does(Act::TellsOfTrouble)
                && next.has(|it| it.does(Act::AsksRepeat) || !it.details_asked_for().is_empty())
        };
        self.next.is_some_and(asks_anew) && !self.stated().any(is_saved)
    }

    /// A read-back that differs from what the caller gave, whether or not they noticed.
    fn misread(&self) -> Option<WrongDetail> {
        let mut unsupplied = self.stated().filter(|it| !self.is_callers_own(it.value()));
        let (stated, given) = unsupplied.find_map(|stated| {
            Some((stated, self.callers_earlier().rfind(|given| is_misreading(stated.value(), given.value()))?))
        })?;
        let saved = self.arguments.iter().find(|it| it.value.is_same(stated.value()));
        let is_confirmed = self.answer.and_then(|it| it.remarks.first()).is_some_and(|first| first.sentence.agrees());
        Some(WrongDetail {
            noun: stated.value().noun(),
            fault: DetailFault::ReadBack { is_mended: saved.is_none() && self.is_mended(given.value()), is_confirmed },
            said: Some(given.quote()),
            read_back: Some(stated.quote()),
            saved: saved.map(|it| it.saved.clone()),
        })
    }

    /// The right value was saved, or is in the agent's very next speech.
    fn is_mended(&self, right: &Value) -> bool {
        let mut next = self
            .after
            .iter()
            .take_while(|it| it.place <= self.place + 2)
            .filter(|it| it.is_by(Speaker::Agent))
            .chain(self.own);
        next.any(|it| it.value().is_same(right)) || self.arguments.iter().any(|it| it.value.is_same(right))
    }
}

/// Whether `stated` is `given` gone wrong. A part of it is not: the agent may be cut off, or read out only the end.
fn is_misreading(stated: &Value, given: &Value) -> bool {
    let is_comparable = match (stated, given) {
        (Value::Digits(one), Value::Digits(other)) => {
            one.len() >= PHONE_DIGITS && one.len().abs_diff(other.len()) <= 1 && !stated.overlaps(given)
        }
        (Value::Spelled(_), Value::Spelled(_)) => !stated.overlaps(given),
        // Days near each other are offered and asked for all the time, but not in the years when people were born.
        (Value::Date(one), Value::Date(other)) => one.year.is_some() && other.is_long_past(),
        _ => false,
    };
    is_comparable && stated.compare(given) == Agreement::Near
}
