//! Who talks like the one that answers a business's phone.

use earwitness_model::call::Speaker;
use earwitness_model::text::name_words;

/// In lower case, with punctuation as spaces.
const PHRASES: [&str; 16] = [
    "thank you for calling",
    "thanks for calling",
    "you ve reached",
    "you have reached",
    "may be recorded",
    "how can i help",
    "how may i help",
    "how can i assist",
    "how may i assist",
    "what can i do for you",
    "what can i help",
    "anything else i can",
    "am i speaking with",
    "gracias por llamar",
    "en qué puedo ayudar",
    "cómo puedo ayudar",
];

/// The speaker who uses clearly more of the phrases.
pub fn who_answers<'a>(lines: impl Iterator<Item = (Speaker, &'a str)>) -> Option<Speaker> {
    let mut uses = [0; 2];
    for (speaker, text) in lines {
        let text = name_words(text).join(" ");
        uses[speaker as usize] += PHRASES.iter().filter(|phrase| text.contains(*phrase)).count();
    }
    Speaker::BOTH.into_iter().find(|&speaker| uses[speaker as usize] > 2 * uses[speaker.other() as usize])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_greeting_counts_only_when_the_other_party_has_none() {
        let greeting = (Speaker::Caller, "You’ve reached the bike shop.");
        assert_eq!(who_answers([greeting, (Speaker::Agent, "It squeals.")].into_iter()), Some(Speaker::Caller));
        assert_eq!(who_answers([greeting, (Speaker::Agent, "Am I speaking with Odile?")].into_iter()), None);
    }
}
