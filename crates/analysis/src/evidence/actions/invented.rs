//! Ids that a tool was given and that nobody had supplied.

use std::collections::HashSet;

use earwitness_model::call::{Call, SignalKind, Speaker, ToolOutcome};
use earwitness_model::text::plain;
use serde_json::Value;

use super::ids::{self, Id, squeezed};
use super::toolbox::Toolbox;
use crate::evidence::Turn;
use crate::wording::characters;

/// Ids of these kinds come from the platform, or are the agent's to make up.
const NOT_THE_CALLERS: [&str; 12] = [
    "call",
    "session",
    "conversation",
    "request",
    "trace",
    "idempotency",
    "correlation",
    "phone",
    "caller",
    "from",
    "to",
    "country",
];
const SHORTEST_ID: usize = 3;
/// Each id is sought in all that came before it, so a runaway call is checked only this far.
const MOST_IDS: usize = 500;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InventedId {
    pub call: usize,
    pub key: String,
    pub value: String,
    /// The tool failed or found nothing. Otherwise the id may be a real one, from a prompt that is not logged.
    pub led_nowhere: bool,
}

/// The first use of each such id.
pub fn invented_ids(call: &Call, toolbox: &Toolbox, lines: &[Turn]) -> Vec<InventedId> {
    let mut supplied = Supplied::at_start(call);
    let mut lines = lines.iter().peekable();
    let mut seen = HashSet::new();
    let mut invented = Vec::new();
    for (index, tool_call) in call.tool_calls.iter().enumerate() {
        while let Some(line) = lines.next_if(|line| line.at.min(line.span.start) - line.slack_ms <= tool_call.started) {
            supplied.add_line(line);
        }
        for id in ids::given_to(tool_call).into_iter().filter(must_be_supplied) {
            if seen.len() < MOST_IDS && seen.insert(id.characters()) && !tool_call.built_in && !supplied.has(&id) {
                let led_nowhere = tool_call.outcome == ToolOutcome::Error
                    || (toolbox.tool_of(index).is_lookup() && toolbox.found_nothing(index));
                invented.push(InventedId { call: index, key: id.key.to_owned(), value: id.written, led_nowhere });
            }
        }
        if tool_call.outcome == ToolOutcome::Ok && tool_call.result.is_none() {
            // A result that is not logged may have supplied anything.
            break;
        }
        supplied.add_values([toolbox.result(index), tool_call.before.as_ref(), tool_call.after.as_ref()]);
    }
    invented
}

fn must_be_supplied(id: &Id) -> bool {
    let is_callers = !id.kind().split(' ').any(|word| NOT_THE_CALLERS.contains(&word));
    let is_hidden = earwitness_model::stand_in::is_in(&id.written);
    is_callers
        && !is_hidden
        && id.characters().len() >= SHORTEST_ID
        && id.written.contains(|c: char| c.is_ascii_digit())
}

/// All that an id may have come from, as letters and digits.
#[derive(Default)]
struct Supplied {
    text: String,
    /// What the caller said, with each long word cut to its first letter: "alpha bravo seven" is `ab7`.
    initials: String,
    /// The caller's digits alone.
    digits: String,
}

impl Supplied {
    fn at_start(call: &Call) -> Self {
        let declared = call.declared_tools.iter().flatten().filter_map(|tool| tool.parameters.as_ref().map(plain));
        let keys = call
            .signals
            .iter()
            .filter(|signal| signal.kind == SignalKind::Dtmf)
            .filter_map(|signal| signal.detail.clone());
        let known = call.instructions.iter().chain(call.labels.values()).chain(&call.session_id).cloned();
        Self { text: known.chain(declared).chain(keys).map(|text| squeezed(&text)).collect(), ..Self::default() }
    }

    /// The agent's own lines count too: what it says first, it may have from its prompt.
    fn add_line(&mut self, line: &Turn) {
        let pieces = characters(line.logged_text());
        self.text.push_str(&squeezed(line.logged_text()));
        self.text.push_str(&pieces.concat());
        if line.is_by(Speaker::Caller) {
            for piece in &pieces {
                let is_word = piece.len() > 2 && piece.chars().all(char::is_alphabetic);
                self.initials.extend(piece.chars().take(if is_word { 1 } else { usize::MAX }));
                self.digits
                    .extend(if piece == "oh" { "0" } else { piece.as_str() }.chars().filter(char::is_ascii_digit));
            }
        }
    }

    fn add_values(&mut self, values: [Option<&Value>; 3]) {
        self.text.extend(values.into_iter().flatten().map(|value| squeezed(&plain(value))));
    }

    /// It may be whole, spelled out, or given a prefix, as `ORD-4217` is for "4217".
    fn has(&self, id: &Id) -> bool {
        let whole = id.characters();
        let digits: String = whole.chars().filter(char::is_ascii_digit).collect();
        let has_digits =
            digits.trim_start_matches('0').len() >= SHORTEST_ID && self.digits.contains(digits.trim_start_matches('0'));
        let parts = || {
            id.written.split(|c: char| !c.is_alphanumeric()).filter(|part| part.contains(|c: char| c.is_ascii_digit()))
        };
        let is_put_together = parts().all(|part| part.len() > SHORTEST_ID && self.text.contains(&squeezed(part)));
        self.text.contains(&whole) || self.initials.contains(&whole) || has_digits || is_put_together
    }
}
