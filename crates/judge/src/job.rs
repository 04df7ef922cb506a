//! What is still to be asked about one call, and the saving of what comes back.

use std::path::{Path, PathBuf};

use earwitness_analysis::diagnosis::{Diagnosis, Judged};
use earwitness_analysis::opinions::{
    Answer, Opinion, OpinionStore, Opinions, Record, VERSION, is_same_question, worded_turns,
};
use earwitness_analysis::rules::RuleResult;
use earwitness_model::error::{FileError, Result};
use earwitness_model::files::folder_of;
use earwitness_report::load::Diagnoser;
use earwitness_report::report::Redactor;
use earwitness_report::secrets::hidden_in;
use jiff::Timestamp;

use crate::Trouble;
use crate::answer::Checked;
use crate::dossier::Dossier;
use crate::request::{Question, Request, Topics};

/// What the user wants of every call.
#[derive(Clone, Debug, Default)]
pub struct Order {
    pub model: String,
    /// Beside those of the rules.
    pub questions: Vec<String>,
    /// Ask again even what this model has answered.
    pub is_forced: bool,
}

pub struct Job {
    /// What a person knows the call as.
    pub name: String,
    pub(crate) dossier: Dossier,
    pub(crate) topics: Topics,
    /// An error only matters once there is something to save.
    path: Result<PathBuf>,
    /// Earlier answers of this model that must be put in force again.
    reused: Vec<Record>,
}

impl Job {
    pub fn plan(diagnosis: &Diagnosis, order: &Order, diagnoser: &Diagnoser, redactor: &Redactor) -> Result<Self> {
        let (source, evidence) = (&diagnosis.analysis.source, diagnosis.evidence());
        if worded_turns(evidence).next().is_none() {
            let cause =
                "the call has no words to ask about; put its transcript beside it, or run `earwitness transcribe`";
            return Err(FileError::new(source.shown(source.path()), cause));
        }
        let dossier = Dossier::of(evidence, diagnoser.config.judge.facts(), redactor);
        let mut job = Self {
            name: redactor.exported_name(&source.name),
            path: diagnoser.opinion_store.path_for(source, &dossier.words),
            topics: Topics { appraisal: true, questions: questions(diagnosis, order, diagnoser, redactor)? },
            dossier,
            reused: Vec::new(),
        };
        if !order.is_forced {
            job.leave_out_answered(&evidence.opinions, &order.model, diagnoser.opinion_store.facts_digest());
            if source.is_timeline() {
                job.leave_out_reported(&diagnosis.analysis.judged, &order.model);
            }
        }
        Ok(job)
    }

    fn leave_out_answered(&mut self, opinions: &Opinions, model: &str, facts: Option<&str>) {
        let own = || opinions.records.iter().rev().filter(|it| it.model == model && it.facts.as_deref() == facts);
        if let Some(record) = own().find(|it| it.appraisal().is_some()) {
            self.topics.appraisal = false;
            if !opinions.is_in_force(record) {
                self.reused.push(record.clone());
            }
        }
        self.topics.questions.retain(|question| {
            let mut answers = own().filter_map(|record| Some((record, record.answer()?)));
            let Some((record, answer)) = answers.find(|(_, it)| is_same_question(&it.question, &question.text)) else {
                return true;
            };
            let wanted = Answer { is_listed: question.is_listed, ..answer.clone() };
            if !opinions.is_in_force(record) || wanted != *answer {
                self.reused.push(Record { opinion: Opinion::Answer(wanted), ..record.clone() });
            }
            false
        });
    }

    /// A saved report holds the answers that were in force when it was written.
    fn leave_out_reported(&mut self, judged: &Judged, model: &str) {
        self.topics.appraisal &= judged.model.as_deref() != Some(model);
        self.topics.questions.retain(|question| judged.answer_to(&question.text).is_none_or(|it| it.model != model));
    }

    pub fn is_answered(&self) -> bool {
        !self.topics.appraisal && self.topics.questions.is_empty()
    }

    /// None when all is answered, and several when the call is too long for one.
    pub fn requests(&self, most_tokens: usize) -> Vec<Request<'_>> {
        let whole = Request {
            dossier: &self.dossier,
            topics: &self.topics,
            part: 0..self.dossier.entries.len(),
            shows_agent_instructions: true,
        };
        if self.is_answered() { Vec::new() } else { whole.split(most_tokens) }
    }

    /// Puts earlier answers back in force, and makes sure that a new one can be saved before it is paid for.
    pub(crate) fn prepare(&self, store: &OpinionStore) -> Result<(), Trouble> {
        let now = Timestamp::now();
        self.append(&self.reused.iter().map(|record| Record { at: now, ..record.clone() }).collect::<Vec<_>>(), store)?;
        if self.is_answered() {
            return Ok(());
        }
        let folder = folder_of(self.path()?);
        let tried = std::fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
        tried.map(drop).map_err(|error| Trouble::Fatal(OpinionStore::cannot_save(folder, &error).to_string()))
    }

    fn path(&self) -> Result<&Path, Trouble> {
        self.path.as_deref().map_err(|error| Trouble::Fatal(error.to_string()))
    }

    /// Saves the topics that have a usable answer, and gives the first reason why another has none.
    pub(crate) fn save(
        &self,
        checked: Checked,
        model: &str,
        facts: Option<&str>,
        store: &OpinionStore,
    ) -> Result<(), Trouble> {
        let opinions = (checked.appraisal.into_iter().map(|it| it.map(Opinion::Appraisal)))
            .chain(checked.answers.into_iter().map(|it| it.map(Opinion::Answer)));
        let (usable, failed): (Vec<_>, Vec<_>) = opinions.partition(Result::is_ok);
        let record = |opinion| Record {
            v: VERSION,
            at: Timestamp::now(),
            is_masked: self.dossier.is_masked,
            model: model.to_owned(),
            words: self.dossier.words.clone(),
            facts: facts.map(str::to_owned),
            opinion,
        };
        self.append(&usable.into_iter().flatten().map(record).collect::<Vec<_>>(), store)?;
        failed.into_iter().try_for_each(|failure| failure.map(drop).map_err(Trouble::NoAnswer))
    }

    /// Every further answer would be paid for and lost, so a failure stops the run.
    fn append(&self, records: &[Record], store: &OpinionStore) -> Result<(), Trouble> {
        if records.is_empty() {
            return Ok(());
        }
        store.append(self.path()?, records).map_err(|error| Trouble::Fatal(error.to_string()))
    }
}

/// The user's own questions, and those of the rules that apply to the call.
fn questions(
    diagnosis: &Diagnosis,
    order: &Order,
    diagnoser: &Diagnoser,
    redactor: &Redactor,
) -> Result<Vec<Question>> {
    let analysis = &diagnosis.analysis;
    let rules = diagnoser.rule_book.rules_in(&analysis.source.home)?;
    let applies = |id: &String| analysis.detection.rules.get(id).is_some_and(|&it| it != RuleResult::DoesNotApply);
    let of_rules = rules.iter().filter(|rule| applies(&rule.id)).filter_map(|rule| rule.question());
    let was_listed = |text: &str| analysis.evidence.opinions.answer_to(text).is_some_and(|(_, it)| it.is_listed);
    let mut questions: Vec<Question> = Vec::new();
    for (text, is_asked) in (order.questions.iter().map(|it| (it.as_str(), true))).chain(of_rules.map(|it| (it, false)))
    {
        if hidden_in(text) != text {
            let cause = format!("the question \"{}\" holds a secret, and those are never sent", hidden_in(text));
            return Err(FileError::new(analysis.source.shown(analysis.source.path()), cause));
        }
        if questions.iter().all(|earlier| !is_same_question(&earlier.text, text)) {
            questions
                .push(Question { is_listed: is_asked || was_listed(text), ..Question::new(text, is_asked, redactor) });
        }
    }
    Ok(questions)
}
