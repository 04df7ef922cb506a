//! A swap of roles across all the calls, while it is under way.

use earwitness_model::error::FileError;
use earwitness_model::text::count;

use super::list::CallList;
use super::task::{CallId, Response, Task};

pub struct RoleSwap {
    /// Whether the calls end up swapped, or as their files have them.
    to_swapped: bool,
    all: usize,
    done: usize,
    failures: Vec<FileError>,
}

impl RoleSwap {
    /// With a task for each call that can be read.
    pub fn start(to_swapped: bool, list: &mut CallList) -> (Self, Response) {
        let calls: Vec<CallId> = list.calls().iter().map(|(call, _)| call).collect();
        let requests = calls.into_iter().filter_map(|call| list.request(call));
        let tasks: Vec<_> = requests.map(|(request, source)| Task::SetRoles(request, source, to_swapped)).collect();
        let swap = Self { to_swapped, all: tasks.len(), done: 0, failures: Vec::new() };
        let response = Response { tasks, ..swap.progress() };
        (swap, response)
    }

    pub fn note_result(&mut self, failure: Option<FileError>) {
        self.done += 1;
        self.failures.extend(failure);
    }

    pub fn is_done(&self) -> bool {
        self.done >= self.all
    }

    pub fn progress(&self) -> Response {
        let calls = count(self.all, "call");
        match self.failures.first() {
            _ if !self.is_done() => Response::remark(format!("Swapping roles: {} of {calls}…", self.done)),
            Some(first) => {
                Response::error(&format!("Roles were NOT swapped in {} of {calls}. {first}", self.failures.len()))
            }
            None if self.to_swapped => {
                Response::success(format!("Saved: roles are swapped in {calls}. Ctrl-r swaps back."))
            }
            None => Response::success(format!("Saved: roles are as the files have them in {calls}.")),
        }
    }
}
