//! What every frame needs to know of a call as a whole, worked out once for each diagnosis.

use std::collections::BTreeMap;

use earwitness_analysis::diagnosis::scorecard::Aspect;
use earwitness_analysis::diagnosis::{Diagnosis, Finding, Harm};
use earwitness_analysis::evidence::Row;
use earwitness_analysis::evidence::service::CallOutcome;
use earwitness_model::call::Span;
use earwitness_report::reading::{self, Line, Part};
use earwitness_report::report::text::Detail;
use earwitness_report::report::{Redactor, Report};

/// A sparkline is full at the length that this share of the rows keep within, so one long row does not flatten the rest.
const USUAL_PERCENT: usize = 90;
const SHORTEST_SCALE_MS: i64 = 1000;

#[derive(Default)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent facts")]
pub struct Outline {
    pub outcome: CallOutcome,
    pub transcript: Vec<Line>,
    /// The call's slow replies as one title, when it has several.
    pub slow_replies: Option<String>,
    /// The aspects that have a grade, or that a listener can give one.
    pub scorecard: Vec<Aspect>,
    /// What the tools did, in a phrase.
    pub story: Option<String>,
    /// The rows are the log's states, and not the turns.
    pub has_states: bool,
    pub has_words: bool,
    pub has_waits: bool,
    pub has_overlaps: bool,
    /// Some wait is split by stage.
    pub has_stages: bool,
    pub caller_seems_to_answer: bool,
    pub longest_name: usize,
    /// The length that fills a row's sparkline.
    pub sparkline_ms: i64,
    findings_by_row: BTreeMap<usize, Vec<usize>>,
}

/// A turn's row runs on to the next turn. This is the row without that silence.
pub fn spoken_span(row: &Row) -> Span {
    row.turn.as_ref().map_or(row.span, |turn| turn.span)
}

impl Outline {
    pub fn of(diagnosis: &Diagnosis) -> Self {
        let evidence = diagnosis.evidence();
        let can_be_answered = |aspect: &Aspect| aspect.markable.is_some() && evidence.audio.is_some();
        let mut scorecard = diagnosis.scorecard();
        scorecard.retain(|aspect| !aspect.grades.is_empty() || can_be_answered(aspect));
        Self {
            outcome: diagnosis.outcome(),
            transcript: transcript(diagnosis),
            slow_replies: diagnosis.slow_replies_title(),
            scorecard,
            story: diagnosis.story(),
            has_states: evidence.rows.iter().all(|row| row.turn.is_none()),
            has_words: evidence.conversation.turns.iter().any(|turn| !turn.logged_text().is_empty())
                || (0..evidence.rows.len()).any(|row| evidence.prompt_texts(row).next().is_some()),
            has_waits: evidence.replies.iter().any(|reply| reply.wait.is_some()),
            has_overlaps: evidence
                .audio_by_speaker()
                .is_some_and(|audio| !audio.agent().speech.intersection(&audio.caller().speech).is_empty()),
            has_stages: evidence.replies.iter().flat_map(|reply| &reply.wait).any(|wait| !wait.parts.is_empty()),
            caller_seems_to_answer: evidence.roles.caller_seems_to_answer,
            longest_name: evidence.rows.iter().map(|row| row.name().chars().count()).max().unwrap_or(0),
            sparkline_ms: usual_length_ms(&evidence.rows),
            findings_by_row: findings_by_row(diagnosis),
        }
    }

    /// Whether the finding is one of several slow replies.
    pub fn groups(&self, finding: &Finding) -> bool {
        self.slow_replies.is_some() && finding.harm() == Harm::SlowReply
    }

    pub fn findings_in(&self, row: usize) -> &[usize] {
        self.findings_by_row.get(&row).map_or(&[], Vec::as_slice)
    }
}

fn transcript(diagnosis: &Diagnosis) -> Vec<Line> {
    let Ok(report) = Report::of(diagnosis, &Redactor::default()) else { return Vec::new() };
    let mut lines = reading::lines(&report, Detail::Answer);
    // A saved report that was edited may list a tool call that could not be read back.
    lines.retain(|line| !matches!(line.part, Part::Tool(tool) if tool >= diagnosis.evidence().call.tool_calls.len()));
    lines
}

fn usual_length_ms(rows: &[Row]) -> i64 {
    let mut lengths_ms: Vec<i64> = rows.iter().map(|row| spoken_span(row).len_ms()).collect();
    lengths_ms.sort_unstable();
    lengths_ms.get(lengths_ms.len() * USUAL_PERCENT / 100).map_or(SHORTEST_SCALE_MS, |&ms| ms.max(SHORTEST_SCALE_MS))
}

fn findings_by_row(diagnosis: &Diagnosis) -> BTreeMap<usize, Vec<usize>> {
    let mut findings: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for index in diagnosis.shown() {
        findings.entry(diagnosis.findings[index].row).or_default().push(index);
    }
    findings
}
