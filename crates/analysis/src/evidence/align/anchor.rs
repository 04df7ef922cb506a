//! Logged speech, and how well it fits measured sound at a given offset.

use earwitness_model::call::{RecMs, Span, Spans, Speaker};

use super::ClockMap;

/// The grid on which offsets are tried.
pub const GRID_MS: i64 = 50;
/// Pauses shorter than this lie inside one utterance, for the log and the recording alike.
pub const PAUSE_MS: i64 = 500;
/// An edge this much further off than the log's own slack no longer counts as the same edge.
const EDGE_REACH_MS: f32 = 450.0;
/// What speech outside the recording scores: no better than a poor match, so that no shift is chosen to hide it.
const UNRECORDED: f32 = 0.35;
/// An anchor this long counts in full, and a shorter one for no less than this.
const FULL_WEIGHT_MS: f32 = 1200.0;
const LEAST_WEIGHT: f32 = 0.4;
/// Slack forgives this much of an error, not all, so that the best offset stays a peak and not a plateau.
const FORGIVEN_SHARE: f32 = 0.8;

#[derive(Clone, Copy, Debug)]
pub struct Anchor {
    pub speaker: Speaker,
    /// When the recording should hold it, if the clocks agree.
    pub span: Span,
    pub start_known: bool,
    pub end_known: bool,
    pub slack_ms: i64,
}

impl Anchor {
    /// A short sound fits in many places, so it says less.
    pub fn weight(&self) -> f32 {
        (self.span.len_ms() as f32 / FULL_WEIGHT_MS).clamp(LEAST_WEIGHT, 1.0)
    }

    /// The offset in force at its middle; `None` where the map has no audio for it.
    pub fn offset_in(&self, map: &ClockMap) -> Option<i64> {
        let middle = self.span.start + self.span.len_ms() / 2;
        Some(map.to_rec(Span::new(middle, middle + 1)).next()?.start.0 - middle.0)
    }
}

/// One channel's sound on the grid, laid out so that scoring an anchor takes constant time.
pub struct Profile {
    utterances: Spans<RecMs>,
    /// How many cells before each one hold sound.
    sound_before: Vec<u32>,
    to_start_ms: Vec<f32>,
    to_end_ms: Vec<f32>,
}

/// Leaves no cell more than one step further away than the cell before it.
fn spread_distances<'a>(distances_ms: impl Iterator<Item = &'a mut f32>) {
    let mut running_ms = f32::MAX;
    for distance_ms in distances_ms {
        // `min` would also look for NaN, which takes longer than all the rest.
        running_ms = if *distance_ms < running_ms { *distance_ms } else { running_ms };
        *distance_ms = running_ms;
        running_ms += GRID_MS as f32;
    }
}

impl Profile {
    pub fn of(sound: &Spans<RecMs>, duration_ms: i64) -> Self {
        let utterances = sound.bridged(PAUSE_MS);
        let cells = (duration_ms / GRID_MS) as usize + 1;
        let cell = |at: RecMs| ((at.0 + GRID_MS / 2) / GRID_MS) as usize;
        let mut sound_before = vec![0; cells + 1];
        for utterance in utterances.iter() {
            sound_before[(cell(utterance.start) + 1).min(cells)..(cell(utterance.end) + 1).min(cells + 1)].fill(1);
        }
        (1..=cells).for_each(|at| sound_before[at] += sound_before[at - 1]);
        let distances = |edge: fn(&Span<RecMs>) -> RecMs| {
            let mut distances_ms = vec![f32::MAX; cells + 1];
            utterances.iter().for_each(|utterance| distances_ms[cell(edge(utterance)).min(cells)] = 0.0);
            spread_distances(distances_ms.iter_mut());
            spread_distances(distances_ms.iter_mut().rev());
            distances_ms
        };
        Self {
            to_start_ms: distances(|span| span.start),
            to_end_ms: distances(|span| span.end),
            utterances,
            sound_before,
        }
    }

    /// From 0 to 1; `None` when most of the anchor falls outside the recording.
    pub fn fit(&self, anchor: &Anchor, offset_ms: i64) -> Option<f32> {
        let last = self.sound_before.len() as i64 - 1;
        let (start, end) = ((anchor.span.start.0 + offset_ms) / GRID_MS, (anchor.span.end.0 + offset_ms) / GRID_MS + 1);
        let (from, to) = (start.clamp(0, last) as usize, end.clamp(0, last) as usize);
        if ((to - from) as i64) * 2 < end - start {
            return None;
        }
        let covered = (self.sound_before[to] - self.sound_before[from]) as f32 / (to - from) as f32;
        let near = |distance_ms: f32| {
            let slack_ms = anchor.slack_ms as f32;
            (1.0 - (distance_ms - FORGIVEN_SHARE * distance_ms.min(slack_ms)) / (EDGE_REACH_MS + slack_ms / 2.0))
                .max(0.0)
        };
        let (start_fit, end_fit) = (near(self.to_start_ms[from]), near(self.to_end_ms[to]));
        // Each sum weighs the sound inside the anchor against the edges that the log knows.
        Some(match (anchor.start_known, anchor.end_known) {
            (true, true) => 0.4 * covered + 0.35 * start_fit + 0.25 * end_fit,
            (true, false) => 0.45 * covered + 0.55 * start_fit,
            (false, _) => 0.45 * covered + 0.55 * end_fit,
        })
    }

    pub fn score(&self, anchor: &Anchor, offset_ms: i64) -> f32 {
        self.fit(anchor, offset_ms).unwrap_or(UNRECORDED) * anchor.weight()
    }

    /// The offsets, near `offset_ms`, that would put each known edge of the anchor exactly on a measured one.
    pub fn exact_offsets(&self, anchor: &Anchor, offset_ms: i64) -> impl Iterator<Item = i64> {
        let reach_ms = EDGE_REACH_MS as i64 + anchor.slack_ms;
        let nearest = |logged_ms: i64, edge: fn(&Span<RecMs>) -> RecMs| {
            let at = RecMs(logged_ms + offset_ms);
            let offsets = self
                .utterances
                .touching(Span::new(at - reach_ms, at + reach_ms))
                .iter()
                .map(|span| edge(span).0 - logged_ms);
            offsets.min_by_key(|exact| (exact - offset_ms).abs()).filter(|exact| (exact - offset_ms).abs() <= reach_ms)
        };
        let start = nearest(anchor.span.start.0, |span| span.start).filter(|_| anchor.start_known);
        start.into_iter().chain(nearest(anchor.span.end.0, |span| span.end).filter(|_| anchor.end_known))
    }

    pub fn utterances(&self) -> &Spans<RecMs> {
        &self.utterances
    }

    pub fn sound_ms(&self, span: Span<RecMs>) -> i64 {
        self.utterances.covered_ms(span)
    }
}
