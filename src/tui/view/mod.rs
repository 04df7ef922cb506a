//! The open call: what is selected in it, and what has been heard of it.

pub mod draw;
pub mod layout;
mod navigate;
pub mod window;
mod words;

use std::collections::BTreeMap;
use std::sync::Arc;

use super::list::EntryId;
use super::panes::Pane;
use crate::call::{CallMs, Channel, RecMs, Span, Speaker};
use crate::diagnosis::scorecard::Aspect;
use crate::diagnosis::{Diagnosis, Markable, hearing};
use crate::evidence::latency::Measure;
use crate::marks::{Listened, Via};
use crate::report::clip::LEAD_IN_MS;

/// A tool call of which the agent never speaks is heard with this much after it.
const AFTER_TOOL_MS: i64 = 3000;

/// An entry of any pane. Each has a window, so scrolling, playing and marking work alike for all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pick {
    Row(usize),
    Finding(usize),
    Tool(usize),
    Claim(usize),
    Turn(usize),
    Measure(Measure),
    Sample(Measure, Span),
    Aspect(usize),
}

#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub picks: Vec<Pick>,
    pub cursor: usize,
    pub top: usize,
}

pub struct View {
    pub entry: EntryId,
    pub diagnosis: Diagnosis,
    pub scorecard: Vec<Aspect>,
    pub story: Option<String>,
    findings_by_row: BTreeMap<usize, Vec<usize>>,
    listings: [Listing; Pane::ALL.len()],
    pub focus: Pane,
    /// The pane that the tabs show while the focus is elsewhere.
    pub tab: Pane,
    pub enlarged: bool,
    pub picked: Pick,
    /// The window's edges, once the reviewer has moved them.
    pub edges: Option<Span>,
    /// Steps in from the window with its neighbours.
    pub zoom: i8,
    /// During a drag: the stretch that was on show, and where the drag began.
    pub dragged: Option<(Span, CallMs)>,
    pub last_marked: Option<Markable>,
    pub listened: Vec<Listened>,
    /// A machine's words for the last window that was transcribed here.
    pub transcribed: Vec<(Speaker, Span, String)>,
    last_search: String,
    /// The selection before a run of Tab presses.
    tabbed_from: Option<Pick>,
}

impl View {
    /// Opens on the primary failure, or else on the first thing that the tools have to show.
    pub fn new(entry: EntryId, diagnosis: Diagnosis) -> Self {
        let has_tools =
            !diagnosis.evidence().call.tool_calls.is_empty() || diagnosis.evidence().call.declared_tools.is_some();
        let mut view = Self {
            entry,
            diagnosis,
            scorecard: Vec::new(),
            story: None,
            findings_by_row: BTreeMap::new(),
            listings: Default::default(),
            focus: Pane::States,
            tab: if has_tools { Pane::Tools } else { Pane::Words },
            enlarged: false,
            picked: Pick::Row(0),
            edges: None,
            zoom: 0,
            dragged: None,
            last_marked: None,
            listened: Vec::new(),
            transcribed: Vec::new(),
            last_search: String::new(),
            tabbed_from: None,
        };
        view.index();
        let (findings, rows) = (&view.diagnosis.findings, &view.diagnosis.evidence().rows);
        let first = view
            .diagnosis
            .primary_failure()
            .or_else(|| findings.iter().position(|finding| finding.stage() != Some(crate::call::Stage::Recorder)));
        // A finding on a whole state is opened as that state, which plays exactly and without a lead-in.
        let pick = |index: usize| {
            if findings[index].span == rows[findings[index].row].span {
                Pick::Row(findings[index].row)
            } else {
                Pick::Finding(index)
            }
        };
        view.pick(first.map_or(Pick::Row(0), pick));
        view
    }

    fn index(&mut self) {
        (self.scorecard, self.story) = (self.diagnosis.scorecard(), self.diagnosis.story());
        self.findings_by_row.clear();
        for (index, finding) in self.diagnosis.findings.iter().enumerate() {
            self.findings_by_row.entry(finding.row).or_default().push(index);
        }
        for pane in Pane::ALL {
            let (picks, listing) = (pane.picks(self), &mut self.listings[pane as usize]);
            listing.cursor = listing.cursor.min(picks.len().saturating_sub(1));
            listing.picks = picks;
        }
    }

    /// Shows the call with its new marks. Returns whether the selection had to move.
    pub fn replace(&mut self, diagnosis: Diagnosis) -> bool {
        let rejudged = !Arc::ptr_eq(&diagnosis.analysis, &self.diagnosis.analysis);
        let (at, row) = (self.window().start, self.row());
        (self.diagnosis, self.tabbed_from) = (diagnosis, None);
        self.index();
        let is_gone = rejudged || !self.listings.iter().any(|listing| listing.picks.contains(&self.picked));
        if is_gone {
            let evidence = self.diagnosis.evidence();
            self.pick(Pick::Row(if evidence.call.states.is_empty() { evidence.row_at(at) } else { row }));
        }
        is_gone
    }

    pub fn listing(&self, pane: Pane) -> &Listing {
        &self.listings[pane as usize]
    }

    pub fn row(&self) -> usize {
        self.listing(Pane::States).cursor
    }

    pub fn findings_in(&self, row: usize) -> &[usize] {
        self.findings_by_row.get(&row).map_or(&[], Vec::as_slice)
    }

    /// The selected finding, or the gravest of the selected state.
    pub fn finding_in_hand(&self) -> Option<usize> {
        match self.picked {
            _ if self.edges.is_some() => None,
            Pick::Finding(finding) => Some(finding),
            Pick::Row(row) => self
                .findings_in(row)
                .iter()
                .copied()
                .min_by_key(|&finding| std::cmp::Reverse(self.diagnosis.findings[finding].severity)),
            _ => None,
        }
    }

    pub fn window_of(&self, pick: Pick) -> (Span, Channel) {
        let (diagnosis, evidence) = (&self.diagnosis, self.diagnosis.evidence());
        match pick {
            Pick::Row(row) => diagnosis.window(Markable::Row(row)),
            Pick::Finding(finding) => diagnosis.window(Markable::Finding(finding)),
            Pick::Tool(tool) => match evidence.actions.uses[tool].spoken_of {
                Some(line) => (line, Channel::Agent),
                None => (evidence.call.tool_calls[tool].span().padded(0, AFTER_TOOL_MS), Channel::Both),
            },
            Pick::Claim(claim) => (evidence.actions.claims[claim].span, Channel::Agent),
            Pick::Turn(turn) => {
                (evidence.turns[turn].span, evidence.turns[turn].speaker.map_or(Channel::Both, Into::into))
            }
            Pick::Sample(measure, gap) => (diagnosis.audited(measure, gap).unwrap_or(gap), Channel::Both),
            Pick::Measure(_) | Pick::Aspect(_) => (evidence.span(), Channel::Both),
        }
    }

    pub fn window(&self) -> Span {
        self.edges.unwrap_or(self.window_of(self.picked).0)
    }

    pub fn channel(&self) -> Channel {
        self.window_of(self.picked).1
    }

    /// A state plays exactly; a finding gets a lead-in, and a sample the sound on both sides of its gap.
    pub fn played_window(&self) -> Span {
        let window = match (self.picked, self.edges) {
            (Pick::Sample(..), _) => self.window().padded(Diagnosis::SAMPLE_CONTEXT_MS, Diagnosis::SAMPLE_CONTEXT_MS),
            (Pick::Finding(_), None) => self.window().padded(LEAD_IN_MS, 0),
            _ => self.window(),
        };
        Span::new(window.start.max(CallMs(0).min(self.window().start)), window.end)
    }

    pub fn move_edge(&mut self, is_end: bool, to: CallMs) {
        let Span { start, end } = self.window();
        // An edge moved past the other starts a new window there, so that any span is two keys away.
        self.edges = Some(if is_end {
            Span::new(if to > start { start } else { (to - 1000).max(CallMs(0)) }, to)
        } else {
            Span::new(to, if to < end { end } else { to + 1000 })
        });
    }

    pub fn shift(&mut self, ms: i64) {
        let window = self.window();
        let ms = ms.min(self.diagnosis.evidence().end - window.end).max(-window.start.0);
        self.edges = Some(Span::new(window.start + ms, window.end + ms));
    }

    pub fn heard(&mut self, channel: Channel, span: Span<RecMs>, via: Via) {
        let Some(audio) = &self.diagnosis.evidence().audio else { return };
        for &speaker in channel.speakers() {
            let played =
                Listened { channel: hearing::physical(audio, speaker), from_ms: span.start, to_ms: span.end, via };
            let continues = |earlier: &&mut Listened| {
                (earlier.channel, earlier.via) == (played.channel, via)
                    && (earlier.from_ms..=earlier.to_ms).contains(&span.start)
            };
            match self.listened.iter_mut().rev().find(continues) {
                Some(earlier) => earlier.to_ms = earlier.to_ms.max(span.end),
                None => self.listened.push(played),
            }
        }
    }
}
