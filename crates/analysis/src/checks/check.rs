//! What a check is, and what it may answer.

use earwitness_model::call::{Channel, RecordingId, Span, Stage};
use earwitness_model::code::Code;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Subject;
use crate::evidence::Evidence;

/// One finding code: its explanation, which feeds `explain`, the TUI and the docs, and its rule.
#[derive(Debug)]
pub struct Check {
    pub code: Code,
    /// What it meant for the caller, in one plain line. Screens and reports put it before the code.
    pub title: &'static str,
    pub severity: Severity,
    /// The part of the stack that is at fault.
    pub owner: &'static str,
    /// The stages that can cause it. A hit narrows them where its evidence allows.
    pub stages: &'static [Stage],
    pub meaning: &'static str,
    pub evidence: &'static str,
    pub false_alarms: &'static str,
    pub fix: &'static str,
    /// Only detects: it runs no other check, does not allow for what another will find, and reads no file.
    pub run: fn(&Evidence) -> Outcome,
}

impl Check {
    /// The hits of its own rule and of any further ones. Where two find the same place, its own rule's stands.
    pub fn outcome(&self, evidence: &Evidence) -> Outcome {
        let rules = super::FURTHER_RULES.iter().filter(|(code, _)| *code == self.code);
        let mut further: Vec<Hit> = rules.flat_map(|(_, rule)| rule(evidence)).collect();
        let mut hits = match (self.run)(evidence) {
            Err(missing) if further.is_empty() => return Err(missing),
            own => own.unwrap_or_default(),
        };
        further.retain(|more| hits.iter().all(|hit| hit.span.overlap_ms(more.span) == 0));
        hits.extend(further);
        Ok(hits.into_iter().map(|hit| super::blame::narrowed(hit, self, evidence)).collect())
    }

    pub fn explanation(&self) -> [(&'static str, &'static str); 4] {
        [("Meaning", self.meaning), ("Evidence", self.evidence), ("False alarms", self.false_alarms), ("Fix", self.fix)]
    }
}

/// A check's hits, none when all is well, or the evidence that it lacked.
pub type Outcome = Result<Vec<Hit>, Missing>;

/// The evidence that a check lacked, worded to follow "needs".
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Missing(pub String);

impl Missing {
    pub fn new(what: impl Into<String>) -> Self {
        Self(what.into())
    }
}

/// One place where a check fired.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hit {
    pub subject: Subject,
    /// What to listen to.
    pub span: Span,
    pub channel: Channel,
    /// The recording on which it can be heard.
    pub recording: RecordingId,
    pub basis: Vec<Basis>,
    /// What happened, in whole sentences. It is for people: no logic reads it.
    pub message: String,
    /// Set when this instance is milder or worse than its check's default.
    pub severity: Option<Severity>,
    /// The row that it belongs to, when that is not the one in which it starts.
    pub row: Option<usize>,
    /// Set when the evidence narrows its check's stages.
    pub stages: Option<Vec<Stage>>,
    /// Set when the evidence allows better advice than its check's.
    pub fix: Option<String>,
    /// The tool that it concerns.
    pub tool: Option<String>,
    /// The id of the user's rule that was broken.
    pub rule: Option<String>,
}

impl Hit {
    /// A hit on a stretch of audio. One that is about something in the log says so with [`Hit::about`].
    pub fn new(span: Span, channel: Channel, basis: &[Basis], message: String) -> Self {
        let (subject, basis) = (Subject::Audio, basis.to_vec());
        Self {
            subject,
            span,
            channel,
            recording: RecordingId::Main,
            basis,
            message,
            severity: None,
            row: None,
            stages: None,
            fix: None,
            tool: None,
            rule: None,
        }
    }

    pub fn about(self, subject: Subject) -> Self {
        Self { subject, ..self }
    }

    pub fn with_severity(self, severity: Severity) -> Self {
        Self { severity: Some(severity), ..self }
    }

    pub fn in_row(self, row: usize) -> Self {
        Self { row: Some(row), ..self }
    }

    /// One stage names the fault's; several are its candidates.
    pub fn blaming(self, stages: &[Stage]) -> Self {
        Self { stages: Some(stages.to_vec()), ..self }
    }

    pub fn with_tool(self, name: Option<&str>) -> Self {
        Self { tool: name.map(str::to_owned), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Info,
    Warning,
    Error,
}

/// What a finding rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    Log,
    Recording,
    Transcript,
}
