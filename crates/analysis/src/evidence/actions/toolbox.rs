//! A call's tools and their calls.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::HashMap;

use earwitness_model::call::{Call, CallMs, Effect, ToolCall, ToolOutcome};
use earwitness_model::config::tools::ToolRules;
use earwitness_model::text::plain;
use serde_json::Value;

use super::contents::{Contents, decoded, found_nothing};
use super::flow_steps::only_moves_the_flow;
use super::ids::{self, Id};
use super::tool::{Purpose, Tool};
use crate::wording::{Names, Phrases};

/// How many of a tool's latest calls may bear on a sentence. It keeps long calls linear.
const RECENT_CALLS: usize = 12;

/// A tool call is known by its index in `calls`.
pub struct Toolbox<'a> {
    pub calls: &'a [ToolCall],
    pub tools: Vec<Tool<'a>>,
    tool_of_call: Vec<usize>,
    /// English, in which most tools are named, and the call's own language.
    languages: Vec<&'a Phrases>,
    results: Vec<Option<Cow<'a, Value>>>,
    contents: Vec<OnceCell<Contents>>,
}

impl<'a> Toolbox<'a> {
    pub fn new(call: &'a Call, phrases: Option<&'a Phrases>, rules: &ToolRules) -> Self {
        let english = if phrases.is_some_and(Phrases::is_english) { None } else { Phrases::built_in("en") };
        let languages: Vec<_> = english.into_iter().chain(phrases).collect();
        let calls = call.tool_calls.as_slice();
        let of_states = call.states.iter().filter_map(|state| state.tools.as_ref());
        let declared =
            call.declared_tools.iter().chain(of_states).flatten().map(|tool| (tool.name.as_str(), Some(tool)));
        let called = calls.iter().map(|call| (call.name.as_str(), None));

        let (mut tools, mut by_name) = (Vec::new(), HashMap::new());
        for (name, declaration) in declared.chain(called) {
            by_name.entry(name).or_insert_with(|| {
                tools.push(Tool::new(name, declaration, rules, &languages));
                tools.len() - 1
            });
        }
        let tool_of_call: Vec<_> = calls.iter().map(|call| by_name[call.name.as_str()]).collect();
        for (index, call) in calls.iter().enumerate() {
            let tool = &mut tools[tool_of_call[index]];
            tool.calls.push(index);
            if tool.effect_is_guessed && (call.key().is_some() || call.changed == Some(true)) {
                (tool.effect, tool.effect_is_guessed) = (Effect::Write, false);
            }
        }
        let steps: Vec<usize> = (0..tools.len()).filter(|&at| only_moves_the_flow(&tools[at], &tools, call)).collect();
        for step in steps {
            tools[step].purpose = Purpose::FlowStep;
        }
        let results = calls.iter().map(|call| call.result.as_ref().map(decoded)).collect();
        Self {
            calls,
            tools,
            tool_of_call,
            languages,
            results,
            contents: calls.iter().map(|_| OnceCell::new()).collect(),
        }
    }

    pub fn tool_of(&self, call: usize) -> &Tool<'a> {
        &self.tools[self.tool_of_call[call]]
    }

    pub fn writes(&self) -> impl Iterator<Item = &Tool<'a>> {
        self.tools.iter().filter(|tool| tool.may_write())
    }

    /// What a call returned, alike whether it was logged as an object or as JSON in a text.
    pub fn result(&self, call: usize) -> Option<&Value> {
        self.results[call].as_deref()
    }

    pub fn contents(&self, call: usize) -> &Contents {
        let arguments = self.calls[call].arguments.as_ref();
        self.contents[call]
            .get_or_init(|| Contents::read(arguments, self.result(call), self.tool_of(call), &self.languages))
    }

    pub fn succeeded(&self, call: usize) -> bool {
        self.calls[call].outcome == ToolOutcome::Ok
    }

    /// Whether a lookup's logged result says that there is no such record.
    pub fn found_nothing(&self, call: usize) -> bool {
        self.result(call).is_some_and(|result| found_nothing(result, &self.languages))
    }

    /// Whether a failed call's code or result passes `test` in any language.
    pub fn error_says(&self, call: usize, test: impl Fn(&Phrases, &str) -> bool) -> bool {
        let mut texts = self.calls[call].code.clone().into_iter().chain(self.result(call).map(plain));
        texts.any(|text| self.languages.iter().any(|phrases| test(phrases, &text)))
    }

    /// The id of the record that a call acts on: `order_id` for `cancel_order`, and not its `payment_id`.
    pub fn target(&self, call: usize) -> Option<Id<'a>> {
        let things = &self.tool_of(call).meaning.things;
        ids::top_level(&self.calls[call])
            .find(|id| id.kind().is_empty() || !self.topics(&id.kind()).is_disjoint(things))
    }

    /// The things that a few words name.
    pub fn topics(&self, text: &str) -> Names {
        self.languages.iter().flat_map(|phrases| phrases.read(text)).flat_map(|sentence| sentence.topics()).collect()
    }

    /// The latest calls, in order, that the chosen tools had begun by `at`.
    pub fn recent(&self, at: CallMs, chosen: impl Fn(&Tool<'a>) -> bool) -> Vec<usize> {
        let mut calls = Vec::new();
        for tool in self.tools.iter().filter(|tool| chosen(tool)) {
            let begun = tool.calls.partition_point(|&call| self.calls[call].started <= at);
            calls.extend(&tool.calls[begun.saturating_sub(RECENT_CALLS)..begun]);
        }
        calls.sort_unstable();
        calls
    }

    /// Whether a call of `tool` that began after `at` succeeded.
    pub fn succeeds_after(&self, at: CallMs, tool: &Tool) -> bool {
        tool.calls.iter().rev().take_while(|&&call| self.calls[call].started > at).any(|&call| self.succeeded(call))
    }
}
