//! Calls written as one line: steps separated by ` / `, a second apart.
//!
//! A step is the agent's words, `C: ` and the caller's, or `@tool outcome [arguments] [-> result]`.
//! Tools are `name`, `name=description` or either with `:read` or `:write` after the name, separated by `;`.

use std::sync::LazyLock;

use earwitness_model::call::{Call, CallMs, Speaker, Timing, ToolCall, ToolDeclaration, Utterance};
use earwitness_model::config::tools::ToolRules;
use earwitness_model::config::{Config, PhraseLists};
use earwitness_model::testing::span;
use serde_json::Value;

use crate::checks::{Check, Hit};
use crate::evidence::{CallParts, Evidence};
use crate::wording::Lexicon;

#[derive(Default)]
pub struct Script {
    pub call: Call,
    pub rules: ToolRules,
}

impl Script {
    pub fn new(language: &str, tools: &str, steps: &str) -> Self {
        let mut script = Self::default();
        script.call.labels.insert("language".into(), language.into());
        script.call.declared_tools = (!tools.is_empty()).then(|| tools.split(';').map(declaration).collect());
        for (nth, step) in steps.split(" / ").map(str::trim).filter(|step| !step.is_empty()).enumerate() {
            let at = nth as i64 * 1000;
            if let Some(tool) = step.strip_prefix('@') {
                script.call.tool_calls.push(tool_call(tool, at));
                continue;
            }
            let (speaker, text) =
                step.strip_prefix("C: ").map_or((Speaker::Agent, step), |text| (Speaker::Caller, text));
            script.call.utterances.push(Utterance::live(speaker, text, Timing::Spoken(span(at, at + 800))));
        }
        script
    }

    pub fn evidence(self) -> Evidence {
        static LEXICON: LazyLock<Lexicon> = LazyLock::new(|| Lexicon::new(&PhraseLists::new()).unwrap());
        let config = Config { tools: self.rules, ..Config::default() };
        let language = self.call.labels.get("language").cloned();
        Evidence::gather(CallParts { call: Some(self.call), language, ..CallParts::default() }, &config, &LEXICON)
    }

    /// What the tool checks find.
    pub fn hits(self) -> Vec<(&'static str, Hit)> {
        self.hits_of(super::tools::ALL)
    }

    pub fn hits_of(self, checks: &[Check]) -> Vec<(&'static str, Hit)> {
        let evidence = self.evidence();
        let mut found = Vec::new();
        for check in checks {
            found.extend((check.run)(&evidence).into_iter().flatten().map(|hit| (check.code.name(), hit)));
        }
        found
    }
}

fn declaration(text: &str) -> ToolDeclaration {
    let (head, description) =
        text.trim().split_once('=').map_or((text.trim(), None), |(head, rest)| (head, Some(rest.into())));
    let (name, effect) = head.split_once(':').map_or((head, None), |(name, effect)| (name, Some(variant(effect))));
    ToolDeclaration { name: name.into(), description, parameters: None, effect }
}

fn tool_call(text: &str, at_ms: i64) -> ToolCall {
    let json = |text: &str| serde_json::from_str::<Value>(text).unwrap();
    let (head, result) = text.split_once(" -> ").map_or((text, None), |(head, result)| (head, Some(json(result))));
    let mut parts = head.splitn(3, ' ');
    ToolCall {
        name: parts.next().unwrap().into(),
        outcome: variant(parts.next().unwrap_or("ok")),
        arguments: parts.next().map(json),
        changed: result.as_ref().and_then(|result| result["changed"].as_bool()),
        result,
        started: CallMs(at_ms),
        ended: Some(CallMs(at_ms + 300)),
        ..ToolCall::default()
    }
}

fn variant<T: serde::de::DeserializeOwned>(word: &str) -> T {
    serde_json::from_value(word.into()).unwrap()
}
