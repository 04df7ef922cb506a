//! Lets a call's words decide the agent's channel, and gives a home-made transcript its times.

use earwitness_audio::speech::Measured;
use earwitness_model::call::{Call, LabelStrength, LooseTranscript, Side, Spans, Speaker};
use earwitness_model::source::{Media, Segment, Track};
use earwitness_model::text::{count, quote};

use super::answering::who_answers;
use super::{ChannelBasis, Roles};
use crate::evidence::clock::ClockMap;
use crate::evidence::loose::{self, Placing};
use crate::evidence::side_text::SideText;

/// A recording's speech on its own clock, and the side that is so far taken for the agent's.
pub struct Channels {
    /// Left, then right.
    speech: [Spans; 2],
    kind: Kind,
    pub agent_side: Side,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Stereo,
    FileForEach,
    /// With the only speaker that it holds, if it is no mix.
    Mono(Option<Speaker>),
}

impl Channels {
    pub fn of(measured: &Measured, declared_side: Option<Side>, only_speaker: Option<Speaker>) -> Self {
        let kind = match measured.recording.media {
            Media::Two { .. } => Kind::FileForEach,
            Media::One(_) if measured.recording.is_mixed() => Kind::Mono(only_speaker),
            Media::One(_) => Kind::Stereo,
        };
        Self {
            speech: measured.activity.each_ref().map(|side| ClockMap::constant(0).spans_to_call(&side.speech)),
            agent_side: declared_side.filter(|_| kind == Kind::Stereo).unwrap_or(Side::Right),
            kind,
        }
    }

    pub fn is_stereo(&self) -> bool {
        self.kind == Kind::Stereo
    }

    fn speech_of(&self, speaker: Speaker) -> &Spans {
        let side = if speaker == Speaker::Agent { self.agent_side } else { self.agent_side.other() };
        &self.speech[side as usize]
    }

    /// `None` for words that are tied to a speaker and not to a channel.
    fn speaker_of(&self, track: Track, segment: &Segment) -> Option<Speaker> {
        let span = ClockMap::constant(0).extent_in_call(segment.span)?;
        match track {
            Track::Side(side) => Some(if side == self.agent_side { Speaker::Agent } else { Speaker::Caller }),
            Track::Mix => Speaker::BOTH.into_iter().max_by_key(|&speaker| self.speech_of(speaker).covered_ms(span)),
            Track::Speaker(_) => None,
        }
    }
}

/// What the words can still change.
pub struct Words<'a> {
    pub call: &'a mut Call,
    pub channels: Option<&'a mut Channels>,
    pub side_texts: &'a mut Vec<SideText>,
    pub roles: &'a mut Roles,
}

impl Words<'_> {
    pub fn settle(mut self) {
        match self.call.loose_transcript.take() {
            Some(transcript) if transcript.has_speakers() => self.add_labelled(transcript),
            Some(transcript) => self.add_unlabelled(&transcript),
            None => {}
        }
        let has_only_recognised_words = self.call.utterances.is_empty() && self.call.pushes.is_empty();
        if has_only_recognised_words && self.roles.channel_basis == ChannelBasis::Default {
            self.choose_channel_by_recognised_words();
        }
    }

    fn add_unlabelled(&mut self, transcript: &LooseTranscript) {
        self.roles.label_strength = Some(LabelStrength::Silent);
        self.side_texts.push((Track::Mix, loose::recognised_segments(transcript)));
        let whose = match self.channels.as_ref().map(|channels| channels.kind) {
            Some(Kind::Mono(_)) => "a mono mix cannot show whose they are",
            Some(_) => "each goes to the channel that is speaking",
            None => "they cannot be used without a recording",
        };
        let lines = count(transcript.lines.len(), "line");
        self.call.notices.push(format!("The transcript has {lines} and names no speakers; {whose}."));
    }

    fn add_labelled(&mut self, mut transcript: LooseTranscript) {
        self.roles.label_strength = Some(transcript.label_strength);
        let knows_agent = transcript.label_strength != LabelStrength::Silent || give_roles_by_phrases(&mut transcript);
        let placing = self.channels.as_deref_mut().map(|channels| match channels.kind {
            Kind::Mono(Some(only)) => Placing::on_one_channel(&transcript, &channels.speech[0], &[only]),
            Kind::Mono(None) => Placing::on_one_channel(&transcript, &channels.speech[0], &Speaker::BOTH),
            _ => place_on_channels(&mut transcript, channels, &mut self.roles.channel_basis, knows_agent),
        });
        if self.channels.as_deref().is_some_and(|channels| !matches!(channels.kind, Kind::Mono(_))) {
            self.roles.transcript_misfit = placing.as_ref().and_then(|placing| placing.misfit(&transcript));
        }
        let (utterances, times) = match placing {
            Some(placing) => (placing.utterances(&transcript), placing.explanation(&transcript)),
            None => (loose::in_written_order(&transcript), "With no recording, only their order is known.".to_owned()),
        };
        self.call.utterances = utterances;
        self.call.sort();
        let (turns, labels) = (count(transcript.lines.len(), "turn"), label_roles(&transcript, self.roles.are_swapped));
        self.call.notices.push(format!("The transcript has {turns}: {labels}. {times}"));
    }

    /// The side on which a recogniser heard the phone being answered is the agent's.
    fn choose_channel_by_recognised_words(&mut self) {
        let Some(channels) = self.channels.as_deref_mut().filter(|channels| channels.is_stereo()) else { return };
        let segments = self.side_texts.iter().flat_map(|(track, segments)| segments.iter().map(move |it| (*track, it)));
        let lines = segments.filter_map(|(track, it)| Some((channels.speaker_of(track, it)?, it.text.as_str())));
        let Some(answerer) = who_answers(lines) else { return };
        if answerer == Speaker::Caller {
            channels.agent_side = channels.agent_side.other();
        }
        self.roles.channel_basis = ChannelBasis::Words;
    }
}

/// Makes the party that answers the phone the agent. Whether the words showed who that is.
fn give_roles_by_phrases(transcript: &mut LooseTranscript) -> bool {
    let answerer = who_answers(transcript.lines.iter().filter_map(|line| Some((line.speaker?, line.text.as_str()))));
    if answerer == Some(Speaker::Caller) {
        transcript.swap_speakers();
    }
    answerer.is_some()
}

/// Words always go to the channel that they fit. Where that is not the side that was assumed for their speaker, the
/// assumption gives way if it is only the default, and otherwise the labels do.
fn place_on_channels(
    transcript: &mut LooseTranscript,
    channels: &mut Channels,
    basis: &mut ChannelBasis,
    knows_agent: bool,
) -> Placing {
    let [agent, caller] = Speaker::BOTH.map(|speaker| channels.speech_of(speaker));
    let as_assumed = Placing::on_channels(transcript, [agent, caller]);
    let reversed = Placing::on_channels(transcript, [caller, agent]);
    let words_decide = knows_agent && channels.is_stereo() && *basis == ChannelBasis::Default;
    let fits_reversed = reversed.is_clearly_better_than(&as_assumed);
    if words_decide && (fits_reversed || as_assumed.is_clearly_better_than(&reversed)) {
        *basis = ChannelBasis::Words;
    }
    if !fits_reversed {
        return as_assumed;
    }
    if words_decide {
        channels.agent_side = channels.agent_side.other();
        return reversed;
    }
    transcript.swap_speakers();
    reversed.with_speakers_swapped()
}

fn label_roles(transcript: &LooseTranscript, will_be_swapped: bool) -> String {
    let roles = if will_be_swapped { ["the caller", "the agent"] } else { ["the agent", "the caller"] };
    let labelled = transcript.labels.iter().zip(roles).filter_map(|(label, role)| Some((label.as_deref()?, role)));
    labelled.map(|(label, role)| format!("{} is {role}", quote(label))).collect::<Vec<_>>().join(" and ")
}
