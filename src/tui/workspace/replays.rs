//! Goes between the same moment in a call and in its replay.

use super::Workspace;
use crate::tui::list::CallSummary;
use crate::tui::task::{CallId, Response};
use crate::tui::waiting::OnArrival;

impl Workspace {
    pub(super) fn go_before_or_after(&mut self) -> Response {
        let Some(view) = &self.view else { return Response::none() };
        let (open, at) = (view.call(), view.window().start);
        if let Some((first_id, moments)) = self.list.summary(open).and_then(|summary| summary.replay_of.as_ref()) {
            let Some((first, _)) = self.all_summaries().find(|(_, summary)| summary.session_id == *first_id) else {
                return self.not_open("The first call");
            };
            let arrival =
                OnArrival::ShowMoment(moments.in_first(at), "Before: this is the first call. B goes to the replay.");
            self.left_replay = Some(open);
            return self.open(first, arrival);
        }
        let replays = self.all_summaries().filter_map(|(call, summary)| {
            let (_, moments) =
                summary.replay_of.as_ref().filter(|(first_id, _)| first_id == view.diagnosis().session_id())?;
            Some((call, summary.started_at, moments))
        });
        let chosen = replays.max_by_key(|&(call, started_at, _)| (Some(call) == self.left_replay, started_at));
        match chosen.map(|(replay, _, moments)| (replay, moments.in_replay(at))) {
            Some((replay, at)) => {
                self.open(replay, OnArrival::ShowMoment(at, "After: this is the replay. B goes to the first call."))
            }
            None => self.not_open("A replay of this call"),
        }
    }

    /// The filter may hide the other call, as `dead_air` hides a replay that is free of it.
    fn all_summaries(&self) -> impl Iterator<Item = (CallId, &CallSummary)> {
        self.list.calls().iter().filter_map(|(call, _)| Some((call, self.list.summary(call)?)))
    }

    fn not_open(&self, wanted: &str) -> Response {
        Response::warning(if self.list.is_loaded() {
            format!("{wanted} is not open. Name both: earwitness CALL REPLAY")
        } else {
            format!("{wanted} has not been found yet. Calls are still being read.")
        })
    }
}
