//! Finds e-mail addresses, written, encoded or spoken.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use super::numbers::NUMBER_WORDS;

const MASK: &str = "[email]";
/// A word of an address.
const PART: &str = r#"[^\s@＠<>()\[\]{},;:"\\]+"#;
const SPOKEN_AT: [&str; 4] = ["at", "arroba", "arond", "aron"];

/// A quotation that was cut short may end before the address does.
static WRITTEN: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let at = r"(?:@|＠|%40|%2540|&#0*64;|&#x40;|&commat;|\\u0040|[\[(](?:at|AT)[\])])";
    Regex::new(&format!(r"{PART} ?{at} ?{PART}(?:(?:\.|%2[eE]| ?[\[(]dot[\])] ?)[A-Za-z]{{2,}}|\.\.\.)")).ok()
});

/// A name may be spelt out and end in a number: "j a n e underscore doe eighty five at big mail dot co dot uk".
static SPOKEN: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let (gap, dot) = (r"[\s,.]+", "(?i-u:dot|period|punto|punct)");
    let joiner = format!("(?:{dot}|(?i-u:underscore|dash|hyphen|plus|guion|liniu)\\S*)");
    let number = NUMBER_WORDS.iter().flat_map(|(words, _)| words.split(' ')).collect::<Vec<_>>().join("|");
    let name = format!("{PART}(?:{gap}{joiner}{gap}{PART}|{gap}(?:[A-Za-z]|[0-9]+|{number}))*");
    let ending = format!("(?:{gap}{dot}{gap}|\\.)[A-Za-z]{{2,}}");
    let host = format!("[A-Za-z0-9-]+(?:[\\s,]+(?:[A-Za-z][\\s,]+)*[A-Za-z0-9-]+)??(?:{ending})+");
    let at = SPOKEN_AT.join("|");
    Regex::new(&format!("{name}{gap}(?:@|(?i-u:{at})(?: sign| symbol)?){gap}{host}")).ok()
});

pub fn mask(text: &str) -> Cow<'_, str> {
    // Most text holds no address, and then neither pattern need be compiled.
    let may_be_written = text.contains(['@', '＠', '%', '&', '\\', '[', '(']);
    let written = may_be_written.then(|| WRITTEN.as_ref()).flatten();
    let text = written.map_or(Cow::Borrowed(text), |pattern| pattern.replace_all(text, MASK));
    match may_be_spoken(&text).then(|| SPOKEN.as_ref()).flatten() {
        Some(pattern) => Cow::Owned(pattern.replace_all(&text, MASK).into_owned()),
        None => text,
    }
}

fn may_be_spoken(text: &str) -> bool {
    let is_any = |word: &str, known: &[&str]| known.iter().any(|known| word.eq_ignore_ascii_case(known));
    let has_ending = |word: &str| word.split_once('.').is_some_and(|(_, rest)| rest.starts_with(char::is_alphabetic));
    let words = text.split_whitespace().map(|word| word.trim_matches([',', '.']));
    let mut after_at = words.skip_while(|word| *word != "@" && !is_any(word, &SPOKEN_AT));
    after_at.any(|word| is_any(word, &["dot", "period", "punto", "punct"]) || has_ending(word))
}
