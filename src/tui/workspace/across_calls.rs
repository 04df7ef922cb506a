//! Work that changes many calls at once: swapping their roles, and asking a model about them.

use earwitness_model::error::Result;
use earwitness_model::text::count;

use super::Workspace;
use crate::tui::asking::{Asked, Asking};
use crate::tui::list::CallSummary;
use crate::tui::new_mark::ROLES_ARE_FIXED;
use crate::tui::role_swap::RoleSwap;
use crate::tui::task::{RequestId, Response};
use crate::tui::view::View;

impl Workspace {
    /// Every call ends up the other way round from how the open or selected one is now.
    pub fn swap_all_roles(&mut self) -> Response {
        if let Some(under_way) = &self.role_swap {
            return under_way.progress();
        }
        if self.settings.are_roles_fixed {
            return Response::warning(ROLES_ARE_FIXED);
        }
        let leading = self.view.as_ref().map(View::call).or(self.list.selected());
        let Some(leading) = leading.and_then(|call| self.list.summary(call)) else {
            return Response::warning("Select a call that has been analysed first.");
        };
        let (swap, response) = RoleSwap::start(!leading.are_roles_swapped, &mut self.list);
        self.role_swap = Some(swap).filter(|swap| !swap.is_done());
        response
    }

    pub fn on_roles_set(&mut self, request: RequestId, summary: Result<Option<CallSummary>>) -> Response {
        let Some(swap) = &mut self.role_swap else { return Response::none() };
        swap.note_result(summary.as_ref().err().cloned());
        let progress = swap.progress();
        self.role_swap.take_if(|swap| swap.is_done());
        match summary {
            Ok(Some(summary)) => self.show_changed(request, summary).then(progress),
            _ => progress,
        }
    }

    /// `None` when no question can be asked now.
    pub fn what_asking_sends(&self) -> Option<String> {
        let (recipient, calls) = (self.settings.judge.as_ref().ok()?, self.list.shown().len());
        (self.asking.is_none() && calls > 0).then(|| format!("Enter sends {} to {recipient}.", count(calls, "call")))
    }

    pub fn stop_asking_or_say_why_not(&self) -> Response {
        match (&self.asking, &self.settings.judge) {
            (Some(asking), _) => asking.stop(),
            (None, Err(why_not)) => Response::warning(why_not),
            (None, Ok(_)) => Response::warning("No call is shown, so there is nothing to ask about."),
        }
    }

    pub fn ask(&mut self, question: &str) -> Response {
        let (asking, response) = Asking::start(question, &mut self.list);
        self.asking = Some(asking).filter(|asking| !asking.is_done());
        response
    }

    pub fn on_asked(&mut self, request: RequestId, Asked { summary, reply }: Asked) -> Response {
        let shown = summary.map(|summary| self.show_changed(request, summary)).unwrap_or_default();
        let Some(asking) = &mut self.asking else { return shown };
        asking.note_reply(reply);
        let progress = asking.progress();
        if let Some(done) = self.asking.take_if(|asking| asking.is_done()) {
            self.list.sort_and_filter();
            self.problems.show_question(&done.question, &self.list);
        }
        shown.then(progress)
    }

    /// `summary` is of a call beside which something has just been saved.
    fn show_changed(&mut self, request: RequestId, summary: CallSummary) -> Response {
        let is_outdated = self.list.calls().has_changed_since(request);
        self.list.mark_changed(request.call);
        if is_outdated {
            return self.summarise(&[request.call]).then(self.reread_if_changed());
        }
        self.list.fill_newest(request.call, summary);
        self.reread_if_changed()
    }
}
