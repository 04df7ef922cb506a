//! What a search finds in the open call.

use earwitness_analysis::diagnosis::Diagnosis;
use earwitness_report::find::{Filter, Searchable};
use earwitness_report::reading::Part;

use super::{Entry, Pane, View};

#[derive(Default)]
pub struct Search {
    pub filter: Filter,
    /// All that any term points at.
    pub found: Vec<Part>,
    /// Where it stops, in order.
    best: Vec<Part>,
}

impl Search {
    pub(super) fn run_on(&mut self, diagnosis: &Diagnosis) {
        let call = Searchable::of(diagnosis);
        self.found = self.filter.found_in(&call).map(|place| place.part).collect();
        self.best.clear();
        let is_shown = |part: Part| !matches!(part, Part::Finding(index) if diagnosis.findings[index].was_corrected());
        for place in self.filter.best_in(&call).filter(|place| is_shown(place.part)) {
            if !self.best.contains(&place.part) {
                self.best.push(place.part);
            }
        }
    }
}

/// The match that was selected.
#[derive(Clone, Copy)]
pub struct Match {
    pub part: Part,
    /// From 1.
    pub number: usize,
    pub of: usize,
}

impl View {
    pub fn search(&self) -> &Search {
        &self.search
    }

    pub fn search_for(&mut self, filter: Filter) {
        self.search.filter = filter;
        self.search.run_on(&self.diagnosis);
    }

    pub fn select_first_match(&mut self) -> Option<Match> {
        self.select_match(0)
    }

    /// It wraps round at the end.
    pub fn select_next_match(&mut self) -> Option<Match> {
        let entries: Vec<Entry> = self.search.best.iter().map(|&part| Entry::of(part, self.evidence())).collect();
        let here = self.listing(Pane::Transcript).cursor;
        let is_later = |&entry: &Entry| match self.listing(Pane::Transcript).entries.iter().position(|&it| it == entry)
        {
            Some(line) => line >= here,
            None => entry.window(&self.diagnosis).0.start >= self.window().start,
        };
        let after_selected = entries.iter().rposition(|&entry| entry == self.selected).map(|own| own + 1);
        let next = after_selected.or_else(|| entries.iter().position(is_later));
        self.select_match(next.filter(|&next| next < entries.len()).unwrap_or(0))
    }

    fn select_match(&mut self, index: usize) -> Option<Match> {
        let part = *self.search.best.get(index)?;
        self.select(Entry::of(part, self.evidence()));
        Some(Match { part, number: index + 1, of: self.search.best.len() })
    }
}
