//! What one tool does, from its declaration, the config and its name.

use earwitness_model::call::{Effect, ToolDeclaration};
use earwitness_model::config::tools::ToolRules;
use serde::Serialize;

use crate::wording::{
    CONTROL, HAND_OVER, HOUSEKEEPING, Meaning, Names, Phrases, READ, STANDING, Sentence, ToolName, name_words, stem,
    words,
};

/// A shorter first word is more likely a prefix, such as `crm`, than a verb.
const SHORTEST_OWN_VERB: usize = 4;

/// What says that a tool is a read or a write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum EffectSource {
    Declaration,
    Config,
    Name,
}

/// Whom a tool serves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// It reads or changes what the caller is calling about.
    Business,
    /// It passes the call to someone else.
    HandOver,
    /// It only moves the flow on to another agent or node.
    FlowStep,
    /// It hangs up, presses keys or the like.
    CallControl,
    /// It keeps the agent's own records, such as a summary of the call.
    Housekeeping,
}

#[derive(Debug)]
pub struct Tool<'a> {
    pub name: &'a str,
    pub effect: Effect,
    pub source: EffectSource,
    pub purpose: Purpose,
    /// Its name leaves in doubt what it does, so it is taken for a read but may still back a claim.
    pub effect_is_guessed: bool,
    /// Its things include `other_words`.
    pub meaning: Meaning,
    /// The stems of the words of its name that no list knows.
    pub other_words: Names,
    /// The stems of all the words of its name.
    pub name_stems: Names,
    /// The stem of the verb that opens its name, when no list knows it. It is one of its actions.
    pub own_verb: Option<String>,
    /// The actions that its description mentions in passing.
    pub side_effects: Names,
    /// Its name opens with what it does, as `confirm_booking` does and `to_booking` does not.
    pub opens_with_verb: bool,
    /// Its calls, in order.
    pub calls: Vec<usize>,
}

impl<'a> Tool<'a> {
    pub fn new(
        name: &'a str,
        declaration: Option<&ToolDeclaration>,
        rules: &ToolRules,
        languages: &[&Phrases],
    ) -> Self {
        let named = read_name(name, languages);
        let (effect, source) = effect(name, &named, declaration, rules);
        let description = declaration.and_then(|tool| tool.description.as_deref()).unwrap_or_default();
        let needs_things = effect == Effect::Read && named.meaning.things.is_empty();
        let described = read_description(description, needs_things, languages);
        // `get_tickets` may be described as "Reserve tickets".
        let may_be_more = !named.has_verb || (effect == Effect::Read && !described.actions.is_empty());
        let effect_is_guessed = source == EffectSource::Name && may_be_more && !described.does(READ);
        let purpose = purpose(if named.has_verb { &named.meaning } else { &described });
        let own_verb = first_word(name).filter(|_| !named.has_verb);

        let mut meaning = named.meaning;
        meaning.extend(described);
        meaning.actions.remove(READ);
        // What books or orders leaves a booking or an order, whatever else it is named for.
        meaning
            .things
            .extend(STANDING.into_iter().filter(|action| meaning.actions.contains(*action)).map(str::to_owned));
        meaning.things.extend(named.other_words.iter().cloned());
        meaning.actions.extend(own_verb.clone());
        let sentences = languages.iter().flat_map(|phrases| phrases.read(description));
        Self {
            name,
            effect,
            source,
            purpose,
            effect_is_guessed,
            meaning,
            other_words: named.other_words,
            name_stems: words(&name_words(name)).iter().map(|word| stem(word)).collect(),
            own_verb,
            opens_with_verb: opens_with_verb(name, languages),
            side_effects: sentences.flat_map(|sentence| proposed_actions(&sentence)).collect(),
            calls: Vec::new(),
        }
    }

    /// Whether it may change something for the caller.
    pub fn may_write(&self) -> bool {
        (self.effect == Effect::Write || self.effect_is_guessed) && self.purpose == Purpose::Business
    }

    pub fn is_lookup(&self) -> bool {
        let is_described_as_write = self.effect_is_guessed && self.own_verb.is_some() && !self.side_effects.is_empty();
        self.effect == Effect::Read && self.purpose == Purpose::Business && !is_described_as_write
    }
}

/// Takes the verb from the first language that knows one, and the things from all of them.
fn read_name(name: &str, languages: &[&Phrases]) -> ToolName {
    let spaced = name_words(name);
    let readings: Vec<_> =
        languages.iter().flat_map(|phrases| phrases.read(&spaced)).map(|name| name.as_name()).collect();
    let mut named = readings.iter().find(|name| name.has_verb).or(readings.first()).cloned().unwrap_or_default();
    for reading in readings {
        named.meaning.things.extend(reading.meaning.things);
        named.other_words.retain(|word| reading.other_words.contains(word));
    }
    named
}

/// Reads the first sentence. With `all_things`, every noun of it counts, and not only its verbs' objects.
fn read_description(description: &str, all_things: bool, languages: &[&Phrases]) -> Meaning {
    let mut meaning = Meaning::default();
    for first in languages.iter().filter_map(|phrases| phrases.read(description).into_iter().next()) {
        meaning.extend(first.as_description());
        if all_things {
            meaning.things.extend(first.things());
        }
    }
    meaning
}

fn effect(
    name: &str,
    named: &ToolName,
    declaration: Option<&ToolDeclaration>,
    rules: &ToolRules,
) -> (Effect, EffectSource) {
    let is_in = |names: &[String]| names.iter().any(|listed| listed == name);
    if let Some(effect) = declaration.and_then(|tool| tool.effect) {
        (effect, EffectSource::Declaration)
    } else if is_in(&rules.writes) {
        (Effect::Write, EffectSource::Config)
    } else if is_in(&rules.reads) {
        (Effect::Read, EffectSource::Config)
    } else if named.has_verb && !named.meaning.does(READ) {
        (Effect::Write, EffectSource::Name)
    } else {
        (Effect::Read, EffectSource::Name)
    }
}

fn purpose(meaning: &Meaning) -> Purpose {
    [(HAND_OVER, Purpose::HandOver), (CONTROL, Purpose::CallControl), (HOUSEKEEPING, Purpose::Housekeeping)]
        .into_iter()
        .find(|(action, _)| meaning.does(action))
        .map_or(Purpose::Business, |(_, purpose)| purpose)
}

fn opens_with_verb(name: &str, languages: &[&Phrases]) -> bool {
    let first = words(&name_words(name)).into_iter().next().unwrap_or_default();
    // "Booking" in `booking_agent` is a noun, though the lists know its verb.
    !first.ends_with("ing") && read_name(&first, languages).has_verb
}

fn first_word(name: &str) -> Option<String> {
    words(&name_words(name)).first().filter(|word| word.len() >= SHORTEST_OWN_VERB).map(|word| stem(word))
}

pub fn proposed_actions(sentence: &Sentence) -> Names {
    sentence.proposals().flat_map(|meaning| meaning.actions).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_says_whom_a_tool_serves() {
        for (names, expected) in [
            ("transfer_funds book_visit log_complaint escalate_ticket", Purpose::Business),
            ("transfer_to_human_agents transferCall escalate_to_supervisor transfer", Purpose::HandOver),
            ("hang_up end_call press_digit", Purpose::CallControl),
            ("log_call log_event save_call_summary record_interaction", Purpose::Housekeeping),
        ] {
            for name in names.split(' ') {
                let tool = Tool::new(name, None, &ToolRules::default(), &[Phrases::built_in("en").unwrap()]);
                assert_eq!(tool.purpose, expected, "{name}");
            }
        }
    }
}
