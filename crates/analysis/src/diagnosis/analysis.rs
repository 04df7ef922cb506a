//! What the checks make of a call, before severities and marks.

use std::collections::BTreeMap;
use std::sync::Arc;

use earwitness_model::code::Code;
use earwitness_model::config::{Config, Level};
use earwitness_model::source::Source;
use serde_json::Value;

use super::detection::{Detection, NotChecked};
use super::gaps::Gap;
use super::review::{MarkSummary, Markable};
use super::{Judged, Overrides};
use crate::evidence::Evidence;
use crate::evidence::actions::Honesty;
use crate::evidence::latency::{Measure, Samples};
use crate::evidence::service::CallOutcome;

#[derive(Debug)]
pub struct Analysis {
    pub source: Source,
    pub evidence: Evidence,
    pub detection: Detection,
    /// The config's severities.
    pub levels: BTreeMap<Code, Level>,
    pub gaps: Vec<Gap>,
    pub honesty: Honesty,
    pub outcome: CallOutcome,
    pub judged: Judged,
    pub latency: BTreeMap<Measure, Samples>,
    /// The settings that are not at their default.
    pub settings: BTreeMap<String, Value>,
    pub overrides: Overrides,
    /// From `--language`, the call's label or the settings.
    pub declared_language: Option<String>,
    pub notices: Vec<String>,
    /// Set when the conclusions are a saved report's.
    pub saved: Option<Saved>,
}

#[derive(Debug)]
pub struct Saved {
    /// The report as it was written, to be written out again.
    pub json: Arc<Value>,
    /// Its marks on rows and questions.
    pub marks: BTreeMap<Markable, Vec<MarkSummary>>,
}

impl Analysis {
    pub fn new(
        source: Source,
        evidence: Evidence,
        detection: Detection,
        config: &Config,
        overrides: Overrides,
    ) -> Self {
        Self {
            gaps: Gap::all(&source, &evidence),
            outcome: evidence.service.outcome.clone(),
            honesty: evidence.actions.honesty,
            latency: Measure::ALL.map(|measure| (measure, measure.samples(&evidence))).into(),
            notices: super::notices::of(&source, &evidence),
            levels: config.severities.clone(),
            judged: Judged::default(),
            saved: None,
            settings: overrides.changed_settings(config),
            declared_language: overrides.language_of(&evidence.call, config),
            source,
            evidence,
            detection,
            overrides,
        }
    }

    pub fn not_checked(&self) -> Vec<NotChecked> {
        self.detection.not_checked_under(&self.levels)
    }
}
