//! One term of a search: how it is written, and what it holds of.

use earwitness_analysis::checks;
use earwitness_analysis::diagnosis::{Verdict, Verification};
use earwitness_analysis::evidence::service::Outcome;
use earwitness_model::call::Speaker;
use earwitness_model::code::Code;
use earwitness_model::text::word;
use earwitness_model::when::Period;
use jiff::{Timestamp, ZonedDateTime};
use regex::{Regex, RegexBuilder};
use serde::Serialize;

use super::searchable::{Holds, Place, Searchable};

/// Text that is pasted from a document has curly ones.
pub const QUOTES: [char; 3] = ['"', '“', '”'];
const KEYS: &str =
    "agent:, caller:, tool:, code:, rule:, outcome:, verdict:, review:, label:, path:, is:, on:, since: and until:";
const REVIEWS: [Verification; 4] =
    [Verification::Pending, Verification::Partial, Verification::Verified, Verification::Stale];

#[derive(Clone, Debug)]
pub enum Term {
    Words(Regex),
    SaidBy(Speaker, Regex),
    Tool(Regex),
    Rule(Regex),
    Label(Regex),
    Path(Regex),
    StillGoing,
    Code(Vec<Code>),
    Outcome(Vec<Outcome>),
    Verdict(Vec<Verdict>),
    Review(Vec<Verification>),
    /// From the first to the second, with both.
    Started(Timestamp, Timestamp),
    /// A bare date, and its text, by which a call with no start time may be named.
    Date(Period, Regex),
}

impl Term {
    /// `None` for a token that asks for nothing, such as a pair of quotes.
    pub fn parse(token: &str, now: &ZonedDateTime) -> Result<Option<Self>, String> {
        let is_key = |key: &str| !key.is_empty() && key.chars().all(|c| c.is_ascii_alphabetic() || c == '_');
        if let Some((key, value)) = token.split_once(':').filter(|(key, _)| is_key(key)) {
            return Self::with_key(&key.to_lowercase(), value.replace(QUOTES, "").trim(), now).map(Some);
        }
        if is_written_as_a_date(token) {
            let day = Period::said(token, now).map_err(|_| format!("there is no such date as {token}"))?;
            return Ok(Some(Self::Date(day, pattern(token)?)));
        }
        let words = token.replace(QUOTES, "");
        (!words.trim().is_empty()).then(|| pattern(&words).map(Self::Words)).transpose()
    }

    fn with_key(key: &str, value: &str, now: &ZonedDateTime) -> Result<Self, String> {
        let period = || Period::said(value, now).map_err(|expected| format!("after {key}: it {expected}"));
        let text = |what: &str| if value.is_empty() { Err(format!("{key}: needs {what}")) } else { pattern(value) };
        Ok(match key {
            "agent" => Self::SaidBy(Speaker::Agent, text("a word, or a phrase in quotes")?),
            "caller" => Self::SaidBy(Speaker::Caller, text("a word, or a phrase in quotes")?),
            "tool" => Self::Tool(text("a tool's name")?),
            "rule" => Self::Rule(text("a rule's id")?),
            "path" => Self::Path(text("a part of a path")?),
            "is" if value.eq_ignore_ascii_case("live") => Self::StillGoing,
            "is" => return Err("is: takes live, for a call that is still going".to_owned()),
            // Build 4 is not build 41.
            "label" if value.contains('=') && !value.ends_with('=') => {
                Self::Label(compiled(&format!("^{}$", regex::escape(value)))?)
            }
            "label" => Self::Label(text("a label, as KEY=VALUE")?),
            "code" => {
                let mut codes: Vec<Code> = checks::all().map(|check| check.code).collect();
                codes.sort_by_key(|code| code.name());
                Self::Code(named(key, value, &codes, |name, wanted| name.contains(wanted))?)
            }
            "outcome" => Self::Outcome(named(key, value, &Outcome::ALL, begins_with)?),
            "verdict" => Self::Verdict(named(key, value, &Verdict::ALL, begins_with)?),
            "review" => Self::Review(named(key, value, &REVIEWS, begins_with)?),
            "since" => Self::Started(period()?.start, Timestamp::MAX),
            "until" => Self::Started(Timestamp::MIN, period()?.end),
            "on" => {
                let days = period()?.widened_to_days(now.time_zone());
                Self::Started(days.start, days.end)
            }
            _ => return Err(format!("{key}: is no term. The terms are {KEYS}. Words with a colon go in quotes")),
        })
    }

    pub fn holds(&self, call: &Searchable) -> bool {
        let started_in = |first, last| call.started_at.is_some_and(|at| (first..=last).contains(&at));
        let is_in_a_place = || call.places.iter().any(|place| self.points_at(place));
        match self {
            Self::Words(words) => {
                let is_all_of = |name: &String| words.find(name).is_some_and(|found| found.len() == name.len());
                call.labels.iter().chain(&call.ending).chain([&call.names]).any(|text| words.is_match(text))
                    || is_all_of(&word(&call.verdict))
                    || is_in_a_place()
            }
            Self::SaidBy(..) | Self::Tool(_) | Self::Rule(_) | Self::Code(_) => is_in_a_place(),
            Self::Label(label) => call.labels.iter().any(|own| label.is_match(own)),
            Self::Path(part) => part.is_match(&call.path),
            Self::StillGoing => call.is_still_going,
            Self::Outcome(outcomes) => outcomes.contains(&call.outcome),
            Self::Verdict(verdicts) => verdicts.contains(&call.verdict),
            Self::Review(reviews) => reviews.contains(&call.verification),
            Self::Started(first, last) => started_in(*first, *last),
            Self::Date(_, written) if call.started_at.is_none() => written.is_match(&call.names),
            Self::Date(day, _) => started_in(day.start, day.end),
        }
    }

    pub fn points_at(&self, place: &Place) -> bool {
        match (self, &place.holds) {
            (Self::Words(words), _) => words.is_match(&place.text),
            (Self::SaidBy(wanted, words), Holds::Said(Some(speaker))) => {
                wanted == speaker && words.is_match(&place.text)
            }
            (Self::Tool(wanted), Holds::Tool(name)) | (Self::Rule(wanted), Holds::Finding(_, Some(name))) => {
                wanted.is_match(name)
            }
            (Self::Code(codes), Holds::Finding(code, _)) => codes.contains(code),
            _ => false,
        }
    }

    pub fn is_in(&self, names: &str) -> bool {
        matches!(self, Self::Words(words) | Self::Date(_, words) if words.is_match(names))
    }

    /// What to mark in the text of a place that it points at.
    pub fn words(&self) -> Option<&Regex> {
        match self {
            Self::Words(words) | Self::SaidBy(_, words) | Self::Tool(words) => Some(words),
            _ => None,
        }
    }
}

fn is_written_as_a_date(token: &str) -> bool {
    token.chars().map(|c| if c.is_ascii_digit() { '0' } else { c }).eq("0000-00-00".chars())
}

/// It matches in any letter case and with either kind of apostrophe. Transcribers differ on spaces and hyphens, as in
/// "Wi Fi", "wi-fi" and "wifi", so those do not matter.
fn pattern(words: &str) -> Result<Regex, String> {
    /// A shorter word would be found across two others too often.
    const SHORTEST_SPLIT_WORD: usize = 4;
    const GAP: &str = r"[\s-]*";
    let parts = words.split(|c: char| c.is_whitespace() || c == '-').filter(|part| !part.is_empty());
    let parts: Vec<String> = parts.map(|part| regex::escape(part).replace(['\'', '’'], "['’]")).collect();
    compiled(&match &parts[..] {
        [] => regex::escape(words),
        [word] if word.len() >= SHORTEST_SPLIT_WORD && word.chars().all(|c| c.is_ascii_alphanumeric()) => {
            format!(r"{word}|(?-u:\b){}(?-u:\b)", word.chars().map(String::from).collect::<Vec<_>>().join(GAP))
        }
        _ => parts.join(GAP),
    })
}

fn compiled(pattern: &str) -> Result<Regex, String> {
    let built = RegexBuilder::new(pattern).case_insensitive(true).build();
    built.map_err(|_| "that phrase is too long to search for".to_owned())
}

fn begins_with(name: &str, wanted: &str) -> bool {
    name.starts_with(wanted)
}

/// The one of `all` that `value` names, or else those whose names it is a part of.
fn named<T: Copy + Serialize>(
    key: &str,
    value: &str,
    all: &[T],
    is_part: fn(&str, &str) -> bool,
) -> Result<Vec<T>, String> {
    let wanted = value.to_lowercase().replace(['-', ' '], "_");
    let name = |one: &T| word(one).to_lowercase();
    if let Some(exact) = all.iter().find(|one| name(one) == wanted) {
        return Ok(vec![*exact]);
    }
    let some: Vec<T> = all.iter().copied().filter(|one| !wanted.is_empty() && is_part(&name(one), &wanted)).collect();
    if !some.is_empty() {
        return Ok(some);
    }
    let unknown = if value.is_empty() { String::new() } else { format!("{key}:{value} is not known. ") };
    Err(format!("{unknown}{key}: takes {}", all.iter().map(name).collect::<Vec<_>>().join(", ")))
}
