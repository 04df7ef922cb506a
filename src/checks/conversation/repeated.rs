//! The same line twice in a row.

use crate::call::{Channel, MatchStatus, SignalKind, Span, Speaker};
use crate::checks::{Basis, Check, Code, Hit, Outcome, Severity, Stage, Subject, needs};
use crate::evidence::{Evidence, Line};
use crate::text::quote;
use crate::wording::{Phrases, words};

pub const CHECK: Check = Check {
    code: Code::RepeatedLine,
    severity: Severity::Warning,
    owner: "dialogue manager",
    stages: &[Stage::Model, Stage::Flow],
    meaning: "The agent said the same line twice in a row.",
    evidence: "Two agent lines with the same words, both heard, with no caller speech, timeout or interruption between them.",
    false_alarms: "A number repeated on purpose, for the caller to write down.",
    fix: "Look for a second generation after one state entry, or an event that is handled twice.",
    run,
};

/// After this long with no answer, saying it again is a re-prompt.
const REPROMPT_MS: i64 = 4000;
const FEWEST_WORDS: usize = 3;

fn run(evidence: &Evidence) -> Outcome {
    needs::that(evidence.lines.iter().any(|line| line.speaker == Speaker::Agent), "a transcript of the agent")?;
    let hit = |pair: &[Line]| {
        let [first, second] = pair else { return None };
        let is_candidate = first.speaker == Speaker::Agent
            && second.speaker == Speaker::Agent
            && first.text.len().abs_diff(second.text.len()) < 8;
        let is_same = || {
            let said = words(&first.text);
            said.len() >= FEWEST_WORDS
                && said == words(&second.text)
                && !evidence.reads_as(&first.text, Phrases::is_acknowledgement)
        };
        (is_candidate && is_same() && !is_excused(evidence, first, second)).then(|| {
            let basis: &[Basis] = if evidence.separate_audio().is_some() {
                &[Basis::Transcript, Basis::Recording]
            } else {
                &[Basis::Transcript]
            };
            let message = format!("The agent said {} twice in a row.", quote(&second.text));
            Hit::new(Span::new(first.span.start, second.span.end), Channel::Agent, basis, message)
                .about(Subject::words(&second.text))
                .in_row(evidence.row_at(second.span.start))
        })
    };
    Ok(evidence.lines.windows(2).filter_map(hit).collect())
}

fn is_excused(evidence: &Evidence, first: &Line, second: &Line) -> bool {
    let between = Span::new(first.span.start, second.span.start + 1);
    let rows = evidence.row_at(between.start)..=evidence.row_at(between.end);
    let mut signals = rows.clone().flat_map(|row| evidence.signals(row));
    let mut routes = rows.flat_map(|row| evidence.routes(row));
    let by_ear = evidence.separate_audio().filter(|_| first.timed && second.timed).is_some_and(|audio| {
        let was_heard = |line: &Line| audio.agent().sound.covered_ms(line.span) * 3 >= line.span.len_ms();
        audio.caller().speech.covered_ms(between) > 0 || !was_heard(first) || !was_heard(second)
    });
    by_ear
        || first.interrupted
        || first.span.overlap_ms(second.span) * 2 > first.span.len_ms()
        || second.span.start - first.span.end >= REPROMPT_MS
        || signals
            .any(|signal| matches!(signal.kind, SignalKind::BargeIn | SignalKind::Dtmf) && between.contains(signal.at))
        || routes.any(|route| {
            matches!(route.match_status, Some(MatchStatus::Timeout | MatchStatus::NoMatch))
                && between.contains(route.at)
        })
}
