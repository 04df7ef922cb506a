//! The results that the interface is waiting for, and the keys that must wait with it.

use std::collections::VecDeque;

use earwitness_model::call::CallMs;

use super::message::Typed;
use super::queue::QueueItem;
use super::task::RequestId;

/// What to do once a call has opened.
#[derive(Clone, Debug)]
pub enum OnArrival {
    /// At the filter's match, if there is one.
    Show,
    /// The same, as a transcript.
    Read,
    /// The moment that matches one in the call that was left, and what to say of it.
    ShowMoment(CallMs, &'static str),
    Play(QueueItem),
    PlayAndUndo(QueueItem),
}

#[derive(Default)]
pub struct Waiting {
    opening: Option<(RequestId, OnArrival)>,
    /// The open call is being read again because its files changed.
    rereading: Option<RequestId>,
    /// A mark is on disk and the open call does not show it yet, so the next key would act on a wrong picture.
    keys_need_reread: bool,
    is_saving: bool,
    typed_ahead: VecDeque<Typed>,
}

impl Waiting {
    pub fn holds_keys(&self) -> bool {
        self.opening.is_some() || self.is_saving()
    }

    pub fn is_opening(&self) -> bool {
        self.opening.is_some()
    }

    pub fn is_saving(&self) -> bool {
        self.is_saving || self.keys_need_reread
    }

    pub fn is_rereading(&self) -> bool {
        self.rereading.is_some()
    }

    pub fn open(&mut self, request: RequestId, on_arrival: OnArrival) {
        self.opening = Some((request, on_arrival));
    }

    /// `None` unless `request` is the one that was waited for.
    pub fn take_opening(&mut self, request: RequestId) -> Option<OnArrival> {
        self.opening.take_if(|(awaited, _)| *awaited == request).map(|(_, on_arrival)| on_arrival)
    }

    /// Going back does not wait for a slow file, unless a mark or an earlier key must come first.
    pub fn give_up_opening(&mut self) -> bool {
        let is_free = self.typed_ahead.is_empty() && !self.is_saving();
        if is_free {
            self.opening = None;
        }
        is_free
    }

    pub fn reread(&mut self, request: RequestId, holds_keys: bool) {
        self.rereading = Some(request);
        self.keys_need_reread = holds_keys;
    }

    /// Returns whether `request` is the one that was waited for.
    pub fn take_reread(&mut self, request: RequestId) -> bool {
        let is_awaited = self.rereading == Some(request);
        if is_awaited {
            self.give_up_reread();
        }
        is_awaited
    }

    pub fn give_up_reread(&mut self) {
        self.rereading = None;
        self.keys_need_reread = false;
    }

    pub fn set_saving(&mut self, is_saving: bool) {
        self.is_saving = is_saving;
    }

    pub fn hold(&mut self, typed: Typed) {
        self.typed_ahead.push_back(typed);
    }

    pub fn has_held(&self, typed: &Typed) -> bool {
        self.typed_ahead.contains(typed)
    }

    /// The next key that came too early, once there is nothing to wait for.
    pub fn release(&mut self) -> Option<Typed> {
        if self.holds_keys() { None } else { self.typed_ahead.pop_front() }
    }

    pub fn drop_held(&mut self) {
        self.typed_ahead.clear();
    }
}
