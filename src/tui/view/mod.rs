//! The open call: what is selected in it, and what has been heard of it.

mod entry;
mod listening;
mod marking;
mod navigate;
mod outline;
mod reading;
mod replies;
mod search;
mod window;

use earwitness_analysis::diagnosis::Diagnosis;
use earwitness_analysis::evidence::Evidence;
use earwitness_analysis::marks::Listened;
use earwitness_model::call::{RecordingId, Span, Speaker, Stage};
pub use entry::{Entry, Pane};
pub use marking::result_of;
use outline::Outline;
pub use outline::spoken_span;
use reading::WayBack;
pub use search::Match;
use search::Search;
use window::Drag;

use super::task::{CallId, RequestId};
use super::wave::Sound;

/// A pane's entries, and how it is scrolled.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub entries: Vec<Entry>,
    pub cursor: usize,
    pub top: usize,
    /// The lines of the cursor's entry that are scrolled out of sight, when it is taller than its pane.
    pub skipped: usize,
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
    outline: Outline,
    listings: [Listing; Pane::ALL.len()],
    focus: Pane,
    /// The pane that the tabs show while the focus is elsewhere; `None` while none is worth its room.
    tab: Option<Pane>,
    is_enlarged: bool,
    selected: Entry,
    /// The selection before a run of Tab presses.
    tabbed_from: Option<Entry>,
    /// The window, once the reviewer has moved its edges.
    moved_window: Option<Span>,
    /// Steps in from the window with its neighbours.
    zoom: i8,
    drag: Option<Drag>,
    /// The one that is shown and played.
    recording: RecordingId,
    listened: Vec<(RecordingId, Listened)>,
    transcribed: Vec<Transcribed>,
    search: Search,
    /// Where leaving the transcript leads.
    way_back: Option<WayBack>,
}

impl View {
    pub fn new(request: RequestId, diagnosis: Diagnosis, reviewer: &str) -> Self {
        let first = first_entry(&diagnosis);
        let mut view = Self {
            request,
            diagnosis,
            reviewer: reviewer.to_owned(),
            outline: Outline::default(),
            listings: Default::default(),
            focus: Pane::Timeline,
            tab: None,
            is_enlarged: false,
            selected: first,
            tabbed_from: None,
            moved_window: None,
            zoom: 0,
            drag: None,
            recording: RecordingId::Main,
            listened: Vec::new(),
            transcribed: Vec::new(),
            search: Search::default(),
            way_back: None,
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
        let (moved_window, recording) = (self.moved_window, self.recording);
        self.select(again);
        self.moved_window = moved_window;
        self.recording = if self.has_two_recordings() { recording } else { RecordingId::Main };
    }

    /// Rebuilds all that holds an index into the diagnosis.
    fn list_entries(&mut self) {
        self.outline = Outline::of(&self.diagnosis);
        for pane in Pane::ALL {
            let listing = &mut self.listings[pane as usize];
            listing.entries = pane.entries(&self.diagnosis, &self.outline);
            listing.cursor = listing.cursor.min(listing.entries.len().saturating_sub(1));
        }
        let has = |pane: &Pane| self.has_pane(*pane);
        // Rows that are turns show their words already.
        let transcript = Some(Pane::Transcript).filter(|_| self.outline.has_states && self.outline.has_words);
        let tab = [self.tab, Some(Pane::Tools), transcript].into_iter().flatten().find(has);
        let focus = Some(self.focus).filter(has).unwrap_or(Pane::Timeline);
        (self.tab, self.focus) = (tab, focus);
        self.search.run_on(&self.diagnosis);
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

    /// What the lanes show.
    pub fn sound(&self) -> Option<Sound<'_>> {
        Sound::of(self.audio(), self.evidence())
    }

    pub fn outline(&self) -> &Outline {
        &self.outline
    }

    /// The panes that have something to say.
    pub fn panes(&self) -> impl Iterator<Item = Pane> {
        Pane::ALL.into_iter().filter(|&pane| self.has_pane(pane))
    }

    fn has_pane(&self, pane: Pane) -> bool {
        let names_unused_tool = || self.diagnosis.findings.iter().any(|finding| finding.tool.is_some());
        !self.listing(pane).entries.is_empty() || (pane == Pane::Tools && names_unused_tool())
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

    /// The selected finding, or the gravest of the selected row.
    pub fn current_finding(&self) -> Option<usize> {
        let gravest_first = |&finding: &usize| std::cmp::Reverse(self.diagnosis.findings[finding].harm());
        match self.selected {
            _ if self.moved_window.is_some() => None,
            Entry::Finding(finding) => Some(finding),
            Entry::Row(row) => self.outline.findings_in(row).iter().copied().min_by_key(gravest_first),
            _ => None,
        }
    }

    pub fn transcribed(&self) -> &[Transcribed] {
        &self.transcribed
    }

    pub fn set_transcribed(&mut self, lines: Vec<Transcribed>) {
        self.transcribed = lines;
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
