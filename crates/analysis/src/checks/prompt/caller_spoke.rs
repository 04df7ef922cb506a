//! A caller who speaks into a silent prompt.

use earwitness_model::call::{Channel, Span, Speaker};
use earwitness_model::text::{duration, quote};

use crate::checks::{Basis, Check, Code, Hit, Outcome, Severity, Stage, needs};
use crate::evidence::{Audibility, Evidence, Row};

pub const CHECK: Check = Check {
    code: Code::CallerSpokeDuringSilence,
    title: "The caller spoke into the silence",
    severity: Severity::Warning,
    owner: "flow and playback",
    stages: &[Stage::Flow],
    meaning: "The caller spoke in a state in which the agent should have and did not, usually to ask whether anyone was there.",
    evidence: "Caller speech that begins inside a silent state.",
    false_alarms: "Someone else talking in the caller's room.",
    fix: "Mend the silent state; this follows from it.",
    run,
};

fn run(evidence: &Evidence) -> Outcome {
    if evidence.audio.is_some() || evidence.rows[0].state.totals.is_none() {
        needs::speakers(evidence)?;
    }
    let hit = |(index, row): (usize, &Row)| {
        let (span, spoken_ms, basis): (_, _, &[Basis]) = match evidence.audio_by_speaker() {
            Some(audio) => {
                let window = row.turn.as_ref().map_or(row.span, |turn| turn.span);
                // The end of what they were saying before is not speech into this silence.
                let from = audio.caller().turns.next_from(window.start)?.start;
                let span = audio.caller().speech.extent(Span::new(from, window.end))?;
                (span, audio.caller().speech.covered_ms(span), &[Basis::Recording])
            }
            None => (row.span, evidence.active_ms(index, Speaker::Caller)?, &[Basis::Log]),
        };
        let words = evidence
            .conversation
            .words_in(Speaker::Caller, span)
            .map_or(".".to_owned(), |words| format!(": {}", quote(&words)));
        let message = format!("The caller spoke for {} while the agent was silent{words}", duration(spoken_ms));
        (spoken_ms >= evidence.min_speech_ms()).then(|| Hit::new(span, Channel::Caller, basis, message).in_row(index))
    };
    let silent = evidence.rows.iter().enumerate().filter(|(_, row)| row.prompt.audibility == Audibility::Silent);
    super::judged(evidence, silent.filter_map(hit).collect(), false)
}
