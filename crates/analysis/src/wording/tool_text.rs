//! What a tool's name, description and data say that it does.

use super::Phrases;
use super::list::List;
use super::meaning::{CHANGE, Meaning, NOUNS, Names, READ, names_of};
use super::sentence::{Match, Sentence};

/// `getOrderID`, `crm.get-order_id` and the like as plain words.
pub fn name_words(name: &str) -> String {
    let mut words = String::new();
    let mut chars = name.chars().peekable();
    let mut last = ' ';
    while let Some(c) = chars.next() {
        let ends_acronym = last.is_uppercase() && chars.peek().is_some_and(|next| next.is_lowercase());
        if c.is_uppercase() && (last.is_lowercase() || last.is_numeric() || ends_acronym) {
            words.push(' ');
        }
        words.extend(if c.is_alphanumeric() { c } else { ' ' }.to_lowercase());
        last = c;
    }
    words
}

/// What a tool's name says.
#[derive(Clone, Debug, Default)]
pub struct ToolName {
    pub meaning: Meaning,
    /// Some list knows its verb.
    pub has_verb: bool,
    /// The stems of its words that no list knows.
    pub other_words: Names,
}

impl Phrases {
    /// Whether a tool's error says that there is no such record, so that the id given was wrong.
    pub fn says_not_found(&self, error: &str) -> bool {
        self.finds(List::NotFound, &name_words(error))
    }

    /// Whether a tool's error says that its work had been done before.
    pub fn says_already_done(&self, error: &str) -> bool {
        self.finds(List::AlreadyDone, &name_words(error))
    }
}

impl Sentence<'_, '_> {
    /// Reads the sentence as a tool's name.
    pub fn as_name(&self) -> ToolName {
        let all = 0..self.tokens.len();
        let mut nouns = self.nouns(all.clone());
        let Some(verb) = self.verb_of_name() else {
            return ToolName {
                meaning: Meaning::of_nouns(&nouns),
                has_verb: false,
                other_words: self.other_words(all),
            };
        };
        if nouns.len() > 1 && !verb.names.iter().any(|name| name == READ) {
            nouns.retain(|noun| noun.words != verb.words);
        }
        let unlisted = all.filter(|&at| !self.covers(&[List::Verbs], at));
        let other_words = unlisted.flat_map(|at| self.other_words(at..at + 1)).collect();
        ToolName { meaning: Meaning::of(verb.names, &nouns), has_verb: true, other_words }
    }

    /// In `order_lookup` the verb is the word that is no noun. In `refund_order` it is the first.
    fn verb_of_name(&self) -> Option<&Match<'_>> {
        let is_plain = |verb: &&Match| verb.names == [CHANGE] || !verb.words.clone().all(|at| self.covers(NOUNS, at));
        self.matches_of(List::Verbs).find(is_plain).or_else(|| self.matches_of(List::Verbs).next())
    }

    /// Reads the sentence as the start of a description: its first verb, and those joined to it, with their objects.
    pub fn as_description(&self) -> Meaning {
        let mut meaning = Meaning::default();
        let verbs = self.matches_of(List::Verbs).filter(|verb| !self.is_negated(verb.words.start));
        for (nth, verb) in verbs.enumerate() {
            if nth == 0 || self.part(verb.words.start).start == verb.words.start {
                meaning.extend(self.meaning_of(verb).unwrap_or_default());
            }
        }
        // "List visits and past orders" shows both.
        if meaning.does(READ) {
            let joined = |joint: &Match| names_of(&self.nouns(self.object_phrase(&joint.words)));
            meaning.things.extend(self.matches_of(List::Joints).flat_map(joined));
        }
        meaning
    }

    /// The actions that a piece of a tool's result reports as done.
    pub fn outcomes(&self) -> Names {
        self.matches_of(List::Done).flat_map(|verb| Meaning::of(verb.names, &[]).actions).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_naming_style_gives_the_same_words() {
        for name in ["send_sms_now", "sendSMSNow", "SendSmsNow", "send-sms.now", "SEND_SMS_NOW"] {
            assert_eq!(name_words(name), "send sms now");
        }
    }
}
