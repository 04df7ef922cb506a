//! A date that the agent gave with the wrong day of the week.

use earwitness_model::call::Speaker;
use jiff::civil;
use jiff::tz::TimeZone;

use super::{DetailFault, Said, WrongDetail};
use crate::evidence::Evidence;
use crate::wording::values::{Date, Value};

/// A date with no year is taken to lie this many days around the call. Where that allows two years, either will do.
const DAYS_AROUND: std::ops::RangeInclusive<i32> = -180..=365;

pub fn find(evidence: &Evidence, said: &[Said]) -> Vec<WrongDetail> {
    let today = evidence.call.started_at.map(|at| TimeZone::UTC.to_datetime(at).date());
    let mut known: Vec<Date> = Vec::new();
    let mut wrong = Vec::new();
    for stated in said.iter().filter(|it| it.is_by(Speaker::Agent)) {
        let Value::Date(date @ Date { weekday: Some(named), is_either_order: false, .. }) = *stated.value() else {
            continue;
        };
        let days = possible_days(date, today);
        // "There is no Monday the twelfth" puts the caller right.
        let is_meant = stated.remark().is_some_and(|it| !it.sentence.has_negation());
        if let Some(day) =
            days.first().filter(|_| is_meant && !known.contains(&date) && days.iter().all(|day| day.weekday() != named))
        {
            known.push(date);
            let fault = DetailFault::Weekday(day.weekday());
            wrong.push(WrongDetail { noun: "date", fault, said: None, read_back: Some(stated.quote()), saved: None });
        }
    }
    wrong
}

/// The nearest to the call first.
fn possible_days(date: Date, today: Option<civil::Date>) -> Vec<civil::Date> {
    match (date.year, today) {
        (Some(year), _) => date.in_year(year).into_iter().collect(),
        (None, Some(today)) => {
            let days_away = |day: &civil::Date| (*day - today).get_days();
            let years = today.year() - 1..=today.year() + 1;
            let mut days: Vec<_> = years.filter_map(|year| date.in_year(year)).collect();
            days.retain(|day| DAYS_AROUND.contains(&days_away(day)));
            days.sort_by_key(|day| days_away(day).abs());
            days
        }
        (None, None) => Vec::new(),
    }
}
