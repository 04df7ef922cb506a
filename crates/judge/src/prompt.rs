//! What the model is told to do, and the shape of its answer. No word of the call is in either.

use earwitness_analysis::evidence::service::Outcome;
use earwitness_analysis::opinions::FAULTS;
use earwitness_model::text::{plain, word};
use serde_json::{Map, Value, json};

use crate::request::Request;

/// A small model that is held to the schema would otherwise repeat one entry until it runs out of tokens.
const MOST_FAULTS: usize = 12;
const MOST_CITATIONS: usize = 5;

/// The parts that are the same for every call come first, so that a server can reuse its work on them.
pub fn instructions(request: &Request) -> String {
    let topics = request.topics;
    let facts = |facts: &str| format!("The business's facts and policy, from its owner:\n{}\n", json!(facts));
    let questions = topics.questions.iter().map(|it| format!("{}\n", json!({"id": it.id, "question": it.sent})));
    let sections = [
        Some(include_str!("prompts/reading.md").to_owned()),
        topics.appraisal.then(|| include_str!("prompts/appraisal.md").to_owned()),
        Some(
            request.dossier.facts.as_deref().map_or("The owner has given you no facts or policy.\n".to_owned(), facts),
        ),
        (!topics.questions.is_empty())
            .then(|| include_str!("prompts/questions.md").to_owned() + &questions.collect::<String>()),
        request.has_unclear_claims().then(|| include_str!("prompts/claims.md").to_owned()),
        (!request.is_whole_call()).then(|| include_str!("prompts/part.md").to_owned()),
        // Some servers ignore the schema that is sent beside the messages.
        Some(format!("Reply with one JSON object of this shape, and nothing else:\n{}", shape(&schema(request)))),
    ];
    sections.into_iter().flatten().collect::<Vec<_>>().join("\n")
}

/// Reasons come before verdicts, since a model writes in order.
pub fn schema(request: &Request) -> Value {
    let text = || json!({"type": "string"});
    let citations = |most| list(&object([("id", text()), ("quote", text())]), most);
    let grounds = || [("why", text()), ("evidence", citations(MOST_CITATIONS))];
    let judged = |first: Vec<(&'static str, Value)>, last| object(first.into_iter().chain(grounds()).chain([last]));
    let mut keys = Vec::new();
    if request.topics.appraisal {
        let result = ("result", one_of(Outcome::ALL.map(|outcome| word(&outcome))));
        keys.push(("outcome", judged(vec![("request", citations(1))], result)));
        let code = ("code", one_of(FAULTS.map(|code| code.to_string())));
        keys.push(("faults", list(&judged(Vec::new(), code), MOST_FAULTS)));
    }
    if request.has_unclear_claims() {
        let verdict = ("verdict", one_of(["sound", "false", "unclear"]));
        keys.push(("claims", list(&judged(Vec::new(), verdict), MOST_FAULTS)));
    }
    if let questions @ [_, ..] = &request.topics.questions[..] {
        let which = vec![("id", one_of(questions.iter().map(|it| it.id.as_str()))), ("question", text())];
        let mut answers = list(&judged(which, ("answer", one_of(["yes", "no", "unknown"]))), questions.len());
        answers["minItems"] = questions.len().into();
        keys.push(("questions", answers));
    }
    object(keys)
}

/// A strict schema must require every key and allow no other.
fn object(keys: impl IntoIterator<Item = (&'static str, Value)>) -> Value {
    let properties: Map<String, Value> = keys.into_iter().map(|(key, schema)| (key.to_owned(), schema)).collect();
    let required: Vec<&String> = properties.keys().collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

fn list(item: &Value, most: usize) -> Value {
    json!({"type": "array", "items": item, "maxItems": most})
}

fn one_of(choices: impl IntoIterator<Item = impl Into<Value>>) -> Value {
    json!({"type": "string", "enum": choices.into_iter().collect::<Value>()})
}

/// The schema as an example, which takes a third of the tokens.
fn shape(schema: &Value) -> Value {
    if let Some(properties) = schema["properties"].as_object() {
        properties.iter().map(|(key, schema)| (key.clone(), shape(schema))).collect()
    } else if let Some(choices) = schema["enum"].as_array() {
        choices.iter().map(plain).collect::<Vec<_>>().join(" | ").into()
    } else {
        schema.get("items").map_or(json!("..."), |item| json!([shape(item)]))
    }
}
