//! What a check is, and what it may answer.

use std::collections::BTreeSet;

use earwitness_model::call::{Channel, RecordingId, Span, Spans, Stage};
use earwitness_model::code::Code;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Subject;
use crate::evidence::conversation::touching;
use crate::evidence::{Evidence, Turn};
use crate::opinions::ByModel;

/// A finding on a whole call would otherwise list every turn.
const MOST_TURNS: usize = 20;

/// One finding code: its explanation, which feeds `explain`, the TUI and the docs, and its rule.
#[derive(Debug)]
pub struct Check {
    pub code: Code,
    /// What it meant for the caller, in one plain line. Screens and reports put it before the code.
    pub title: &'static str,
    pub severity: Severity,
    /// The part of the stack that is at fault.
    pub owner: &'static str,
    /// The stages that can cause it. A hit narrows them where its evidence allows.
    pub stages: &'static [Stage],
    pub meaning: &'static str,
    pub evidence: &'static str,
    pub false_alarms: &'static str,
    pub fix: &'static str,
    /// Only detects: it runs no other check, does not allow for what another will find, and reads no file.
    pub run: fn(&Evidence) -> Outcome,
}

impl Check {
    pub fn outcome(&self, evidence: &Evidence) -> Outcome {
        let completed = |hit| {
            let hit = super::blame::narrowed(hit, self, evidence).shown_by_turns(evidence);
            self.allowing_for_a_mix(hit, evidence)
        };
        Ok((self.run)(evidence)?.into_iter().map(completed).collect())
    }

    /// Voices that were told apart may have been told wrongly, and only the whole mix lets a listener check a silence.
    fn allowing_for_a_mix(&self, hit: Hit, evidence: &Evidence) -> Hit {
        let Some(audio) = evidence.recording(hit.recording).filter(|audio| audio.is_separated()) else { return hit };
        // A finding on the agent's audio is about where that was sent, and not about the caller's next turn in its row.
        let place = || {
            let sent =
                evidence.deliveries.iter().filter(|_| hit.channel == Channel::Agent).map(|delivery| delivery.span);
            Spans::joined(sent, 0).extent(hit.span).unwrap_or(hit.span)
        };
        let is_too_sure = hit.severity.unwrap_or(self.severity) == Severity::Error
            && hit.basis.contains(&Basis::Recording)
            && audio.rests_on_voices(place());
        let severity = if is_too_sure { Some(Severity::Warning) } else { hit.severity };
        Hit { severity, channel: audio.channel_to_hear(hit.channel, hit.span), ..hit }
    }

    pub fn explanation(&self) -> [(&'static str, &'static str); 4] {
        [("Meaning", self.meaning), ("Evidence", self.evidence), ("False alarms", self.false_alarms), ("Fix", self.fix)]
    }
}

/// A check's hits, none when all is well, or the evidence that it lacked.
pub type Outcome = Result<Vec<Hit>, Missing>;

/// Adds hits from evidence that few calls have. Where both find the same place, the first stands.
pub fn with_further(first: Outcome, mut further: Vec<Hit>) -> Outcome {
    let mut hits = if further.is_empty() { first? } else { first.unwrap_or_default() };
    further.retain(|more| hits.iter().all(|hit| hit.span.overlap_ms(more.span) == 0));
    hits.extend(further);
    Ok(hits)
}

/// The evidence that a check lacked, worded to follow "needs".
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Missing(pub String);

impl Missing {
    pub fn new(what: impl Into<String>) -> Self {
        Self(what.into())
    }
}

/// One place where a check fired.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hit {
    pub subject: Subject,
    /// What to listen to.
    pub span: Span,
    pub channel: Channel,
    /// The recording on which it can be heard.
    pub recording: RecordingId,
    pub basis: Vec<Basis>,
    /// What happened, in whole sentences. It is for people: no logic reads it.
    pub message: String,
    /// Set when this instance is milder or worse than its check's default.
    pub severity: Option<Severity>,
    /// The row that it belongs to, when that is not the one in which it starts.
    pub row: Option<usize>,
    /// Set when the evidence narrows its check's stages.
    pub stages: Option<Vec<Stage>>,
    /// Set when the evidence allows better advice than its check's.
    pub fix: Option<String>,
    /// The tool that it concerns.
    pub tool: Option<String>,
    /// The id of the user's rule that was broken.
    pub rule: Option<String>,
    /// The ids of the turns that show it.
    pub turns: Vec<String>,
    /// Set when a language model found it.
    pub by_model: Option<ByModel>,
}

impl Hit {
    /// A hit on a stretch of audio. One that is about something in the log says so with [`Hit::about`].
    pub fn new(span: Span, channel: Channel, basis: &[Basis], message: String) -> Self {
        let (subject, basis) = (Subject::Audio, basis.to_vec());
        Self {
            subject,
            span,
            channel,
            recording: RecordingId::Main,
            basis,
            message,
            severity: None,
            row: None,
            stages: None,
            fix: None,
            tool: None,
            rule: None,
            turns: Vec::new(),
            by_model: None,
        }
    }

    pub fn about(self, subject: Subject) -> Self {
        Self { subject, ..self }
    }

    pub fn with_severity(self, severity: Severity) -> Self {
        Self { severity: Some(severity), ..self }
    }

    pub fn in_row(self, row: usize) -> Self {
        Self { row: Some(row), ..self }
    }

    /// One stage names the fault's; several are its candidates.
    pub fn blaming(self, stages: &[Stage]) -> Self {
        Self { stages: Some(stages.to_vec()), ..self }
    }

    /// Names the turns with these indices as the ones that show it.
    pub fn shown_by(self, turns: impl IntoIterator<Item = usize>, evidence: &Evidence) -> Self {
        let turns: BTreeSet<usize> = turns.into_iter().collect();
        Self { turns: turns.into_iter().map(|turn| evidence.conversation.turns[turn].id.clone()).collect(), ..self }
    }

    /// Unless it has named its own, names the turns on its channel that it touches. A silence is shown by the turn before it.
    pub fn shown_by_turns(self, evidence: &Evidence) -> Self {
        if !self.turns.is_empty() {
            return self;
        }
        let all = &evidence.conversation.turns;
        let is_on_channel = |turn: &&Turn| turn.speaker.is_none_or(|it| self.channel.speakers().contains(&it));
        let mut turns: Vec<&Turn> = touching(all, self.span).filter(is_on_channel).take(MOST_TURNS).collect();
        if turns.is_empty() {
            turns.extend(all[..all.partition_point(|turn| turn.span.start <= self.span.start)].last());
        }
        Self { turns: turns.into_iter().map(|turn| turn.id.clone()).collect(), ..self }
    }

    /// The user's question that it answers.
    pub fn question(&self) -> Option<&str> {
        self.by_model.as_ref()?.question.as_deref()
    }

    pub fn with_tool(self, name: Option<&str>) -> Self {
        Self { tool: name.map(str::to_owned), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Info,
    Warning,
    Error,
}

/// What a finding rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    Log,
    Recording,
    Transcript,
    /// A language model's reading of the words.
    Model,
}
