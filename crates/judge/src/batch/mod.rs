//! Batch files in `OpenAI`'s format. A request's id holds all that is needed to read its answer, so nothing is kept between the two steps.

mod answers;

use std::collections::HashSet;
use std::fmt;
use std::ops::Range;
use std::path::Path;

pub use answers::Answers;
use earwitness_model::error::Result;
use earwitness_model::files::read_text;
use earwitness_model::output::{refuse_other_files, write_file, write_json};
use serde_json::{Value, json};

use crate::Request;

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
    part: Part,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Part {
    entries: Range<usize>,
    shows_agent_instructions: bool,
}

impl fmt::Display for Ticket {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Asked { words, is_masked, wants_appraisal, questions, facts, model } = &self.asked;
        let [masked, appraisal, instructions] =
            [*is_masked, *wants_appraisal, self.part.shows_agent_instructions].map(u8::from);
        let (facts, Range { start, end }) = (facts.as_deref().unwrap_or(NO_FACTS), &self.part.entries);
        write!(out, "{PREFIX}-{words}-{start}-{end}-{instructions}-{masked}-{appraisal}-{questions}-{facts}-{model}")
    }
}

impl Ticket {
    fn parse(id: &str) -> Option<Self> {
        let parts: Vec<&str> = id.splitn(10, '-').collect();
        let [PREFIX, words, start, end, instructions, masked, appraisal, questions, facts, model] = parts[..] else {
            return None;
        };
        let asked = Asked {
            words: words.to_owned(),
            is_masked: masked == "1",
            wants_appraisal: appraisal == "1",
            questions: questions.parse().ok()?,
            facts: (facts != NO_FACTS).then(|| facts.to_owned()),
            model: model.to_owned(),
        };
        Some(Self {
            asked,
            part: Part {
                entries: start.parse().ok()?..end.parse().ok()?,
                shows_agent_instructions: instructions == "1",
            },
        })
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
            let part =
                Part { entries: request.part.clone(), shows_agent_instructions: request.shows_agent_instructions };
            let id = Ticket { asked, part }.to_string();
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
        let ticket = Ticket { asked, part: Part { entries: 4..31, shows_agent_instructions: true } };
        assert_eq!(Ticket::parse(&ticket.to_string()), Some(ticket));
        assert_eq!(Ticket::parse("request-1"), None);
    }
}
