//! What a sentence claims, in the terms of this call's tools: which action, on what thing, with which ids.

use earwitness_model::call::Speaker;

use crate::evidence::actions::ids::{Id, KnownIds};
use crate::evidence::actions::matching::{Likeness, likeness};
use crate::evidence::actions::sentences::SpokenSentence;
use crate::evidence::actions::tool::Tool;
use crate::evidence::actions::toolbox::Toolbox;
use crate::wording::{Assertion, DETAILS, Force, Meaning, Names, STANDING};

/// A list item is about an id that stands in its first few words.
const ITEM_HEAD_WORDS: usize = 5;
const MOST_ITEMS: usize = 40;

pub struct Statement<'a> {
    pub spoken: &'a SpokenSentence<'a>,
    /// Its things include the words that it shares with the names of the call's writes.
    pub meaning: Meaning,
    pub force: Force,
    /// The stem of its verb.
    pub verb: String,
    /// The words after its verb, which may name a value.
    pub complement: Vec<String>,
    /// The stems of the words for its thing that no list knows.
    pub other_words: Names,
    /// Its thing is one that neither a list nor a tool knows.
    pub is_of_unknown_thing: bool,
    /// It speaks of "both" or "all".
    pub of_several: bool,
    /// The next sentence asks whether that is right.
    pub asks_for_a_yes: bool,
    /// The ids that it names, or that the list after it does.
    pub ids: Vec<&'a Id<'a>>,
    /// The write that is most like it, with how well that ranks.
    pub best_tool: Option<(&'a Tool<'a>, Rank)>,
}

/// Orders tools by how well they do what is claimed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    pub likeness: Likeness,
    shared_things: usize,
    /// Its name has the very verb that was said.
    pub has_verb: bool,
}

impl Rank {
    pub fn of(said: &Meaning, verb: &str, tool: &Tool) -> Self {
        let shared_things = said.things.intersection(&tool.meaning.things).count();
        Self { likeness: likeness(said, &tool.meaning), shared_things, has_verb: tool.name_stems.contains(verb) }
    }
}

impl<'a> Statement<'a> {
    /// The tool that is named for this, if the agent has one.
    pub fn expected_tool(&self) -> Option<&'a Tool<'a>> {
        self.best_tool.filter(|(_, rank)| rank.likeness >= Likeness::Likely).map(|(tool, _)| tool)
    }

    /// "Done" and "it is saved" name no action, and no one thing for which there is a tool.
    pub fn is_bare(&self) -> bool {
        self.meaning.actions.is_empty() && (self.expected_tool().is_none() || self.of_several)
    }
}

/// The write that is most like `said`; the first declared, of equals.
pub fn best_tool<'a>(toolbox: &'a Toolbox<'a>, said: &Meaning, verb: &str) -> Option<(&'a Tool<'a>, Rank)> {
    let ranked: Vec<_> = toolbox.writes().map(|tool| (tool, Rank::of(said, verb, tool))).collect();
    ranked.into_iter().rev().max_by_key(|(tool, rank)| (*rank, !tool.effect_is_guessed))
}

/// Reads sentences with the words that this call's tools add to the phrase lists.
pub struct StatementReader<'a> {
    toolbox: &'a Toolbox<'a>,
    own_verbs: Vec<String>,
    own_things: Names,
    ids: KnownIds<'a>,
}

impl<'a> StatementReader<'a> {
    pub fn new(toolbox: &'a Toolbox<'a>) -> Self {
        Self {
            toolbox,
            own_verbs: toolbox.writes().filter_map(|tool| tool.own_verb.clone()).collect(),
            own_things: toolbox.writes().flat_map(|tool| tool.other_words.iter().cloned()).collect(),
            ids: KnownIds::of(toolbox.calls),
        }
    }

    /// What the agent claims in one turn.
    pub fn statements(&'a self, turn: &'a [SpokenSentence<'a>]) -> Vec<Statement<'a>> {
        let mut statements = Vec::new();
        for (at, spoken) in turn.iter().enumerate().filter(|(_, spoken)| spoken.speaker == Speaker::Agent) {
            let assertions = spoken.sentence.assertions(&self.own_verbs).into_iter();
            statements.extend(assertions.filter_map(|assertion| self.statement(spoken, &turn[at + 1..], assertion)));
        }
        statements
    }

    fn statement(
        &'a self,
        spoken: &'a SpokenSentence<'a>,
        after: &[SpokenSentence],
        assertion: Assertion,
    ) -> Option<Statement<'a>> {
        let Assertion { mut meaning, force, other_words, needs_tool, verb, about, complement, of_several } = assertion;
        meaning.things.remove(DETAILS);
        meaning.things.extend(&other_words & &self.own_things);
        if needs_tool && meaning.things.is_empty() {
            return None;
        }
        let is_of_unknown_thing = meaning.things.is_empty() && !other_words.is_empty();
        // To be booked is to have a booking, whichever tool made it so.
        meaning
            .things
            .extend(STANDING.into_iter().filter(|action| meaning.actions.iter().eq([action])).map(str::to_owned));
        let mut ids = self.ids.named_in(&about);
        if ids.is_empty() && (of_several || spoken.sentence.text.ends_with(':')) {
            ids = self.ids_listed(after, &meaning.things);
        }
        let best_tool = best_tool(self.toolbox, &meaning, &verb);
        let statement = Statement {
            spoken,
            meaning,
            force,
            verb,
            complement,
            other_words,
            is_of_unknown_thing,
            of_several,
            asks_for_a_yes: after.first().is_some_and(|next| next.sentence.reads_back()),
            ids,
            best_tool,
        };
        (!needs_tool || statement.expected_tool().is_some()).then_some(statement)
    }

    /// The ids that head the items of a list, up to the first sentence that may make an exception.
    fn ids_listed(&'a self, after: &[SpokenSentence], things: &Names) -> Vec<&'a Id<'a>> {
        // "As for your other orders:" opens another list.
        let is_new_heading = |item: &SpokenSentence| {
            let text = item.sentence.text;
            text.ends_with(':')
                && !text.contains(|c: char| c.is_ascii_digit())
                && !item.sentence.things().is_disjoint(things)
        };
        let after = &after[..after.iter().skip(1).position(is_new_heading).map_or(after.len(), |at| at + 1)];
        let mut items =
            &after[..after.iter().take(MOST_ITEMS).take_while(|item| item.sentence.is_plain_statement()).count()];
        if after.get(items.len()).is_some_and(|next| next.sentence.has_negation() || next.sentence.admits_failure()) {
            // The exception may be about the heading just above it.
            items = &items[..items.len().saturating_sub(1)];
        }
        let heads = items.iter().map(|item| item.sentence.words().take(ITEM_HEAD_WORDS).collect::<Vec<_>>());
        let with_ids = heads.map(|head| (self.ids.named_in(&head.join(" ")), head)).filter(|(ids, _)| !ids.is_empty());
        let with_ids: Vec<_> = with_ids.collect();
        // The items of one list begin alike. What begins otherwise is under another heading.
        let opening = |head: &[&str]| {
            head.first().filter(|word| word.chars().all(char::is_alphabetic)).map(|word| (*word).to_owned())
        };
        let first = with_ids.first().map(|(_, head)| opening(head));
        with_ids.iter().take_while(|(_, head)| Some(opening(head)) == first).flat_map(|(ids, _)| ids).copied().collect()
    }
}
