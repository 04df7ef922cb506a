//! Transfers, closings, and the details that an agent asks for.

use super::list::List;
use super::meaning::Names;
use super::numbers::numbers;
use super::sentence::Sentence;
use super::{Act, Phrases, words};

/// Details that are given as a number, with the fewest digits that a whole one has.
const FEWEST_DIGITS: [(&str, usize); 4] = [("birth", 3), ("phone", 7), ("postcode", 2), ("id", 3)];
/// A longer answer to "what is your name?" may be about something else.
const ANSWER_WORDS: usize = 8;

impl Phrases {
    /// The words of `text` that follow its first announcement of a transfer.
    pub fn after_transfer(&self, text: &str) -> String {
        let mut after = Vec::new();
        let mut is_announced = false;
        for sentence in self.read(text) {
            if is_announced {
                after.push(sentence.text.to_owned());
            } else if let Some(found) = sentence.matches_of(List::Transfers).next() {
                is_announced = true;
                after.push(sentence.words().skip(found.words.end).collect::<Vec<_>>().join(" ") + ".");
            }
        }
        after.join(" ")
    }

    pub fn greets(&self, text: &str) -> bool {
        self.finds(List::Greetings, text)
    }

    /// The line answers the phone: "Thanks for calling. How may I help?".
    pub fn opens_a_call(&self, text: &str) -> bool {
        self.finds(List::SignOffs, text) && self.does(text, Act::Question)
    }

    /// The line has a goodbye anywhere in it.
    pub fn has_farewell(&self, text: &str) -> bool {
        self.finds(List::Farewells, text)
    }

    /// The caller wants the same thing once more: "send it again".
    pub fn asks_for_another(&self, text: &str) -> bool {
        self.test_line(text, |sentences| {
            sentences.iter().any(|it| it.matches_of(List::Reorders).any(|found| !it.is_negated(found.words.start)))
        })
    }

    pub fn weekdays_in(&self, text: &str) -> Names {
        self.read(text).iter().flat_map(Sentence::weekdays).collect()
    }

    /// The line gives a reason to ask once more: to check, to spell, or for someone else.
    pub fn gives_reason_to_ask(&self, text: &str) -> bool {
        self.does(text, Act::TellsOfTrouble) || self.does(text, Act::AsksRepeat) || self.finds(List::Rechecks, text)
    }

    /// The caller's details that the agent's line asks for outright.
    pub fn details_asked_for(&self, text: &str) -> Names {
        let mut asked = Names::new();
        for sentence in self.read(text) {
            let is_read_back = !numbers(sentence.text).is_empty();
            let Some(request) = sentence.matches_of(List::Requests).next().filter(|_| !is_read_back) else { continue };
            let is_outright = !sentence.has(List::Conditions) && !sentence.has_negation();
            let details = sentence.matches_in(List::Details, request.words.start..sentence.tokens.len());
            asked.extend(details.filter(|_| is_outright).flat_map(|detail| detail.names).cloned());
        }
        asked
    }

    /// The details that the caller's line gives unasked: "my date of birth is ...".
    pub fn details_offered(&self, text: &str) -> Names {
        let mut offered = Names::new();
        for sentence in self.read(text) {
            let details = sentence.matches_of(List::OwnDetails).flat_map(|detail| detail.names);
            offered.extend(details.filter(|detail| self.gives_detail(detail, sentence.text)).cloned());
        }
        offered
    }

    /// Whether the caller's answer holds the detail that was asked for.
    pub fn gives_detail(&self, detail: &str, answer: &str) -> bool {
        if self.test_line(answer, |sentences| sentences.iter().any(Sentence::has_negation)) {
            return false;
        }
        if let Some(&(_, fewest)) = FEWEST_DIGITS.iter().find(|(name, _)| *name == detail) {
            return numbers(answer).iter().map(|number| number.to_string().len()).sum::<usize>() >= fewest;
        }
        if detail == "email" {
            return answer.contains('@') || words(answer).iter().any(|word| word == "dot");
        }
        words(answer).len() <= ANSWER_WORDS
            && !self.does(answer, Act::Question)
            && !self.acts(answer).says_nothing_yet()
    }

    /// The line opens by taking what was said: "Thanks", "Got it".
    pub fn opens_with_thanks(&self, text: &str) -> bool {
        self.read(text).first().is_some_and(Sentence::agrees)
    }

    pub fn negates(&self, text: &str) -> bool {
        self.test_line(text, |sentences| sentences.iter().any(Sentence::has_negation))
    }
}
