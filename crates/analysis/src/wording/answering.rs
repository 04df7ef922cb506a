//! How a call opens: who talks like the one that answers a business's phone, and in which words of their own.

use earwitness_model::call::Speaker;

use super::list::List;
use super::{Phrases, Sentence};

/// The lists that are read here, in the order in which they must be added.
pub(super) const OPENING_LISTS: [List; 8] = [
    List::Spellings,
    List::Hesitations,
    List::Backchannels,
    List::Courtesies,
    List::Greetings,
    List::Answering,
    List::Calling,
    List::Screening,
];
/// A caller may use such a phrase too, as in "am I speaking with a person?", but not half as often.
const CLEAR_RATIO: usize = 2;

/// What a line near the start of a call shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Opening {
    Other,
    Greets,
    SaysWhyTheyCall,
    Answers,
    Screens,
}

/// A notice in two languages, the business's name and "how can I help?" may each be a line of a transcript.
pub const OPENING_LINES: usize = 5;

impl Phrases {
    /// The speaker who clearly uses more of the phrases that answer a business's phone.
    pub fn who_answers<'a>(&self, lines: impl Iterator<Item = (Speaker, &'a str)>) -> Option<Speaker> {
        let mut uses = [0; 2];
        for (speaker, text) in lines {
            uses[speaker as usize] += self.read(text).iter().map(|it| it.places_of(List::Answering)).sum::<usize>();
        }
        Speaker::BOTH.into_iter().find(|&speaker| uses[speaker as usize] > CLEAR_RATIO * uses[speaker.other() as usize])
    }

    /// The last kind of [`Opening`] that fits.
    pub fn opening(&self, text: &str) -> Opening {
        let kinds = [
            (List::Screening, Opening::Screens),
            (List::Answering, Opening::Answers),
            (List::Calling, Opening::SaysWhyTheyCall),
            (List::Greetings, Opening::Greets),
        ];
        let sentences = self.read(text);
        let found = kinds.into_iter().find(|(list, _)| sentences.iter().any(|sentence| sentence.has(*list)));
        found.map_or(Opening::Other, |(_, kind)| kind)
    }

    /// How many of a mailbox's phrases `text` has. A wary person's are questions, and do not count.
    pub fn mailbox_phrases(&self, text: &str) -> usize {
        let sentences = self.read(text);
        sentences.iter().filter(|sentence| !sentence.asks()).map(|it| it.places_of(List::Screening)).sum()
    }

    /// Each word, and whether it is the speaker's own and no part of a phrase that anyone would say.
    pub fn own_words(&self, text: &str) -> Vec<(String, bool)> {
        let mut words = Vec::new();
        for sentence in self.read(text) {
            words.extend(
                sentence.words().enumerate().map(|(at, word)| (word.to_owned(), !sentence.covers(&OPENING_LISTS, at))),
            );
        }
        words
    }
}

impl Sentence<'_, '_> {
    /// How many places have a phrase of `list`. Phrases with optional words match more than once in one place.
    fn places_of(&self, list: List) -> usize {
        let mut matches: Vec<_> = self.matches_of(list).collect();
        matches.dedup_by(|next, kept| next.words.start < kept.words.end);
        matches.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wording::Lexicon;

    fn who_answers(config: &str, caller: &str, agent: &str) -> Option<Speaker> {
        let lexicon = Lexicon::new(&toml::from_str(config).unwrap()).unwrap();
        lexicon.openings().who_answers([(Speaker::Caller, caller), (Speaker::Agent, agent)].into_iter())
    }

    #[test]
    fn a_greeting_counts_in_any_language_but_only_when_the_other_party_has_none() {
        for greeting in ["You’ve reached the bike shop.", "¿En qué le puedo ayudar?", "Cu ce vă pot ajuta?"] {
            assert_eq!(who_answers("", greeting, "It squeals."), Some(Speaker::Caller), "{greeting}");
            assert_eq!(who_answers("", greeting, "Am I speaking with Odile?"), None, "{greeting}");
        }
    }

    #[test]
    fn a_mailbox_says_several_of_its_phrases_and_a_wary_person_none() {
        let count = |text| Phrases::built_in("en").unwrap().mailbox_phrases(text);
        assert_eq!([count("This is my voicemail. Speak after the beep."), count("Hello? Who is calling?")], [2, 0]);
    }

    #[test]
    fn the_config_adds_phrases() {
        let greeting = "Was kann ich für Sie tun?";
        assert_eq!(who_answers("", greeting, "Es quietscht."), None);
        assert_eq!(who_answers("de.answering = ['für sie tun']", greeting, "Es quietscht."), Some(Speaker::Caller));
    }
}
