//! Which of a problem's cases to hear first, and what listeners have made of them so far.

use std::collections::HashMap;

use earwitness_analysis::diagnosis::Status;
use earwitness_model::call::CallMs;
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::key::CaseOf;
use crate::stats::chance::Share;
use crate::stats::digest::CallDigest;

const EXAMPLES: usize = 3;

#[derive(Clone, Debug, Serialize)]
pub struct Example {
    pub pick: ExampleKind,
    /// The call's place among those given.
    #[serde(skip)]
    pub call: usize,
    pub session_id: String,
    pub name: String,
    pub path: String,
    pub finding: String,
    pub start_ms: CallMs,
    pub end_ms: CallMs,
    pub message: String,
    pub review: Status,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ExampleKind {
    /// Of median length, among those that the problem's fix is for.
    Typical,
    /// The longest of the gravest.
    Worst,
    Random,
}

/// The cases that a person has judged by ear. Nothing is inferred of the others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Confirmation {
    pub confirmed: usize,
    pub rejected: usize,
    pub unsure: usize,
    /// Of the share that is confirmed, among those confirmed or rejected.
    pub interval_95: Option<[f64; 2]>,
}

impl Confirmation {
    pub fn of(reviews: impl Iterator<Item = Status>) -> Self {
        let mut heard = Self::default();
        for review in reviews {
            match review {
                Status::Confirmed => heard.confirmed += 1,
                Status::Rejected => heard.rejected += 1,
                Status::Unsure => heard.unsure += 1,
                Status::Pending | Status::Stale => {}
            }
        }
        let rounded = |edge: f64| (edge * 1000.0).round() / 1000.0;
        Self { interval_95: heard.share().interval().map(|edges| edges.map(rounded)), ..heard }
    }

    pub fn share(self) -> Share {
        Share { count: self.confirmed, of: self.confirmed + self.rejected }
    }

    pub fn judged(self) -> usize {
        self.confirmed + self.rejected + self.unsure
    }
}

/// The typical case and the worst, then one case of each call before a second of any, in an order that is as good as
/// random. That makes the cases heard so far a fair sample, wherever the listener stops.
pub fn order<'a>(cases: &[CaseOf<'a>], fix: &str, calls: &[&CallDigest]) -> Vec<(ExampleKind, CaseOf<'a>)> {
    let mut rest = cases.to_vec();
    rest.sort_by_key(|it| (it.case.stands(), it.case.severity, it.case.span.len_ms()));
    let with_the_fix: Vec<usize> =
        (0..rest.len()).filter(|&at| rest[at].case.stands() && rest[at].case.fix == fix).collect();
    let typical = with_the_fix.get(with_the_fix.len().saturating_sub(1) / 2).map(|&at| rest.remove(at));
    let worst = rest.pop_if(|it| it.case.stands());
    rest.sort_by_cached_key(|it| Sha256::digest(format!("{} {}", calls[it.call].session_id, it.case.finding_id)));

    let first =
        typical.map(|it| (ExampleKind::Typical, it)).into_iter().chain(worst.map(|it| (ExampleKind::Worst, it)));
    let mut picks: Vec<(ExampleKind, CaseOf)> =
        first.chain(rest.into_iter().map(|it| (ExampleKind::Random, it))).collect();
    let mut taken_from_call: HashMap<usize, usize> = HashMap::new();
    picks.sort_by_cached_key(|(pick, it)| {
        let round = taken_from_call.entry(it.call).and_modify(|taken| *taken += 1).or_insert(1);
        if *pick == ExampleKind::Random { *round } else { 0 }
    });
    picks
}

/// The first few that no listener has rejected.
pub fn examples(order: &[(ExampleKind, CaseOf)], calls: &[&CallDigest]) -> Vec<Example> {
    let standing = order.iter().filter(|(_, it)| it.case.stands());
    standing.take(EXAMPLES).map(|&(pick, it)| example(pick, it, calls[it.call])).collect()
}

pub fn all(order: &[(ExampleKind, CaseOf)], calls: &[&CallDigest]) -> Vec<Example> {
    order.iter().map(|&(pick, it)| example(pick, it, calls[it.call])).collect()
}

fn example(pick: ExampleKind, CaseOf { call, case }: CaseOf, digest: &CallDigest) -> Example {
    Example {
        pick,
        call,
        session_id: digest.session_id.clone(),
        name: digest.name.clone(),
        path: digest.path.clone(),
        finding: case.finding_id.clone(),
        start_ms: case.span.start,
        end_ms: case.span.end,
        message: case.message.clone(),
        review: case.review,
    }
}
