//! Chooses what a finding's card shows: a clip that holds whole lines, and what came earlier that the finding rests on.

use earwitness_analysis::checks::Code;
use earwitness_analysis::diagnosis::Diagnosis;
use earwitness_model::call::{CallMs, RecordingId, Span};

use super::lines::Line;
use crate::report::{Report, ToolReport, clip};

/// A line belongs to a clip that holds this much of it, or half.
const GOOD_PART_MS: i64 = 1000;
/// A clip grows by at most this much at each end to hold its lines whole.
const MOST_GROWTH_MS: i64 = 20_000;
/// A model may cite any number of turns.
const MOST_CITED_LINES: usize = 3;

pub struct Excerpt {
    pub recording: RecordingId,
    pub clip: Span,
    /// The part of the clip that is in question.
    pub flagged: Span,
    /// Indices of the call's lines: those in the clip, and those outside it that show the finding.
    pub lines: Vec<usize>,
    pub cited_lines: Vec<usize>,
    /// Indices of the report's tool calls, in the same two kinds.
    pub tools: Vec<usize>,
    pub cited_tools: Vec<usize>,
}

impl Excerpt {
    pub fn of(diagnosis: &Diagnosis, report: &Report, all_lines: &[Line], index: usize) -> Self {
        let finding = &diagnosis.findings[index];
        let (context, flagged) = (clip::with_context(finding, diagnosis.evidence()), finding.window());
        let reach = context.padded(MOST_GROWTH_MS, MOST_GROWTH_MS);
        let belongs = |line: &Line| {
            let held_ms = line.span.overlap_ms(context);
            held_ms >= GOOD_PART_MS.min(line.span.len_ms() / 2).max(1) || holds(context, line.span)
        };
        let wanted = all_lines.iter().filter(|line| belongs(line) && !line.is_unplayed());
        let clip = wanted
            .filter_map(|line| line.span.intersect(reach))
            .fold(context, |clip, line| Span::new(clip.start.min(line.start).max(CallMs(0)), clip.end.max(line.end)));
        let is_shown = |line: &Line| belongs(line) || holds(clip, line.span);
        let is_cited = |line: &Line| !is_shown(line) && finding.turns.contains(&line.id);
        let tools = places(&report.tool_calls, |tool| tool.started_ms < clip.end && end_of(tool) >= clip.start);
        let mut cited_tools = cited_tools(report, index, clip);
        cited_tools.retain(|tool| !tools.contains(tool));
        Self {
            recording: finding.recording,
            clip,
            flagged,
            lines: places(all_lines, is_shown),
            cited_lines: places(all_lines, is_cited).into_iter().take(MOST_CITED_LINES).collect(),
            tools,
            cited_tools,
        }
    }
}

pub fn holds(outer: Span, inner: Span) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

fn places<T>(items: &[T], is_wanted: impl Fn(&T) -> bool) -> Vec<usize> {
    (0..items.len()).filter(|&at| is_wanted(&items[at])).collect()
}

fn end_of(tool: &ToolReport) -> CallMs {
    tool.ended_ms.unwrap_or(tool.started_ms)
}

/// The tool calls that a finding speaks of, which may lie long before it, as a failure does before a false claim.
fn cited_tools(report: &Report, index: usize, clip: Span) -> Vec<usize> {
    let finding = &report.summary.findings[index];
    if finding.code == Code::RequestNotMet {
        return places(&report.tool_calls, |tool| report.summary.outcome_evidence.tool_calls.contains(&tool.id));
    }
    // A duplicate is itself the latest call of its tool, and the one before it is the other half of the evidence.
    let until = if finding.code == Code::DuplicateWrite { clip.start } else { finding.end_ms };
    let is_its_tool = |tool: &ToolReport| Some(&tool.name) == finding.tool.as_ref();
    let earlier = report.tool_calls.iter().rposition(|tool| is_its_tool(tool) && tool.started_ms <= until);
    earlier.or_else(|| report.tool_calls.iter().position(is_its_tool)).into_iter().collect()
}
