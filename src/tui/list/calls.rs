//! What is known of each call, and whether that is still true of its files.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use earwitness_model::error::Result;
use earwitness_model::source::Source;
use earwitness_report::find::{Filter, Searchable};

use super::CallSummary;
use crate::tui::task::{CallId, RequestId};

/// A call, or a file that cannot be read.
pub struct Found {
    pub source: Result<Source>,
    pub fingerprint: Fingerprint,
}

/// Hashes that change when a call's files do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fingerprint {
    pub all_files: u64,
    pub audio: u64,
}

pub struct ListedCall {
    pub name: String,
    /// For searching: its name, its session id and the path of its files.
    pub known_as: String,
    /// `None` for a file that could not be read at all.
    source: Option<Source>,
    /// `None` until it has been analysed.
    pub summary: Option<Result<CallSummary>>,
    /// The number of the request that `summary` answers.
    summarised_at: u64,
    /// Requests with a lower number may have read the files before their last change.
    changed_at: u64,
    audio_changed_at: u64,
}

impl ListedCall {
    pub fn fits(&self, filter: &Filter) -> bool {
        match &self.summary {
            Some(Ok(summary)) => filter.takes(&summary.searchable),
            _ => filter.takes_call_named(&self.known_as),
        }
    }

    /// Its files have changed since its summary was made.
    pub fn is_outdated(&self) -> bool {
        self.source.is_some() && self.summarised_at < self.changed_at
    }
}

/// Whether a diagnosis is still that of the call's files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Freshness {
    Current,
    Updating,
    Unreadable,
    Gone,
}

/// A path, a session id, and how many calls before it share both.
type Place = (PathBuf, String, usize);

#[derive(Default)]
pub struct Calls {
    listed: BTreeMap<CallId, ListedCall>,
    /// It also remembers the calls that the command line left out, so that they are not read again.
    seen: HashMap<Place, (CallId, Fingerprint)>,
    /// Goes up with every change and every request, which puts them all in one order.
    counter: u64,
    /// How many have no summary yet.
    pending: usize,
}

impl Calls {
    pub fn get(&self, call: CallId) -> Option<&ListedCall> {
        self.listed.get(&call)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (CallId, &ListedCall)> {
        self.listed.iter().map(|(id, call)| (*id, call))
    }

    pub fn pending(&self) -> usize {
        self.pending
    }

    fn next_number(&mut self) -> u64 {
        self.counter += 1;
        self.counter
    }

    /// Makes it hold exactly `found`, and returns the calls that are new or have changed.
    pub fn reconcile(&mut self, found: Vec<Found>) -> Vec<CallId> {
        let mut before = std::mem::take(&mut self.seen);
        let mut changed = Vec::new();
        for found in found {
            let place = self.free_place(&found.source);
            let earlier = before.remove(&place);
            let id = earlier.map_or_else(|| CallId(self.next_number()), |(id, _)| id);
            let earlier = earlier.map(|(_, fingerprint)| fingerprint);
            self.seen.insert(place, (id, found.fingerprint));
            if earlier != Some(found.fingerprint) {
                changed.extend(found.source.is_ok().then_some(id));
                self.note_change(id, found, earlier);
            }
        }
        for (gone, _) in before.values() {
            self.listed.remove(gone);
        }
        self.pending = self.listed.values().filter(|call| call.summary.is_none()).count();
        changed
    }

    fn free_place(&self, source: &Result<Source>) -> Place {
        let mut place = match source {
            Ok(source) => (source.path().to_owned(), source.session_id.clone(), 0),
            Err(error) => (error.path.clone(), String::new(), 0),
        };
        while self.seen.contains_key(&place) {
            place.2 += 1;
        }
        place
    }

    /// The old summary stays until the new one comes, so that the row keeps its place.
    fn note_change(&mut self, id: CallId, found: Found, earlier: Option<Fingerprint>) {
        let now = self.next_number();
        let old = self.listed.remove(&id);
        let has_same_audio = earlier.is_some_and(|earlier| earlier.audio == found.fingerprint.audio);
        let audio_changed_at = old.as_ref().filter(|_| has_same_audio).map_or(now, |old| old.audio_changed_at);
        let summarised_at = old.as_ref().map_or(0, |old| old.summarised_at);
        let (name, summary) = match &found.source {
            Ok(source) => (source.name.clone(), old.and_then(|old| old.summary)),
            Err(error) => (error.path.display().to_string(), Some(Err(error.clone()))),
        };
        let source = found.source.ok();
        let known_as = source.as_ref().map_or(name.clone(), Searchable::names_of);
        self.listed.insert(
            id,
            ListedCall { name, known_as, source, summary, summarised_at, changed_at: now, audio_changed_at },
        );
    }

    /// For a change that the files' fingerprint does not show, such as a new correction.
    pub fn mark_changed(&mut self, call: CallId) {
        let now = self.next_number();
        if let Some(call) = self.listed.get_mut(&call) {
            call.changed_at = now;
        }
    }

    /// `None` for a call that is gone or cannot be read at all.
    pub fn request(&mut self, call: CallId) -> Option<(RequestId, Source)> {
        let source = self.listed.get(&call)?.source.clone()?;
        Some((RequestId { call, number: self.next_number() }, source))
    }

    /// The answer to an older request than the last one answered is dropped.
    pub fn fill(&mut self, request: RequestId, summary: Result<Option<CallSummary>>) {
        let listed = self.listed.get_mut(&request.call);
        let Some(call) = listed.filter(|call| call.summarised_at < request.number) else { return };
        self.pending -= usize::from(call.summary.is_none());
        call.summarised_at = request.number;
        call.summary = summary.transpose();
        if call.summary.is_none() {
            self.listed.remove(&request.call);
        }
    }

    /// For a summary that is newer than anything asked for so far.
    pub fn fill_newest(&mut self, call: CallId, summary: CallSummary) {
        let number = self.next_number();
        self.fill(RequestId { call, number }, Ok(Some(summary)));
    }

    pub fn has_changed_since(&self, request: RequestId) -> bool {
        self.get(request.call).is_some_and(|call| call.changed_at > request.number)
    }

    pub fn has_audio_changed_since(&self, request: RequestId) -> bool {
        self.get(request.call).is_some_and(|call| call.audio_changed_at > request.number)
    }

    pub fn freshness(&self, request: RequestId) -> Freshness {
        match self.get(request.call) {
            None => Freshness::Gone,
            Some(_) if !self.has_changed_since(request) => Freshness::Current,
            Some(call @ ListedCall { summary: Some(Err(_)), .. }) if !call.is_outdated() => Freshness::Unreadable,
            Some(_) => Freshness::Updating,
        }
    }
}
