//! Times as people write them: `12.5s`, `01:02`, `2:05:23 PM`, a date, or a Unix time.

use std::sync::LazyLock;

use earwitness_model::call::time::MAX_CALL_MS;
use earwitness_model::pattern::built_in;
use regex::Regex;
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use crate::formats::epoch_ms;

const HOUR_MS: f64 = 3_600_000.0;
/// No call lasts this many milliseconds, so a larger number is a Unix time.
const SMALLEST_UNIX_TIME: f64 = 1e9;
/// A transcript whose first stamp is later than this has times of day. A recogniser's may begin after a long hold.
const LATEST_FIRST_LINE_MS: f64 = 60_000.0;
const LATEST_FIRST_RECOGNISED_MS: f64 = 600_000.0;
/// Lines that are typically further apart than this are counted in a smaller unit than seconds.
const LONGEST_USUAL_GAP_S: f64 = 200.0;

const DATE: &str = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?(?: ?(?:Z|UTC|[+-]\d\d:?\d\d))?";
const CLOCK: &str =
    r"(?:\d{1,4}[/.]\d{1,2}[/.]\d{2,4},? )?\d{1,3}:\d\d(?::\d\d)?(?:[.,]\d+)?s?(?: ?(?i:[ap]m)\b)?(?:Z| UTC)?";
const WITH_UNIT: &str = r"(?:\d+m ?)?\d+(?:[.,]\d+)? ?(?:ms|secs?|s)\b";
const NUMBER: &str = r"\d+(?:[.,]\d+)?";

static MINUTES_AND_SECONDS: LazyLock<Regex> = LazyLock::new(|| built_in(Regex::new(r"^(\d+)m ?([\d.]+) ?s$")));

/// The pattern of a stamp or a range of two, in the groups `start` and `end`. A bare number needs brackets around it.
pub fn pattern(allows_bare_number: bool) -> String {
    let bare = if allows_bare_number { format!("|{NUMBER}") } else { String::new() };
    let one = format!("{DATE}|{CLOCK}|{WITH_UNIT}{bare}");
    format!(r"(?:(?i:t) ?= ?|(?i:t)?\+|~)? *(?<start>{one})(?: *(?:-+>|[-–—→]|to) *(?<end>{one}))?")
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stamp {
    /// Milliseconds from the call's start, or from midnight.
    Clock(f64),
    /// Unix milliseconds.
    Date(f64),
    /// A number whose unit is not stated.
    Count(f64),
}

impl Stamp {
    pub fn from_json(value: &Value) -> Option<Self> {
        match value {
            Value::Number(number) => Self::from_number(number.as_f64()?),
            Value::String(text) => Self::parse(text),
            _ => None,
        }
    }

    pub fn parse(text: &str) -> Option<Self> {
        let text: String = text.nfkc().collect();
        let text = text.trim().trim_matches(['[', ']']).trim_start_matches('+').replace(", ", " ").replace(',', ".");
        let text = text.trim_end_matches("UTC").trim_end();
        if let Ok(number) = text.parse() {
            return Self::from_number(number);
        }
        let date = || epoch_ms(&text.replace(" +", "+").into()).map(Self::Date);
        let text = text.to_lowercase();
        date().or_else(|| clock_ms(&text).or_else(|| length_ms(&text)).filter(|ms| ms.is_finite()).map(Self::Clock))
    }

    fn from_number(number: f64) -> Option<Self> {
        if number >= SMALLEST_UNIX_TIME {
            return epoch_ms(&number.into()).map(Self::Date);
        }
        number.is_finite().then_some(Self::Count(number))
    }

    /// For a field whose name gives the unit.
    pub fn in_unit(self, ms_per_count: f64) -> Self {
        if let Self::Count(count) = self { Self::Clock(count * ms_per_count) } else { self }
    }

    pub fn is_past_any_call(self) -> bool {
        matches!(self, Self::Clock(ms) if ms > MAX_CALL_MS as f64 && ms < SMALLEST_UNIX_TIME)
    }

    pub fn number(self) -> f64 {
        let (Self::Clock(number) | Self::Date(number) | Self::Count(number)) = self;
        number
    }
}

/// `MM:SS`, or `HH:MM:SS` on either clock. A date before it is ignored, since its order of day and month is unknown.
fn clock_ms(text: &str) -> Option<f64> {
    let time = text.split(' ').find(|word| word.contains(':'))?.trim_end_matches(char::is_alphabetic);
    let mut fields: Vec<f64> = time.split(':').map(|field| field.parse().ok()).collect::<Option<_>>()?;
    if text.ends_with("am") || text.ends_with("pm") {
        fields.resize(3, 0.0);
        fields[0] = fields[0] % 12.0 + if text.ends_with("pm") { 12.0 } else { 0.0 };
    }
    (fields.len() <= 3).then(|| fields.iter().fold(0.0, |total, field| total * 60.0 + field) * 1000.0)
}

/// `1500ms`, `12.5s` or `1m 05s`.
fn length_ms(text: &str) -> Option<f64> {
    if let Some(found) = MINUTES_AND_SECONDS.captures(text) {
        return Some((found[1].parse::<f64>().ok()? * 60.0 + found[2].parse::<f64>().ok()?) * 1000.0);
    }
    let (number, unit) = text.split_at(text.find(char::is_alphabetic)?);
    let ms_per_unit = match unit {
        "ms" => 1.0,
        "s" | "sec" | "secs" => 1000.0,
        _ => return None,
    };
    Some(number.trim().parse::<f64>().ok()? * ms_per_unit)
}

/// Puts one transcript's stamps on one scale: milliseconds from about the call's start.
pub struct Scale {
    first: Stamp,
    ms_per_count: f64,
    zero_ms: f64,
}

impl Scale {
    /// `None` when the stamps tell no time: there are none, they are all alike, or they only number the turns.
    pub fn of(stamps: &[Stamp], is_recognised: bool) -> Option<Self> {
        let first = *stamps.first()?;
        let mut gaps: Vec<f64> = stamps.windows(2).map(|pair| (pair[1].number() - pair[0].number()).abs()).collect();
        gaps.retain(|&gap| gap > 0.0);
        gaps.sort_by(f64::total_cmp);
        let numbers_turns = stamps.iter().all(|stamp| matches!(stamp, Stamp::Count(count) if count.fract() == 0.0))
            && gaps.iter().all(|&gap| gap <= 1.0);
        if stamps.len() > 1 && (gaps.is_empty() || numbers_turns) {
            return None;
        }
        let usual_gap = gaps.get(gaps.len() / 2).copied().unwrap_or(0.0);
        let ms_per_count =
            [1000.0, 1.0, 0.001].into_iter().find(|ms| usual_gap * ms <= LONGEST_USUAL_GAP_S * 1000.0)?;
        let first_ms = first.in_unit(ms_per_count).number();
        let latest_ms = if is_recognised { LATEST_FIRST_RECOGNISED_MS } else { LATEST_FIRST_LINE_MS };
        Some(Self { first, ms_per_count, zero_ms: if first_ms > latest_ms { first_ms } else { 0.0 } })
    }

    /// Whether zero is the transcript's own, and so may be the recording's.
    pub fn counts_from_start(&self) -> bool {
        self.zero_ms == 0.0
    }

    pub fn date(&self) -> Option<jiff::Timestamp> {
        let Stamp::Date(ms) = self.first else { return None };
        jiff::Timestamp::from_millisecond(ms as i64).ok()
    }

    /// `None` for a stamp that cannot be in the same call as the first.
    pub fn ms(&self, stamp: Stamp) -> Option<i64> {
        let mut ms = stamp.in_unit(self.ms_per_count).number() - self.zero_ms;
        if matches!(stamp, Stamp::Clock(_)) && ms < -12.0 * HOUR_MS {
            // The call ran past midnight.
            ms += 24.0 * HOUR_MS;
        }
        (ms.abs() <= MAX_CALL_MS as f64).then(|| ms.round() as i64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn times_ms(stamps: &[&str]) -> Option<Vec<i64>> {
        let stamps: Vec<Stamp> = stamps.iter().map(|text| Stamp::parse(text).unwrap()).collect();
        let scale = Scale::of(&stamps, false)?;
        stamps.iter().map(|&stamp| scale.ms(stamp)).collect()
    }

    #[test]
    fn times_from_the_call_s_start_keep_their_zero() {
        for stamps in [
            ["00:02", "01:05.5"],
            ["0:00:02", "0:01:05,500"],
            ["2s", "1m 5.5s"],
            ["+2.0 s", "65500ms"],
            ["2", "65,5"],
            ["2000", "65500"],
        ] {
            assert_eq!(times_ms(&stamps), Some(vec![2000, 65_500]), "{stamps:?}");
        }
    }

    #[test]
    fn times_of_day_count_from_the_first() {
        for stamps in [
            ["14:05:58", "14:06:03"],
            ["23:59:58", "00:00:03"],
            ["11:59:58 AM", "12:00:03 PM"],
            ["03/09/2026 14:05:58", "03/09/2026 14:06:03"],
            ["2026-03-09T14:05:58+01:00", "2026-03-09 13:06:03,000"],
            ["1773065158.5", "1773065163500"],
        ] {
            assert_eq!(times_ms(&stamps), Some(vec![0, 5000]), "{stamps:?}");
        }
    }

    #[test]
    fn turn_numbers_and_one_repeated_stamp_are_no_times() {
        assert_eq!(times_ms(&["1", "1", "2", "3"]), None);
        assert_eq!(times_ms(&["14:05:58", "14:05:58"]), None);
    }
}
