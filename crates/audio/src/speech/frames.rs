//! One channel's frames, and the stretches of them that pass a test.

use std::ops::Range;

use earwitness_model::call::{RecMs, Span, Spans};

use super::levels::Levels;
use crate::{Envelope, FRAME_MS, SILENCE_DB};

/// A dip this short is inside a sound, not between two.
const DIP_MS: i64 = 2 * FRAME_MS + 1;
/// A frame must be this far over the room to count at all, and this far to be surely not the room.
const OVER_ROOM_DB: f32 = 1.0;
pub const WELL_OVER_ROOM_DB: f32 = 6.0;

#[derive(Clone, Copy)]
pub struct Frames<'a> {
    /// With the other channel's echo taken out.
    pub level_db: &'a [f32],
    pub levels: &'a Levels,
}

impl Frames<'_> {
    pub fn whole(self) -> Span<RecMs> {
        Envelope::span_of(0..self.level_db.len())
    }

    fn range(self, span: Span<RecMs>) -> Range<usize> {
        let frame = |at: RecMs| ((at.0.max(0) / FRAME_MS) as usize).min(self.level_db.len());
        frame(span.start)..frame(span.end + (FRAME_MS - 1))
    }

    pub fn within(&self, span: Span<RecMs>) -> &[f32] {
        &self.level_db[self.range(span)]
    }

    pub fn top_db(self, span: Span<RecMs>) -> f32 {
        self.within(span).iter().copied().fold(SILENCE_DB, f32::max)
    }

    pub fn room_db(self, at: RecMs) -> f32 {
        self.levels.room_at(self.range(Span::new(at, at)).start)
    }

    /// The stretches of `span` whose frames are over the level that `threshold_db` gives for each.
    pub fn over(self, span: Span<RecMs>, threshold_db: impl Fn(usize) -> f32) -> Spans<RecMs> {
        let (mut runs, mut start) = (Vec::new(), None);
        let range = self.range(span);
        for frame in range.clone() {
            match (start, self.level_db[frame] > threshold_db(frame)) {
                (None, true) => start = Some(frame),
                (Some(first), false) => {
                    runs.push(Envelope::span_of(first..frame));
                    start = None;
                }
                _ => {}
            }
        }
        runs.extend(start.map(|first| Envelope::span_of(first..range.end)));
        Spans::joined(runs, DIP_MS)
    }

    /// What is audible, over the room, and over `lowest_db`.
    pub fn over_room(self, span: Span<RecMs>, lowest_db: f32) -> Spans<RecMs> {
        self.over(span, |frame| {
            lowest_db.max(self.levels.audible_at(frame)).max(self.levels.room_at(frame) + OVER_ROOM_DB)
        })
    }

    /// What is audible, and too loud to be the room.
    pub fn well_over_room(self, span: Span<RecMs>) -> Spans<RecMs> {
        self.over(span, |frame| self.levels.audible_at(frame).max(self.levels.room_at(frame) + WELL_OVER_ROOM_DB))
    }
}
