//! Small pieces of wording shared by messages, reports and screens.

use std::borrow::Cow;

use serde::Serialize;
use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::call::CallMs;

/// `1:02.3`, or `1:01:02.3` from an hour on.
pub fn clock(at: CallMs) -> String {
    let sign = if at.0 < 0 { "-" } else { "" };
    format!("{sign}{}.{}", length(at.0.saturating_abs()), at.0.saturating_abs() % 1000 / 100)
}

/// `1:02`, or `1:01:02` from an hour on.
pub fn length(ms: i64) -> String {
    let seconds = ms / 1000;
    match seconds / 3600 {
        0 => format!("{}:{:02}", seconds / 60, seconds % 60),
        hours => format!("{hours}:{:02}:{:02}", seconds / 60 % 60, seconds % 60),
    }
}

/// `340 ms` under a second, else `5.8 s`.
pub fn duration(ms: i64) -> String {
    if ms.saturating_abs() < 1000 { format!("{ms} ms") } else { format!("{:.1} s", ms as f64 / 1000.0) }
}

/// A state's id, with `#2` on a second visit, as `--state` takes it.
pub fn visit(state_id: &str, visit: u32) -> String {
    if visit > 1 { format!("{state_id}#{visit}") } else { state_id.to_owned() }
}

/// `1 call`, `2 calls`.
pub fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

/// `a`, `a and b`, `a, b and c`, with `and` or another word before the last.
pub fn listed(items: &[impl AsRef<str>], and: &str) -> String {
    match items.iter().map(AsRef::as_ref).collect::<Vec<_>>().split_last() {
        None => String::new(),
        Some((only, [])) => (*only).to_owned(),
        Some((last, others)) => format!("{} {and} {last}", others.join(", ")),
    }
}

pub fn capitalised(words: &str) -> String {
    let (first, rest) = words.split_at(words.ceil_char_boundary(1));
    first.to_uppercase() + rest
}

pub fn uncapitalised(words: &str) -> String {
    let (first, rest) = words.split_at(words.ceil_char_boundary(1));
    first.to_lowercase() + rest
}

/// Spoken words in quotes, cut at a word when long.
pub fn quote(words: &str) -> String {
    const LONGEST: usize = 140;
    let words = words.trim();
    match words.char_indices().nth(LONGEST) {
        None => format!("\"{words}\""),
        Some((cut, _)) => {
            let whole_words = words[..cut].rsplit_once(' ').map_or(&words[..cut], |(head, _)| head);
            format!("\"{}...\"", whole_words.trim_end_matches('.'))
        }
    }
}

/// A quotation that ends a sentence, with one full stop whether or not the words have their own.
pub fn quote_as_sentence(words: &str) -> String {
    let quoted = quote(words);
    if quoted.trim_end_matches('"').ends_with(['.', '?', '!']) { quoted } else { quoted + "." }
}

fn unsafe_char(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// One line that cannot move the cursor, restyle the terminal or reorder the text around it.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(unsafe_char) {
        return Cow::Borrowed(text);
    }
    let shown = |c: char| if unsafe_char(c) { c.is_whitespace().then_some(' ') } else { Some(c) };
    Cow::Owned(text.chars().filter_map(shown).collect())
}

/// The same JSON, safe to print: `serde_json` escapes only the controls below U+0020.
pub fn printable_json(json: String) -> String {
    let is_raw = |c: char| c > '~' && unsafe_char(c);
    if !json.contains(is_raw) {
        return json;
    }
    json.chars().map(|c| if is_raw(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() }).collect()
}

/// The word by which reports know an enum's variant, so that screens use the same one.
pub fn word(variant: &impl Serialize) -> String {
    serde_json::to_value(variant).map(|value| plain(&value)).unwrap_or_default()
}

/// A string without its quotes; any other value as compact JSON.
pub fn plain(value: &serde_json::Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// Rows as lines with their columns lined up.
pub fn table(rows: impl IntoIterator<Item = Vec<String>>) -> Vec<String> {
    // One huge cell must not pad every other row to its width.
    const WIDEST: usize = 200;
    let rows: Vec<Vec<String>> =
        rows.into_iter().map(|row| row.iter().map(|cell| printable(cell).into_owned()).collect()).collect();
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let widths: Vec<usize> = (0..columns)
        .map(|column| {
            rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.width().min(WIDEST)).max().unwrap_or(0)
        })
        .collect();
    let line = |row: &Vec<String>| {
        let cells = row
            .iter()
            .zip(&widths)
            .map(|(cell, width)| format!("{cell}{}", " ".repeat(width.saturating_sub(cell.width()))));
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}

/// The words of `text`, with each unit of time joined to its number.
fn words_with_units(text: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        let is_unit = matches!(word.trim_end_matches([',', '.', ';', ':', ')']), "s" | "ms");
        match words.last_mut().filter(|last| is_unit && last.ends_with(|c: char| c.is_ascii_digit())) {
            Some(number) => number.extend([" ", word]),
            None => words.push(word.to_owned()),
        }
    }
    words
}

/// Breaks at spaces, but not between a number and its unit, and inside a word only when it is wider than a line.
pub fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines = vec![String::new()];
    let mut used = 0;
    for word in &words_with_units(&printable(text)) {
        let pieces: Vec<&str> = if word.width() > width { word.graphemes(true).collect() } else { vec![word] };
        for (index, piece) in pieces.into_iter().enumerate() {
            let space = usize::from(used > 0 && index == 0);
            match lines.last_mut().filter(|_| used == 0 || used + space + piece.width() <= width) {
                Some(line) => line.extend([&" "[..space], piece]),
                None => lines.push(piece.to_owned()),
            }
            used = lines.last().map_or(0, |line| line.width());
        }
    }
    lines
}

pub fn hex(bytes: &[u8]) -> String {
    bytes
        .iter()
        .flat_map(|byte| [byte >> 4, byte & 15])
        .filter_map(|digit| char::from_digit(digit.into(), 16))
        .collect()
}

/// In lower case, split at punctuation and where a capital follows a small letter.
pub fn name_words(label: &str) -> Vec<String> {
    let characters: Vec<char> = if label.is_ascii() { label.chars().collect() } else { label.nfkc().collect() };
    let is_same_word =
        |a: &char, b: &char| a.is_alphanumeric() && b.is_alphanumeric() && !(a.is_lowercase() && b.is_uppercase());
    let words = characters.chunk_by(is_same_word).filter(|word| word[0].is_alphanumeric());
    words.map(|word| String::from_iter(word).to_lowercase()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_keeps_its_unit_on_its_line() {
        assert_eq!(wrap("it took 1.2 s, or 900 ms", 11), ["it took", "1.2 s, or", "900 ms"]);
    }

    #[test]
    fn times_read_as_a_player_shows_them() {
        assert_eq!(clock(CallMs(62_349)), "1:02.3");
        assert_eq!(clock(CallMs(3_662_000)), "1:01:02.0");
        assert_eq!(clock(CallMs(-900)), "-0:00.9");
        assert_eq!((duration(340), duration(5840)), ("340 ms".into(), "5.8 s".into()));
    }

    #[test]
    fn control_characters_never_survive() {
        assert_eq!(printable("a\u{1b}[2Jb\nc\u{9b}\u{202e}d"), "a[2Jb cd");
    }

    #[test]
    fn long_quotes_are_cut_between_words() {
        assert!(quote(&"șase ".repeat(60)).ends_with("șase...\""));
    }
}
