//! Makes two lanes of a mix, from its voices and from what the log or the words say of who speaks when.
//!
//! This only shares the speech out. Which share is the agent's is decided afterwards, as it is for two channels.

use std::sync::Arc;

use earwitness_audio::speech::Measured;
use earwitness_audio::voices::{Leanings, Shares};
use earwitness_model::call::{Call, LooseTranscript, RecMs, Side, Spans, Speaker};
use earwitness_model::config::Config;
use earwitness_model::source::Track;

use super::audio::Placement;
use super::clock::ClockMap;
use super::loose::{self, Placing};
use super::roles::shared_voice;
use super::{CallParts, deliveries};
use crate::wording::{OPENING_LINES, Opening, Phrases};

/// Where each party is said to speak, the agent first.
type Hints = [Spans<RecMs>; 2];

/// Where a log that lines up agrees with the voices on less of the speech than this, they cannot both be right.
const LEAST_AGREEING_PERCENT: i64 = 70;

/// `None` unless the recording is a mix of two parties who can be told apart.
pub fn separated(parts: &CallParts, config: &Config, phrases: &Phrases) -> Option<Arc<Measured>> {
    let mix = parts.recording.as_ref().filter(|_| parts.clues.only_speaker.is_none())?;
    let leanings = mix.leanings.as_ref()?;
    let by_voice = leanings.settle(&Hints::default());
    let written = parts.call.as_ref().and_then(|call| call.loose_transcript.as_ref()).filter(|it| it.has_speakers());
    let timed =
        || parts.call.as_ref().and_then(|call| from_log(call, mix, parts, config)).or_else(|| from_side_texts(parts));
    let hints = if let Some(written) = written {
        // Its lines have no times to disagree with. Whether they fit the two shares is asked later, as of two channels.
        by_side(from_transcript(written, &by_voice), &by_voice).0
    } else if let Some(timed) = timed() {
        let (hints, do_agree) = by_side(timed, &by_voice);
        do_agree.then_some(hints)?
    } else {
        let (greetings, do_agree) = by_side(from_greetings(parts, phrases), &by_voice);
        let has_greeting = do_agree && greetings.iter().any(|side| !side.is_empty());
        if has_greeting { greetings } else { from_folder(parts, leanings).unwrap_or_default() }
    };
    let shares = leanings.settle(&hints);
    shares.is_clear().then(|| Arc::new(Measured::separated(mix, &shares)))
}

/// The hints of the left and of the right, whichever way round fits better, and whether the voices agree with them.
fn by_side([agent, caller]: Hints, shares: &Shares) -> (Hints, bool) {
    let [left, right] = shares.speech.each_ref().map(|speech| speech.intersection(&shares.plain));
    let agreeing_ms = |[on_left, on_right]: [&Spans<RecMs>; 2]| {
        left.intersection(&on_left.without(on_right)).total_ms()
            + right.intersection(&on_right.without(on_left)).total_ms()
    };
    let (as_usual_ms, swapped_ms) = (agreeing_ms([&caller, &agent]), agreeing_ms([&agent, &caller]));
    let do_agree = as_usual_ms.max(swapped_ms) * 100 >= (as_usual_ms + swapped_ms) * LEAST_AGREEING_PERCENT;
    (if as_usual_ms >= swapped_ms { [caller, agent] } else { [agent, caller] }, do_agree)
}

/// The lines are laid on the whole mix in their order, each drawn to its speaker's voice, and that is tried both ways round.
fn from_transcript(written: &LooseTranscript, shares: &Shares) -> Hints {
    let clock = ClockMap::constant(0);
    let sides = shares.speech.each_ref().map(|speech| clock.spans_to_call(speech));
    let (all, plain) = (sides[0].union(&sides[1]), clock.spans_to_call(&shares.plain));
    let sides = sides.map(|speech| speech.intersection(&plain));
    let lay = |agent: Side| Placing::on_voices(written, &all, [agent, agent.other()].map(|side| &sides[side as usize]));
    let placing = lay(Side::Right).or_cheaper(lay(Side::Left));
    Speaker::BOTH.map(|speaker| Spans::joined(placing.spans_of(written, speaker).flat_map(|it| clock.to_rec(it)), 0))
}

/// `None` for a log with no times of speech, or one that does not line up with the mix.
fn from_log(call: &Call, mix: &Measured, parts: &CallParts, config: &Config) -> Option<Hints> {
    let anchors = deliveries::anchors(call, &deliveries::logged(call));
    let placement = Placement::of(call, &anchors, parts.offsets.as_deref(), config);
    let alignment = placement.align(mix, Side::Right, &config.thresholds);
    let hints = Speaker::BOTH.map(|speaker| {
        let is_usable = |span| alignment.doubtful.touching(span).is_empty();
        let own =
            anchors.iter().filter(|it| it.speaker == speaker && it.start_known && it.end_known && is_usable(it.span));
        Spans::joined(own.flat_map(|anchor| alignment.map.to_rec(anchor.span)), 0)
    });
    hints.iter().any(|spans| !spans.is_empty()).then_some(hints)
}

fn from_side_texts(parts: &CallParts) -> Option<Hints> {
    let hints = Speaker::BOTH.map(|speaker| {
        let own = parts.side_texts.iter().filter(|(track, _)| *track == Track::Speaker(speaker));
        Spans::joined(own.flat_map(|(_, segments)| segments).map(|segment| segment.span), 0)
    });
    hints.iter().any(|spans| !spans.is_empty()).then_some(hints)
}

/// A transcript that names no speaker still shows which of its first lines answer the phone, and those are one party's.
fn from_greetings(parts: &CallParts, phrases: &Phrases) -> Hints {
    let written = parts.call.as_ref().and_then(|call| call.loose_transcript.as_ref()).map(loose::recognised_segments);
    let transcripts = parts.side_texts.iter().map(|(_, segments)| segments).chain(&written);
    let first_lines = transcripts.flat_map(|segments| segments.iter().take(OPENING_LINES));
    let answering = first_lines.filter(|segment| phrases.opening(&segment.text) == Opening::Answers);
    [Spans::joined(answering.map(|segment| segment.span), 0), Spans::default()]
}

/// The hints of the left and of the right. A notice goes with the agent, who may not be the party that spoke first.
fn from_folder(parts: &CallParts, leanings: &Leanings) -> Option<Hints> {
    let is_agent_left = shared_voice::side(leanings, parts.clues.neighbours)? == Side::Left;
    is_agent_left.then(|| [leanings.strangers.clone(), Spans::default()])
}
