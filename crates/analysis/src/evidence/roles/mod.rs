//! Which party is the agent, which channel is theirs, and what that choice rests on.
//!
//! `decide` ranks the clues and gives the answer. `beside`, `greeting`, `shared_voice`, `timing` and `words` each read one kind of clue.
//! Nothing after [`JudgedCall`] knows that the files may have had the parties the other way round.

mod beside;
mod decide;
mod greeting;
mod hint;
pub mod shared_voice;
mod swap;
#[cfg(test)]
mod tests;
mod timing;
mod words;

use std::sync::Arc;

use earwitness_audio::speech::Measured;
use earwitness_audio::voices::Print;
use earwitness_model::call::{Call, Side, Speaker};
use earwitness_model::config::Config;
use earwitness_model::source::Log;
pub use greeting::Answerer;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::audio::Placement;
use super::{Audio, CallParts, Misfit, OffsetStep, SideText, deliveries, separation};
use crate::wording::Lexicon;

/// What a choice of party or of channel rests on, strongest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RoleBasis {
    Flag,
    Reviewer,
    Log,
    Config,
    /// A transcript's labels, its timing or what is said in it.
    Words,
    /// The other calls in its folder.
    Folder,
    #[default]
    Default,
}

impl RoleBasis {
    /// Worded to follow "the left channel, ".
    pub fn words(self) -> &'static str {
        match self {
            Self::Flag => "from the command line",
            Self::Reviewer => "from a reviewer",
            Self::Log => "from the log",
            Self::Config => "from the settings",
            Self::Words => "from the words",
            Self::Folder => "from the folder's other calls",
            Self::Default => "by default",
        }
    }

    /// Worded to follow "the agent's voice is known ".
    pub fn words_for_a_voice(self) -> &'static str {
        if self == Self::Default { "by who speaks first" } else { self.words() }
    }
}

/// A reviewer's choice of layout or clock, which is used as it is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Correction {
    pub agent_channel: Option<Side>,
    pub offsets: Option<Vec<OffsetStep>>,
    /// Whether to judge the other party. `agent_channel` is then the side of the agent that the files have.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub swap_roles: Option<bool>,
}

/// What is known of the parties, beside the call itself, its recording and the settings.
#[derive(Clone, Copy, Default)]
pub struct Clues<'a> {
    pub swaps_by_flag: bool,
    /// The side of the party to judge.
    pub side_by_flag: Option<Side>,
    pub correction: Option<&'a Correction>,
    /// A saved report is about the party that was chosen when it was made.
    pub is_party_settled: bool,
    /// The one party that a recording of one channel holds, when it is no mix.
    pub only_speaker: Option<Speaker>,
    /// A home-made transcript that lies beside the log.
    pub transcript: Option<&'a Log>,
    pub neighbours: Option<&'a dyn Neighbours>,
}

/// The other calls of a folder. They are read only when they are asked about.
pub trait Neighbours {
    fn answerer(&self) -> Option<Answerer>;
    /// The roles that they agree on, where their own logs or words show the agent's side.
    fn usual_roles(&self) -> Option<Roles>;
    /// The two main voices of some of those that are mixes.
    fn voices(&self) -> Vec<[Print; 2]>;
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Roles {
    /// The agent is the party that the files have as the caller.
    pub are_swapped: bool,
    pub party_basis: RoleBasis,
    /// `None` unless the recording is one file with two channels.
    pub agent_side: Option<Side>,
    pub channel_basis: RoleBasis,
    /// Nothing declared a side, and the log's times were tried on both.
    pub is_side_from_timing: bool,
    /// The party that is not judged seems to be the one that answered the phone, with nothing firm to say that this is
    /// meant. Only the user knows whom to judge.
    pub caller_seems_to_answer: bool,
    /// Found while a home-made transcript is laid on the channels.
    pub transcript_misfit: Option<Misfit>,
}

impl Roles {
    /// The roles alone, for a call that is only a clue to another's.
    pub fn of(parts: &CallParts, config: &Config, lexicon: &Lexicon) -> Self {
        decide::decide(parts, config, lexicon.openings()).roles
    }
}

/// A call in which "agent" means the party to judge, with its recording on its clock.
pub struct JudgedCall {
    pub call: Call,
    pub roles: Roles,
    pub audio: Option<Audio>,
    pub carrier_recording: Option<Arc<Measured>>,
    pub side_texts: Vec<SideText>,
}

impl JudgedCall {
    pub fn of(mut parts: CallParts, config: &Config, lexicon: &Lexicon) -> Self {
        parts.recording = separation::separated(&parts, config, lexicon.openings()).or(parts.recording);
        let (phrases, limits) = (lexicon.openings(), &config.thresholds);
        let decide::Decision { roles, files_side, alignment, transcript, notice } =
            decide::decide(&parts, config, phrases);
        let CallParts { call, recording, carrier_recording, side_texts, offsets, .. } = parts;
        let (has_log, mut call) = (call.is_some(), call.unwrap_or_default());
        let audio = recording.map(|measured| {
            let anchors = deliveries::anchors(&call, &deliveries::logged(&call));
            let placement = Placement::of(&call, &anchors, offsets.as_deref(), config);
            let alignment = alignment.unwrap_or_else(|| placement.align(&measured, files_side, limits));
            Audio::place(measured, files_side, alignment, &placement, limits)
        });
        call.loose_transcript = None;
        call.notices.extend(notice);
        let mut judged = Self { call, roles, audio, carrier_recording, side_texts };
        if roles.are_swapped {
            judged = swap::as_the_other_party_had_it(judged, limits);
        }
        let label_strength = transcript.as_ref().map(words::LaidTranscript::label_strength);
        if let Some(transcript) = transcript {
            transcript.add_to(&mut judged);
        }
        judged.roles.caller_seems_to_answer = hint::caller_seems_to_answer(&judged, has_log, label_strength, phrases);
        judged
    }
}
