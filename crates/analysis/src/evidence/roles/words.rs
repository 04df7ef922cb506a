//! What a call's words show of the agent's channel, and a home-made transcript laid on the recording.

use earwitness_audio::Voices;
use earwitness_audio::speech::Measured;
use earwitness_model::call::{LabelStrength, LooseTranscript, Side, Spans, Speaker};
use earwitness_model::source::{Media, Segment, Track};
use earwitness_model::text::{count, quote};

use super::{JudgedCall, swap};
use crate::evidence::clock::ClockMap;
use crate::evidence::loose::{self, Misfit, Placing};
use crate::evidence::side_text::SideText;
use crate::wording::{OPENING_LINES, Phrases};

/// A recording's speech on its own clock.
pub struct Channels {
    /// Left, then right.
    speech: [Spans; 2],
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Stereo,
    FileForEach,
    /// A mix whose voices were told apart.
    Separated,
    /// With the only speaker that it holds, if it is no mix.
    Mono(Option<Speaker>),
}

impl Channels {
    pub fn of(measured: &Measured, only_speaker: Option<Speaker>) -> Self {
        let kind = match (&measured.recording.media, measured.recording.voices()) {
            (Media::Two { .. }, _) => Kind::FileForEach,
            (_, Voices::Channels) => Kind::Stereo,
            (_, Voices::Separated) => Kind::Separated,
            (_, Voices::Mixed) => Kind::Mono(only_speaker),
        };
        Self {
            speech: measured.activity.each_ref().map(|side| ClockMap::constant(0).spans_to_call(&side.speech)),
            kind,
        }
    }

    pub fn is_stereo(&self) -> bool {
        self.kind == Kind::Stereo
    }

    /// Whether either side could be the agent's.
    pub fn has_unnamed_sides(&self) -> bool {
        matches!(self.kind, Kind::Stereo | Kind::Separated)
    }

    fn lay(&self, transcript: &LooseTranscript, agent_side: Side) -> Placing {
        let [agent, caller] = [agent_side, agent_side.other()].map(|side| &self.speech[side as usize]);
        match self.kind {
            Kind::Mono(Some(only)) => Placing::on_one_channel(transcript, agent, &[only]),
            Kind::Mono(None) => Placing::on_one_channel(transcript, agent, &Speaker::BOTH),
            // Speech that lay under the other party's is lost on a mix. Laid apart, the lines would slip out of their order.
            Kind::Separated => Placing::on_voices(transcript, &agent.union(caller), [agent, caller]),
            Kind::Stereo | Kind::FileForEach => Placing::on_channels(transcript, [agent, caller]),
        }
    }

    /// `None` for words that are tied to a speaker and not to a channel.
    fn side_of(&self, track: Track, segment: &Segment) -> Option<Side> {
        let span = ClockMap::constant(0).extent_in_call(segment.span)?;
        match track {
            Track::Side(side) => Some(side),
            Track::Mix => {
                [Side::Right, Side::Left].into_iter().max_by_key(|&side| self.speech[side as usize].covered_ms(span))
            }
            Track::Speaker(_) => None,
        }
    }
}

/// The side on which a transcript of one speaker has that speaker, given as the agent's side.
pub fn named_side(channels: &Channels, texts: &[SideText]) -> Option<Side> {
    let agent_sides = texts.iter().filter(|_| channels.kind == Kind::Separated).flat_map(|(track, segments)| {
        let sides = segments.iter().filter_map(|segment| channels.side_of(Track::Mix, segment));
        // A track's side is the agent's or the other one, so the same step leads back from it.
        sides.filter(|_| matches!(track, Track::Speaker(_))).filter_map(|side| track.side(side))
    });
    let (left, right): (Vec<Side>, Vec<Side>) = agent_sides.partition(|&side| side == Side::Left);
    if left.len() > right.len() { left } else { right }.pop()
}

/// The side on which a recogniser heard the phone being answered.
pub fn answering_side<'a>(
    channels: &Channels,
    texts: impl Iterator<Item = &'a SideText>,
    phrases: &Phrases,
) -> Option<Side> {
    let speaker = |side| if side == Side::Right { Speaker::Agent } else { Speaker::Caller };
    let texts: Vec<&SideText> = texts.collect();
    let in_first = |lines: usize| {
        let segments =
            texts.iter().flat_map(|(track, segments)| segments.iter().take(lines).map(move |it| (*track, it)));
        phrases.who_answers(
            segments.filter_map(|(track, it)| Some((speaker(channels.side_of(track, it)?), it.text.as_str()))),
        )
    };
    // After a transfer the phone is answered again, in a voice that may have been given to the caller.
    let answerer = in_first(usize::MAX).or_else(|| in_first(OPENING_LINES));
    answerer.map(|answerer| if answerer == Speaker::Agent { Side::Right } else { Side::Left })
}

pub struct LaidTranscript {
    transcript: LooseTranscript,
    kind: Option<Kind>,
    /// With the side that its agent's lines were laid on. `None` with no recording or no speakers.
    placing: Option<(Placing, Side)>,
    /// The side of its agent, where the words show it and nothing else declared one.
    pub shown_side: Option<Side>,
    /// Its lines fit the two channels about as well either way round.
    is_unclear: bool,
    /// Its agent is the party whose label was taken for the caller's.
    pub is_reversed: bool,
}

impl LaidTranscript {
    /// Words always go to the channel that they fit. Where that is not the side that was assumed for their speaker, the
    /// assumption gives way if it is only the default, and otherwise the labels do.
    pub fn on(
        channels: Option<&Channels>,
        written: &LooseTranscript,
        declared_side: Option<Side>,
        knows_parties: bool,
        phrases: &Phrases,
    ) -> Self {
        let kind = channels.map(|channels| channels.kind);
        let mut laid = Self {
            transcript: written.clone(),
            kind,
            placing: None,
            shown_side: None,
            is_unclear: false,
            is_reversed: false,
        };
        let answerer = (!knows_parties).then(|| phrases.who_answers(spoken_lines(written))).flatten();
        if answerer == Some(Speaker::Caller) {
            laid.swap_speakers();
        }
        let Some(channels) = channels.filter(|_| written.has_speakers()) else { return laid };
        let assumed = declared_side.unwrap_or(Side::Right);
        let as_assumed = channels.lay(&laid.transcript, assumed);
        let other = laid.knows_speakers().then(|| channels.lay(&laid.transcript, assumed.other()));
        let is_clear = other.as_ref().is_some_and(|other| as_assumed.is_clearly_better_than(other));
        let other = other.filter(|other| other.is_clearly_better_than(&as_assumed));
        let (placing, side) = other.map_or((as_assumed, assumed), |other| (other, assumed.other()));
        laid.placing = Some((placing, side));
        if channels.has_unnamed_sides() && declared_side.is_none() && (knows_parties || answerer.is_some()) {
            laid.shown_side = (is_clear || side != assumed).then_some(side);
        } else if side != assumed {
            laid.swap_speakers();
        }
        laid.is_unclear = !is_clear && side == assumed;
        laid
    }

    /// Makes its agent the party to judge, now that the side of the files' agent is decided.
    pub fn settle(&mut self, channels: Option<&Channels>, files_side: Side, are_swapped: bool) {
        match (channels, &self.placing) {
            (_, Some((_, side))) if *side == files_side => {}
            (Some(channels), Some(_)) if self.is_unclear => {
                self.placing = Some((channels.lay(&self.transcript, files_side), files_side));
            }
            (_, Some(_)) => self.swap_speakers(),
            (_, None) => {}
        }
        if are_swapped {
            self.swap_speakers();
        }
    }

    fn swap_speakers(&mut self) {
        self.transcript.swap_speakers();
        self.placing = self.placing.take().map(|(placing, side)| (placing.with_speakers_swapped(), side.other()));
        self.is_reversed = !self.is_reversed;
    }

    fn knows_speakers(&self) -> bool {
        matches!(self.kind, Some(Kind::Stereo | Kind::FileForEach | Kind::Separated))
    }

    pub fn label_strength(&self) -> LabelStrength {
        self.transcript.label_strength
    }

    /// Lines with no speaker are a recogniser's.
    pub fn recognised(&self) -> Option<SideText> {
        (!self.transcript.has_speakers()).then(|| (Track::Mix, loose::recognised_segments(&self.transcript)))
    }

    /// Gives the call these words, and a notice of how they were read.
    pub fn add_to(self, judged: &mut JudgedCall) {
        let (transcript, call) = (&self.transcript, &mut judged.call);
        if let Some(text) = self.recognised() {
            judged.side_texts.push(text);
            let whose = match self.kind {
                Some(Kind::Mono(_)) => "a mono mix cannot show whose they are",
                Some(Kind::Separated) => "each goes to the voice that is speaking",
                Some(_) => "each goes to the channel that is speaking",
                None => "they cannot be used without a recording",
            };
            let lines = count(transcript.lines.len(), "line");
            call.notices.push(format!("The transcript has {lines} and names no speakers; {whose}."));
            return;
        }
        let placing = self.placing.as_ref().map(|(placing, _)| placing);
        judged.roles.transcript_misfit = placing.filter(|_| self.knows_speakers()).and_then(|it| it.misfit(transcript));
        let (utterances, times) = match placing {
            Some(_) if judged.roles.transcript_misfit == Some(Misfit::RepliesEndToEnd) => {
                if let Some(audio) = &mut judged.audio {
                    audio.alignment.doubtful = audio.recorded.clone();
                }
                (loose::in_written_order(transcript), "The recording cannot show their times.".to_owned())
            }
            Some(placing) => (placing.utterances(transcript), placing.explanation(transcript)),
            None => (loose::in_written_order(transcript), "With no recording, only their order is known.".to_owned()),
        };
        if self.is_reversed {
            call.notices.extend(swap::unjudged_tools(&std::mem::take(&mut call.tool_calls)));
            (call.declared_tools, call.instructions) = (None, None);
        }
        loose::place_tool_calls(&mut call.tool_calls, transcript, &utterances);
        call.utterances = utterances;
        call.sort();
        let (turns, labels) = (count(transcript.lines.len(), "turn"), label_roles(transcript));
        call.notices.push(format!("The transcript has {turns}: {labels}. {times}"));
    }
}

pub fn spoken_lines(transcript: &LooseTranscript) -> impl Iterator<Item = (Speaker, &str)> {
    transcript.lines.iter().filter_map(|line| Some((line.speaker?, line.text.as_str())))
}

fn label_roles(transcript: &LooseTranscript) -> String {
    let roles = transcript.labels.iter().zip(["the agent", "the caller"]);
    let labelled = roles.filter_map(|(label, role)| Some(format!("{} is {role}", quote(label.as_deref()?))));
    labelled.collect::<Vec<_>>().join(" and ")
}
