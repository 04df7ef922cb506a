//! The report, and one finding's hand-off note, for a ticket.

use std::io::{self, Write};

use earwitness_model::call::{CallMs, Speaker};
use earwitness_model::text::{clock, duration, length, plain, printable, visit, word};

use super::states::FrameState;
use super::{FindingReport, ProblemFrame, Report, StateReport, text};

/// Call text as text: no markup, link, mention or table cell can come out of it.
pub fn escape(text: &str) -> String {
    let text = printable(text);
    let (mut escaped, mut previous) = (String::new(), ' ');
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        let inside_word = previous.is_alphanumeric() && chars.peek().is_some_and(|next| next.is_alphanumeric());
        let makes_link = (c == ':' && chars.peek() == Some(&'/')) || (c == '.' && escaped.ends_with("www"));
        match c {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '_' if inside_word => escaped.push(c),
            _ if makes_link || "\\`*_[]|~#$!@".contains(c) || (escaped.is_empty() && "-+=".contains(c)) => {
                escaped.extend(['\\', c]);
            }
            _ => escaped.push(c),
        }
        previous = c;
    }
    escaped
}

/// Cells are escaped here, so callers pass plain text.
pub fn table(out: &mut dyn Write, header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> io::Result<()> {
    let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    writeln!(out, "{}\n|{}", line(header.iter().map(|cell| escape(cell)).collect()), "---|".repeat(header.len()))?;
    rows.into_iter().try_for_each(|row| writeln!(out, "{}", line(row.iter().map(|cell| escape(cell)).collect())))
}

fn section(out: &mut dyn Write, title: &str, header: &[&str], rows: Vec<Vec<String>>) -> io::Result<()> {
    if rows.is_empty() {
        return Ok(());
    }
    writeln!(out, "\n## {title}\n")?;
    table(out, header, rows)
}

pub fn write(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let summary = &report.summary;
    writeln!(out, "# {}: {}\n", escape(report.title()), word(&summary.verdict))?;
    writeln!(out, "{}\n\n{}\n", escape(&summary.outcome_in_words()), escape(&summary.headline))?;
    if let Some(recording) = &report.recording {
        writeln!(out, "- {}", recording.agent_in_words())?;
    }
    if let Some(primary) = &summary.primary_failure {
        writeln!(
            out,
            "- Primary failure: `{}` in {}\n- Owner: {}\n- Fix: {}",
            primary.code,
            escape(&visit(&primary.state_id, primary.visit)),
            primary.owner,
            escape(&primary.fix)
        )?;
    }
    writeln!(
        out,
        "- Length: {}\n- Verified by ear: {}\n- Honesty: {}",
        length(report.duration_ms),
        word(&summary.human_audio_verification),
        word(&summary.honesty)
    )?;
    if let Some(reason) = &report.end_reason {
        writeln!(out, "- {}", escape(&super::ending::sentence(reason)))?;
    }
    if let Some(frame) = &summary.problem_frame {
        problem_frame(out, report, frame)?;
    }
    let findings = summary.findings.iter().map(|f| {
        vec![
            span(f.start_ms, f.end_ms),
            word(&f.severity),
            f.code.to_string(),
            visit(&f.state_id, f.visit),
            f.message.clone(),
            f.owner.clone(),
            text::review(f),
        ]
    });
    section(
        out,
        "Findings",
        &["When", "Severity", "Code", "State", "What happened", "Owner", "Review"],
        findings.collect(),
    )?;
    let states = report.states.iter().map(|state| {
        vec![
            span(state.started_ms, state.ended_ms),
            visit(&state.state_id, state.visit),
            word(&state.verdict),
            sent(state),
            recorded(state),
        ]
    });
    section(out, "States", &["When", "State", "Result", "Sent", "Recorded"], states.collect())?;
    let json = |value: &Option<serde_json::Value>| value.as_ref().map(plain).unwrap_or_default();
    let tools = report.tool_calls.iter().map(|tool| {
        vec![clock(tool.started_ms), tool.name.clone(), word(&tool.outcome), json(&tool.arguments), json(&tool.result)]
    });
    section(out, "Tool calls", &["When", "Tool", "Outcome", "Arguments", "Result"], tools.collect())?;
    let grades = report.assessments.iter().map(|grade| {
        vec![
            grade.name.clone(),
            plain(&grade.value),
            grade.by.map(|by| word(&by)).unwrap_or_default(),
            grade.corrects.clone().unwrap_or_default(),
        ]
    });
    section(out, "Imported grades", &["Name", "Value", "By", "Corrects"], grades.collect())?;
    let latency = report.latency.iter().filter_map(|(measure, latency)| {
        Some(vec![
            word(measure),
            format!("{} ms", latency.median_ms?),
            latency.automatic.to_string(),
            latency.audited.to_string(),
            latency.definition.clone(),
        ])
    });
    section(
        out,
        "Latency",
        &["Measure", "Median", "Automatic samples", "Audited samples", "Definition"],
        latency.collect(),
    )?;
    let unchecked = text::by_need(&summary.not_checked)
        .into_iter()
        .map(|(missing, codes)| vec![missing.to_owned(), codes.join(", ")]);
    section(out, "Not checked", &["Needs", "Checks"], unchecked.collect())?;
    section(out, "Notices", &["While reading"], report.notices.iter().map(|notice| vec![notice.clone()]).collect())
}

fn span(start: CallMs, end: CallMs) -> String {
    format!("{}-{}", clock(start), clock(end))
}

fn answer(link: Option<bool>, yes: &str, no: &str) -> String {
    link.map_or("Not logged.", |link| if link { yes } else { no }).to_owned()
}

fn sent(state: &StateReport) -> String {
    let amount =
        state.transport_output.telnyx_out_duration_ms.map_or("Yes.".to_owned(), |ms| format!("Yes, {}.", duration(ms)));
    answer(state.transport_output.audio_pushed, &amount, "No.")
}

fn recorded(state: &StateReport) -> String {
    match (state.recording_energy.agent_active_ms, state.recording_energy.caller_active_ms) {
        (Some(agent_ms), Some(caller_ms)) => format!("Agent {}, caller {}.", duration(agent_ms), duration(caller_ms)),
        _ => "Not checked.".to_owned(),
    }
}

fn problem_frame(out: &mut dyn Write, report: &Report, frame: &ProblemFrame) -> io::Result<()> {
    type Question = (&'static str, fn(&StateReport) -> String);
    const QUESTIONS: [Question; 7] = [
        ("What was expected?", |state| {
            let (kind, text) = (state.expected_speech.kind, &state.expected_speech.redacted_text);
            kind.map_or("Not logged.".to_owned(), |kind| {
                text.as_ref().map_or(word(&kind), |text| format!("{}: \"{text}\"", word(&kind)))
            })
        }),
        ("Was audio allowed?", |state| {
            match (state.audio_policy.live_audio_allowed, state.audio_policy.deterministic_audio_available) {
                (Some(false), Some(true)) => "Yes, recorded audio only.".to_owned(),
                (Some(false), Some(false)) => {
                    "No: live audio is suppressed, and there is no recorded audio.".to_owned()
                }
                (live, _) => answer(live, "Yes, live audio.", "Live audio is suppressed."),
            }
        }),
        ("Was text generated?", |state| {
            let yes = if state.model_generation.suppressed == Some(true) { "Yes, and suppressed." } else { "Yes." };
            answer(state.model_generation.generated_text_present, yes, "No.")
        }),
        ("Was audio sent?", sent),
        ("What did the recording prove?", |state| format!("{}. {}", word(&state.verdict), recorded(state))),
        ("What did the caller say?", |state| {
            state.caller_whisper.as_ref().map_or("No transcript.".to_owned(), |words| format!("\"{words}\""))
        }),
        ("How was it routed?", |state| {
            state.routing.match_status.map_or("No decision logged.".to_owned(), |status| word(&status))
        }),
    ];
    let find = |framed: &FrameState| {
        report.states.iter().find(|state| state.state_id == framed.state_id && state.visit == framed.visit)
    };
    let columns = [("Previous state", frame.previous_state.as_ref()), ("Problem state", Some(&frame.problem_state))];
    let columns: Vec<_> = columns.into_iter().filter_map(|(title, framed)| Some((title, find(framed?)?))).collect();
    let titles: Vec<_> =
        columns.iter().map(|(title, state)| format!("{title}: {}", visit(&state.state_id, state.visit))).collect();
    let rows = QUESTIONS.map(|(question, of)| {
        [question.to_owned()].into_iter().chain(columns.iter().map(|(_, state)| of(state))).collect()
    });
    let header: Vec<&str> = ["Question"].into_iter().chain(titles.iter().map(String::as_str)).collect();
    section(out, "Problem frame", &header, rows.to_vec())
}

/// How every note begins.
pub const NOTE_OPENING: &str = "### `";

/// The note that goes with a finding's clip, which holds `clip` of the call.
pub fn note(
    out: &mut dyn Write,
    report: &Report,
    finding: &FindingReport,
    clip_name: &str,
    clip: earwitness_model::call::Span,
) -> io::Result<()> {
    writeln!(
        out,
        "{NOTE_OPENING}{}` in {} ({})\n\n{}\n",
        finding.code,
        escape(&report.session_id),
        word(&finding.severity),
        escape(&finding.message)
    )?;
    let marks = finding.marks.iter().map(|mark| {
        let (verdict, note) = (
            mark.verdict.map_or("note".to_owned(), |verdict| word(&verdict)),
            mark.note.as_deref().unwrap_or_default(),
        );
        ("Mark", format!("{}: {verdict}{}. {note}", mark.reviewer, if mark.heard { ", by ear" } else { ", unheard" }))
    });
    let facts = [
        (
            "Where",
            format!(
                "{}, {}, {} channel",
                visit(&finding.state_id, finding.visit),
                span(finding.start_ms, finding.end_ms),
                word(&finding.channel)
            ),
        ),
        ("Listen", format!("{clip_name}, from {} in", duration((finding.start_ms - clip.start).max(0)))),
        ("Owner", finding.owner.clone()),
        ("Fix", finding.suggested_fix.clone()),
        ("Rests on", finding.basis.iter().map(word).collect::<Vec<_>>().join(", ")),
        ("Review", text::review(finding)),
    ];
    let started =
        crate::stats::grouping::started_at(report).map(|at| ("Call started", earwitness_model::when::local(at)));
    table(
        out,
        &["", ""],
        facts.into_iter().chain(started).chain(marks).map(|(name, fact)| vec![name.to_owned(), fact]),
    )?;
    for turn in report.turns.iter().filter(|turn| turn.start_ms < clip.end && turn.end_ms > clip.start) {
        let speaker =
            turn.speaker.map_or("Someone", |speaker| if speaker == Speaker::Agent { "Agent" } else { "Caller" });
        if let Some(text) = &turn.text {
            writeln!(out, "\n> {speaker}, {}: {}", clock(turn.start_ms), escape(text))?;
        }
        if let Some(unsaid) = &turn.unsaid {
            writeln!(out, "\n> {speaker}, unsaid: {}", escape(unsaid))?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn call_text_cannot_become_markup() {
        let escaped = super::escape("<b>*a*</b> | [x](http://e.test) `c` _d_ ask_unit\n# h");
        assert_eq!(escaped, r"&lt;b&gt;\*a\*&lt;/b&gt; \| \[x\](http\://e.test) \`c\` \_d\_ ask_unit \# h");
    }
}
