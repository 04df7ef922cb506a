//! What a tool's name, description and data say that it does.

use super::deed::{CHANGE, Deed, Names, READ};
use super::list::List;
use super::sentence::Sentence;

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

impl<'a> Sentence<'a, '_> {
    /// A tool's name as a deed, and whether it has a verb. In `order_lookup` the verb is the word that is no noun.
    pub fn as_name(&self) -> (Deed<'a>, bool) {
        let is_noun = |at| self.covers(&[List::Deeds, List::Things], at);
        let plain = self.marked(List::Verbs).find(|verb| verb.names == [CHANGE] || !verb.words.clone().all(is_noun));
        let mut nouns = self.nouns(0..self.tokens.len());
        let Some(verb) = plain.or_else(|| self.marked(List::Verbs).next()) else {
            return (Deed::of_nouns(&nouns), false);
        };
        if nouns.len() > 1 && !verb.names.iter().any(|name| name == READ) {
            nouns.retain(|noun| noun.words != verb.words);
        }
        (Deed::of(verb.names, &nouns).unwrap_or_else(|| Deed::of_nouns(&nouns)), true)
    }

    /// The words that are no known verb or noun.
    pub fn unlisted_words(&self) -> impl Iterator<Item = &str> {
        let unlisted = self.unexplained(&[List::Verbs, List::Deeds, List::Things]);
        unlisted.into_iter().map(|at| self.tokens[at].word.as_str())
    }

    /// A description's first sentence as a deed: its first verb, and those joined to it, with their objects.
    pub fn as_description(&self) -> Deed<'a> {
        let mut deed = Deed::default();
        let verbs = self.marked(List::Verbs).filter(|verb| !self.is_negated(verb.words.start));
        for (nth, verb) in verbs.enumerate() {
            if nth == 0 || self.part(verb.words.start).start == verb.words.start {
                deed.extend(self.deed(verb.names, &verb.words).unwrap_or_default());
            }
        }
        // "List visits and past orders" shows both.
        if deed.actions.contains(READ) {
            deed.things
                .extend(self.marked(List::Joints).flat_map(|joint| Deed::of_nouns(&self.object(&joint.words)).things));
        }
        deed
    }

    /// The actions that a piece of a tool's result reports as done.
    pub fn outcomes(&self) -> Names<'a> {
        self.marked(List::Done).filter_map(|verb| Deed::of(verb.names, &[])).flat_map(|deed| deed.actions).collect()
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
