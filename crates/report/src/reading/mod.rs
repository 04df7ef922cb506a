//! The call as it reads: its turns, with the tool calls and the findings in place. The transcript format and the
//! interface both show these lines, so they have one wording and one order.

pub(crate) mod tool_call;

use earwitness_analysis::checks::{self, Severity};
use earwitness_analysis::diagnosis::Status;
use earwitness_analysis::evidence::latency::Measure;
use earwitness_model::call::{CallMs, Speaker, Stage};
use earwitness_model::text::{duration, word};

use crate::report::text::{Detail, review};
use crate::report::{FindingReport, Report, TurnReport};

/// The log and the recording may disagree by this much on where a turn begins.
const SAME_START_MS: i64 = 1000;

/// A part of a call, by its index. A diagnosis and its report number them alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Turn(usize),
    Tool(usize),
    Finding(usize),
    /// One of the log's states. It has no line, but it can be found by its name.
    State(usize),
}

#[derive(Clone, Debug)]
pub struct Line {
    pub at: CallMs,
    pub part: Part,
    pub label: Label,
    /// To be read one after another, with nothing put between them.
    pub pieces: Vec<Piece>,
}

/// What stands before a line's words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Label {
    /// `None` in a mix whose voices are not told apart.
    Speaker(Option<Speaker>),
    Tool,
    Finding(Severity),
}

#[derive(Clone, Debug)]
pub struct Piece {
    pub kind: Kind,
    /// It may hold any character of the call's, so it must be made printable.
    pub text: String,
}

/// What a piece is, for an output that has styles. The text is complete without them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Said words, or a tool's name.
    Plain,
    /// Words that were generated and never played.
    Unsaid,
    /// Detail that a reader may pass over.
    Aside,
    Doubt,
    Failure,
    /// A finding's title.
    Title(Severity),
}

impl Label {
    /// The width of the widest one's words.
    pub const WIDTH: usize = 7;

    pub fn words(self) -> String {
        match self {
            Self::Speaker(speaker) => speaker.map_or("speech".to_owned(), |speaker| word(&speaker)),
            Self::Tool => "tool".to_owned(),
            Self::Finding(severity) => word(&severity),
        }
    }
}

impl Kind {
    fn of(self, text: impl Into<String>) -> Piece {
        Piece { kind: self, text: text.into() }
    }
}

impl Line {
    pub fn text(&self) -> String {
        self.pieces.iter().map(|piece| piece.text.as_str()).collect()
    }
}

/// In order. Of lines that share a moment, the finding comes last, since it is about the others.
pub fn lines(report: &Report, detail: Detail) -> Vec<Line> {
    let turns = report.turns.iter().zip(waits_ms(report)).enumerate().map(|(index, (turn, wait_ms))| Line {
        at: turn.start_ms,
        part: Part::Turn(index),
        label: Label::Speaker(turn.speaker),
        pieces: spoken(turn, wait_ms),
    });
    let tools = report.tool_calls.iter().enumerate().map(|(index, tool)| Line {
        at: tool.started_ms,
        part: Part::Tool(index),
        label: Label::Tool,
        pieces: tool_call::pieces(tool, detail),
    });
    let findings = report.summary.findings.iter().enumerate();
    let findings = findings.filter(|(_, finding)| detail == Detail::Full || !is_note_on_the_files(finding));
    let findings = findings.map(|(index, finding)| Line {
        at: place_of(finding, &report.turns),
        part: Part::Finding(index),
        label: Label::Finding(finding.severity),
        pieces: found(finding),
    });
    let mut lines: Vec<Line> = turns.chain(tools).chain(findings).collect();
    lines.sort_by_key(|line| line.at);
    lines
}

/// For each turn, how long the caller waited for it. A call with no log has no replies, but its waits are measured.
pub(crate) fn waits_ms(report: &Report) -> Vec<Option<i64>> {
    let mut waits: Vec<(CallMs, i64)> =
        report.replies.iter().filter_map(|reply| Some((reply.start_ms, reply.wait_ms?))).collect();
    if waits.is_empty() {
        let measured = report.latency.get(&Measure::FirstAudibleResponse).into_iter().flat_map(|it| &it.samples);
        waits.extend(measured.map(|sample| (sample.to_ms, sample.len_ms())));
    }
    let mut by_turn = vec![None; report.turns.len()];
    for (ended, wait_ms) in waits {
        let replies = turns_beginning_near(ended, &report.turns)
            .filter(|(_, turn)| turn.speaker == Some(Speaker::Agent) && (turn.text.is_some() || turn.unsaid.is_none()));
        if let Some((index, _)) = replies.min_by_key(|(_, turn)| (turn.start_ms - ended).abs()) {
            by_turn[index] = Some(wait_ms);
        }
    }
    by_turn
}

fn turns_beginning_near(at: CallMs, turns: &[TurnReport]) -> impl Iterator<Item = (usize, &TurnReport)> {
    let first = turns.partition_point(|turn| turn.start_ms < at - SAME_START_MS);
    turns.iter().enumerate().skip(first).take_while(move |(_, turn)| turn.start_ms <= at + SAME_START_MS)
}

fn spoken(turn: &TurnReport, wait_ms: Option<i64>) -> Vec<Piece> {
    let mut pieces = Vec::from_iter(wait_ms.map(|ms| Kind::Aside.of(format!("(after {}) ", duration(ms)))));
    let said = turn.text.as_deref().map(|words| vec![Kind::Plain.of(words.trim())]);
    let unsaid = turn
        .unsaid
        .as_deref()
        .map(|words| vec![Kind::Doubt.of("[unsaid: "), Kind::Unsaid.of(words.trim()), Kind::Doubt.of("]")]);
    let in_order = if turn.lost_its_start { [unsaid, said] } else { [said, unsaid] };
    pieces.extend(in_order.into_iter().flatten().collect::<Vec<_>>().join(&Kind::Plain.of(" ")));
    if turn.text.is_none() && turn.unsaid.is_none() {
        pieces.push(Kind::Aside.of(format!("[speaks for {}]", duration(turn.end_ms - turn.start_ms))));
    }
    pieces.extend(turn.is_in_doubt.then(|| Kind::Doubt.of(" [may not have been heard in full]")));
    pieces
}

/// Such as a clock that was corrected. It is no part of the conversation.
fn is_note_on_the_files(finding: &FindingReport) -> bool {
    finding.severity == Severity::Info && finding.stage == Some(Stage::Recorder)
}

/// Where it begins, but never just ahead of the turn that shows it.
fn place_of(finding: &FindingReport, turns: &[TurnReport]) -> CallMs {
    let shown_by = turns_beginning_near(finding.start_ms, turns).find(|(_, turn)| finding.turns.contains(&turn.id));
    shown_by.map_or(finding.start_ms, |(_, turn)| turn.start_ms.max(finding.start_ms))
}

fn found(finding: &FindingReport) -> Vec<Piece> {
    let title = format!("{}. ", checks::of(finding.code).title);
    let is_judged = finding.review != Status::Pending || finding.marks.iter().any(|mark| mark.verdict.is_some());
    let judged = if is_judged { format!(", {}", review(finding)) } else { String::new() };
    let name = Kind::Aside.of(format!("({}{judged})", finding.code));
    if finding.review == Status::Rejected {
        return vec![Kind::Aside.of(title), name];
    }
    vec![Kind::Title(finding.severity).of(title), Kind::Aside.of(format!("{} ", finding.message)), name]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_that_lost_its_start_reads_in_the_order_in_which_it_was_generated() {
        let turn = serde_json::json!({
            "speaker": "agent", "start_ms": 0, "end_ms": 900, "source": "live",
            "unsaid": "It is twenty", "text": "dollars.", "lost_its_start": true,
        });
        let pieces = spoken(&serde_json::from_value(turn).unwrap(), None);
        assert_eq!(pieces.into_iter().map(|piece| piece.text).collect::<String>(), "[unsaid: It is twenty] dollars.");
    }
}
