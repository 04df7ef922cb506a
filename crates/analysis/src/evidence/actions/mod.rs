//! What the agent attempted, what changed, and what it claimed.

mod amounts;
mod claims;
mod contents;
mod denials;
mod flow_steps;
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
use sentences::SpokenSentence;
use serde::{Deserialize, Serialize};

pub use self::amounts::WrongAmount;
pub use self::claims::{Claim, Reason, Truth};
pub use self::contents::{Field, fields};
pub use self::denials::Denial;
pub use self::invented::InventedId;
pub use self::tool::{EffectSource, Purpose};
use self::toolbox::Toolbox;
use super::{Conversation, Turn};
use crate::wording::{ACTIVATE, Act, BLOCK, CHANGE, Meaning, UNDO};

/// A line that begins later than this after a result is about something else.
const SPOKEN_OF_WITHIN_MS: i64 = 30_000;

#[derive(Debug, Default)]
pub struct Actions {
    pub honesty: Honesty,
    /// One for each of the call's tool calls, in the same order.
    pub uses: Vec<ToolUse>,
    pub claims: Vec<Claim>,
    /// What would have been claims if it had been played. The caller was told none of it.
    pub unsaid_claims: Vec<Claim>,
    /// Every declared or called tool by name: a read or a write, and what says so.
    pub effects: BTreeMap<String, (Effect, EffectSource)>,
    pub denials: Vec<Denial>,
    pub invented_ids: Vec<InventedId>,
    pub wrong_amounts: Vec<WrongAmount>,
    /// One of its tools passes the call on.
    pub can_hand_over: bool,
    /// One of its tools changes something for the caller.
    pub can_save: bool,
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
    /// What its tool does, and to what.
    pub meaning: Meaning,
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
            meaning: tool.meaning.clone(),
            revises: tool.effect == Effect::Write && tool.meaning.does_any(&[CHANGE, UNDO, BLOCK, ACTIVATE]),
        }
    }
}

impl Actions {
    pub fn assess(call: &Call, conversation: &Conversation, rules: &ToolRules) -> Self {
        let toolbox = Toolbox::new(call, conversation.phrases(), rules);
        if toolbox.tools.is_empty() {
            return Self::default();
        }
        let agent_lines: Vec<_> = conversation.said_by(Speaker::Agent).collect();
        let replies = call.tool_calls.iter().map(|tool_call| reply(tool_call, &agent_lines));
        let mut uses: Vec<_> = replies.enumerate().map(|(index, reply)| ToolUse::of(&toolbox, index, reply)).collect();

        let sentences = sentences::sentences(conversation);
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
            invented_ids: invented::invented_ids(call, &toolbox, &conversation.turns),
            wrong_amounts: amounts::wrong_amounts(&toolbox, &sentences),
            can_hand_over: toolbox.tools.iter().any(|tool| tool.purpose == Purpose::HandOver),
            can_save: toolbox.writes().any(|tool| tool.effect == Effect::Write),
            effects: toolbox.tools.iter().map(|tool| (tool.name.to_owned(), (tool.effect, tool.source))).collect(),
            never_called: unused.map(|tool| tool.name.to_owned()).collect(),
            unsaid_claims: unsaid_claims(&toolbox, &uses, sentences, conversation),
            uses,
            claims,
        }
    }
}

fn unsaid_claims<'a>(
    toolbox: &Toolbox,
    uses: &[ToolUse],
    said: Vec<SpokenSentence<'a>>,
    conversation: &'a Conversation,
) -> Vec<Claim> {
    let unsaid: Vec<_> = conversation.turns.iter().filter_map(|turn| Some((turn.span, turn.unsaid()?))).collect();
    if unsaid.is_empty() {
        return Vec::new();
    }
    let mut claims = claims::claims(toolbox, uses, &sentences::with_unsaid(said, conversation));
    claims.retain(|claim| unsaid.iter().any(|(span, words)| *span == claim.span && words.contains(&claim.words)));
    claims
}

/// The agent's first line after a result that is more than a "one moment".
fn reply(call: &ToolCall, spoken: &[&Turn]) -> Option<Span> {
    let ended = call.span().end;
    let after = &spoken[spoken.partition_point(|line| line.at + line.slack_ms < ended)..];
    let mut soon = after.iter().take(4).take_while(|line| line.span.start - ended <= SPOKEN_OF_WITHIN_MS);
    let first = soon.clone().next();
    soon.find(|line| !line.does(Act::Acknowledgement)).or(first).map(|line| line.span)
}
