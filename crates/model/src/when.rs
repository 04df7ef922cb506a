//! Dates and times of day, as people say them and as they are shown to people: in local time.

use jiff::civil::{Date, DateTime, Time, Weekday};
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ToSpan, ZonedDateTime};

const EXPECTED: &str = "expected a date (2026-07-09, 9 July), a day (today, yesterday, monday, last week), a time \
    (14:00, 2pm, yesterday 14:00, 2026-07-09T14:00Z) or an age (2h, 3 days ago)";
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
/// Three letters tell any weekday or month from the others.
const SHORTEST_NAME: usize = 3;

/// `2026-07-09 14:00`, in `zone`.
pub fn in_zone(at: Timestamp, zone: &TimeZone) -> String {
    zone.to_datetime(at).strftime("%Y-%m-%d %H:%M").to_string()
}

/// `2026-07-09 14:00 CEST`, in the machine's zone. The zone is named because the reader may be elsewhere.
pub fn local(at: Timestamp) -> String {
    at.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M %Z").to_string()
}

/// What a person means by a time: a whole day or week, or one instant. Both ends are part of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Period {
    /// What "since" it means.
    pub start: Timestamp,
    /// What "until" it means.
    pub end: Timestamp,
}

impl Period {
    /// A day or a time of day is the latest that has begun by `now`, in `now`'s zone.
    pub fn said(text: &str, now: &ZonedDateTime) -> Result<Self, String> {
        let lower = text.to_lowercase().replace(',', " ");
        let words: Vec<&str> = lower.split_whitespace().filter(|word| *word != "at").collect();
        (text.trim().parse().ok().map(Self::instant))
            .or_else(|| whole_days(&words, now))
            .or_else(|| time_of_a_day(&words, now))
            .or_else(|| Some(Self::instant(in_time(text.trim().parse().ok()?, now.time_zone())?)))
            .or_else(|| age(&words, now).map(Self::instant))
            .ok_or_else(|| EXPECTED.to_owned())
    }

    /// From the start of its first day to the end of its last.
    pub fn widened_to_days(self, zone: &TimeZone) -> Self {
        let end = zone.to_datetime(self.end).date();
        Self::of_days(zone.to_datetime(self.start).date(), end, zone).unwrap_or(self)
    }

    fn instant(at: Timestamp) -> Self {
        Self { start: at, end: at }
    }

    fn of_days(first: Date, last: Date, zone: &TimeZone) -> Option<Self> {
        let after = in_time(last.tomorrow().ok()?.to_datetime(Time::MIN), zone)?;
        Some(Self { start: in_time(first.to_datetime(Time::MIN), zone)?, end: after.checked_sub(1.nanosecond()).ok()? })
    }
}

fn in_time(time: DateTime, zone: &TimeZone) -> Option<Timestamp> {
    Some(time.to_zoned_datetime(zone.clone()).ok()?.timestamp())
}

/// A week begins on Monday.
fn whole_days(words: &[&str], now: &ZonedDateTime) -> Option<Period> {
    let today = now.date();
    let week = |monday: Date| Some((monday, monday.checked_add(6.days()).ok()?));
    let (first, last) = match words {
        ["this", "week"] => week(latest(Weekday::Monday, today)?)?,
        ["last", "week"] => week(latest(Weekday::Monday, today)?.checked_sub(1.week()).ok()?)?,
        _ => day(words, today).map(|day| (day, day))?,
    };
    Period::of_days(first, last, now.time_zone())
}

fn day(words: &[&str], today: Date) -> Option<Date> {
    let weekday = |word| Weekday::from_monday_one_offset(number_among(&WEEKDAYS, word)?).ok();
    match words {
        ["today"] => Some(today),
        ["yesterday"] => today.yesterday().ok(),
        ["last", name] => latest(weekday(name)?, today.yesterday().ok()?),
        [word] => Date::strptime("%Y-%m-%d", word).ok().or_else(|| latest(weekday(word)?, today)),
        [one, other] => {
            let in_year = |year| day_of_month(one, other, year).filter(|&day| day <= today);
            in_year(today.year()).or_else(|| in_year(today.year() - 1))
        }
        [one, other, year] if year.len() == 4 => day_of_month(one, other, year.parse().ok()?),
        _ => None,
    }
}

/// On or before `day`.
fn latest(weekday: Weekday, day: Date) -> Option<Date> {
    day.tomorrow().ok()?.nth_weekday(-1, weekday).ok()
}

/// The month's name may come first or second.
fn day_of_month(one: &str, other: &str, year: i16) -> Option<Date> {
    let date = |day: &str, month: &str| {
        let digits = ["st", "nd", "rd", "th"].iter().find_map(|ending| day.strip_suffix(ending)).unwrap_or(day);
        Date::new(year, number_among(&MONTHS, month)?, digits.parse().ok()?).ok()
    };
    date(one, other).or_else(|| date(other, one))
}

/// Counted from 1.
fn number_among(names: &[&str], word: &str) -> Option<i8> {
    let place = names.iter().position(|name| word.len() >= SHORTEST_NAME && name.starts_with(word))?;
    Some(place as i8 + 1)
}

/// A time of day, with its day before or after it, or with none.
fn time_of_a_day(words: &[&str], now: &ZonedDateTime) -> Option<Period> {
    let (today, zone) = (now.date(), now.time_zone());
    if let Some(time) = time_of_day(words) {
        // At ten, "since 14:00" can only mean yesterday's, while "until 14:00" means today's.
        let last_day = if time <= now.time() { today } else { today.yesterday().ok()? };
        let (start, end) = (last_day.to_datetime(time), today.to_datetime(time));
        return Some(Period { start: in_time(start, zone)?, end: in_time(end, zone)? });
    }
    let joined = |days: &[&str], time: &[&str]| Some(day(days, today)?.to_datetime(time_of_day(time)?));
    let mut splits = (1..words.len()).map(|at| words.split_at(at));
    let time = splits.find_map(|(one, other)| joined(one, other).or_else(|| joined(other, one)))?;
    in_time(time, zone).map(Period::instant)
}

/// A bare number is no time of day, since it may be a day of the month or part of an age.
fn time_of_day(words: &[&str]) -> Option<Time> {
    let text = match words {
        ["noon"] => "12:00".to_owned(),
        ["midnight"] => "0:00".to_owned(),
        [_] | [_, "am" | "pm"] => words.concat(),
        _ => return None,
    };
    ["%H:%M", "%H:%M:%S", "%I%p", "%I:%M%p"].iter().find_map(|format| Time::strptime(format, &text).ok())
}

fn age(words: &[&str], now: &ZonedDateTime) -> Option<Timestamp> {
    let text = match words {
        ["now"] => return Some(now.timestamp()),
        ["a" | "an", rest @ ..] => format!("1 {}", rest.join(" ")),
        _ => words.join(" "),
    };
    Some(now.checked_sub(text.parse::<Span>().ok()?.abs()).ok()?.timestamp())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A Wednesday in Central Europe, three days after the clocks went forward.
    fn now() -> ZonedDateTime {
        let zone = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
        jiff::civil::date(2026, 4, 1).at(10, 30, 0, 0).to_zoned_datetime(zone).unwrap()
    }

    fn ends(text: &str) -> [String; 2] {
        let period = Period::said(text, &now()).unwrap_or_else(|error| panic!("{text}: {error}"));
        [period.start, period.end].map(|at| in_zone(at, now().time_zone()))
    }

    #[test]
    fn a_day_runs_from_one_local_midnight_to_the_next() {
        for (text, day) in [
            ("today", "2026-04-01"),
            ("Yesterday", "2026-03-31"),
            ("monday", "2026-03-30"),
            ("wed", "2026-04-01"),
            ("last wednesday", "2026-03-25"),
            ("sunday", "2026-03-29"),
            ("2026-01-09", "2026-01-09"),
            ("9 March", "2026-03-09"),
            ("July 9th", "2025-07-09"),
            ("Jul 9, 2024", "2024-07-09"),
        ] {
            assert_eq!(ends(text), [format!("{day} 00:00"), format!("{day} 23:59")], "{text}");
        }
        assert_eq!(ends("last week"), ["2026-03-23 00:00", "2026-03-29 23:59"]);
        assert_eq!(ends("this week")[0], "2026-03-30 00:00");
    }

    #[test]
    fn a_time_or_an_age_is_one_instant() {
        for (text, at) in [
            ("9:15", "2026-04-01 09:15"),
            ("9am", "2026-04-01 09:00"),
            ("yesterday 14:00", "2026-03-31 14:00"),
            ("monday at 2:30 pm", "2026-03-30 14:30"),
            ("noon yesterday", "2026-03-31 12:00"),
            ("2026-01-09 14:00", "2026-01-09 14:00"),
            ("2026-01-09T14:00", "2026-01-09 14:00"),
            ("2026-01-09T14:00Z", "2026-01-09 15:00"),
            ("2h", "2026-04-01 08:30"),
            ("90m", "2026-04-01 09:00"),
            ("an hour ago", "2026-04-01 09:30"),
            ("4 days ago", "2026-03-28 10:30"),
            ("now", "2026-04-01 10:30"),
        ] {
            assert_eq!(ends(text), [at, at], "{text}");
        }
    }

    #[test]
    fn a_time_that_is_still_to_come_today_begins_yesterday_and_ends_today() {
        assert_eq!(ends("14:00"), ["2026-03-31 14:00", "2026-04-01 14:00"]);
    }

    #[test]
    fn what_is_no_time_is_refused_with_examples() {
        for text in ["", "lately", "tomorrow", "14", "25:00", "2026-13-01", "31 june", "3/4", "mo"] {
            assert_eq!(Period::said(text, &now()), Err(EXPECTED.to_owned()), "{text}");
        }
    }
}
