//! The report's keys. They are a public interface: add to them, and never rename one.

use std::collections::BTreeMap;

use earwitness_analysis::diagnosis::{Diagnosis, Markable, Status};
use earwitness_analysis::evidence::carrier::Carrier;
use earwitness_analysis::evidence::latency::{Measure, Samples};
use earwitness_analysis::evidence::{AgentChannel, Evidence, OffsetStep, RoleBasis};
use earwitness_audio::Voices;
use earwitness_import::timeline::SCHEMA;
use earwitness_model::call::{
    Assessment, CallMs, Effect, Span, Spans, Speaker, Tap, ToolDeclaration, ToolOutcome, TranscriptSource,
};
use earwitness_model::error::{FileError, Result};
use earwitness_model::numbers::median;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Redactor;
use super::claims::{ClaimReport, claims};
pub use super::replies::{ReplyReport, WaitReport};
pub use super::states::{ProblemFrame, StateReport};
pub use super::summary::{FindingReport, Summary, Transfer};

/// The diagnosis of one call. Times are milliseconds on the call's clock; null is "not logged" or "not measured".
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(title = "earwitness report")]
pub struct Report {
    pub schema: String,
    pub session_id: String,
    /// What to show the call as, when its session id means nothing to a person.
    #[serde(default)]
    pub name: Option<String>,
    pub flow_id: Option<String>,
    pub started_at: Option<String>,
    pub duration_ms: i64,
    pub end_reason: Option<String>,
    pub labels: BTreeMap<String, String>,
    /// As declared, or else from the words. Null with no words, or words in a language that cannot be named.
    #[serde(default)]
    pub language: Option<String>,
    pub sources: Sources,
    /// The settings that are not at their default.
    pub settings: BTreeMap<String, Value>,
    /// What was skipped or assumed while reading the call.
    pub notices: Vec<String>,
    /// Whether credentials and card numbers were hidden before it was written. An older report may still hold them.
    #[serde(default)]
    pub secrets_hidden: bool,
    pub recording: Option<RecordingReport>,
    pub carrier_recording: Option<CarrierReport>,
    pub summary: Summary,
    pub states: Vec<StateReport>,
    pub turns: Vec<TurnReport>,
    #[serde(default)]
    pub replies: Vec<ReplyReport>,
    /// Null unless the recording shows who is speaking.
    pub speech: Option<BTreeMap<Speaker, Vec<[CallMs; 2]>>>,
    pub tool_calls: Vec<ToolReport>,
    #[serde(default)]
    pub claims: Vec<ClaimReport>,
    pub declared_tools: Option<Vec<ToolDeclaration>>,
    pub assessments: Vec<Assessment>,
    pub latency: BTreeMap<Measure, LatencyReport>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Sources {
    pub paths: Vec<String>,
    /// The log's format, or `recording` when there is none.
    pub format: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct RecordingReport {
    pub agent_channel: AgentChannel,
    #[serde(default)]
    pub voices: Voices,
    #[serde(default)]
    pub agent_channel_basis: RoleBasis,
    /// The agent is the party that the call's files have as the caller.
    #[serde(default)]
    pub roles_swapped: bool,
    pub sample_rate: u32,
    pub duration_ms: i64,
    pub tap: Option<Tap>,
    /// The map from the call's clock to the recording's.
    pub offsets: Vec<OffsetStep>,
    /// The share of logged speech found where `offsets` puts it.
    pub alignment_confidence: Option<f64>,
}

/// A second recording, from the carrier, lined up with the first.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct CarrierReport {
    pub agent_channel: AgentChannel,
    pub sample_rate: u32,
    pub duration_ms: i64,
    /// The map from the call's clock to this recording's.
    pub offsets: Vec<OffsetStep>,
    /// Whether it holds the same call. If not, nothing was concluded from it.
    pub fits: bool,
    /// The delay from the server to the carrier and back.
    pub round_trip_ms: Option<i64>,
}

impl CarrierReport {
    fn of(carrier: &Carrier) -> Self {
        let audio = &carrier.audio;
        Self {
            agent_channel: audio.agent_channel(),
            sample_rate: audio.recording.sample_rate_hz(),
            duration_ms: audio.recording.duration_ms,
            offsets: audio.map().steps().to_vec(),
            fits: carrier.fits,
            round_trip_ms: carrier.round_trip_ms(),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct TurnReport {
    /// The same in every run on the same files.
    #[serde(default)]
    pub id: String,
    /// Null in a mono mix with no log.
    pub speaker: Option<Speaker>,
    pub start_ms: CallMs,
    pub end_ms: CallMs,
    /// The words that were said.
    pub text: Option<String>,
    /// The words that were generated and never played.
    #[serde(default)]
    pub unsaid: Option<String>,
    /// The unsaid words came before the said ones.
    #[serde(default)]
    pub lost_its_start: bool,
    /// It was cut, and nothing shows where.
    #[serde(default)]
    pub is_in_doubt: bool,
    pub source: TranscriptSource,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ToolReport {
    pub id: String,
    pub name: String,
    pub arguments: Option<Value>,
    pub result: Option<Value>,
    pub outcome: ToolOutcome,
    pub code: Option<String>,
    pub effect: Effect,
    pub started_ms: CallMs,
    pub ended_ms: Option<CallMs>,
    pub state_id: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LatencyReport {
    pub definition: String,
    pub median_ms: Option<i64>,
    pub samples: Vec<Sample>,
    pub excluded: BTreeMap<String, usize>,
    /// How many samples a reviewer confirmed by ear, and how many are the machine's alone.
    pub audited: usize,
    pub automatic: usize,
    /// The evidence that the measure lacked.
    pub missing: Option<String>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Sample {
    pub from_ms: CallMs,
    pub to_ms: CallMs,
    pub audited: bool,
}

impl Sample {
    pub fn len_ms(self) -> i64 {
        self.to_ms - self.from_ms
    }
}

impl Report {
    pub fn of(diagnosis: &Diagnosis, redactor: &Redactor) -> Result<Self> {
        let report = match &diagnosis.analysis.saved {
            Some(saved) => Self::from_saved(&saved.json).map(|saved| saved.updated(diagnosis)),
            None => Ok(Self::fresh(diagnosis, redactor)),
        };
        let report = report.and_then(|report| report.redacted(redactor));
        report.map_err(|cause| FileError::new(diagnosis.analysis.source.path(), cause))
    }

    pub fn title(&self) -> &str {
        self.name.as_ref().unwrap_or(&self.session_id)
    }

    /// As it may be exported.
    pub fn redacted(self, redactor: &Redactor) -> Result<Self, String> {
        redactor.report(self)
    }

    /// A saved report keeps what was measured. Only what settings and marks can change is said anew.
    fn updated(mut self, diagnosis: &Diagnosis) -> Self {
        let (saved, now) = (self.summary, Summary::of(diagnosis));
        let failure = |summary: &Summary| summary.primary_failure.as_ref().map(|it| (it.state_id.clone(), it.visit));
        let problem_frame = if failure(&saved) == failure(&now) { saved.problem_frame } else { now.problem_frame };
        self.summary = Summary { audio_totals: saved.audio_totals, transfer: saved.transfer, problem_frame, ..now };
        StateReport::add_findings_and_marks(&mut self.states, diagnosis);
        self.notices = diagnosis.notices().cloned().collect();
        self.secrets_hidden = true;
        self.settings.extend(diagnosis.analysis.settings.clone());
        self
    }

    fn fresh(diagnosis: &Diagnosis, redactor: &Redactor) -> Self {
        let (analysis, evidence) = (&diagnosis.analysis, diagnosis.evidence());
        let (call, source) = (&evidence.call, &analysis.source);
        let pairs = |spans: &Spans| spans.iter().map(|span| [span.start, span.end]).collect();
        Self {
            schema: SCHEMA.to_owned(),
            session_id: source.session_id.clone(),
            name: Some(source.name.clone()).filter(|name| *name != source.session_id),
            flow_id: call.flow_id.clone(),
            started_at: call.started_at.map(|at| at.to_string()),
            duration_ms: evidence.end.0,
            end_reason: call.end.as_ref().and_then(|end| end.reason.clone()),
            labels: call.labels.clone(),
            language: evidence.conversation.language.code.clone(),
            sources: Sources {
                paths: source.paths().iter().map(|path| source.shown(path).display().to_string()).collect(),
                format: source.log.as_ref().map_or("recording", |log| log.format).to_owned(),
            },
            settings: analysis.settings.clone(),
            notices: diagnosis.notices().cloned().collect(),
            secrets_hidden: true,
            recording: RecordingReport::of(evidence),
            carrier_recording: evidence.carrier.as_ref().map(CarrierReport::of),
            summary: Summary::of(diagnosis),
            states: StateReport::all(diagnosis, redactor),
            turns: turns(evidence),
            replies: ReplyReport::all(evidence),
            speech: evidence
                .audio_by_speaker()
                .map(|audio| Speaker::BOTH.map(|speaker| (speaker, pairs(&audio.voice(speaker).speech))).into()),
            tool_calls: tool_calls(evidence),
            claims: claims(evidence),
            declared_tools: call.declared_tools.clone(),
            assessments: call.assessments.clone(),
            latency: analysis
                .latency
                .iter()
                .map(|(&measure, samples)| (measure, LatencyReport::of(diagnosis, measure, samples)))
                .collect(),
        }
    }
}

impl RecordingReport {
    pub fn of(evidence: &Evidence) -> Option<Self> {
        let audio = evidence.audio.as_ref()?;
        Some(Self {
            agent_channel: audio.agent_channel(),
            voices: audio.recording.voices(),
            sample_rate: audio.recording.sample_rate_hz(),
            duration_ms: audio.recording.duration_ms,
            tap: audio.tap,
            offsets: audio.map().steps().to_vec(),
            alignment_confidence: audio.alignment.confidence.map(|share| (f64::from(share) * 100.0).round() / 100.0),
            agent_channel_basis: evidence.roles.channel_basis,
            roles_swapped: evidence.roles.are_swapped,
        })
    }

    /// Where the agent's voice was looked for, and why there.
    pub fn agent_in_words(&self) -> String {
        let side = match self.agent_channel {
            AgentChannel::OwnFile => return "Agent: in a file of its own, by its name".to_owned(),
            AgentChannel::Mixed if self.voices == Voices::Separated => {
                return format!(
                    "Agent: in a mono mix, where its voice is known {}",
                    self.agent_channel_basis.words_for_a_voice()
                );
            }
            AgentChannel::Mixed => return "Agent: in a mono mix, whose voices could not be told apart".to_owned(),
            AgentChannel::Left => "left",
            AgentChannel::Right => "right",
        };
        let swapped = if self.roles_swapped { ", with the roles swapped" } else { "" };
        format!("Agent: {side} channel, {}{swapped}", self.agent_channel_basis.words())
    }
}

fn turns(evidence: &Evidence) -> Vec<TurnReport> {
    let turn = |turn: &earwitness_analysis::evidence::Turn| TurnReport {
        id: turn.id.clone(),
        speaker: turn.speaker,
        start_ms: turn.span.start,
        end_ms: turn.span.end,
        text: turn.words().map(str::to_owned),
        unsaid: turn.unsaid().map(str::to_owned),
        lost_its_start: !turn.logged_text().trim_start().starts_with(&turn.text)
            && turn.logged_text().trim_end().ends_with(&turn.text),
        is_in_doubt: turn.unsaid().is_none() && turn.surely_said().trim() != turn.text.trim(),
        source: turn.source,
    };
    evidence.conversation.turns.iter().map(turn).collect()
}

fn tool_calls(evidence: &Evidence) -> Vec<ToolReport> {
    let calls = evidence.call.tool_calls.iter().zip(&evidence.actions.uses);
    calls
        .map(|(tool, usage)| ToolReport {
            id: tool.id.clone(),
            name: tool.name.clone(),
            arguments: tool.arguments.clone(),
            result: tool.result.clone(),
            outcome: tool.outcome,
            code: tool.code.clone(),
            effect: usage.effect,
            started_ms: tool.started,
            ended_ms: tool.ended,
            state_id: evidence.rows[evidence.row_at(tool.started)].state.id.clone(),
        })
        .collect()
}

impl LatencyReport {
    pub fn of(diagnosis: &Diagnosis, measure: Measure, measured: &Samples) -> Self {
        let is_rejected = |gap: &&Span| diagnosis.review.status(Markable::Sample(measure, **gap)) == Status::Rejected;
        let sample = |&gap: &Span| {
            let audited = diagnosis.audited(measure, gap);
            let Span { start, end } = audited.unwrap_or(gap);
            Sample { from_ms: start, to_ms: end, audited: audited.is_some() }
        };
        let samples: Vec<Sample> = measured.gaps.iter().filter(|gap| !is_rejected(gap)).map(sample).collect();
        let rejected = ("rejected_by_ear", measured.gaps.len() - samples.len());
        let excluded = measured.excluded.iter().map(|(reason, count)| (*reason, *count)).chain([rejected]);
        let audited = samples.iter().filter(|sample| sample.audited).count();
        Self {
            definition: measure.definition().to_owned(),
            median_ms: median(samples.iter().map(|sample| sample.len_ms()).collect()).map(|ms| ms.round() as i64),
            excluded: excluded
                .filter(|(_, count)| *count > 0)
                .map(|(reason, count)| (reason.to_owned(), count))
                .collect(),
            audited,
            automatic: samples.len() - audited,
            missing: measured.missing.map(str::to_owned),
            samples,
        }
    }
}
