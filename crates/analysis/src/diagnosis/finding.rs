//! A finding: a hit with its severity, its name and its place among the others.

use earwitness_model::call::{Channel, RecordingId, Span, Stage};

use super::Harm;
use super::detection::Detected;
use super::review::{MarkSummary, Markable};
use crate::checks::{Basis, Check, Code, Identity, Severity};
use crate::evidence::Evidence;
use crate::opinions::ByModel;

/// An instant, such as a tool call, is heard with this much around it.
const SHORTEST_WINDOW_MS: i64 = 600;

#[derive(Clone, Debug)]
pub struct Finding {
    /// Unique in its call, such as `DEAD_AIR@8200`. It is for naming the finding; marks go by `identity`.
    pub id: String,
    pub identity: Identity,
    pub check: &'static Check,
    pub severity: Severity,
    pub row: usize,
    pub span: Span,
    pub channel: Channel,
    /// The recording on which it can be heard.
    pub recording: RecordingId,
    pub basis: Vec<Basis>,
    /// The stage that failed, or its candidates.
    pub stages: Vec<Stage>,
    pub tool: Option<String>,
    pub rule: Option<String>,
    /// The ids of the turns that show it.
    pub turns: Vec<String>,
    pub by_model: Option<ByModel>,
    /// The id of the finding that it follows from.
    pub explained_by: Option<String>,
    pub message: String,
    pub fix: String,
    /// For a fault that a reviewer found: the span or the row that they marked.
    pub made_from: Option<Markable>,
    /// What reviewers had said of it, when it comes from a saved report.
    pub saved_marks: Vec<MarkSummary>,
}

impl Finding {
    pub fn new(detected: Detected, severity: Severity, evidence: &Evidence) -> Self {
        let Detected { check, identity, hit, saved_marks } = detected;
        Self {
            id: format!("{}@{}", check.code, hit.span.start.0),
            identity,
            check,
            severity,
            row: hit.row.unwrap_or_else(|| evidence.row_at(hit.span.start)),
            span: hit.span,
            channel: hit.channel,
            recording: hit.recording,
            basis: hit.basis,
            stages: hit.stages.unwrap_or_else(|| check.stages.to_vec()),
            tool: hit.tool,
            rule: hit.rule,
            turns: hit.turns,
            by_model: hit.by_model,
            explained_by: None,
            message: hit.message,
            fix: hit.fix.unwrap_or_else(|| check.fix.to_owned()),
            made_from: None,
            saved_marks,
        }
    }

    pub fn code(&self) -> Code {
        self.check.code
    }

    pub fn was_corrected(&self) -> bool {
        super::harm::was_corrected(self.code(), self.severity)
    }

    pub fn harm(&self) -> Harm {
        Harm::of(self.code(), self.severity)
    }

    /// The stage that failed, when the evidence allows only one.
    pub fn stage(&self) -> Option<Stage> {
        match self.stages[..] {
            [only] => Some(only),
            _ => None,
        }
    }

    /// Whose fault it is, in words.
    pub fn owner(&self) -> &'static str {
        match self.stage() {
            Some(stage) if self.check.stages != [stage] => stage.words().trim_start_matches("the "),
            _ => self.check.owner,
        }
    }

    /// The user's question that it answers.
    pub fn question(&self) -> Option<&str> {
        self.by_model.as_ref()?.question.as_deref()
    }

    /// Nothing but a model's word stands behind it, and no rule of the user's gives that word a severity.
    pub fn is_only_a_models_word(&self) -> bool {
        self.rule.is_none() && self.by_model.as_ref().is_some_and(|by| by.is_alone)
    }

    pub fn is_reviewers_own(&self) -> bool {
        self.code() == Code::ReviewerFoundFault
    }

    /// What must be heard to judge it.
    pub fn window(&self) -> Span {
        let short_ms = (SHORTEST_WINDOW_MS - self.span.len_ms()).max(0);
        self.span.padded(short_ms / 2, short_ms / 2)
    }
}
