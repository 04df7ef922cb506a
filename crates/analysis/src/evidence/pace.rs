//! How long words take to say.

use earwitness_model::call::{CallMs, Span, Timing, Utterance};
use earwitness_model::numbers::median;

use crate::wording::spoken_characters;

/// An unhurried voice, with spaces and punctuation counted.
pub const MS_PER_CHARACTER: i64 = 60;
/// No line is shorter than a syllable, and a text that would take over a minute is not spoken in one go.
const LINE_MS: std::ops::RangeInclusive<i64> = 300..=60_000;
/// A usual and a brisk voice, for a call with too few whole replies to show its own pace.
const USUAL_MS_PER_LETTER: i64 = 70;
const BRISK_MS_PER_LETTER: i64 = 50;
const FEWEST_REPLIES: usize = 3;
/// A digit is spoken as a short word.
const LETTERS_PER_DIGIT: i64 = 3;

/// How long an unhurried voice takes over `text`.
pub fn spoken_ms(text: &str) -> i64 {
    (text.chars().count() as i64 * MS_PER_CHARACTER).clamp(*LINE_MS.start(), *LINE_MS.end())
}

/// As logged, with a guess for an edge that is not.
pub fn estimated_span(utterance: &Utterance) -> Span {
    match utterance.timing {
        Timing::Spoken(span) | Timing::Placed(span) => span,
        Timing::Starts(at) | Timing::Ordered(at) => Span::new(at, at + spoken_ms(&utterance.text)),
        Timing::Ends(at) => Span::new((at - spoken_ms(&utterance.text)).max(CallMs(0).min(at)), at),
    }
}

/// The length of `text` when spoken, in letters.
pub fn letters(text: &str) -> i64 {
    spoken_characters(text).map(|c| if c.is_numeric() { LETTERS_PER_DIGIT } else { 1 }).sum()
}

/// The pace of one call's agent.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    own_ms_per_letter: Option<i64>,
}

impl Pace {
    /// From the text and the length of each reply that was played whole.
    pub fn of<'a>(replies: impl Iterator<Item = (&'a str, i64)>) -> Self {
        let paces: Vec<i64> = replies.filter_map(|(text, ms)| ms.checked_div(letters(text))).collect();
        let is_known = paces.len() >= FEWEST_REPLIES;
        Self { own_ms_per_letter: median(paces).filter(|_| is_known).map(|ms| ms as i64) }
    }

    pub fn likely_ms(self, text: &str) -> i64 {
        letters(text) * self.own_ms_per_letter.unwrap_or(USUAL_MS_PER_LETTER)
    }

    /// The same, but no slower than a usual voice. A call's short replies are mostly padding, and make its pace seem slow.
    pub fn modest_ms(self, text: &str) -> i64 {
        self.likely_ms(text).min(letters(text) * USUAL_MS_PER_LETTER)
    }

    /// The same, but erring on the short side when the pace is not known.
    pub fn least_ms(self, text: &str) -> i64 {
        letters(text) * self.own_ms_per_letter.unwrap_or(BRISK_MS_PER_LETTER)
    }
}
