//! The call list: what is known of each call, in which order, and which is selected.

pub mod draw;
mod filter;
mod summary;

use std::cmp::{Ordering, Reverse};
use std::collections::{BTreeMap, HashMap};

pub use filter::HELP as FILTER_HELP;
use ratatui::layout::Rect;
pub use summary::Summary;

use super::keys::Action;
use crate::error::{FileError, Result};
use crate::import::Source;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntryId(pub u64);

/// A call or an unreadable file, with a hash that changes when its files do.
pub struct Found {
    pub source: Result<Source>,
    pub version: u64,
}

pub struct Entry {
    pub name: String,
    /// `None` for a file that could not be read at all.
    pub source: Option<Source>,
    /// `None` until it has been analysed.
    pub summary: Option<Result<Summary>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Column {
    Call,
    #[default]
    Verdict,
    Started,
    Length,
    Heard,
    Finding,
}

impl Column {
    pub const ALL: [Self; 6] = [Self::Call, Self::Verdict, Self::Started, Self::Length, Self::Heard, Self::Finding];
}

#[derive(Default)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent")]
pub struct CallList {
    pub entries: BTreeMap<EntryId, Entry>,
    /// By path and id, with the version last seen. It also remembers the calls that the selection left out.
    known: HashMap<String, (EntryId, u64)>,
    issued: u64,
    pub is_discovered: bool,
    pub pending: usize,
    /// The entries that the filter shows, in order.
    pub shown: Vec<EntryId>,
    is_stale: bool,
    pub filter: String,
    pub sort: Column,
    pub reversed: bool,
    pub cursor: usize,
    pub top: usize,
    /// Until the user moves, the cursor stays on the worst call as the order changes.
    has_moved: bool,
}

impl CallList {
    /// Makes the list hold exactly `found`, and returns the calls that are new or have changed.
    pub fn reconcile(&mut self, found: Vec<Found>) -> Vec<(EntryId, Source)> {
        let (mut before, mut fresh) = (std::mem::take(&mut self.known), Vec::new());
        for Found { source, version } in found {
            let (path, name) = match &source {
                Ok(source) => (source.path(), source.session_id.clone()),
                Err(error) => (error.path.as_path(), error.path.display().to_string()),
            };
            let mut key = format!("{}\n{name}", path.display());
            while self.known.contains_key(&key) {
                key.push('\n');
            }
            let known = before.remove(&key);
            self.issued += 1;
            let id = known.map_or(EntryId(self.issued), |(id, _)| id);
            self.known.insert(key, (id, version));
            if known.is_none_or(|(_, seen)| seen != version) {
                fresh.extend(source.clone().map(|source| (id, source)));
                let summary = source.as_ref().err().cloned().map(Err).or_else(|| self.entries.remove(&id)?.summary);
                self.entries.insert(id, Entry { name, source: source.ok(), summary });
            }
        }
        for (id, _) in before.values() {
            self.entries.remove(id);
        }
        self.pending = self.entries.values().filter(|entry| entry.summary.is_none()).count();
        (self.is_discovered, self.is_stale) = (true, true);
        fresh
    }

    pub fn fill(&mut self, id: EntryId, summary: Result<Option<Summary>>) {
        let Some(entry) = self.entries.get_mut(&id) else { return };
        self.pending -= usize::from(entry.summary.is_none());
        entry.summary = summary.transpose();
        if entry.summary.is_none() {
            self.entries.remove(&id);
        }
        self.is_stale = true;
    }

    pub fn is_loaded(&self) -> bool {
        self.is_discovered && self.pending == 0
    }

    pub fn errors(&self) -> impl Iterator<Item = &FileError> {
        self.entries.values().filter_map(|entry| entry.summary.as_ref()?.as_ref().err())
    }

    /// The analysed calls that the filter shows, in order.
    pub fn summaries(&self) -> impl Iterator<Item = (EntryId, &Summary)> {
        self.shown.iter().filter_map(|id| Some((*id, self.entries.get(id)?.summary.as_ref()?.as_ref().ok()?)))
    }

    pub fn selected(&self) -> Option<EntryId> {
        self.shown.get(self.cursor).copied()
    }

    pub fn select(&mut self, id: EntryId) {
        self.cursor = self.shown.iter().position(|shown| *shown == id).unwrap_or(self.cursor);
        self.has_moved = true;
    }

    pub fn neighbour(&self, id: EntryId, step: isize) -> Option<EntryId> {
        self.shown.get(self.shown.iter().position(|shown| *shown == id)?.checked_add_signed(step)?).copied()
    }

    pub fn set_filter(&mut self, filter: &str) {
        filter.clone_into(&mut self.filter);
        (self.is_stale, self.has_moved) = (true, false);
    }

    pub fn sort_by(&mut self, column: Column) {
        (self.reversed, self.sort) = (column == self.sort && !self.reversed, column);
        (self.is_stale, self.has_moved) = (true, false);
    }

    pub fn act(&mut self, action: Action, area: Rect) {
        match action {
            Action::Sort => self.sort_by(Column::ALL[(self.sort as usize + 1) % Column::ALL.len()]),
            Action::Reverse => self.sort_by(self.sort),
            _ => {
                let moved = super::panes::moved(
                    action,
                    self.cursor,
                    self.shown.len(),
                    draw::Layout::of(area).rows.height.into(),
                );
                (self.cursor, self.has_moved) = (moved.unwrap_or(self.cursor), self.has_moved || moved.is_some());
            }
        }
    }

    pub fn settle(&mut self, area: Rect) {
        if std::mem::take(&mut self.is_stale) {
            let (selected, terms) = (self.selected().filter(|_| self.has_moved), filter::terms(&self.filter));
            let mut shown: Vec<_> = self
                .entries
                .iter()
                .filter(|(_, entry)| terms.iter().all(|term| filter::matches(entry, term)))
                .collect();
            shown.sort_by(|(_, a), (_, b)| self.order(a, b));
            self.shown = shown.into_iter().map(|(id, _)| *id).collect();
            let stays = if self.has_moved { self.cursor.min(self.shown.len().saturating_sub(1)) } else { 0 };
            self.cursor = self.shown.iter().position(|id| Some(*id) == selected).unwrap_or(stays);
        }
        self.top =
            super::panes::scrolled(self.top, self.cursor, self.shown.len(), draw::Layout::of(area).rows.height.into());
    }

    /// Each column starts with what a reviewer wants first: the worst, the newest, the longest, the least heard.
    fn order(&self, a: &Entry, b: &Entry) -> Ordering {
        let rank = |entry: &Entry| entry.summary.as_ref().map_or(2, |summary| u8::from(summary.is_ok()));
        let ordering = match (&a.summary, &b.summary, self.sort) {
            (.., Column::Call) => a.name.cmp(&b.name),
            (Some(Ok(a)), Some(Ok(b)), column) => {
                let gravity = |of: &Summary| (of.verdict, Reverse(of.errors), Reverse(of.warnings));
                let finding = |of: &Summary| (of.primary.is_none(), of.primary.map(|(_, code)| code));
                match column {
                    Column::Started => b.started_at.cmp(&a.started_at),
                    Column::Length => b.duration_ms.cmp(&a.duration_ms),
                    Column::Heard => (b.verified.1 - b.verified.0).cmp(&(a.verified.1 - a.verified.0)),
                    Column::Finding => finding(a).cmp(&finding(b)),
                    Column::Call | Column::Verdict => gravity(a).cmp(&gravity(b)),
                }
            }
            _ => return rank(a).cmp(&rank(b)),
        };
        if self.reversed { ordering.reverse() } else { ordering }
    }
}
