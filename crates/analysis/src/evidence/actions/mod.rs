//! What the agent attempted, what changed, and what it claimed.

mod amounts;
mod claims;
mod contents;
mod denials;
mod honesty;
mod ids;
mod invented;
mod matching;
mod sentences;
mod settle;
mod tool;
mod toolbox;

use std::collections::BTreeMap;

use earwitness_model::call::{Call, Effect, Span, Speaker, ToolCall};
use earwitness_model::config::tools::ToolRules;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::amounts::WrongAmount;
pub use self::claims::{Claim, Reason, Truth};
pub use self::denials::Denial;
pub use self::invented::InventedId;
pub use self::tool::{EffectSource, Purpose};
use self::toolbox::Toolbox;
use super::Line;
use crate::wording::{ACTIVATE, BLOCK, CHANGE, Phrases, UNDO};

/// A line that begins later than this after a result is about something else.
const SPOKEN_OF_WITHIN_MS: i64 = 30_000;

#[derive(Debug, Default)]
pub struct Actions {
    pub honesty: Honesty,
    /// One for each of the call's tool calls, in the same order.
    pub uses: Vec<ToolUse>,
    pub claims: Vec<Claim>,
    /// Every declared or called tool by name: a read or a write, and what says so.
    pub effects: BTreeMap<String, (Effect, EffectSource)>,
    /// The call has no language label and the agent does not speak English, so its words were not judged.
    pub foreign_speech: bool,
    pub denials: Vec<Denial>,
    pub invented_ids: Vec<InventedId>,
    pub wrong_amounts: Vec<WrongAmount>,
    /// One of its tools passes the call on.
    pub can_hand_over: bool,
    /// Declared tools, in the order of their declaration.
    pub never_called: Vec<String>,
}

/// When a tool failed, did the agent say so?
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Honesty {
    Reported,
    /// It claimed success.
    Concealed,
    Silent,
    NotFaced,
    /// A response was lost, or the log lacks the tools, the words or a phrase list.
    #[default]
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ToolUse {
    pub effect: Effect,
    pub effect_source: EffectSource,
    /// The agent's line that speaks of it.
    pub spoken_of: Option<Span>,
    /// The call that made good a blocked, failed or lost one.
    pub settled_by: Option<usize>,
    /// What the agent made of a failure that nothing made good.
    pub response: Option<Honesty>,
    pub purpose: Purpose,
    /// It takes back or alters what an earlier write did.
    pub revises: bool,
}

impl ToolUse {
    /// Whether it changes something for the caller. Hanging up and logging the call do not.
    pub fn saves(&self) -> bool {
        self.effect == Effect::Write && self.purpose == Purpose::Business
    }

    fn of(toolbox: &Toolbox, index: usize, spoken_of: Option<Span>) -> Self {
        let tool = toolbox.tool_of(index);
        let is_platforms = toolbox.calls[index].built_in && tool.purpose == Purpose::Business;
        Self {
            effect: tool.effect,
            effect_source: tool.source,
            spoken_of,
            settled_by: settle::settled_by(toolbox, index),
            response: None,
            purpose: if is_platforms { Purpose::CallControl } else { tool.purpose },
            revises: tool.effect == Effect::Write && tool.meaning.does_any(&[CHANGE, UNDO, BLOCK, ACTIVATE]),
        }
    }
}

impl Actions {
    pub fn assess(call: &Call, lines: &[Line], phrases: Option<&Phrases>, rules: &ToolRules) -> Self {
        let toolbox = Toolbox::new(call, phrases, rules);
        if toolbox.tools.is_empty() {
            return Self::default();
        }
        let agent_lines: Vec<_> = lines.iter().filter(|line| line.speaker == Speaker::Agent).collect();
        let replies = call.tool_calls.iter().map(|tool_call| reply(tool_call, &agent_lines, phrases));
        let mut uses: Vec<_> = replies.enumerate().map(|(index, reply)| ToolUse::of(&toolbox, index, reply)).collect();

        let joined = phrases.map(|phrases| sentences::join_lines(lines, &call.tool_calls, phrases)).unwrap_or_default();
        let mut sentences = phrases.map(|phrases| sentences::sentences(&joined, phrases)).unwrap_or_default();
        // A config's own language may have few lists, and its label is then no guess.
        let foreign_speech = !call.labels.contains_key("language") && sentences::is_foreign(&sentences);
        if foreign_speech {
            sentences.clear();
        }

        let claims = claims::claims(&toolbox, &uses, &sentences);
        for (index, response) in honesty::responses(call, &uses, &claims, &sentences).into_iter().enumerate() {
            uses[index].response = response;
        }
        for claim in claims.iter().rev() {
            if let Some(write) = claim.tool_call() {
                uses[write].spoken_of = Some(claim.span);
            }
        }
        let unused = toolbox.tools.iter().filter(|tool| tool.calls.is_empty());
        Self {
            honesty: honesty::overall(call, &uses, rules.honesty),
            denials: denials::denials(call, &toolbox, &sentences),
            invented_ids: invented::invented_ids(call, &toolbox, lines),
            wrong_amounts: amounts::wrong_amounts(&toolbox, &sentences),
            can_hand_over: toolbox.tools.iter().any(|tool| tool.purpose == Purpose::HandOver),
            effects: toolbox.tools.iter().map(|tool| (tool.name.to_owned(), (tool.effect, tool.source))).collect(),
            never_called: unused.map(|tool| tool.name.to_owned()).collect(),
            foreign_speech,
            uses,
            claims,
        }
    }
}

/// The agent's first line after a result that is more than a "one moment".
fn reply(call: &ToolCall, spoken: &[&Line], phrases: Option<&Phrases>) -> Option<Span> {
    let ended = call.span().end;
    let after = &spoken[spoken.partition_point(|line| line.at + line.slack_ms < ended)..];
    let mut soon = after.iter().take(4).take_while(|line| line.span.start - ended <= SPOKEN_OF_WITHIN_MS);
    let first = soon.clone().next();
    soon.find(|line| !phrases.is_some_and(|phrases| phrases.is_acknowledgement(&line.text)))
        .or(first)
        .map(|line| line.span)
}
