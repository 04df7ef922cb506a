//! The window: the stretch of the call that is played and marked.

use std::ops::RangeInclusive;

use earwitness_analysis::diagnosis::Diagnosis;
use earwitness_model::call::{CallMs, Channel, Span};
use earwitness_report::report::clip::LEAD_IN_MS;

use super::{Entry, View};

const ZOOMS: RangeInclusive<i8> = -6..=8;
/// An edge moved past the other starts a new window this long, so that any span is two keys away.
const NEW_WINDOW_MS: i64 = 1000;

#[derive(Clone, Copy, Debug)]
pub struct Drag {
    /// The stretch that was on show, which holds still until the drag ends.
    shown: Span,
    from: CallMs,
}

impl View {
    pub fn window(&self) -> Span {
        self.moved_window.unwrap_or(self.selected.window(&self.diagnosis).0)
    }

    pub fn is_window_moved(&self) -> bool {
        self.moved_window.is_some()
    }

    pub fn channel(&self) -> Channel {
        self.selected.window(&self.diagnosis).1
    }

    /// A row plays exactly; a finding gets a lead-in, and a latency sample the sound on both sides of its gap.
    pub fn played_window(&self) -> Span {
        let window = self.window();
        let padded = match self.selected {
            Entry::Sample(..) => window.padded(Diagnosis::SAMPLE_CONTEXT_MS, Diagnosis::SAMPLE_CONTEXT_MS),
            Entry::Finding(_) if !self.is_window_moved() => window.padded(LEAD_IN_MS, 0),
            _ => window,
        };
        let earliest = window.start.min(CallMs(0));
        Span::new(padded.start.max(earliest), padded.end)
    }

    pub fn set_window_start(&mut self, start: CallMs) {
        let end = self.window().end;
        self.moved_window = Some(Span::new(start, if start < end { end } else { start + NEW_WINDOW_MS }));
    }

    pub fn set_window_end(&mut self, end: CallMs) {
        let start = self.window().start;
        self.moved_window =
            Some(Span::new(if start < end { start } else { (end - NEW_WINDOW_MS).max(CallMs(0)) }, end));
    }

    pub fn shift_window(&mut self, ms: i64) {
        let window = self.window();
        let ms = ms.min(self.evidence().end - window.end).max(-window.start.0);
        self.moved_window = Some(Span::new(window.start + ms, window.end + ms));
    }

    pub fn zoom(&self) -> i8 {
        self.zoom
    }

    pub fn zoom_by(&mut self, steps: i8) {
        self.zoom = (self.zoom + steps).clamp(*ZOOMS.start(), *ZOOMS.end());
    }

    /// The stretch that stays on show while a drag lasts.
    pub fn held_by_drag(&self) -> Option<Span> {
        self.drag.map(|drag| drag.shown)
    }

    pub fn start_drag(&mut self, shown: Span, from: CallMs) {
        self.drag = Some(Drag { shown, from });
    }

    pub fn drag_to(&mut self, to: CallMs) {
        if let Some(Drag { from, .. }) = self.drag.filter(|drag| drag.from != to) {
            self.moved_window = Some(Span::new(from.min(to), from.max(to)));
        }
    }

    pub fn end_drag(&mut self) {
        self.drag = None;
    }
}
