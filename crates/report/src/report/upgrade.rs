//! Brings a saved report up to date as it is read, so that nothing else knows of older releases.
//!
//! A key that an older report merely lacks has a `serde` default where it is declared. What must be worked out is here.
//! `fixtures/reports` has a report in each form that was released.

use earwitness_analysis::checks::{self, Code};
use earwitness_analysis::diagnosis::{Gap, GapKind, NotChecked, Verdict};
use earwitness_analysis::evidence::conversation::TurnIds;
use earwitness_analysis::evidence::{AgentChannel, Audibility};
use earwitness_audio::Voices;
use serde::Deserialize;
use serde_json::Value;

use super::{Report, StateReport};

/// A report that does not list what was checked comes from the release that had these.
const FIRST_CODES: [Code; 30] = [
    Code::BrokenAudioContract,
    Code::AudioAfterStateExit,
    Code::ModelGeneratedButNotSent,
    Code::AudioSentButSilent,
    Code::StateEnteredNoAudio,
    Code::CallerSpokeDuringSilence,
    Code::LockedChoiceRejectedIntent,
    Code::RecordingDamaged,
    Code::RecordingMisaligned,
    Code::ChannelsSwapped,
    Code::DeadAir,
    Code::CallerNotHeard,
    Code::AgentDidNotYield,
    Code::AgentTalkedOverCaller,
    Code::FalseBargeIn,
    Code::ReplyCutOff,
    Code::ChoppyAudio,
    Code::GarbledAudio,
    Code::AgentEcho,
    Code::RepeatedLine,
    Code::ToolAttemptBlocked,
    Code::ClaimWithoutAction,
    Code::FailureNotReported,
    Code::PhantomToolCall,
    Code::ToolAvailableButDenied,
    Code::OutcomeUnverified,
    Code::DuplicateWrite,
    Code::NoOpWrite,
    Code::ToolSyntaxSpoken,
    Code::ReviewerFoundFault,
];

/// A report as any release wrote it.
#[derive(Deserialize)]
#[serde(transparent)]
pub struct SavedForm(Report);

impl SavedForm {
    pub fn upgraded(self) -> Report {
        let mut report = self.0;
        if report.summary.checked.is_empty() {
            add_what_the_first_release_left_out(&mut report);
        }
        // A report from before voices were told apart has the default, which fits every recording but a mix.
        if let Some(mix) = report.recording.as_mut().filter(|it| it.agent_channel == AgentChannel::Mixed) {
            mix.voices = if mix.voices == Voices::Channels { Voices::Mixed } else { mix.voices };
        }
        let mut ids = TurnIds::default();
        for turn in report.turns.iter_mut().filter(|turn| turn.id.is_empty()) {
            turn.id = ids.next_of(turn.speaker);
        }
        let summary = &mut report.summary;
        if summary.outcome_evidence.why.is_empty() {
            "The report is older than outcomes.".clone_into(&mut summary.outcome_evidence.why);
        }
        // Each rule and each question answers for itself.
        let was_known = |code: &Code| {
            matches!(code, Code::RuleBroken | Code::AnsweredYes)
                || summary.checked.contains(code)
                || summary.not_checked.iter().any(|it| it.code == *code)
        };
        let newer: Vec<Code> = checks::all().map(|check| check.code).filter(|code| !was_known(code)).collect();
        let too_old = |code| NotChecked::new(code, "the call's log: the report is older than this check");
        summary.not_checked.extend(newer.into_iter().map(too_old));
        report
    }
}

impl Report {
    /// The error says which key is wrong.
    pub fn from_saved(json: &Value) -> Result<Self, String> {
        serde_path_to_error::deserialize(json)
            .map(SavedForm::upgraded)
            .map_err(|error| format!("{error}; save the report again"))
    }
}

/// It gave neither the checks that ran, nor the evidence that was missing, nor a finding's stage.
fn add_what_the_first_release_left_out(Report { summary, recording, states, .. }: &mut Report) {
    let ran = |code: &Code| summary.not_checked.iter().all(|entry| entry.code != *code);
    summary.checked = FIRST_CODES.into_iter().filter(ran).collect();
    for finding in &mut summary.findings {
        match checks::of(finding.code).stages {
            [only] => finding.stage = Some(*only),
            several => finding.stage_candidates = several.to_vec(),
        }
    }
    let is_unknown = |state: &StateReport| state.verdict == Audibility::Unknown && state.owes_audio();
    if recording.is_none() {
        summary.missing_evidence = vec![Gap::no_recording()];
    } else if summary.machine_verdict == Verdict::Unavailable || states.iter().any(is_unknown) {
        summary.missing_evidence = vec![Gap::new(GapKind::UnknownPrompts, "its recording could not show every reply")];
    }
}
