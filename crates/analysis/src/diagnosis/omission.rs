//! What was not checked in a call, as a few things that a person would ask about, each with how to get it checked.

use std::collections::BTreeSet;

use earwitness_model::text::uncapitalised;

use super::NotChecked;
use crate::checks::{self, needs};
use crate::evidence::SPEAKERS_TOLD_APART;

const RECORDER_LOGS_IT: &str = "The log lacks the events for that, which the Python recorder writes.";
const TRANSCRIBE: &str = "There is no transcript of it. `earwitness transcribe` makes one.";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Omission {
    /// Its place in [`KINDS`], so that the widest omission sorts first.
    rank: usize,
    /// Worded to follow "not checked:".
    pub what: String,
    /// What is missing and how to get it, in whole sentences.
    pub remedy: String,
}

struct Kind {
    needs: &'static [&'static str],
    what: &'static str,
    remedy: &'static str,
}

/// These needs go on with a language, a time or another way out.
const OPENINGS: [&str; 3] = [needs::PHRASE_LIST, needs::CLAIM_EVIDENCE, SPEAKERS_TOLD_APART];

/// A call that lacks one of these cannot have the fault either: it has no named states, or no log to be shifted from.
const BESIDE_THE_POINT: [&str; 5] =
    [needs::PROMPT_STATES, needs::AUDIO_POLICY, needs::LOG, needs::TIMED_SPEECH, needs::LONG_REPLY];

const KINDS: [Kind; 17] = [
    Kind {
        needs: &[needs::ENDED],
        what: "the rest of the call",
        remedy: "It is still going. Look again when it has ended.",
    },
    Kind {
        needs: &[needs::RECORDING],
        what: "how the call sounded",
        remedy: "There is no recording. Put it beside the log, under the same name.",
    },
    Kind { needs: &[needs::AGENTS_WORDS], what: "what the agent said", remedy: TRANSCRIBE },
    Kind { needs: &[needs::CALLERS_WORDS], what: "what the caller said", remedy: TRANSCRIBE },
    Kind { needs: &[needs::LANGUAGE], what: "what the words mean", remedy: "Name their language with --language." },
    Kind {
        needs: &[needs::PHRASE_LIST],
        what: "what the words mean",
        remedy: "Their language has no phrase list. `earwitness judge` reads any language.",
    },
    Kind {
        needs: &[SPEAKERS_TOLD_APART],
        what: "who spoke when",
        remedy: "The voices could not be told apart. Record each speaker on a channel of their own.",
    },
    Kind {
        needs: &[needs::TOOL_LOG],
        what: "what the tools did",
        remedy: "No tool is logged. The Python recorder logs them, as most platforms' exports do.",
    },
    Kind {
        needs: &[needs::OUTCOME],
        what: "whether the request was met",
        remedy: "Neither the words nor the log show it. `earwitness judge` can often tell.",
    },
    Kind {
        needs: &[needs::CLAIM_EVIDENCE],
        what: "whether a claim was true",
        remedy: "The log does not settle it. `earwitness report --full` says which claim.",
    },
    Kind {
        needs: &[needs::CHANNELS],
        what: "interruptions and echo",
        remedy: "A mono mix hides them. Record each speaker on a channel of their own.",
    },
    Kind {
        needs: &[needs::GENERATED_TEXT, needs::AUDIO_LENGTH, needs::TIMED_REPLIES],
        what: "lost replies",
        remedy: RECORDER_LOGS_IT,
    },
    Kind { needs: &[needs::LIVE_TRANSCRIPT, needs::HEARING_TIMES], what: "unheard callers", remedy: RECORDER_LOGS_IT },
    Kind { needs: &[needs::BARGE_INS], what: "false interruptions", remedy: RECORDER_LOGS_IT },
    Kind { needs: &[needs::ENDING], what: "who hung up", remedy: RECORDER_LOGS_IT },
    Kind { needs: &[needs::DECLARED_TOOLS], what: "which tools the agent had", remedy: RECORDER_LOGS_IT },
    Kind {
        needs: &[needs::MODEL_ANSWER],
        what: "made-up facts and unsafe replies",
        remedy: "`earwitness judge` asks a language model.",
    },
];

impl Omission {
    /// Each once, the widest first.
    pub fn all(not_checked: &[NotChecked]) -> Vec<Self> {
        not_checked.iter().filter_map(Self::of).collect::<BTreeSet<_>>().into_iter().collect()
    }

    fn of(entry: &NotChecked) -> Option<Self> {
        let missing = entry.missing.as_str();
        if let Some(id) = &entry.rule {
            return Some(Self { rank: 0, what: format!("the rule {id}"), remedy: format!("It needs {missing}.") });
        }
        if BESIDE_THE_POINT.contains(&missing) {
            return None;
        }
        let need = OPENINGS.into_iter().find(|opening| missing.starts_with(opening)).unwrap_or(missing);
        Some(match KINDS.iter().enumerate().find(|(_, kind)| kind.needs.contains(&need)) {
            Some((rank, kind)) => Self { rank, what: kind.what.to_owned(), remedy: kind.remedy.to_owned() },
            None => Self {
                rank: KINDS.len(),
                what: format!("whether {}", uncapitalised(checks::of(entry.code).title)),
                remedy: format!("That needs {missing}."),
            },
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::Code;

    fn whats(lacks: &[(Code, &str)]) -> Vec<String> {
        let entries: Vec<_> = lacks.iter().map(|&(code, missing)| NotChecked::new(code, missing)).collect();
        Omission::all(&entries).into_iter().map(|omission| omission.what).collect()
    }

    #[test]
    fn checks_that_lack_one_thing_are_one_omission_and_the_widest_is_first() {
        let lacks = [
            (Code::NoOpWrite, needs::TOOL_LOG),
            (Code::DuplicateWrite, needs::TOOL_LOG),
            (Code::RepeatedLine, "a transcript of the agent"),
            (Code::AskedAgain, "a transcript of the caller"),
        ];
        assert_eq!(whats(&lacks), ["what the agent said", "what the caller said", "what the tools did"]);
    }

    #[test]
    fn a_fault_that_the_call_cannot_have_is_not_mentioned() {
        assert!(whats(&[(Code::BrokenAudioContract, needs::AUDIO_POLICY)]).is_empty());
    }

    #[test]
    fn a_rare_need_is_named_by_its_check() {
        let lacks = [(Code::DeadAir, "one clock")];
        assert_eq!(whats(&lacks), ["whether the caller waited in silence"]);
    }
}
