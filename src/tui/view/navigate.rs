//! Moving in one pane selects the same moment in the others.

use ratatui::layout::Rect;

use super::layout::Layout;
use super::{Pick, View};
use crate::call::Span;
use crate::tui::keys::Action;
use crate::tui::panes::{self, Pane};

const ZOOMS: std::ops::RangeInclusive<i8> = -6..=8;

impl View {
    pub fn pick(&mut self, pick: Pick) {
        (self.picked, self.edges, self.last_marked, self.tabbed_from) = (pick, None, None, None);
        let is_whole_call = matches!(pick, Pick::Measure(_) | Pick::Aspect(_));
        let window = self.window();
        for pane in Pane::ALL {
            let picks = &self.listing(pane).picks;
            let cursor = match (pane, pick) {
                (Pane::States, Pick::Row(row)) => Some(row),
                (Pane::States, Pick::Finding(finding)) => Some(self.diagnosis.findings[finding].row),
                (Pane::Findings, Pick::Row(_)) if self.finding_in_hand().is_some() => {
                    picks.iter().position(|&other| Some(other) == self.finding_in_hand().map(Pick::Finding))
                }
                (Pane::States, _) if !is_whole_call => Some(self.diagnosis.evidence().row_at(window.start)),
                _ => picks
                    .iter()
                    .position(|&other| other == pick)
                    .or_else(|| self.nearest(picks, window).filter(|_| !is_whole_call)),
            };
            let listing = &mut self.listings[pane as usize];
            listing.cursor = cursor.unwrap_or(listing.cursor);
        }
    }

    /// The entry that shares the most with `window`, or else lies closest to it.
    fn nearest(&self, picks: &[Pick], window: Span) -> Option<usize> {
        let distance = |pick: Pick| {
            let span = self.window_of(pick).0;
            let is_false_claim =
                matches!(pick, Pick::Claim(claim) if self.diagnosis.evidence().actions.claims[claim].is_false());
            ((span.start.max(window.start) - span.end.min(window.end)).max(-1000), !is_false_claim)
        };
        let timed = picks.iter().enumerate().filter(|(_, pick)| !matches!(pick, Pick::Measure(_) | Pick::Aspect(_)));
        timed.min_by_key(|&(_, &pick)| distance(pick)).map(|(index, _)| index)
    }

    pub fn pick_in(&mut self, pane: Pane, index: usize) {
        if let Some(&pick) = self.listing(pane).picks.get(index) {
            self.pick(pick);
        }
    }

    pub fn focus_on(&mut self, pane: Pane) {
        self.focus = pane;
        if !matches!(pane, Pane::States | Pane::Findings) {
            self.tab = pane;
        }
    }

    /// Returns whether `action` was one that moves.
    pub fn navigate(&mut self, action: Action, area: Rect) -> bool {
        match action {
            Action::NextPane(step) => {
                let pane = Pane::ALL[(self.focus as isize + step).rem_euclid(Pane::ALL.len() as isize) as usize];
                // Each pane is entered from the same moment, so that passing through them does not wander off.
                let origin = self.tabbed_from.unwrap_or(self.picked);
                self.pick(origin);
                self.focus_on(pane);
                self.pick_in(pane, self.listing(pane).cursor);
                self.tabbed_from = Some(origin);
            }
            Action::Enlarge => self.enlarged = !self.enlarged,
            Action::Zoom(step) => self.zoom = (self.zoom + step).clamp(*ZOOMS.start(), *ZOOMS.end()),
            Action::NextFinding(step) => self.next_finding(step),
            _ => {
                let listing = self.listing(self.focus);
                let page = Layout::of(self, area).body(self.focus).map_or(1, |body| body.height.into());
                let Some(cursor) = panes::moved(action, listing.cursor, listing.picks.len(), page) else {
                    return false;
                };
                self.pick_in(self.focus, cursor);
            }
        }
        true
    }

    fn next_finding(&mut self, step: isize) {
        let listing = self.listing(Pane::Findings);
        let (all, from) = (listing.picks.len() as isize, self.window().start);
        // On a state, the finding that covers it is the one already in view.
        let covers_state = |finding: usize| self.diagnosis.findings[finding].span == self.window();
        let next = if matches!(self.picked, Pick::Finding(_)) || self.finding_in_hand().is_some_and(covers_state) {
            listing.cursor as isize + step
        } else {
            listing.picks.partition_point(|&pick| self.window_of(pick).0.start < from) as isize + step.min(0)
        };
        self.pick_in(Pane::Findings, next.rem_euclid(all.max(1)) as usize);
    }

    /// Selects the next state, turn or tool call that has `wanted` in it; with no words, the last ones again.
    pub fn find(&mut self, wanted: &str) -> bool {
        if !wanted.trim().is_empty() {
            self.last_search = wanted.trim().to_lowercase();
        }
        let evidence = self.diagnosis.evidence();
        let has_it = |pick: &&Pick| {
            let text = match **pick {
                Pick::Row(row) => evidence.rows[row].name(),
                Pick::Turn(turn) => evidence.turns[turn].text.clone().unwrap_or_default(),
                Pick::Tool(tool) => format!(
                    "{} {}",
                    evidence.call.tool_calls[tool].name,
                    evidence.call.tool_calls[tool].arguments.clone().unwrap_or_default()
                ),
                _ => return false,
            };
            text.to_lowercase().contains(&self.last_search)
        };
        let from = self.window().start;
        let found = self.listings.iter().flat_map(|listing| &listing.picks).filter(has_it).copied();
        let next = found.min_by_key(|&pick| (self.window_of(pick).0.start <= from, self.window_of(pick).0.start));
        next.inspect(|&pick| self.pick(pick)).is_some()
    }

    /// Scrolls each visible pane so that its selected entry shows, with its details.
    pub fn reveal(&mut self, area: Rect) {
        let layout = Layout::of(self, area);
        for pane in Pane::ALL {
            let Some(body) = layout.body(pane) else { continue };
            let (taken, listing) = (pane.taken_rows(self, body.width), self.listing(pane));
            let top = panes::scrolled(
                listing.top,
                listing.cursor,
                listing.picks.len(),
                usize::from(body.height).saturating_sub(taken),
            );
            self.listings[pane as usize].top = top;
        }
    }
}
