//! Which party is the agent, which channel is theirs, and what that choice rests on.

mod answering;
mod swap;
mod words;

use earwitness_model::call::{Call, LabelStrength, Speaker};
use earwitness_model::config::Config;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use words::{Channels, Words};

use super::{CallParts, Evidence, Misfit};
use crate::wording::Lexicon;

/// A shorter sound at the start of a call may be a "hello?" from either side.
const SHORTEST_GREETING_MS: i64 = 1200;

/// What the choice of the agent's channel rests on, strongest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ChannelBasis {
    Flag,
    Reviewer,
    Log,
    Config,
    /// A transcript's labels, its timing or what is said in it.
    Words,
    #[default]
    Default,
}

impl ChannelBasis {
    /// Worded to follow "the left channel, ".
    pub fn words(self) -> &'static str {
        match self {
            Self::Flag => "from the command line",
            Self::Reviewer => "from a reviewer",
            Self::Log => "from the log",
            Self::Config => "from the settings",
            Self::Words => "from the words",
            Self::Default => "by default",
        }
    }
}

/// What is known of the parties beside the call's own parts.
#[derive(Clone, Copy, Debug, Default)]
pub struct RoleHints {
    /// Who chose the side that the correction gives, if it gives one.
    pub corrected_by: ChannelBasis,
    /// The one party that a recording of one channel holds, when it is no mix.
    pub only_speaker: Option<Speaker>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Roles {
    pub channel_basis: ChannelBasis,
    /// The agent is the party that the files have as the caller.
    pub are_swapped: bool,
    /// `None` without a home-made transcript.
    pub label_strength: Option<LabelStrength>,
    /// Found while a home-made transcript is laid on the channels.
    pub transcript_misfit: Option<Misfit>,
}

impl Evidence {
    /// Gathers the evidence about the party that is to be judged.
    pub fn of_judged_party(mut parts: CallParts, hints: RoleHints, config: &Config, lexicon: &Lexicon) -> Self {
        let are_swapped = parts.correction.swap_roles.take() == Some(true);
        let mut roles = Roles { are_swapped, ..Roles::default() };
        consult_words(&mut parts, &mut roles, hints, config);
        let side_texts = are_swapped.then(|| parts.side_texts.clone());
        let mut evidence = Self::gather(parts, config, lexicon);
        // The log's timing put its agent on the left.
        if evidence.audio.as_ref().is_some_and(|audio| audio.swapped) {
            roles.channel_basis = ChannelBasis::Words;
        }
        if let Some(side_texts) = side_texts {
            evidence = Self::gather(swap::parts_with_roles_swapped(evidence, side_texts), config, lexicon);
        }
        Self { roles, ..evidence }
    }

    /// Whether the party that is not judged seems to be the one that answered the phone, with nothing firm to say that
    /// this is meant. Only the user knows whom to judge.
    pub fn caller_seems_to_answer(&self) -> bool {
        let Roles { channel_basis, are_swapped, label_strength, .. } = self.roles;
        let is_chosen = are_swapped || matches!(channel_basis, ChannelBasis::Flag | ChannelBasis::Reviewer);
        if is_chosen {
            return false;
        }
        if let Some(speaker) =
            answering::who_answers(self.conversation.passages.iter().map(|it| (it.speaker, it.text.as_str())))
        {
            return speaker == Speaker::Caller;
        }
        let is_assumed = match label_strength {
            Some(strength) => strength != LabelStrength::Telling,
            None => !self.has_log && channel_basis == ChannelBasis::Default,
        };
        let greeting = self.conversation.turns.iter().find(|turn| turn.span.len_ms() >= SHORTEST_GREETING_MS);
        is_assumed && greeting.is_some_and(|turn| turn.speaker == Some(Speaker::Caller))
    }
}

/// Gives a home-made transcript its times, and records in the correction any side that the words choose.
fn consult_words(parts: &mut CallParts, roles: &mut Roles, hints: RoleHints, config: &Config) {
    let mut no_log = Call::default();
    let call = parts.call.as_mut().unwrap_or(&mut no_log);
    let declarations = [
        (parts.correction.agent_channel, hints.corrected_by),
        (call.recording.agent_channel, ChannelBasis::Log),
        (config.recording.agent_channel, ChannelBasis::Config),
    ];
    let (side, basis) = declarations.into_iter().find(|(side, _)| side.is_some()).unwrap_or_default();
    let mut channels = parts.recording.as_ref().map(|measured| Channels::of(measured, side, hints.only_speaker));
    if channels.as_ref().is_some_and(Channels::is_stereo) {
        roles.channel_basis = basis;
    }
    if call.loose_transcript.is_some() {
        // Its times will be found on the recording, so the two have one clock.
        (call.recording.offset_ms, parts.correction.offsets) = (Some(0), None);
    }
    Words { call, channels: channels.as_mut(), side_texts: &mut parts.side_texts, roles }.settle();
    if roles.channel_basis == ChannelBasis::Words {
        parts.correction.agent_channel = channels.map(|channels| channels.agent_side);
    }
}
