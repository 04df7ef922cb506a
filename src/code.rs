//! The name of each kind of finding. `checks/` has its meaning and its rule.

use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, IntoEnumIterator, IntoStaticStr};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Display,
    EnumIter,
    IntoStaticStr,
    Serialize,
    Deserialize,
    JsonSchema,
)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
#[serde(rename_all = "SCREAMING_SNAKE_CASE", try_from = "String")]
#[schemars(!try_from)]
pub enum Code {
    BrokenAudioContract,
    AudioAfterStateExit,
    ModelGeneratedButNotSent,
    AudioSentButSilent,
    StateEnteredNoAudio,
    CallerSpokeDuringSilence,
    LockedChoiceRejectedIntent,

    LogDamaged,
    RecordingDamaged,
    RecordingMisaligned,
    ChannelsSwapped,
    ChannelLost,

    DeadAir,
    CallerNotHeard,
    AgentDidNotYield,
    AgentTalkedOverCaller,
    FalseBargeIn,
    ReplyCutOff,
    RepeatedLine,

    WrongSpeed,
    GarbledAudio,
    DistortedAudio,
    FaintAudio,
    ChoppyAudio,
    AgentEcho,
    NoCallerAudio,

    ToolAttemptBlocked,
    ClaimWithoutAction,
    FailureNotReported,
    PhantomToolCall,
    ToolAvailableButDenied,
    OutcomeUnverified,
    DuplicateWrite,
    NoOpWrite,
    ToolSyntaxSpoken,

    ReviewerFoundFault,
}

impl Code {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// Flags and settings may spell a code in any letter case, with hyphens or underscores.
impl FromStr for Code {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let wanted = text.trim().replace('-', "_");
        Self::iter()
            .find(|code| code.name().eq_ignore_ascii_case(&wanted))
            .ok_or_else(|| format!("no finding is called {text}; `earwitness explain` lists them"))
    }
}

impl TryFrom<String> for Code {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_is_read_in_any_spelling_and_written_in_one() {
        assert_eq!(" dead-air".parse(), Ok(Code::DeadAir));
        assert_eq!(serde_json::to_string(&Code::NoOpWrite).unwrap(), "\"NO_OP_WRITE\"");
        assert!("DEAD".parse::<Code>().unwrap_err().contains("earwitness explain"));
    }
}
