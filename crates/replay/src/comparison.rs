//! What became of each of the first call's errors and warnings, and what is new.

use std::collections::BTreeSet;

use earwitness_analysis::checks::Severity;
use earwitness_analysis::diagnosis::{Diagnosis, Finding, Status};
use earwitness_analysis::evidence::service::Outcome;
use earwitness_model::call::{CallMs, Span, ToolOutcome};
use earwitness_model::code::{Code, FindingName};
use earwitness_model::text::{clock, count};

use crate::course::Course;
use crate::fate::has_one_place;
use crate::{Fate, FirstCall, PlacedCall};

/// These are faults of a call's files, and say nothing of the agent.
const OF_THE_FILES: [Code; 5] =
    [Code::LogDamaged, Code::RecordingDamaged, Code::RecordingMisaligned, Code::ChannelsSwapped, Code::ChannelLost];

/// Each text is in whole sentences.
pub struct Comparison {
    /// The first call's, in its order, and then the new ones.
    pub findings: Vec<Compared>,
    /// Faults that only the carrier sees.
    pub faults: Vec<String>,
    /// Why the two calls cannot be compared to the end.
    pub departure: Option<String>,
    /// Why the replay's own evidence is incomplete.
    pub gap: Option<String>,
    /// What else limits the proof.
    pub notes: Vec<String>,
}

pub struct Compared {
    /// The first call's, unless it is new.
    pub finding: Finding,
    pub fate: Fate,
    /// The user has said not to fail on it.
    pub is_allowed: bool,
}

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Passed,
    Failed,
    CouldNotTell,
}

impl Comparison {
    pub fn of(
        first: &FirstCall,
        replay: &Diagnosis,
        call: &PlacedCall,
        has_agents_log: bool,
        allowed: &[FindingName],
    ) -> Self {
        let course = Course::of(first, replay, call, has_agents_log);
        let compared = |(finding, fate): (&Finding, Fate)| {
            let is_allowed = allowed.iter().any(|name| name.names(finding.code(), finding.rule.as_deref()));
            Compared { finding: finding.clone(), fate, is_allowed }
        };
        let findings: Vec<Compared> = course.fates().into_iter().map(compared).collect();
        Self {
            faults: course.faults(),
            notes: course.notes(&findings),
            gap: course.gap().filter(|_| course.departure.is_none()),
            departure: course.departure.as_ref().map(|departure| departure.why.clone()),
            findings,
        }
    }

    pub fn verdict(&self) -> Verdict {
        let has = |is_wanted: fn(&Fate) -> bool| self.findings.iter().any(|it| !it.is_allowed && is_wanted(&it.fate));
        let is_broken = has(|fate| matches!(fate, Fate::StillThere(..) | Fate::New));
        if !self.faults.is_empty() || (is_broken && self.departure.is_none()) {
            Verdict::Failed
        } else if self.departure.is_some() || self.gap.is_some() || has(|fate| matches!(fate, Fate::NotChecked(_))) {
            Verdict::CouldNotTell
        } else {
            Verdict::Passed
        }
    }
}

fn is_agents_fault(finding: &Finding) -> bool {
    finding.severity >= Severity::Warning && !OF_THE_FILES.contains(&finding.code())
}

impl Course<'_> {
    fn fates(&self) -> Vec<(&Finding, Fate)> {
        let later = self.replay.findings.iter().chain(&self.replay.explained);
        let (mut unmatched, mut fates) = (later.filter(|it| is_agents_fault(it)).collect(), Vec::new());
        for (index, earlier) in self.first.findings.iter().enumerate().filter(|(_, it)| is_agents_fault(it)) {
            let fate = match self.take_recurrence(earlier, &mut unmatched) {
                // What a listener rejected is a false alarm this time too.
                _ if self.first.status(index) == Status::Rejected => continue,
                Some(again) => Fate::StillThere(again.span.start, again.message.clone()),
                None => self.fate_without_recurrence(earlier),
            };
            fates.push((earlier, fate));
        }
        fates.extend(unmatched.into_iter().filter(|it| self.is_new(it)).map(|finding| (finding, Fate::New)));
        fates
    }

    /// Where `earlier` comes again, itself or as another check saw it. All that says so is taken out of `later`.
    fn take_recurrence<'f>(&self, earlier: &Finding, later: &mut Vec<&'f Finding>) -> Option<&'f Finding> {
        let seen_otherwise = self.first.explained.iter().filter(|it| it.explained_by.as_ref() == Some(&earlier.id));
        let mut recurrence = None;
        for view in [earlier].into_iter().chain(seen_otherwise) {
            let Some(at) = later.iter().position(|it| self.is_same(view, it)) else { continue };
            recurrence = recurrence.or(Some(later.remove(at)));
        }
        recurrence
    }

    fn is_same(&self, earlier: &Finding, later: &Finding) -> bool {
        let (before, now) =
            (self.moments.first.exchanges_near(earlier.span), self.moments.replay.exchanges_near(later.span));
        let is_in_place = !has_one_place(earlier) || (before.start() <= now.end() && now.start() <= before.end());
        (earlier.code(), &earlier.rule) == (later.code(), &later.rule) && is_in_place
    }

    fn is_new(&self, unmatched: &Finding) -> bool {
        // An agent that now admits a failure does no worse than one that hid it.
        let is_admission = unmatched.code() == Code::RequestNotMet && self.first.outcome().outcome == Outcome::NotDone;
        let is_listed = self.replay.findings.iter().any(|listed| listed.id == unmatched.id);
        let exchange = self.moments.replay.exchange_at(unmatched.span.start);
        let was_as_slow = unmatched.code() == Code::DeadAir && self.was_nearly_as_slow(exchange, unmatched);
        is_listed && !is_admission && !was_as_slow && self.was_followed(exchange)
    }

    /// The replay's own buffer can take a wait that was just short of a finding just past it.
    fn was_nearly_as_slow(&self, exchange: usize, dead_air: &Finding) -> bool {
        /// Twice what the buffer and the measuring of two edges add.
        const SAME_WAIT_MS: i64 = 250;
        let first_silence_ms = |call: &Diagnosis, wait: Span| {
            Some(call.evidence().audio.as_ref()?.agent().turns.within(wait).next()?.start - wait.start)
        };
        let [before, now] = self.waits_in(exchange);
        let waits_ms = first_silence_ms(self.first, before).zip(first_silence_ms(self.replay, now));
        waits_ms.is_some_and(|(before_ms, now_ms)| {
            dead_air.span.start < now.start + now_ms && now_ms <= before_ms + SAME_WAIT_MS
        })
    }

    fn faults(&self) -> Vec<String> {
        let refused = self.call.refused.as_ref().map(|refused| {
            format!(
                "{} would refuse {} of the agent's, and they were not played. The first came at {}, and {}.",
                self.call.carrier.name(),
                count(refused.messages, "message"),
                clock(CallMs(refused.at.0)),
                refused.cause
            )
        });
        let mute = (self.is_agent_mute() && self.departure.is_none())
            .then(|| "The caller heard nothing from the agent.".to_owned());
        refused.into_iter().chain(mute).collect()
    }

    fn notes(&self, findings: &[Compared]) -> Vec<String> {
        let has_failed = |call: &Diagnosis, tool: &str| {
            call.evidence().call.tool_calls.iter().any(|it| it.name == tool && it.outcome != ToolOutcome::Ok)
        };
        let tools: BTreeSet<&str> =
            findings.iter().filter(|it| it.fate == Fate::Gone).filter_map(|it| it.finding.tool.as_deref()).collect();
        let worked = tools.into_iter().filter(|tool| has_failed(self.first, tool) && !has_failed(self.replay, tool));
        let untested =
            worked.map(|tool| format!("{tool} did not fail this time. Make it fail to test what the agent says then."));
        let lacked = self.lacks_for_questions().filter(|_| self.departure.is_none());
        let questions = lacked
            .map(|lacked| format!("Whether the agent asked the same questions was not checked. That needs {lacked}."));
        let (late, packets) = (self.call.late_packets, self.call.packets.len());
        let too_busy = (late * 100 > packets).then(|| {
            format!("This machine was too busy to send {late} of {packets} packets on time, which may have made waits longer. Stop its other work, or lower --jobs.")
        });
        untested.chain(questions).chain(too_busy).collect()
    }
}
