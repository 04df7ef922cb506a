//! The report's `replies`.

use earwitness_analysis::evidence::replies::Reply;
use earwitness_analysis::evidence::waits::Wait;
use earwitness_analysis::evidence::{Evidence, Row};
use earwitness_model::call::{CallMs, Stage};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One thing that the agent set out to say. Each step is null when the evidence cannot say.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ReplyReport {
    pub id: String,
    pub state_id: String,
    pub text: Option<String>,
    /// Where its audio is, or for a reply that has none, where it should be.
    pub start_ms: CallMs,
    pub end_ms: CallMs,
    /// From the caller's last word to its first sound; null unless it answers the caller. With no channel for each
    /// speaker it is by the log's times.
    pub wait_ms: Option<i64>,
    pub wait: Option<WaitReport>,
    /// The tool that ran longest in the wait.
    pub tool: Option<String>,
    pub generated: Option<bool>,
    pub generated_ms: Option<CallMs>,
    pub synthesised: Option<bool>,
    pub sent: Option<bool>,
    pub recorded: Option<bool>,
    pub at_carrier: Option<bool>,
    /// The caller cut it short, or spoke before it could begin.
    pub interrupted: bool,
}

/// The known parts sum to the wait. Time in which two stages ran is counted once; a stage that is not logged is null.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub struct WaitReport {
    pub turn_detection_ms: Option<i64>,
    pub transcription_ms: Option<i64>,
    pub model_ms: Option<i64>,
    pub tool_ms: Option<i64>,
    pub tts_ms: Option<i64>,
    pub unexplained_ms: i64,
}

impl ReplyReport {
    pub fn all(evidence: &Evidence) -> Vec<Self> {
        let mut replies: Vec<_> =
            evidence.rows.iter().flat_map(|row| row.replies.iter().map(move |&it| (it, row))).collect();
        replies.sort_by_key(|(reply, _)| *reply);
        replies.into_iter().map(|(reply, row)| Self::of(&evidence.replies[reply], row)).collect()
    }

    fn of(reply: &Reply, row: &Row) -> Self {
        let wait = reply.wait.as_ref();
        Self {
            id: reply.id.clone(),
            state_id: row.state.id.clone(),
            text: reply.text.clone(),
            start_ms: wait.map_or(reply.span.start, |wait| wait.span.end),
            end_ms: reply.span.end,
            wait_ms: wait.map(|wait| wait.span.len_ms()),
            wait: wait.map(WaitReport::of),
            tool: wait.and_then(|wait| wait.tool.clone()),
            generated: reply.steps.generated,
            generated_ms: reply.generated.map(|span| span.start),
            synthesised: reply.steps.synthesised,
            sent: reply.steps.sent,
            recorded: reply.steps.recorded,
            at_carrier: reply.steps.at_carrier,
            interrupted: reply.interrupted,
        }
    }
}

impl WaitReport {
    fn of(wait: &Wait) -> Self {
        let ms = |stage| wait.stage_ms.get(&stage).copied();
        Self {
            turn_detection_ms: ms(Stage::TurnDetection),
            transcription_ms: ms(Stage::Transcription),
            model_ms: ms(Stage::Model),
            tool_ms: ms(Stage::Tool),
            tts_ms: ms(Stage::Tts),
            unexplained_ms: wait.unexplained_ms(),
        }
    }
}
