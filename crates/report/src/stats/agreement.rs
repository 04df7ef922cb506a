//! How often listeners agreed with each language model: with what it found, and with what it let pass.

use std::collections::BTreeMap;

use earwitness_analysis::diagnosis::{AttachedMark, Diagnosis, Markable, Pass, Status};
use earwitness_analysis::marks::{Judgement, Target};
use earwitness_model::call::CallMs;
use serde::{Serialize, Serializer};

use crate::problems::Confirmation;
use crate::report::Redactor;
use crate::report::table::Table;

/// One kind of thing that one model says.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Kind {
    model: String,
    /// It said that nothing is there, so a listener who disagrees has found a miss.
    is_pass: bool,
    /// A code or the user's question. Null for a pass on all faults.
    about: Option<String>,
}

/// What listeners made of each case of each kind.
#[derive(Default)]
pub struct ModelAgreement(BTreeMap<Kind, Vec<Status>>);

impl Kind {
    /// `None` for what no model said.
    fn of(target: &Target, redactor: &Redactor) -> Option<Self> {
        let is_pass = target.code.as_deref() == Some(Pass::CODE);
        let question = target.asked.as_deref().map(|question| redactor.exported(question));
        let about = question.or(target.code.clone().filter(|_| !is_pass));
        Some(Self { model: target.model.clone()?, is_pass, about })
    }

    fn in_words(&self) -> String {
        match (&self.about, self.is_pass) {
            (Some(about), false) => about.clone(),
            (Some(question), true) => format!("passed: {question}"),
            (None, _) => "passed: no fault".to_owned(),
        }
    }
}

impl ModelAgreement {
    pub fn of(diagnosis: &Diagnosis, redactor: &Redactor) -> Self {
        let review = &diagnosis.review;
        let by_model = diagnosis.found_by_checks().filter(|(_, finding)| finding.by_model.is_some());
        let in_force = (by_model.map(|(index, _)| Markable::Finding(index)))
            .chain((0..diagnosis.analysis.passes().len()).map(Markable::Pass));
        let mut agreement = Self::default();
        for marked in in_force {
            agreement.add(Kind::of(&diagnosis.target(marked, None), redactor), review.status(marked));
        }
        // What an earlier model said lives on only in the marks that were made on it.
        let is_of_another_model =
            |marked: Markable, it: &AttachedMark| it.mark.target.model != diagnosis.target(marked, None).model;
        let outlived = (review.attached.iter())
            .flat_map(|(&marked, marks)| marks.iter().filter(move |it| is_of_another_model(marked, it)))
            .chain(&review.detached);
        let mut verdicts: BTreeMap<(Option<Kind>, CallMs), Vec<Judgement>> = BTreeMap::new();
        for AttachedMark { mark, .. } in outlived.filter(|it| it.heard) {
            verdicts.entry((Kind::of(&mark.target, redactor), mark.target.start_ms)).or_default().extend(mark.verdict);
        }
        for ((kind, _), verdicts) in verdicts {
            agreement.add(kind, Status::of_heard(&verdicts));
        }
        agreement
    }

    fn add(&mut self, kind: Option<Kind>, status: Status) {
        if let Some(kind) = kind {
            self.0.entry(kind).or_default().push(status);
        }
    }

    pub fn merge(&mut self, other: Self) {
        other.0.into_iter().for_each(|(kind, statuses)| self.0.entry(kind).or_default().extend(statuses));
    }

    fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.0.iter().map(|(kind, all)| Row { kind, cases: all.len(), heard: Confirmation::of(all.iter().copied()) })
    }

    pub fn table(&self) -> Table {
        let cells = |Row { kind, cases, heard }: Row| {
            let interval = heard.interval_95.map(|[low, high]| format!("{:.0} to {:.0}%", low * 100.0, high * 100.0));
            let agreed = heard.share();
            let counts = [format!("{}/{cases}", heard.judged()), format!("{}/{}", agreed.count, agreed.of)];
            [kind.model.clone(), kind.in_words()]
                .into_iter()
                .chain(counts)
                .chain([interval.unwrap_or("-".to_owned())])
                .collect()
        };
        Table::new(
            "Listeners and the model",
            "Only heard marks count. Where the model passed a call, a listener who does not agree has found a miss.",
            ["model", "it said", "heard", "agreed", "95% interval"],
            self.rows().map(cells),
        )
    }
}

#[derive(Serialize)]
struct Row<'a> {
    #[serde(flatten)]
    kind: &'a Kind,
    cases: usize,
    #[serde(flatten)]
    heard: Confirmation,
}

impl Serialize for ModelAgreement {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.rows())
    }
}
