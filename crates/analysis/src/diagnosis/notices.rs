//! What the reader of a diagnosis should know of how the call was read.

use earwitness_model::call::{Call, SignalKind, TranscriptSource};
use earwitness_model::source::Source;
use earwitness_model::text::{clock, duration, quote};

use crate::evidence::Evidence;
use crate::evidence::carrier::Carrier;

const LISTED_ERRORS: usize = 5;

pub fn of(source: &Source, evidence: &Evidence) -> Vec<String> {
    let mut notices = super::left_out::notices(source, evidence);
    notices.extend(evidence.call.notices.iter().cloned());
    match &evidence.audio {
        Some(audio) => notices.extend(audio.recording.notices.iter().cloned()),
        None => notices.extend(no_recording(&evidence.call)),
    }
    let round_trip_ms = evidence.carrier.as_ref().and_then(Carrier::round_trip_ms);
    notices.extend(
        round_trip_ms.map(|ms| format!("Audio takes {} from the server to the carrier and back.", duration(ms))),
    );
    if evidence.call.logs_its_end && evidence.call.end.is_none() && !evidence.is_still_being_written {
        notices.push("The log has no call_end, so the call may have gone on.".into());
    }
    notices.extend(whose_call(evidence));
    notices.extend(logged_errors(&evidence.call));
    if evidence.conversation.said().any(|line| line.source == TranscriptSource::Recording) {
        notices.push("Some words are a machine's transcript of the recording; they are not verified by ear.".into());
    }
    notices
}

fn whose_call(evidence: &Evidence) -> Option<String> {
    if evidence.roles.are_swapped {
        return Some(
            "The roles are swapped: the party that the files have as the caller is judged as the agent.".into(),
        );
    }
    let notice = "The party taken for the caller seems to be the one that answers the phone. To judge them instead, use --swap-roles.";
    evidence.roles.caller_seems_to_answer.then(|| notice.to_owned())
}

fn no_recording(call: &Call) -> Option<String> {
    if call.states.iter().any(|state| state.totals.is_some()) {
        return Some("This timeline has no recording beside it, so it is judged on the figures it holds.".into());
    }
    let declared =
        call.recording.paths.first().map(|path| format!("The recording, {}, was not found.", path.display()));
    call.recording.how_to_get.clone().or(declared)
}

fn logged_errors(call: &Call) -> impl Iterator<Item = String> {
    let errors = call.signals.iter().filter(|signal| signal.kind == SignalKind::Error).take(LISTED_ERRORS);
    errors.map(|error| format!("The log has an error at {}: {}", clock(error.at), quote(error.reason())))
}
