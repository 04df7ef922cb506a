//! What had been asked for, admitted and announced by the time of a claim.

use std::collections::HashMap;

use earwitness_model::call::{CallMs, Speaker};

use super::statement::Statement;
use crate::evidence::actions::sentences::SpokenSentence;
use crate::evidence::actions::tool::proposed_actions;
use crate::wording::{CHANGE, Meaning, Names, numbers};

/// A longer answer to an offer is more than a yes.
const ASSENT_WORDS: usize = 6;
const OPENING_SENTENCES: usize = 4;
/// How many of the agent's last sentences may hold the offer that a yes answers.
const OFFER_SENTENCES: usize = 2;

/// A turn is what the caller says and the agent's answer to it.
#[derive(Default)]
pub struct Dialogue<'a> {
    this_turn: &'a [SpokenSentence<'a>],
    last_turn: &'a [SpokenSentence<'a>],
    /// The actions proposed in this turn or the last.
    just_proposed: Names,
    /// Every action proposed so far, and every new thing that the caller has named.
    raised: Names,
    /// Every action that the caller has asked for.
    asked_for: Names,
    /// The actions that the caller has told of as done.
    callers_news: Names,
    /// When the agent last said that something had failed, counting all of this turn.
    admitted_at: Option<CallMs>,
    announced: HashMap<usize, Announcement>,
    /// Every word that may name a thing, with the turn of the caller's request that brought it up, if one did.
    topics: HashMap<String, Option<usize>>,
}

/// The first claim that a write backed.
#[derive(Clone, Copy)]
pub struct Announcement {
    turn: usize,
    pub as_change: bool,
}

impl<'a> Dialogue<'a> {
    pub fn begin(&mut self, turn: &'a [SpokenSentence<'a>]) {
        self.last_turn = std::mem::replace(&mut self.this_turn, turn);
        let answered = turn.iter().rposition(|spoken| spoken.speaker == Speaker::Caller).map_or(0, |last| last + 1);
        let asking = self.last_turn.iter().chain(&turn[..answered]);
        self.just_proposed = asking.flat_map(|spoken| proposed_actions(&spoken.sentence)).collect();
        self.raised.extend(self.just_proposed.iter().cloned());
        for SpokenSentence { speaker, sentence, until, turn, .. } in turn {
            let is_request = *speaker == Speaker::Caller && sentence.proposals().next().is_some();
            for topic in sentence.topics() {
                self.topics.entry(topic).or_insert(is_request.then_some(*turn));
            }
            if *speaker == Speaker::Caller {
                self.callers_news.extend(sentence.past_actions());
                self.asked_for.extend(proposed_actions(sentence));
                if !sentence.has_owner() {
                    self.raised.extend(sentence.things());
                }
            } else if sentence.admits_failure() {
                self.admitted_at = Some(*until);
            }
        }
    }

    pub fn note_announced(&mut self, write: usize, statement: &Statement) {
        let first = Announcement { turn: statement.spoken.turn, as_change: false };
        self.announced.entry(write).or_insert(first).as_change |= statement.meaning.does(CHANGE);
    }

    /// How a write was announced, if that was before this turn.
    pub fn earlier_announcement(&self, write: usize) -> Option<Announcement> {
        let turn = self.this_turn.first()?.turn;
        self.announced.get(&write).copied().filter(|announcement| announcement.turn < turn)
    }

    /// Whether the word first came up after the announcement, in a request of the caller's.
    pub fn is_requested_since(&self, topic: &str, announcement: Announcement) -> bool {
        self.topics.get(topic).is_some_and(|&turn| turn > Some(announcement.turn))
    }

    pub fn is_in_this_turn(&self, at: CallMs) -> bool {
        self.this_turn.first().is_none_or(|first| first.turn == 0 || at >= first.from)
    }

    pub fn is_in_last_two_turns(&self, at: CallMs) -> bool {
        self.last_turn.first().is_none_or(|first| first.turn == 0 || at >= first.from)
    }

    pub fn has_admitted_since(&self, at: CallMs) -> bool {
        self.admitted_at.is_some_and(|admitted| admitted >= at)
    }

    pub fn was_just_proposed(&self, meaning: &Meaning) -> bool {
        !meaning.actions.is_disjoint(&self.just_proposed)
    }

    pub fn was_raised(&self, meaning: &Meaning) -> bool {
        !meaning.actions.is_disjoint(&self.raised) || !meaning.things.is_disjoint(&self.raised)
    }

    pub fn was_asked_for(&self, meaning: &Meaning) -> bool {
        !meaning.actions.is_disjoint(&self.asked_for)
    }

    /// Whether the caller has just said a number, such as a time, without turning it down.
    pub fn caller_names_a_time(&self) -> bool {
        let mut answer = self.this_turn.iter().filter(|spoken| spoken.speaker == Speaker::Caller);
        answer.any(|spoken| !numbers(spoken.sentence.text).is_empty() && !spoken.sentence.has_negation())
    }

    pub fn caller_has_just_asked(&self) -> bool {
        self.this_turn.iter().any(|spoken| spoken.speaker == Speaker::Caller && spoken.sentence.asks())
    }

    /// Whether the sentence is among the first of the agent's answer.
    pub fn opens_the_answer(&self, spoken: &SpokenSentence) -> bool {
        let answer = self.this_turn.iter().filter(|other| other.speaker == Speaker::Agent);
        answer.take(OPENING_SENTENCES).any(|other| std::ptr::eq(other, spoken))
    }

    pub fn is_callers_news(&self, meaning: &Meaning) -> bool {
        !meaning.actions.is_disjoint(&self.callers_news)
    }

    /// What the caller has just asked for, or has just said yes to.
    pub fn request(&self) -> Option<Meaning> {
        let answer = || self.this_turn.iter().rev().filter(|spoken| spoken.speaker == Speaker::Caller);
        let is_brief = answer().map(|spoken| spoken.sentence.words().count()).sum::<usize>() <= ASSENT_WORDS;
        let is_brief_assent = is_brief && answer().all(|spoken| !spoken.sentence.has_negation());
        let assents = is_brief_assent || answer().next_back().is_some_and(|first| first.sentence.agrees());
        let offer = self
            .last_turn
            .iter()
            .rev()
            .take(OFFER_SENTENCES)
            .filter(|spoken| assents && spoken.speaker == Speaker::Agent);
        answer().chain(offer).find_map(|spoken| spoken.sentence.proposals().next_back())
    }
}
