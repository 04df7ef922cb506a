//! Splits a wait into the stages that ran during it.

use std::collections::BTreeMap;

use earwitness_model::call::{CallMs, Signal, SignalKind, Span, Spans, Speaker, Stage, ToolCall};

use super::deliveries::{self, Origin};
use super::{Conversation, Joined};
use crate::wording::has_words;

/// Where stages overlap, the time goes to the first of these: a later one could not have ended the wait sooner.
pub const WAIT_STAGES: [Stage; 5] = [Stage::Transcription, Stage::TurnDetection, Stage::Tool, Stage::Model, Stage::Tts];
/// The log and the recording may place the caller's last word this far apart.
const SAME_WORD_MS: i64 = 1000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Wait {
    pub span: Span,
    /// When each stage held the caller up, in order and without overlap. What they leave is unexplained.
    pub parts: Vec<(Stage, Span)>,
    /// Each stage that is known to have run, with its share; that is 0 for one that ran wholly beside another.
    pub stage_ms: BTreeMap<Stage, i64>,
    /// The tool that ran longest in it.
    pub tool: Option<String>,
}

impl Wait {
    pub fn unexplained_ms(&self) -> i64 {
        self.span.len_ms() - self.stage_ms.values().sum::<i64>()
    }

    /// The stage that took longest, unless more of the wait is unexplained.
    pub fn slowest(&self) -> Option<Stage> {
        let (&stage, &ms) = self.stage_ms.iter().max_by_key(|(_, ms)| **ms)?;
        (ms > self.unexplained_ms()).then_some(stage)
    }
}

/// When each stage ran, over the whole call.
pub struct WaitSplitter<'a> {
    joined: Joined<'a>,
    ran: BTreeMap<Stage, Spans>,
    turn_ends: Vec<CallMs>,
}

impl<'a> WaitSplitter<'a> {
    pub fn new(joined: Joined<'a>, conversation: &Conversation) -> Self {
        let call = joined.call;
        let ran = |stage: Stage| {
            let reported = Spans::joined(call.stage_timings.iter().filter(|it| it.stage == stage).map(|it| it.span), 0);
            // The framework's own figure is the better one, so the events fill in only where it gives none.
            let from_events =
                from_events(stage, joined, conversation).into_iter().filter(|&span| reported.touching(span).is_empty());
            (stage, reported.union(&Spans::joined(from_events, 0)))
        };
        Self { joined, ran: WAIT_STAGES.map(ran).into(), turn_ends: deliveries::times(call, SignalKind::EndOfTurn) }
    }

    pub fn split(&self, gap: Span) -> Wait {
        let shift_ms = self.shift_ms(gap);
        let (mut taken, mut parts, mut stage_ms) = (Spans::default(), Vec::new(), BTreeMap::new());
        for stage in WAIT_STAGES {
            let ran = self.ran_during(stage, gap, shift_ms);
            if !ran.is_empty() {
                let own = ran.without(&taken);
                stage_ms.insert(stage, own.covered_ms(gap));
                parts.extend(own.iter().map(|&span| (stage, span)));
                taken = taken.union(&ran);
            }
        }
        parts.sort_by_key(|(_, span)| span.start);
        Wait { span: gap, parts, stage_ms, tool: self.longest_tool(shifted(gap, -shift_ms)) }
    }

    fn ran_during(&self, stage: Stage, gap: Span, shift_ms: i64) -> Spans {
        let logged_gap = shifted(gap, -shift_ms);
        let mut ran: Vec<Span> = self.ran[&stage].within(logged_gap).collect();
        if stage == Stage::TurnDetection && ran.is_empty() {
            let decided = deliveries::first_from(&self.turn_ends, logged_gap.start).filter(|&at| at <= logged_gap.end);
            ran.extend(decided.map(|at| Span::new(logged_gap.start, at)));
        }
        Spans::joined(ran.into_iter().map(|span| shifted(span, shift_ms)), 0)
    }

    /// How far the log's stages must move to lie in the audible gap. An export lays them back from its reply's
    /// logged start, which may be loose; and nothing can have run after the reply was heard.
    fn shift_ms(&self, gap: Span) -> i64 {
        let all = self.joined.deliveries;
        let near = &all[all.partition_point(|it| it.recorded.unwrap_or(it.span).end <= gap.end)..];
        let is_the_reply =
            |it: &&deliveries::Delivery| it.recorded.is_some_and(|sound| (sound.start - gap.end).abs() <= SAME_WORD_MS);
        let Some(reply) = near.first().filter(is_the_reply).filter(|it| it.start_known) else { return 0 };
        let lag_ms = gap.end - reply.span.start;
        if matches!(reply.origin, Origin::Spoken(_)) && reply.slack_ms > 0 { lag_ms } else { lag_ms.min(0) }
    }

    fn longest_tool(&self, gap: Span) -> Option<String> {
        let tools = &self.joined.call.tool_calls;
        let begun = tools[..tools.partition_point(|tool| tool.started < gap.end)].iter();
        let during = begun.filter(|tool| tool.span().end >= gap.start);
        during.max_by_key(|tool| tool.span().overlap_ms(gap)).map(|tool| tool.name.clone())
    }
}

fn shifted(span: Span, by_ms: i64) -> Span {
    Span::new(span.start + by_ms, span.end + by_ms)
}

/// When a stage ran, by the events on either side of it.
fn from_events(stage: Stage, joined: Joined, conversation: &Conversation) -> Vec<Span> {
    let call = joined.call;
    let sent: Vec<CallMs> = joined.deliveries.iter().map(|delivery| delivery.pushed.start).collect();
    match stage {
        Stage::Tool => call.tool_calls.iter().filter(|tool| !tool.is_untimed).map(ToolCall::span).collect(),
        Stage::Model => {
            let generated = call.generations.iter().map(|generation| generation.at);
            let has_failed = |signal: &&Signal| {
                signal.kind == SignalKind::EmptyCompletion
                    || (signal.kind == SignalKind::Error && signal.stage == Some(Stage::Model))
            };
            let failures = call.signals.iter().filter(has_failed).map(|error| error.at);
            let answers = generated.chain(call.tool_calls.iter().map(|tool| tool.started)).chain(sent).chain(failures);
            until_next(
                deliveries::times(call, SignalKind::ModelRequest),
                answers.chain(interruptions(joined, conversation)),
            )
        }
        // Without a log of synthesis, the time from text to audio could as well be the pipeline's.
        Stage::Tts if !call.syntheses.is_empty() => {
            let audio = call.syntheses.iter().map(|synthesis| synthesis.at).chain(sent);
            let texts = call.generations.iter().filter(|generation| !generation.suppressed);
            until_next(texts.map(|generation| generation.at), audio.chain(interruptions(joined, conversation)))
        }
        _ => Vec::new(),
    }
}

/// The moments at which a stage that has not answered is no longer waited for.
fn interruptions(joined: Joined, conversation: &Conversation) -> impl Iterator<Item = CallMs> {
    let caller = conversation.said_by(Speaker::Caller).filter(|turn| turn.timed && has_words(&turn.text));
    caller.map(|turn| turn.span.start).chain([joined.end])
}

fn until_next(starts: impl IntoIterator<Item = CallMs>, ends: impl Iterator<Item = CallMs>) -> Vec<Span> {
    let mut ends: Vec<CallMs> = ends.collect();
    ends.sort_unstable();
    starts.into_iter().filter_map(|start| Some(Span::new(start, deliveries::first_from(&ends, start)?))).collect()
}
