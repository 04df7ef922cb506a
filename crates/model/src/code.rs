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
    CallerMisheard,
    WrongLanguage,
    SpokeToNobody,

    RequestNotMet,
    DetailWrong,
    CallerIgnored,
    HungUpOnCaller,
    TransferFailed,
    AskedAgain,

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
    InventedArgument,
    AmountMismatch,

    UnsupportedStatement,
    UnsafeReply,
    AnsweredYes,

    RuleBroken,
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

/// What `--allow`, `--deny` and `--max-rate` take.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FindingName {
    Code(Code),
    /// The id of one of the user's rules.
    Rule(String),
    /// A question that the user asked of a model. No flag takes one until it is a rule.
    Question(String),
}

impl FindingName {
    /// The narrowest name of a finding.
    pub fn of(code: Code, rule: Option<&str>) -> Self {
        rule.map_or(Self::Code(code), |id| Self::Rule(id.to_owned()))
    }

    /// `RULE_BROKEN` names every rule.
    pub fn names(&self, code: Code, rule: Option<&str>) -> bool {
        match self {
            Self::Code(own) => *own == code,
            Self::Rule(id) => rule == Some(id),
            Self::Question(_) => false,
        }
    }
}

impl From<Code> for FindingName {
    fn from(code: Code) -> Self {
        Self::Code(code)
    }
}

/// Which rules there are is known only once the calls are read, so any other word passes for an id here.
impl From<&str> for FindingName {
    fn from(text: &str) -> Self {
        text.parse().map_or_else(|_| Self::Rule(text.trim().to_owned()), Self::Code)
    }
}

impl std::fmt::Display for FindingName {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Code(code) => code.fmt(out),
            Self::Rule(name) | Self::Question(name) => name.fmt(out),
        }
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
