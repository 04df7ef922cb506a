//! Reads a model's reply to one request, and drops whatever quotes words that were not said.

use earwitness_analysis::evidence::service::Outcome;
use earwitness_analysis::opinions::{
    Answer, Appraisal, Citation, ClaimOpinion, ClaimVerdict, FAULTS, Fault, Grounds, Reply,
};
use earwitness_model::code::Code;
use earwitness_model::text::printable;
use earwitness_report::secrets::hidden_in;
use serde::Deserialize;
use serde_json::Value;

use crate::dossier::{Cited, Dossier};
use crate::request::Request;

/// Two long sentences. More would crowd the quotations off the screen.
const LONGEST_REASON_BYTES: usize = 500;

/// A reply as the model wrote it.
#[derive(Deserialize)]
pub struct Written {
    outcome: Option<WrittenOutcome>,
    faults: Option<Vec<WrittenFault>>,
    claims: Option<Vec<WrittenClaim>>,
    questions: Option<Vec<WrittenAnswer>>,
}

#[derive(Deserialize)]
struct WrittenOutcome {
    result: Outcome,
    request: Option<Vec<Quotation>>,
    #[serde(flatten)]
    grounds: WrittenGrounds,
}

#[derive(Deserialize)]
struct WrittenFault {
    code: Code,
    #[serde(flatten)]
    grounds: WrittenGrounds,
}

#[derive(Deserialize)]
struct WrittenClaim {
    verdict: ClaimVerdict,
    #[serde(flatten)]
    grounds: WrittenGrounds,
}

#[derive(Deserialize)]
pub struct WrittenAnswer {
    pub id: String,
    #[serde(default)]
    pub question: String,
    answer: Reply,
    #[serde(flatten)]
    grounds: WrittenGrounds,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct WrittenGrounds {
    why: String,
    evidence: Option<Vec<Quotation>>,
}

#[derive(Deserialize)]
struct Quotation {
    id: String,
    quote: String,
}

/// What holds of a reply, or for each topic why nothing does.
pub struct Checked {
    /// `None` when none was asked for.
    pub appraisal: Option<Result<Appraisal, String>>,
    /// One for each question.
    pub answers: Vec<Result<Answer, String>>,
}

impl Written {
    /// A model that is not held to the schema may think aloud, fence its JSON, or write a draft first. Its last word counts.
    pub fn parse(reply: &str) -> Result<Self, String> {
        let mut rest =
            reply.strip_prefix("<think>").and_then(|it| it.split_once("</think>")).map_or(reply, |(_, rest)| rest);
        let mut last = Err("the model's reply holds no JSON".to_owned());
        while let Some(start) = rest.find('{') {
            let mut values = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<Value>();
            match values.next() {
                Some(Ok(value)) if last.is_err() || value.get("outcome").or(value.get("questions")).is_some() => {
                    last = Ok(value);
                }
                Some(Err(error)) if error.is_eof() => {
                    return Err("the model's reply ends in the middle of its JSON".to_owned());
                }
                _ => {}
            }
            rest = &rest[start + values.byte_offset().max(1)..];
        }
        serde_path_to_error::deserialize(last?)
            .map_err(|error| format!("the model's reply is not the JSON that was asked for ({error})"))
    }

    pub fn answers(&self) -> &[WrittenAnswer] {
        self.questions.as_deref().unwrap_or_default()
    }

    pub fn checked(&self, request: &Request) -> Checked {
        let Request { topics, dossier, .. } = *request;
        let answers = topics.questions.iter().map(|question| {
            let asked = |problem: &str| format!("the model {problem} \"{}\"", question.sent);
            let written =
                self.answers().iter().find(|it| question.goes_by(&it.id)).ok_or_else(|| asked("did not answer"))?;
            let grounds = written.grounds.checked(dossier, written.answer == Reply::Yes);
            let grounds = grounds.ok_or_else(|| asked("quoted nothing that was said in its answer to"))?;
            Ok(Answer {
                question: question.text.clone(),
                reply: written.answer,
                grounds,
                is_listed: question.is_listed,
            })
        });
        Checked { appraisal: topics.appraisal.then(|| self.appraisal(request)), answers: answers.collect() }
    }

    fn appraisal(&self, request: &Request) -> Result<Appraisal, String> {
        let dossier = request.dossier;
        let (outcome, faults) =
            self.outcome.as_ref().zip(self.faults.as_ref()).ok_or("the model's reply lacks `outcome` or `faults`")?;
        let mut appraisal =
            Appraisal { lacked_agent_instructions: request.lacks_agent_instructions(), ..Appraisal::default() };
        let needs_a_turn = !matches!(outcome.result, Outcome::NoRequest | Outcome::Unknown);
        match outcome.grounds.checked(dossier, needs_a_turn) {
            Some(grounds) => (appraisal.outcome, appraisal.outcome_grounds) = (outcome.result, grounds),
            None => appraisal.dropped.push(Code::RequestNotMet),
        }
        appraisal.request = outcome.request.iter().flatten().next().and_then(|it| it.in_turn(dossier));
        let repeats_the_outcome =
            |it: &WrittenFault| it.code == Code::RequestNotMet && outcome.result == Outcome::NotDone;
        for WrittenFault { code, grounds } in faults.iter().filter(|it| !repeats_the_outcome(it)) {
            if !FAULTS.contains(code) {
                return Err(format!("the model gave a fault that it was not asked for, {code}"));
            }
            match grounds.checked(dossier, true) {
                Some(grounds) => appraisal.faults.push(Fault { code: *code, grounds }),
                None => appraisal.dropped.push(*code),
            }
        }
        for WrittenClaim { verdict, grounds } in self.claims.iter().flatten() {
            match grounds.checked(dossier, true) {
                Some(grounds) => appraisal.claims.push(ClaimOpinion { verdict: *verdict, grounds }),
                None => appraisal.dropped.push(Code::ClaimWithoutAction),
            }
        }
        let has_quoted_truly = !appraisal.faults.is_empty() || !appraisal.outcome_grounds.citations.is_empty();
        if appraisal.dropped.is_empty() || has_quoted_truly {
            Ok(appraisal)
        } else {
            Err("nothing that the model quoted was said in the turns that it named".to_owned())
        }
    }
}

impl WrittenGrounds {
    /// `None` when any quotation is not where it is said to be, or when one of a turn is needed and there is none.
    fn checked(&self, dossier: &Dossier, needs_a_turn: bool) -> Option<Grounds> {
        let mut grounds = Grounds { why: as_sentence(&self.why), ..Grounds::default() };
        for quotation in self.evidence.iter().flatten() {
            match dossier.source_of(&quotation.id, &quotation.quote)? {
                Cited::Turn(nth_turn) => grounds.citations.push(quotation.of_turn(nth_turn)),
                Cited::ToolCall(call) => grounds.tool_calls.push(call),
            }
        }
        (!needs_a_turn || !grounds.citations.is_empty()).then_some(grounds)
    }
}

impl Quotation {
    fn in_turn(&self, dossier: &Dossier) -> Option<Citation> {
        match dossier.source_of(&self.id, &self.quote)? {
            Cited::Turn(nth_turn) => Some(self.of_turn(nth_turn)),
            Cited::ToolCall(_) => None,
        }
    }

    fn of_turn(&self, nth_turn: usize) -> Citation {
        Citation { nth_turn, quote: printable(self.quote.trim()).into_owned() }
    }
}

fn as_sentence(why: &str) -> String {
    let why = hidden_in(&printable(why.trim()));
    if why.len() > LONGEST_REASON_BYTES {
        format!("{}...", &why[..why.floor_char_boundary(LONGEST_REASON_BYTES)])
    } else if why.ends_with(char::is_alphanumeric) {
        why + "."
    } else {
        why
    }
}
