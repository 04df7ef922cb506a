//! The turns of a speaker of whom the log has no words, from the recording.

use earwitness_model::call::{CallMs, Span, Spans, Speaker};

use super::turn::Turn;
use crate::evidence::Audio;

/// With no transcript, one speaker's speech is one turn across pauses up to this long.
const SAME_TURN_MS: i64 = 2000;
/// On a mix a longer pause may be a change of speaker.
const SAME_TURN_ON_MIX_MS: i64 = 700;
/// A recogniser's times are this loose.
const RECOGNISER_SLACK_MS: i64 = 300;

/// Their measured turns, with what was recognised in each. Without a channel of their own, the recognised lines.
pub fn turns_of(speaker: Speaker, recognised: &[Turn], audio: Option<&Audio>) -> Vec<Turn> {
    let own = recognised.iter().filter(|line| line.is_by(speaker));
    let Some(audio) = audio else { return own.cloned().collect() };
    let spans = across_pauses(&audio.voice(speaker).turns, &audio.voice(speaker.other()).turns);
    let mut turns: Vec<Turn> =
        spans.into_iter().map(|span| Turn::measured(Some(speaker), span, String::new())).collect();
    for line in own {
        let middle = midpoint(line.span, &audio.voice(speaker).turns);
        let next = turns.partition_point(|turn| turn.span.end + RECOGNISER_SLACK_MS <= middle);
        if let Some(turn) = turns.get_mut(next).filter(|turn| turn.span.start - RECOGNISER_SLACK_MS <= middle) {
            turn.text.extend([if turn.text.is_empty() { "" } else { " " }, line.text.trim()]);
        }
    }
    turns
}

/// Nobody's turns: a transcript's segments, or else the stretches of speech.
pub fn turns_on_mix(unattributed: Vec<(Span, String)>, mix: &Audio) -> Vec<Turn> {
    if unattributed.is_empty() {
        let stretches = mix.agent().turns.bridged(SAME_TURN_ON_MIX_MS);
        return stretches.iter().map(|&span| Turn::measured(None, span, String::new())).collect();
    }
    unattributed.into_iter().map(|(span, text)| Turn::measured(None, span, text)).collect()
}

/// The middle of the longest speech in a line, since a recogniser's segment may stretch over silence.
fn midpoint(line: Span, speech: &Spans) -> CallMs {
    let span = speech.within(line).max_by_key(|span| span.len_ms()).unwrap_or(line);
    span.start + span.len_ms() / 2
}

fn across_pauses(own: &Spans, other: &Spans) -> Vec<Span> {
    let mut turns = own.to_vec();
    turns.dedup_by(|next, kept| {
        let pause = Span::new(kept.end, next.start);
        let joins =
            pause.len_ms() < SAME_TURN_MS && other.next_from(pause.start).is_none_or(|reply| reply.start >= pause.end);
        if joins {
            kept.end = next.end;
        }
        joins
    });
    turns
}
