//! The evidence whose absence keeps a call from being "ok".

use earwitness_model::call::Speaker;
use earwitness_model::source::Source;
use earwitness_model::text::count;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::evidence::replies::Reply;
use crate::evidence::{Audibility, Audio, Evidence, Misfit, Row};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Gap {
    pub kind: GapKind,
    /// Worded to follow "but".
    pub why: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum GapKind {
    StillGoing,
    UnreadableFile,
    DoubtfulPairing,
    NoRecording,
    EmptyRecording,
    RecordingDoesNotFit,
    ChannelLost,
    TooNoisy,
    MonoMix,
    UnknownPrompts,
}

impl GapKind {
    /// What a call with this gap has, for a count of such calls.
    pub fn words(self) -> &'static str {
        match self {
            Self::StillGoing => "a log that is still being written",
            Self::UnreadableFile => "a part that was not read",
            Self::DoubtfulPairing => "a recording that may not be the log's",
            Self::NoRecording => "no recording",
            Self::EmptyRecording => "a recording with no sound",
            Self::RecordingDoesNotFit => "a recording that does not fit the log",
            Self::ChannelLost => "a recording that lost the agent's channel",
            Self::TooNoisy => "a channel too noisy to tell who speaks",
            Self::MonoMix => "a mono mix whose voices could not be told apart",
            Self::UnknownPrompts => "replies that the recording cannot show",
        }
    }
}

impl Gap {
    pub fn new(kind: GapKind, why: impl Into<String>) -> Self {
        Self { kind, why: why.into() }
    }

    pub fn no_recording() -> Self {
        Self::new(GapKind::NoRecording, "there is no recording")
    }

    /// While a call goes on, its recordings are missing or behind its log, which says nothing about them.
    pub fn all(source: &Source, evidence: &Evidence) -> Vec<Self> {
        let of_files = super::left_out::gaps(source, evidence);
        if evidence.is_still_being_written {
            return [Self::new(GapKind::StillGoing, "the call is still going")].into_iter().chain(of_files).collect();
        }
        of_files.into_iter().chain(Self::of_recording(evidence)).chain(Self::of_carrier_recording(evidence)).collect()
    }

    pub fn of_carrier_recording(evidence: &Evidence) -> Option<Self> {
        let carrier = evidence.carrier.as_ref()?;
        if carrier.fits {
            let is_unseen = |reply: &&Reply| {
                let here = carrier.here(Speaker::Agent, reply.span);
                reply.steps.recorded == Some(true) && carrier.audio.recorded.covered_ms(here) * 2 < here.len_ms()
            };
            let unseen = evidence.replies.iter().filter(is_unseen).count();
            let why = format!("the carrier's recording does not reach {unseen} of the agent's replies");
            return (unseen > 0).then(|| Self::new(GapKind::UnknownPrompts, why));
        }
        Some(if !carrier.audio.has_channels() || !evidence.audio.as_ref().is_some_and(Audio::has_channels) {
            Self::new(GapKind::MonoMix, "two recordings can be compared only if each has a channel for each speaker")
        } else {
            Self::new(
                GapKind::RecordingDoesNotFit,
                "the carrier's recording does not fit the server's, and may be another call's",
            )
        })
    }

    /// The first reason why the recording cannot vouch for the call.
    pub fn of_recording(evidence: &Evidence) -> Option<Self> {
        let Some(audio) = &evidence.audio else { return Some(Self::no_recording()) };
        if audio.agent().sound.is_empty() && audio.caller().sound.is_empty() {
            return Some(Self::new(GapKind::EmptyRecording, "the recording holds no sound"));
        }
        if audio.agent().sound.is_empty() && !evidence.rows.iter().any(Row::owes_audio) {
            let why = "the agent's channel holds no sound: the agent never spoke, or the recorder did not get it";
            return Some(Self::new(GapKind::ChannelLost, why));
        }
        if audio.lost_agent.is_some() {
            return Some(Self::new(GapKind::ChannelLost, "the recorder lost the agent's channel"));
        }
        if let Some(misfit) = evidence.roles.transcript_misfit {
            return Some(Self::new(GapKind::RecordingDoesNotFit, misfit_words(misfit)));
        }
        if !evidence.lines_up(audio) {
            return Some(Self::new(
                GapKind::RecordingDoesNotFit,
                "the recording does not fit the log, and may be another call's",
            ));
        }
        let too_noisy = || Self::new(GapKind::TooNoisy, "the caller's channel is too noisy to tell when they speak");
        unknown_prompts(evidence, audio).or_else(|| audio.caller_is_drowned.then(too_noisy))
    }
}

fn misfit_words(misfit: Misfit) -> String {
    match misfit {
        Misfit::OtherCall => "the transcript does not fit the recording, and may be another call's".to_owned(),
        Misfit::RepliesEndToEnd => {
            "the recorder laid the agent's replies end to end, so no wait can be timed".to_owned()
        }
        Misfit::AgentNotFound { unfound, turns } => {
            format!(
                "the recording has no speech for {unfound} of the agent's {} in the transcript",
                count(turns, "turn")
            )
        }
    }
}

fn unknown_prompts(evidence: &Evidence, audio: &Audio) -> Option<Gap> {
    let is_unknown = |row: &&Row| row.owes_audio() && row.prompt.audibility == Audibility::Unknown;
    let (kind, why) = if audio.is_mixed() {
        (GapKind::MonoMix, "the voices on the mono mix could not be told apart")
    } else if evidence.rows.iter().any(|row| is_unknown(&row) && audio.may_hide(Speaker::Agent, row.span)) {
        (GapKind::UnknownPrompts, "on a mono mix it may lie under the caller's")
    } else if !audio.alignment.doubtful.is_empty() {
        (GapKind::UnknownPrompts, "the log does not line up with the recording")
    } else if evidence.rows.iter().any(|row| row.owes_audio() && audio.agent_is_only_noise(row.span)) {
        (GapKind::UnknownPrompts, "the agent's channel holds a tone or noise there, and no speech")
    } else {
        (GapKind::UnknownPrompts, "the recording does not reach there")
    };
    match evidence.rows.iter().filter(is_unknown).count() {
        0 => (audio.is_mixed() && !evidence.rows.iter().any(Row::owes_audio)).then(|| Gap::new(kind, why)),
        unknown => Some(Gap::new(
            kind,
            format!("the agent's speech could not be judged in {}: {why}", count(unknown, "place")),
        )),
    }
}
