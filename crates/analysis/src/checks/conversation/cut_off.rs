//! A reply of which a part is missing.

use earwitness_model::call::{Channel, Party, Span};
use earwitness_model::text::{duration, quote};

use crate::checks::{Basis, Check, Code, Hit, Outcome, Severity, Stage, Subject, blame, needs, with_further};
use crate::evidence::Evidence;
use crate::evidence::carrier::CarrierLoss;
use crate::evidence::replies::{Edge, Fate, Reply, Shortfall};

pub const CHECK: Check = Check {
    code: Code::ReplyCutOff,
    title: "A reply was cut off",
    severity: Severity::Warning,
    owner: "playback/call control",
    stages: &[Stage::Tts, Stage::Pipeline, Stage::Transport, Stage::Carrier],
    meaning: "Far less was heard than was pushed, or its first or last 700 ms are missing, with no barge-in. Hanging up on its own goodbye is one case.",
    evidence: "The length of the pushed audio or timed turn against the agent speech on the recording.",
    false_alarms: "A clip that begins or ends with long silent padding.",
    fix: "Wait for playback to finish before ending the turn or the call, and for the line to open before starting.",
    run,
};

/// The window has up to this much of the voice, and that much of the silence after it.
const WINDOW_MS: (i64, i64) = (3000, 1000);
/// Enough of the voice before a loss at the carrier to know what was being said.
const LEAD_IN_MS: i64 = 1500;
/// Enough after a short reply to hear that nothing more came.
const AFTER_MS: i64 = 500;

fn run(evidence: &Evidence) -> Outcome {
    let losses = evidence.carrier.iter().flat_map(|carrier| &carrier.losses);
    let at_carrier = losses.filter(|loss| !loss.is_whole && !loss.was_cleared).map(|loss| at_carrier(loss, evidence));
    let before_sending =
        evidence.replies_by_row().filter_map(|(row, it)| Some(before_sending(it, evidence)?.in_row(row)));
    with_further(on_recording(evidence), at_carrier.chain(before_sending).collect())
}

fn on_recording(evidence: &Evidence) -> Outcome {
    let audio = needs::speakers(evidence)?;
    needs::that(
        evidence.deliveries.iter().any(|delivery| delivery.start_known && delivery.end_known),
        needs::AUDIO_LENGTH,
    )?;
    needs::lined_up(evidence, audio)?;
    let (mut hits, mut is_hang_up_unlogged) = (Vec::new(), false);
    for part in evidence.replies.iter().flat_map(|reply| &reply.parts) {
        let Fate::Shortened(shortfall) = part.fate else { continue };
        is_hang_up_unlogged |= shortfall.edge == Edge::EndAtHangUp(None);
        hits.extend(hit(shortfall, evidence.deliveries[part.delivery].is_pushed(), evidence));
    }
    // Replies that were queued together share their audio.
    hits.dedup();
    needs::that(
        !hits.is_empty() || !is_hang_up_unlogged,
        "a log of who ended the call, which ends in the middle of a reply",
    )?;
    Ok(hits)
}

/// `None` when the caller is, or may be, the reason.
fn hit(Shortfall { edge, sent, recorded }: Shortfall, is_pushed: bool, evidence: &Evidence) -> Option<Hit> {
    let Span { start, end } = recorded;
    let around_stop = Span::new(start.max(end - WINDOW_MS.0), (end + WINDOW_MS.1).min(evidence.end.max(end)));
    let (span, what) = match edge {
        Edge::EndAtCaller | Edge::EndAtHangUp(None | Some(Party::Caller)) => return None,
        Edge::Start => (Span::new(sent.start, end.min(start + WINDOW_MS.0)), "its start is missing"),
        Edge::End => (around_stop, "then it stops, with no barge-in"),
        Edge::EndAtHangUp(_) => (around_stop, "then the call was ended from the agent's side"),
    };
    let message = format!(
        "{} of the {} {} is on the recording; {what}.",
        duration(recorded.len_ms()),
        duration(sent.len_ms()),
        if is_pushed { "pushed" } else { "logged as spoken" }
    );
    Some(Hit::new(span, Channel::Agent, &[Basis::Log, Basis::Recording], message))
}

fn at_carrier(loss: &CarrierLoss, evidence: &Evidence) -> Hit {
    let message = format!(
        "{} of a reply that is on the server's recording is missing from the carrier's.",
        duration(loss.span.len_ms())
    );
    blame::lost_at_carrier(loss.span.padded(LEAD_IN_MS, 0), message, evidence)
}

/// With an error in the log, the rest is known never to have been sent, which is another finding.
fn before_sending(reply: &Reply, evidence: &Evidence) -> Option<Hit> {
    let (short, text) = (reply.short_audio.as_ref().filter(|it| it.error.is_none())?, reply.text.as_deref()?);
    let (sent, needed, words) = (duration(short.sent_ms), duration(short.needed_ms), quote(text));
    let message = match short.stage {
        Stage::Tts => {
            format!("Synthesis returned {sent} for {words}, which this voice would take about {needed} to say.")
        }
        _ => format!("Synthesis returned {needed} for {words}, and only {sent} of that was sent."),
    };
    let hit = Hit::new(reply.span.padded(0, AFTER_MS), Channel::Agent, &[Basis::Log], message);
    Some(blame::among(hit.about(Subject::words(text)), &[short.stage], evidence))
}
