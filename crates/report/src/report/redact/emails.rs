//! Finds e-mail addresses, written, encoded or spoken.

use std::borrow::Cow;
use std::sync::LazyLock;

use earwitness_model::digits::number_words;
use earwitness_model::pattern::built_in;
use regex::{Captures, Regex};

const MASK: &str = "[email]";
/// A word of an address.
const PART: &str = r#"[^\s@＠<>()\[\]{},;:"\\]+"#;
const SPOKEN_AT: [&str; 4] = ["at", "arroba", "arond", "aron"];
/// People leave out the ending of these.
const WELL_KNOWN_HOSTS: [&str; 7] = ["gmail", "hotmail", "outlook", "yahoo", "icloud", "protonmail", "aol"];
/// Words that lead up to a spoken address. Any other word just before it may be a first name.
const LEADING_WORDS: &str = "is it's its that's be to me us my your the and or as at on of for with use email mail address \
    yes yeah okay ok sure so um uh es el mi correo este adresa";

/// A quotation that was cut short may end before the address does.
static WRITTEN: LazyLock<Regex> = LazyLock::new(|| {
    let at = r"(?:@|＠|%40|%2540|&#0*64;|&#x40;|&commat;|\\u0040|[\[(](?:at|AT)[\])])";
    built_in(Regex::new(&format!(r"{PART} ?{at} ?{PART}(?:(?:\.|%2[eE]| ?[\[(]dot[\])] ?)[A-Za-z]{{2,}}|\.\.\.)")))
});

/// A name may be spelt out and end in a number: "j a n e underscore doe eighty five at big mail dot co dot uk".
static SPOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let (gap, dot) = (r"[\s,.]+", "(?i-u:dot|period|punto|punct)");
    let joiner = format!("(?:{dot}|(?i-u:underscore|dash|hyphen|plus|guion|liniu)\\S*)");
    let number = number_words().collect::<Vec<_>>().join("|");
    let name = format!("{PART}(?:{gap}{joiner}{gap}{PART}|{gap}(?:[A-Za-z]|[0-9]+|{number}))*");
    let ending = format!(r"(?:(?:{gap}{dot}{gap}|\.)[A-Za-z]{{2,}}| ?\. (?:com|org|net|edu)(?-u:\b))");
    // A business's name may have several words, but only a spoken "dot" shows that they are one host.
    let long_host = format!(r"[A-Za-z0-9-]+(?: [A-Za-z0-9-]+){{2,4}}? {dot} [A-Za-z]{{2,}}(?:{ending})*");
    let host = format!("[A-Za-z0-9-]+(?:[\\s,]+(?:[A-Za-z][\\s,]+)*[A-Za-z0-9-]+)??(?:{ending})+|{long_host}");
    let at = SPOKEN_AT.join("|");
    let at = format!(r"(?:{gap}(?i-u:{at})(?: sign| symbol| the rate(?: of)?)?{gap}|\s*@\s*)");
    let well_known = WELL_KNOWN_HOSTS.join("|");
    built_in(Regex::new(&format!(r"(?<before>(?:[A-Za-z']+ ){{0,2}}){name}{at}(?:{host}|(?i-u:{well_known}))")))
});

pub fn mask(text: &str) -> Cow<'_, str> {
    // Most text holds no address, and then neither pattern need be compiled.
    let may_be_written = text.contains(['@', '＠', '%', '&', '\\', '[', '(']);
    let text = if may_be_written { WRITTEN.replace_all(text, MASK) } else { Cow::Borrowed(text) };
    if may_be_spoken(&text) { SPOKEN.replace_all(&text, masked_after_leading_words).into_owned().into() } else { text }
}

fn masked_after_leading_words(found: &Captures) -> String {
    let before: Vec<&str> = found["before"].split_inclusive(' ').collect();
    let leads = |word: &&str| LEADING_WORDS.split(' ').any(|known| word.trim().eq_ignore_ascii_case(known));
    let kept = before.iter().rposition(leads).map_or(0, |last| last + 1);
    before[..kept].concat() + MASK
}

fn may_be_spoken(text: &str) -> bool {
    let is_any = |word: &str, known: &[&str]| known.iter().any(|known| word.eq_ignore_ascii_case(known));
    let has_ending = |word: &str| word.split_once('.').is_some_and(|(_, rest)| rest.starts_with(char::is_alphabetic));
    let words = text.split_whitespace().map(|word| word.trim_matches([',', '.']));
    let mut after_at = words.skip_while(|word| !is_any(word, &SPOKEN_AT));
    let is_of_a_host = |word| {
        is_any(word, &["dot", "period", "punto", "punct", "com"]) || is_any(word, &WELL_KNOWN_HOSTS) || has_ending(word)
    };
    text.contains('@') || after_at.any(is_of_a_host)
}
