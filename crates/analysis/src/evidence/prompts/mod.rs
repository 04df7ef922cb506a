//! Whether each row's own prompt is on the recording, and if not, the one cause that fits first.
//!
//! What became of each reply is already judged. A row adds only what no reply can show: that it had none, had no way to
//! play one, or got its own too late.

mod late;
mod presence;

use earwitness_model::call::{CallMs, Party, SignalKind, Span, Spans, Speaker};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Evidence;
use super::deliveries::{self, BARGE_IN_CANCELS_MS, Delivery};
use super::replies::{Fate, Part, Reply, Silence};
use super::rows::Row;

/// A caller who hangs up this soon gave the prompt no time.
const HANG_UP_CANCELS_MS: i64 = 1500;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Audibility {
    Audible,
    /// It owed a prompt and none was heard.
    Silent,
    /// It owed none, or the caller cancelled it.
    Quiet,
    #[default]
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    BrokenContract,
    /// Where the prompt is instead.
    AfterExit(Span),
    NotSent,
    SentButSilent,
    NothingProduced,
    /// The prompt came in the end, at this time.
    Overdue(CallMs),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Prompt {
    pub audibility: Audibility,
    pub cause: Option<Cause>,
}

impl Prompt {
    /// It has a cause of silence. One that only came late is not missing.
    pub fn is_missing(self) -> bool {
        self.cause.is_some_and(|cause| !matches!(cause, Cause::Overdue(_)))
    }
}

/// The prompt of each of the evidence's rows.
pub fn judge(evidence: &Evidence) -> Vec<Prompt> {
    let accounted = Spans::joined(evidence.deliveries.iter().filter_map(Delivery::accounted), 0);
    let unlogged = evidence.audio.as_ref().map(|audio| audio.agent().sound.without(&accounted)).unwrap_or_default();
    let mut parts = vec![None; evidence.deliveries.len()];
    evidence.replies.iter().flat_map(|reply| &reply.parts).for_each(|part| parts[part.delivery] = Some(*part));
    let judge =
        PromptJudge { evidence, unlogged, parts, barge_ins: deliveries::times(&evidence.call, SignalKind::BargeIn) };
    (0..evidence.rows.len()).map(|row| judge.prompt(row)).collect()
}

struct PromptJudge<'a> {
    evidence: &'a Evidence,
    /// Agent sound that no delivery accounts for.
    unlogged: Spans,
    /// What became of each delivery.
    parts: Vec<Option<Part>>,
    barge_ins: Vec<CallMs>,
}

impl<'a> PromptJudge<'a> {
    fn prompt(&self, index: usize) -> Prompt {
        let (audibility, cause) = if self.evidence.rows[index].state.expected_speech.owes_prompt() {
            self.of_owed(index)
        } else {
            self.of_not_owed(index)
        };
        Prompt { audibility, cause }
    }

    fn of_owed(&self, index: usize) -> (Audibility, Option<Cause>) {
        // A prompt that had no way to play is a fault even if the caller never gave it the time.
        let is_excused = || !self.evidence.rows[index].state.audio_policy.has_no_path() && self.is_cancelled(index);
        match self.is_recorded(index) {
            Some(true) => (Audibility::Audible, self.overdue(index)),
            Some(false) if is_excused() => (Audibility::Quiet, None),
            Some(false) => (Audibility::Silent, Some(self.cause(index, self.evidence.audio_by_speaker().is_some()))),
            None if is_excused() => (Audibility::Unknown, None),
            None => (Audibility::Unknown, self.cause_proved_by_log(index).or_else(|| self.overdue(index))),
        }
    }

    /// A row that declares no prompt is silent only if audio was sent in it.
    fn of_not_owed(&self, index: usize) -> (Audibility, Option<Cause>) {
        match self.is_recorded(index) {
            Some(true) => (Audibility::Audible, None),
            Some(false) if self.evidence.rows[index].was_sent() && !self.is_cancelled(index) => {
                (Audibility::Silent, Some(Cause::SentButSilent))
            }
            Some(false) => (Audibility::Quiet, None),
            None => (Audibility::Unknown, None),
        }
    }

    fn own(&self, row: &'a Row) -> impl Iterator<Item = &'a Delivery> {
        row.deliveries.iter().map(|&index| &self.evidence.deliveries[index])
    }

    /// The time in which audio counts as the row's. Nothing comes after the last row or a `state_exit`.
    fn window(&self, index: usize) -> Span {
        let rows = &self.evidence.rows;
        Span::new(rows[index].span.start, rows.get(index + 1).map_or(CallMs(i64::MAX), |next| next.span.start))
    }

    /// Whether the caller is why the row is silent. That excuses no reply that came later.
    fn is_cancelled(&self, index: usize) -> bool {
        let (evidence, row) = (self.evidence, &self.evidence.rows[index]);
        if evidence.replies_in(index).any(Reply::is_lost) {
            return false;
        }
        let generated = evidence.generations(index).first().map(|generation| generation.at);
        let began = self.own(row).next().map(|first| first.span.start).or(generated).unwrap_or(row.span.start);
        let barge_in = deliveries::first_from(&self.barge_ins, row.span.start)
            .filter(|&at| at <= row.span.end && at - began <= BARGE_IN_CANCELS_MS);
        let caller_barged_in = barge_in.is_some_and(|at| evidence.caller_spoke_at(at) != Some(false));
        // A timeline's last state is where its writer stopped, which need not be where the call ended.
        let is_last = index + 1 == evidence.rows.len() && row.state.totals.is_none();
        let caller_hung_up =
            is_last && evidence.call.ended_by() != Some(Party::Agent) && evidence.end - began < HANG_UP_CANCELS_MS;
        let is_withdrawn = |part: &Part| match part.fate {
            Fate::Unknown => evidence.deliveries[part.delivery].is_stopped_at_once(),
            fate => fate == Fate::Silent(Silence::Withdrawn),
        };
        let mut parts = row.deliveries.iter().filter_map(|&delivery| self.parts[delivery]).peekable();
        caller_barged_in || caller_hung_up || (parts.peek().is_some() && parts.all(|part| is_withdrawn(&part)))
    }

    /// The first that fits. Unless it is `by_recording`, what was pushed stands in for what was recorded.
    fn cause(&self, index: usize, by_recording: bool) -> Cause {
        let (evidence, row) = (self.evidence, &self.evidence.rows[index]);
        if row.state.audio_policy.has_no_path() {
            Cause::BrokenContract
        } else if let Some(late) = self.in_next_state(index, by_recording) {
            Cause::AfterExit(late)
        } else if row.was_sent() {
            Cause::SentButSilent
        } else if evidence.totals(index).generated == Some(true) {
            Cause::NotSent
        } else if evidence.utterances(index).iter().any(|line| line.speaker == Speaker::Agent) {
            Cause::SentButSilent
        } else {
            Cause::NothingProduced
        }
    }

    /// The cause of a silence that the recording cannot show, if the log alone proves it.
    fn cause_proved_by_log(&self, index: usize) -> Option<Cause> {
        let (evidence, row) = (self.evidence, &self.evidence.rows[index]);
        let policy = &row.state.audio_policy;
        let may_use_a_clip =
            [policy.deterministic_audio_available, policy.deterministic_audio_required].contains(&Some(true));
        let was_withheld =
            !may_use_a_clip && evidence.generations(index).iter().all(|generation| generation.suppressed);
        let cause = self.cause(index, false);
        let is_proved = match cause {
            Cause::BrokenContract => !row.was_sent(),
            Cause::SentButSilent => false,
            Cause::NotSent => evidence.joined().logs_sending() || (was_withheld && row.state.totals.is_none()),
            Cause::AfterExit(_) | Cause::NothingProduced | Cause::Overdue(_) => evidence.joined().logs_sending(),
        };
        is_proved.then_some(cause)
    }
}
