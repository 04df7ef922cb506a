//! What a line does in the conversation: hesitate, listen, ask for a moment, ask, or close.

use strum::{EnumIter, IntoEnumIterator};

use super::Phrases;
use super::list::List::{self, Backchannels, Courtesies, Farewells, Hesitations, SignOffs, Waits};
use super::sentence::{Sentence, without_tags};

/// Words that carry no content.
const SMALL_TALK: &[List] = &[Hesitations, Backchannels, Courtesies];
/// How many words may say what the wait is for: "let me check [the diary for next week]".
const WAIT_OBJECT_WORDS: usize = 8;
/// How many words may follow a goodbye: a name, a brand.
const AFTER_FAREWELL_WORDS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter)]
pub enum Act {
    /// Nothing but hesitation or noise tags, or nothing at all.
    Filler,
    /// Only the noises of someone listening.
    Backchannel,
    /// No more than an acknowledgement or a "one moment".
    Acknowledgement,
    /// It closes by saying that a wait is coming, and asks nothing.
    AnnouncesWait,
    /// It says that the call is being passed on, and does not merely offer that.
    AnnouncesTransfer,
    /// It says that something failed or was not caught.
    TellsOfTrouble,
    /// It closes the call.
    Farewell,
    /// Its speaker has nothing more to ask: a goodbye, thanks, "that is all", or a voicemail greeting.
    Finished,
    /// Its speaker still wants something: a question, or "wait".
    WantsMore,
    /// Some sentence of it is a question, with or without its question mark.
    Question,
    /// It asks to hear something again.
    AsksRepeat,
    /// It wonders whether the line is dead: "Hello?", "Are you still there?".
    AsksIfAnyoneIsThere,
}

/// All that some words do, a bit for each [`Act`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Acts(u16);

impl Acts {
    pub fn has(self, act: Act) -> bool {
        self.0 & act.bit() != 0
    }

    /// A filler or a backchannel: it neither takes the floor nor asks for anything.
    pub fn is_listening_noise(self) -> bool {
        self.has(Act::Filler) || self.has(Act::Backchannel)
    }

    /// A filler, an acknowledgement or a "one moment": the answer is still to come.
    pub fn says_nothing_yet(self) -> bool {
        self.has(Act::Filler) || self.has(Act::Acknowledgement)
    }
}

impl Act {
    fn bit(self) -> u16 {
        1 << self as u16
    }

    fn is_done_by(self, sentences: &[Sentence]) -> bool {
        let all_are = |test: fn(&Sentence) -> bool| !sentences.is_empty() && sentences.iter().all(test);
        let has = |list| sentences.iter().any(|sentence| sentence.has(list));
        match self {
            Self::Filler => sentences.iter().all(|sentence| sentence.is_only(&[Hesitations])),
            Self::Backchannel => all_are(|sentence| sentence.is_only(&[Hesitations, Backchannels])),
            Self::Acknowledgement => all_are(only_acknowledges),
            Self::AnnouncesWait => announces_wait(sentences),
            Self::AnnouncesTransfer => sentences.iter().any(announces_transfer),
            Self::TellsOfTrouble => sentences.iter().any(|it| it.admits_failure() || it.has(List::Apologies)),
            Self::Farewell => is_farewell(sentences),
            Self::Finished => has(Farewells) || (has(List::Closings) && !Self::WantsMore.is_done_by(sentences)),
            Self::WantsMore => has(List::Objections) || Self::Question.is_done_by(sentences),
            Self::Question => sentences.iter().any(Sentence::asks),
            Self::AsksRepeat => asks_repeat(sentences),
            Self::AsksIfAnyoneIsThere => asks_if_anyone_is_there(sentences),
        }
    }
}

impl Phrases {
    pub fn acts(&self, text: &str) -> Acts {
        let text = without_tags(text);
        let sentences = self.read(&text);
        Acts(Act::iter().filter(|act| act.is_done_by(&sentences)).map(Act::bit).sum())
    }

    pub fn does(&self, text: &str, act: Act) -> bool {
        self.test_line(text, |sentences| act.is_done_by(sentences))
    }

    pub(super) fn test_line(&self, text: &str, rule: impl Fn(&[Sentence]) -> bool) -> bool {
        rule(&self.read(&without_tags(text)))
    }
}

fn announces_wait(sentences: &[Sentence]) -> bool {
    closing(sentences, Waits).is_some_and(|(sentence, words_after)| {
        let meant = sentence.matches_of(Waits).any(|wait| !sentence.is_negated(wait.words.start));
        words_after <= 2 * WAIT_OBJECT_WORDS && !sentence.asks() && meant
    })
}

fn announces_transfer(sentence: &Sentence) -> bool {
    let is_meant = |at: usize| !sentence.is_negated(at) && !sentence.is_hedged(at);
    sentence.matches_of(List::Transfers).any(|found| is_meant(found.words.start))
        && !sentence.has(List::Conditions)
        && !sentence.has(List::Questions)
}

fn is_farewell(sentences: &[Sentence]) -> bool {
    let ends_with = |list, words| closing(sentences, list).is_some_and(|(last, after)| after <= words && !last.asks());
    // "Thank you for calling" also opens calls, so it closes one only after something else was said.
    let follows_talk =
        sentences.first().is_some_and(|first| first.matches_of(SignOffs).all(|found| found.words.start > 0));
    let greets = sentences.iter().any(|sentence| sentence.has(List::Greetings));
    ends_with(Farewells, AFTER_FAREWELL_WORDS) || (ends_with(SignOffs, 0) && follows_talk && !greets)
}

fn asks_repeat(sentences: &[Sentence]) -> bool {
    let is_puzzled = |sentence: &Sentence| {
        sentence.has(List::Puzzlement)
            && sentence.is_only(&[List::Puzzlement, Hesitations])
            && (sentences.len() == 1 || sentence.asks())
    };
    sentences.iter().any(|sentence| sentence.has(List::RepeatRequests) || is_puzzled(sentence))
}

fn asks_if_anyone_is_there(sentences: &[Sentence]) -> bool {
    let is_hello = |it: &Sentence| it.has(List::Greetings) && it.is_only(&[List::Greetings, Hesitations]);
    let only_calls_out = sentences.iter().all(is_hello) && sentences.iter().any(Sentence::asks);
    only_calls_out || sentences.iter().any(|sentence| sentence.has(List::LineChecks))
}

impl Sentence<'_, '_> {
    pub fn does(&self, act: Act) -> bool {
        act.is_done_by(std::slice::from_ref(self))
    }

    /// Whether it opens with "yes", "sure" or the like, and denies nothing.
    pub fn agrees(&self) -> bool {
        self.covers(&[Backchannels], 0) && !self.has_negation() && !self.asks()
    }

    /// Whether it states a fact outright: no question, denial, condition or report of what was already so.
    pub fn is_plain_statement(&self) -> bool {
        !self.asks()
            && !self.has_negation()
            && !self.has(List::Conditions)
            && !self.has(List::Observations)
            && !self.admits_failure()
    }
}

fn only_acknowledges(sentence: &Sentence) -> bool {
    let content = sentence.unexplained(&[Hesitations, Backchannels, Courtesies, Waits]);
    let names_the_wait = |&at: &usize| {
        sentence.matches_of(Waits).any(|wait| wait.words.start < at && at < sentence.clause(wait.words.end - 1).end)
    };
    content.len() <= WAIT_OBJECT_WORDS && content.iter().all(names_the_wait) && (content.is_empty() || !sentence.asks())
}

/// The last sentence that is more than small talk, if `wanted` names part of it, and how many words of content follow.
fn closing<'a>(sentences: &'a [Sentence], wanted: List) -> Option<(&'a Sentence<'a, 'a>, usize)> {
    let last = sentences.iter().rfind(|sentence| sentence.has(wanted) || !sentence.is_only(SMALL_TALK))?;
    let end = last.matches_of(wanted).map(|found| found.words.end).max()?;
    Some((last, last.unexplained(SMALL_TALK).into_iter().filter(|&at| at >= end).count()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each side is lines separated by ` / `, English unless they begin with a language.
    fn assert_splits(act: Act, yes: &str, no: &str) {
        for (lines, expected) in [(yes, true), (no, false)] {
            for line in lines.split(" / ").map(str::trim) {
                let (language, text) = line.split_once(": ").unwrap_or(("en", line));
                assert_eq!(Phrases::built_in(language).unwrap().acts(text).has(act), expected, "{line}");
            }
        }
    }

    #[test]
    fn fillers_hold_no_word() {
        assert_splits(
            Act::Filler,
            " / Um... / [noise] / <unk> uh / (coughs) / es: eh, este / ro: ăăă",
            "No. / um, billing / 4",
        );
    }

    #[test]
    fn backchannels_take_no_floor() {
        assert_splits(
            Act::Backchannel,
            "Mhm. / Mm-hmm / uh-huh / okay, right / yeah I see / es: Ajá, sí. / ro: Da, înțeleg.",
            " / Stop. / no / wait / yeah but / okay, Tuesday / es: no / ro: stai",
        );
    }

    #[test]
    fn acknowledgements_answer_nothing() {
        assert_splits(
            Act::Acknowledgement,
            "Sure, let me check that for you. / One moment please. / Got it, thanks. / I'll look up your last order now. \
             / es: Claro, un momento por favor. / ro: Sigur, o clipă, vă rog.",
            " / Sure, we open at nine. / Okay. What is your name? / Let me check, yes, it ships on Monday. / No.",
        );
    }

    #[test]
    fn a_wait_is_announced_last() {
        assert_splits(
            Act::AnnouncesWait,
            "Let me check that. / I found it. Please hold while I move it. Thank you. / no problem one moment \
             / This may take a few seconds. / es: Déjeme comprobarlo. / ro: Verific imediat.",
            "One moment. What is your postcode? / Let me check. We have Tuesday free. / Let me know what suits you. \
             / Thanks for holding. / We are closed at the moment. / There is no need to hold on. / Okay.",
        );
    }

    #[test]
    fn farewells_close_the_call() {
        assert_splits(
            Act::Farewell,
            "Thank you for calling, goodbye. / Have a lovely day, Ms. Ward! / You're welcome, thanks for calling. \
             / Bye now. Thank you. / take care / es: Que tenga un buen día. / ro: O zi bună!",
            "Thank you for calling Acme. / Thank you for calling. / Hello, thanks for calling. / I'll take care of that. \
             / Before we say goodbye, is there anything else? / es: Buenos días. / ro: Bună ziua.",
        );
    }

    #[test]
    fn requests_to_repeat_are_recognised() {
        assert_splits(
            Act::AsksRepeat,
            "Sorry? / huh / could you say that again / What was that? / I didn't catch that. / es: ¿Cómo? / ro: Poftim?",
            "Sorry, I meant Friday. / What time do you open? / Sorry. Friday then. / I need a repeat prescription.",
        );
    }

    #[test]
    fn a_caller_may_wonder_whether_anyone_is_there() {
        assert_splits(
            Act::AsksIfAnyoneIsThere,
            "Hello? / are you still there / Hi, can you hear me? / Is anyone there? / es: ¿Sigue ahí? / ro: Alo?",
            "Hello. / Hello? I need a table. / Is anyone there on Sundays? / I will see you there at six.",
        );
    }

    #[test]
    fn questions_need_no_mark() {
        assert_splits(
            Act::Question,
            "Tuesday? / what's your name / okay and can i have your postcode / thanks is there anything else \
             / es: cuál es su nombre / ro: doriți altceva",
            "That is what I have. / Have a nice day. / I can do that / When it ships you get a text. / es: Que tenga buen día",
        );
    }
}
