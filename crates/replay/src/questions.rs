//! Whether a recorded line still answers what the agent now says. A model words each question anew, so only a plain
//! sign of another question counts.

use earwitness_analysis::wording::{Act, Names, Phrases, Sentence, shared_words};

/// A reply with this share of its words from another says the same, though a recogniser spelled some differently.
const SAME_REPLY_SHARE: f32 = 0.7;

/// What one reply of the agent's asks of the caller.
struct Asked {
    /// It asks for something in particular, which "How can I help?" does not.
    is_particular: bool,
    /// The caller's details that it asks for outright, such as a name.
    details: Names,
    /// The details that it speaks of in any way.
    mentioned: Names,
    /// The words that say what its questions are about.
    subject: Names,
    /// The words that say what all of it is about.
    content: Names,
    is_for_a_time: bool,
    is_to_confirm: bool,
}

/// `before` is the reply that `answer` followed in the first call, and `now` is the one that it follows in the replay.
pub fn still_answers(phrases: &Phrases, answer: Option<&str>, before: &str, now: &str) -> bool {
    if shared_words(before, now).min(shared_words(now, before)) >= SAME_REPLY_SHARE {
        return true;
    }
    let (before, now) = (Asked::in_reply(&phrases.read(before)), Asked::in_reply(&phrases.read(now)));
    let given = || phrases.read(answer.unwrap_or_default()).iter().flat_map(Sentence::details_offered).collect();
    if !now.details.is_empty() {
        return share_a_detail(&now.details, &given()) || before.asks_the_same_as(&now);
    }
    !before.is_particular || answer.is_some_and(|it| stands_alone(phrases, it)) || before.asks_the_same_as(&now)
}

/// The last sentence of a reply that invites an answer, or else its last sentence.
pub fn last_question<'t>(phrases: &Phrases, reply: &'t str) -> &'t str {
    let sentences = phrases.read(reply);
    sentences.iter().rfind(|it| it.invites_an_answer()).or(sentences.last()).map_or(reply, |sentence| sentence.text)
}

/// It closes the call, or opens with a question of the caller's own, and so answers nothing.
fn stands_alone(phrases: &Phrases, line: &str) -> bool {
    let is_substance = |it: &&Sentence| it.says_yes_or_no() || !phrases.acts(it.text).says_nothing_yet();
    let closes = phrases.does(line, Act::Finished) || phrases.does(line, Act::Farewell);
    closes || phrases.read(line).iter().find(is_substance).is_some_and(Sentence::asks)
}

/// A full name and a first name are both a name.
fn share_a_detail(some: &Names, others: &Names) -> bool {
    let is_same = |one: &String, other: &String| one == other || (one.ends_with("name") && other.ends_with("name"));
    some.iter().any(|one| others.iter().any(|other| is_same(one, other)))
}

impl Asked {
    fn in_reply(reply: &[Sentence]) -> Self {
        let is_open = |it: &Sentence| it.asks_how_to_help() || it.offers_more_help();
        let asking = || reply.iter().filter(|it| it.may_ask_for_details() && !is_open(it));
        Self {
            is_particular: asking().any(Sentence::invites_an_answer),
            details: asking().flat_map(Sentence::details_asked_for).collect(),
            mentioned: reply.iter().flat_map(Sentence::details).collect(),
            subject: asking().flat_map(Sentence::content_words).collect(),
            content: reply.iter().flat_map(Sentence::content_words).collect(),
            is_for_a_time: asking().any(Sentence::asks_when),
            is_to_confirm: asking().any(Sentence::asks_to_confirm),
        }
    }

    fn asks_the_same_as(&self, other: &Self) -> bool {
        let shares_subject = !self.subject.is_disjoint(&other.subject);
        match (self.details.is_empty(), other.details.is_empty()) {
            (false, false) => share_a_detail(&self.details, &other.details),
            (false, true) => other.may_ask_for(self),
            (true, false) => self.may_ask_for(other),
            (true, true) => {
                let confirms_the_same =
                    (self.is_to_confirm || other.is_to_confirm) && !self.content.is_disjoint(&other.content);
                let both_ask = self.is_particular && other.is_particular;
                shares_subject
                    || (self.is_for_a_time && other.is_for_a_time)
                    || (both_ask && confirms_the_same)
                    || (self.is_to_confirm && other.is_to_confirm)
            }
        }
    }

    /// Whether it may ask, in words that no list has, for the details that `plain` asks for outright.
    fn may_ask_for(&self, plain: &Self) -> bool {
        !self.is_to_confirm
            && (!self.subject.is_disjoint(&plain.subject)
                || (!self.subject.is_empty() && share_a_detail(&self.mentioned, &plain.details)))
    }
}

#[cfg(test)]
mod tests {
    use earwitness_analysis::wording::Lexicon;
    use earwitness_model::config::Config;

    use super::*;

    fn fits(before: &str, answer: &str, now: &str) -> bool {
        let lexicon = Lexicon::new(&Config::default().phrases).unwrap();
        still_answers(&lexicon.language("en").unwrap(), Some(answer), before, now)
    }

    #[test]
    fn the_same_question_in_other_words_is_still_answered() {
        for (before, answer, now) in [
            ("Which day suits you?", "Tuesday.", "Sure. When would you like to come in?"),
            ("May I have your full name?", "Ida Marsh.", "What is your name, please?"),
            ("May I have your name?", "Ida Marsh.", "And what name should I put that under?"),
            ("Tuesday at ten. Is that right?", "Yes.", "Shall I book Tuesday at ten?"),
            ("How many guests will there be?", "Two.", "And for how many guests?"),
            ("How can I help?", "I need a table.", "Good evening, this is the restaurant."),
            ("You are booked. Anything else?", "No thanks, goodbye.", "I could not book it. Shall I try another day?"),
            ("Would you like a reminder?", "Do you have parking?", "You are all set."),
        ] {
            assert!(fits(before, answer, now), "{before} / {now}");
        }
    }

    #[test]
    fn another_question_or_none_is_not() {
        for (before, answer, now) in [
            ("Which day suits you?", "Tuesday.", "What is your date of birth?"),
            ("What is your name?", "Ida Marsh.", "What is your phone number?"),
            ("What is your name?", "Ida Marsh.", "Which day suits you?"),
            ("How can I help?", "I need a table.", "Please tell me your account number."),
            ("Which size would you like?", "Large.", "Is that for delivery or collection?"),
            ("Which day suits you?", "Tuesday.", "We are closed for the season. Anything else?"),
        ] {
            assert!(!fits(before, answer, now), "{before} / {now}");
        }
    }
}
