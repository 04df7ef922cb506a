//! Was the prompt heard? The evidence gives each silent state one cause; these put it into words.

mod after_exit;
mod broken_contract;
mod caller_spoke;
mod locked_choice;
mod no_audio;
mod not_sent;
mod sent_but_silent;

use earwitness_model::call::Channel;
use earwitness_model::text::duration;

use super::{Basis, Check, Hit, Missing, Outcome, Subject, needs};
use crate::evidence::{Audibility, Cause, Evidence, Row};

pub const ALL: &[Check] = &[
    broken_contract::CHECK,
    after_exit::CHECK,
    not_sent::CHECK,
    sent_but_silent::CHECK,
    no_audio::CHECK,
    caller_spoke::CHECK,
    locked_choice::CHECK,
];

fn with_cause(evidence: &Evidence, cause: Cause) -> impl Iterator<Item = (usize, &Row)> {
    evidence.rows.iter().enumerate().filter(move |(_, row)| row.prompt.cause == Some(cause))
}

/// A silent row is one finding, whatever it lost. In any other row, each lost reply is a finding of its own.
fn is_reported_apart(evidence: &Evidence, row: usize) -> bool {
    !evidence.rows[row].prompt.is_missing()
}

/// A hit on a whole row: `cause`, then what the recording shows of it.
fn silent_row(evidence: &Evidence, index: usize, cause: &str) -> Hit {
    let row = &evidence.rows[index];
    let is_proved_by_log = match row.prompt.cause {
        Some(Cause::NotSent | Cause::NothingProduced) => evidence.joined().logs_sending(),
        cause => cause == Some(Cause::BrokenContract),
    };
    let (basis, proof): (&[Basis], _) = match (row.prompt.audibility, &evidence.audio) {
        // The log's proof is not made any weaker by voices that may have been told wrongly.
        (Audibility::Silent, Some(audio)) if !(is_proved_by_log && audio.rests_on_voices(row.span)) => (
            &[Basis::Log, Basis::Recording],
            format!(
                "Nothing of it is on the recording in those {}. {}",
                duration(row.span.len_ms()),
                evidence.silence_proves()
            ),
        ),
        (Audibility::Silent, None) => (&[Basis::Log], "The timeline's figures show no agent audio in it.".to_owned()),
        _ => (&[Basis::Log], "This rests on the log alone.".to_owned()),
    };
    let message = format!("{cause} {proof}").trim_end().to_owned();
    Hit::new(row.span, Channel::Agent, basis, message).about(Subject::row(row)).in_row(index)
}

/// With no hits, the check has passed only if every prompt could be judged, by ear or else by the log.
fn judged(evidence: &Evidence, hits: Vec<Hit>, log_suffices: bool) -> Outcome {
    let owed = || evidence.rows.iter().filter(|row| row.owes_audio());
    if hits.is_empty() {
        needs::that(owed().next().is_some(), needs::TIMED_REPLIES)?;
        if !log_suffices && owed().any(|row| row.prompt.audibility == Audibility::Unknown) {
            needs::speakers(evidence)?;
            return Err(Missing::new(
                "a recording that covers all that the agent should say and lines up with the log",
            ));
        }
    }
    Ok(hits)
}

fn has_prompt_states(evidence: &Evidence) -> Result<(), Missing> {
    needs::that(evidence.call.states.iter().any(|state| state.expected_speech.owes_prompt()), needs::PROMPT_STATES)
}
