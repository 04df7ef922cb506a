//! Follows a conversation, and notes for each number what had been asked for.

use earwitness_model::digits::{BesideLetters, Number, Piece, Token, pieces};

use super::cues::{self, Topic};
use super::is_listed;
use super::talk::{Line, Voice};

/// A request is open for this many words: enough for "let me find my phone" and "take your time".
const REACH_WORDS: usize = 45;
/// After its answer, only a correction or a read-back is still to come.
const REACH_AFTER_ANSWER_WORDS: usize = 12;
/// From "I sent you a text" to "the code is", with a request to read it between them.
const REACH_AFTER_DELIVERY_WORDS: usize = 25;
/// "The PIN that I use for this account is" has eight words after "PIN".
const MOST_WORDS_BEFORE_A_CODE: usize = 8;
/// A line with no more other words is just its number, as "okay, it's 44" is.
const MOST_WORDS_IN_A_BARE_LINE: usize = 3;
/// A code of letters and digits. Anything shorter may be "10am" or "22nd".
const MIXED_CODE_BYTES: std::ops::RangeInclusive<usize> = 5..=10;
/// The terms of a sum are no groups of one number.
const ARITHMETIC: [&str; 2] = [" + ", " * "];

/// A number in one line. It may be one part of a number that is read out over several.
pub struct Group {
    pub line: usize,
    pub voice: Voice,
    pub number: Number,
    /// How many words the conversation had before it.
    pub place_words: usize,
    /// What was last asked for, and a count that tells that request from others.
    pub topic: Option<(Topic, usize)>,
    /// It stands where the answer to that request would.
    pub is_answer: bool,
    pub is_alone_in_line: bool,
    /// Its sentence has only words such as "the next ones are" before it.
    pub is_led_in: bool,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Digits,
    /// It has letters too, which are among its `digits`.
    Mixed,
    /// Its own neighbours show that it is a sum, a measure, a year or the like.
    Ordinary,
}

#[derive(Clone, Copy)]
struct Ask {
    topic: Topic,
    voice: Voice,
    sentence: usize,
    place_words: usize,
    open_until_words: usize,
    is_request: bool,
}

#[derive(Default)]
struct Listener {
    groups: Vec<Group>,
    ask: Option<Ask>,
    /// In "your PIN and account number", the second holds to the sentence's end, and the first for the answer.
    aside: Option<Topic>,
    voice: Option<Voice>,
    /// The words of the sentence so far, in lower case. Streamed text has one sentence in many lines.
    sentence_words: Vec<String>,
    sentence: usize,
    place_words: usize,
    has_heard_of_a_card: bool,
    /// Until here, "the code" is one that was sent to the caller.
    delivered_until_words: usize,
}

/// `topic` is what is known beforehand, as from a key's name.
pub fn groups(lines: &[Line], topic: Option<Topic>) -> Vec<Group> {
    let mut listener = Listener::default();
    if let Some(topic) = topic {
        listener.open(topic, Voice::Flow);
    }
    for (index, line) in lines.iter().enumerate() {
        listener.hear(index, line);
    }
    listener.groups
}

impl Listener {
    fn hear(&mut self, index: usize, line: &Line) {
        if self.voice.replace(line.voice) != Some(line.voice) || line.voice == Voice::Flow {
            self.end_sentence(false);
        }
        let (text, first_group, first_word) = (line.text.as_str(), self.groups.len(), self.place_words);
        for piece in pieces(text, BesideLetters::AreMixed) {
            match piece {
                Piece::Number(number)
                    if ARITHMETIC.iter().any(|sign| text[number.bytes.clone()].contains(sign))
                        && line.voice == Voice::Written => {}
                Piece::Number(number) => self.number(index, line, number, Form::Digits),
                Piece::Other(bytes, Token::Mixed) if MIXED_CODE_BYTES.contains(&bytes.len()) => {
                    let number = Number { digits: text[bytes.clone()].to_owned(), bytes, ..Number::default() };
                    self.number(index, line, number, Form::Mixed);
                }
                Piece::Other(bytes, Token::Word | Token::LetterO | Token::Mixed) => self.word(&text[bytes], line),
                Piece::Other(_, Token::StandIn) => self.note_answer(),
                Piece::Other(bytes, Token::Mark) if !text[bytes.end..].starts_with(char::is_alphanumeric) => {
                    if let mark @ ("." | "!" | "?" | "\n") = &text[bytes] {
                        self.end_sentence(mark == "?");
                    }
                }
                Piece::Other(..) => {}
            }
        }
        let is_alone_in_line = self.place_words - first_word <= MOST_WORDS_IN_A_BARE_LINE;
        self.groups[first_group..].iter_mut().for_each(|group| group.is_alone_in_line = is_alone_in_line);
    }

    fn word(&mut self, word: &str, line: &Line) {
        self.place_words += 1;
        self.sentence_words.push(word.to_lowercase());
        if is_listed(word, cues::DELIVERED) && line.voice != Voice::Written {
            self.delivered_until_words = self.place_words + REACH_AFTER_DELIVERY_WORDS;
        }
        let Some(topic) = cues::ending(&self.sentence_words) else { return };
        let own = self.ask.filter(|ask| ask.sentence == self.sentence && ask.topic.is_secret()).map(|ask| ask.topic);
        let word_before = self.sentence_words.iter().nth_back(1).map(String::as_str);
        let is_delivered =
            || line.text.split(|c: char| !c.is_alphabetic()).any(|word| is_listed(word, cues::DELIVERED));
        let topic = match (topic, self.open_ask().map(|ask| ask.topic)) {
            // "The PIN for your card" asks for the PIN, and "the code" is the one that was asked for.
            (Topic::Card, Some(open @ Topic::CardNumber))
            | (Topic::SomeCode, Some(open @ (Topic::Code | Topic::CardCode))) => open,
            (Topic::Card, _) if own.is_some() => return,
            (Topic::SomeCode, Some(Topic::Record)) if word_before != Some("a") => return,
            (Topic::SomeCode, _) if self.place_words <= self.delivered_until_words || is_delivered() => Topic::Code,
            (Topic::SomeCode, _) if self.has_heard_of_a_card => Topic::CardCode,
            (Topic::SomeCode, _) => return,
            _ => topic,
        };
        let follows_a_code = matches!(own, Some(Topic::Code | Topic::CardCode | Topic::CardNumber));
        if follows_a_code && !topic.is_secret() {
            self.aside = Some(topic);
        } else {
            self.open(topic, line.voice);
        }
    }

    fn open(&mut self, topic: Topic, voice: Voice) {
        let (sentence, place_words) = (self.sentence, self.place_words);
        let (open_until_words, is_request) = (place_words + REACH_WORDS, voice == Voice::Flow);
        self.ask = Some(Ask { topic, voice, sentence, place_words, open_until_words, is_request });
        self.aside = None;
        self.has_heard_of_a_card |= topic == Topic::CardNumber;
    }

    fn open_ask(&self) -> Option<Ask> {
        self.ask.filter(|ask| self.place_words <= ask.open_until_words)
    }

    fn end_sentence(&mut self, is_question: bool) {
        if self.sentence_words.is_empty() {
            return;
        }
        if let Some(mut ask) = self.open_ask() {
            let has = |list| self.sentence_words.iter().any(|word| is_listed(word, list));
            let is_own = ask.sentence == self.sentence;
            ask.is_request |= (is_own || has(cues::POINTS_BACK)) && (is_question || has(cues::REQUESTS));
            let asks =
                is_listed(&self.sentence_words[0], cues::OPEN_QUESTIONS) || (is_question && has(cues::NEW_REQUESTS));
            let asks_anew = !is_own && asks && !has(cues::POINTS_BACK);
            self.ask = Some(ask).filter(|_| !asks_anew);
        }
        self.sentence_words.clear();
        self.sentence += 1;
        self.aside = None;
    }

    fn note_answer(&mut self) {
        if let Some(ask) = self.ask.as_mut().filter(|ask| matches!(ask.topic, Topic::Code | Topic::CardCode)) {
            ask.open_until_words = ask.open_until_words.min(self.place_words + REACH_AFTER_ANSWER_WORDS);
            ask.is_request = false;
        }
    }

    fn number(&mut self, index: usize, line: &Line, number: Number, form: Form) {
        let ask = self.open_ask();
        let is_led_in = self.sentence_words.iter().all(|word| is_listed(word, cues::LEAD_INS));
        let is_answer = ask.is_some_and(|ask| {
            if ask.sentence == self.sentence && ask.voice == line.voice {
                return self.place_words - ask.place_words <= MOST_WORDS_BEFORE_A_CODE;
            }
            let is_asked = ask.is_request && ask.voice != line.voice;
            self.sentence_words.len() <= MOST_WORDS_BEFORE_A_CODE && (is_asked || is_led_in)
        });
        let is_ordinary = is_ordinary(line.text, &number);
        let topic = ask.map(|ask| (self.aside.unwrap_or(ask.topic), ask.place_words));
        if is_answer && !is_ordinary && self.aside.is_none() && number.digits.len() >= super::vault::FEWEST_PART_DIGITS
        {
            self.note_answer();
        }
        if let Some(ask) = self.ask.as_mut().filter(|_| ask.is_some_and(|ask| ask.topic == Topic::CardNumber)) {
            ask.open_until_words = self.place_words + REACH_WORDS;
        }
        self.has_heard_of_a_card |= super::cards::card_in(&number.digits, &number.starts).is_some();
        self.groups.push(Group {
            line: index,
            voice: line.voice,
            number,
            place_words: self.place_words,
            topic,
            is_answer,
            is_alone_in_line: false,
            is_led_in,
            form: if is_ordinary { Form::Ordinary } else { form },
        });
    }
}

fn is_ordinary(text: &str, number: &Number) -> bool {
    let (before, after) = (&text[..number.bytes.start], &text[number.bytes.end..]);
    let is_not_a_letter = |c: char| !c.is_alphabetic();
    let word_before = before.trim_end_matches([' ', '#']).rsplit(is_not_a_letter).next().unwrap_or_default();
    let word_after = after.trim_start_matches([' ', '-']).split(is_not_a_letter).next().unwrap_or_default();
    let has_cents = matches!(text[number.bytes.clone()].as_bytes(), [.., b'0'..=b'9', b'.', b'0'..=b'9', b'0'..=b'9']);
    // In "4417, one moment" the unit belongs to the last word alone.
    let is_measure = is_listed(word_after, cues::UNITS)
        && !text[number.bytes.clone()].contains(", ")
        && !text[number.bytes.clone()].contains(". ");
    before.ends_with(['$', '€', '£', '_'])
        || after.starts_with('%')
        || has_cents
        || is_measure
        || (is_listed(word_before, cues::BEFORE_ORDINARY) && !is_keyed_in(before))
}

/// "I typed in 4417" names no year.
fn is_keyed_in(before: &str) -> bool {
    before.split_whitespace().nth_back(1).is_some_and(|verb| is_listed(verb, "put type typed key keyed punch punched"))
}
