//! Reads a batch's output, and saves what it holds on each call.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use earwitness_analysis::diagnosis::Diagnosis;
use earwitness_analysis::opinions::words_digest;
use earwitness_model::error::{FileError, Result};
use earwitness_model::files::read_text;
use earwitness_model::text::quote;
use earwitness_report::load::Diagnoser;
use earwitness_report::report::Redactor;
use serde_json::Value;

use super::{Asked, Part, Ticket};
use crate::answer::{Checked, Written};
use crate::request::{ASKED_PREFIX, Question, Topics};
use crate::server::completion;
use crate::{Job, Order, Request, Trouble};

pub struct Answers {
    /// By what was asked, and by where each part begins.
    lines: BTreeMap<Asked, BTreeMap<usize, Line>>,
    /// Those that the user asked outright.
    pub questions: Vec<String>,
    /// One for each line that answers no request of ours.
    pub skipped: Vec<FileError>,
}

struct Line {
    part: Part,
    /// The chat completion, or why the request failed.
    completion: Result<Value, Trouble>,
}

impl Answers {
    /// `questions` need be given again only when the model did not copy them rightly.
    pub fn read(path: &Path, questions: &[String]) -> Result<Self> {
        let mut answers = Self { lines: BTreeMap::new(), questions: questions.to_vec(), skipped: Vec::new() };
        for (text, number) in read_text(path)?.lines().zip(1..).filter(|(text, _)| !text.trim().is_empty()) {
            if let Err(cause) = answers.add(text) {
                answers.skipped.push(FileError::new(path, format!("line {number}: {cause}")));
            }
        }
        if answers.lines.is_empty() {
            return Err(answers
                .skipped
                .into_iter()
                .next()
                .unwrap_or_else(|| FileError::new(path, "it holds no answers")));
        }
        Ok(answers)
    }

    fn add(&mut self, text: &str) -> Result<(), String> {
        let json: Value =
            serde_json::from_str(text).map_err(|error| format!("it is not one line of JSON ({error})"))?;
        let ticket = json["custom_id"].as_str().and_then(Ticket::parse);
        let Ticket { asked, part } = ticket.ok_or("its `custom_id` is not one that --write-batch wrote")?;
        if json.get("response").or(json.get("error")).is_none() {
            return Err("it has no `response`; give the batch's output, and not its requests".to_owned());
        }
        let line = Line { part, completion: completion_in(&json) };
        if let Ok(written) = line.written(0) {
            self.note_questions(&written);
        }
        // A failed request may have been sent again, and its two lines joined in either order.
        let parts = self.lines.entry(asked).or_default();
        if parts.get(&line.part.entries.start).is_none_or(|earlier| earlier.completion.is_err()) {
            parts.insert(line.part.entries.start, line);
        }
        Ok(())
    }

    /// The model copies each question, and the question's id shows whether it did so rightly.
    fn note_questions(&mut self, written: &Written) {
        for answer in written.answers().iter().filter(|answer| answer.id.starts_with(ASKED_PREFIX)) {
            let has_its_id = |text: &String| Question::new(text, true, &Redactor::default()).goes_by(&answer.id);
            if has_its_id(&answer.question) && !self.questions.iter().any(has_its_id) {
                self.questions.push(answer.question.trim().to_owned());
            }
        }
    }

    /// The digest of the words of each call that it answers.
    pub fn calls(&self) -> HashSet<&str> {
        self.lines.keys().map(|asked| asked.words.as_str()).collect()
    }

    /// Saves what it holds on one call. A call that it leaves out is in order only if nothing was left to ask about it.
    pub fn save(&self, diagnosis: &Diagnosis, diagnoser: &Diagnoser, redactor: &Redactor) -> Result<(), Trouble> {
        let plan = |asked: &Asked, is_forced| {
            let order = Order { model: asked.model.clone(), questions: self.questions.clone(), is_forced };
            let job = Job::plan(diagnosis, &order, diagnoser, &redactor.masking_everything(asked.is_masked));
            job.map_err(|error| Trouble::NoAnswer(error.cause))
        };
        let (words, store) = (words_digest(diagnosis.evidence()), &diagnoser.opinion_store);
        let save = |(asked, parts): (&Asked, _)| {
            if !store.accepts_facts(asked.facts.as_deref()) {
                return Err(Trouble::NoAnswer("the batch was written with other facts under [judge]".to_owned()));
            }
            let job = plan(asked, true)?;
            job.save(checked(&job, asked, parts)?, &asked.model, asked.facts.as_deref(), store)
        };
        let results: Vec<_> = self.lines.iter().filter(|(asked, _)| asked.words == words).map(save).collect();
        if let Some(asked) = self.lines.keys().next().filter(|_| results.is_empty()) {
            let job = plan(asked, false)?;
            let lacking = Trouble::NoAnswer("the batch has no answer on its words as they are now".to_owned());
            return if job.is_answered() { job.prepare(store) } else { Err(lacking) };
        }
        results.into_iter().collect()
    }
}

fn completion_in(line: &Value) -> Result<Value, Trouble> {
    let (status, body) = (&line["response"]["status_code"], &line["response"]["body"]);
    let failed = |how: String| Err(Trouble::Failed(format!("its request failed with {how}")));
    match [&line["error"], &body["error"]].into_iter().find(|error| !error.is_null()) {
        Some(error) => failed(quote(error["message"].as_str().unwrap_or(&error.to_string()))),
        None if status.as_u64().is_some_and(|status| status != 200) => failed(format!("HTTP {status}")),
        None => Ok(body.clone()),
    }
}

impl Line {
    fn written(&self, sent_tokens: usize) -> Result<Written, Trouble> {
        let reply = completion::reply(self.completion.as_ref().map_err(Clone::clone)?, sent_tokens)?;
        Written::parse(&reply).map_err(Trouble::NoAnswer)
    }

    fn request<'a>(&self, job: &'a Job, topics: &'a Topics) -> Request<'a> {
        let Part { entries, shows_agent_instructions } = self.part.clone();
        Request { dossier: &job.dossier, topics, part: entries, shows_agent_instructions }
    }
}

fn checked(job: &Job, asked: &Asked, parts: &BTreeMap<usize, Line>) -> Result<Checked, Trouble> {
    let incomplete = || Trouble::NoAnswer("the batch answers only some parts of the call".to_owned());
    let follows = |at: usize, Line { part, .. }: &Line| {
        (part.entries.start == at && part.entries.end > at).then_some(part.entries.end)
    };
    parts.values().try_fold(0, follows).filter(|&end| end == job.dossier.entries.len()).ok_or_else(incomplete)?;
    let mut topics = Topics { appraisal: asked.wants_appraisal, questions: Vec::new() };
    let replies = parts.values().map(|line| line.written(line.request(job, &topics).tokens()));
    let replies: Vec<Written> = replies.collect::<Result<_, _>>()?;
    let is_answered =
        |question: &&Question| replies.iter().flat_map(Written::answers).any(|it| question.goes_by(&it.id));
    topics.questions = job.topics.questions.iter().filter(is_answered).cloned().collect();
    let all = replies.iter().zip(parts.values()).map(|(reply, line)| reply.checked(&line.request(job, &topics)));
    let mut whole = all.reduce(Checked::then).ok_or_else(incomplete)?;
    if topics.questions.len() < asked.questions {
        whole.answers.push(Err(
            "a question of the batch has no answer, or is not known; give its --ask or --config again".to_owned(),
        ));
    }
    Ok(whole)
}
