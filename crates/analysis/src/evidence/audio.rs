//! The recording, corrected and put on the call's clock.

use std::sync::Arc;

use earwitness_audio::speech::{Activity, Measured};
use earwitness_audio::{Lane, Recording};
use earwitness_model::call::{CallMs, RecMs, RecordingHint, Side, Span, Spans, Speaker, Tap};
use earwitness_model::config::{Layout, Thresholds};
use earwitness_model::source::Media;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::align::{Aligner, Alignment, Anchor, Profile};
use super::clock::{ClockMap, OffsetStep};
use super::logged_turns::LoggedTurns;

/// A person's choice of layout or clock, which is used as it is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Correction {
    pub agent_channel: Option<Side>,
    pub offsets: Option<Vec<OffsetStep>>,
    /// Whether to judge the other party. `agent_channel` is then the side of the agent that the files have.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub swap_roles: Option<bool>,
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
    pub activity: Arc<Activity>,
}

impl Voice {
    fn new(activity: Arc<Activity>, map: &ClockMap, limits: &Thresholds) -> Self {
        let speech = map.spans_to_call(&activity.speech);
        let turns = speech.bridged(limits.turn_pause_ms.into());
        Self { sound: map.spans_to_call(&activity.sound), speech, turns, activity }
    }
}

#[derive(Debug)]
pub struct Audio {
    pub recording: Arc<Recording>,
    /// Kept so that the call can be placed again without reading its audio again.
    pub measured: Arc<Measured>,
    pub agent_side: Side,
    /// The layout was found from the log, not declared.
    pub swapped: bool,
    /// The offset that was declared or assumed, when the map was estimated from it.
    pub estimated_from_ms: Option<i64>,
    pub alignment: Alignment,
    pub tap: Option<Tap>,
    /// The stretches of the call for which there is audio.
    pub recorded: Spans,
    /// Where the recorder lost the agent's channel while the caller still heard it.
    pub lost_agent: Option<Span>,
    /// The measured ends of caller turns that the log puts somewhere else, in order.
    pub disputed_ends: Vec<CallMs>,
    /// The caller's room is as loud as they are, so their turns cannot be found.
    pub caller_is_drowned: bool,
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
    pub fn place(measured: Arc<Measured>, placement: &Placement, limits: &Thresholds) -> Self {
        let Placement { anchors, call_end, hint, layout, correction } = *placement;
        let (recording, [left, right]) = (measured.recording.clone(), measured.activity.clone());
        // With no log, the recording's clock is the call's.
        let declared_ms =
            hint.offset_ms.or(layout.offset_ms.map(i64::from)).filter(|_| call_end > CallMs(0)).unwrap_or(0);
        let align_with = |agent_side| {
            let (agent, caller) = if agent_side == Side::Right { (&right, &left) } else { (&left, &right) };
            // Whatever the agent sent is on its channel, speech or not. The caller's also holds their room.
            let sound = [&agent.sound, if recording.is_mixed() { &caller.sound } else { &caller.speech }];
            let profiles = sound.map(|sound| Profile::of(sound, recording.duration_ms));
            let aligner = Aligner::new(anchors, &profiles, recording.duration_ms);
            match &correction.offsets {
                Some(steps) => Alignment { doubtful: Spans::default(), ..aligner.assess(ClockMap::new(steps.clone())) },
                None => aligner.estimate(declared_ms, call_end, limits.misaligned_ms.into()),
            }
        };
        let has_sides = matches!(recording.media, Media::One(_)) && !recording.is_mixed();
        let declared_side = if has_sides {
            correction.agent_channel.or(hint.agent_channel).or(layout.agent_channel)
        } else if correction.swap_roles == Some(true) && !recording.is_mixed() {
            Some(Side::Left)
        } else {
            Some(Side::Right)
        };
        let (mut agent_side, mut swapped) = (declared_side.unwrap_or(Side::Right), false);
        let mut alignment = align_with(agent_side);
        if declared_side.is_none() && alignment.by_speaker[0].is_some_and(|agent| agent < 0.8) {
            let other = align_with(Side::Left);
            if is_clearly_better(&other, &alignment, anchors) {
                (agent_side, swapped, alignment) = (Side::Left, true, other);
            }
        }
        let [agent, caller] = if agent_side == Side::Right { [right, left] } else { [left, right] };
        let voice = |activity, speaker| Voice::new(activity, alignment.map_of(speaker), limits);
        let placed = Self {
            caller_is_drowned: is_drowned(&caller, &agent),
            voices: [voice(agent, Speaker::Agent), voice(caller, Speaker::Caller)],
            recorded: Spans::joined(alignment.map.to_call(recording.span()), 0),
            estimated_from_ms: correction.offsets.is_none().then_some(declared_ms),
            tap: hint.tap.or(layout.tap),
            lost_agent: None,
            disputed_ends: Vec::new(),
            recording,
            measured,
            agent_side,
            swapped,
            alignment,
        };
        placed.with_logged_turns(anchors, limits)
    }

    fn with_logged_turns(mut self, anchors: &[Anchor], limits: &Thresholds) -> Self {
        let logged = LoggedTurns::of(anchors, &self);
        let speech = logged.corrected_speech(&self);
        let caller = &mut self.voices[Speaker::Caller as usize];
        caller.turns = speech.bridged(limits.turn_pause_ms.into());
        caller.sound = caller.sound.union(&speech);
        caller.speech = speech;
        self.disputed_ends = logged.disputed_ends(&caller.turns);
        self
    }

    pub fn map(&self) -> &ClockMap {
        &self.alignment.map
    }

    /// The same as [`Self::map`], unless the recorder moved the agent's track on its own.
    pub fn map_of(&self, speaker: Speaker) -> &ClockMap {
        self.alignment.map_of(speaker)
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
        self.map_of(speaker)
            .to_rec(span)
            .filter_map(|piece| self.lane(speaker).envelope.peak_db(piece))
            .reduce(f32::max)
    }

    /// The recorded stretches that hold `span`.
    pub fn pieces(&self, span: Span) -> Vec<Span<RecMs>> {
        self.map().to_rec(span).filter_map(|piece| piece.intersect(self.recording.span())).collect()
    }

    /// Whether the agent's channel holds a tone, music or hiss in `span`, and no speech. That is no prompt, nor silence.
    pub fn agent_is_only_noise(&self, span: Span) -> bool {
        /// The speech of the prompt before may reach this far in.
        const TAIL_MS: i64 = 600;
        let (agent, span) = (self.agent(), span.padded(-TAIL_MS, 0));
        let is_steady = |piece| agent.activity.steady.covered_ms(piece) + agent.activity.hiss.covered_ms(piece) > 0;
        agent.speech.covered_ms(span) == 0 && self.map_of(Speaker::Agent).to_rec(span).any(is_steady)
    }

    /// Whether the recording may not hold what happened in `span`.
    pub fn is_doubtful(&self, span: Span) -> bool {
        !self.alignment.doubtful.touching(span).is_empty()
            || self.lost_agent.is_some_and(|lost| lost.overlap_ms(span) > 0)
    }
}

/// Whether a channel is at its loudest, and has a voice on it, through much of what the other side says.
fn is_drowned(own: &Activity, other: &Activity) -> bool {
    let spoken_ms: i64 = other.speech.iter().map(|span| span.len_ms()).sum();
    let overlap_ms: i64 = other.speech.iter().map(|&span| own.speech.covered_ms(span)).sum();
    own.levels.is_drowned() && overlap_ms * 5 > spoken_ms * 2
}

/// Turns alternate, so a shifted log can half fit the wrong channels; a swap must fit both speakers well.
fn is_clearly_better(swapped: &Alignment, usual: &Alignment, anchors: &[Anchor]) -> bool {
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
