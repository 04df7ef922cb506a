//! How the calls that the list shows went, their problems, and the cases of one of them.

mod drafting;
pub mod draw;
mod layout;
mod listening;
mod overview;
mod page;

pub use drafting::{draft_rule, draft_rule_of_question, save_draft};
use earwitness_analysis::opinions::is_same_question;
use earwitness_report::problems::{Example, Problem, Problems};
use layout::Layout;
pub use listening::ProblemQueue;
pub use page::ProblemsPage;
use ratatui::layout::{Position, Rect};

use super::cursor;
use super::keys::Action;
use super::list::CallList;
use super::queue::{QueueItem, ToHear};
use super::task::CallId;

/// A folder of this many calls is too much to take in call by call, so it opens on this screen.
const MANY_CALLS: usize = 8;
/// While calls are still being analysed, the problems are worked out again once there are this many percent more.
const REFRESH_AT_PERCENT: usize = 20;

#[derive(Default)]
pub struct ProblemList {
    found: Problems,
    /// The calls that `found` is of, in the order in which its examples count them.
    calls: Vec<CallId>,
    /// That of the call list when `found` was made.
    revision: u64,
    is_shown: bool,
    /// Once the user has done anything, the screen changes only when they ask.
    is_chosen: bool,
    problem: Place,
    /// Set while the selected problem's cases are listed.
    case: Option<Place>,
}

/// A cursor, and the first row in sight.
#[derive(Clone, Copy, Default)]
struct Place {
    cursor: usize,
    top: usize,
}

impl ProblemList {
    pub fn is_shown(&self) -> bool {
        self.is_shown
    }

    pub fn toggle(&mut self) {
        self.is_shown = !self.is_shown;
    }

    pub fn hide(&mut self) {
        self.is_shown = false;
    }

    pub fn is_empty(&self) -> bool {
        self.found.problems.is_empty()
    }

    pub fn stay_on_this_screen(&mut self) {
        self.is_chosen = true;
    }

    pub fn lists_cases(&self) -> bool {
        self.case.is_some()
    }

    pub fn close_cases(&mut self) {
        self.case = None;
    }

    fn selected(&self) -> Option<&Problem> {
        self.found.problems.get(self.problem.cursor)
    }

    pub fn selected_question(&self) -> Option<&str> {
        self.selected()?.key.question.as_deref()
    }

    /// Turns to the question's cases, if it has any.
    pub fn show_question(&mut self, question: &str, list: &CallList) {
        self.refresh(list);
        let is_its = |problem: &Problem| problem.key.question.as_ref().is_some_and(|it| is_same_question(it, question));
        if let Some(place) = self.found.problems.iter().position(is_its) {
            (self.problem.cursor, self.case, self.is_shown) = (place, Some(Place::default()), true);
        }
    }

    fn item(&self, case: &Example) -> QueueItem {
        QueueItem { call: self.calls[case.call], what: ToHear::Finding(case.finding.clone()) }
    }

    pub fn queue(&self) -> Option<ProblemQueue> {
        let cases = self.selected()?.listening_order.iter();
        Some(ProblemQueue::new(cases.map(|case| self.item(case)).collect(), self.selected_question()))
    }

    /// Lists the selected problem's cases. In that list, returns the case to play.
    pub fn enter(&mut self) -> Option<QueueItem> {
        let problem = self.selected()?;
        let Some(case) = self.case else {
            self.case = Some(Place::default());
            return None;
        };
        problem.listening_order.get(case.cursor).map(|case| self.item(case))
    }

    /// The place in the list that is showing, and that list's length.
    fn active(&mut self) -> (&mut Place, usize) {
        let cases = self.selected().map_or(0, |problem| problem.listening_order.len());
        match &mut self.case {
            Some(place) => (place, cases),
            None => (&mut self.problem, self.found.problems.len()),
        }
    }

    pub fn act(&mut self, action: Action, area: Rect) {
        let page_rows = Layout::of(self, area).rows.height.into();
        let (place, len) = self.active();
        place.cursor = cursor::moved(action, place.cursor, len, page_rows).unwrap_or(place.cursor);
    }

    /// Selects the row under the mouse. Returns whether it was selected already.
    pub fn click(&mut self, at: Position, area: Rect) -> bool {
        let rows = Layout::of(self, area).rows;
        let (place, len) = self.active();
        let clicked = rows.contains(at).then(|| place.top + usize::from(at.y - rows.y)).filter(|&row| row < len);
        clicked.is_some_and(|row| std::mem::replace(&mut place.cursor, row) == row)
    }

    /// It does no work while it is out of sight, since it reads every call.
    pub fn settle(&mut self, list: &CallList, area: Rect) {
        if !self.is_chosen {
            self.is_shown = self.is_shown || (list.len() >= MANY_CALLS && list.filter().is_empty());
            self.is_chosen = self.is_shown || list.is_loaded();
        }
        if self.is_shown && self.is_due(list) {
            self.refresh(list);
        }
        let rows = Layout::of(self, area).rows.height.into();
        let (place, len) = self.active();
        place.cursor = place.cursor.min(len.saturating_sub(1));
        place.top = cursor::scrolled(place.top, place.cursor, len, rows);
    }

    fn is_due(&self, list: &CallList) -> bool {
        let has_grown =
            || list.summaries().count().abs_diff(self.calls.len()) * 100 >= self.calls.len() * REFRESH_AT_PERCENT;
        self.revision != list.revision() && (list.is_loaded() || has_grown())
    }

    /// The cursor follows its problem, unless it is resting on the worst one.
    fn refresh(&mut self, list: &CallList) {
        let has_moved = self.problem.cursor > 0 || self.lists_cases();
        let key = self.selected().filter(|_| has_moved).map(|problem| problem.key.clone());
        let digests = list.summaries().filter_map(|(call, summary)| Some((call, summary.digest.as_ref()?)));
        let (calls, digests): (Vec<_>, Vec<_>) = digests.unzip();
        (self.found, self.calls, self.revision) = (Problems::for_listening(&digests), calls, list.revision());
        self.found.overview.unread_files = list.errors().count();
        match self.found.problems.iter().position(|problem| Some(&problem.key) == key.as_ref()) {
            Some(place) => self.problem.cursor = place,
            None => self.close_cases(),
        }
    }
}
