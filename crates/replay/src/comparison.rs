//! What became of each of the first call's errors and warnings, and what is new.

use earwitness_analysis::checks::{Basis, Severity};
use earwitness_analysis::diagnosis::{Diagnosis, Finding, MISSING_AUDIO, Status};
use earwitness_analysis::evidence::Evidence;
use earwitness_analysis::evidence::service::Outcome;
use earwitness_analysis::rules::RuleResult;
use earwitness_model::call::{CallMs, Span, Speaker};
use earwitness_model::code::{Code, FindingName};
use earwitness_model::text::{clock, count};

use crate::course::{Course, Departure};
use crate::script::SHORTEST_REPLY_MS;
use crate::{Moments, PlacedCall, Script};

/// These are faults of a call's files, and say nothing of the agent.
const OF_THE_FILES: [Code; 5] =
    [Code::LogDamaged, Code::RecordingDamaged, Code::RecordingMisaligned, Code::ChannelsSwapped, Code::ChannelLost];
/// These are faults of the caller's phone line, which a replay does not use.
const OF_THE_LINE: [Code; 2] = [Code::AgentEcho, Code::NoCallerAudio];
const NEEDS_LOG: &str = "It needs the agent's log of the replay.";

pub struct Comparison {
    /// The first call's, in its order, and then the new ones.
    pub findings: Vec<Compared>,
    /// Faults that only the carrier sees, in whole sentences.
    pub faults: Vec<String>,
    /// Why the two calls cannot be compared to the end, in whole sentences.
    pub departure: Option<String>,
    /// What else limits the proof, in whole sentences.
    pub notes: Vec<String>,
    /// Why the replay's own evidence is incomplete, as a sentence.
    pub gap: Option<String>,
}

pub struct Compared {
    /// The first call's, unless it is new.
    pub finding: Finding,
    pub fate: Fate,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fate {
    Gone,
    /// With its place in the replay, and what happened there.
    StillThere(CallMs, String),
    /// With the reason, as a sentence.
    NotChecked(String),
    New,
}

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Passed,
    Failed,
    CouldNotTell,
}

struct Comparer<'a> {
    first: &'a Diagnosis,
    replay: &'a Diagnosis,
    course: Course<'a>,
    departure: Option<Departure>,
    has_agents_log: bool,
}

impl Comparison {
    /// Findings with a name in `allowed` are left out.
    pub fn of(
        (first, script): (&Diagnosis, &Script),
        (replay, call): (&Diagnosis, &PlacedCall),
        has_agents_log: bool,
        allowed: &[FindingName],
    ) -> Self {
        let course = Course {
            first: first.evidence(),
            replay: replay.evidence(),
            script,
            call,
            moments: Moments::of(replay.evidence()),
        };
        let comparer = Comparer { first, replay, departure: course.departure(), course, has_agents_log };
        let mut findings = comparer.findings();
        findings.retain(|it| !allowed.iter().any(|name| name.names(it.finding.code(), it.finding.rule.as_deref())));
        Self {
            findings,
            faults: comparer.faults(),
            notes: comparer.notes(),
            gap: comparer.gap().filter(|_| comparer.departure.is_none()),
            departure: comparer.departure.map(|departure| departure.why),
        }
    }

    pub fn verdict(&self) -> Verdict {
        let has = |is_wanted: fn(&Fate) -> bool| self.findings.iter().any(|it| is_wanted(&it.fate));
        if self.departure.is_some() {
            Verdict::CouldNotTell
        } else if !self.faults.is_empty() || has(|fate| matches!(fate, Fate::StillThere(..) | Fate::New)) {
            Verdict::Failed
        } else if self.gap.is_some() || has(|fate| matches!(fate, Fate::NotChecked(_))) {
            Verdict::CouldNotTell
        } else {
            Verdict::Passed
        }
    }
}

fn is_agents_fault(finding: &Finding) -> bool {
    finding.severity >= Severity::Warning && !OF_THE_FILES.contains(&finding.code())
}

/// A fault in the sound belongs to one exchange. One in the words or the tools may come anywhere in a call.
fn has_one_place(finding: &Finding) -> bool {
    finding.rule.is_none() && (finding.basis.contains(&Basis::Recording) || MISSING_AUDIO.contains(&finding.code()))
}

impl Comparer<'_> {
    fn findings(&self) -> Vec<Compared> {
        let mut unmatched: Vec<&Finding> =
            self.replay.findings.iter().chain(&self.replay.explained).filter(|it| is_agents_fault(it)).collect();
        let mut compared = Vec::new();
        for (index, earlier) in self.first.findings.iter().enumerate().filter(|(_, it)| is_agents_fault(it)) {
            let again = self.take_recurrence(earlier, &mut unmatched);
            // What a listener rejected is a false alarm this time too.
            if self.first.status(index) != Status::Rejected {
                let fate = again.map_or_else(
                    || self.fate_without_recurrence(earlier),
                    |it| Fate::StillThere(it.span.start, it.message.clone()),
                );
                compared.push(Compared { finding: earlier.clone(), fate });
            }
        }
        let was_not_done = self.first.outcome().outcome == Outcome::NotDone;
        let is_new = |finding: &&Finding| {
            // An agent that now admits a failure does no worse than one that hid it.
            let is_admission = finding.code() == Code::RequestNotMet && was_not_done;
            let is_listed = self.replay.findings.iter().any(|listed| listed.id == finding.id);
            is_listed && !is_admission && self.was_followed(self.course.moments.replay.exchange_at(finding.span.start))
        };
        compared.extend(
            unmatched.into_iter().filter(is_new).map(|finding| Compared { finding: finding.clone(), fate: Fate::New }),
        );
        compared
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
        let moments = &self.course.moments;
        let (before, now) =
            (moments.first.exchanges_near(earlier.span.start), moments.replay.exchanges_near(later.span.start));
        let is_in_place = !has_one_place(earlier) || (before.start() <= now.end() && now.start() <= before.end());
        (earlier.code(), &earlier.rule) == (later.code(), &later.rule) && is_in_place
    }

    fn was_followed(&self, exchange: usize) -> bool {
        self.departure.as_ref().is_none_or(|departure| exchange < departure.exchange)
    }

    fn fate_without_recurrence(&self, earlier: &Finding) -> Fate {
        let not_checked = |why: &str| Fate::NotChecked(why.to_owned());
        let exchange = self.course.moments.first.exchange_at(earlier.span.start);
        let was_reached = self.was_followed(exchange) && self.course.reached(earlier.span.start);
        if self.departure.is_some() && !(was_reached && has_one_place(earlier))
            || !was_reached && has_one_place(earlier) && earlier.code() != Code::HungUpOnCaller
        {
            return not_checked("The replay did not follow the first call that far.");
        }
        if earlier.is_reviewers_own() {
            return not_checked("A listener found it, so listen to the replay.");
        }
        if earlier.is_only_a_models_word() {
            return not_checked("A model found it, so run `earwitness judge` on the replay.");
        }
        if OF_THE_LINE.contains(&earlier.code()) {
            return not_checked("It comes of the caller's phone line, which a replay does not use.");
        }
        if MISSING_AUDIO.contains(&earlier.code()) && self.reply_start(false, exchange).is_none() {
            // The caller heard nothing there, so the sound settles it with no log.
            match self.reply_start(true, exchange) {
                None => {
                    return Fate::StillThere(
                        self.course.moments.in_replay(earlier.span.start),
                        "The caller heard no reply.".to_owned(),
                    );
                }
                Some(_) if !self.has_agents_log => return Fate::Gone,
                Some(_) => {}
            }
        }
        self.why_unchecked(earlier).map_or(Fate::Gone, Fate::NotChecked)
    }

    /// Where the agent begins to answer the caller's line in an exchange, in the replay or in the first call.
    fn reply_start(&self, in_replay: bool, exchange: usize) -> Option<CallMs> {
        let Course { first, replay, script, call, moments } = &self.course;
        let (evidence, starts): (&Evidence, _) =
            if in_replay { (replay, &moments.replay) } else { (first, &moments.first) };
        let whole = starts.span_of(exchange, evidence.end);
        let line = exchange.checked_sub(1).map(|spoken| script.lines[call.spoken[spoken].line].original);
        let next_line = line
            .and_then(|line| script.lines.iter().find(|next| next.original.start > line.start))
            .filter(|_| !in_replay);
        let end = next_line.map_or(whole.end, |next| next.original.start);
        let wait = Span::new((whole.start + line.map_or(0, Span::len_ms)).min(end), end);
        let agent = &evidence.audio.as_ref()?.voice(Speaker::Agent).turns;
        agent.extent(wait).filter(|_| agent.covered_ms(wait) >= SHORTEST_REPLY_MS).map(|reply| reply.start)
    }

    /// Why the lack of a finding in the replay does not show that `earlier` is gone.
    fn why_unchecked(&self, earlier: &Finding) -> Option<String> {
        let (code, rule) = (earlier.code(), earlier.rule.as_deref());
        if let Some(entry) = self.replay.not_checked.iter().find(|it| (it.code, it.rule.as_deref()) == (code, rule)) {
            return Some(if self.has_agents_log {
                format!("It needs {}.", entry.missing)
            } else {
                NEEDS_LOG.to_owned()
            });
        }
        if !self.has_agents_log && (!has_one_place(earlier) || MISSING_AUDIO.contains(&code)) {
            return Some(NEEDS_LOG.to_owned());
        }
        if rule.is_some_and(|id| self.replay.analysis.detection.rules.get(id) != Some(&RuleResult::Kept)) {
            return Some("Its rule did not apply to the replay.".to_owned());
        }
        if [Code::AgentDidNotYield, Code::FalseBargeIn].contains(&code) && !self.was_interrupted_as_in(earlier) {
            return Some("The reply ended by itself before the caller could cut it short.".to_owned());
        }
        self.gap()
    }

    fn was_interrupted_as_in(&self, earlier: &Finding) -> bool {
        let Course { script, call, .. } = &self.course;
        let mut its_lines =
            call.spoken.iter().filter(|it| script.lines[it.line].original.overlap_ms(earlier.window()) > 0);
        its_lines.any(|it| it.is_over_the_agent && (earlier.code() == Code::FalseBargeIn || !it.reply_played_out))
    }

    fn gap(&self) -> Option<String> {
        let gap = self.replay.analysis.gaps.first().filter(|_| !self.is_agent_mute())?;
        Some(format!("The replay lacks evidence: {}.", gap.why))
    }

    fn is_agent_mute(&self) -> bool {
        self.replay.evidence().audio.as_ref().is_some_and(|audio| audio.agent().sound.is_empty())
    }

    fn faults(&self) -> Vec<String> {
        let call = self.course.call;
        let refused = call.refused.as_ref().map(|refused| {
            format!(
                "{} would refuse {} of the agent's, and they were not played. The first came at {}, and {}.",
                call.carrier.name(),
                count(refused.messages, "message"),
                clock(CallMs(refused.at.0)),
                refused.cause
            )
        });
        let mute = (self.is_agent_mute() && self.departure.is_none())
            .then(|| "The caller heard nothing from the agent.".to_owned());
        refused.into_iter().chain(mute).collect()
    }

    fn notes(&self) -> Vec<String> {
        let (late, packets) = (self.course.call.late_packets, self.course.call.packets.len());
        let too_busy = (late * 100 > packets).then(|| {
            format!("This machine was too busy to send {late} of {packets} packets on time, which may have made waits longer. Lower --jobs.")
        });
        let lacked = self.course.lacks_for_questions().filter(|_| self.departure.is_none());
        let questions = lacked
            .map(|lacked| format!("Whether the agent asked the same questions was not checked. That needs {lacked}."));
        questions.into_iter().chain(too_busy).collect()
    }
}
