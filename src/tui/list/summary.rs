//! The little that the list keeps of each call, so that thousands fit in memory.

use std::hash::{DefaultHasher, Hash, Hasher};

use jiff::Timestamp;

use crate::call::Speaker;
use crate::checks::Severity;
use crate::diagnosis::{Diagnosis, Markable, Verdict, Verification};
use crate::evidence::Audibility;
use crate::tui::app::Settings;
use crate::tui::wave::{self, Bar};

/// Enough for the widest preview to look like the call.
const OVERVIEW_CELLS: usize = 240;

#[derive(Clone, Debug)]
pub struct Summary {
    pub verdict: Verdict,
    pub verification: Verification,
    pub started_at: Option<Timestamp>,
    pub duration_ms: i64,
    pub labels: Vec<String>,
    pub codes: Vec<&'static str>,
    /// The errors and warnings in force.
    pub errors: usize,
    pub warnings: usize,
    /// Of all errors and warnings, how many a person has judged by ear, and how many there are.
    pub verified: (usize, usize),
    pub primary: Option<(Severity, &'static str)>,
    pub headline: String,
    pub story: Option<String>,
    /// The agent's and the caller's, or one for a mix.
    pub overview: Vec<(Option<Speaker>, Vec<Bar>)>,
    /// Transcripts and tool calls, a line each, in lower case.
    pub text: String,
    /// The findings that the queue has yet to play, by id.
    pub unheard: Vec<(Severity, String)>,
    pub samples: Vec<Sample>,
}

#[derive(Clone, Copy, Debug)]
pub struct Sample {
    /// As good as random, and the same in each of a reviewer's sittings.
    pub lot: u64,
    pub row: usize,
    pub is_heard: bool,
}

impl Summary {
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
            verified: (grave().count() - diagnosis.unverified().count(), grave().count()),
            primary: diagnosis
                .primary_failure()
                .map(|index| (diagnosis.findings[index].severity, diagnosis.findings[index].code().name())),
            headline: diagnosis.headline(),
            story: diagnosis.story(),
            overview: lanes.collect(),
            text: words.chain(tools).collect::<Vec<_>>().join("\n").to_lowercase(),
            unheard: unheard.map(|(_, finding)| (finding.severity, finding.id.clone())).collect(),
            samples: samples(diagnosis, settings),
        }
    }
}

fn samples(diagnosis: &Diagnosis, settings: &Settings) -> Vec<Sample> {
    let rows = &diagnosis.evidence().rows;
    let is_healthy = |&row: &usize| {
        settings.sample > 0
            && rows[row].prompt.audibility == Audibility::Audible
            && diagnosis.found_by_checks().all(|(_, finding)| finding.row != row)
    };
    let sample = |row: usize| {
        let mut hasher = DefaultHasher::new();
        (&settings.reviewer, diagnosis.session_id(), row).hash(&mut hasher);
        Sample { lot: hasher.finish(), row, is_heard: !diagnosis.review.status(Markable::Row(row)).awaits_listening() }
    };
    let mut samples: Vec<Sample> = diagnosis.prompt_rows().filter(is_healthy).map(sample).collect();
    samples.sort_by_key(|sample| sample.lot);
    samples.truncate(settings.sample);
    samples
}
