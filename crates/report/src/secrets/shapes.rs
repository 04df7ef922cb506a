//! Finds credentials in text by how they are written.

use std::ops::Range;

use earwitness_model::stand_in;

use super::is_listed;
use super::keys::{Key, may_be_secret};

/// How the keys of well-known services begin.
const KEY_PREFIXES: [&str; 30] = [
    "sk-",
    "sk_",
    "rk_",
    "ek_",
    "whsec_",
    "xoxb-",
    "xoxp-",
    "xoxa-",
    "xoxs-",
    "xapp-",
    "AKIA",
    "ASIA",
    "AIza",
    "ya29.",
    "ghp_",
    "gho_",
    "ghu_",
    "ghs_",
    "ghr_",
    "github_pat_",
    "glpat-",
    "hf_",
    "gsk_",
    "xai-",
    "npm_",
    "shpat_",
    "SG.",
    "pat-",
    "key_",
    "eyJ",
];
/// The shortest of those, an AWS key's id, has this many.
const SHORTEST_KEY_BYTES: usize = 20;
const SHORTEST_BEARER_BYTES: usize = 12;
const SCHEMES: [&str; 4] = ["Bearer ", "bearer ", "Basic ", "Token "];
const PRIVATE_KEY: &str = "PRIVATE KEY-----";

/// Where `text` has credentials. The stretches may overlap.
pub fn credentials_in(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for (at, mark) in text.match_indices([':', '=']) {
        if text[at..].starts_with("://") {
            found.extend(in_url(text, at));
        } else {
            found.extend(named_value(text, at, mark));
        }
    }
    if text.len() >= SHORTEST_BEARER_BYTES {
        found.extend(keys(text).chain(after_schemes(text)).chain(private_key(text)));
    }
    found.retain(|bytes| !bytes.is_empty() && !text[bytes.clone()].starts_with(stand_in::WRITTEN));
    found
}

/// The stretch of `text` from `start` up to the first character that `ends` it.
fn until(text: &str, start: usize, ends: impl Fn(char) -> bool) -> Range<usize> {
    start..text[start..].find(ends).map_or(text.len(), |len| start + len)
}

fn without_last_marks(text: &str, bytes: Range<usize>) -> Range<usize> {
    bytes.start..bytes.start + text[bytes].trim_end_matches(['.', ',', ';', ')', '!', '?', '}']).len()
}

/// The user, and all after the host. A recording's or a webhook's address needs no signature to be a secret.
fn in_url(text: &str, colon: usize) -> impl Iterator<Item = Range<usize>> {
    let ends_url = |c: char| c.is_whitespace() || "\"'<>".contains(c);
    let authority = until(text, colon + "://".len(), |c| ends_url(c) || "/?#".contains(c));
    let user = text[authority.clone()].rfind('@').map(|len| authority.start..authority.start + len);
    let is_fetched = ["http", "https", "ws", "wss", "s3", "gs"].iter().any(|scheme| text[..colon].ends_with(scheme));
    let rest = (is_fetched && text[authority.end..].starts_with(['/', '?', '#']))
        .then(|| without_last_marks(text, until(text, authority.end + 1, ends_url)));
    user.into_iter().chain(rest.filter(|rest| !is_a_public_page(&text[rest.clone()])))
}

/// Whether a path is only a few plain words, as one that an agent reads out is.
fn is_a_public_page(path: &str) -> bool {
    const LONGEST_WORD_BYTES: usize = 14;
    let is_word = |word: &str| word.len() <= LONGEST_WORD_BYTES && word.bytes().all(|byte| byte.is_ascii_lowercase());
    path.split(['/', '-']).all(is_word)
}

/// The value in `password=abc`, `x-api-key: abc1` or `"token": "abc"`, whose `mark` is `at`.
fn named_value(text: &str, at: usize, mark: &str) -> Option<Range<usize>> {
    let before = text[..at].trim_end_matches([' ', '"', '\'', '\\']);
    let name = &before[before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "_-".contains(c)).len()..];
    let key =
        name.starts_with(|c: char| !c.is_ascii_digit()).then(|| Key::named(name)).filter(|key| key.is_secret())?;
    let after = text[at + 1..].trim_start_matches([' ', '\\']);
    let start = text.len() - after.len();
    if let Some(quote) = after.chars().next().filter(|c| "\"'".contains(*c)) {
        return Some(until(text, start + 1, |c| c == quote || c == '\\')).filter(|it| may_be_secret(&text[it.clone()]));
    }
    let start = start + SCHEMES.iter().find(|scheme| after.starts_with(**scheme)).map_or(0, |scheme| scheme.len());
    let bytes = without_last_marks(text, until(text, start, |c| c.is_whitespace() || "\"'&,;\\".contains(c)));
    let value = &text[bytes.clone()];
    // After a colon, a plain word with more words behind it is prose: "your password: see the letter".
    let is_prose = mark == ":" && !is_unlike_a_word(value) && text[bytes.end..].starts_with([' ', ',']);
    // Digits are left to the reader of numbers, which also takes the groups that follow.
    let is_number = value.chars().all(|c| c.is_ascii_digit() || c == '.')
        && (key == Key::Credential || is_listed(name, "pin otp cvv cvc passcode password"));
    (may_be_secret(value) && !is_prose && !is_number && !value.starts_with(['{', '['])).then_some(bytes)
}

/// Whether it has a digit, a mark, or a capital after its first letter.
pub fn is_unlike_a_word(text: &str) -> bool {
    text.chars().skip(1).any(|c| !c.is_lowercase()) || text.starts_with(|c: char| !c.is_alphabetic())
}

fn keys(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_between_keys = |c: char| !c.is_ascii_alphanumeric() && !"_-.".contains(c);
    let mut at = 0;
    let words = text.split_inclusive(is_between_keys).map(move |piece| {
        at += piece.len();
        (at - piece.len(), piece.trim_end_matches(is_between_keys).trim_end_matches('.'))
    });
    let is_key = |word: &str| {
        let is_random = |rest: &str| rest.contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase());
        word.len() >= SHORTEST_KEY_BYTES
            && KEY_PREFIXES.iter().any(|prefix| word.strip_prefix(prefix).is_some_and(is_random))
    };
    words.filter(move |(_, word)| is_key(word)).map(|(start, word)| start..start + word.len())
}

fn after_schemes(text: &str) -> impl Iterator<Item = Range<usize>> {
    let starts =
        SCHEMES.into_iter().filter(|scheme| text.contains(scheme)).flat_map(|scheme| text.match_indices(scheme));
    let value = |(at, scheme): (usize, &str)| {
        let bytes = until(text, at + scheme.len(), |c| !c.is_ascii_alphanumeric() && !"._~+/=-".contains(c));
        let bytes = without_last_marks(text, bytes);
        let is_random = text[bytes.clone()].chars().skip(1).any(|c| c.is_ascii_digit() || c.is_ascii_uppercase());
        // "Basic" and "Token" also begin ordinary phrases.
        let is_phrase = !scheme.eq_ignore_ascii_case("bearer ") && !is_random;
        (bytes.len() >= SHORTEST_BEARER_BYTES && !is_phrase).then_some(bytes)
    };
    starts.filter_map(value)
}

fn private_key(text: &str) -> Option<Range<usize>> {
    let start = text.find(PRIVATE_KEY)? + PRIVATE_KEY.len();
    Some(start..text[start..].rfind("-----END").map_or(text.len(), |len| start + len))
}
