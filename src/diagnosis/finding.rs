//! Runs the checks, and words their hits as findings.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::call::{Channel, PriorFinding, PriorReport, Span};
use crate::checks::{self, Basis, Check, Hit, Missing, Severity};
use crate::config::{Config, Level};
use crate::evidence::Evidence;

/// An instant, such as a tool call, is heard with this much around it.
const SHORTEST_WINDOW_MS: i64 = 600;

#[derive(Clone, Debug)]
pub struct Finding {
    pub id: String,
    pub check: &'static Check,
    pub severity: Severity,
    pub row: usize,
    pub span: Span,
    pub channel: Channel,
    pub basis: &'static [Basis],
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct NotChecked {
    pub code: String,
    /// The evidence that the check lacked.
    pub missing: String,
}

impl Finding {
    pub fn new(check: &'static Check, hit: Hit, evidence: &Evidence) -> Self {
        Self {
            id: format!("{}@{}", check.code, hit.span.start.0),
            check,
            severity: hit.severity.unwrap_or(check.severity),
            row: hit.row.unwrap_or_else(|| evidence.row_at(hit.span.start)),
            span: hit.span,
            channel: hit.channel,
            basis: hit.basis,
            message: hit.message,
        }
    }

    /// What must be heard to judge it.
    pub fn window(&self) -> Span {
        let short_ms = (SHORTEST_WINDOW_MS - self.span.len_ms()).max(0);
        self.span.padded(short_ms / 2, short_ms / 2)
    }
}

/// The findings in time order, and the checks that could not run.
pub fn run_checks(evidence: &Evidence, config: &Config) -> (Vec<Finding>, Vec<NotChecked>) {
    let (mut findings, mut not_checked) = (Vec::new(), Vec::new());
    for check in checks::all() {
        let level =
            config.severities.iter().find(|(code, _)| code.eq_ignore_ascii_case(check.code)).map(|(_, level)| *level);
        let severity = match level {
            Some(Level::Error) => Severity::Error,
            Some(Level::Warning) => Severity::Warning,
            Some(Level::Info) => Severity::Info,
            Some(Level::Off) | None => check.severity,
        };
        let outcome = match &evidence.call.prior {
            _ if level == Some(Level::Off) => Err(Missing::new("to be switched on in the config")),
            Some(prior) => with_prior(check, prior, evidence),
            None => (check.run)(evidence),
        };
        match outcome {
            // The config replaces a check's usual severity, and leaves its milder cases mild.
            Ok(hits) => findings.extend(hits.into_iter().map(|hit| {
                let own = hit
                    .severity
                    .filter(|&own| own != check.severity)
                    .map(|own| if own < check.severity { own.min(severity) } else { level.map_or(own, |_| severity) });
                Finding::new(check, hit.with_severity(own.unwrap_or(severity)), evidence)
            })),
            Err(Missing(missing)) => not_checked.push(NotChecked { code: check.code.to_owned(), missing }),
        }
    }
    findings.sort_by_key(|finding| finding.span.start);
    let mut seen: HashMap<String, u32> = HashMap::new();
    for finding in &mut findings {
        let count = seen.entry(finding.id.clone()).and_modify(|count| *count += 1).or_insert(1);
        if *count > 1 {
            finding.id = format!("{}#{count}", finding.id);
        }
    }
    (findings, not_checked)
}

/// A timeline holds less than its log did, so what it states and cannot be derived again is carried over.
fn with_prior(check: &'static Check, prior: &PriorReport, evidence: &Evidence) -> checks::Outcome {
    let stated = prior
        .findings
        .iter()
        .filter(|finding| finding.code == check.code && check.code != checks::reviewer::CHECK.code);
    let stated: Vec<Hit> = stated.map(|finding| carried(finding, check, evidence)).collect();
    if prior.stands(evidence.audio.is_some()) {
        let unchecked = prior.json["summary"]["not_checked"]
            .as_array()
            .into_iter()
            .flatten()
            .find(|entry| entry["code"] == check.code);
        return unchecked
            .map_or(Ok(stated), |entry| Err(Missing::new(entry["missing"].as_str().unwrap_or("its evidence"))));
    }
    match (check.run)(evidence) {
        Ok(hits) if !hits.is_empty() => Ok(hits),
        Ok(_) if evidence.audio.is_some() => Ok(Vec::new()),
        outcome if stated.is_empty() => outcome,
        _ => Ok(stated),
    }
}

fn carried(finding: &PriorFinding, check: &Check, evidence: &Evidence) -> Hit {
    let is_named = |row: &usize| Some(&evidence.rows[*row].state.id) == finding.state_id.as_ref();
    let row = finding
        .span
        .map(|span| evidence.row_at(span.start))
        .filter(is_named)
        .or_else(|| (0..evidence.rows.len()).find(is_named));
    Hit {
        span: finding.span.or(row.map(|row| evidence.rows[row].span)).unwrap_or(evidence.span()),
        channel: finding.channel.unwrap_or(Channel::Both),
        basis: &[Basis::Log],
        message: finding.message.clone().unwrap_or_else(|| check.meaning.to_owned()),
        severity: finding.severity.as_deref().and_then(|word| Severity::deserialize(Value::from(word)).ok()),
        row,
    }
}
