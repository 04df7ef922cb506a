//! Transfers, openings, and the details that an agent asks for.

use super::list::List;
use super::meaning::{NOUNS, Names};
use super::sentence::Sentence;
use super::{Phrases, words};

/// Among the details, the name of any that is asked for letter by letter.
pub const SPELLING: &str = "spelling";

impl Phrases {
    /// The caller wants the same thing once more: "send it again".
    pub fn asks_for_another(&self, text: &str) -> bool {
        self.test_line(text, |sentences| {
            sentences.iter().any(|it| it.matches_of(List::Reorders).any(|found| !it.is_negated(found.words.start)))
        })
    }

    pub fn weekdays_in(&self, text: &str) -> Names {
        self.read(text).iter().flat_map(Sentence::weekdays).collect()
    }

    /// The words take something back: "no", "sorry", "I meant".
    pub fn corrects(&self, text: &str) -> bool {
        self.test_line(text, |sentences| sentences.iter().any(Sentence::corrects))
    }

    pub fn negates(&self, text: &str) -> bool {
        self.test_line(text, |sentences| sentences.iter().any(Sentence::has_negation))
    }

    /// Whether the words wait for an answer, as a question or as a request for a detail.
    pub fn invites_an_answer(&self, text: &str) -> bool {
        self.test_line(text, |sentences| sentences.iter().any(Sentence::invites_an_answer))
    }
}

impl<'t> Sentence<'_, 't> {
    /// What follows its announcement of a transfer. Speech with no punctuation runs on into whoever answers.
    pub fn after_transfer(&self) -> &'t str {
        let end = self.matches_of(List::Transfers).map(|found| found.words.end).max().unwrap_or(self.tokens.len());
        let after = words::split(self.text).rev().take(self.tokens.len() - end).last();
        after.map_or("", |first| &self.text[first.as_ptr().addr() - self.text.as_ptr().addr()..])
    }

    pub fn greets(&self) -> bool {
        self.has(List::Greetings)
    }

    /// It is what a business says on answering the phone.
    pub fn answers_the_phone(&self) -> bool {
        self.has(List::Answering) && !self.has(List::MoreHelp)
    }

    pub fn thanks_for_calling(&self) -> bool {
        self.has(List::SignOffs)
    }

    pub fn is_from_a_mailbox(&self) -> bool {
        // An agent may say "if nobody answers, you can leave a message".
        let is_plain = |at: usize| !self.says(List::Conditions, 0..at) && !self.is_hedged(at);
        self.matches_of(List::Screening).any(|found| is_plain(found.words.start)) && !self.asks()
    }

    /// It has a goodbye anywhere in it.
    pub fn has_farewell(&self) -> bool {
        self.has(List::Farewells)
    }

    pub fn offers_more_help(&self) -> bool {
        self.has(List::MoreHelp)
    }

    /// "Is that right?"
    pub fn asks_to_confirm(&self) -> bool {
        self.has(List::ReadBacks)
    }

    /// It gives a reason to ask once more: to check, or for someone else.
    pub fn gives_reason_to_ask(&self) -> bool {
        self.has(List::Rechecks)
    }

    pub fn invites_an_answer(&self) -> bool {
        self.asks() || !self.details_asked_for().is_empty()
    }

    /// It has the form of a request, perhaps under an "if".
    pub fn may_ask_for_details(&self) -> bool {
        self.asks() || self.has(List::Requests)
    }

    /// The caller's details that it speaks of in any way.
    pub fn details(&self) -> Names {
        let spelling = self.has(List::Spelling).then(|| SPELLING.to_owned());
        self.matches_of(List::Details).flat_map(|detail| detail.names).cloned().chain(spelling).collect()
    }

    /// The caller's details that it asks for outright. Asking how a name is spelled is not asking for the name.
    pub fn details_asked_for(&self) -> Names {
        let Some(request) = self.matches_of(List::Requests).next() else { return Names::new() };
        let from = request.words.start;
        if self.says(List::Conditions, 0..from) || self.is_negated(from) {
            return Names::new();
        }
        // "The number of the pharmacy" and "a number for your next of kin" are not the caller's.
        let is_anothers = |end: usize| {
            self.covers(&[List::Prepositions], end)
                && self.covers(&[List::Pointers], end + 1)
                && end + 2 < self.tokens.len()
                && !self.covers(NOUNS, end + 2)
        };
        let details = self.matches_in(List::Details, from..self.tokens.len()).filter(|it| !is_anothers(it.words.end));
        let spelling = self.matches_in(List::Spelling, from..self.tokens.len()).next().map(|_| SPELLING.to_owned());
        details.flat_map(|detail| detail.names).cloned().chain(spelling).collect()
    }

    /// The details that the caller names as their own: "my date of birth is ...".
    pub fn details_offered(&self) -> Names {
        self.matches_of(List::OwnDetails).flat_map(|detail| detail.names).cloned().collect()
    }
}
