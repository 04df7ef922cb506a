//! The open call: what is selected in it, and what has been heard of it.

mod entry;
mod marking;
mod navigate;
mod window;

use std::collections::BTreeMap;

pub use entry::{Entry, Pane};
pub use marking::result_of;
use window::Drag;

use super::task::{CallId, RequestId};
use crate::call::{Channel, RecMs, Span, Speaker, Stage};
use crate::diagnosis::scorecard::Aspect;
use crate::diagnosis::{Diagnosis, hearing};
use crate::evidence::{Audio, Evidence};
use crate::marks::{Listened, Via};

/// A pane's entries, and how it is scrolled.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub entries: Vec<Entry>,
    pub cursor: usize,
    pub top: usize,
}

/// Words that a machine recognised on request.
pub struct Transcribed {
    pub speaker: Speaker,
    pub span: Span,
    pub text: String,
}

pub struct View {
    /// The request that `diagnosis` came from.
    request: RequestId,
    diagnosis: Diagnosis,
    reviewer: String,
    scorecard: Vec<Aspect>,
    story: Option<String>,
    findings_by_row: BTreeMap<usize, Vec<usize>>,
    listings: [Listing; Pane::ALL.len()],
    focus: Pane,
    /// The pane that the tabs show while the focus is elsewhere.
    tab: Pane,
    is_enlarged: bool,
    selected: Entry,
    /// The selection before a run of Tab presses.
    tabbed_from: Option<Entry>,
    /// The window, once the reviewer has moved its edges.
    moved_window: Option<Span>,
    /// Steps in from the window with its neighbours.
    zoom: i8,
    drag: Option<Drag>,
    listened: Vec<Listened>,
    transcribed: Vec<Transcribed>,
    last_search: String,
}

impl View {
    pub fn new(request: RequestId, diagnosis: Diagnosis, reviewer: &str) -> Self {
        let call = &diagnosis.evidence().call;
        let has_tools = !call.tool_calls.is_empty() || call.declared_tools.is_some();
        let first = first_entry(&diagnosis);
        let mut view = Self {
            request,
            diagnosis,
            reviewer: reviewer.to_owned(),
            scorecard: Vec::new(),
            story: None,
            findings_by_row: BTreeMap::new(),
            listings: Default::default(),
            focus: Pane::Timeline,
            tab: if has_tools { Pane::Tools } else { Pane::Words },
            is_enlarged: false,
            selected: first,
            tabbed_from: None,
            moved_window: None,
            zoom: 0,
            drag: None,
            listened: Vec::new(),
            transcribed: Vec::new(),
            last_search: String::new(),
        };
        view.list_entries();
        view.select(first);
        view
    }

    /// Shows a newer diagnosis of the same call, with the same thing selected if it still has it.
    pub fn replace(&mut self, request: RequestId, diagnosis: Diagnosis) {
        let old = std::mem::replace(&mut self.diagnosis, diagnosis);
        self.request = request;
        self.list_entries();
        let listed: Vec<Entry> = self.all_entries().collect();
        let again = self.selected.find_again(&old, &self.diagnosis, &listed);
        let moved_window = self.moved_window;
        self.select(again);
        self.moved_window = moved_window;
    }

    /// Rebuilds all that holds an index into the diagnosis.
    fn list_entries(&mut self) {
        self.scorecard = self.diagnosis.scorecard();
        self.story = self.diagnosis.story();
        self.findings_by_row.clear();
        for (index, finding) in self.diagnosis.findings.iter().enumerate() {
            self.findings_by_row.entry(finding.row).or_default().push(index);
        }
        for pane in Pane::ALL {
            let listing = &mut self.listings[pane as usize];
            listing.entries = pane.entries(&self.diagnosis, self.scorecard.len());
            listing.cursor = listing.cursor.min(listing.entries.len().saturating_sub(1));
        }
    }

    fn all_entries(&self) -> impl Iterator<Item = Entry> {
        self.listings.iter().flat_map(|listing| &listing.entries).copied()
    }

    pub fn request(&self) -> RequestId {
        self.request
    }

    pub fn call(&self) -> CallId {
        self.request.call
    }

    pub fn diagnosis(&self) -> &Diagnosis {
        &self.diagnosis
    }

    pub fn evidence(&self) -> &Evidence {
        self.diagnosis.evidence()
    }

    pub fn audio(&self) -> Option<&Audio> {
        self.evidence().audio.as_ref()
    }

    pub fn scorecard(&self) -> &[Aspect] {
        &self.scorecard
    }

    pub fn story(&self) -> Option<&str> {
        self.story.as_deref()
    }

    pub fn listing(&self, pane: Pane) -> &Listing {
        &self.listings[pane as usize]
    }

    pub fn selected(&self) -> Entry {
        self.selected
    }

    /// The row that the selection lies in.
    pub fn row(&self) -> usize {
        self.listing(Pane::Timeline).cursor
    }

    pub fn findings_in(&self, row: usize) -> &[usize] {
        self.findings_by_row.get(&row).map_or(&[], Vec::as_slice)
    }

    /// The selected finding, or the gravest of the selected row.
    pub fn current_finding(&self) -> Option<usize> {
        let gravest_first = |&finding: &usize| std::cmp::Reverse(self.diagnosis.findings[finding].severity);
        match self.selected {
            _ if self.moved_window.is_some() => None,
            Entry::Finding(finding) => Some(finding),
            Entry::Row(row) => self.findings_in(row).iter().copied().min_by_key(gravest_first),
            _ => None,
        }
    }

    pub fn transcribed(&self) -> &[Transcribed] {
        &self.transcribed
    }

    pub fn set_transcribed(&mut self, lines: Vec<Transcribed>) {
        self.transcribed = lines;
    }

    pub fn add_listened(&mut self, channel: Channel, span: Span<RecMs>, via: Via) {
        let Some(audio) = &self.diagnosis.evidence().audio else { return };
        for &speaker in channel.speakers() {
            let channel = hearing::physical(audio, speaker);
            let continues = |earlier: &&mut Listened| {
                (earlier.channel, earlier.via) == (channel, via)
                    && (earlier.from_ms..=earlier.to_ms).contains(&span.start)
            };
            match self.listened.iter_mut().rev().find(continues) {
                Some(earlier) => earlier.to_ms = earlier.to_ms.max(span.end),
                None => self.listened.push(Listened { channel, from_ms: span.start, to_ms: span.end, via }),
            }
        }
    }

    /// For when the recording has changed, so that what was played is no longer the call's audio.
    pub fn forget_listening(&mut self) {
        self.listened.clear();
        self.transcribed.clear();
    }
}

/// The primary failure, or else the first finding that is about the call and not about its recording.
fn first_entry(diagnosis: &Diagnosis) -> Entry {
    let findings = &diagnosis.findings;
    let about_the_call = || findings.iter().position(|finding| finding.stage() != Some(Stage::Recorder));
    let Some(index) = diagnosis.primary_failure().or_else(about_the_call) else { return Entry::Row(0) };
    let finding = &findings[index];
    // A finding on a whole state is opened as that state, which plays exactly and without a lead-in.
    if finding.span == diagnosis.evidence().rows[finding.row].span {
        Entry::Row(finding.row)
    } else {
        Entry::Finding(index)
    }
}
