//! Whether to suggest judging the other party, on clues too weak to decide by.

use earwitness_model::call::{LabelStrength, Span, Speaker};
use earwitness_model::source::Track;

use super::{JudgedCall, RoleBasis};
use crate::evidence::pace::estimated_span;
use crate::wording::Phrases;

/// A shorter sound at the start of a call may be a "hello?" from either side.
const SHORTEST_GREETING_MS: i64 = 1200;

/// `label_strength` is `None` without a home-made transcript.
pub fn caller_seems_to_answer(
    judged: &JudgedCall,
    has_log: bool,
    label_strength: Option<LabelStrength>,
    phrases: &Phrases,
) -> bool {
    let roles = judged.roles;
    if roles.are_swapped || matches!(roles.channel_basis, RoleBasis::Flag | RoleBasis::Reviewer) {
        return false;
    }
    if let Some(speaker) = who_answers(judged, phrases) {
        return speaker == Speaker::Caller;
    }
    let is_assumed = match label_strength {
        Some(strength) => strength < LabelStrength::Likely,
        None => !has_log && roles.channel_basis == RoleBasis::Default,
    };
    is_assumed && who_greets(judged) == Some(Speaker::Caller)
}

fn who_answers(JudgedCall { call, audio, side_texts, .. }: &JudgedCall, phrases: &Phrases) -> Option<Speaker> {
    let logged = call.utterances.iter().map(|line| (line.speaker, line.text.as_str()));
    let speaker_of = |track: Track| {
        let audio = audio.as_ref().filter(|audio| !audio.is_mixed())?;
        Speaker::BOTH.into_iter().find(|&speaker| track.side(audio.agent_side) == Some(audio.side(speaker)))
    };
    let recognised = side_texts.iter().filter_map(|(track, segments)| Some((speaker_of(*track)?, segments)));
    let recognised =
        recognised.flat_map(|(speaker, segments)| segments.iter().map(move |it| (speaker, it.text.as_str())));
    let lines: Vec<_> = logged.chain(recognised).collect();
    // Most callers use no such phrase, and then a log that has its agent's text need not be read further.
    let callers = lines.iter().copied().filter(|(speaker, _)| *speaker == Speaker::Caller);
    if !call.generations.is_empty() && phrases.who_answers(callers).is_none() {
        return None;
    }
    let generated = call.generations.iter().filter_map(|it| it.text.as_deref());
    let prompts = call.states.iter().filter_map(|state| state.expected_speech.text.as_deref());
    phrases.who_answers(lines.into_iter().chain(generated.chain(prompts).map(|text| (Speaker::Agent, text))))
}

/// Who first speaks at any length: by the channels, or where there are none, by the transcript.
fn who_greets(JudgedCall { call, audio, .. }: &JudgedCall) -> Option<Speaker> {
    let turns: Vec<(Span, Speaker)> = match audio.as_ref().filter(|audio| !audio.is_mixed()) {
        Some(audio) => {
            let of = |speaker| audio.voice(speaker).turns.iter().map(move |&turn| (turn, speaker));
            Speaker::BOTH.into_iter().flat_map(of).collect()
        }
        None => call.utterances.iter().map(|line| (estimated_span(line), line.speaker)).collect(),
    };
    turns.into_iter().filter(|(turn, _)| turn.len_ms() >= SHORTEST_GREETING_MS).min().map(|(_, speaker)| speaker)
}
