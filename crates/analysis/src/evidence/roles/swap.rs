//! The call as the other party had it.

use earwitness_model::call::{Call, CallEnd, Party, Timing, TranscriptSource, Utterance};
use earwitness_model::source::Track;
use earwitness_model::text::count;

use crate::evidence::{CallParts, Correction, Evidence, SideText, Turn};

/// The clock stays as it was found from the log's own side, which has more to align by.
pub fn parts_with_roles_swapped(evidence: Evidence, side_texts: Vec<SideText>) -> CallParts {
    let Evidence { call, audio, conversation, has_log, .. } = evidence;
    let swapped_track =
        |track| if let Track::Speaker(speaker) = track { Track::Speaker(speaker.other()) } else { track };
    CallParts {
        call: has_log.then(|| with_roles_swapped(call, &conversation.turns)),
        side_texts: side_texts.into_iter().map(|(track, segments)| (swapped_track(track), segments)).collect(),
        correction: Correction {
            agent_channel: audio.as_ref().map(|audio| audio.agent_side.other()),
            offsets: audio.as_ref().map(|audio| audio.map().steps().to_vec()),
            swap_roles: Some(true),
        },
        recording: audio.map(|audio| audio.measured),
        // Comparing the two recordings shows what became of the writer's audio, which is not judged now.
        carrier_recording: None,
    }
}

/// Only the words carry over. The log's states, replies and tool calls are its writer's, who is now the caller; the
/// raw view still has them. `lines` are all that was said, with the spans on which it was found.
fn with_roles_swapped(call: Call, lines: &[Turn]) -> Call {
    let live = lines.iter().filter(|line| line.source == TranscriptSource::Live).filter_map(utterance);
    let recognised = call.utterances.into_iter().filter(|line| line.source == TranscriptSource::Recording);
    let flipped = |line: Utterance| Utterance { speaker: line.speaker.other(), ..line };
    let mut notices = call.notices;
    if !call.tool_calls.is_empty() {
        notices.push(format!(
            "The log's tools are the caller's, so {} went unjudged.",
            count(call.tool_calls.len(), "tool call")
        ));
    }
    Call {
        utterances: live.chain(recognised).map(flipped).collect(),
        end: call.end.map(|end| CallEnd { by: end.by.map(other_party), ..end }),
        notices,
        session_id: call.session_id,
        flow_id: call.flow_id,
        started_at: call.started_at,
        labels: call.labels,
        recording: call.recording,
        assessments: call.assessments,
        raw: call.raw,
        skipped_lines: call.skipped_lines,
        ..Call::default()
    }
}

/// What one party's log says of the other's speech cannot show that audio is missing.
fn utterance(line: &Turn) -> Option<Utterance> {
    let timing = if line.timed { Timing::Placed(line.span) } else { Timing::Ordered(line.span.start) };
    Some(Utterance { interrupted: line.interrupted, ..Utterance::live(line.speaker?, line.words()?, timing) })
}

fn other_party(party: Party) -> Party {
    match party {
        Party::Agent => Party::Caller,
        Party::Caller => Party::Agent,
        Party::System => Party::System,
    }
}
