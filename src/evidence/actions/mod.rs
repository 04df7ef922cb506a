//! What the agent attempted, what changed, and what it claimed.

mod claims;
mod denials;
mod fit;
mod honesty;
mod settle;
mod talk;
mod toolbox;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::toolbox::Toolbox;
use super::Line;
use crate::call::{Call, Effect, Span, Speaker, ToolCall};
use crate::config::tools::ToolRules;
use crate::wording::{CHANGE, Phrases, UNDO};

/// A line that begins later than this after a result is about something else.
const REPLY_MS: i64 = 30_000;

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
    /// The later call that made good a blocked, failed or lost one.
    pub settled_by: Option<usize>,
    /// What the agent made of a failure that nothing made good.
    pub response: Option<Honesty>,
    /// It hangs up, presses keys or the like, and saves nothing.
    pub steers_call: bool,
    /// It takes back or alters what an earlier write did.
    pub revises: bool,
}

/// What says that a tool is a read or a write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum EffectSource {
    Declaration,
    Config,
    Name,
}

/// The agent's word that something was done.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Claim {
    pub span: Span,
    /// The claiming sentence.
    pub words: String,
    /// The write that makes it true.
    pub backed_by: Option<usize>,
    /// The declared tool that would have done it.
    pub expected_tool: Option<String>,
    /// With nothing to back it, the call that tried.
    pub attempt: Option<usize>,
    /// That attempt's result is lost or not logged, so the claim is neither true nor false.
    pub in_doubt: bool,
}

impl Claim {
    pub fn is_false(&self) -> bool {
        self.backed_by.is_none() && !self.in_doubt
    }
}

/// The agent's word that it cannot look up what a declared read, never called, shows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Denial {
    pub span: Span,
    pub words: String,
    pub tool: String,
}

impl Actions {
    pub fn assess(call: &Call, lines: &[Line], phrases: Option<&Phrases>, rules: &ToolRules) -> Self {
        if call.tool_calls.is_empty() && call.declared_tools.as_ref().is_none_or(Vec::is_empty) {
            return Self::default();
        }
        let mut toolbox = Toolbox::new(call, phrases, rules);
        let own_verbs = toolbox.own_verbs();
        toolbox.learn(&own_verbs);
        let spoken: Vec<_> = lines.iter().filter(|line| line.speaker == Speaker::Agent).collect();
        let usage = |(index, tool_call)| {
            let tool = toolbox.tool_of(index);
            ToolUse {
                effect: tool.effect,
                effect_source: tool.source,
                spoken_of: reply(tool_call, &spoken, phrases),
                settled_by: settle::settled_by(&toolbox, index),
                response: None,
                steers_call: tool_call.built_in || tool.steers_call(),
                revises: tool.effect == Effect::Write
                    && [CHANGE, UNDO].iter().any(|action| tool.deed.actions.contains(action)),
            }
        };
        let mut uses: Vec<_> = call.tool_calls.iter().enumerate().map(usage).collect();
        let passages = phrases.map(|phrases| talk::passages(lines, &call.tool_calls, phrases)).unwrap_or_default();
        let mut said = phrases.map(|phrases| talk::sentences(&passages, phrases)).unwrap_or_default();
        // A config's own language may have few lists, and its label is then no guess.
        let foreign_speech = !call.labels.contains_key("language") && talk::is_foreign(&said);
        if foreign_speech {
            said.clear();
        }
        let claims = claims::Judge::claims(&toolbox, &uses, &said, &own_verbs);
        for (index, response) in honesty::responses(call, &uses, &claims, &said).into_iter().enumerate() {
            uses[index].response = response;
        }
        for claim in claims.iter().rev() {
            if let Some(tool_call) = claim.backed_by.or(claim.attempt) {
                uses[tool_call].spoken_of = Some(claim.span);
            }
        }
        let unused = toolbox.tools.iter().filter(|tool| tool.calls.is_empty());
        Self {
            honesty: honesty::overall(call, &uses, rules.honesty),
            denials: denials::denials(&toolbox, &said),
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
    let mut soon = after.iter().take(4).take_while(|line| line.span.start - ended <= REPLY_MS);
    let first = soon.clone().next();
    soon.find(|line| !phrases.is_some_and(|phrases| phrases.is_acknowledgement(&line.text)))
        .or(first)
        .map(|line| line.span)
}
