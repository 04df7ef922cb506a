//! An agent that leaves the language of the call on its own.

use earwitness_model::call::{Channel, SignalKind, Span, Speaker};
use earwitness_model::text::quote;

use crate::checks::{Basis, Check, Code, Hit, Outcome, Severity, Stage, Subject, needs};
use crate::evidence::{Evidence, Turn};
use crate::wording::Tongue;

pub const CHECK: Check = Check {
    code: Code::WrongLanguage,
    title: "The agent changed language",
    severity: Severity::Warning,
    owner: "model/prompt",
    stages: &[Stage::Model],
    meaning: "The agent changed language, though the caller had neither used the new one nor asked for it.",
    evidence: "A reply of seven words or more, names and numbers aside, that is clearly in another language than the agent's words before it and the caller's last.",
    false_alarms: "A transcript that the recogniser translated; a request for the language that does not name it.",
    fix: "Name the language in the prompt, and keep tool results and examples in other languages from leading the model.",
    run,
};

fn run(evidence: &Evidence) -> Outcome {
    Speaker::BOTH.into_iter().try_for_each(|speaker| needs::transcript_of(evidence, speaker))?;
    let conversation = &evidence.conversation;
    let agents = conversation.said_by(Speaker::Agent);
    let told: Vec<(&Turn, Tongue)> = agents.filter_map(|turn| Some((turn, tongue_of(turn, evidence)?))).collect();
    needs::that(!told.is_empty(), needs::LONG_REPLY)?;
    let (mut hits, mut used) = (Vec::new(), Vec::new());
    for pair in told.windows(2) {
        let ((before, old), (turn, new)) = (pair[0], pair[1]);
        used.push(old);
        // Going back mends the fault, and a language that was already used is one of the call's.
        let is_change = !used.contains(&new) && Tongue::is_shown_by(&turn.text);
        if is_change && caller_kept_to(old, turn, evidence) && !was_invited(new, [before, turn], evidence) {
            let message = format!(
                "The caller spoke {} and asked for no other language, yet the agent went on in {}: {}.",
                old.name(),
                new.name(),
                quote(&turn.text)
            );
            let hit = Hit::new(turn.span, Channel::Agent, &[Basis::Transcript], message);
            hits.push(hit.about(Subject::words(&turn.text)));
        }
    }
    Ok(hits)
}

fn tongue_of(turn: &Turn, evidence: &Evidence) -> Option<Tongue> {
    Tongue::of(&turn.text, evidence.conversation.phrases())
}

fn callers_lines_before<'a>(turn: &Turn, evidence: &'a Evidence) -> impl Iterator<Item = &'a Turn> {
    evidence.conversation.said_before(turn.span.start).filter(|line| line.is_by(Speaker::Caller))
}

/// A last line whose language cannot be told may have been in the new one.
fn caller_kept_to(old: Tongue, turn: &Turn, evidence: &Evidence) -> bool {
    callers_lines_before(turn, evidence).next().is_some_and(|last| tongue_of(last, evidence) == Some(old))
}

/// The caller used or named the language, the agent offered it, or a key may have chosen it from a menu.
fn was_invited(new: Tongue, [before, turn]: [&Turn; 2], evidence: &Evidence) -> bool {
    let invites = |line: &Turn| new.is_named_in(&line.text) || tongue_of(line, evidence) == Some(new);
    let since = evidence.call.signals_in(Span::new(before.span.start, turn.span.start));
    callers_lines_before(turn, evidence).any(invites)
        || [before, turn].iter().any(|line| new.is_named_in(&line.text))
        || since.iter().any(|signal| signal.kind == SignalKind::Dtmf)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::script::Script;

    const GERMAN: &str = "Das tut mir leid, wir können uns das gern morgen früh ansehen, wenn es Ihnen recht ist.";
    const SPANISH: &str = "Lo siento mucho, podemos revisar la bicicleta mañana por la mañana si le parece bien.";

    /// The second at which each finding begins, when `steps` follow an English greeting.
    fn found(steps: &str) -> Vec<i64> {
        let hits = Script::new("en", "", &format!("Cycle workshop, how can I help? / {steps}")).hits_of(&[CHECK]);
        hits.iter().map(|(_, hit)| hit.span.start.0 / 1000).collect()
    }

    #[test]
    fn a_change_is_one_finding_however_long_it_lasts_and_going_back_is_none() {
        for other in [GERMAN, SPANISH] {
            let steps =
                format!("C: I need a repair. / {other} / C: What was that? / {other} / C: Sorry? / How can I help?");
            assert_eq!(found(&steps), [2], "{other}");
        }
    }

    #[test]
    fn a_language_that_the_caller_chose_is_no_fault() {
        for choice in [
            "C: Could you say that in Spanish?",
            "C: Hola, buenos días.",
            "C: Quisiera saber si pueden arreglar los frenos de mi bicicleta esta semana. / Okay. / C: Thank you.",
            "C: I do not understand. / Would you like me to go on in Spanish? / C: Yes please.",
        ] {
            assert_eq!(found(&format!("{choice} / {SPANISH}")), [0; 0], "{choice}");
        }
    }

    #[test]
    fn a_menu_a_name_and_a_stray_word_are_no_change() {
        for line in [
            "Si desea que le atendamos en español, por favor marque el número dos ahora.",
            "Rue de la Croix des Petits Champs, Saint Germain en Laye, Les Yvelines.",
            "Muchas gracias, hasta luego.",
        ] {
            assert_eq!(found(&format!("C: I need a repair. / {line}")), [0; 0], "{line}");
        }
    }
}
