//! A home-made transcript, before the recording has shown what its times mean.

use super::Speaker;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LooseTranscript {
    /// In the order in which they are written. Either all have a speaker or none has.
    pub lines: Vec<LooseLine>,
    /// Whether the stamps count from the call's start. If not, they count from the first line.
    pub counts_from_start: bool,
    /// The agent's label and the caller's, as they are written.
    pub labels: [Option<String>; 2],
    pub label_strength: LabelStrength,
    /// For each call of a tool and each result, in order, how many lines come before it. Until the lines have times,
    /// the call's tools have their indexes in this list for times.
    pub lines_before_tool_steps: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LooseLine {
    pub speaker: Option<Speaker>,
    pub text: String,
    /// It may mark the line's start or its end, on a clock whose zero may not be the recording's.
    pub stamp_ms: Option<i64>,
    /// The second stamp of a range.
    pub end_ms: Option<i64>,
}

/// How much a transcript's labels say about who the agent is, from least to most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum LabelStrength {
    /// `A` and `B`, names, or no labels.
    #[default]
    Silent,
    /// `assistant` and `user`: the assistant is whoever wrote the transcript, and that may be a test caller.
    Conventional,
    /// `agent` and `user`. People mean it, but some platforms write it of a test caller too.
    Likely,
    /// One of them says `receptionist`, `patient` or the like.
    Telling,
}

impl LooseTranscript {
    pub fn has_speakers(&self) -> bool {
        self.lines.iter().any(|line| line.speaker.is_some())
    }

    /// Gives each party the other's role.
    pub fn swap_speakers(&mut self) {
        self.labels.reverse();
        for line in &mut self.lines {
            line.speaker = line.speaker.map(Speaker::other);
        }
    }
}
