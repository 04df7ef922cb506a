//! What each kind of finding meant for the caller, in one plain line. Screens and reports put it before the code.

use crate::code::Code;

impl Code {
    pub fn title(self) -> &'static str {
        match self {
            Self::BrokenAudioContract => "The agent had no way to speak",
            Self::AudioAfterStateExit => "The agent spoke one state too late",
            Self::ModelGeneratedButNotSent => "A reply was written but never sent",
            Self::AudioSentButSilent => "A reply was sent but was silent",
            Self::StateEnteredNoAudio => "The agent said nothing when it should",
            Self::CallerSpokeDuringSilence => "The caller spoke into the silence",
            Self::LockedChoiceRejectedIntent => "The caller's request was turned away",

            Self::LogDamaged => "Part of the log is missing",
            Self::RecordingDamaged => "The recording is damaged",
            Self::RecordingMisaligned => "The recording is shifted from the log",
            Self::ChannelsSwapped => "The agent is on the other channel",
            Self::ChannelLost => "The recording lost the agent",
            Self::NoCallerAudio => "No sound came from the caller",

            Self::DeadAir => "The caller waited in silence",
            Self::CallerNotHeard => "The caller spoke and was not heard",
            Self::AgentDidNotYield => "The caller could not interrupt",
            Self::AgentTalkedOverCaller => "The agent talked over the caller",
            Self::FalseBargeIn => "The agent stopped though nobody spoke",
            Self::ReplyCutOff => "A reply was cut off",
            Self::ChoppyAudio => "The agent's voice broke up",
            Self::GarbledAudio => "The agent's voice was noise",
            Self::WrongSpeed => "The agent's voice had the wrong speed",
            Self::DistortedAudio => "The agent's voice was distorted",
            Self::FaintAudio => "A reply was too faint",
            Self::AgentEcho => "The agent's voice echoed back",
            Self::RepeatedLine => "The agent repeated itself",
            Self::HungUpOnCaller => "The agent hung up on the caller",
            Self::TransferFailed => "The caller was not put through",
            Self::AskedAgain => "The caller was asked the same again",

            Self::ToolAttemptBlocked => "A guard refused a tool call",
            Self::ClaimWithoutAction => "The agent claimed what was not done",
            Self::FailureNotReported => "The caller was not told of a failure",
            Self::PhantomToolCall => "The agent called a tool that it lacks",
            Self::ToolAvailableButDenied => "The agent denied having a tool",
            Self::OutcomeUnverified => "A change may not have been saved",
            Self::DuplicateWrite => "The same change was saved twice",
            Self::NoOpWrite => "A save changed nothing",
            Self::ToolSyntaxSpoken => "The agent read out code or markup",
            Self::InventedArgument => "The agent made up an id",
            Self::AmountMismatch => "The caller was told a wrong amount",

            Self::RuleBroken => "The call broke one of your rules",
            Self::ReviewerFoundFault => "A reviewer heard a fault",
        }
    }
}

#[cfg(test)]
mod tests {
    use strum::IntoEnumIterator;

    use super::*;

    #[test]
    fn every_title_fits_a_narrow_pane() {
        assert_eq!(Code::iter().find(|code| code.title().len() > 40), None);
    }
}
