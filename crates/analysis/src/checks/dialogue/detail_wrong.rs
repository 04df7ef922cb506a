//! A detail differs between the caller's words, the read-back and what was saved.

use earwitness_model::call::{Channel, Span, Speaker};
use earwitness_model::text::{clock, quote, quote_as_sentence};

use crate::checks::{Basis, Check, Code, Hit, Outcome, Severity, Stage, Subject, needs};
use crate::evidence::Evidence;
use crate::evidence::service::{DetailFault, Quote, WrongDetail};

pub const CHECK: Check = Check {
    code: Code::DetailWrong,
    title: "The agent had a detail wrong",
    severity: Severity::Warning,
    owner: "model",
    stages: &[Stage::Transcription, Stage::Model, Stage::Tool],
    meaning: "A number, a spelled name, an e-mail address, a date, a time or a count differs between the caller's words, \
              the read-back and a write's arguments; or the caller disputed a detail; or a weekday does not fit its date. \
              It is an error when a write saved it, and an info when the agent mended it at once.",
    evidence: "Each value in the words and in the arguments, however it is spoken or written.",
    false_alarms: "The transcript has the value wrong, the two values are different facts, or the caller is mistaken.",
    fix: "Read each value back, pass the confirmed value to the tool unchanged, and check its form in the tool.",
    run,
};

/// Words further apart than this are heard one at a time, from the finding's turns.
const LONGEST_GAP_MS: i64 = 10_000;

fn run(evidence: &Evidence) -> Outcome {
    needs::phrases(evidence, &Speaker::BOTH)?;
    Ok(evidence.service.wrong_details.iter().filter_map(|detail| hit(evidence, detail)).collect())
}

fn hit(evidence: &Evidence, detail: &WrongDetail) -> Option<Hit> {
    let quotes = || detail.read_back.iter().chain(&detail.said);
    let span_of = |quote: &Quote| evidence.conversation.turns[quote.turn].span;
    let (main, other) = (span_of(quotes().next()?), span_of(quotes().next_back()?));
    let both = Span::new(main.start.min(other.start), main.end.max(other.end));
    let span = if both.len_ms() - main.len_ms() - other.len_ms() <= LONGEST_GAP_MS { both } else { main };
    let tool = detail.saved.as_ref().map(|saved| evidence.call.tool_calls[saved.tool_call].name.as_str());
    let basis: &[Basis] = if tool.is_some() { &[Basis::Log, Basis::Transcript] } else { &[Basis::Transcript] };
    // Its identity is a digest, from which a short value could be guessed, so it rests on the turn and not on the value.
    let hit = Hit::new(span, Channel::Both, basis, message(evidence, detail))
        .about(Subject::words(&format!("{} {}", detail.noun, evidence.conversation.turns[quotes().next()?.turn].id)))
        .with_tool(tool)
        .with_severity(severity(detail))
        .shown_by(quotes().map(|quote| quote.turn), evidence);
    // The words reached the model as they are quoted, unless the caller disputes them.
    Some(if matches!(detail.fault, DetailFault::Disputed { .. }) { hit } else { hit.blaming(&[Stage::Model]) })
}

fn severity(detail: &WrongDetail) -> Severity {
    match detail.fault {
        DetailFault::Saved | DetailFault::SavedAsSpoken => Severity::Error,
        // A caller who agreed to the read-back may have been heard better by the model than by the transcript.
        DetailFault::ReadBack { is_confirmed: false, .. } if detail.saved.is_some() => Severity::Error,
        DetailFault::ReadBack { is_mended: true, .. } | DetailFault::Disputed { is_mended: true } => Severity::Info,
        _ => Severity::Warning,
    }
}

fn message(evidence: &Evidence, detail: &WrongDetail) -> String {
    let words = |quoted: &Option<Quote>| quoted.as_ref().map(|it| quote(&it.words)).unwrap_or_default();
    let told = |who: &str, quoted: &Option<Quote>| {
        let at = clock(evidence.conversation.turns[quoted.as_ref()?.turn].span.start);
        Some(format!("{who} {} at {at}", words(quoted)))
    };
    let saved = detail.saved.as_ref().map(|saved| {
        let tool = &evidence.call.tool_calls[saved.tool_call].name;
        format!("{tool} was given {} as {}", quote(&saved.value), saved.argument)
    });
    let places = [told("the caller said", &detail.said), told("the agent said", &detail.read_back), saved];
    let places = places.into_iter().flatten().collect::<Vec<_>>().join("; ");
    let mended = |is_mended| if is_mended { " It was then put right." } else { "" };
    match detail.fault {
        DetailFault::Saved => format!("The {} that was saved is not the one that was said: {places}.", detail.noun),
        DetailFault::SavedAsSpoken => format!("The {} was saved as spoken words: {places}.", detail.noun),
        DetailFault::ReadBack { is_mended, .. } => {
            format!("The {} was read back wrong: {places}.{}", detail.noun, mended(is_mended))
        }
        DetailFault::Disputed { is_mended } => {
            format!(
                "The agent said {}, and the caller answered {}{}",
                words(&detail.read_back),
                detail.said.as_ref().map(|it| quote_as_sentence(&it.words)).unwrap_or_default(),
                mended(is_mended)
            )
        }
        DetailFault::Weekday(actual) => {
            format!("The agent said {}, but that date is a {actual:?}.", words(&detail.read_back))
        }
    }
}
