//! Whether each row's own prompt was heard, and if not, the one cause that fits first.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Evidence;
use super::deliveries::{self, Delivery, LONGEST_TRAVEL_MS, Origin};
use super::lines::{self, shared_words};
use super::rows::Row;
use crate::call::{CallMs, Party, SignalKind, Span, Spans, Speaker};

/// A barge-in or a hang-up this soon cancels a prompt; any later, and the caller had already met silence.
const CANCEL_MS: i64 = 2000;
/// Unlogged speech that crosses into a row and ends within this long is the previous prompt's tail.
const TAIL_MS: i64 = 1000;
/// Less sound than this in the next state is no prompt.
const SHORTEST_PROMPT_MS: i64 = 300;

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

pub struct PromptJudge<'a> {
    evidence: &'a Evidence,
    /// Agent sound that no delivery accounts for.
    stray: Spans,
    barge_ins: Vec<CallMs>,
    logs_pushes: bool,
}

impl<'a> PromptJudge<'a> {
    pub fn new(evidence: &'a Evidence) -> Self {
        let accounted = Spans::joined(evidence.deliveries.iter().filter_map(Delivery::accounted), 0);
        let stray = evidence.audio.as_ref().map(|audio| audio.agent().sound.without(&accounted)).unwrap_or_default();
        let barge_ins = deliveries::times(&evidence.call, SignalKind::BargeIn);
        Self { evidence, stray, barge_ins, logs_pushes: evidence.logs_sending() }
    }

    pub fn prompt(&self, index: usize) -> Prompt {
        let row = &self.evidence.rows[index];
        let heard = self.is_heard(index);
        let prompt = |audibility, cause| Prompt { audibility, cause };
        if !row.state.expected_speech.owes_prompt() {
            let is_silent = heard == Some(false) && row.was_sent() && !self.is_cancelled(index);
            return match heard {
                _ if is_silent => prompt(Audibility::Silent, Some(Cause::SentButSilent)),
                Some(true) => prompt(Audibility::Audible, None),
                Some(false) => prompt(Audibility::Quiet, None),
                None => prompt(Audibility::Unknown, None),
            };
        }
        match heard {
            Some(true) => prompt(Audibility::Audible, self.overdue(index)),
            _ if !row.state.audio_policy.has_no_path() && self.is_cancelled(index) => {
                prompt(if heard.is_some() { Audibility::Quiet } else { Audibility::Unknown }, None)
            }
            Some(false) => prompt(Audibility::Silent, Some(self.cause(index, true))),
            None => {
                let withheld = self.evidence.generations(index).iter().all(|generation| generation.suppressed)
                    && row.state.audio_policy.deterministic_audio_available != Some(true)
                    && row.state.audio_policy.deterministic_audio_required != Some(true);
                let is_proved = |cause: &Cause| match cause {
                    Cause::BrokenContract => !row.was_sent(),
                    Cause::SentButSilent => false,
                    Cause::NotSent => self.logs_pushes || withheld,
                    _ => self.logs_pushes,
                };
                prompt(
                    Audibility::Unknown,
                    Some(self.cause(index, false)).filter(is_proved).or_else(|| self.overdue(index)),
                )
            }
        }
    }

    fn own(&self, row: &'a Row) -> impl Iterator<Item = &'a Delivery> {
        row.deliveries.iter().map(|&index| &self.evidence.deliveries[index])
    }

    /// The time in which the row's prompt counts as heard in it. Nothing comes after the last row or a `state_exit`.
    fn window(&self, index: usize) -> Span {
        let rows = &self.evidence.rows;
        Span::new(rows[index].span.start, rows.get(index + 1).map_or(CallMs(i64::MAX), |next| next.span.start))
    }

    /// `None` when the recording cannot tell.
    fn is_heard(&self, index: usize) -> Option<bool> {
        let (row, window, min_ms) = (&self.evidence.rows[index], self.window(index), self.evidence.min_speech_ms());
        let Some(audio) = &self.evidence.audio else {
            return row.state.totals.as_ref()?.agent_active_ms.map(|ms| ms >= min_ms);
        };
        let is_in_time = |delivery: &Delivery| {
            let is_loose = row.turn.is_some() || matches!(delivery.origin, Origin::Spoken(_));
            delivery.recorded.is_some_and(|heard| is_loose || heard.start + min_ms <= window.end)
        };
        let is_heard = match row.turn.as_ref() {
            Some(turn) if row.deliveries.is_empty() => {
                turn.speaker != Some(Speaker::Caller) && audio.agent().sound.covered_ms(row.span) >= min_ms
            }
            _ => self.own(row).any(is_in_time) || (row.turn.is_none() && self.stray_in(index) >= min_ms),
        };
        let expected = self
            .own(row)
            .next()
            .map_or(row.span, |first| first.span.padded(first.slack_ms, first.slack_ms + LONGEST_TRAVEL_MS));
        let is_guessed =
            row.turn.as_ref().is_some_and(|turn| turn.text.is_some() && turn.speaker == Some(Speaker::Agent))
                && row.deliveries.is_empty();
        let is_placed =
            !audio.is_doubtful(expected) && !audio.agent_is_only_noise(row.span) && (!is_guessed || is_heard);
        (is_placed && if is_heard { !audio.is_mixed() } else { self.evidence.is_recorded(expected) })
            .then_some(is_heard)
    }

    /// Unlogged agent sound in the row, less the tail of what came before.
    fn stray_in(&self, index: usize) -> i64 {
        let (row, window) = (&self.evidence.rows[index], self.window(index));
        let before = self.stray.extent(Span::new(window.start - 250, window.start)).filter(|_| index > 0);
        let mut tail_end = before.map_or(window.start, |before| before.end);
        for run in self.stray.within(window).take_while(|_| before.is_some()) {
            if run.start - tail_end >= 250 {
                break;
            }
            tail_end = run.end;
        }
        let is_tail = tail_end - window.start <= TAIL_MS || row.state.audio_policy.has_no_path();
        self.stray.covered_ms(Span::new(if is_tail { tail_end.max(window.start) } else { window.start }, window.end))
    }

    fn is_cancelled(&self, index: usize) -> bool {
        let (evidence, row) = (self.evidence, &self.evidence.rows[index]);
        let generated = evidence.generations(index).first().map(|generation| generation.at);
        let began = self.own(row).next().map(|first| first.span.start).or(generated).unwrap_or(row.span.start);
        let barge_in = deliveries::first_from(&self.barge_ins, row.span.start)
            .filter(|&at| at <= row.span.end && at - began <= CANCEL_MS);
        let is_last = index + 1 == evidence.rows.len();
        let hung_up = is_last
            && evidence.call.ended_by() != Some(Party::Agent)
            && evidence.end - began < CANCEL_MS * 3 / 4
            && row.state.totals.is_none();
        hung_up
            || barge_in.is_some_and(|at| evidence.caller_spoke_at(at) != Some(false))
            || (!row.deliveries.is_empty()
                && self.own(row).all(|delivery| matches!(delivery.origin, Origin::Spoken(_)) && is_withdrawn(delivery)))
    }

    fn cause(&self, index: usize, has_recording: bool) -> Cause {
        let (evidence, row) = (self.evidence, &self.evidence.rows[index]);
        let logged_as_spoken = || evidence.utterances(index).iter().any(|line| line.speaker == Speaker::Agent);
        if row.state.audio_policy.has_no_path() {
            Cause::BrokenContract
        } else if let Some(late) =
            self.after_exit(index, has_recording && evidence.audio.as_ref().is_some_and(|audio| !audio.is_mixed()))
        {
            Cause::AfterExit(late)
        } else if row.was_sent() {
            Cause::SentButSilent
        } else if evidence.totals(index).generated == Some(true) {
            Cause::NotSent
        } else if logged_as_spoken() {
            Cause::SentButSilent
        } else {
            Cause::NothingProduced
        }
    }

    /// The row's prompt, if it is in the next state. Without a recording, what was pushed stands in for what was heard.
    fn after_exit(&self, index: usize, by_ear: bool) -> Option<Span> {
        let (evidence, row) = (self.evidence, &self.evidence.rows[index]);
        let next = evidence.rows.get(index + 1).filter(|_| row.turn.is_none())?;
        let audio_of = |delivery: &Delivery| if by_ear { delivery.accounted() } else { Some(delivery.span) };
        let is_late = |span: &Span| by_ear || span.start >= next.span.start;
        if let Some(first) = self.own(row).next() {
            return audio_of(first).filter(is_late);
        }
        let next_window = self.window(index + 1);
        for transcript in [&evidence.recognised, &evidence.lines] {
            let spoken: Vec<_> = lines::touching(transcript, next_window)
                .filter(|line| line.speaker == Speaker::Agent)
                .take(4)
                .collect();
            for count in 1..=spoken.len() {
                let text = spoken[..count].iter().map(|line| line.text.as_str()).collect::<Vec<_>>().join(" ");
                let is_ours = |prompt: &str| {
                    shared_words(prompt, &text) >= 0.6
                        && evidence.prompt_texts(index + 1).all(|theirs| shared_words(prompt, theirs) < 0.6)
                };
                let span = Span::new(spoken[0].span.start.max(next.span.start), spoken[count - 1].span.end);
                let is_there =
                    !by_ear || evidence.audio.as_ref().is_some_and(|audio| audio.agent().sound.covered_ms(span) > 0);
                if is_there && evidence.prompt_texts(index).any(is_ours) {
                    return Some(span);
                }
            }
        }
        let speaks_for_itself = next.state.expected_speech.owes_prompt()
            || evidence.generations(index + 1).iter().any(|generation| !generation.suppressed)
            || evidence.pushes(index + 1).iter().any(|push| push.state_id.as_ref() == Some(&next.state.id));
        let unexplained = self.own(next).next().and_then(audio_of).filter(|_| !speaks_for_itself);
        // Unlogged sound is the next state's own prompt, unless that is logged and comes after it.
        let before_own =
            self.own(next).next().map(|first| first.span.start).or((!speaks_for_itself).then_some(next_window.end));
        let stray = before_own
            .map(|until| Span::new(next_window.start, until))
            .filter(|&window| by_ear && self.stray.covered_ms(window) >= SHORTEST_PROMPT_MS);
        stray.and_then(|window| self.stray.extent(window)).or(unexplained)
    }

    /// The time of the prompt's first audio, when the row had gone too long without any.
    fn overdue(&self, index: usize) -> Option<Cause> {
        let row = self.evidence.rows.get(index).filter(|row| row.turn.is_none())?;
        let unlogged =
            self.stray.within(self.window(index)).find(|run| run.start > row.span.start).map(|run| run.start);
        let first = self.own(row).map(|delivery| delivery.span.start).chain(unlogged).min()?;
        let was_interrupted = deliveries::first_from(&self.barge_ins, row.span.start).is_some_and(|at| at < first);
        (first - row.span.start > self.evidence.limits.prompt_deadline_ms.into() && !was_interrupted)
            .then_some(Cause::Overdue(first))
    }
}

/// Stopped before its first sample may have gone out. Audio that is held while the caller speaks is logged as stopped only later.
pub fn is_withdrawn(delivery: &Delivery) -> bool {
    delivery.stopped.is_some_and(|at| delivery.over_caller || at - delivery.span.start <= CANCEL_MS)
}
