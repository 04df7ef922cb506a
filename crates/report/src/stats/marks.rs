//! Marks across calls: the list, how often each code is confirmed, and where reviewers disagree.

use std::collections::{BTreeMap, BTreeSet};

use earwitness_analysis::diagnosis::{AttachedMark, Diagnosis};
use earwitness_analysis::marks::{Judgement, Mark, TargetKind};
use earwitness_model::text::{clock, word};
use earwitness_model::when;
use serde::Serialize;

use super::agreement::ModelAgreement;
use crate::report::Redactor;
use crate::report::table::Table;

pub const HEADER: [&str; 9] = ["call", "at", "kind", "target", "verdict", "listening", "reviewer", "made", "note"];

/// A mark in force.
#[derive(Serialize)]
pub struct Listed {
    #[serde(flatten)]
    mark: Mark,
    heard: bool,
    stale: bool,
    /// False when the call no longer has what was marked.
    attached: bool,
}

/// Of the findings with one code that were judged by ear.
#[derive(Default, Serialize)]
pub struct Agreement {
    found: usize,
    judged: usize,
    confirmed: usize,
    rejected: usize,
    unsure: usize,
    disputed: usize,
}

#[derive(Serialize)]
pub struct Dispute {
    session_id: String,
    target: String,
    at: String,
    confirmed_by: Vec<String>,
    rejected_by: Vec<String>,
}

#[derive(Default, Serialize)]
pub struct MarkStats {
    marks: Vec<Listed>,
    codes: BTreeMap<&'static str, Agreement>,
    models: ModelAgreement,
    disagreements: Vec<Dispute>,
}

impl MarkStats {
    pub fn of(diagnosis: &Diagnosis, redactor: &Redactor) -> Self {
        let mut stats = Self { models: ModelAgreement::of(diagnosis, redactor), ..Self::default() };
        let listed = |it: &AttachedMark, attached| {
            let note = it.mark.note.as_deref().map(|note| redactor.exported(note));
            let reviewer = redactor.exported(&it.mark.reviewer);
            let mut mark = Mark { reviewer, note, ..it.mark.clone() };
            mark.target.asked = mark.target.asked.map(|question| redactor.exported(&question));
            let audio_files = mark.audio.iter_mut().map(|audio| &mut audio.file);
            for name in audio_files.chain(&mut mark.files).chain([&mut mark.session_id]) {
                *name = redactor.exported_name(name);
            }
            Listed { mark, heard: it.heard, stale: it.stale, attached }
        };
        stats.marks.extend(diagnosis.review.attached.values().flatten().map(|it| listed(it, true)));
        stats.marks.extend(diagnosis.review.detached.iter().map(|it| listed(it, false)));
        stats.marks.sort_by_key(|listed| listed.mark.at);
        for marks in diagnosis.review.attached.values() {
            let by = |verdict| {
                marks
                    .iter()
                    .filter(|it| it.heard && it.mark.verdict == Some(verdict))
                    .map(|it| redactor.exported(&it.mark.reviewer))
                    .collect::<Vec<_>>()
            };
            let (confirmed_by, rejected_by) = (by(Judgement::Confirmed), by(Judgement::Rejected));
            if let Some(AttachedMark { mark, .. }) =
                marks.first().filter(|_| !confirmed_by.is_empty() && !rejected_by.is_empty())
            {
                let (session_id, target, at) =
                    (redactor.exported_name(&mark.session_id), mark.target.name(), clock(mark.target.start_ms));
                stats.disagreements.push(Dispute { session_id, target, at, confirmed_by, rejected_by });
            }
        }
        for (index, finding) in diagnosis.found_by_checks() {
            let heard = diagnosis.review.on(diagnosis.markable(index)).iter().filter(|it| it.heard);
            let verdicts: BTreeSet<_> = heard.filter_map(|it| it.mark.verdict).collect();
            let code = stats.codes.entry(finding.code().name()).or_default();
            (code.found, code.judged) = (code.found + 1, code.judged + usize::from(!verdicts.is_empty()));
            match (verdicts.contains(&Judgement::Confirmed), verdicts.contains(&Judgement::Rejected)) {
                (true, true) => code.disputed += 1,
                (true, false) => code.confirmed += 1,
                (false, true) => code.rejected += 1,
                (false, false) => code.unsure += verdicts.len(),
            }
        }
        stats
    }

    pub fn merge(&mut self, other: Self) {
        self.marks.extend(other.marks);
        self.models.merge(other.models);
        self.disagreements.extend(other.disagreements);
        for (code, Agreement { found, judged, confirmed, rejected, unsure, disputed }) in other.codes {
            let own = self.codes.entry(code).or_default();
            let sums = [
                &mut own.found,
                &mut own.judged,
                &mut own.confirmed,
                &mut own.rejected,
                &mut own.unsure,
                &mut own.disputed,
            ];
            sums.into_iter()
                .zip([found, judged, confirmed, rejected, unsure, disputed])
                .for_each(|(sum, more)| *sum += more);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.marks.is_empty()
    }

    /// Under [`HEADER`], for a program to read.
    pub fn rows(&self) -> impl Iterator<Item = Vec<String>> {
        self.rows_with(|at| at.strftime("%Y-%m-%dT%H:%M:%SZ").to_string())
    }

    fn rows_with(&self, written: fn(jiff::Timestamp) -> String) -> impl Iterator<Item = Vec<String>> {
        self.marks.iter().map(move |Listed { mark, heard, stale, attached }| {
            let listening = if *stale {
                "stale"
            } else if *heard {
                "heard"
            } else {
                "unheard"
            };
            vec![
                mark.session_id.clone(),
                if mark.target.kind == TargetKind::Call { String::new() } else { clock(mark.target.start_ms) },
                word(&mark.target.kind),
                mark.target.name() + if *attached { "" } else { " (no longer found)" },
                mark.verdict.map_or("note".to_owned(), |verdict| word(&verdict)),
                listening.to_owned(),
                mark.reviewer.clone(),
                written(mark.at),
                mark.note.clone().unwrap_or_default(),
            ]
        })
    }

    pub fn tables(&self) -> [Table; 4] {
        let codes = self.codes.iter().map(|(code, of)| {
            let counts = [of.rejected, of.unsure, of.disputed].map(|count| count.to_string());
            [(*code).to_owned(), format!("{}/{}", of.judged, of.found), format!("{}/{}", of.confirmed, of.judged)]
                .into_iter()
                .chain(counts)
                .collect()
        });
        let disputes = self.disagreements.iter().map(|dispute| {
            vec![
                dispute.session_id.clone(),
                dispute.at.clone(),
                dispute.target.clone(),
                dispute.confirmed_by.join(", "),
                dispute.rejected_by.join(", "),
            ]
        });
        [
            Table::new(
                "Marks",
                "Each reviewer's latest verdict on each thing, and every note.",
                HEADER,
                self.rows_with(when::local),
            ),
            Table::new(
                "By code",
                "Only heard marks count.",
                ["code", "judged", "confirmed", "rejected", "unsure", "disputed"],
                codes,
            ),
            self.models.table(),
            Table::new("Disagreements", "", ["call", "at", "target", "confirmed by", "rejected by"], disputes),
        ]
    }
}
