//! The report's `states` and `problem_frame`. The `telnyx_out_*` keys hold any carrier's figures.

use earwitness_analysis::checks::{Code, Severity};
use earwitness_analysis::diagnosis::{Diagnosis, MarkSummary, Markable};
use earwitness_analysis::evidence::{Audibility, Evidence};
use earwitness_model::call::{AudioPolicy, CallMs, MatchStatus, PromptKind, SignalKind, Speaker};
use earwitness_model::text::word;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Redactor;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct StateReport {
    pub state_id: String,
    pub visit: u32,
    pub previous_state_id: Option<String>,
    pub started_ms: CallMs,
    pub ended_ms: CallMs,
    pub verdict: Audibility,
    /// False when the row is a turn, standing in for a state.
    pub is_logged: bool,
    /// Set when the row is a turn.
    pub speaker: Option<Speaker>,
    pub expected_speech: Expected,
    pub audio_policy: AudioPolicy,
    pub model_generation: Generation,
    pub transport_output: Transport,
    pub recording_energy: Energy,
    pub routing: Routing,
    pub caller_whisper: Option<String>,
    pub diagnosis: Vec<Entry>,
    pub marks: Vec<MarkSummary>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Expected {
    pub kind: Option<PromptKind>,
    pub redacted_text: Option<String>,
    pub asset: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Generation {
    pub output_transcription_chunks: Option<u32>,
    pub generated_text_present: Option<bool>,
    pub suppressed: Option<bool>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Transport {
    pub telnyx_out_chunks: Option<u32>,
    pub telnyx_out_duration_ms: Option<i64>,
    pub audio_pushed: Option<bool>,
    pub audio_done: Option<bool>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[expect(clippy::struct_field_names, reason = "the report's keys are fixed")]
pub struct Energy {
    pub agent_active_ms: Option<i64>,
    pub caller_active_ms: Option<i64>,
    pub silent_ms: Option<i64>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Routing {
    pub expected: Option<String>,
    pub match_status: Option<MatchStatus>,
    pub transition: Option<String>,
    pub input: Option<String>,
    pub guards: Option<Value>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Entry {
    pub severity: Severity,
    pub code: Code,
    pub suggested_fix: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ProblemFrame {
    pub previous_state: Option<FrameState>,
    pub problem_state: FrameState,
    pub next_state: Option<FrameState>,
    pub boundary: Boundary,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct FrameState {
    pub state_id: String,
    pub visit: u32,
    pub verdict: Audibility,
    pub model_generated: Option<bool>,
    pub telnyx_out_duration_ms: Option<i64>,
    pub agent_energy_ms: Option<i64>,
    pub audio_completed: Option<bool>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Boundary {
    /// Null unless the problem state was silent.
    pub silent_prompt_window_ms: Option<i64>,
    pub caller_whisper: Option<String>,
    pub routing_result: Option<String>,
}

impl StateReport {
    pub fn owes_audio(&self) -> bool {
        self.expected_speech.kind.is_some_and(|kind| kind != PromptKind::None)
            || self.transport_output.audio_pushed == Some(true)
    }

    pub fn all(diagnosis: &Diagnosis, redactor: &Redactor) -> Vec<Self> {
        let rows = 0..diagnosis.evidence().rows.len();
        let mut states: Vec<Self> = rows.map(|row| Self::of(diagnosis, row, redactor)).collect();
        Self::add_findings_and_marks(&mut states, diagnosis);
        states
    }

    pub fn add_findings_and_marks(states: &mut [Self], diagnosis: &Diagnosis) {
        for (row, state) in states.iter_mut().enumerate() {
            (state.diagnosis, state.marks) = (Vec::new(), diagnosis.review.summaries(Markable::Row(row)));
        }
        for finding in &diagnosis.findings {
            let entry = Entry { severity: finding.severity, code: finding.code(), suggested_fix: finding.fix.clone() };
            if let Some(state) = states.get_mut(finding.row) {
                state.diagnosis.push(entry);
            }
        }
    }

    fn of(diagnosis: &Diagnosis, index: usize, redactor: &Redactor) -> Self {
        let evidence = diagnosis.evidence();
        let (row, totals) = (&evidence.rows[index], evidence.totals(index));
        let (expected, route) = (&row.state.expected_speech, evidence.routes(index).last());
        let next = evidence.rows.get(index + 1).filter(|next| next.turn.is_none());
        Self {
            state_id: row.state.id.clone(),
            visit: row.visit,
            previous_state_id: index.checked_sub(1).map(|previous| evidence.rows[previous].state.id.clone()),
            started_ms: row.span.start,
            ended_ms: row.span.end,
            verdict: row.prompt.audibility,
            is_logged: row.turn.is_none() && !evidence.call.states.is_empty(),
            speaker: row.speaker(),
            expected_speech: Expected {
                kind: expected.kind,
                redacted_text: expected.text.as_deref().map(|text| redactor.mask(text)),
                asset: expected.asset.clone(),
            },
            audio_policy: row.state.audio_policy.clone(),
            model_generation: Generation {
                output_transcription_chunks: totals.generated_chunks,
                generated_text_present: totals.generated,
                suppressed: totals.suppressed,
            },
            transport_output: Transport {
                telnyx_out_chunks: totals.sent_chunks,
                telnyx_out_duration_ms: totals.sent_ms,
                audio_pushed: totals.sent,
                audio_done: audio_done(evidence, index),
            },
            recording_energy: Energy {
                agent_active_ms: evidence.active_ms(index, Speaker::Agent),
                caller_active_ms: evidence.active_ms(index, Speaker::Caller),
                silent_ms: silent_ms(evidence, index),
            },
            routing: Routing {
                expected: row.state.expects.clone(),
                match_status: route.and_then(|route| route.match_status),
                transition: route.and_then(|route| route.target.clone()).or(next.map(|next| next.state.id.clone())),
                input: route.and_then(|route| route.input.clone()),
                guards: route.and_then(|route| route.guards.clone()),
            },
            caller_whisper: caller_whisper(evidence, index),
            diagnosis: Vec::new(),
            marks: Vec::new(),
        }
    }
}

fn caller_whisper(evidence: &Evidence, index: usize) -> Option<String> {
    let routed = || evidence.routes(index).last()?.input.clone();
    evidence
        .conversation
        .words_in(Speaker::Caller, evidence.rows[index].span)
        .or_else(|| evidence.rows[index].state.totals.as_ref()?.caller_words.clone())
        .or_else(routed)
}

/// The signal may trail into the next state, as the audio does.
fn audio_done(evidence: &Evidence, index: usize) -> Option<bool> {
    let (row, signals) = (&evidence.rows[index], &evidence.call.signals);
    let is_done = |&last: &usize| {
        let start = evidence.deliveries[last].span.start;
        let until = evidence.deliveries.get(last + 1).map_or(CallMs(i64::MAX), |next| next.span.start);
        let after = signals[signals.partition_point(|signal| signal.at <= start)..].iter();
        after.take_while(|signal| signal.at <= until).any(|signal| signal.kind == SignalKind::AudioDone)
    };
    let totals = evidence.totals(index);
    totals.audio_done.or_else(|| totals.sent.map(|_| row.deliveries.last().is_some_and(is_done)))
}

fn silent_ms(evidence: &Evidence, index: usize) -> Option<i64> {
    let span = evidence.rows[index].span;
    let Some(audio) = &evidence.audio else { return evidence.totals(index).silent_ms };
    let without_agent = audio.recorded.within(span).flat_map(|recorded| audio.agent().speech.gaps(recorded));
    let silent_ms = without_agent.map(|gap| gap.len_ms() - audio.caller().speech.covered_ms(gap)).sum();
    (audio.recorded.covered_ms(span) > 0).then_some(silent_ms)
}

impl ProblemFrame {
    pub fn of(evidence: &Evidence, index: usize) -> Self {
        let state = |index: usize| {
            let (row, totals) = (&evidence.rows[index], evidence.totals(index));
            FrameState {
                state_id: row.state.id.clone(),
                visit: row.visit,
                verdict: row.prompt.audibility,
                model_generated: totals.generated,
                telnyx_out_duration_ms: totals.sent_ms,
                agent_energy_ms: evidence.active_ms(index, Speaker::Agent),
                audio_completed: audio_done(evidence, index),
            }
        };
        let row = &evidence.rows[index];
        Self {
            previous_state: index.checked_sub(1).map(state),
            problem_state: state(index),
            next_state: Some(index + 1).filter(|&next| next < evidence.rows.len()).map(state),
            boundary: Boundary {
                silent_prompt_window_ms: (row.prompt.audibility == Audibility::Silent).then_some(row.span.len_ms()),
                caller_whisper: caller_whisper(evidence, index),
                routing_result: evidence
                    .routes(index)
                    .last()
                    .and_then(|route| route.match_status)
                    .map(|status| word(&status)),
            },
        }
    }
}
