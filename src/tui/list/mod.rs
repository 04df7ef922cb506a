//! The call list: which calls it shows, in which order, and which is selected.

mod calls;
pub mod draw;
mod layout;
mod order;
mod preview;
mod summary;

use calls::Calls;
pub use calls::{Fingerprint, Found, Freshness, ListedCall};
use earwitness_model::error::{FileError, Result};
use earwitness_model::source::Source;
use earwitness_report::find::Filter;
use layout::Layout;
use order::{Column, Order};
use ratatui::layout::{Position, Rect};
pub use summary::CallSummary;

use super::cursor;
use super::keys::Action;
use super::task::{CallId, RequestId};

#[derive(Default)]
pub struct CallList {
    calls: Calls,
    is_discovered: bool,
    filter: Filter,
    order: Order,
    /// The calls that the filter shows, in order.
    shown: Vec<CallId>,
    needs_sorting: bool,
    /// Goes up whenever the calls that are shown, or what is known of them, may have changed.
    revision: u64,
    cursor: usize,
    top: usize,
    /// Until the user moves, the cursor stays on the worst call as the order changes.
    has_moved: bool,
}

impl CallList {
    pub fn calls(&self) -> &Calls {
        &self.calls
    }

    /// Makes the list hold exactly `found`, and returns the calls that are new or have changed.
    pub fn reconcile(&mut self, found: Vec<Found>) -> Vec<CallId> {
        self.is_discovered = true;
        self.needs_sorting = true;
        self.calls.reconcile(found)
    }

    pub fn request(&mut self, call: CallId) -> Option<(RequestId, Source)> {
        self.calls.request(call)
    }

    pub fn fill(&mut self, request: RequestId, summary: Result<Option<CallSummary>>) {
        self.needs_sorting = true;
        self.calls.fill(request, summary);
    }

    pub fn fill_newest(&mut self, call: CallId, summary: CallSummary) {
        self.needs_sorting = true;
        self.calls.fill_newest(call, summary);
    }

    pub fn mark_changed(&mut self, call: CallId) {
        self.calls.mark_changed(call);
    }

    pub fn summary(&self, call: CallId) -> Option<&CallSummary> {
        self.calls.get(call)?.summary.as_ref()?.as_ref().ok()
    }

    pub fn len(&self) -> usize {
        self.calls.iter().len()
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn is_discovered(&self) -> bool {
        self.is_discovered
    }

    pub fn is_loaded(&self) -> bool {
        self.is_discovered && self.calls.pending() == 0
    }

    pub fn errors(&self) -> impl Iterator<Item = &FileError> {
        self.calls.iter().filter_map(|(_, call)| call.summary.as_ref()?.as_ref().err())
    }

    pub fn shown(&self) -> &[CallId] {
        &self.shown
    }

    /// The analysed calls that the filter shows, in order.
    pub fn summaries(&self) -> impl Iterator<Item = (CallId, &CallSummary)> {
        self.shown.iter().filter_map(|&id| Some((id, self.summary(id)?)))
    }

    pub fn position(&self, call: CallId) -> Option<usize> {
        self.shown.iter().position(|shown| *shown == call)
    }

    pub fn selected(&self) -> Option<CallId> {
        self.shown.get(self.cursor).copied()
    }

    pub fn select(&mut self, call: CallId) {
        self.cursor = self.position(call).unwrap_or(self.cursor);
        self.has_moved = true;
    }

    pub fn neighbour(&self, call: CallId, direction: isize) -> Option<CallId> {
        self.shown.get(self.position(call)?.checked_add_signed(direction)?).copied()
    }

    pub fn filter(&self) -> &Filter {
        &self.filter
    }

    pub fn set_filter(&mut self, filter: Filter) {
        self.filter = filter;
        self.needs_sorting = true;
        self.has_moved = false;
    }

    fn sort_by(&mut self, column: Column) {
        self.order = self.order.then_by(column);
        self.needs_sorting = true;
        self.has_moved = false;
    }

    /// It passes over those that no call has a value for.
    fn next_column(&self, area: Rect) -> Column {
        let mut column = self.order.column.next();
        while column != Column::Finding && layout::wanted_width(self, column, area.width.into()) == 0 {
            column = column.next();
        }
        column
    }

    pub fn act(&mut self, action: Action, area: Rect) {
        let page_rows = Layout::of(self, area).rows.height.into();
        match (action, cursor::moved(action, self.cursor, self.shown.len(), page_rows)) {
            (Action::Sort, _) => self.sort_by(self.next_column(area)),
            (Action::Reverse, _) => self.sort_by(self.order.column),
            (_, Some(cursor)) => {
                self.cursor = cursor;
                self.has_moved = true;
            }
            (_, None) => {}
        }
    }

    /// A click on a heading sorts, and one on a row selects. Returns the call if it was selected already.
    pub fn click(&mut self, at: Position, area: Rect) -> Option<CallId> {
        let layout = Layout::of(self, area);
        if layout.headings.contains(at) {
            self.sort_by(layout::column_at(self, area.width, at.x)?);
        }
        let row = layout.rows.contains(at).then(|| usize::from(at.y - layout.rows.y))?;
        let call = *self.shown.get(self.top + row)?;
        let was_selected = self.selected() == Some(call);
        self.select(call);
        was_selected.then_some(call)
    }

    pub fn settle(&mut self, area: Rect) {
        self.sort_and_filter();
        self.top = cursor::scrolled(self.top, self.cursor, self.shown.len(), Layout::of(self, area).rows.height.into());
    }

    pub fn sort_and_filter(&mut self) {
        if !std::mem::take(&mut self.needs_sorting) {
            return;
        }
        self.revision += 1;
        let selected = self.selected();
        let mut shown: Vec<_> = self.calls.iter().filter(|(_, call)| call.fits(&self.filter)).collect();
        shown.sort_by(|(_, a), (_, b)| self.order.compare(a, b));
        self.shown = shown.into_iter().map(|(id, _)| id).collect();
        let same_place = self.cursor.min(self.shown.len().saturating_sub(1));
        self.cursor =
            if self.has_moved { selected.and_then(|call| self.position(call)).unwrap_or(same_place) } else { 0 };
    }
}
