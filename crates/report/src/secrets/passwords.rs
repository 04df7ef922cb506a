//! Hides a password that is said in words: "my password is blue falcon", or the answer to "what is your password?".

use std::ops::Range;

use earwitness_model::stand_in;

use super::keys::may_be_secret;
use super::shapes::is_unlike_a_word;
use super::talk::{Line, Voice};
use super::vault::{Vault, apply};
use super::{cues, is_listed};

/// Without their first letters, which may be capitals.
const NAMES: [&str; 8] = ["PI key", "pi key", "ccess token", "assword", "assphrase", "asscode", "ontraseña", "arola"];
const IS: &str = "is was es este e";
/// "What is wrong with your password?" does not ask for it.
const OTHER_BUSINESS: &str = "reset forgot forgotten change wrong problem issue trouble happens happened never not don";
const BEFORE_AN_ANSWER: &str = "it it's it’s is its that's the my sure yes yeah okay ok um uh so oh well password es";
/// What follows "the password is" when that is not the password. Words in -ed, -ing and -ly are no passwords either.
const ORDINARY_WORDS: &str = "i i'm i’m i've i'd we you no not now never a an the my your that this too so very still \
    just also on in at for from to of with about being case only good bad fine weak strong long short secure safe \
    private active old new same different what why how can could do does don't sorry wait hold hang let one give \
    please thanks thank there here something all already always no longer hmm incorrecta correcta greșită";
/// A longer stretch is a sentence about the password.
const MOST_WORDS: usize = 24;
/// The log has the line again in its raw events. A shorter password would be found in ordinary talk too.
const SHORTEST_SOUGHT_BYTES: usize = 4;

pub fn hide(vault: &mut Vault, lines: &mut [Line]) {
    let mut asked_by = None;
    for line in lines {
        let mut found = Vec::new();
        let is_answer = asked_by.is_some_and(|asker| is_caller(asker) != is_caller(line.voice));
        if is_answer {
            asked_by = None;
            let words =
                words_from(line.text, 0).skip_while(|word| is_listed(bare(&line.text[word.clone()]), BEFORE_AN_ANSWER));
            found.extend(password(line.text, words));
        }
        for (at, name) in
            NAMES.into_iter().filter(|name| line.text.contains(name)).flat_map(|name| line.text.match_indices(name))
        {
            let mut words = words_from(line.text, at + name.len());
            if words.next().is_some_and(|word| is_listed(line.text[word].trim_end_matches([':', ',']), IS)) {
                found.extend(password(line.text, words));
            } else if asks_for_it(line.text, at) && line.voice != Voice::Written {
                asked_by = Some(line.voice);
            }
        }
        let edit = |bytes: Range<usize>| {
            let secret = &line.text[bytes.clone()];
            if secret.len() >= SHORTEST_SOUGHT_BYTES {
                vault.learn_text(secret);
            }
            let is_written = line.voice == Voice::Written;
            (bytes, if is_written { vault.written(secret) } else { vault.spoken(secret, None, secret.chars().count()) })
        };
        let edits = found.into_iter().map(edit).collect();
        apply(line.text, edits);
    }
}

fn is_caller(voice: Voice) -> bool {
    use earwitness_model::call::Speaker::Caller;
    matches!(voice, Voice::Live(Caller) | Voice::Loose(Some(Caller)) | Voice::Recognised(Some(Caller)) | Voice::Routed)
}

/// Whether the sentence around `at` asks for the password.
fn asks_for_it(text: &str, at: usize) -> bool {
    let ends = ['.', '?', '!'];
    let (before, after) = (text[..at].rsplit(ends).next(), text[at..].split(ends).next());
    let words = || before.into_iter().chain(after).flat_map(|part| part.split(|c: char| !c.is_alphabetic()));
    words().any(|word| is_listed(word, cues::REQUESTS) && word != "need")
        && !words().any(|word| is_listed(word, OTHER_BUSINESS))
}

fn words_from(text: &str, start: usize) -> impl Iterator<Item = Range<usize>> {
    let mut at = start;
    let words = text[start..].split_inclusive(char::is_whitespace).map(move |piece| {
        at += piece.len();
        at - piece.len()..at - piece.len() + piece.trim_end().len()
    });
    words.filter(|word| !word.is_empty())
}

fn bare(word: &str) -> &str {
    word.trim_end_matches(['.', ',', '?', '!', ';'])
}

/// The `words` up to the end of their clause, unless they begin as ordinary talk does.
fn password(text: &str, words: impl Iterator<Item = Range<usize>>) -> Option<Range<usize>> {
    let mut found: Option<Range<usize>> = None;
    for word in words.take(MOST_WORDS) {
        let (written, plain) = (&text[word.clone()], bare(&text[word.clone()]));
        let is_ordinary = || {
            let has_ending =
                ["ed", "ing", "ly"].iter().any(|ending| plain.len() > "red".len() && plain.ends_with(ending));
            is_listed(plain, ORDINARY_WORDS) || !may_be_secret(plain) || (has_ending && !is_unlike_a_word(plain))
        };
        if is_listed(plain, "and but because so i") || (found.is_none() && (is_ordinary() || stand_in::is_in(plain))) {
            break;
        }
        found = Some(found.map_or(word.start, |found| found.start)..word.start + plain.len());
        // The letters of a spelling have marks between them.
        if written != plain && plain.chars().count() > 1 {
            break;
        }
    }
    found
}
