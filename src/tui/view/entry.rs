//! The panes of a call, and the entries that each one lists.

use earwitness_analysis::diagnosis::{Diagnosis, Markable};
use earwitness_analysis::evidence::latency::Measure;
use earwitness_analysis::evidence::{Evidence, Turn};
use earwitness_model::call::{Channel, Span};
use earwitness_report::reading::Part;

use super::outline::Outline;

/// A tool call of which the agent never speaks is heard with this much after it.
const AFTER_TOOL_MS: i64 = 3000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pane {
    Timeline,
    Findings,
    Tools,
    Transcript,
    Latency,
    Scorecard,
}

/// One line of a pane. Each has a window, so scrolling, playing and marking work alike for all.
///
/// Its index holds for one diagnosis only, since a mark can move the findings. `Entry::find_again` carries it over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    Row(usize),
    Finding(usize),
    Tool(usize),
    Claim(usize),
    Turn(usize),
    Measure(Measure),
    Sample(Measure, Span),
    Aspect(usize),
}

impl Pane {
    pub const ALL: [Self; 6] =
        [Self::Timeline, Self::Findings, Self::Tools, Self::Transcript, Self::Latency, Self::Scorecard];

    pub(super) fn entries(self, diagnosis: &Diagnosis, outline: &Outline) -> Vec<Entry> {
        let evidence = diagnosis.evidence();
        match self {
            Self::Timeline => (0..evidence.rows.len()).map(Entry::Row).collect(),
            Self::Findings => findings_in_order(diagnosis, outline),
            Self::Tools => calls_and_claims(evidence),
            Self::Latency if evidence.audio_by_speaker().is_none() && diagnosis.analysis.saved.is_none() => Vec::new(),
            Self::Transcript => outline.transcript.iter().map(|line| Entry::of(line.part, evidence)).collect(),
            Self::Latency => measures_and_samples(diagnosis),
            Self::Scorecard => (0..outline.scorecard.len()).map(Entry::Aspect).collect(),
        }
    }
}

/// By time, except that several slow replies come last and together.
fn findings_in_order(diagnosis: &Diagnosis, outline: &Outline) -> Vec<Entry> {
    let mut findings: Vec<usize> = diagnosis.shown().collect();
    findings
        .sort_by_key(|&index| (outline.groups(&diagnosis.findings[index]), diagnosis.findings[index].window().start));
    findings.into_iter().map(Entry::Finding).collect()
}

fn calls_and_claims(evidence: &Evidence) -> Vec<Entry> {
    let calls = &evidence.call.tool_calls;
    let mut entries: Vec<_> =
        calls.iter().enumerate().map(|(index, tool)| (tool.started, Entry::Tool(index))).collect();
    for (index, claim) in evidence.actions.claims.iter().enumerate() {
        // A claim's own time may be loose, but it belongs after the call that it is about.
        let at = claim.tool_call().map_or(claim.span.end, |tool| claim.span.start.max(calls[tool].started));
        entries.push((at, Entry::Claim(index)));
    }
    entries.sort_by_key(|(at, _)| *at);
    entries.into_iter().map(|(_, entry)| entry).collect()
}

/// A write that was given a wrong value is heard where the right one was said.
fn turn_of_a_wrong_value(evidence: &Evidence, tool: usize) -> Option<&Turn> {
    let (wrong, _) = evidence.service.wrongly_saved_by(tool).next()?;
    Some(&evidence.conversation.turns[wrong.read_back.as_ref().or(wrong.said.as_ref())?.turn])
}

fn measures_and_samples(diagnosis: &Diagnosis) -> Vec<Entry> {
    let mut entries = Vec::new();
    for (&measure, samples) in &diagnosis.analysis.latency {
        entries.push(Entry::Measure(measure));
        entries.extend(samples.gaps.iter().map(|&gap| Entry::Sample(measure, gap)));
    }
    entries
}

impl Entry {
    /// A turn that is also a row is that row, so that it plays and is marked alike in every pane.
    pub(super) fn of(part: Part, evidence: &Evidence) -> Self {
        match part {
            Part::Turn(index) => {
                let turn = &evidence.conversation.turns[index];
                let up_to_it = evidence.rows[..=evidence.row_at(turn.span.start)].iter().enumerate().rev();
                let mut beginning_with_it = up_to_it.take_while(|(_, row)| row.span.start == turn.span.start);
                let own = beginning_with_it.find(|(_, row)| row.turn.as_ref().is_some_and(|own| own.id == turn.id));
                own.map_or(Self::Turn(index), |(row, _)| Self::Row(row))
            }
            Part::Tool(tool) => Self::Tool(tool),
            Part::Finding(finding) => Self::Finding(finding),
            Part::State(row) => Self::Row(row),
        }
    }

    /// What to play for it.
    pub fn window(self, diagnosis: &Diagnosis) -> (Span, Channel) {
        let evidence = diagnosis.evidence();
        match self {
            Self::Row(row) => diagnosis.window(Markable::Row(row)),
            Self::Finding(finding) => diagnosis.window(Markable::Finding(finding)),
            Self::Tool(tool) if let Some(turn) = turn_of_a_wrong_value(evidence, tool) => (turn.span, Channel::Both),
            Self::Tool(tool) => match evidence.actions.uses[tool].spoken_of {
                Some(line) => (line, Channel::Agent),
                None => (evidence.call.tool_calls[tool].span().padded(0, AFTER_TOOL_MS), Channel::Both),
            },
            Self::Claim(claim) => (evidence.actions.claims[claim].span, Channel::Agent),
            Self::Turn(turn) => (
                evidence.conversation.turns[turn].span,
                evidence.conversation.turns[turn].speaker.map_or(Channel::Both, Into::into),
            ),
            Self::Sample(measure, gap) => (diagnosis.audited(measure, gap).unwrap_or(gap), Channel::Both),
            Self::Measure(_) | Self::Aspect(_) => (evidence.span(), Channel::Both),
        }
    }

    pub fn is_whole_call(self) -> bool {
        matches!(self, Self::Measure(_) | Self::Aspect(_))
    }

    /// The same thing among the `listed` entries of the `new` diagnosis, or else the row at its time.
    pub(super) fn find_again(self, old: &Diagnosis, new: &Diagnosis, listed: &[Self]) -> Self {
        let start = self.window(old).0.start;
        let is_same = |other: &&Self| match (self, **other) {
            (Self::Finding(was), Self::Finding(is)) => {
                let (was, is) = (&old.findings[was], &new.findings[is]);
                was.id == is.id && was.identity == is.identity
            }
            (Self::Row(_), other) if !new.evidence().call.states.is_empty() => other == self,
            (Self::Sample(..), other) => other == self,
            (_, other) => other == self && other.window(new).0.start == start,
        };
        listed.iter().find(is_same).copied().unwrap_or_else(|| Self::Row(new.evidence().row_at(start)))
    }
}
