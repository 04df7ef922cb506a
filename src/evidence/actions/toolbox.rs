//! What each of a call's tools does, from its declaration, the config, its name and its data.

use std::cell::OnceCell;
use std::collections::HashMap;

use serde_json::Value;

use super::EffectSource;
use crate::call::{Call, Effect, ToolCall, ToolDeclaration};
use crate::config::tools::ToolRules;
use crate::wording::{CHANGE, CONTROL, Deed, Names, Phrases, READ, Sentence, name_words, words};

/// How much of a call's arguments or result is read for its meaning.
const DATA_CHARS: usize = 2000;
const SHORTEST_STEM: usize = 4;

#[derive(Debug)]
pub struct Tool<'a> {
    pub name: &'a str,
    pub declared: bool,
    pub effect: Effect,
    pub source: EffectSource,
    /// Nothing says what it does, so it is taken for a read but may still back a claim.
    pub unclear: bool,
    pub deed: Deed<'a>,
    /// What its description mentions in passing.
    pub hints: Names<'a>,
    /// The words of its name that no list knows.
    own_words: Vec<String>,
    /// Its calls, in order.
    pub calls: Vec<usize>,
}

impl Tool<'_> {
    pub fn may_write(&self) -> bool {
        (self.effect == Effect::Write || self.unclear) && !self.steers_call()
    }

    /// Whether `word` is part of its name, for things that no list knows.
    pub fn is_named_by(&self, word: &str) -> bool {
        self.own_words.iter().any(|own| own.trim_end_matches('s') == word.trim_end_matches('s'))
    }

    pub fn steers_call(&self) -> bool {
        self.deed.actions.contains(CONTROL)
    }
}

/// What the words in one call's arguments and result mean.
#[derive(Debug, Default)]
pub struct Data<'a> {
    pub arguments: Deed<'a>,
    pub result: Deed<'a>,
}

pub struct Toolbox<'a> {
    pub calls: &'a [ToolCall],
    pub tools: Vec<Tool<'a>>,
    tool_of_call: Vec<usize>,
    languages: Vec<&'a Phrases>,
    data: Vec<OnceCell<Data<'a>>>,
}

impl<'a> Toolbox<'a> {
    pub fn new(call: &'a Call, phrases: Option<&'a Phrases>, rules: &ToolRules) -> Self {
        let english = if phrases.is_some_and(Phrases::is_english) { None } else { Phrases::built_in("en") };
        let calls = call.tool_calls.as_slice();
        let languages = english.into_iter().chain(phrases).collect();
        let data = calls.iter().map(|_| OnceCell::new()).collect();
        let mut toolbox = Self { calls, tools: Vec::new(), tool_of_call: Vec::new(), languages, data };
        let declared = call.declared_tools.iter().flatten().map(|tool| (tool.name.as_str(), Some(tool)));
        let mut by_name = HashMap::new();
        for (name, declaration) in declared.chain(calls.iter().map(|call| (call.name.as_str(), None))) {
            by_name.entry(name).or_insert_with(|| {
                toolbox.tools.push(toolbox.describe(name, declaration, rules));
                toolbox.tools.len() - 1
            });
        }
        for (index, call) in calls.iter().enumerate() {
            toolbox.tool_of_call.push(by_name[call.name.as_str()]);
            let tool = &mut toolbox.tools[by_name[call.name.as_str()]];
            tool.calls.push(index);
            if tool.unclear && (call.key().is_some() || call.changed == Some(true)) {
                (tool.effect, tool.unclear) = (Effect::Write, false);
            }
        }
        toolbox
    }

    pub fn tool_of(&self, call: usize) -> &Tool<'a> {
        &self.tools[self.tool_of_call[call]]
    }

    /// Gives each write whose verb no list knows that verb as its action, so that "renewed" finds `renew_plan`.
    pub fn learn(&mut self, own_verbs: &'a [String]) {
        for tool in self.tools.iter_mut().filter(|tool| tool.may_write()) {
            let stem = verb_stem(tool.name);
            tool.deed.actions.extend(own_verbs.iter().find(|own| Some(*own) == stem.as_ref()).map(String::as_str));
        }
    }

    /// The stems of the verbs that open writes' names and that no list knows.
    pub fn own_verbs(&self) -> Vec<String> {
        let known = |name: &str| self.read(&name_words(name)).any(|sentence| sentence.as_name().1);
        self.tools
            .iter()
            .filter(|tool| tool.may_write() && !known(tool.name))
            .filter_map(|tool| verb_stem(tool.name))
            .collect()
    }

    pub fn data(&self, call: usize) -> &Data<'a> {
        self.data[call].get_or_init(|| {
            let mut data = Data::default();
            // `update_order(status: "cancel")` cancels; a message that asks for a cancellation does not.
            let actions = &self.tool_of(call).deed.actions;
            let steered = actions.is_empty() || actions.contains(CHANGE);
            for sentence in self.read(&spelled_out(self.calls[call].arguments.as_ref())) {
                data.arguments.things.extend(sentence.things());
                if steered && sentence.words().count() == 1 {
                    data.arguments.actions.extend(sentence.outcomes());
                    data.arguments.actions.extend(sentence.proposals().flat_map(|deed| deed.actions));
                }
            }
            for sentence in
                self.read(&spelled_out(self.calls[call].result.as_ref())).filter(|said| !said.has_negation())
            {
                data.result.extend(Deed { actions: sentence.outcomes(), things: sentence.things() });
            }
            data
        })
    }

    fn read<'t>(&self, text: &'t str) -> impl Iterator<Item = Sentence<'a, 't>> {
        self.languages.iter().flat_map(move |phrases| phrases.read(text))
    }

    fn describe(&self, name: &'a str, declaration: Option<&'a ToolDeclaration>, rules: &ToolRules) -> Tool<'a> {
        let spaced = name_words(name);
        let readings: Vec<_> = self.read(&spaced).map(|sentence| sentence.as_name()).collect();
        let with_verb = readings.iter().find(|(_, has_verb)| *has_verb);
        let mut deed = with_verb.or(readings.first()).map(|(deed, _)| deed.clone()).unwrap_or_default();
        deed.things.extend(readings.iter().flat_map(|(deed, _)| &deed.things));
        let listed = |names: &[String], effect| names.iter().any(|listed| listed == name).then_some(effect);
        let reads = with_verb.is_none() || deed.actions.contains(READ);
        let (effect, source) =
            (declaration.and_then(|tool| tool.effect).map(|effect| (effect, EffectSource::Declaration)))
                .or(listed(&rules.writes, (Effect::Write, EffectSource::Config)))
                .or(listed(&rules.reads, (Effect::Read, EffectSource::Config)))
                .unwrap_or((if reads { Effect::Read } else { Effect::Write }, EffectSource::Name));
        let description = declaration.and_then(|tool| tool.description.as_deref()).unwrap_or_default();
        let (mut hints, mut described) = (Names::new(), Deed::default());
        for phrases in &self.languages {
            let sentences = phrases.read(description);
            if let Some(first) = sentences.first() {
                described.extend(first.as_description());
                described
                    .things
                    .extend(first.things().into_iter().filter(|_| effect == Effect::Read && deed.things.is_empty()));
            }
            hints.extend(sentences.iter().flat_map(Sentence::proposals).flat_map(|deed| deed.actions));
        }
        let unclear = source == EffectSource::Name && with_verb.is_none() && !described.actions.contains(READ);
        deed.extend(described);
        deed.actions.remove(READ);
        let mut own_words = words(&spaced);
        for sentence in self.read(&spaced) {
            own_words.retain(|word| {
                word.len() >= SHORTEST_STEM && sentence.unlisted_words().any(|unlisted| unlisted == word)
            });
        }
        Tool {
            name,
            declared: declaration.is_some(),
            effect,
            source,
            unclear,
            deed,
            hints,
            own_words,
            calls: Vec::new(),
        }
    }
}

fn verb_stem(name: &str) -> Option<String> {
    let verb = words(&name_words(name)).into_iter().next()?;
    let stem = ["ate", "ar", "e", "y"].iter().find_map(|ending| verb.strip_suffix(ending)).unwrap_or(&verb);
    [stem, &verb].into_iter().find(|stem| stem.len() >= SHORTEST_STEM).map(str::to_owned)
}

/// The keys that hold something and the strings of `value`, a line each.
fn spelled_out(value: Option<&Value>) -> String {
    fn spell(value: &Value, text: &mut String) {
        let mut line = |words: &str| {
            let room = DATA_CHARS.saturating_sub(text.len());
            text.extend(name_words(&words.chars().take(room).collect::<String>()).chars().chain(['\n']));
        };
        match value {
            Value::String(words) => line(words),
            Value::Array(items) => items.iter().take(20).for_each(|item| spell(item, text)),
            Value::Object(fields) => {
                let held = || fields.iter().filter(|(_, value)| !is_blank(value));
                held().for_each(|(key, _)| line(key));
                held().for_each(|(_, value)| spell(value, text));
            }
            _ => {}
        }
    }
    let mut text = String::new();
    spell(value.unwrap_or(&Value::Null), &mut text);
    text
}

/// Whether a value holds nothing: null, false, zero, or only such values.
pub fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(flag) => !flag,
        Value::Number(number) => number.as_f64() == Some(0.0),
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.iter().all(is_blank),
        Value::Object(fields) => fields.values().all(is_blank),
    }
}
