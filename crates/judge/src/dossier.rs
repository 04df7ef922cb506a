//! All that a model is shown of one call, and the check of what it quotes from that.

use std::collections::HashMap;

use earwitness_analysis::evidence::actions::{Claim, fields};
use earwitness_analysis::evidence::service::Handover;
use earwitness_analysis::evidence::{Evidence, Turn};
use earwitness_analysis::opinions::{worded_turns, words_digest};
use earwitness_analysis::wording::words;
use earwitness_model::call::{CallMs, ToolCall};
use earwitness_model::text::{length, printable_json};
use earwitness_report::report::Redactor;
use serde_json::{Value, json};

/// A longer entry is shown in pieces, so that a call can always be split finely enough for a small context.
const LONGEST_ENTRY_BYTES: usize = 3000;

/// Its secrets were hidden when the call was read, and it is masked as far as the redactor masks.
pub struct Dossier {
    /// The digest of the call's words, before any masking.
    pub words: String,
    pub is_masked: bool,
    pub facts: Option<String>,
    /// The agent's own prompt, as a line of JSON.
    pub agent_instructions: Option<String>,
    /// What holds for the whole call, as a line of JSON.
    pub heading: String,
    /// The turns and the tool calls, in order.
    pub entries: Vec<Entry>,
    quotable: HashMap<String, Quotable>,
}

pub struct Entry {
    /// One line of JSON.
    pub line: String,
    pub has_unclear_claim: bool,
}

/// What an id stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cited {
    /// Counted among the turns that have words.
    Turn(usize),
    ToolCall(usize),
}

struct Quotable {
    cited: Cited,
    /// Each text from which a quotation may come.
    texts: Vec<String>,
}

impl Dossier {
    pub fn of(evidence: &Evidence, facts: Option<&str>, redactor: &Redactor) -> Self {
        let turns =
            worded_turns(evidence).enumerate().map(|(nth, (_, turn))| shown_turn(nth, turn, evidence, redactor));
        let tools = evidence.call.tool_calls.iter().enumerate().map(|(nth, call)| shown_tool_call(nth, call, redactor));
        // With the roles swapped, the logged prompt is the test caller's.
        let instructions = evidence.call.instructions.as_deref().filter(|_| !evidence.roles.are_swapped);
        let mut dossier = Self {
            words: words_digest(evidence),
            is_masked: redactor.masks_everything(),
            facts: facts.map(|facts| redactor.exported(facts)),
            agent_instructions: instructions
                .map(|text| as_line(&json!({"agent_instructions": redactor.exported(text)}))),
            heading: as_line(&heading(evidence, redactor)),
            entries: Vec::new(),
            quotable: HashMap::new(),
        };
        let mut tools = tools.peekable();
        for turn in turns {
            while let Some(tool) = tools.next_if(|tool| tool.at <= turn.at) {
                dossier.add(tool);
            }
            dossier.add(turn);
        }
        tools.for_each(|tool| dossier.add(tool));
        dossier
    }

    fn add(&mut self, Shown { id, json, quotable, .. }: Shown) {
        let (line, has_unclear_claim) = (as_line(&json), json.get("unclear_claim").is_some());
        let lines = if line.len() > LONGEST_ENTRY_BYTES { pieces(&id, &line) } else { vec![line] };
        self.entries.extend(lines.into_iter().map(|line| Entry { line, has_unclear_claim }));
        self.quotable.insert(id, quotable);
    }

    /// What `id` stands for, provided that it holds the words of `quote` in a row. Dots may stand for words left out.
    pub fn source_of(&self, id: &str, quote: &str) -> Option<Cited> {
        let quotable = self.quotable.get(id.trim())?;
        quotable.texts.iter().any(|text| holds(text, quote)).then_some(quotable.cited)
    }
}

fn holds(text: &str, quote: &str) -> bool {
    let runs: Vec<Vec<String>> =
        quote.replace('…', "...").split("...").map(words).filter(|run| !run.is_empty()).collect();
    let all = words(text);
    let after =
        |rest: &[String], run: &Vec<String>| rest.windows(run.len()).position(|it| it == run).map(|at| at + run.len());
    !runs.is_empty() && runs.iter().try_fold(&all[..], |rest, run| Some(&rest[after(rest, run)?..])).is_some()
}

/// A turn or a tool call on its way into the dossier.
struct Shown {
    id: String,
    at: CallMs,
    json: Value,
    quotable: Quotable,
}

fn shown_turn(nth: usize, turn: &Turn, evidence: &Evidence, redactor: &Redactor) -> Shown {
    let begins_here =
        |claim: &&Claim| claim.is_open_to_opinion() && claim.span.start == turn.span.start && turn.words().is_some();
    let claims: Vec<&str> = evidence.actions.claims.iter().filter(begins_here).map(|it| it.words.as_str()).collect();
    let said = turn.words().map(|text| redactor.exported(text));
    let json = json!({
        "id": turn.id,
        "at": turn.timed.then(|| length(turn.span.start.0.max(0))),
        "said": said,
        "never_played": turn.unsaid().map(|text| redactor.exported(text)),
        "was_interrupted": turn.interrupted.then_some(true),
        "unclear_claim": (!claims.is_empty()).then(|| redactor.exported(&claims.join(" "))),
    });
    let quotable = Quotable { cited: Cited::Turn(nth), texts: said.into_iter().collect() };
    Shown { id: turn.id.clone(), at: turn.at + turn.slack_ms, json, quotable }
}

fn shown_tool_call(nth: usize, call: &ToolCall, redactor: &Redactor) -> Shown {
    let id = format!("tool-{}", nth + 1);
    let mut data = json!([call.name, call.arguments, call.code, call.result]);
    redactor.export_data(&mut data);
    let json = json!({
        "id": id,
        "at": length(call.started.0.max(0)),
        "tool": data[0],
        "arguments": data[1],
        "status": call.outcome,
        "error": data[2],
        "result": data[3],
    });
    // A model may copy a text with its escapes, or without them.
    let texts = [as_line(&json)]
        .into_iter()
        .chain(fields(Some(&data)).into_iter().filter_map(|field| Some(field.value.as_str()?.to_owned())))
        .collect();
    Shown { id, at: call.started, json, quotable: Quotable { cited: Cited::ToolCall(nth), texts } }
}

fn heading(evidence: &Evidence, redactor: &Redactor) -> Value {
    let call = &evidence.call;
    let tools: Vec<String> = evidence.actions.effects.keys().map(|name| redactor.exported(name)).collect();
    json!({
        "started": call.started_at.map(|at| at.strftime("%A %Y-%m-%d %H:%M UTC").to_string()),
        "length": length(evidence.end.0),
        "tools_are_logged": !tools.is_empty(),
        "tools": (!tools.is_empty()).then_some(tools),
        "log_shows_a_transfer": matches!(evidence.service.handover, Handover::Logged(_)).then_some(true),
        "ended_by": call.ended_by(),
        "end_reason": call.end.as_ref().and_then(|end| end.reason.as_deref()).map(|text| redactor.exported(text)),
    })
}

/// Without its keys that are null. As JSON, no text in it can end its line or pass for another speaker's.
fn as_line(object: &Value) -> String {
    let keys = object.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    printable_json(keys.map(|(key, value)| (key.clone(), value.clone())).collect::<Value>().to_string())
}

fn pieces(id: &str, mut line: &str) -> Vec<String> {
    let mut texts = Vec::new();
    while !line.is_empty() {
        let (text, rest) = line.split_at(line.floor_char_boundary(LONGEST_ENTRY_BYTES));
        texts.push(text);
        line = rest;
    }
    let piece = |(text, nth)| json!({"id": id, "piece": format!("{nth} of {}", texts.len()), "text": text}).to_string();
    texts.iter().zip(1..).map(piece).collect()
}

#[cfg(test)]
mod tests {
    use super::holds;

    #[test]
    fn a_quotation_holds_only_with_whole_words_in_their_order() {
        let said = "Well, I can’t book that — it's “full”. 予約できません";
        for quote in ["I can't book that", "WELL I CANT", "I can't ... full", "book…full.", "予約でき"] {
            assert!(holds(said, quote), "{quote}");
        }
        for quote in ["I can", "I can book", "full ... book", "", "...", "book it's"] {
            assert!(!holds(said, quote), "{quote}");
        }
    }
}
