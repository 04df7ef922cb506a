//! A reply of which only the start is heard.

use crate::call::{Channel, Party, Span};
use crate::checks::{Basis, Check, Code, Hit, Outcome, Severity, Stage, needs};
use crate::evidence::Evidence;
use crate::evidence::deliveries::{Delivery, LONGEST_TRAVEL_MS, Origin};
use crate::text::duration;

pub const CHECK: Check = Check {
    code: Code::ReplyCutOff,
    severity: Severity::Warning,
    owner: "playback/call control",
    stages: &[Stage::Tts, Stage::Pipeline, Stage::Transport, Stage::Carrier],
    meaning: "Far less was heard than was pushed, with no barge-in. Hanging up on its own goodbye is one case.",
    evidence: "The length of the pushed audio or timed turn against the agent speech on the recording.",
    false_alarms: "A clip that ends in long silent padding.",
    fix: "Wait for playback to finish before ending the turn or the call.",
    run,
};

/// Less than this missing is a clip's padding.
const LEAST_LOST_MS: i64 = 900;

fn run(evidence: &Evidence) -> Outcome {
    let audio = needs::channels(evidence)?;
    needs::that(
        evidence.deliveries.iter().any(|delivery| delivery.start_known && delivery.end_known),
        "a log of how long the agent's audio was",
    )?;
    needs::lined_up(evidence, audio)?;
    let hit = |delivery: &Delivery| {
        let heard =
            delivery.recorded.filter(|_| delivery.start_known && delivery.end_known && delivery.stopped.is_none())?;
        let (sent_ms, lost_ms) = (delivery.span.len_ms(), delivery.span.len_ms() - heard.len_ms());
        let is_short = heard.len_ms() * 100 < sent_ms * i64::from(evidence.limits.cut_off_percent)
            && lost_ms.min(delivery.span.end - heard.end) >= LEAST_LOST_MS + delivery.slack_ms;
        let at_hang_up = evidence.end - heard.end <= LONGEST_TRAVEL_MS;
        let caller_cut_in = audio.caller().turns.covered_ms(Span::new(heard.end - 1000, heard.end + 200)) > 0;
        let goes_on = audio.agent().sound.covered_ms(Span::new(heard.end, heard.end + 300)) > 0;
        let is_excused = if at_hang_up {
            evidence.call.ended_by() == Some(Party::Caller)
        } else {
            caller_cut_in || goes_on || !evidence.is_recorded(Span::new(heard.end, heard.end + LEAST_LOST_MS))
        };
        let was_recorded =
            evidence.is_recorded(Span::new(delivery.span.start, heard.end)) && !audio.is_doubtful(delivery.span);
        let logged = if matches!(delivery.origin, Origin::Pushed { .. }) { "pushed" } else { "logged as spoken" };
        let ending = if at_hang_up { "the call was ended from the agent's side" } else { "it stops, with no barge-in" };
        let message = format!(
            "{} of the {} {logged} is on the recording; then {ending}.",
            duration(heard.len_ms()),
            duration(sent_ms)
        );
        let span = Span::new(heard.start.max(heard.end - 3000), (heard.end + 1000).min(evidence.end.max(heard.end)));
        let is_in_doubt = at_hang_up && evidence.call.ended_by().is_none();
        (is_short && was_recorded && !is_excused)
            .then(|| (!is_in_doubt).then(|| Hit::new(span, Channel::Agent, &[Basis::Log, Basis::Recording], message)))
    };
    let short: Vec<Option<Hit>> = evidence.deliveries.iter().filter_map(hit).collect();
    needs::that(
        short.is_empty() || short.iter().any(Option::is_some),
        "a log of who ended the call, which ends in the middle of a reply",
    )?;
    Ok(short.into_iter().flatten().collect())
}
