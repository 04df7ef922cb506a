//! Spelled words and e-mail addresses.

use super::atoms::{Atom, Kind, Part};
use super::{Agreement, Mention, Value};

/// Fewer letters in a row are initials, or words such as "I" and "a".
const FEWEST_LETTERS: usize = 3;
/// The most atoms on each side of an address's "at", when it is spelled out.
const MOST_ATOMS_OF_A_SIDE: usize = 24;
/// A spelling has gone wrong when at most one letter in this many differs. More, and it is another word.
const LETTERS_PER_SLIP: usize = 3;

/// The spelling that `atoms` begin with, and how many of them it takes: "L-E-E", "l, double e", "L as in lamp, E, E".
pub fn spelling(atoms: &[Atom]) -> Option<(Value, usize)> {
    let (mut letters, mut taken) = letter(atoms)?;
    // In "J-O L-E-E" a space begins another word, and in "a U.S. number" the article is no part of what follows.
    let first_mark = mark_at(atoms, taken);
    let goes_on = |mark: Option<char>| match first_mark {
        Some('-') => mark == Some('-'),
        Some(_) => true,
        None => matches!(mark, None | Some(',')),
    };
    loop {
        let mark = mark_at(atoms, taken);
        let from = taken + usize::from(mark.is_some());
        let Some((next, length)) = letter(&atoms[from..]).filter(|_| goes_on(mark)) else {
            return (letters.chars().count() >= FEWEST_LETTERS).then_some((Value::Spelled(letters), taken));
        };
        letters.push_str(&next);
        taken = from + length;
    }
}

/// A mark that may stand between two letters of a spelling.
fn mark_at(atoms: &[Atom], at: usize) -> Option<char> {
    match atoms.get(at)?.kind {
        Kind::Mark(mark @ ('-' | '.' | ',')) => Some(mark),
        _ => None,
    }
}

fn letter(atoms: &[Atom]) -> Option<(String, usize)> {
    let is_letter = |word: &str| word.chars().count() == 1 && word.chars().all(char::is_alphabetic);
    let word = |at: usize| atoms.get(at).map_or("", |atom| atom.word.as_str());
    match (word(0), word(1), word(2)) {
        ("double", letter, _) if is_letter(letter) => Some((letter.repeat(2), 2)),
        (letter, "as", "in") if is_letter(letter) && word(3).starts_with(letter) => Some((letter.to_owned(), 4)),
        (letter, "for" | "like", example) if is_letter(letter) && example.starts_with(letter) => {
            Some((letter.to_owned(), 3))
        }
        (letter, ..) => is_letter(letter).then(|| (letter.to_owned(), 1)),
    }
}

/// One of them may be two names spelled with no pause between.
pub fn compare_spellings(one: &str, other: &str) -> Agreement {
    let (shorter, longer) = if one.len() <= other.len() { (one, other) } else { (other, one) };
    let is_one_of_two = |rest: Option<&str>| rest.is_some_and(|rest| rest.len() >= FEWEST_LETTERS);
    if shorter == longer || is_one_of_two(longer.strip_prefix(shorter)) || is_one_of_two(longer.strip_suffix(shorter)) {
        return Agreement::Same;
    }
    let ends = [longer.get(..shorter.len()), longer.get(longer.len() - shorter.len()..)];
    let as_one_of_two = ends.into_iter().flatten().filter(|_| longer.len() >= shorter.len() + FEWEST_LETTERS);
    let is_near = |whole: &str| strsim::osa_distance(shorter, whole) * LETTERS_PER_SLIP <= whole.len();
    if as_one_of_two.chain([longer]).any(is_near) { Agreement::Near } else { Agreement::Unrelated }
}

/// Each "at" or `@` that has words before it and a dotted name after it.
pub fn emails(text: &str, atoms: &[Atom]) -> Vec<Mention> {
    let email = |at: usize| {
        let is_written = atoms[at].kind == Kind::Mark('@');
        let touches = |one: &Atom, next: &Atom| one.bytes.end == next.bytes.start;
        let belongs = |place: usize, neighbour: usize| {
            let (one, next) = (&atoms[place.min(neighbour)], &atoms[place.max(neighbour)]);
            let is_inner_mark = matches!(atoms[place].kind, Kind::Mark('.' | '-' | '_' | '+'))
                && atoms
                    .get(place + 1)
                    .is_some_and(|after| touches(&atoms[place], after) && !matches!(after.kind, Kind::Mark(_)));
            (is_inner_mark || !matches!(atoms[place].kind, Kind::Mark(_))) && (!is_written || touches(one, next))
        };
        let before = (0..at).rev().take(MOST_ATOMS_OF_A_SIDE).take_while(|&place| belongs(place, place + 1));
        let after = (at + 1..atoms.len()).take(MOST_ATOMS_OF_A_SIDE).take_while(|&place| belongs(place, place - 1));
        let (first, mut last) = (before.last()?, after.last()?);
        let is_dot = |&place: &usize| atoms[place].is(Part::Dot) || atoms[place].kind == Kind::Mark('.');
        let mut dot = (at + 2..last).find(is_dot)?;
        while dot + 2 < last && is_dot(&(dot + 2)) {
            dot += 2;
        }
        last = if is_written { last } else { dot + 1 };
        let is_nearest = !atoms[at + 1..last].iter().any(|atom| atom.is(Part::At));
        let has_name = atoms[dot + 1].number().is_none() && atoms[dot + 1].word.len() > 1;
        let bytes = atoms[first].bytes.start..atoms[last].bytes.end;
        let address = if is_written {
            text[bytes.clone()].to_lowercase()
        } else {
            format!("{}@{}", written(&atoms[first..at]), written(&atoms[at + 1..=last]))
        };
        (is_nearest && has_name).then_some(Mention { value: Value::Email(address), bytes })
    };
    let ats = (0..atoms.len()).filter(|&at| atoms[at].is(Part::At) || atoms[at].kind == Kind::Mark('@'));
    let mut emails: Vec<Mention> = ats.filter_map(email).collect();
    emails.dedup_by(|next, kept| next.bytes.start < kept.bytes.end);
    emails
}

fn written(spoken: &[Atom]) -> String {
    let piece = |atom: &Atom| match atom.kind {
        Kind::Part(Part::Dot) => ".".to_owned(),
        Kind::Part(Part::Dash) => "-".to_owned(),
        Kind::Part(Part::Underscore) => "_".to_owned(),
        // A transcript puts hyphens between letters that are spelled.
        Kind::Mark('-') => String::new(),
        Kind::Number(number) if atom.numerals() == 0 => number.to_string(),
        _ => atom.word.clone(),
    };
    spoken.iter().map(piece).collect()
}

/// Only their ends are compared, since nothing shows where a spoken address begins.
pub fn compare_emails(one: &str, other: &str) -> Agreement {
    /// The domains are mostly the same, so this is about a third of the name before them.
    const MOST_SLIPS: usize = 3;
    let [one, other] = [one, other].map(|address| address.replace('-', ""));
    let (shorter, longer) = if one.len() <= other.len() { (&one, &other) } else { (&other, &one) };
    let lengths = shorter.len().saturating_sub(MOST_SLIPS)..=longer.len().min(shorter.len() + MOST_SLIPS);
    let ends = lengths.filter_map(|length| longer.get(longer.len() - length..));
    match ends.map(|end| strsim::osa_distance(shorter, end)).min() {
        Some(0) => Agreement::Same,
        Some(..=MOST_SLIPS) => Agreement::Near,
        _ => Agreement::Unrelated,
    }
}
