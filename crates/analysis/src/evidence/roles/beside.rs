//! Whether a home-made transcript beside a log shows that a test caller wrote the log.

use std::collections::HashSet;

use earwitness_model::call::{Call, LabelStrength, LooseTranscript, Speaker};
use earwitness_model::text::name_words;

/// Fewer words than this in common could be chance.
const FEWEST_SHARED_WORDS: usize = 5;
/// The words must agree this many times as well one way round as the other.
const CLEAR_RATIO: usize = 3;

/// A platform calls its own bot the agent, even when that bot is a test caller. The owner's transcript knows better:
/// this is whether the party that its labels make the agent is the log's caller.
pub fn is_test_callers_log(log: &Call, transcript: &LooseTranscript) -> bool {
    if transcript.label_strength < LabelStrength::Likely {
        return false;
    }
    let [written_agent, written_caller] = Speaker::BOTH.map(|speaker| {
        vocabulary(transcript.lines.iter().filter(|line| line.speaker == Some(speaker)).map(|line| &line.text))
    });
    let [logged_agent, logged_caller] = Speaker::BOTH.map(|speaker| {
        let generated = log.generations.iter().filter(|_| speaker == Speaker::Agent).filter_map(|it| it.text.as_ref());
        vocabulary(log.utterances.iter().filter(|line| line.speaker == speaker).map(|line| &line.text).chain(generated))
    });
    // A word that both parties use tells nothing.
    let (only_agents, only_callers) = (&written_agent - &written_caller, &written_caller - &written_agent);
    let shared = |own: &HashSet<String>, logged: &HashSet<String>| own.intersection(logged).count();
    let as_logged = shared(&only_agents, &logged_agent) + shared(&only_callers, &logged_caller);
    let reversed = shared(&only_agents, &logged_caller) + shared(&only_callers, &logged_agent);
    reversed >= FEWEST_SHARED_WORDS && reversed > CLEAR_RATIO * as_logged
}

fn vocabulary<'a>(texts: impl Iterator<Item = &'a String>) -> HashSet<String> {
    texts.flat_map(|text| name_words(text)).collect()
}

#[cfg(test)]
mod tests {
    use earwitness_model::call::{CallMs, LooseLine, Timing, Utterance};

    use super::*;

    const LINES: [(Speaker, &str); 2] =
        [(Speaker::Agent, "Bike shop, good morning."), (Speaker::Caller, "My rear brake squeals.")];

    #[test]
    fn only_telling_labels_that_contradict_the_log_make_it_a_test_callers() {
        let log = |role: fn(Speaker) -> Speaker| Call {
            utterances: LINES
                .map(|(speaker, text)| Utterance::live(role(speaker), text, Timing::Ordered(CallMs(0))))
                .into(),
            ..Call::default()
        };
        let line = |(speaker, text): (Speaker, &str)| LooseLine {
            speaker: Some(speaker),
            text: text.into(),
            stamp_ms: None,
            end_ms: None,
        };
        let transcript = |label_strength| LooseTranscript {
            lines: LINES.map(line).into(),
            label_strength,
            ..LooseTranscript::default()
        };
        assert!(is_test_callers_log(&log(Speaker::other), &transcript(LabelStrength::Telling)));
        assert!(!is_test_callers_log(&log(|speaker| speaker), &transcript(LabelStrength::Telling)));
        assert!(!is_test_callers_log(&log(Speaker::other), &transcript(LabelStrength::Conventional)));
    }
}
