//! How long a call's waits were, in all and by stage.

use std::collections::BTreeMap;

use earwitness_analysis::evidence::latency::Measure;
use earwitness_model::call::{CallMs, Stage};
use earwitness_model::numbers::median;
use earwitness_model::text::word;
use serde::Serialize;

use crate::report::{Report, WaitReport};

/// The other measures follow the length of what is said, or are there only to match published figures.
const MEASURES_OF_WAITING: [Measure; 4] = [
    Measure::FirstAudibleResponse,
    Measure::SubstantiveAnswer,
    Measure::ToolResultToSpeech,
    Measure::InterruptionToYield,
];

/// In the order of [`WaitPart::ALL`]; `None` where the log does not tell.
type Parts = [Option<i64>; WaitPart::ALL.len()];

/// From the caller's last word to the reply's first sound.
#[derive(Clone, Copy, Debug, Default)]
pub struct Wait {
    pub total_ms: i64,
    pub parts_ms: Parts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum WaitPart {
    TurnDetection,
    Transcription,
    Model,
    Tool,
    Tts,
    Unexplained,
}

impl WaitPart {
    pub const ALL: [Self; 6] =
        [Self::TurnDetection, Self::Transcription, Self::Model, Self::Tool, Self::Tts, Self::Unexplained];

    pub fn of(stage: Stage) -> Option<Self> {
        match stage {
            Stage::TurnDetection => Some(Self::TurnDetection),
            Stage::Transcription => Some(Self::Transcription),
            Stage::Model => Some(Self::Model),
            Stage::Tool => Some(Self::Tool),
            Stage::Tts => Some(Self::Tts),
            _ => None,
        }
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::TurnDetection => "end of turn",
            Self::Transcription => "transcription",
            Self::Model => "model",
            Self::Tool => "tool",
            Self::Tts => "synthesis",
            Self::Unexplained => "unexplained",
        }
    }

    /// `None` for a wait with no stage logged, which says nothing of where time goes.
    pub fn split(wait: &WaitReport) -> Option<Parts> {
        let WaitReport { turn_detection_ms, transcription_ms, model_ms, tool_ms, tts_ms, unexplained_ms } = *wait;
        let parts = [turn_detection_ms, transcription_ms, model_ms, tool_ms, tts_ms, Some(unexplained_ms)];
        parts[..Self::Unexplained as usize].iter().any(Option::is_some).then_some(parts)
    }
}

impl Wait {
    pub fn part_ms(&self, part: WaitPart) -> Option<i64> {
        self.parts_ms[part as usize]
    }
}

/// Something that is timed. A call's figure is its median, but for the longest wait.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Timing {
    /// With its definition, so that two versions of a measure are never compared.
    Measure(Measure, String),
    /// One slow step moves this, and leaves the call's median where it was.
    LongestWait,
    Part(WaitPart),
    Tool(String),
}

impl Timing {
    pub fn name(&self) -> String {
        match self {
            Self::Measure(measure, _) => word(measure),
            Self::LongestWait => "longest wait in the call".to_owned(),
            Self::Part(part) => format!("stage {}", word(part)),
            Self::Tool(name) => format!("tool {name}"),
        }
    }
}

/// Each wait, with the moment at which it began.
pub fn waits(report: &Report) -> impl Iterator<Item = (CallMs, Wait)> {
    report.replies.iter().filter_map(|reply| {
        let total_ms = reply.wait_ms?;
        let parts_ms = reply.wait.as_ref().and_then(WaitPart::split).unwrap_or_default();
        Some((reply.start_ms - total_ms, Wait { total_ms, parts_ms }))
    })
}

pub fn of(report: &Report) -> Vec<(Timing, i64)> {
    let mut samples_ms: BTreeMap<Timing, Vec<i64>> = BTreeMap::new();
    let mut add = |timing, ms: Option<i64>| samples_ms.entry(timing).or_default().extend(ms);
    for (&measure, latency) in report.latency.iter().filter(|(measure, _)| MEASURES_OF_WAITING.contains(measure)) {
        add(Timing::Measure(measure, latency.definition.clone()), latency.median_ms);
    }
    add(Timing::LongestWait, waits(report).map(|(_, wait)| wait.total_ms).max());
    for (_, wait) in waits(report) {
        // What is unexplained changes whenever a build logs one stage more or less.
        for part in WaitPart::ALL.into_iter().filter(|&part| part != WaitPart::Unexplained) {
            // Most replies call no tool, and those say nothing of how fast the tools are.
            add(Timing::Part(part), wait.part_ms(part).filter(|&ms| part != WaitPart::Tool || ms > 0));
        }
    }
    for tool in &report.tool_calls {
        add(Timing::Tool(tool.name.clone()), tool.ended_ms.map(|ended| ended - tool.started_ms));
    }
    samples_ms.into_iter().filter_map(|(timing, ms)| Some((timing, median(ms)?.round() as i64))).collect()
}
