//! The recording, corrected and put on the call's clock.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::align::{Aligner, Anchor, Fit};
use super::clock::{ClockMap, Step};
use super::speech::{self, Activity, Listener};
use crate::audio::{Lane, Media, Recording};
use crate::call::{CallMs, RecMs, RecordingHint, Side, Span, Spans, Speaker, Tap};
use crate::config::{Layout, Thresholds};

/// A person's choice of layout or clock, which is used as it is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Correction {
    pub agent_channel: Option<Side>,
    pub offsets: Option<Vec<Step>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AgentChannel {
    Left,
    Right,
    OwnFile,
    Mixed,
}

/// One speaker's channel on the call's clock. In a mix both speakers have the same.
#[derive(Debug)]
pub struct Voice {
    /// Everything audible, speech or not.
    pub sound: Spans,
    pub speech: Spans,
    /// Speech with its short pauses filled.
    pub turns: Spans,
    /// As measured, on the recording's clock.
    pub activity: Activity,
}

#[derive(Debug)]
pub struct Audio {
    pub recording: Arc<Recording>,
    pub agent_side: Side,
    /// The layout was found from the log, not declared.
    pub swapped: bool,
    /// The offset that was declared or assumed, when the map was estimated from it.
    pub estimated_from_ms: Option<i64>,
    pub fit: Fit,
    pub tap: Option<Tap>,
    /// The stretches of the call for which there is audio.
    pub recorded: Spans,
    voices: [Voice; 2],
}

pub struct Placement<'a> {
    pub anchors: &'a [Anchor],
    pub call_end: CallMs,
    pub hint: &'a RecordingHint,
    pub layout: Layout,
    pub correction: &'a Correction,
}

impl Audio {
    pub fn place(recording: Arc<Recording>, placement: &Placement, limits: &Thresholds) -> Self {
        let Placement { anchors, call_end, hint, layout, correction } = *placement;
        let [left, right] = speech::detect(&recording, limits);
        // With no log, the recording's clock is the call's.
        let declared_ms =
            hint.offset_ms.or(layout.offset_ms.map(i64::from)).filter(|_| call_end > CallMs(0)).unwrap_or(0);
        let fit_with = |agent_side| {
            let sound =
                if agent_side == Side::Right { [&right.sound, &left.sound] } else { [&left.sound, &right.sound] };
            let aligner = Aligner::new(anchors, sound, recording.duration_ms);
            match &correction.offsets {
                Some(steps) => Fit { doubtful: Spans::default(), ..aligner.assess(ClockMap::new(steps.clone())) },
                None => aligner.estimate(declared_ms, call_end, limits.misaligned_ms.into()),
            }
        };
        let has_sides = matches!(recording.media, Media::One(_)) && !recording.is_mixed();
        let declared_side = if has_sides {
            correction.agent_channel.or(hint.agent_channel).or(layout.agent_channel)
        } else {
            Some(Side::Right)
        };
        let (mut agent_side, mut swapped) = (declared_side.unwrap_or(Side::Right), false);
        let mut fit = fit_with(agent_side);
        if declared_side.is_none() && fit.by_speaker[0].is_some_and(|agent| agent < 0.8) {
            let other = fit_with(Side::Left);
            if is_clearly_better(&other, &fit, anchors) {
                (agent_side, swapped, fit) = (Side::Left, true, other);
            }
        }
        let voice = |activity: Activity| {
            let speech = fit.map.spans_to_call(&activity.speech);
            let turns = speech.bridged(limits.turn_pause_ms.into());
            Voice { sound: fit.map.spans_to_call(&activity.sound), speech, turns, activity }
        };
        Self {
            voices: if agent_side == Side::Right { [right, left] } else { [left, right] }.map(voice),
            recorded: Spans::joined(fit.map.to_call(recording.span()), 0),
            estimated_from_ms: correction.offsets.is_none().then_some(declared_ms),
            tap: hint.tap.or(layout.tap),
            recording,
            agent_side,
            swapped,
            fit,
        }
    }

    pub fn map(&self) -> &ClockMap {
        &self.fit.map
    }

    pub fn is_mixed(&self) -> bool {
        self.recording.is_mixed()
    }

    pub fn agent_channel(&self) -> AgentChannel {
        match (&self.recording.media, self.agent_side) {
            (Media::Two { .. }, _) => AgentChannel::OwnFile,
            _ if self.is_mixed() => AgentChannel::Mixed,
            (_, Side::Left) => AgentChannel::Left,
            (_, Side::Right) => AgentChannel::Right,
        }
    }

    pub fn side(&self, speaker: Speaker) -> Side {
        if speaker == Speaker::Agent { self.agent_side } else { self.agent_side.other() }
    }

    pub fn lane(&self, speaker: Speaker) -> &Lane {
        self.recording.lane(self.side(speaker))
    }

    pub fn voice(&self, speaker: Speaker) -> &Voice {
        &self.voices[speaker as usize]
    }

    pub fn agent(&self) -> &Voice {
        self.voice(Speaker::Agent)
    }

    pub fn caller(&self) -> &Voice {
        self.voice(Speaker::Caller)
    }

    /// `None` where nothing was recorded.
    pub fn peak_db(&self, speaker: Speaker, span: Span) -> Option<f32> {
        self.map().to_rec(span).filter_map(|piece| self.lane(speaker).envelope.peak_db(piece)).reduce(f32::max)
    }

    /// The recorded stretches that hold `span`.
    pub fn pieces(&self, span: Span) -> Vec<Span<RecMs>> {
        self.map().to_rec(span).filter_map(|piece| piece.intersect(self.recording.span())).collect()
    }

    pub fn is_doubtful(&self, span: Span) -> bool {
        !self.fit.doubtful.touching(span).is_empty()
    }

    /// A second look, for a finding that would be false if the sound were music, a cough or a rustle.
    pub fn is_voice(&self, speaker: Speaker, span: Span) -> bool {
        let measured = self.voice(speaker).speech.extent(span).and_then(|span| self.map().extent_in_rec(span));
        measured.is_some_and(|span| Listener::new(self.lane(speaker)).is_voice(span).unwrap_or(true))
    }
}

/// Turns alternate, so a shifted log can half fit the wrong channels; a swap must fit both speakers well.
fn is_clearly_better(swapped: &Fit, usual: &Fit, anchors: &[Anchor]) -> bool {
    let gain = |speaker: usize| Some(swapped.by_speaker[speaker]? - usual.by_speaker[speaker].unwrap_or(0.0));
    let has_caller = anchors.iter().any(|anchor| anchor.speaker == Speaker::Caller);
    swapped.by_speaker[0].is_some_and(|agent| agent >= 0.65)
        && gain(0).is_some_and(|gain| gain >= 0.15)
        && if has_caller {
            gain(1).is_some_and(|gain| gain >= 0.0)
        } else {
            anchors.len() >= 2 && swapped.by_speaker[0] >= Some(0.8)
        }
}
