//! The little that the list keeps of each call, so that thousands fit in memory.

use std::hash::{DefaultHasher, Hash, Hasher};

use jiff::Timestamp;

use crate::call::Speaker;
use crate::checks::Severity;
use crate::diagnosis::{Diagnosis, Markable, Verdict, Verification};
use crate::error::Result;
use crate::evidence::Audibility;
use crate::tui::settings::Settings;
use crate::tui::wave::{self, Bar};

/// Enough for the widest preview to look like the call.
const OVERVIEW_CELLS: usize = 240;

#[derive(Clone, Debug)]
pub struct CallSummary {
    pub verdict: Verdict,
    pub verification: Verification,
    pub started_at: Option<Timestamp>,
    pub duration_ms: i64,
    pub labels: Vec<String>,
    pub codes: Vec<&'static str>,
    /// The errors and warnings in force.
    pub errors: usize,
    pub warnings: usize,
    /// All errors and warnings, and how many of them a person has judged by ear.
    pub to_verify: usize,
    pub verified: usize,
    pub primary: Option<(Severity, &'static str)>,
    pub headline: String,
    /// The missing evidence that the headline does not tell of.
    pub gaps: Vec<String>,
    pub story: Option<String>,
    /// The agent's and the caller's, or one for a mix.
    pub overview: Vec<(Option<Speaker>, Vec<Bar>)>,
    /// Transcripts and tool calls, a line each, in lower case.
    pub text: String,
    /// The findings that the queue has yet to play, by id.
    pub unheard: Vec<(Severity, String)>,
    pub healthy_rows: Vec<HealthyRow>,
}

#[derive(Clone, Copy, Debug)]
pub struct HealthyRow {
    /// As good as random, and the same in each of a reviewer's sittings.
    pub rank: u64,
    pub index: usize,
    pub is_heard: bool,
}

impl CallSummary {
    pub fn of_result(diagnosed: &Result<Option<Diagnosis>>, settings: &Settings) -> Result<Option<Self>> {
        let diagnosis = diagnosed.as_ref().map_err(Clone::clone)?;
        Ok(diagnosis.as_ref().map(|diagnosis| Self::of(diagnosis, settings)))
    }

    pub fn of(diagnosis: &Diagnosis, settings: &Settings) -> Self {
        let evidence = diagnosis.evidence();
        let with = |severity| diagnosis.in_force().filter(|(_, finding)| finding.severity == severity).count();
        let grave = || diagnosis.findings.iter().enumerate().filter(|(_, finding)| finding.severity > Severity::Info);
        let can_be_heard = |span| evidence.audio.as_ref().is_some_and(|audio| !audio.pieces(span).is_empty());
        let unheard = grave()
            .filter(|&(index, finding)| diagnosis.status(index).awaits_listening() && can_be_heard(finding.window()));
        let words = evidence
            .turns
            .iter()
            .filter_map(|turn| turn.text.clone())
            .chain(evidence.recognised.iter().map(|line| line.text.clone()));
        let tools = evidence.call.tool_calls.iter().map(|tool| {
            format!("{} {}", tool.name, tool.arguments.as_ref().map(crate::text::plain).unwrap_or_default())
        });
        let lanes = evidence.audio.iter().flat_map(|audio| {
            wave::lanes(audio).iter().map(move |&lane| (lane, wave::bars(audio, lane, evidence.span(), OVERVIEW_CELLS)))
        });
        Self {
            verdict: diagnosis.verdict(),
            verification: diagnosis.verification(),
            started_at: evidence.call.started_at,
            duration_ms: evidence.end.0,
            labels: evidence.call.labels.iter().map(|(key, value)| format!("{key}={value}")).collect(),
            codes: diagnosis.in_force().map(|(_, finding)| finding.code().name()).collect(),
            errors: with(Severity::Error),
            warnings: with(Severity::Warning),
            to_verify: grave().count(),
            verified: grave().count() - diagnosis.unverified().count(),
            primary: diagnosis
                .primary_failure()
                .map(|index| (diagnosis.findings[index].severity, diagnosis.findings[index].code().name())),
            headline: diagnosis.headline(),
            gaps: gaps_beside_headline(diagnosis),
            story: diagnosis.story(),
            overview: lanes.collect(),
            text: words.chain(tools).collect::<Vec<_>>().join("\n").to_lowercase(),
            unheard: unheard.map(|(_, finding)| (finding.severity, finding.id.clone())).collect(),
            healthy_rows: healthy_rows(diagnosis, settings),
        }
    }
}

fn gaps_beside_headline(diagnosis: &Diagnosis) -> Vec<String> {
    let in_headline = usize::from(diagnosis.primary_failure().is_none());
    diagnosis.analysis.gaps.iter().skip(in_headline).map(|gap| gap.why.clone()).collect()
}

fn healthy_rows(diagnosis: &Diagnosis, settings: &Settings) -> Vec<HealthyRow> {
    let rows = &diagnosis.evidence().rows;
    let is_healthy = |&row: &usize| {
        settings.sample > 0
            && rows[row].prompt.audibility == Audibility::Audible
            && diagnosis.found_by_checks().all(|(_, finding)| finding.row != row)
    };
    let sample = |row: usize| {
        let mut hasher = DefaultHasher::new();
        (&settings.reviewer, diagnosis.session_id(), row).hash(&mut hasher);
        HealthyRow {
            rank: hasher.finish(),
            index: row,
            is_heard: !diagnosis.review.status(Markable::Row(row)).awaits_listening(),
        }
    };
    let mut healthy_rows: Vec<HealthyRow> = diagnosis.prompt_rows().filter(is_healthy).map(sample).collect();
    healthy_rows.sort_by_key(|sample| sample.rank);
    healthy_rows.truncate(settings.sample);
    healthy_rows
}
