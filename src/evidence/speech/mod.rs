//! Where each channel holds sound, and which of that sound is speech.

mod echo;
mod levels;
mod listener;

pub use echo::Echo;
pub use levels::Levels;
pub use listener::Listener;

use crate::audio::{Envelope, FRAME_MS, Lane, Recording};
use crate::call::{RecMs, Side, Span, Spans};
use crate::config::Thresholds;

/// A dip this short is inside a sound, not between two.
const DIP_MS: i64 = 2 * FRAME_MS + 1;
/// A stop consonant's silence; the burst after it belongs to the word however short it is.
const CONSONANT_MS: i64 = 120;
/// The longest such silence, between two loud parts of one word.
const CLOSURE_MS: i64 = 160;
/// How far a word's soft onset and ending may reach under the clear level.
const SOFT_EDGE_MS: i64 = 50;
/// Sound that never comes this near to its channel's peak, or over this level, may be typing or breath.
const WEAK_UNDER_PEAK_DB: f32 = 15.0;
const WEAK_DBFS: f32 = -38.0;
/// Someone else in the room, whatever its pitch: a short syllable this far under the peak, or weak talk this near the floor.
const MURMUR_DB: f32 = 22.0;
const MURMUR_MS: i64 = 300;

#[derive(Clone, Debug)]
pub struct Activity {
    pub levels: Levels,
    /// Everything audible, speech or not, except echo.
    pub sound: Spans<RecMs>,
    pub speech: Spans<RecMs>,
    /// Loud sound that does not rise and fall as speech does: a tone, music, hiss.
    pub steady: Spans<RecMs>,
    /// The other channel's copy on this one, and where it would have passed for speech.
    pub echo: Option<(Echo, Spans<RecMs>)>,
}

/// The left and the right channel's activity; the same twice for a mix.
pub fn detect(recording: &Recording, limits: &Thresholds) -> [Activity; 2] {
    let [left, right] = [Side::Left, Side::Right].map(|side| recording.lane(side));
    let left = (left, Levels::of(&left.envelope, limits));
    if recording.is_mixed() {
        let mix = activity(&left, None, limits);
        return [mix.clone(), mix];
    }
    let right = (right, Levels::of(&right.envelope, limits));
    [activity(&left, Some(&right), limits), activity(&right, Some(&left), limits)]
}

fn activity((lane, levels): &(&Lane, Levels), other: Option<&(&Lane, Levels)>, limits: &Thresholds) -> Activity {
    let min_ms = i64::from(limits.min_speech_ms);
    let long = |runs: &Spans<RecMs>| Spans::joined(runs.iter().copied().filter(|run| run.len_ms() >= min_ms), 0);
    let recorded = &lane.envelope.level_db[..];
    let echo = other.and_then(|(other, other_levels)| {
        let echo = Echo::find((&other.envelope.level_db, other_levels), (recorded, levels))?;
        Some((echo, echo.removed(&other.envelope.level_db, recorded)))
    });
    let own = echo.as_ref().map_or(recorded, |(_, own)| own);
    let clear = runs(own.len(), |frame| own[frame] > levels.clear_at(frame));
    let faint = runs(own.len(), |frame| own[frame] > levels.faint_at(frame));
    let steady = runs(own.len(), |frame| {
        levels.steady_at(frame) > levels.clear_db.max(WEAK_DBFS) && own[frame] > levels.clear_db
    });

    let strong_db = (levels.peak_db - WEAK_UNDER_PEAK_DB).max(WEAK_DBFS);
    let is_strong = |span: &Span<RecMs>| own[lane.envelope.frames(*span)].iter().any(|&level| level > strong_db);
    // Loud parts are one word when sound, weak or not, carries on between them with no gap longer than a closure.
    let loud = Spans::joined(clear.iter().copied().filter(is_strong), 2 * CLOSURE_MS);
    let (syllables, carried) = (long(&clear), clear.bridged(CLOSURE_MS));
    let words = loud.iter().flat_map(|&span| carried.within(span)).filter(|&word| syllables.covered_ms(word) > 0);
    let bursts = with_edges(&Spans::joined(words.chain(syllables.iter().copied()), 0), &clear, &faint);
    let strong = Spans::joined(bursts.iter().copied().filter(is_strong), 0);
    // A sentence trails off, so weak sound right beside strong sound needs no second look.
    let beside_strong = |span: &Span<RecMs>| !strong.touching(span.padded(2 * CONSONANT_MS, CONSONANT_MS)).is_empty();
    let sure = Spans::joined(bursts.iter().copied().filter(beside_strong), 0);
    // Speech that is chopped into fragments has no long run, and neither has typing.
    let fragments = clear.bridged(CLOSURE_MS);
    let fragments = Spans::joined(fragments.iter().copied().filter(|&run| clear.covered_ms(run) >= 2 * min_ms), 0);
    let in_doubt = bursts.union(&long(&faint)).union(&fragments.without(&sure.bridged(2 * CLOSURE_MS)));
    let in_doubt = Spans::joined(
        in_doubt.iter().copied().filter(|span| span.len_ms() >= min_ms && !beside_strong(span)),
        CONSONANT_MS,
    );
    let is_murmur = |span: &Span<RecMs>| {
        let top_db = lane.envelope.peak_db(*span).unwrap_or(levels.floor_db);
        let is_babble = top_db < levels.peak_db - WEAK_UNDER_PEAK_DB && top_db < levels.floor_db + MURMUR_DB;
        is_babble || (span.len_ms() < MURMUR_MS && top_db < levels.peak_db - MURMUR_DB)
    };
    let mut listener = Listener::new(lane);
    let voiced = in_doubt
        .iter()
        .copied()
        .filter(|span| !is_murmur(span))
        .filter(|&span| listener.is_voice(span).unwrap_or(bursts.covered_ms(span) > 0));
    let speech = Spans::joined(sure.iter().copied().chain(voiced), CONSONANT_MS);

    let echo = echo.as_ref().map(|(echo, own)| {
        (
            *echo,
            long(&runs(own.len(), |frame| recorded[frame] > levels.clear_at(frame) && own[frame] < recorded[frame])),
        )
    });
    Activity { levels: levels.clone(), sound: bursts.union(&speech).union(&steady), speech, steady, echo }
}

fn runs(frames: usize, is_active: impl Fn(usize) -> bool) -> Spans<RecMs> {
    let (mut runs, mut start) = (Vec::new(), None);
    for frame in 0..=frames {
        match (start, frame < frames && is_active(frame)) {
            (None, true) => start = Some(frame),
            (Some(first), false) => {
                runs.push(Envelope::span_of(first..frame));
                start = None;
            }
            _ => {}
        }
    }
    Spans::joined(runs, DIP_MS)
}

/// Grows each syllable over the consonants next to it and over its soft edges.
fn with_edges(syllables: &Spans<RecMs>, clear: &Spans<RecMs>, faint: &Spans<RecMs>) -> Spans<RecMs> {
    let grown = syllables.iter().map(|&syllable| {
        let near = clear.touching(syllable.padded(CONSONANT_MS, CONSONANT_MS));
        let word = near.first().zip(near.last()).map_or(syllable, |(first, last)| Span::new(first.start, last.end));
        let start = faint.containing(word.start).map_or(word.start, |soft| soft.start.max(word.start - SOFT_EDGE_MS));
        let end = faint.containing(word.end - 1).map_or(word.end, |soft| soft.end.min(word.end + SOFT_EDGE_MS));
        Span::new(start, end)
    });
    Spans::joined(grown, 0)
}
