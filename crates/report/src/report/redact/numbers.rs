//! Finds phone and card numbers, however they are spaced, encoded or spoken.
//!
//! Text is read as tokens. A number is a run of numerals and number words with only marks and fillers between them.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

const FEWEST_PHONE_DIGITS: usize = 7;
const FEWEST_CARD_DIGITS: usize = 13;
/// Where text was cut short, this many digits may be the start or the end of a number.
const FEWEST_CUT_DIGITS: usize = 3;
const CUT: &str = "...";
/// A number goes on over this many marks and fillers in a row, not counting spaces.
const LONGEST_GAP: usize = 5;

/// English, Spanish and Romanian.
pub const NUMBER_WORDS: [(&str, Token); 5] = [
    (
        "zero oh nought one two three four five six seven eight nine niner cero uno dos tres cuatro cinco seis siete ocho \
         nueve unu doi două doua trei patru cinci șase şase sase șapte şapte sapte opt nouă noua",
        Token::Unit,
    ),
    (
        "twenty thirty forty fifty sixty seventy eighty ninety veinte treinta cuarenta cincuenta sesenta setenta ochenta \
         noventa douăzeci douazeci treizeci patruzeci cincizeci șaizeci saizeci șaptezeci saptezeci optzeci nouăzeci \
         nouazeci",
        Token::Tens,
    ),
    (
        "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen hundred triple diez once doce \
         trece catorce quince dieciséis dieciseis diecisiete dieciocho diecinueve veintiuno veintidós veintidos \
         veintitrés veintitres veinticuatro veinticinco veintiséis veintiseis veintisiete veintiocho veintinueve zece \
         unsprezece doisprezece treisprezece paisprezece cincisprezece șaisprezece saisprezece șaptesprezece \
         saptesprezece optsprezece nouăsprezece nouasprezece sută sute",
        Token::Digits(2),
    ),
    ("double doble dublu", Token::Digits(1)),
    (
        "cien ciento doscientos trescientos cuatrocientos quinientos seiscientos setecientos ochocientos novecientos",
        Token::Digits(3),
    ),
];
const FILLERS: &str =
    "uh um uhm er erm ah eh hmm mm like sorry then and dash hyphen dot space y guion este și şi si ăă";

static WORDS: LazyLock<HashMap<&str, Token>> = LazyLock::new(|| {
    let lists = NUMBER_WORDS.into_iter().chain([(FILLERS, Token::Gap), ("o", Token::LetterO)]);
    lists.flat_map(|(words, token)| words.split(' ').map(move |word| (word, token))).collect()
});

/// Dates, times of day and sums of money, which are left alone.
static KEPT: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let time = r"(?:[01]?[0-9]|2[0-4]):[0-5][0-9](?::[0-5][0-9])?";
    let stamp = format!(r"(?:[T ]{time}(?:\.[0-9]+)?(?:Z|[+-][01][0-9]:?[0-9]{{2}})?)?");
    let year_first = format!("[12][0-9]{{3}}[-/](?:0[1-9]|1[0-2])[-/][0-3][0-9]{stamp}");
    let year_last = "[0-3]?[0-9][-/.][0-3]?[0-9][-/.](?:19|20)[0-9]{2}";
    let money = r"[$€£][0-9]{1,3}(?:,[0-9]{3}){0,2}(?:\.[0-9]{2})?";
    Regex::new(&format!(r"(?:(?-u:\b)(?:{year_first}|{year_last}|{time})|{money})(?-u:\b)")).ok()
});

/// Percent-encoding, an HTML entity, or an escape in JSON that is itself inside a string.
static ESCAPE: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"^(?:%[0-9A-Fa-f]{2}|&#?[0-9A-Za-z]{2,6};|\\u[0-9A-Fa-f]{4}|\\[nrt])").ok());

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    /// Numerals, or a word that stands for this many.
    Digits(usize),
    /// A word for 0 to 9.
    Unit,
    /// A word for 20 to 90, which the next unit completes.
    Tens,
    /// A zero, but only inside a number.
    LetterO,
    Space,
    /// A mark or a filler.
    Gap,
    /// Anything else, which ends a number.
    Other,
}

/// The number being read.
#[derive(Default)]
struct Run {
    bytes: Range<usize>,
    digits: usize,
    /// The marks and fillers since its last digit.
    gap: usize,
    awaits_unit: bool,
}

pub fn mask(text: &str) -> String {
    let (mut masked, mut copied) = (String::with_capacity(text.len()), 0);
    let mut mask_run = |run: Run| {
        if let Some((bytes, mask)) = run.to_mask(text) {
            masked.extend([&text[copied..bytes.start.max(copied)], mask]);
            copied = bytes.end;
        }
    };
    let mut run = Run::default();
    for (bytes, token) in tokens(text) {
        if !run.goes_on_with(bytes, token) {
            mask_run(std::mem::take(&mut run));
        }
    }
    mask_run(run);
    masked + &text[copied..]
}

impl Run {
    fn goes_on_with(&mut self, bytes: Range<usize>, token: Token) -> bool {
        let digits = match token {
            Token::Other => return false,
            Token::Space => return true,
            Token::Gap => {
                self.gap += 1;
                return self.gap <= LONGEST_GAP;
            }
            Token::LetterO if self.digits == 0 => return false,
            Token::Unit if self.awaits_unit => 0,
            Token::Unit | Token::LetterO => 1,
            Token::Tens => 2,
            Token::Digits(count) => count,
        };
        let start = if self.digits == 0 { bytes.start } else { self.bytes.start };
        *self =
            Self { bytes: start..bytes.end, digits: self.digits + digits, gap: 0, awaits_unit: token == Token::Tens };
        true
    }

    /// What to replace, with any plus sign and bracket before it, and with what.
    fn to_mask(&self, text: &str) -> Option<(Range<usize>, &'static str)> {
        let (before, after) = (&text[..self.bytes.start], &text[self.bytes.end..]);
        let is_cut = before.ends_with(CUT) || after.trim_start_matches([',', '-', ')']).starts_with(CUT);
        let start = before.trim_end_matches(['+', '(']).len();
        let mask = match self.digits {
            FEWEST_CARD_DIGITS.. if !before[start..].contains('+') => "[card]",
            FEWEST_PHONE_DIGITS.. => "[phone]",
            FEWEST_CUT_DIGITS.. if is_cut => "[phone]",
            _ => return None,
        };
        Some((start..self.bytes.end, mask))
    }
}

fn tokens(text: &str) -> impl Iterator<Item = (Range<usize>, Token)> {
    let has_numerals = text.bytes().any(|byte| byte.is_ascii_digit());
    let pattern = has_numerals.then(|| KEPT.as_ref()).flatten();
    let mut kept =
        pattern.into_iter().flat_map(|pattern| pattern.find_iter(text)).map(|found| found.range()).peekable();
    let mut at = 0;
    std::iter::from_fn(move || {
        while kept.next_if(|bytes| bytes.start < at).is_some() {}
        let (len, token) = match kept.next_if(|bytes| bytes.start == at) {
            Some(bytes) => (bytes.len(), Token::Other),
            None => first_token(&text[at..])?,
        };
        at += len;
        Some((at - len..at, token))
    })
}

/// With its length in bytes.
fn first_token(text: &str) -> Option<(usize, Token)> {
    let first = text.chars().next()?;
    let leading = |is_alike: fn(char) -> bool| &text[..text.find(|c| !is_alike(c)).unwrap_or(text.len())];
    let escape = || matches!(first, '%' | '&' | '\\').then(|| ESCAPE.as_ref()?.find(text)).flatten();
    Some(if first.is_numeric() {
        let numerals = leading(char::is_numeric);
        (numerals.len(), Token::Digits(numerals.chars().count()))
    } else if first.is_alphabetic() {
        let word = leading(|c| c.is_alphabetic() && !c.is_numeric());
        (word.len(), WORDS.get(word.to_lowercase().as_str()).copied().unwrap_or(Token::Other))
    } else if let Some(escape) = escape() {
        let is_digit = matches!(escape.as_str().as_bytes(), [b'%', b'3', b'0'..=b'9']);
        (escape.len(), if is_digit { Token::Digits(1) } else { Token::Gap })
    } else {
        (first.len_utf8(), if first.is_whitespace() { Token::Space } else { Token::Gap })
    })
}
