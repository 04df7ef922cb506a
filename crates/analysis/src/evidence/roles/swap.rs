//! The call as the other party had it.

use earwitness_model::call::{Call, CallEnd, Party, Timing, ToolCall, TranscriptSource, Utterance};
use earwitness_model::config::Thresholds;
use earwitness_model::source::Track;
use earwitness_model::text::count;

use super::JudgedCall;
use crate::evidence::conversation::Transcripts;
use crate::evidence::gather::end_of;
use crate::evidence::replies::Replies;
use crate::evidence::{Audio, Conversation, Joined, Turn, deliveries};
use crate::wording::Language;

pub fn as_the_other_party_had_it(written: JudgedCall, limits: &Thresholds) -> JudgedCall {
    let JudgedCall { call, roles, audio, side_texts, .. } = written;
    let said = said_words(&call, audio.as_ref(), limits);
    let swapped_track =
        |track| if let Track::Speaker(speaker) = track { Track::Speaker(speaker.other()) } else { track };
    JudgedCall {
        call: with_roles_swapped(call, said),
        roles,
        audio: audio.map(|audio| audio.with_speakers_swapped(limits)),
        side_texts: side_texts.into_iter().map(|(track, segments)| (swapped_track(track), segments)).collect(),
        // Comparing the two recordings shows what became of the writer's audio, which is not judged now.
        carrier_recording: None,
    }
}

/// The words that were played, each where it was found. A log has its writer's only as text that it meant to say.
fn said_words(call: &Call, audio: Option<&Audio>, limits: &Thresholds) -> Vec<Utterance> {
    let mut deliveries = deliveries::logged(call);
    if let Some(audio) = audio {
        deliveries::find_on_recording(&mut deliveries, audio, limits);
    }
    let end = end_of(call, call.last_logged(), &deliveries, audio);
    let joined =
        Joined { call, limits, end, is_still_being_written: false, audio, carrier: None, deliveries: &deliveries };
    let transcripts = Transcripts::placed(joined);
    let replies = Replies::judged(joined, &transcripts);
    let Conversation { turns, .. } = Conversation::of(joined, transcripts, Vec::new(), &replies, Language::default());
    turns.iter().filter(|turn| turn.source == TranscriptSource::Live).filter_map(utterance).collect()
}

/// Only the words carry over. The log's states, replies and tool calls are its writer's, who is now the caller; the
/// raw view still has them.
fn with_roles_swapped(call: Call, said: Vec<Utterance>) -> Call {
    let recognised = call.utterances.into_iter().filter(|line| line.source == TranscriptSource::Recording);
    let flipped = |line: Utterance| Utterance { speaker: line.speaker.other(), ..line };
    let mut notices = call.notices;
    notices.extend(unjudged_tools(&call.tool_calls));
    Call {
        utterances: said.into_iter().chain(recognised).map(flipped).collect(),
        end: call.end.map(|end| CallEnd { by: end.by.map(other_party), ..end }),
        notices,
        session_id: call.session_id,
        flow_id: call.flow_id,
        started_at: call.started_at,
        labels: call.labels,
        recording: call.recording,
        assessments: call.assessments,
        raw: call.raw,
        left_out: call.left_out,
        ..Call::default()
    }
}

/// The notice for a log whose tools turn out to be the caller's.
pub fn unjudged_tools(tool_calls: &[ToolCall]) -> Option<String> {
    (!tool_calls.is_empty()).then(|| {
        format!("The log's tools are the caller's, so {} went unjudged.", count(tool_calls.len(), "tool call"))
    })
}

/// What one party's log says of the other's speech cannot show that audio is missing.
fn utterance(turn: &Turn) -> Option<Utterance> {
    let timing = if turn.timed { Timing::Placed(turn.span) } else { Timing::Ordered(turn.span.start) };
    Some(Utterance { interrupted: turn.interrupted, ..Utterance::live(turn.speaker?, turn.words()?, timing) })
}

fn other_party(party: Party) -> Party {
    match party {
        Party::Agent => Party::Caller,
        Party::Caller => Party::Agent,
        Party::System => Party::System,
    }
}
