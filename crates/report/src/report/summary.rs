//! The report's `summary`.

use std::collections::BTreeMap;

use earwitness_analysis::checks::{self, Basis, Code, Identity, Severity};
use earwitness_analysis::diagnosis::{
    Diagnosis, Finding, Gap, GapKind, Harm, Judged, MarkSummary, Markable, NotChecked, Status, Verdict, Verification,
};
use earwitness_analysis::evidence::actions::Honesty;
use earwitness_analysis::evidence::service::{Handover, Outcome};
use earwitness_analysis::evidence::{Audibility, Evidence};
use earwitness_analysis::marks::Question;
use earwitness_analysis::opinions::ByModel;
use earwitness_analysis::rules::RuleResult;
use earwitness_model::call::{CallMs, Channel, RecordingId, Speaker, Stage};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::states::ProblemFrame;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Summary {
    /// What came of the caller's request.
    #[serde(default)]
    pub outcome: Outcome,
    /// The id of the turn in which the caller asked.
    #[serde(default)]
    pub request: Option<String>,
    #[serde(default)]
    pub outcome_evidence: OutcomeEvidence,
    /// Null in an older report.
    #[serde(default)]
    pub transfer: Option<Transfer>,
    pub verdict: Verdict,
    /// The verdict before any marks.
    pub machine_verdict: Verdict,
    /// The call in a sentence.
    pub headline: String,
    pub worst_severity: Option<Severity>,
    pub primary_failure: Option<PrimaryFailure>,
    pub audio_totals: AudioTotals,
    pub problem_frame: Option<ProblemFrame>,
    pub findings: Vec<FindingReport>,
    /// Those that are left out of `findings`, because the one that explains them says the same.
    #[serde(default)]
    pub explained_findings: Vec<FindingReport>,
    /// The codes whose checks ran.
    #[serde(default)]
    pub checked: Vec<Code>,
    pub not_checked: Vec<NotChecked>,
    /// What became of each of the user's rules, by id, before any marks.
    #[serde(default)]
    pub rules: BTreeMap<String, RuleResult>,
    /// A hash of what each rule meant, by id, so that `diff` can tell a reworded rule from a changed agent.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub rule_versions: BTreeMap<String, String>,
    /// What a language model said, apart from its findings.
    #[serde(default)]
    pub judge: Judged,
    /// What keeps the call from being "ok" even with no finding.
    #[serde(default)]
    pub missing_evidence: Vec<Gap>,
    pub human_audio_verification: Verification,
    pub honesty: Honesty,
    /// Reviewers' answers to the call-level questions, apart from imported assessments. Confirmed is a pass.
    pub answers_by_ear: BTreeMap<Question, Vec<MarkSummary>>,
}

/// What came of putting the caller through. One that the agent admits has failed is no finding, but has still failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Transfer {
    NotAttempted,
    /// It was begun or announced, and nothing shows that it failed.
    Attempted,
    Failed,
}

impl Transfer {
    fn of(handover: &Handover) -> Self {
        match handover {
            Handover::None => Self::NotAttempted,
            Handover::Logged(_) | Handover::Announced(_) => Self::Attempted,
            Handover::Failed(_) => Self::Failed,
        }
    }
}

/// What shows the outcome.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct OutcomeEvidence {
    /// The sentence in which the caller asked.
    pub asked: Option<String>,
    /// In whole sentences. It says so when only the agent's word shows it.
    pub why: String,
    /// The ids of the turns and of the tool calls.
    pub turns: Vec<String>,
    pub tool_calls: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct PrimaryFailure {
    pub code: Code,
    pub state_id: String,
    pub visit: u32,
    pub previous_state_id: Option<String>,
    pub human: String,
    pub owner: String,
    pub fix: String,
}

/// A total is null when its evidence is missing.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[expect(clippy::struct_field_names, reason = "the report's keys are fixed")]
pub struct AudioTotals {
    pub model_generated_states: Option<usize>,
    pub audio_sent_states: Option<usize>,
    pub silent_prompt_states: Option<usize>,
    pub caller_spoke_during_silence_states: Option<usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct FindingReport {
    pub id: String,
    /// The same while the finding is about the same state, tool call or words. Marks hold it.
    pub identity: Option<Identity>,
    pub code: Code,
    pub severity: Severity,
    pub state_id: String,
    pub visit: u32,
    pub start_ms: CallMs,
    pub end_ms: CallMs,
    pub channel: Channel,
    /// The recording on which it can be heard.
    #[serde(default)]
    pub recording: RecordingId,
    pub message: String,
    /// The ids of the turns that show it.
    #[serde(default)]
    pub turns: Vec<String>,
    pub owner: String,
    /// The first step that the evidence shows to have failed; null when it allows several.
    pub stage: Option<Stage>,
    #[serde(default)]
    pub stage_candidates: Vec<Stage>,
    pub tool: Option<String>,
    pub rule: Option<String>,
    /// The id of the finding that this one follows from.
    pub explained_by: Option<String>,
    pub suggested_fix: String,
    pub basis: Vec<Basis>,
    /// Set when a language model found it.
    #[serde(default)]
    pub judge: Option<ByModel>,
    /// From heard marks only.
    pub review: Status,
    pub marks: Vec<MarkSummary>,
}

impl FindingReport {
    pub fn of(diagnosis: &Diagnosis, index: usize) -> Self {
        let said_of_it = |mark: MarkSummary| MarkSummary {
            verdict: mark.verdict.map(|verdict| diagnosis.as_said_of(index, verdict)),
            ..mark
        };
        Self {
            review: diagnosis.status(index),
            marks: diagnosis.review.summaries(diagnosis.markable(index)).into_iter().map(said_of_it).collect(),
            ..Self::unmarked(&diagnosis.findings[index], diagnosis.evidence())
        }
    }

    pub fn harm(&self) -> Harm {
        Harm::of(self.code, self.severity)
    }

    /// The user's question that it answers.
    pub fn question(&self) -> Option<&str> {
        self.judge.as_ref()?.question.as_deref()
    }

    /// Whose fault it is: its stage, or the stages that it may be.
    pub fn whose(&self) -> String {
        let stages: Vec<Stage> = self.stage.iter().chain(&self.stage_candidates).copied().collect();
        checks::whose(&stages, &self.owner)
    }

    fn unmarked(finding: &Finding, evidence: &Evidence) -> Self {
        let row = &evidence.rows[finding.row];
        Self {
            id: finding.id.clone(),
            identity: Some(finding.identity.clone()),
            code: finding.code(),
            severity: finding.severity,
            state_id: row.state.id.clone(),
            visit: row.visit,
            start_ms: finding.span.start,
            end_ms: finding.span.end,
            channel: finding.channel,
            recording: finding.recording,
            message: finding.message.clone(),
            turns: finding.turns.clone(),
            owner: finding.owner().to_owned(),
            stage: finding.stage(),
            stage_candidates: if finding.stage().is_some() { Vec::new() } else { finding.stages.clone() },
            tool: finding.tool.clone(),
            rule: finding.rule.clone(),
            explained_by: finding.explained_by.clone(),
            suggested_fix: finding.fix.clone(),
            basis: finding.basis.clone(),
            judge: finding.by_model.clone(),
            review: Status::Pending,
            marks: Vec::new(),
        }
    }
}

impl Summary {
    /// What the caller asked for and what came of it, in whole sentences.
    pub fn outcome_in_words(&self) -> String {
        self.outcome.told(self.outcome_evidence.asked.as_deref(), &self.outcome_evidence.why)
    }

    pub fn is_still_going(&self) -> bool {
        self.missing_evidence.iter().any(|gap| gap.kind == GapKind::StillGoing)
    }

    pub fn of(diagnosis: &Diagnosis) -> Self {
        let evidence = diagnosis.evidence();
        let primary = diagnosis.primary_failure().map(|index| &diagnosis.findings[index]);
        let answer = |marked: Markable| match marked {
            Markable::Question(question) => Some((question, diagnosis.review.summaries(marked))),
            _ => None,
        };
        let was_checked = |code: &Code| diagnosis.not_checked.iter().all(|entry| entry.code != *code);
        let (outcome, turn_id) = (diagnosis.outcome(), |turn: usize| evidence.conversation.turns[turn].id.clone());
        Self {
            outcome: outcome.outcome,
            transfer: Some(Transfer::of(&evidence.service.handover)),
            request: outcome.request.as_ref().map(|request| turn_id(request.turn)),
            outcome_evidence: OutcomeEvidence {
                asked: outcome.request.map(|request| request.words),
                why: outcome.why,
                turns: outcome.turns.into_iter().map(turn_id).collect(),
                tool_calls: outcome.tool_calls.iter().map(|&call| evidence.call.tool_calls[call].id.clone()).collect(),
            },
            verdict: diagnosis.verdict(),
            machine_verdict: diagnosis.machine_verdict(),
            headline: diagnosis.headline(),
            worst_severity: diagnosis.worst_severity(),
            primary_failure: primary.map(|finding| PrimaryFailure {
                code: finding.code(),
                state_id: evidence.rows[finding.row].state.id.clone(),
                visit: evidence.rows[finding.row].visit,
                previous_state_id: finding.row.checked_sub(1).map(|previous| evidence.rows[previous].state.id.clone()),
                human: finding.message.clone(),
                owner: finding.owner().to_owned(),
                fix: finding.fix.clone(),
            }),
            audio_totals: totals(evidence),
            problem_frame: primary.map(|finding| ProblemFrame::of(evidence, finding.row)),
            findings: (0..diagnosis.findings.len()).map(|index| FindingReport::of(diagnosis, index)).collect(),
            explained_findings: diagnosis.explained.iter().map(|it| FindingReport::unmarked(it, evidence)).collect(),
            checked: checks::all().map(|check| check.code).filter(was_checked).collect(),
            not_checked: diagnosis.not_checked.clone(),
            rules: diagnosis.analysis.detection.rules.clone(),
            rule_versions: diagnosis.analysis.detection.rule_versions.clone(),
            judge: diagnosis.analysis.judged.clone(),
            missing_evidence: diagnosis.analysis.gaps.clone(),
            human_audio_verification: diagnosis.verification(),
            honesty: diagnosis.analysis.honesty,
            answers_by_ear: diagnosis.review.marked().filter_map(answer).collect(),
        }
    }
}

fn totals(evidence: &Evidence) -> AudioTotals {
    let count = |is_known: bool, test: &dyn Fn(usize) -> bool| {
        is_known.then(|| (0..evidence.rows.len()).filter(|&row| test(row)).count())
    };
    let is_silent = |row: usize| evidence.rows[row].prompt.audibility == Audibility::Silent;
    let any_judged = evidence.rows.iter().any(|row| row.prompt.audibility != Audibility::Unknown);
    let caller_spoke = |row| evidence.active_ms(row, Speaker::Caller).is_some_and(|ms| ms >= evidence.min_speech_ms());
    AudioTotals {
        model_generated_states: count(evidence.totals(0).generated.is_some(), &|row| {
            evidence.totals(row).generated == Some(true)
        }),
        audio_sent_states: count(evidence.totals(0).sent.is_some(), &|row| evidence.totals(row).sent == Some(true)),
        silent_prompt_states: count(any_judged, &is_silent),
        caller_spoke_during_silence_states: count(any_judged, &|row| is_silent(row) && caller_spoke(row)),
    }
}
