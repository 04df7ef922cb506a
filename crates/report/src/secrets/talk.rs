//! Hides the cards, PINs and codes of a conversation, whether they come whole or in groups over several turns.

use earwitness_model::call::Speaker;

use super::cards::{self, card_in};
use super::cues::Topic;
use super::groups::{Form, Group, groups};
use super::passwords;
use super::vault::{Edit, FEWEST_PART_DIGITS, Vault, apply};

/// Between two groups of one number, the other party may repeat the first and ask for the next.
const MOST_WORDS_BETWEEN_GROUPS: usize = 25;
/// After a request for a card's number, half of one is already worth hiding.
const FEWEST_ASKED_CARD_DIGITS: usize = 8;
const FEWEST_CODE_DIGITS: usize = 4;
const FEWEST_CARD_CODE_DIGITS: usize = 3;
/// No code is this long. It is the phone that the code was sent to.
const PHONE_DIGITS: std::ops::RangeInclusive<usize> = 9..=11;
/// A digit's name with its space. The real length of the words would give away which digits they were.
const CHARS_PER_SPOKEN_DIGIT: usize = 5;

/// Where a line comes from. A call may have the same words from several, and groups are joined only within one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Voice {
    Live(Speaker),
    /// A home-made transcript's.
    Loose(Option<Speaker>),
    Recognised(Option<Speaker>),
    Generated,
    Keypad,
    /// What the flow took the caller to have said.
    Routed,
    /// A state's name or prompt.
    Flow,
    /// Text in data, which nobody said.
    Written,
}

pub struct Line<'a> {
    pub voice: Voice,
    pub text: &'a mut String,
}

impl Vault {
    pub fn hide_in_talk(&mut self, lines: &mut [Line]) {
        for line in lines.iter_mut() {
            self.hide_credentials(line.text);
        }
        self.hide_numbers(lines, None, true);
        passwords::hide(self, lines);
    }

    /// With `seeks_parts`, a group that is part of a known card is hidden too, as when the agent reads it back.
    pub fn hide_numbers(&mut self, lines: &mut [Line], topic: Option<Topic>, seeks_parts: bool) {
        let groups = groups(lines, topic);
        let mut is_hidden = vec![false; groups.len()];
        let mut edits: Vec<Vec<Edit>> = vec![Vec::new(); if groups.is_empty() { 0 } else { lines.len() }];
        let (mut answered_card, mut last_card) = (None, None);
        for first in 0..groups.len() {
            if is_hidden[first] {
                continue;
            }
            let (group, chain) = (&groups[first], chain_from(first, &groups, &is_hidden));
            let chained: Vec<&Group> = chain.iter().map(|&at| &groups[at]).collect();
            let secret = (self.known_or_card(&chained).or_else(|| asked_for(&chained)))
                .inspect(|(_, secret)| self.learn_number(secret))
                .or_else(|| {
                    (self.leftover(group, answered_card, seeks_parts)
                        || last_card.is_some_and(|card| may_be_its_code(card, group)))
                    .then(|| (1, group.number.digits.clone()))
                });
            let Some((parts, secret)) = secret else { continue };
            if secret.len() >= FEWEST_ASKED_CARD_DIGITS {
                last_card = Some(chained[parts - 1]);
                answered_card = group.topic.filter(|(topic, _)| *topic == Topic::CardNumber);
            }
            for (part, &at) in chain[..parts].iter().enumerate() {
                is_hidden[at] = true;
                let stand_in = self.stand_in(&groups[at], &secret, (parts > 1).then_some(part + 1));
                edits[groups[at].line].push((groups[at].number.bytes.clone(), stand_in));
            }
        }
        lines.iter_mut().zip(edits).for_each(|(line, edits)| apply(line.text, edits));
    }

    /// How many groups of `chain` make a card or a secret that is already known, and its digits.
    fn known_or_card(&self, chain: &[&Group]) -> Option<(usize, String)> {
        let first = chain[0];
        let is_record = matches!(first.topic, Some((Topic::Record, _)));
        let (mut digits, mut starts) = (String::new(), Vec::new());
        let mut may_be_card = !is_record;
        for (parts, group) in (1..).zip(chain) {
            may_be_card &= parts == 1 || is_dictated_after(chain[parts - 2], group);
            starts.extend(group.number.starts.iter().map(|start| digits.len() + start));
            digits.push_str(&group.number.digits);
            let is_long = digits.len() >= cards::FEWEST_DIGITS;
            if self.knows_number(&digits) && (is_long || (first.form != Form::Ordinary && !is_record)) {
                return Some((parts, digits));
            }
            // A card that begins in a later group is found from there.
            let begins_here = |card: &&str| digits.find(card).is_some_and(|at| at < first.number.digits.len());
            let is_sought = |known: &&str| known.len() >= cards::FEWEST_DIGITS || first.voice == Voice::Keypad;
            let known = || self.numbers().filter(is_sought).find(begins_here);
            let by_shape = || card_in(&digits, &starts).filter(|card| may_be_card && begins_here(card));
            if let Some(secret) = known().or_else(by_shape) {
                return Some((parts, secret.to_owned()));
            }
        }
        None
    }

    /// Whether a group that is no secret by itself belongs to one: more digits after a card, or a part read back.
    fn leftover(&self, group: &Group, answered_card: Option<(Topic, usize)>, seeks_parts: bool) -> bool {
        let digits = &group.number.digits;
        let is_part = || {
            let is_about_else = group.topic.is_some_and(|(topic, _)| !topic.is_secret()) && !group.is_alone_in_line;
            let holds_it = |known: &str| known.len() >= FEWEST_ASKED_CARD_DIGITS && known.contains(digits.as_str());
            seeks_parts && !is_about_else && digits.len() >= FEWEST_PART_DIGITS && self.numbers().any(holds_it)
        };
        let follows_card = answered_card.is_some() && group.topic == answered_card && group.is_answer;
        group.form == Form::Digits && ((follows_card && digits.len() >= FEWEST_CARD_CODE_DIGITS) || is_part())
    }

    fn stand_in(&mut self, group: &Group, secret: &str, part: Option<usize>) -> String {
        let number = &group.number;
        match group.voice {
            Voice::Written => self.written(secret),
            // A home-made transcript is fitted to its recording by the time that its numerals take to say.
            voice if number.has_words || matches!(voice, Voice::Loose(_)) => {
                self.spoken(secret, part, number.digits.len() * CHARS_PER_SPOKEN_DIGIT)
            }
            _ => self.spoken(secret, part, number.bytes.len()),
        }
    }
}

/// People give a card's expiry and its code straight after its number, without saying which is which.
fn may_be_its_code(card: &Group, group: &Group) -> bool {
    const MOST_WORDS_BETWEEN: usize = 4;
    let is_short = (FEWEST_CARD_CODE_DIGITS..=*PHONE_DIGITS.start()).contains(&group.number.digits.len());
    let is_near = group.line == card.line && group.place_words.abs_diff(card.place_words) <= MOST_WORDS_BETWEEN;
    let is_only_expiry = matches!((group.topic, group.number.digits.len()), (Some((Topic::Ordinary, _)), 4 | 6));
    group.form == Form::Digits && group.voice != Voice::Written && is_short && is_near && !is_only_expiry
}

/// One list of flights and fares in thirty passes for a card, so groups count as one only if they are given as such.
fn is_dictated_after(earlier: &Group, group: &Group) -> bool {
    matches!(group.topic, Some((Topic::CardNumber, _)))
        || (group.line > earlier.line && (group.is_alone_in_line || group.is_led_in))
}

/// The group at `first`, and those of the same voice that may go on with it.
fn chain_from(first: usize, groups: &[Group], is_hidden: &[bool]) -> Vec<usize> {
    /// Each digit of a card may be a line of its own, and be there from a few voices.
    const MOST_LOOKED_AT: usize = 4 * cards::MOST_DIGITS;
    let may_be_part =
        |group: &Group| group.form == Form::Digits && (group.number.digits.len() >= 3 || group.is_alone_in_line);
    let (mut chain, mut last, mut digits) = (vec![first], &groups[first], groups[first].number.digits.len());
    let is_asked_card = matches!(last.topic, Some((Topic::CardNumber, _))) && last.form == Form::Digits;
    if !may_be_part(last) && !is_asked_card {
        return chain;
    }
    for (at, group) in groups.iter().enumerate().skip(first + 1).take(MOST_LOOKED_AT) {
        let is_new_topic = group.topic != last.topic
            && group.topic.is_some_and(|(topic, _)| !matches!(topic, Topic::Card | Topic::CardNumber));
        if digits >= cards::MOST_DIGITS
            || group.place_words - last.place_words > MOST_WORDS_BETWEEN_GROUPS
            || is_new_topic
        {
            break;
        }
        if group.voice == last.voice && !is_hidden[at] && may_be_part(group) {
            chain.push(at);
            (last, digits) = (group, digits + group.number.digits.len());
        }
    }
    chain
}

/// How many groups of `chain` are the secret that was asked for, and its digits. A recogniser may have misheard a card,
/// so its check digit does not count here.
fn asked_for(chain: &[&Group]) -> Option<(usize, String)> {
    let first = chain.first().filter(|first| first.form != Form::Ordinary)?;
    let up_to = |enough: usize, goes_on: &dyn Fn(&Group) -> bool| {
        let (mut parts, mut digits) = (1, first.number.digits.clone());
        while let Some(group) = chain.get(parts).filter(|group| digits.len() < enough && goes_on(group)) {
            parts += 1;
            digits.push_str(&group.number.digits);
        }
        (parts, digits)
    };
    let code = |fewest: usize| {
        /// Two groups of four may be a code of eight digits, or a PIN and its correction. Both are hidden either way.
        const LONGEST_CODE_DIGITS: usize = 8;
        let is_next_part = |group: &Group| group.is_alone_in_line && group.number.digits.len() < FEWEST_CODE_DIGITS;
        let found = up_to(LONGEST_CODE_DIGITS, &is_next_part);
        let is_phone =
            PHONE_DIGITS.contains(&found.1.len()) && first.voice != Voice::Keypad && first.form == Form::Digits;
        (first.is_answer && found.1.len() >= fewest && !is_phone).then_some(found)
    };
    let card = |fewest: usize, most: usize| {
        Some(up_to(cards::USUAL_DIGITS, &|_| true))
            .filter(|(_, digits)| first.form == Form::Digits && (fewest..=most).contains(&digits.len()))
    };
    match first.topic?.0 {
        Topic::Code => code(FEWEST_CODE_DIGITS),
        Topic::CardCode => code(FEWEST_CARD_CODE_DIGITS),
        Topic::CardNumber => card(FEWEST_ASKED_CARD_DIGITS, usize::MAX),
        // Any talk of a card may be followed by prices and dates, so only a number that is given at once counts.
        Topic::Card => card(cards::FEWEST_DIGITS, cards::MOST_DIGITS)
            .filter(|_| first.is_answer && first.number.digits.starts_with(cards::FIRST_DIGITS))
            .filter(|(parts, _)| *parts == 1 || chain[1..*parts].iter().all(|group| group.is_alone_in_line)),
        Topic::SomeCode | Topic::Record | Topic::Ordinary => None,
    }
}
