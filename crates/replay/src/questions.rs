//! Whether a recorded line still answers what the agent now says. A model words each question anew, so only a plain
//! sign of another question counts.

use earwitness_analysis::wording::{Act, Names, Phrases, Sentence};

/// What the agent asked for, when that was something in particular.
struct Question {
    /// The caller's details that it asks for, such as a name.
    details: Names,
    /// The words that say what it is about.
    topic: Names,
    asks_when: bool,
    asks_to_confirm: bool,
}

/// `before` is the reply that `answer` followed in the first call, and `now` is the one that it follows in the replay.
pub fn still_answers(phrases: &Phrases, answer: Option<&str>, before: &str, now: &str) -> bool {
    let (answer_acts, answer) = (answer.map(|it| phrases.acts(it)), phrases.read(answer.unwrap_or_default()));
    let (before, now) = (phrases.read(before), phrases.read(now));
    let is_no_answer =
        answer_acts.is_some_and(|acts| [Act::Question, Act::Finished, Act::Farewell].iter().any(|&act| acts.has(act)));
    match (Question::in_reply(&before), Question::in_reply(&now)) {
        (_, Some(asked)) if !asked.details.is_empty() => {
            let given = names(&before, Sentence::details).into_iter().chain(names(&answer, Sentence::details_offered));
            given.into_iter().any(|detail| asked.details.iter().any(|wanted| is_same_detail(wanted, &detail)))
                || asked.is_touched_on_by(&before)
                    && Question::in_reply(&before).is_some_and(|it| it.details.is_empty())
        }
        (None, _) => true,
        _ if is_no_answer => true,
        (Some(was_asked), None) => was_asked.is_touched_on_by(&now) && now.iter().any(Sentence::may_ask_for_details),
        (Some(was_asked), Some(asked)) => {
            (was_asked.asks_when && asked.asks_when)
                || (was_asked.details.is_empty()
                    && (was_asked.asks_to_confirm || asked.asks_to_confirm)
                    && !names(&before, Sentence::content_words).is_disjoint(&names(&now, Sentence::content_words)))
                || (was_asked.asks_to_confirm && asked.asks_to_confirm)
                || was_asked.is_touched_on_by(&now)
                || asked.is_touched_on_by(&before)
        }
    }
}

/// The last sentence of a reply that invites an answer, or else its last sentence.
pub fn last_question<'t>(phrases: &Phrases, reply: &'t str) -> &'t str {
    let sentences = phrases.read(reply);
    sentences.iter().rfind(|it| it.invites_an_answer()).or(sentences.last()).map_or(reply, |sentence| sentence.text)
}

/// A full name and a first name are both a name.
fn is_same_detail(one: &str, other: &str) -> bool {
    one == other || (one.ends_with("name") && other.ends_with("name"))
}

fn names<'a, 't>(sentences: &[Sentence<'a, 't>], of: fn(&Sentence<'a, 't>) -> Names) -> Names {
    sentences.iter().flat_map(of).collect()
}

impl Question {
    fn in_reply(reply: &[Sentence]) -> Option<Self> {
        let is_particular = |it: &&Sentence| it.invites_an_answer() && !it.asks_how_to_help() && !it.offers_more_help();
        let asking: Vec<&Sentence> = reply.iter().filter(is_particular).collect();
        (!asking.is_empty()).then(|| Self {
            details: asking.iter().flat_map(|it| it.details_asked_for()).collect(),
            topic: asking.iter().flat_map(|it| it.content_words()).collect(),
            asks_when: asking.iter().any(|it| it.asks_when()),
            asks_to_confirm: asking.iter().any(|it| it.asks_to_confirm()),
        })
    }

    fn is_touched_on_by(&self, reply: &[Sentence]) -> bool {
        let asking = || reply.iter().filter(|it| it.may_ask_for_details());
        asking().any(|it| !self.topic.is_disjoint(&it.content_words()) || !self.details.is_disjoint(&it.details()))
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
