//! The report for a terminal.

use std::io::{self, Write};

use super::{FindingReport, Report};
use crate::checks::Severity;
use crate::diagnosis::{NotChecked, Status};
use crate::text::{clock, count, duration, length, plain, printable, table, visit, word};

pub fn sign(severity: Severity) -> char {
    match severity {
        Severity::Error => 'x',
        Severity::Warning => '!',
        Severity::Info => 'i',
    }
}

/// The review's state, with marks that were made without listening told apart from none at all.
pub fn review(finding: &FindingReport) -> String {
    match finding.marks.iter().rev().find_map(|mark| mark.verdict) {
        Some(verdict) if finding.review == Status::Pending => format!("{}, unheard", word(&verdict)),
        _ => word(&finding.review),
    }
}

/// The codes that lacked the same evidence, together.
pub fn by_need(not_checked: &[NotChecked]) -> Vec<(&str, Vec<&str>)> {
    let mut groups: Vec<(&str, Vec<&str>)> = Vec::new();
    for entry in not_checked {
        let name = entry.rule.as_deref().unwrap_or(entry.code.name());
        match groups.iter_mut().find(|(missing, _)| *missing == entry.missing) {
            Some((_, codes)) => codes.push(name),
            None => groups.push((&entry.missing, vec![name])),
        }
    }
    groups
}

pub fn write(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let summary = &report.summary;
    let mut lines = vec![
        format!(
            "{}  {}  {}  by ear: {}",
            report.title(),
            word(&summary.verdict).to_uppercase(),
            length(report.duration_ms),
            word(&summary.human_audio_verification)
        ),
        summary.headline.clone(),
    ];
    lines.extend(report.end_reason.as_deref().map(super::ending::sentence));
    lines.extend(report.name.as_ref().map(|_| format!("Session: {}", report.session_id)));
    lines.extend(report.recording.as_ref().map(super::RecordingReport::agent_in_words));
    let labels: Vec<_> = report.labels.iter().map(|(key, value)| format!("{key}={value}")).collect();
    lines.extend((!labels.is_empty()).then(|| format!("Labels: {}", labels.join(" "))));
    if let Some(primary) = &summary.primary_failure {
        lines.push(format!(
            "Primary failure: {} in {}. Owner: {}. Fix: {}",
            primary.code,
            visit(&primary.state_id, primary.visit),
            primary.owner,
            primary.fix
        ));
    }
    let mut section = |title: &str, body: Vec<String>| {
        if !body.is_empty() {
            lines.extend(
                [String::new(), title.to_owned()].into_iter().chain(body.iter().map(|line| format!("  {line}"))),
            );
        }
    };
    section("Findings", summary.findings.iter().flat_map(finding).collect());
    section("States", states(report));
    let tools = report.tool_calls.iter().map(|tool| {
        let outcome =
            tool.code.as_ref().map_or(word(&tool.outcome), |code| format!("{} ({code})", word(&tool.outcome)));
        vec![
            clock(tool.started_ms),
            tool.name.clone(),
            outcome,
            tool.ended_ms.map(|end| duration(end - tool.started_ms)).unwrap_or_default(),
        ]
    });
    section(&format!("Tool calls (honesty: {})", word(&summary.honesty)), table(tools));
    let grades = report.assessments.iter().map(|grade| {
        let corrects = grade.corrects.as_ref().map(|name| format!("corrects {name}")).unwrap_or_default();
        vec![
            grade.name.clone(),
            plain(&grade.value),
            grade.by.map(|by| format!("by {}", word(&by))).unwrap_or_default(),
            corrects,
        ]
    });
    section("Imported grades", table(grades));
    let measured = report.latency.iter().filter_map(|(measure, latency)| {
        let excluded: usize = latency.excluded.values().sum();
        let counts =
            format!("{}, {} audited, {excluded} excluded", count(latency.samples.len(), "sample"), latency.audited);
        Some(vec![word(measure), format!("{} ms", latency.median_ms?), counts])
    });
    section("Latency (medians)", table(measured));
    section("Missing evidence", summary.missing_evidence.iter().flatten().map(|gap| gap.why.clone()).collect());
    section(
        "Not checked",
        by_need(&summary.not_checked)
            .iter()
            .map(|(missing, codes)| format!("needs {missing}: {}", codes.join(", ")))
            .collect(),
    );
    section("Notices", report.notices.clone());
    lines.iter().try_for_each(|line| writeln!(out, "{}", printable(line)))
}

fn finding(finding: &FindingReport) -> [String; 2] {
    let (FindingReport { code, message, owner, .. }, state_id) = (finding, visit(&finding.state_id, finding.visit));
    let place = format!("{}-{} {}", clock(finding.start_ms), clock(finding.end_ms), word(&finding.channel));
    [
        format!("{} {code}  {state_id}  {place}  [{}]", sign(finding.severity), review(finding)),
        format!("  {message} (owner: {owner})"),
    ]
}

fn states(report: &Report) -> Vec<String> {
    let flag = |link: Option<bool>| link.map_or("-", |yes| if yes { "yes" } else { "no" }).to_owned();
    let measured = |ms: Option<i64>| ms.map_or("-".to_owned(), duration);
    let header = ["START", "STATE", "RESULT", "GENERATED", "SENT", "AGENT", "CALLER"].map(str::to_owned).to_vec();
    let rows = report.states.iter().map(|state| {
        let (sent, energy) = (&state.transport_output, &state.recording_energy);
        vec![
            clock(state.started_ms),
            visit(&state.state_id, state.visit),
            word(&state.verdict),
            flag(state.model_generation.generated_text_present),
            sent.telnyx_out_duration_ms.map_or(flag(sent.audio_pushed), duration),
            measured(energy.agent_active_ms),
            measured(energy.caller_active_ms),
        ]
    });
    table([header].into_iter().chain(rows))
}
