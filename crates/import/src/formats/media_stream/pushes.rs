//! Groups the chunks that the agent sent into stretches of speech.

use earwitness_model::call::{Push, Span};

use super::playout::{Chunk, Playout};
use crate::formats::shared::CallBuilder;

/// Chunks further apart than this were sent apart.
const SAME_SEND_MS: i64 = 250;
/// Sound that is further apart than this, with only silence sent between, is two stretches.
const LONGEST_PAUSE_MS: i64 = 1500;
/// The loudest sample of digital silence. A-law has no zero.
const SILENT_PEAK: u16 = 16;
/// A send of nothing but silence that is as long as a reply may be one.
const REPLY_LENGTHS_MS: std::ops::Range<i64> = 500..30_000;

/// Agents also send silence: to open the stream, to keep it open, and before they hang up. That is not speech.
/// A silent send between two that have sound is kept, since that is what a broken voice sends.
pub fn add(builder: &mut CallBuilder, playout: &Playout) {
    let sends: Vec<_> = playout.sent.chunk_by(|earlier, later| follows(earlier, later, SAME_SEND_MS)).collect();
    let has_sound = |send: &&[Chunk]| !send.iter().all(is_silent);
    let (Some(first), Some(last)) = (sends.iter().position(has_sound), sends.iter().rposition(has_sound)) else {
        return;
    };
    for send in &sends[first..=last] {
        let sounding: Vec<_> = send.iter().filter(|chunk| !is_silent(chunk)).collect();
        for stretch in sounding.chunk_by(|earlier, later| follows(earlier, later, LONGEST_PAUSE_MS)) {
            builder.call.pushes.extend(push_of(stretch));
        }
        if sounding.is_empty() {
            let whole = push_of(&send.iter().collect::<Vec<_>>());
            builder
                .call
                .pushes
                .extend(whole.filter(|push| push.duration_ms.is_some_and(|ms| REPLY_LENGTHS_MS.contains(&ms))));
        }
    }
}

fn follows(earlier: &Chunk, later: &Chunk, longest_gap_ms: i64) -> bool {
    let is_cleared_between = earlier.cleared_at.is_some() && earlier.cleared_at != later.cleared_at;
    later.span.start - earlier.span.end < longest_gap_ms && !is_cleared_between
}

fn is_silent(chunk: &Chunk) -> bool {
    !chunk.samples.is_empty() && chunk.samples.iter().all(|sample| sample.unsigned_abs() <= SILENT_PEAK)
}

fn push_of(chunks: &[&Chunk]) -> Option<Push> {
    let span = Span::new(chunks.first()?.span.start, chunks.last()?.span.end);
    let is_measured = chunks.iter().all(|chunk| !chunk.samples.is_empty());
    let duration_ms = is_measured.then(|| span.len_ms());
    Some(Push { at: span.start, duration_ms, chunks: u32::try_from(chunks.len()).ok(), ..Push::default() })
}
