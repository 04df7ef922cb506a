//! A reply for which synthesis returned far too little audio to hold its words.

use earwitness_model::call::{Channel, Span};
use earwitness_model::numbers::median;
use earwitness_model::text::{duration, quote};

use super::{Basis, Hit, Stage, Subject, blame};
use crate::evidence::Evidence;
use crate::evidence::replies::Reply;

/// A brisk voice, for a call with too few other replies to show its own pace.
const BRISK_MS_PER_LETTER: i64 = 50;
const FEWEST_REPLIES_FOR_A_PACE: usize = 3;
/// No voice varies its pace this much, and less than that missing is a word or two.
const MOST_PERCENT_RETURNED: i64 = 45;
const LEAST_MISSING_MS: i64 = 1200;
/// Enough after the reply to hear that nothing more came, or that the caller cut in.
const AFTER_MS: i64 = 500;

pub fn hits(evidence: &Evidence) -> Vec<Hit> {
    let finished = || evidence.replies.iter().filter(|reply| !reply.interrupted && reply.loss.is_none());
    let paces: Vec<i64> =
        finished().filter_map(|reply| reply.synthesised_ms?.checked_div(letters(reply.text.as_deref()?))).collect();
    let has_own_pace = paces.len() >= FEWEST_REPLIES_FOR_A_PACE;
    let ms_per_letter = median(paces).filter(|_| has_own_pace).map_or(BRISK_MS_PER_LETTER, |ms| ms as i64);
    finished().filter_map(|reply| hit(reply, ms_per_letter, evidence)).collect()
}

fn hit(reply: &Reply, ms_per_letter: i64, evidence: &Evidence) -> Option<Hit> {
    let (text, returned_ms) = (reply.text.as_deref()?, reply.synthesised_ms?);
    let needed_ms = letters(text) * ms_per_letter;
    // If more was played than is logged, it is the log that lacks a piece.
    let audio_ms = returned_ms.max(reply.span.len_ms());
    let is_short = audio_ms * 100 < needed_ms * MOST_PERCENT_RETURNED && needed_ms - audio_ms >= LEAST_MISSING_MS;
    let caller_cut_in = evidence.separate_audio().is_some_and(|audio| audio.caller().turns.covered_ms(reply.span) > 0);
    let hung_up = evidence.end - reply.span.end < AFTER_MS;
    if !is_short || reply.deliveries.is_empty() || caller_cut_in || hung_up {
        return None;
    }
    let message = format!(
        "Synthesis returned {} for {}, which this voice would take about {} to say.",
        duration(returned_ms),
        quote(text),
        duration(needed_ms)
    );
    let hit = Hit::new(Span::new(reply.span.start, reply.span.end + AFTER_MS), Channel::Agent, &[Basis::Log], message);
    Some(blame::among(hit.about(Subject::words(text)).in_row(reply.row), &[Stage::Tts]))
}

/// The letters and digits that are spoken: not those of tags, which synthesis leaves out.
fn letters(text: &str) -> i64 {
    let mut depth = 0_usize;
    let is_spoken = |c: &char| {
        match c {
            '[' | '<' | '{' => depth += 1,
            ']' | '>' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && c.is_alphanumeric()
    };
    text.chars().filter(is_spoken).count() as i64
}
