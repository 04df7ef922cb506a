//! The six latency measures. Each has its own definition and is never pooled with another.

mod energy_gap;
mod replies;

use std::collections::BTreeMap;

use earwitness_model::call::Span;
pub use replies::first_audible_after;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Evidence, SPEAKERS_TOLD_APART};

const CHANNELS: &str = "a recording with a channel for each speaker";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    FirstAudibleResponse,
    SubstantiveAnswer,
    ToolResultToSpeech,
    InterruptionToYield,
    ActionToCompletion,
    EnergyGap,
}

#[derive(Clone, Debug, Default)]
pub struct Samples {
    pub gaps: Vec<Span>,
    /// Events that gave no sample, by reason. They are never counted as zero.
    pub excluded: BTreeMap<&'static str, usize>,
    /// The evidence that the measure lacked.
    pub missing: Option<&'static str>,
}

impl FromIterator<Result<Span, &'static str>> for Samples {
    fn from_iter<I: IntoIterator<Item = Result<Span, &'static str>>>(events: I) -> Self {
        let mut samples = Self::default();
        for event in events {
            match event {
                Ok(gap) => samples.gaps.push(gap),
                Err(reason) => *samples.excluded.entry(reason).or_default() += 1,
            }
        }
        samples
    }
}

impl Samples {
    fn needing(missing: &'static str) -> Self {
        Self { missing: Some(missing), ..Self::default() }
    }
}

impl Measure {
    pub const ALL: [Self; 6] = [
        Self::FirstAudibleResponse,
        Self::SubstantiveAnswer,
        Self::ToolResultToSpeech,
        Self::InterruptionToYield,
        Self::ActionToCompletion,
        Self::EnergyGap,
    ];

    pub fn definition(self) -> &'static str {
        match self {
            Self::FirstAudibleResponse => {
                "From the caller stopping to the agent's first sound, an acknowledgement included."
            }
            Self::SubstantiveAnswer => {
                "From the caller stopping to the first agent speech that is more than an acknowledgement."
            }
            Self::ToolResultToSpeech => "From a tool's result to the next agent speech to start.",
            Self::InterruptionToYield => "From the caller taking the floor during agent speech to the agent stopping.",
            Self::ActionToCompletion => {
                "From the last successful write to the end of the first agent utterance that starts after it."
            }
            Self::EnergyGap => {
                "From a caller segment's end to the next agent segment, at a fixed 20 ms RMS of 300: a proxy, for comparison with published figures."
            }
        }
    }

    pub fn samples(self, evidence: &Evidence) -> Samples {
        let Some(audio) = evidence.audio_by_speaker() else {
            return Samples::needing(if evidence.audio.is_some() { SPEAKERS_TOLD_APART } else { CHANNELS });
        };
        match self {
            Self::InterruptionToYield | Self::EnergyGap if !audio.has_channels() => Samples::needing(CHANNELS),
            Self::FirstAudibleResponse => replies::first_audible(audio),
            Self::SubstantiveAnswer => replies::substantive(evidence, audio),
            Self::ToolResultToSpeech => replies::after_tools(evidence, audio),
            Self::InterruptionToYield => replies::yielding(evidence, audio),
            Self::ActionToCompletion => replies::completion(evidence, audio),
            Self::EnergyGap => energy_gap::samples(audio),
        }
    }
}
