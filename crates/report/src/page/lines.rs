//! The lines of a call's conversation, each with what the evidence shows of it: said, never played, or only recognised.

use earwitness_analysis::diagnosis::{Diagnosis, Harm};
use earwitness_analysis::evidence::Turn;
use earwitness_analysis::evidence::conversation::touching;
use earwitness_analysis::wording::{has_words, shared_words};
use earwitness_model::call::{Span, Speaker, TranscriptSource};

use crate::reading;
use crate::report::{Redactor, Report, TurnReport};

/// A shorter wait is an ordinary pause.
const LEAST_SHOWN_WAIT_MS: i64 = 2000;
/// The log's line for some speech may be stamped this far from it.
const LOGGED_NEAR_SPEECH_MS: i64 = 1500;
/// A recogniser gets some words wrong, so a line of which the log has this share tells nothing new.
const SAME_WORDS: f32 = 0.6;

#[derive(Clone, Debug, Default)]
pub struct Line {
    /// Its turn's, or empty for words that only the recording has.
    pub id: String,
    pub speaker: Option<Speaker>,
    pub span: Span,
    pub said: Option<String>,
    pub unsaid: Option<String>,
    /// It lost its start, so the unsaid words come first.
    pub lost_its_start: bool,
    /// The evidence cannot show that all of `said` was played.
    pub is_in_doubt: bool,
    pub is_recognised: bool,
    /// How long the caller waited for it, when that was long.
    pub wait_ms: Option<i64>,
}

impl Line {
    /// In order. `report` is the diagnosis's own.
    pub fn all(diagnosis: &Diagnosis, report: &Report, redactor: &Redactor) -> Vec<Self> {
        let conversation = &diagnosis.evidence().conversation;
        let logged = report.turns.iter().zip(reading::waits_ms(report)).map(|(turn, wait_ms)| Self::of(turn, wait_ms));
        let recognised = conversation.recognised.iter().filter(|line| is_news(line, diagnosis)).map(|line| Self {
            speaker: line.speaker,
            span: line.span,
            said: Some(redactor.exported(line.text.trim())),
            is_recognised: true,
            ..Self::default()
        });
        let mut lines: Vec<Self> = logged.chain(recognised).collect();
        lines.sort_by_key(|line| line.span.start);
        lines
    }

    /// The words come from `reported`, which is redacted.
    fn of(reported: &TurnReport, wait_ms: Option<i64>) -> Self {
        Self {
            id: reported.id.clone(),
            speaker: reported.speaker,
            span: Span::new(reported.start_ms, reported.end_ms),
            said: reported.text.clone(),
            unsaid: reported.unsaid.clone(),
            lost_its_start: reported.lost_its_start,
            is_in_doubt: reported.is_in_doubt,
            is_recognised: reported.source == TranscriptSource::Recording && reported.text.is_some(),
            wait_ms: wait_ms.filter(|&ms| ms >= LEAST_SHOWN_WAIT_MS),
        }
    }

    /// None of its words was played, so it has no sound of its own.
    pub fn is_unplayed(&self) -> bool {
        self.said.is_none() && self.unsaid.is_some()
    }
}

/// Whether a recognised line says what no turn does. Inside a finding, one different word may be the whole fault.
fn is_news(recognised: &Turn, diagnosis: &Diagnosis) -> bool {
    let near = recognised.span.padded(LOGGED_NEAR_SPEECH_MS, LOGGED_NEAR_SPEECH_MS);
    let turns =
        touching(&diagnosis.evidence().conversation.turns, near).filter(|turn| turn.speaker == recognised.speaker);
    let logged = turns.filter_map(Turn::words).collect::<Vec<_>>().join(" ");
    let is_in_finding =
        diagnosis.findings.iter().any(|it| it.harm() > Harm::SlowReply && it.span.overlap_ms(recognised.span) > 0);
    let enough = if is_in_finding { 1.0 } else { SAME_WORDS };
    has_words(&recognised.text) && shared_words(&recognised.text, &logged) < enough
}
