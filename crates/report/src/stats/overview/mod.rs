//! The few numbers that answer "how is my agent doing?". The first screen, `problems`, `stats` and the page lead with them.

pub mod write;

use earwitness_analysis::evidence::service::Outcome;
use earwitness_model::code::Code;
use earwitness_model::numbers::percentile;
use earwitness_model::text::{count, duration, listed};
use jiff::civil::Date;
use serde::Serialize;

use super::chance::Share;
use super::digest::CallDigest;
use super::grouping;
use super::outcomes::Outcomes;
use super::picture::Histogram;
use super::unchecked::Unchecked;
use crate::report::Transfer;
use crate::report::table::Table;

/// The outcomes of a request whose outcome is known. Only these have a share, so that "unknown" never reads as a zero.
pub const KNOWN: [Outcome; 3] = [Outcome::Done, Outcome::HandedOver, Outcome::NotDone];
/// With fewer waits than this, the slowest in twenty is not known.
const FEWEST_WAITS_FOR_SLOWEST: usize = 20;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Overview {
    pub calls: usize,
    /// The first and the last, in local time.
    pub days: Option<[Date; 2]>,
    pub outcomes: Outcomes,
    /// The calls with an error or a warning that stands.
    pub with_faults: usize,
    /// The calls in which nothing was found, but which lack the evidence to be "ok".
    pub unproven: usize,
    /// The files that may hold a call and could not be read. Whoever reads the calls sets it.
    pub unread_files: usize,
    /// The calls in which a transfer failed, of those in which the caller was put through or was to be.
    pub failed_transfers: Share,
    /// The tool calls that failed, of those whose result is logged.
    pub failed_tool_calls: Share,
    /// From the caller stopping to the agent's first sound; null when no wait was measured.
    pub waits: Option<WaitFigures>,
    pub not_checked: Unchecked,
    #[serde(skip)]
    waits_ms: Vec<i64>,
}

#[derive(Clone, Debug, Serialize)]
pub struct WaitFigures {
    pub median_ms: i64,
    pub p95_ms: Option<i64>,
    pub histogram: Histogram,
}

impl Overview {
    pub fn of<'a>(calls: impl IntoIterator<Item = &'a CallDigest>) -> Self {
        let mut overview = Self::default();
        calls.into_iter().for_each(|call| overview.add(call));
        overview.finish();
        overview
    }

    pub(super) fn add(&mut self, call: &CallDigest) {
        self.calls += 1;
        if let Some(day) = call.started_at.map(grouping::local_day) {
            self.days = Some(self.days.map_or([day, day], |[first, last]| [first.min(day), last.max(day)]));
        }
        self.outcomes.add(call.outcome);
        self.with_faults += usize::from(call.has_fault());
        self.unproven += usize::from(!call.gaps.is_empty() && !call.has_fault());
        if let Some(transfer @ (Transfer::Attempted | Transfer::Failed)) = call.transfer {
            let is_rejected = call.cases.iter().any(|case| case.code == Code::TransferFailed && !case.stands());
            self.failed_transfers.add(transfer == Transfer::Failed && !is_rejected);
        }
        self.failed_tool_calls.count += call.tool_failures.count;
        self.failed_tool_calls.of += call.tool_failures.of;
        self.waits_ms.extend(&call.waits_ms);
        self.not_checked.add(&call.omissions);
    }

    pub(super) fn finish(&mut self) {
        let mut waits_ms = std::mem::take(&mut self.waits_ms);
        waits_ms.sort_unstable();
        let sorted: Vec<f64> = waits_ms.iter().map(|&ms| ms as f64).collect();
        let at = |rank| percentile(&sorted, rank).map(|ms| ms.round() as i64);
        let p95_ms = at(95.0).filter(|_| sorted.len() >= FEWEST_WAITS_FOR_SLOWEST);
        self.waits = at(50.0).map(|median_ms| WaitFigures { median_ms, p95_ms, histogram: Histogram::of(waits_ms) });
    }

    /// Of the requests whose outcome is known.
    pub fn share_of(&self, outcome: Outcome) -> Share {
        Share { count: self.outcomes.count(outcome), of: KNOWN.iter().map(|&it| self.outcomes.count(it)).sum() }
    }

    /// `22 to 28 Dec 2026`.
    pub fn dates(&self) -> Option<String> {
        let [first, last] = self.days?;
        let opening = match () {
            () if first == last => String::new(),
            () if first.year() != last.year() => first.strftime("%-d %b %Y to ").to_string(),
            () if first.month() != last.month() => first.strftime("%-d %b to ").to_string(),
            () => first.strftime("%-d to ").to_string(),
        };
        Some(format!("{opening}{}", last.strftime("%-d %b %Y")))
    }

    /// `11 calls, 22 to 28 Dec 2026`.
    pub fn title(&self) -> String {
        count(self.calls, "call") + &self.dates().map(|dates| format!(", {dates}")).unwrap_or_default()
    }

    /// Each figure that the calls give, in a sentence under a heading.
    pub fn lines(&self) -> Vec<(&'static str, String)> {
        let failed = |share: Share, noun: &str| match (share.count, count(share.of, noun)) {
            _ if share.of == 0 => None,
            (0, all) => Some(format!("None failed, of {all}.")),
            (failed, all) => Some(format!("{failed} of {all} failed ({}).", share.percent())),
        };
        let lines = [
            ("Requests", Some(self.requests())),
            ("Faults", Some(self.faults())),
            ("Transfers", failed(self.failed_transfers, "transfer")),
            ("Tools", failed(self.failed_tool_calls, "tool call")),
            ("Waits", self.waits.as_ref().map(WaitFigures::sentence)),
        ];
        lines.into_iter().filter_map(|(heading, line)| Some((heading, line?))).collect()
    }

    fn requests(&self) -> String {
        let shares = KNOWN.map(|outcome| (outcome, self.share_of(outcome)));
        let present = shares.iter().filter(|(_, share)| share.count > 0);
        let known: Vec<_> =
            present.map(|(outcome, share)| format!("{} {}", share.percent(), outcome.words())).collect();
        let known = (!known.is_empty()).then(|| format!("{}, of {}.", known.join(", "), shares[0].1.of));
        known.into_iter().chain(self.other_outcomes()).collect::<Vec<_>>().join(" ")
    }

    /// The calls that are left out of the shares of the outcomes.
    pub fn other_outcomes(&self) -> Option<String> {
        let [unknown, no_request] = [Outcome::Unknown, Outcome::NoRequest].map(|it| self.outcomes.count(it));
        let unknown = (unknown > 0).then(|| format!("The outcome of {} is unknown.", count(unknown, "call")));
        let no_request = (no_request > 0).then(|| format!("{} had no request.", count(no_request, "call")));
        unknown.into_iter().chain(no_request).reduce(|one, other| format!("{one} {other}"))
    }

    /// Of all the calls; `None` when no call has a fault or the evidence to be "ok".
    pub fn fault_share(&self) -> Option<Share> {
        (self.unproven < self.calls).then_some(Share { count: self.with_faults, of: self.calls })
    }

    /// It gives no all-clear while a call lacks its evidence or a file could not be read.
    pub fn faults(&self) -> String {
        let calls = count(self.calls, "call");
        let doubts = [
            (self.unproven > 0).then(|| format!("{} of {calls} could not be fully checked", self.unproven)),
            (self.unread_files > 0).then(|| format!("{} could not be read", count(self.unread_files, "file"))),
        ];
        let doubts = listed(&doubts.into_iter().flatten().collect::<Vec<_>>(), "and");
        match self.fault_share().filter(|share| share.count > 0) {
            None if doubts.is_empty() => format!("None was found in {calls}."),
            None => format!("None was found, but {doubts}."),
            Some(share) if doubts.is_empty() => format!("In {} of {calls} ({}).", share.count, share.percent()),
            Some(share) => format!("In {} of {calls} ({}). There may be more: {doubts}.", share.count, share.percent()),
        }
    }

    /// The figures for a row of a table, each under its heading; `None` where the calls do not give it.
    fn figures(&self) -> [(&'static str, Option<String>); 11] {
        let share = |share: Share| (share.of > 0).then(|| format!("{} ({})", share.percent(), share.count));
        let fraction = |share: Share| (share.of > 0).then(|| format!("{}/{}", share.count, share.of));
        let any = |calls: usize| (calls > 0).then(|| calls.to_string());
        [
            ("calls", Some(self.calls.to_string())),
            ("done", share(self.share_of(Outcome::Done))),
            ("handed over", share(self.share_of(Outcome::HandedOver))),
            ("not done", share(self.share_of(Outcome::NotDone))),
            ("unknown", any(self.outcomes.count(Outcome::Unknown))),
            ("with a fault", self.fault_share().and_then(share)),
            ("not fully checked", any(self.unproven)),
            ("failed transfers", fraction(self.failed_transfers)),
            ("failed tools", fraction(self.failed_tool_calls)),
            ("usual wait", self.waits.as_ref().map(|waits| duration(waits.median_ms))),
            ("1 in 20 over", self.waits.as_ref().and_then(|waits| waits.p95_ms).map(duration)),
        ]
    }

    /// A row for each group of calls, with the columns that any of them has a figure for.
    pub fn table<'a>(by: &[String], groups: impl IntoIterator<Item = (String, &'a Self)>) -> Table {
        let rows: Vec<_> = groups.into_iter().map(|(name, overview)| (name, overview.figures())).collect();
        let headings = Self::default().figures().map(|(heading, _)| heading);
        let columns: Vec<usize> =
            (0..headings.len()).filter(|&at| rows.iter().any(|(_, row)| row[at].1.is_some())).collect();
        let keys: Vec<&str> = by.iter().map(|key| grouping::heading(key)).collect();
        let header = [keys.join(", ")].into_iter().chain(columns.iter().map(|&at| headings[at].to_owned()));
        let cells = rows.iter().map(|(name, row)| {
            let figures = columns.iter().map(|&at| row[at].1.clone().unwrap_or_else(|| "-".to_owned()));
            [name.clone()].into_iter().chain(figures).collect()
        });
        Table::new(format!("By {}", by.join(" and ")), "", header, cells)
    }
}

impl WaitFigures {
    pub fn sentence(&self) -> String {
        let slowest = self.p95_ms.map(|ms| format!(", and 1 in 20 is over {}", duration(ms))).unwrap_or_default();
        format!("The usual wait for a reply is {}{slowest}.", duration(self.median_ms))
    }
}

#[cfg(test)]
mod tests {
    use earwitness_analysis::diagnosis::GapKind;

    use super::*;

    fn ending_in(outcomes: &[Outcome]) -> Vec<CallDigest> {
        outcomes.iter().map(|&outcome| CallDigest { outcome, ..CallDigest::numbered(0) }).collect()
    }

    #[test]
    fn an_unknown_outcome_is_in_no_share() {
        let mixed = Overview::of(&ending_in(&[Outcome::Done, Outcome::NotDone, Outcome::Unknown, Outcome::NoRequest]));
        assert_eq!(
            mixed.requests(),
            "50% done, 50% not done, of 2. The outcome of 1 call is unknown. 1 call had no request."
        );
        let wordless = Overview::of(&ending_in(&[Outcome::Unknown]));
        assert_eq!(wordless.requests(), "The outcome of 1 call is unknown.");
        assert!(!Overview::table(&[], [(String::new(), &wordless)]).header.contains(&"done".to_owned()));
    }

    #[test]
    fn calls_that_lack_their_evidence_get_no_all_clear() {
        let calls =
            [CallDigest { gaps: vec![GapKind::NoRecording], ..CallDigest::numbered(0) }, CallDigest::numbered(1)];
        assert_eq!(Overview::of(&calls).faults(), "None was found, but 1 of 2 calls could not be fully checked.");
    }

    #[test]
    fn calls_that_lack_their_evidence_do_not_raise_the_share_with_a_fault() {
        let mut calls =
            [CallDigest { gaps: [GapKind::NoRecording].into(), ..CallDigest::numbered(0) }, CallDigest::numbered(1)];
        calls[1].add_case(Code::DeadAir, 1, 5000);
        assert_eq!(Overview::of(&calls).fault_share(), Some(Share { count: 1, of: 2 }));
        assert_eq!(Overview::of(&calls[..1]).fault_share(), None);
    }

    #[test]
    fn a_transfer_that_failed_counts_even_with_no_finding() {
        let transfers = [Transfer::Failed, Transfer::Attempted, Transfer::NotAttempted];
        let calls = transfers.map(|it| CallDigest { transfer: Some(it), ..CallDigest::numbered(0) });
        assert_eq!(Overview::of(&calls).failed_transfers, Share { count: 1, of: 2 });
    }

    #[test]
    fn dates_repeat_nothing() {
        let dates = |first: &str, last: &str| {
            Overview { days: Some([first, last].map(|day| day.parse().unwrap())), ..Overview::default() }
                .dates()
                .unwrap()
        };
        assert_eq!(dates("2026-03-02", "2026-03-02"), "2 Mar 2026");
        assert_eq!(dates("2026-03-02", "2026-03-08"), "2 to 8 Mar 2026");
        assert_eq!(dates("2026-02-23", "2026-03-01"), "23 Feb to 1 Mar 2026");
        assert_eq!(dates("2025-12-29", "2026-01-04"), "29 Dec 2025 to 4 Jan 2026");
    }
}
