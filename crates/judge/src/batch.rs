//! Batch files in `OpenAI`'s format. A request's id holds all that is needed to read its answer, so nothing is kept between the two steps.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::ops::Range;
use std::path::Path;

use earwitness_analysis::diagnosis::Diagnosis;
use earwitness_analysis::opinions::words_digest;
use earwitness_model::error::{FileError, Result};
use earwitness_model::files::read_text;
use earwitness_model::output::{refuse_other_files, write_file, write_json};
use earwitness_model::text::quote;
use earwitness_report::load::Diagnoser;
use earwitness_report::report::Redactor;
use serde_json::{Value, json};

use crate::answer::{Checked, Written};
use crate::request::{Question, Topics};
use crate::server::completion;
use crate::{Job, Order, Request, Trouble};

const PREFIX: &str = "ew1";
const NO_FACTS: &str = "0";

/// What a batch asked of one call.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Asked {
    words: String,
    is_masked: bool,
    wants_appraisal: bool,
    questions: usize,
    facts: Option<String>,
    model: String,
}

/// A request's `custom_id`.
#[derive(Debug, PartialEq, Eq)]
struct Ticket {
    asked: Asked,
    part: Range<usize>,
}

impl fmt::Display for Ticket {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Asked { words, is_masked, wants_appraisal, questions, facts, model } = &self.asked;
        let (masked, appraisal) = (u8::from(*is_masked), u8::from(*wants_appraisal));
        let (facts, Range { start, end }) = (facts.as_deref().unwrap_or(NO_FACTS), &self.part);
        write!(out, "{PREFIX}-{words}-{start}-{end}-{masked}-{appraisal}-{questions}-{facts}-{model}")
    }
}

impl Ticket {
    fn parse(id: &str) -> Option<Self> {
        let parts: Vec<&str> = id.splitn(9, '-').collect();
        let [PREFIX, words, start, end, masked, appraisal, questions, facts, model] = parts[..] else { return None };
        let asked = Asked {
            words: words.to_owned(),
            is_masked: masked == "1",
            wants_appraisal: appraisal == "1",
            questions: questions.parse().ok()?,
            facts: (facts != NO_FACTS).then(|| facts.to_owned()),
            model: model.to_owned(),
        };
        Some(Self { asked, part: start.parse().ok()?..end.parse().ok()? })
    }
}

/// Returns how many it wrote. Calls with the same words share their requests.
pub fn write(path: &Path, requests: &[Request], model: &str, facts: Option<&str>) -> Result<usize> {
    let is_a_batch = |path: &Path| {
        let first = read_text(path).ok().and_then(|text| serde_json::from_str::<Value>(text.lines().next()?).ok());
        first.is_some_and(|line| {
            line["body"].is_object() && line["custom_id"].as_str().and_then(Ticket::parse).is_some()
        })
    };
    refuse_other_files(path, "a batch of requests", is_a_batch)?;
    let mut ids = HashSet::new();
    write_file(path, |out| {
        for request in requests {
            let asked = Asked {
                words: request.dossier.words.clone(),
                is_masked: request.dossier.is_masked,
                wants_appraisal: request.topics.appraisal,
                questions: request.topics.questions.len(),
                facts: facts.map(str::to_owned),
                model: model.to_owned(),
            };
            let id = Ticket { asked, part: request.part.clone() }.to_string();
            if ids.insert(id.clone()) {
                let body = request.body(model);
                write_json(
                    out,
                    &json!({"custom_id": id, "method": "POST", "url": "/v1/chat/completions", "body": body}),
                )?;
            }
        }
        Ok(())
    })?;
    Ok(ids.len())
}

/// A file of answers, by what was asked and by where each part begins.
pub struct Answers {
    lines: BTreeMap<Asked, BTreeMap<usize, Line>>,
    /// One for each line that answers no request of ours.
    pub skipped: Vec<FileError>,
}

struct Line {
    part: Range<usize>,
    json: Value,
}

impl Answers {
    pub fn read(path: &Path) -> Result<Self> {
        let mut answers = Self { lines: BTreeMap::new(), skipped: Vec::new() };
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
        // A failed request may have been sent again, and its two lines joined in either order.
        let parts = self.lines.entry(asked).or_default();
        if parts.get(&part.start).is_none_or(|earlier| earlier.completion().is_err()) {
            parts.insert(part.start, Line { part, json });
        }
        Ok(())
    }

    /// The digest of the words of each call that it answers.
    pub fn calls(&self) -> HashSet<&str> {
        self.lines.keys().map(|asked| asked.words.as_str()).collect()
    }

    /// Saves what it holds on one call. `questions` are those that the user has given again.
    pub fn save(
        &self,
        diagnosis: &Diagnosis,
        questions: &[String],
        diagnoser: &Diagnoser,
        redactor: &Redactor,
    ) -> Result<(), Trouble> {
        let (words, store) = (words_digest(diagnosis.evidence()), &diagnoser.opinion_store);
        let order = Order { questions: questions.to_vec(), is_forced: true, ..Order::default() };
        let mut result = Ok(());
        for (asked, parts) in self.lines.iter().filter(|(asked, _)| asked.words == words) {
            let redactor = redactor.masking_everything(asked.is_masked);
            let job =
                Job::plan(diagnosis, &order, diagnoser, &redactor).map_err(|error| Trouble::NoAnswer(error.cause))?;
            let saved = checked(&job, asked, parts, &redactor)
                .and_then(|checked| job.save(checked, &asked.model, asked.facts.as_deref(), store));
            result = result.and(saved);
        }
        result
    }
}

impl Line {
    fn completion(&self) -> Result<&Value, Trouble> {
        let (response, body) = (&self.json["response"], &self.json["response"]["body"]);
        match [&self.json["error"], &body["error"]].into_iter().find(|error| !error.is_null()) {
            Some(error) => {
                let words = quote(error["message"].as_str().unwrap_or(&error.to_string()));
                Err(Trouble::NoAnswer(format!("its request failed with {words}")))
            }
            None if response["status_code"].as_u64().is_some_and(|status| status != 200) => {
                Err(Trouble::NoAnswer(format!("its request failed with HTTP {}", response["status_code"])))
            }
            None => Ok(body),
        }
    }
}

fn checked(job: &Job, asked: &Asked, parts: &BTreeMap<usize, Line>, redactor: &Redactor) -> Result<Checked, Trouble> {
    let incomplete = || Trouble::NoAnswer("the batch answers only some parts of the call".to_owned());
    let end =
        parts.values().try_fold(0, |at, line| (line.part.start == at && line.part.end > at).then_some(line.part.end));
    end.filter(|&end| end == job.dossier.entries.len()).ok_or_else(incomplete)?;
    let mut topics = Topics { appraisal: asked.wants_appraisal, questions: Vec::new() };
    let mut replies = Vec::new();
    for line in parts.values() {
        // The request that was sent was at least this long.
        let request = Request {
            dossier: &job.dossier,
            topics: &topics,
            part: line.part.clone(),
            shows_agent_instructions: false,
        };
        let reply = completion::reply(line.completion()?, request.tokens())?;
        replies.push(Written::parse(&reply).map_err(Trouble::NoAnswer)?);
    }
    for written in replies.iter().flat_map(|reply| &reply.questions) {
        // A question that no rule has and that was not given again is known by the words that the model copied.
        let copied = Question::new(&written.question, true, redactor);
        let question = job.topics.questions.iter().chain([&copied]).find(|it| it.id == written.id);
        topics.questions.extend(question.filter(|it| topics.questions.iter().all(|known| known.id != it.id)).cloned());
    }
    let parts = replies.iter().map(|reply| reply.checked(&topics, &job.dossier));
    let mut whole = parts.reduce(Checked::then).ok_or_else(incomplete)?;
    if topics.questions.len() < asked.questions {
        whole.answers.push(Err("a question has no answer that can be told to be its own; give --ask again".to_owned()));
    }
    Ok(whole)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ticket_is_read_as_it_was_written_whatever_the_models_name() {
        let asked = Asked {
            words: "00ff".into(),
            is_masked: true,
            wants_appraisal: false,
            questions: 2,
            facts: None,
            model: "owner/large-2.1:8b".into(),
        };
        let ticket = Ticket { asked, part: 4..31 };
        assert_eq!(Ticket::parse(&ticket.to_string()), Some(ticket));
        assert_eq!(Ticket::parse("request-1"), None);
    }
}
