//! Whether a reply was lost, and between which two steps.

use earwitness_model::call::{CallMs, Party, PromptKind, Signal, SignalKind, Span, Spans, Stage, State, Tap};
use earwitness_model::numbers::median;

use super::join::Events;
use super::{Fate, Part, Silence, Steps};
use crate::evidence::Joined;
use crate::evidence::conversation::Transcripts;
use crate::evidence::deliveries::{self, LONGEST_TRAVEL_MS};

/// The least time that text is given to become audio, and what it is given when no other reply shows what is usual.
const LEAST_ALLOWANCE_MS: i64 = 1000;
const DEFAULT_ALLOWANCE_MS: i64 = 2000;
const ALLOWANCE_MARGIN_MS: i64 = 300;
/// A caller who speaks again sooner than this has not met silence.
const NOTICED_SILENCE_MS: i64 = 2000;
/// This much of a silence is enough to hear that nothing came.
const LONGEST_WINDOW_MS: i64 = 8000;
/// Frameworks report a failure only after their retries.
const LATEST_ERROR_MS: i64 = 6000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loss {
    pub point: LossPoint,
    /// The stage that failed, or its candidates.
    pub stages: Vec<Stage>,
    /// What the log gave as the error.
    pub error: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LossPoint {
    BeforeSending,
    AfterSending,
}

pub struct Outcome {
    /// Where its audio should be.
    pub expected: Span,
    pub sent: Option<bool>,
    pub recorded: Option<bool>,
    pub cancelled: bool,
    pub is_unplayed: bool,
    pub loss: Option<Loss>,
}

pub struct LossJudge<'a> {
    joined: Joined<'a>,
    /// How long this pipeline may take to turn text into audio.
    allowance_ms: i64,
    /// The caller's speech, logged or measured.
    caller: Spans,
    /// For each reply that has text and audio, in order: when it was generated, and its last delivery.
    sent: Vec<(CallMs, usize)>,
    barge_ins: Vec<CallMs>,
    errors: Vec<&'a Signal>,
}

impl<'a> LossJudge<'a> {
    pub fn new(joined: Joined<'a>, transcripts: &Transcripts, replies: &[Events]) -> Self {
        let lag_ms =
            |reply: &Events| Some(joined.deliveries[*reply.deliveries.first()?].pushed.start - reply.generated?.start);
        let usual_ms = median(replies.iter().filter_map(lag_ms).collect());
        let allowance_ms =
            usual_ms.map_or(DEFAULT_ALLOWANCE_MS, |ms| (2 * ms as i64 + ALLOWANCE_MARGIN_MS).max(LEAST_ALLOWANCE_MS));

        let measured = joined.audio_by_speaker().into_iter().flat_map(|audio| audio.caller().turns.iter().copied());
        Self {
            joined,
            allowance_ms,
            caller: Spans::joined(transcripts.caller_spans().chain(measured), 0),
            sent: replies
                .iter()
                .filter_map(|reply| Some((reply.generated?.start, *reply.deliveries.last()?)))
                .collect(),
            barge_ins: deliveries::times(joined.call, SignalKind::BargeIn),
            errors: joined.call.signals.iter().filter(|signal| signal.kind == SignalKind::Error).collect(),
        }
    }

    pub fn outcome(&self, reply: &Events, parts: &[Part], steps: Steps) -> Outcome {
        match reply.generated {
            Some(text) if parts.is_empty() => self.of_unsent(reply, text, steps),
            _ => self.of_sent(reply, parts, steps),
        }
    }

    fn of_sent(&self, reply: &Events, parts: &[Part], steps: Steps) -> Outcome {
        let own = || parts.iter().map(|part| &self.joined.deliveries[part.delivery]);
        let expected = own().next().map(|first| first.span).unwrap_or_default();
        let is_unplayed = parts.iter().all(|part| matches!(part.fate, Fate::Silent(_)));
        let is_recorded = parts.iter().any(|part| matches!(part.fate, Fate::Recorded | Fate::Shortened(_)));
        let is_lost = parts.iter().all(|part| part.fate == Fate::Silent(Silence::Lost));
        Outcome {
            expected,
            sent: steps.sent,
            recorded: (is_recorded || is_unplayed).then_some(is_recorded),
            cancelled: parts.iter().all(|part| part.fate == Fate::Silent(Silence::Withdrawn)),
            is_unplayed,
            loss: is_lost.then(|| self.loss(LossPoint::AfterSending, reply, expected.start, steps)),
        }
    }

    fn of_unsent(&self, reply: &Events, text: Span, steps: Steps) -> Outcome {
        let expected = self.chance_to_speak(text);
        // A log that was cut short may only lack the push.
        let call = self.joined.call;
        if call.logs_its_end
            && call.end.is_none()
            && expected.end >= call.last_logged()
            && !self.is_long_silent(expected)
        {
            return Outcome { expected, sent: None, recorded: None, cancelled: false, is_unplayed: true, loss: None };
        }
        let recorded = self.is_on_recording(expected);
        let loss = self.loss(LossPoint::BeforeSending, reply, text.start, steps);
        let has_failed = loss.error.is_some();
        let cancelled = !self.had_its_chance(expected, has_failed);
        let log_proves_it = steps.sent == Some(false) || steps.synthesised == Some(false) || has_failed;
        let is_missing = recorded.map_or(log_proves_it, |recorded| !recorded);
        let loss = (is_missing && !cancelled && self.may_speak_at(text.start)).then_some(loss);
        // With no log of sending, a caller who speaks soon may be answering it.
        let is_forbidden =
            self.state_at(text.start).is_some_and(|it| it.audio_policy.live_audio_allowed == Some(false));
        let is_unplayed = recorded != Some(true) && (log_proves_it || is_forbidden || loss.is_some());
        Outcome { expected, sent: steps.sent, recorded, cancelled, is_unplayed, loss }
    }

    fn state_at(&self, at: CallMs) -> Option<&State> {
        self.joined.call.states.get(self.joined.call.state_at(at).unwrap_or(0))
    }

    /// All the agent's speech from the caller's turn before the text to the first text after the caller's next turn.
    pub fn most_unlogged_ms(&self, text: Span) -> Option<i64> {
        let joined = self.joined;
        let audio = joined.audio_by_speaker().filter(|_| joined.deliveries.is_empty())?;
        let from = self.caller.last_before(text.start).map_or(CallMs(0), |turn| turn.start);
        let texts = &joined.call.generations;
        let next_text = |turn: Span| texts.get(texts.partition_point(|it| it.at <= turn.start));
        let until = self.caller.next_from(text.end).and_then(next_text).map_or(joined.end, |next| next.at);
        let is_whole = audio.recorded.covered_ms(Span::new(from, until)) + LONGEST_TRAVEL_MS >= until - from;
        let speech = audio.agent().turns.covered_ms(Span::new(from, until));
        Some(speech).filter(|_| is_whole && joined.lines_up(audio))
    }

    fn is_long_silent(&self, expected: Span) -> bool {
        expected.len_ms() >= self.allowance_ms.max(NOTICED_SILENCE_MS) && self.is_on_recording(expected) == Some(false)
    }

    /// Text generated in a state that is declared to be silent, or to use only recorded audio, is not meant to be sent.
    fn may_speak_at(&self, at: CallMs) -> bool {
        self.state_at(at).is_none_or(|state| {
            state.expected_speech.kind != Some(PromptKind::None) && state.audio_policy.live_audio_allowed != Some(false)
        })
    }

    /// From when the line was free for the text until the caller spoke, other audio went out or the call ended.
    fn chance_to_speak(&self, text: Span) -> Span {
        let all = self.joined.deliveries;
        let earlier = self.sent[..self.sent.partition_point(|&(generated, _)| generated < text.start)].last();
        let queued_ahead = earlier.map_or(0, |&(_, last)| last + 1);
        let next = all.partition_point(|delivery| delivery.span.start <= text.start).max(queued_ahead);
        let playing_until = all[..next].last().map(|last| last.stopped.unwrap_or(last.span.end));
        let start = playing_until.map_or(text.start, |until| until.max(text.start));
        let caller = self.caller.containing(start).or(self.caller.next_from(start)).map(|turn| turn.start);
        let barge_in = deliveries::first_from(&self.barge_ins, text.start);
        let ends = [caller, barge_in, all.get(next).map(|next| next.span.start)].into_iter().flatten();
        Span::new(start, ends.fold(self.joined.end.min(start + LONGEST_WINDOW_MS), CallMs::min))
    }

    /// A barge-in excuses a reply only if it came before the reply was due.
    fn had_its_chance(&self, expected: Span, has_failed: bool) -> bool {
        let silent_from = self.caller.last_before(expected.start).map_or(CallMs(0), |turn| turn.end);
        let was_due = expected.len_ms() >= self.allowance_ms && expected.end - silent_from >= NOTICED_SILENCE_MS;
        let agent_hung_up = expected.end >= self.joined.end && self.joined.call.ended_by() == Some(Party::Agent);
        was_due || (has_failed && expected.len_ms() > 0 && !agent_hung_up)
    }

    /// Whether the agent begins to speak there; `None` when the recording cannot tell.
    fn is_on_recording(&self, expected: Span) -> Option<bool> {
        let joined = self.joined;
        let audio = joined.audio.filter(|audio| joined.is_recorded(expected) && !audio.is_doubtful(expected))?;
        let after_any_tail = Span::new(expected.start + LONGEST_TRAVEL_MS, expected.end - LONGEST_TRAVEL_MS / 2);
        let has_sound = audio.agent().sound.covered_ms(after_any_tail) >= joined.limits.min_speech_ms.into();
        (!(has_sound && audio.is_mixed())).then_some(has_sound)
    }

    fn loss(&self, point: LossPoint, reply: &Events, from: CallMs, steps: Steps) -> Loss {
        let error = self.error_of(reply, reply.generated.map_or(from, |text| text.start));
        let stages = match error.and_then(|error| error.stage) {
            Some(stage) => vec![stage],
            None => candidates(point, steps, self.joined),
        };
        Loss { point, stages, error: error.map(|error| error.reason().to_owned()) }
    }

    /// The first error of a stage that could have lost the reply.
    pub fn error_of(&self, reply: &Events, from: CallMs) -> Option<&'a Signal> {
        let soon = &self.errors[self.errors.partition_point(|error| error.at < from)..];
        let soon = soon.iter().take_while(|error| error.at - from <= LATEST_ERROR_MS);
        let is_its_own = |error: &&Signal| error.reply_id.is_none() || reply.id.is_none() || error.reply_id == reply.id;
        let is_on_its_way = |error: &&Signal| {
            matches!(error.stage, Some(Stage::Tts | Stage::Pipeline | Stage::Transport | Stage::Carrier))
        };
        soon.copied().filter(is_its_own).find(is_on_its_way)
    }
}

/// The stages between the last step that is known to have worked and the first that is known not to have.
pub fn candidates(point: LossPoint, steps: Steps, joined: Joined) -> Vec<Stage> {
    let first = match steps.synthesised {
        Some(false) => return vec![Stage::Tts],
        None => Stage::Tts,
        Some(true) => Stage::Pipeline,
    };
    let last = match point {
        LossPoint::BeforeSending if steps.sent == Some(false) => Stage::Pipeline,
        _ if joined.is_tapped_at(Tap::Server) => Stage::Transport,
        _ => Stage::Carrier,
    };
    [Stage::Tts, Stage::Pipeline, Stage::Transport, Stage::Carrier]
        .into_iter()
        .filter(|stage| (first..=last).contains(stage))
        .collect()
}
