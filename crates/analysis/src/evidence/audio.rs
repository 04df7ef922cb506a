//! The recording, corrected and put on the call's clock.

use std::sync::Arc;

use earwitness_audio::speech::{Activity, Measured};
use earwitness_audio::{Lane, Recording, Voices};
use earwitness_model::call::{Call, CallMs, Channel, RecMs, Side, Span, Spans, Speaker, Tap};
use earwitness_model::config::{Config, Thresholds};
use earwitness_model::source::Media;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::align::{Aligner, Alignment, Anchor, Profile};
use super::clock::{ClockMap, OffsetStep};
use super::logged_turns::LoggedTurns;

/// What is lacking where a recording does not show who is speaking, worded to follow "needs".
pub const SPEAKERS_TOLD_APART: &str = "a channel for each speaker, or a mono mix whose voices can be told apart";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AgentChannel {
    Left,
    Right,
    OwnFile,
    Mixed,
}

/// One speaker's channel on the call's clock. In a mix whose voices were not told apart, both have the same.
#[derive(Debug)]
pub struct Voice {
    /// Everything audible, speech or not.
    pub sound: Spans,
    pub speech: Spans,
    /// Speech with its short pauses filled.
    pub turns: Spans,
    /// Sound that may or may not be their speech.
    pub unsure: Spans,
    /// As measured, on the recording's clock.
    pub activity: Arc<Activity>,
}

impl Voice {
    fn new(activity: Arc<Activity>, map: &ClockMap, limits: &Thresholds) -> Self {
        let speech = map.spans_to_call(&activity.speech);
        let turns = speech.bridged(limits.turn_pause_ms.into());
        let [sound, unsure] = [&activity.sound, &activity.unsure].map(|spans| map.spans_to_call(spans));
        Self { sound, speech, turns, unsure, activity }
    }
}

#[derive(Debug)]
pub struct Audio {
    pub recording: Arc<Recording>,
    /// Kept so that the call can be placed again without reading its audio again.
    pub measured: Arc<Measured>,
    pub agent_side: Side,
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

/// What says where a call lies on its recording.
#[derive(Default)]
pub struct Placement<'a> {
    pub anchors: &'a [Anchor],
    pub call_end: CallMs,
    /// Where the search starts.
    pub declared_ms: i64,
    /// A person's choice, which is used as it is.
    pub offsets: Option<&'a [OffsetStep]>,
    pub tap: Option<Tap>,
}

impl<'a> Placement<'a> {
    pub fn of(call: &Call, anchors: &'a [Anchor], offsets: Option<&'a [OffsetStep]>, config: &Config) -> Self {
        let call_end = call.last_logged();
        // With no log, or a transcript whose times are found on the recording, the recording's clock is the call's.
        let has_own_clock = call.loose_transcript.is_none();
        let declared_ms = call.recording.offset_ms.or(config.recording.offset_ms.map(i64::from));
        Self {
            anchors,
            call_end,
            declared_ms: declared_ms.filter(|_| has_own_clock && call_end > CallMs(0)).unwrap_or(0),
            offsets: offsets.filter(|_| has_own_clock),
            tap: call.recording.tap,
        }
    }

    pub fn align(&self, measured: &Measured, agent_side: Side, limits: &Thresholds) -> Alignment {
        let recording = &measured.recording;
        let [agent, caller] = [agent_side, agent_side.other()].map(|side| &measured.activity[side as usize]);
        // Whatever the agent sent is on its channel, speech or not. The caller's also holds their room.
        let sound = [&agent.sound, if recording.is_mixed() { &caller.sound } else { &caller.speech }];
        let profiles = sound.map(|sound| Profile::of(sound, recording.duration_ms));
        let aligner = Aligner::new(self.anchors, &profiles, recording.duration_ms);
        match self.offsets {
            Some(steps) => Alignment { doubtful: Spans::default(), ..aligner.assess(ClockMap::new(steps.to_vec())) },
            None => aligner.estimate(self.declared_ms, self.call_end, limits.misaligned_ms.into()),
        }
    }
}

impl Audio {
    /// `alignment` is what `placement` gives for `agent_side`.
    pub fn place(
        measured: Arc<Measured>,
        agent_side: Side,
        alignment: Alignment,
        placement: &Placement,
        limits: &Thresholds,
    ) -> Self {
        let (recording, [left, right]) = (measured.recording.clone(), measured.activity.clone());
        let [agent, caller] = if agent_side == Side::Right { [right, left] } else { [left, right] };
        let voice = |activity, speaker| Voice::new(activity, alignment.map_of(speaker), limits);
        let placed = Self {
            caller_is_drowned: is_drowned(&caller, &agent),
            voices: [voice(agent, Speaker::Agent), voice(caller, Speaker::Caller)],
            recorded: Spans::joined(alignment.map.to_call(recording.span()), 0),
            estimated_from_ms: placement.offsets.is_none().then_some(placement.declared_ms),
            tap: placement.tap,
            lost_agent: None,
            disputed_ends: Vec::new(),
            recording,
            measured,
            agent_side,
            alignment,
        };
        placed.with_logged_turns(placement.anchors, limits)
    }

    /// The clock stays as it was found from the log's own side, which has more to align by.
    pub(super) fn with_speakers_swapped(self, limits: &Thresholds) -> Self {
        let side = if self.is_mixed() { self.agent_side } else { self.agent_side.other() };
        let placement = Placement { offsets: Some(self.alignment.map.steps()), tap: self.tap, ..Placement::default() };
        let alignment = placement.align(&self.measured, side, limits);
        Self::place(self.measured.clone(), side, alignment, &placement, limits)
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

    pub fn has_channels(&self) -> bool {
        self.recording.voices() == Voices::Channels
    }

    pub fn is_separated(&self) -> bool {
        self.recording.voices() == Voices::Separated
    }

    /// One speaker for each lane. A mix whose voices were not told apart has one lane, which is given as the agent's.
    pub fn speakers(&self) -> &'static [Speaker] {
        if self.is_mixed() { &[Speaker::Agent] } else { &Speaker::BOTH }
    }

    /// The recording as its files have it, before any voices were told apart.
    pub fn as_recorded(&self) -> &Arc<Measured> {
        self.measured.mix.as_ref().unwrap_or(&self.measured)
    }

    /// The lanes that play `channel`, the caller's first. Both parties of a mix are the mix itself, with nothing muted.
    pub fn to_play(&self, channel: Channel) -> (&Arc<Recording>, Vec<Side>) {
        let recording = if channel == Channel::Both { &self.as_recorded().recording } else { &self.recording };
        let sides = channel.speakers().iter().rev().map(|&speaker| self.side(speaker));
        (recording, sides.take(if recording.is_mixed() { 1 } else { 2 }).collect())
    }

    /// One party's share of a mix is muted between its stretches, so it cannot show a silence. The whole mix can.
    pub fn channel_to_hear(&self, wanted: Channel, span: Span) -> Channel {
        /// Speech with its ordinary pauses fills more of a window than this.
        const LEAST_OPEN_PERCENT: i64 = 70;
        let is_mostly_open = |&speaker: &Speaker| {
            let open = self.pieces(span).into_iter().flat_map(|piece| self.lane(speaker).open_within(piece));
            open.map(Span::len_ms).sum::<i64>() * 100 >= span.len_ms() * LEAST_OPEN_PERCENT
        };
        if !self.is_separated() || wanted.speakers().iter().all(is_mostly_open) { wanted } else { Channel::Both }
    }

    /// Whether the other party's voice fills most of `span` on a mix, so that `speaker`'s could lie under it.
    pub fn may_hide(&self, speaker: Speaker, span: Span) -> bool {
        self.is_separated() && self.voice(speaker.other()).turns.covered_ms(span) * 2 > span.len_ms()
    }

    /// Whether what the recording shows in `span` depends on voices having been told apart. Silence does not.
    pub fn rests_on_voices(&self, span: Span) -> bool {
        /// The speech on either side may reach this far in.
        const MOST_SPOKEN_PERCENT: i64 = 10;
        let spoken_ms = self.agent().speech.covered_ms(span) + self.caller().speech.covered_ms(span);
        self.is_separated() && spoken_ms * 100 > span.len_ms() * MOST_SPOKEN_PERCENT
    }

    /// Whether a wait holds or borders on sound that may or may not be one party's speech.
    pub fn is_unsure(&self, wait: Span) -> bool {
        self.voices.iter().any(|voice| !voice.unsure.touching(wait.padded(1, 1)).is_empty())
    }

    pub fn agent_channel(&self) -> AgentChannel {
        match (&self.recording.media, self.agent_side) {
            (Media::Two { .. }, _) => AgentChannel::OwnFile,
            _ if !self.has_channels() => AgentChannel::Mixed,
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
    let spoken_ms = other.speech.total_ms();
    let overlap_ms: i64 = other.speech.iter().map(|&span| own.speech.covered_ms(span)).sum();
    // People talk over each other for a few percent of a call, and never for two fifths of it.
    own.levels.is_drowned() && overlap_ms * 5 > spoken_ms * 2
}
