//! An agent that talks before anyone has picked up, or holds a conversation with a mailbox.

use earwitness_model::call::{CallMs, Channel, Span, Speaker};
use earwitness_model::text::{clock, duration, quote};

use crate::checks::{Basis, Check, Code, Hit, Missing, Outcome, Severity, Stage, needs};
use crate::evidence::{Evidence, Turn};
use crate::wording::{Act, has_words};

pub const CHECK: Check = Check {
    code: Code::SpokeToNobody,
    title: "The agent spoke to nobody",
    severity: Severity::Warning,
    owner: "call flow",
    stages: &[Stage::Flow],
    meaning: "The agent spoke while the line was still ringing, or asked a mailbox a question and waited for the answer. A message left after the tone is no fault.",
    evidence: "Agent speech before the last ring, with no voice yet on the other channel. Or a mailbox's greeting as the other side's only words, and then a question, a wait and more from the agent.",
    false_alarms: "A person who speaks like a mailbox and then says nothing more.",
    fix: "Wait for the call to be answered before greeting, and detect answering machines.",
    run,
};

/// One whole ring lasts at least this long in any country. A single short tone may be anything.
const LEAST_RINGING_MS: i64 = 700;
/// Less speech than this is a word that the callee can do without.
const LEAST_UNHEARD_MS: i64 = 700;
/// A person may use one of a mailbox's phrases. A second, or the beep, shows the machine.
const FEWEST_SIGNS: usize = 2;
/// A recorded greeting is over within this long. Words that go on for longer are a conversation.
const LONGEST_GREETING_MS: i64 = 30_000;
/// The beep comes within this long of the greeting's last word.
const BEEP_WITHIN_MS: i64 = 4000;
/// A shorter pause after a question lies inside a message: "Could you call us back? Thank you."
const WAITS_FOR_ANSWER_MS: i64 = 2500;

/// Finding nothing is a pass only when both were looked for.
fn run(evidence: &Evidence) -> Outcome {
    let outcomes = [to_ringing_line(evidence), to_mailbox(evidence)];
    let hits: Vec<Hit> = outcomes.iter().flatten().flatten().cloned().collect();
    match outcomes.into_iter().find_map(Result::err) {
        Some(missing) if hits.is_empty() => Err(missing),
        _ => Ok(hits),
    }
}

fn to_ringing_line(evidence: &Evidence) -> Result<Option<Hit>, Missing> {
    let audio = needs::speakers(evidence)?;
    let rings = audio.map().spans_to_call(&audio.caller().activity.tones.rings);
    let first_word = audio.caller().speech.first().map_or(evidence.end, |speech| speech.start);
    let Some(ringing) = rings.extent(Span::new(CallMs(0), first_word)) else { return Ok(None) };
    let unanswered = Span::new(CallMs(0), ringing.end);
    let is_fault =
        rings.covered_ms(unanswered) >= LEAST_RINGING_MS && audio.agent().turns.covered_ms(ringing) >= LEAST_UNHEARD_MS;
    let hit = |spoken: Span| {
        let message = format!(
            "The line rang until {}, so nobody heard the {} that the agent spoke before then{}",
            clock(unanswered.end),
            duration(audio.agent().turns.covered_ms(unanswered)),
            super::quoting(evidence, Speaker::Agent, spoken)
        );
        let fix = "Hold the greeting until the carrier says that the call was answered, or the callee speaks.";
        let hit = Hit::new(Span::new(spoken.start, unanswered.end), Channel::Both, &[Basis::Recording], message);
        Hit { fix: Some(fix.to_owned()), ..hit }
    };
    Ok(audio.agent().turns.extent(unanswered).filter(|_| is_fault).map(hit))
}

fn to_mailbox(evidence: &Evidence) -> Result<Option<Hit>, Missing> {
    let phrases = needs::phrases(evidence, &Speaker::BOTH)?;
    let lines: Vec<&Turn> = evidence.conversation.said_by(Speaker::Caller).filter(|it| has_words(&it.text)).collect();
    let Some((first, last)) = lines.first().zip(lines.last()) else { return Ok(None) };
    let greeting = Span::new(first.span.start, last.span.end);
    if greeting.len_ms() > LONGEST_GREETING_MS {
        return Ok(None);
    }
    let words = lines.iter().map(|line| line.text.as_str()).collect::<Vec<_>>().join(" ");
    if phrases.mailbox_phrases(&words) + usize::from(ends_in_beep(evidence, greeting)) < FEWEST_SIGNS {
        return Ok(None);
    }
    let after: Vec<&Turn> =
        evidence.conversation.said_by(Speaker::Agent).filter(|turn| turn.span.end > greeting.end).collect();
    needs::that(after.iter().all(|turn| turn.timed), "the times of the agent's words")?;
    let hit = |pair: &[&Turn]| {
        let (question, next) = (pair[0], pair[1]);
        let wait = Span::new(question.span.end, next.span.start);
        let was_answered = evidence.audio_by_speaker().is_some_and(|audio| audio.caller().speech.covered_ms(wait) > 0);
        (question.does(Act::Question) && wait.len_ms() >= WAITS_FOR_ANSWER_MS && !was_answered).then(|| {
            let message = format!(
                "A mailbox answered with {}, yet the agent asked {}, waited {} for an answer, and spoke again.",
                quote(&words),
                quote(&question.text),
                duration(wait.len_ms())
            );
            let fix = "Detect answering machines, and then leave a message after the tone or hang up.";
            let hit = Hit::new(Span::new(greeting.start, next.span.end), Channel::Both, &[Basis::Transcript], message);
            Hit { fix: Some(fix.to_owned()), ..hit }
        })
    };
    Ok(after.windows(2).find_map(hit))
}

fn ends_in_beep(evidence: &Evidence, greeting: Span) -> bool {
    evidence.audio_by_speaker().is_some_and(|audio| {
        let beeps = audio.map().spans_to_call(&audio.caller().activity.tones.beeps);
        beeps.covered_ms(Span::new(greeting.end, greeting.end + BEEP_WITHIN_MS)) > 0
    })
}
