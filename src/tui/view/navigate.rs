//! Moving in one pane selects the same moment in the others.

use earwitness_analysis::diagnosis::Markable;
use earwitness_model::call::CallMs;

use super::{Entry, Pane, View};
use crate::tui::cursor;
use crate::tui::keys::Action;
use crate::tui::queue::ToHear;

/// Entries that share this much with the window are equally near it.
const ENOUGH_OVERLAP_MS: i64 = 1000;

impl View {
    pub fn select(&mut self, entry: Entry) {
        self.selected = entry;
        self.moved_window = None;
        self.tabbed_from = None;
        self.recording = self.recording_to_judge_on().unwrap_or(self.recording);
        for pane in Pane::ALL {
            if let Some(cursor) = self.cursor_for_selection(pane) {
                let listing = &mut self.listings[pane as usize];
                if listing.cursor != cursor {
                    (listing.cursor, listing.skipped) = (cursor, 0);
                }
            }
        }
    }

    /// `None` leaves the pane's cursor where it is.
    fn cursor_for_selection(&self, pane: Pane) -> Option<usize> {
        let entries = &self.listing(pane).entries;
        let position_of = |wanted: Entry| entries.iter().position(|&entry| entry == wanted);
        if let Some(own) = position_of(self.selected) {
            return Some(own);
        }
        match (pane, self.current_finding()) {
            _ if self.selected.is_whole_call() => None,
            (Pane::Timeline, Some(finding)) => Some(self.diagnosis.findings[finding].row),
            (Pane::Timeline, None) => Some(self.evidence().row_at(self.window().start)),
            (Pane::Findings, Some(finding)) => position_of(Entry::Finding(finding)),
            (Pane::Transcript, _) => self.line_from(self.window().start),
            _ => self.nearest_to_window(entries),
        }
    }

    /// Of entries that are equally near, a false claim comes first.
    fn nearest_to_window(&self, entries: &[Entry]) -> Option<usize> {
        let window = self.window();
        let distance = |entry: Entry| {
            let span = entry.window(&self.diagnosis).0;
            let gap_ms = span.start.max(window.start) - span.end.min(window.end);
            let is_false_claim =
                matches!(entry, Entry::Claim(claim) if self.evidence().actions.claims[claim].is_false());
            (gap_ms.max(-ENOUGH_OVERLAP_MS), !is_false_claim)
        };
        let timed = entries.iter().enumerate().filter(|(_, entry)| !entry.is_whole_call());
        timed.min_by_key(|&(_, &entry)| distance(entry)).map(|(index, _)| index)
    }

    pub fn select_in(&mut self, pane: Pane, index: usize) {
        if let Some(&entry) = self.listing(pane).entries.get(index) {
            self.select(entry);
        }
    }

    /// In the transcript it selects the turn. It keeps the recording, which may be playing.
    pub fn select_row_at(&mut self, at: CallMs) {
        let line = self.turn_line_at(at).filter(|_| self.focus == Pane::Transcript);
        let row =
            line.map_or(Entry::Row(self.evidence().row_at(at)), |line| self.listing(Pane::Transcript).entries[line]);
        if self.selected != row {
            let recording = self.recording;
            self.select(row);
            self.recording = recording;
        }
    }

    pub fn select_state(&mut self, name: &str) -> Result<(), String> {
        self.evidence().row_named(name).map(|row| self.select(Entry::Row(row)))
    }

    /// `None` when the call no longer has it.
    pub fn entry_to_hear(&self, wanted: &ToHear) -> Option<Entry> {
        match wanted {
            ToHear::Finding(id) => self.diagnosis.findings.iter().position(|it| it.id == *id).map(Entry::Finding),
            ToHear::Pass(question) => {
                let pass = self.diagnosis.analysis.passes().iter().position(|it| it.is_about(question.as_deref()))?;
                self.outline
                    .scorecard
                    .iter()
                    .position(|it| it.markable == Some(Markable::Pass(pass)))
                    .map(Entry::Aspect)
            }
            ToHear::HealthyRow(row) => (*row < self.evidence().rows.len()).then_some(Entry::Row(*row)),
        }
    }

    pub fn focus(&self) -> Pane {
        self.focus
    }

    pub fn tab(&self) -> Option<Pane> {
        self.tab
    }

    pub fn focus_on(&mut self, pane: Pane) {
        self.focus = pane;
        if !matches!(pane, Pane::Timeline | Pane::Findings) {
            self.tab = Some(pane);
        }
    }

    pub fn is_enlarged(&self) -> bool {
        self.is_enlarged
    }

    pub fn toggle_enlarged(&mut self) {
        self.is_enlarged = !self.is_enlarged;
        self.way_back = None;
    }

    pub fn next_pane(&mut self, direction: isize) {
        let panes: Vec<Pane> = self.panes().collect();
        let position = panes.iter().position(|&pane| pane == self.focus).unwrap_or(0);
        let pane = panes[(position as isize + direction).rem_euclid(panes.len() as isize) as usize];
        // Each pane is entered from the same moment, so that passing through them does not wander off.
        let origin = self.tabbed_from.unwrap_or(self.selected);
        self.select(origin);
        self.focus_on(pane);
        self.select_in(pane, self.listing(pane).cursor);
        self.tabbed_from = Some(origin);
    }

    pub fn move_cursor(&mut self, action: Action, page_rows: usize) {
        let listing = self.listing(self.focus);
        if let Some(cursor) = cursor::moved(action, listing.cursor, listing.entries.len(), page_rows) {
            self.select_in(self.focus, cursor);
        }
    }

    /// It wraps round at both ends.
    pub fn next_finding(&mut self, direction: isize) {
        let (listing, window) = (self.listing(Pane::Findings), self.window());
        let is_on_a_finding = matches!(self.selected, Entry::Finding(_))
            || self.current_finding().is_some_and(|finding| self.diagnosis.findings[finding].span == window);
        let next = if is_on_a_finding {
            listing.cursor as isize + direction
        } else {
            let is_ahead = |entry: &Entry| entry.window(&self.diagnosis).0.start >= window.start;
            listing.entries.iter().position(is_ahead).unwrap_or(listing.entries.len()) as isize + direction.min(0)
        };
        self.select_in(Pane::Findings, next.rem_euclid(listing.entries.len().max(1) as isize) as usize);
    }

    pub fn scroll_to(&mut self, pane: Pane, top: usize, skipped: usize) {
        let listing = &mut self.listings[pane as usize];
        (listing.top, listing.skipped) = (top, skipped);
    }

    /// Keeps the pane's cursor within its `rows` visible entries.
    pub fn scroll(&mut self, pane: Pane, rows: usize) {
        let listing = &mut self.listings[pane as usize];
        listing.top = cursor::scrolled(listing.top, listing.cursor, listing.entries.len(), rows);
    }
}
