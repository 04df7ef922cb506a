//! A report that earwitness saved. It holds less than its log did, so its conclusions are read and not drawn again.

use std::collections::BTreeMap;
use std::sync::Arc;

use earwitness_analysis::checks::{self, Hit};
use earwitness_analysis::diagnosis::{
    Analysis, Detected, Detection, Gap, GapKind, MarkSummary, Markable, Saved, left_out,
};
use earwitness_analysis::evidence::conversation::Cut;
use earwitness_analysis::evidence::service::{CallOutcome, Outcome, Quote, Service};
use earwitness_analysis::evidence::{Conversation, Evidence, OffsetStep, Prompt, Row, Turn};
use earwitness_model::call::Span;
use earwitness_model::error::{FileError, Result};
use earwitness_model::source::Source;
use serde_json::Value;

use super::Diagnoser;
use crate::report::{FindingReport, Report, TurnReport};

/// Two encodings of one recording differ in length by less than this.
const SAME_LENGTH_MS: i64 = 1000;

pub struct SavedReport {
    report: Report,
    json: Arc<Value>,
}

impl SavedReport {
    pub fn read(json: Arc<Value>, source: &Source) -> Result<Self> {
        let report = Report::from_saved(&json).map_err(|cause| FileError::new(source.path(), cause))?;
        Ok(Self { report, json })
    }

    pub fn offsets(&self) -> Option<Vec<OffsetStep>> {
        self.report.recording.as_ref().map(|recording| recording.offsets.clone())
    }

    /// `evidence` is what the report's facts and any recording beside it show.
    pub fn analysis(self, source: &Source, mut evidence: Evidence, diagnoser: &Diagnoser) -> Analysis {
        let has_new_recording = evidence.audio.is_some() && self.report.recording.is_none();
        if !has_new_recording {
            self.restore_rows(&mut evidence);
        }
        evidence.call.declared_tools.clone_from(&self.report.declared_tools);
        let mut detection = self.detection(&evidence);
        if has_new_recording {
            let of_checks: Vec<_> = detection.not_checked.extract_if(.., |entry| entry.rule.is_none()).collect();
            for entry in of_checks {
                detection.run(checks::of(entry.code), &evidence);
            }
        }
        let fresh = Analysis::new(source.clone(), evidence, detection, &diagnoser.config, diagnoser.overrides.clone());
        let (honesty, judged) = (self.report.summary.honesty, self.report.summary.judge.clone());
        // A recording makes the checks that gave no answer run again, and the outcome goes with its check.
        let is_judged_anew = has_new_recording && self.report.summary.outcome == Outcome::Unknown;
        let outcome = if is_judged_anew { fresh.outcome.clone() } else { self.outcome(&fresh.evidence) };
        if has_new_recording {
            return Analysis { honesty, outcome, judged, ..fresh };
        }
        let gaps = (left_out::gaps(source, &fresh.evidence).into_iter())
            .chain(self.other_recording(&fresh.evidence))
            .chain(self.report.summary.missing_evidence.iter().cloned());
        let mut notices = self.report.notices.clone();
        notices.extend(fresh.notices.iter().filter(|notice| !self.report.notices.contains(notice)).cloned());
        let saved = Saved { marks: self.marks(), json: self.json.clone() };
        Analysis { honesty, outcome, judged, gaps: gaps.collect(), notices, saved: Some(saved), ..fresh }
    }

    fn restore_rows(&self, evidence: &mut Evidence) {
        let (turns, language) = (self.report.turns.iter().map(turn).collect(), evidence.conversation.language.clone());
        let recognised = std::mem::take(&mut evidence.conversation.recognised);
        evidence.conversation =
            Conversation { recognised, ..Conversation::of_turns(turns, evidence.joined(), language) };
        evidence.service = Service::of(evidence);
        let turns = &evidence.conversation.turns;
        for (row, state) in evidence.rows.iter_mut().zip(&self.report.states) {
            let from_its_start = &turns[turns.partition_point(|turn| turn.span.start < state.started_ms)..];
            row.prompt = Prompt { audibility: state.verdict, cause: None };
            row.turn = from_its_start.iter().find(|turn| !state.is_logged && turn.speaker == state.speaker).cloned();
        }
    }

    fn outcome(&self, evidence: &Evidence) -> CallOutcome {
        let (summary, shown) = (&self.report.summary, &self.report.summary.outcome_evidence);
        let turn = |id: &String| evidence.conversation.turns.iter().position(|turn| turn.id == *id);
        let tool_call = |id: &String| evidence.call.tool_calls.iter().position(|call| call.id == *id);
        let request = summary.request.as_ref().and_then(turn).zip(shown.asked.clone());
        CallOutcome {
            request: request.map(|(turn, words)| Quote::new(turn, words)),
            turns: shown.turns.iter().filter_map(turn).collect(),
            tool_calls: shown.tool_calls.iter().filter_map(tool_call).collect(),
            ..CallOutcome::new(summary.outcome, &shown.why)
        }
    }

    fn detection(&self, evidence: &Evidence) -> Detection {
        let summary = &self.report.summary;
        let findings = summary.findings.iter().chain(&summary.explained_findings);
        Detection {
            hits: findings.map(|finding| detected(finding, &evidence.rows)).collect(),
            not_checked: summary.not_checked.clone(),
            rules: summary.rules.clone(),
            rule_versions: summary.rule_versions.clone(),
        }
    }

    fn other_recording(&self, evidence: &Evidence) -> Option<Gap> {
        let (judged, beside) = (self.report.recording.as_ref()?, &evidence.audio.as_ref()?.recording);
        let why = "the recording beside the report is not as long as the one that it was made from";
        ((judged.duration_ms - beside.duration_ms).abs() > SAME_LENGTH_MS)
            .then(|| Gap::new(GapKind::DoubtfulPairing, why))
    }

    fn marks(&self) -> BTreeMap<Markable, Vec<MarkSummary>> {
        let rows = self.report.states.iter().enumerate().map(|(row, state)| (Markable::Row(row), &state.marks));
        let answers =
            self.report.summary.answers_by_ear.iter().map(|(&question, marks)| (Markable::Question(question), marks));
        rows.chain(answers)
            .filter(|(_, marks)| !marks.is_empty())
            .map(|(marked, marks)| (marked, marks.clone()))
            .collect()
    }
}

/// A report keeps where a turn was cut, and not the doubt about that.
fn turn(saved: &TurnReport) -> Turn {
    let said = saved.text.clone().unwrap_or_default();
    let cut = saved.unsaid.clone().map(|unsaid| Cut {
        logged: format!("{said} {unsaid}").trim().to_owned(),
        unsaid,
        surely_said: said.clone(),
        possibly_said: said.clone(),
    });
    let turn = Turn::measured(saved.speaker, Span::new(saved.start_ms, saved.end_ms), said);
    Turn { id: saved.id.clone(), source: saved.source, cut: cut.map(Box::new), ..turn }
}

fn detected(finding: &FindingReport, rows: &[Row]) -> Detected {
    let span = Span::new(finding.start_ms, finding.end_ms);
    let stages: Vec<_> = finding.stage.into_iter().chain(finding.stage_candidates.iter().copied()).collect();
    let hit = Hit {
        severity: Some(finding.severity),
        recording: finding.recording,
        row: rows.iter().position(|row| row.state.id == finding.state_id && row.visit == finding.visit),
        stages: Some(stages).filter(|stages| !stages.is_empty()),
        fix: Some(finding.suggested_fix.clone()),
        tool: finding.tool.clone(),
        rule: finding.rule.clone(),
        turns: finding.turns.clone(),
        by_model: finding.judge.clone(),
        ..Hit::new(span, finding.channel, &finding.basis, finding.message.clone())
    };
    let fresh = Detected::new(checks::of(finding.code), hit);
    Detected {
        identity: finding.identity.clone().unwrap_or(fresh.identity),
        saved_marks: finding.marks.clone(),
        ..fresh
    }
}
