//! A problem's share of the calls on each day.

use jiff::civil::Date;

use crate::stats::chance::Share;
use crate::stats::digest::CallDigest;
use crate::stats::grouping::local_day;

/// Four weeks fit in a column. `--by week` goes further back.
const MOST_DAYS: usize = 28;

/// The days up to that of the last call, with those on which nobody called. One day is no trend, and gives none.
pub fn last_days(calls: &[&CallDigest]) -> Vec<Date> {
    let starts = || calls.iter().filter_map(|call| call.started_at);
    let (Some(first), Some(last)) = (starts().min().map(local_day), starts().max().map(local_day)) else {
        return Vec::new();
    };
    let backwards = std::iter::successors(Some(last).filter(|&last| last > first), |day| day.yesterday().ok());
    let mut days: Vec<Date> = backwards.take_while(|&day| day >= first).take(MOST_DAYS).collect();
    days.reverse();
    days
}

/// `checked` has each call that was checked for the problem, with whether it has it.
pub fn shares_by_day(days: &[Date], checked: &[(&CallDigest, bool)]) -> Vec<Share> {
    let mut shares = vec![Share::default(); days.len()];
    for &(call, has_it) in checked {
        if let Some(place) = call.started_at.and_then(|at| days.binary_search(&local_day(at)).ok()) {
            shares[place].add(has_it);
        }
    }
    shares
}
