//! The report for a terminal.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::io::{self, Write};

use earwitness_analysis::checks;
use earwitness_analysis::checks::Severity;
use earwitness_analysis::diagnosis::{Harm, NotChecked, Status, Verification, harm};
use earwitness_analysis::evidence::latency::Measure;
use earwitness_model::text::{clock, count, duration, length, plain, printable, table, visit, word};

use super::{FindingReport, Report};
use crate::stats::unchecked::Unchecked;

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

pub fn verification(verification: Verification) -> &'static str {
    match verification {
        Verification::Pending => "Not verified by ear",
        Verification::Stale => "Verified by ear on a recording that has since changed",
        Verification::Partial => "Partly verified by ear",
        Verification::Verified => "Verified by ear",
    }
}

/// How much the text report says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// The verdict, the findings, and what they do not cover.
    Answer,
    /// Also every state, tool call and latency measure, and what each check lacked.
    Full,
}

pub fn write(out: &mut dyn Write, report: &Report, detail: Detail) -> io::Result<()> {
    let summary = &report.summary;
    let mut sections = vec![
        ("Findings".to_owned(), findings(report, detail)),
        ("Missing evidence".to_owned(), summary.missing_evidence.iter().map(|gap| gap.why.clone()).collect()),
    ];
    if detail == Detail::Full {
        let needs = by_need(&summary.not_checked).into_iter();
        sections.extend([
            ("States".to_owned(), states(report)),
            (format!("Tool calls (honesty: {})", word(&summary.honesty)), tool_calls(report)),
            ("Imported grades".to_owned(), grades(report)),
            ("Latency (medians)".to_owned(), latency(report)),
            (
                "Not checked".to_owned(),
                needs.map(|(missing, names)| format!("needs {missing}: {}", names.join(", "))).collect(),
            ),
        ]);
    }
    if detail == Detail::Answer {
        sections.push(("Not checked".to_owned(), Unchecked::of_call(&summary.not_checked).sentences()));
    }
    sections.push(("Notices".to_owned(), report.notices.clone()));
    let mut lines = heading(report);
    for (title, body) in sections.into_iter().filter(|(_, body)| !body.is_empty()) {
        lines.extend([String::new(), title]);
        lines.extend(body.iter().map(|line| format!("  {line}")));
    }
    lines.iter().try_for_each(|line| writeln!(out, "{}", printable(line)))
}

/// The answer, then the few facts that it rests on.
fn heading(report: &Report) -> Vec<String> {
    let summary = &report.summary;
    let answer = summary.primary_failure.as_ref().map_or(summary.headline.clone(), |primary| {
        let standing = summary.findings.iter().filter(|it| it.review != Status::Rejected);
        let others = harm::count_as_read(standing.map(FindingReport::harm)).saturating_sub(1);
        let more = if others > 0 { format!(", and {}", count(others, "more finding")) } else { String::new() };
        format!("{}{more}.", checks::of(primary.code).title)
    });
    let reply_ms = report.latency.get(&Measure::FirstAudibleResponse).and_then(|latency| latency.median_ms);
    let facts = [
        summary.is_still_going().then(|| super::ending::STILL_GOING.to_owned()),
        Some(length(report.duration_ms)),
        reply_ms.map(|ms| format!("median reply {}", duration(ms))),
        Some(verification(summary.human_audio_verification).to_lowercase()),
    ];
    let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(", ");
    let labels: Vec<_> = report.labels.iter().map(|(key, value)| format!("{key}={value}")).collect();
    let lines = [
        Some(format!("{}  {}  {facts}", report.title(), word(&summary.verdict).to_uppercase())),
        Some(summary.outcome_in_words()),
        Some(answer),
        report.end_reason.as_deref().map(super::ending::sentence),
        report.name.as_ref().map(|_| format!("Session: {}", report.session_id)),
        report.recording.as_ref().map(super::RecordingReport::agent_in_words),
        tools_in_brief(report),
        (!labels.is_empty()).then(|| format!("Labels: {}", labels.join(" "))),
    ];
    lines.into_iter().flatten().collect()
}

/// The tools that were called, in order of first use.
fn tools_in_brief(report: &Report) -> Option<String> {
    const LISTED: usize = 8;
    let mut seen = HashSet::new();
    let names: Vec<&str> =
        report.tool_calls.iter().map(|tool| tool.name.as_str()).filter(|name| seen.insert(*name)).collect();
    let more = if names.len() > LISTED { format!(" and {} more", names.len() - LISTED) } else { String::new() };
    (!names.is_empty()).then(|| format!("Tools called: {}{more}", names[..names.len().min(LISTED)].join(", ")))
}

/// The most harmful first. A fix is given once, with the first finding that it is for, or the slowest of the replies.
fn findings(report: &Report, detail: Detail) -> Vec<String> {
    let is_told = |it: &&FindingReport| detail == Detail::Full || !harm::was_corrected(it.code, it.severity);
    let mut sorted: Vec<&FindingReport> = report.summary.findings.iter().filter(is_told).collect();
    sorted.sort_by_key(|finding| Reverse(finding.harm()));
    let (mut lines, mut fixes) = (Vec::new(), HashSet::new());
    for alike in sorted.chunk_by(|one, next| one.harm() == Harm::SlowReply && next.harm() == Harm::SlowReply) {
        let (first, title) = (alike[0], harm::slow_replies_title(alike.iter().map(|it| it.end_ms - it.start_ms)));
        let sign = sign(first.severity);
        if let Some(title) = title {
            lines.push(format!("{sign} {title}  {}", first.code));
            lines.extend(
                alike.iter().map(|it| format!("  {}{}  {}", times(it), place_and_review(it, report), it.message)),
            );
        } else {
            let title = checks::of(first.code).title;
            lines.push(format!("{sign} {}  {title}  {}{}", times(first), first.code, place_and_review(first, report)));
            lines.push(format!("  {}", first.message));
        }
        let causes = alike.iter().filter(|it| it.severity > Severity::Info && it.explained_by.is_none());
        let with_new_fix = causes.max_by_key(|it| it.end_ms - it.start_ms).filter(|it| fixes.insert(&it.suggested_fix));
        lines.extend(with_new_fix.map(|it| format!("  Whose: {}. Fix: {}", it.whose(), it.suggested_fix)));
    }
    lines
}

fn times(finding: &FindingReport) -> String {
    format!("{}-{}", clock(finding.start_ms), clock(finding.end_ms))
}

fn place_and_review(finding: &FindingReport, report: &Report) -> String {
    let state =
        report.states.iter().find(|it| it.is_logged && (&it.state_id, it.visit) == (&finding.state_id, finding.visit));
    let state = state.map_or(String::new(), |state| format!(" in {}", visit(&state.state_id, state.visit)));
    if finding.marks.is_empty() && finding.review == Status::Pending {
        state
    } else {
        format!("{state}  [{}]", review(finding))
    }
}

fn tool_calls(report: &Report) -> Vec<String> {
    table(report.tool_calls.iter().map(|tool| {
        let outcome =
            tool.code.as_ref().map_or(word(&tool.outcome), |code| format!("{} ({code})", word(&tool.outcome)));
        let took = tool.ended_ms.map(|end| duration(end - tool.started_ms)).unwrap_or_default();
        vec![clock(tool.started_ms), tool.name.clone(), outcome, took]
    }))
}

fn grades(report: &Report) -> Vec<String> {
    table(report.assessments.iter().map(|grade| {
        let by = grade.by.map(|by| format!("by {}", word(&by))).unwrap_or_default();
        let corrects = grade.corrects.as_ref().map(|name| format!("corrects {name}")).unwrap_or_default();
        vec![grade.name.clone(), plain(&grade.value), by, corrects]
    }))
}

fn latency(report: &Report) -> Vec<String> {
    table(report.latency.iter().filter_map(|(measure, latency)| {
        let excluded: usize = latency.excluded.values().sum();
        let counts =
            format!("{}, {} audited, {excluded} excluded", count(latency.samples.len(), "sample"), latency.audited);
        Some(vec![word(measure), format!("{} ms", latency.median_ms?), counts])
    }))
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
