//! Which rules a run of calls never put to the test, and which of the names in them look misspelt.

use std::collections::{BTreeMap, BTreeSet};

use super::{Demand, Rule, RuleResult, ToolPattern};
use crate::diagnosis::Analysis;

/// A slip is a letter added, lost, changed or swapped. A name may have one in this many letters, up to `MOST_SLIPS`.
const LETTERS_PER_SLIP: usize = 3;
const MOST_SLIPS: usize = 2;

/// The rules that some calls were held to, and the names that those calls have.
#[derive(Clone, Debug, Default)]
pub struct Coverage {
    /// Whether each rule applied to any call, by id.
    applied: BTreeMap<String, bool>,
    /// By id. A saved report may have a result for a rule that is not here.
    rules: BTreeMap<String, Rule>,
    names: BTreeMap<Kind, BTreeSet<String>>,
}

/// What a name in a rule stands for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Tool,
    Argument,
    State,
    Label,
    /// A value of this label.
    ValueOf(String),
}

/// A rule that may not be doing what its writer meant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Doubt {
    pub rule: String,
    pub applied_to_no_call: bool,
    /// In whole sentences; empty when every name in the rule is one that some call has.
    pub why: String,
}

impl Coverage {
    /// Of one call, which was held to `rules`.
    pub fn of(analysis: &Analysis, rules: &[Rule]) -> Self {
        let results = &analysis.detection.rules;
        if results.is_empty() {
            return Self::default();
        }
        let call = &analysis.evidence.call;
        let declared = (call.declared_tools.iter().flatten())
            .chain(call.states.iter().flat_map(|state| state.tools.iter().flatten()))
            .chain(call.tool_changes.iter().flat_map(|change| &change.tools));
        let tools = declared.map(|tool| &tool.name).chain(call.tool_calls.iter().map(|it| &it.name));
        let arguments = call.tool_calls.iter().filter_map(|it| it.arguments_as_logged()?.as_object());
        let mut names = BTreeMap::from([
            (Kind::Tool, tools.cloned().collect()),
            (Kind::Argument, arguments.flat_map(|given| given.keys().cloned()).collect()),
            (Kind::State, call.states.iter().map(|state| state.id.clone()).collect()),
            (Kind::Label, call.labels.keys().cloned().collect()),
        ]);
        // Other labels may have a value for each call, and thousands of calls must fit in memory.
        let wanted = call.labels.iter().filter(|(key, _)| rules.iter().any(|rule| rule.depends_on_label(key)));
        names.extend(wanted.map(|(key, value)| (Kind::ValueOf(key.clone()), BTreeSet::from([value.clone()]))));
        Self {
            applied: results.iter().map(|(id, &result)| (id.clone(), result != RuleResult::DoesNotApply)).collect(),
            rules: rules.iter().map(|rule| (rule.id.clone(), rule.clone())).collect(),
            names,
        }
    }

    pub fn add(&mut self, other: Self) {
        for (id, applied) in other.applied {
            *self.applied.entry(id).or_default() |= applied;
        }
        self.rules.extend(other.rules);
        for (kind, names) in other.names {
            self.names.entry(kind).or_default().extend(names);
        }
    }

    /// The ids of the rules, whether or not they applied.
    pub fn ids(&self) -> BTreeSet<String> {
        self.applied.keys().cloned().collect()
    }

    /// A rule that applied is doubted only for a near miss, since it is usual to forbid a tool that no call has.
    pub fn doubts(&self) -> Vec<Doubt> {
        let doubt = |(id, &applied): (&String, &bool)| {
            let absent = self.rules.get(id).map(|rule| self.absent_names(rule)).unwrap_or_default();
            let sentences = absent.into_iter().filter_map(|(kind, name)| {
                let absence = format!("No call has {}", kind.describe(name));
                match self.nearest(&kind, name) {
                    Some(near) => Some(format!("{absence}; did you mean {near}?")),
                    None => (!applied).then(|| format!("{absence}.")),
                }
            });
            let why = sentences.collect::<Vec<_>>().join(" ");
            (!applied || !why.is_empty()).then(|| Doubt { rule: id.clone(), applied_to_no_call: !applied, why })
        };
        self.applied.iter().filter_map(doubt).collect()
    }

    fn known(&self, kind: &Kind) -> impl Iterator<Item = &str> {
        self.names.get(kind).into_iter().flatten().map(String::as_str)
    }

    fn has(&self, kind: &Kind, name: &str) -> bool {
        self.known(kind).any(|known| if *kind == Kind::Tool { ToolPattern::fits(name, known) } else { known == name })
    }

    fn absent_names<'a>(&self, rule: &'a Rule) -> Vec<(Kind, &'a str)> {
        let demanded = match &rule.demand {
            Demand::NeverCall(tool) | Demand::MustCall(tool) => Some(tool),
            _ => None,
        };
        let conditions = &rule.conditions;
        let tools = conditions.before.iter().chain(demanded).flat_map(|tool| &tool.names);
        let arguments = demanded.into_iter().flat_map(|tool| tool.arguments.keys());
        let labels = conditions.labels.iter().map(|(key, value)| {
            if self.has(&Kind::Label, key) { (Kind::ValueOf(key.clone()), value) } else { (Kind::Label, key) }
        });
        let names = (tools.map(|name| (Kind::Tool, name)))
            .chain(arguments.map(|key| (Kind::Argument, key)))
            .chain(conditions.state.iter().map(|state| (Kind::State, state)))
            .chain(labels);
        names.filter(|(kind, name)| !self.has(kind, name)).map(|(kind, name)| (kind, name.as_str())).collect()
    }

    fn nearest(&self, kind: &Kind, name: &str) -> Option<&str> {
        self.known(kind).filter_map(|known| Some((slips(name, known)?, known))).min().map(|(_, known)| known)
    }
}

impl Kind {
    fn describe(&self, name: &str) -> String {
        match self {
            Self::Tool => format!("the tool {name}"),
            Self::Argument => format!("the argument {name}"),
            Self::State => format!("the state {name}"),
            Self::Label => format!("the label {name}"),
            Self::ValueOf(label) => format!("the label {label}={name}"),
        }
    }
}

/// `None` when `written` is too unlike `known` to be meant for it. Of a pattern, only the part before its `*` counts.
fn slips(written: &str, known: &str) -> Option<usize> {
    let (written, known) = (written.to_lowercase(), known.to_lowercase());
    let (start, is_pattern) = written.split_once('*').map_or((written.as_str(), false), |(start, _)| (start, true));
    let ends = known.char_indices().map(|(at, _)| at).filter(|_| is_pattern).chain([known.len()]);
    let slips = ends.map(|end| strsim::osa_distance(start, &known[..end])).min()?;
    // Names such as `get_total` and `set_total` differ on purpose, and people seldom mistype a first letter.
    let begin_alike = start.chars().next() == known.chars().next();
    (begin_alike && slips <= (start.chars().count() / LETTERS_PER_SLIP).min(MOST_SLIPS)).then_some(slips)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_is_told_from_another_name() {
        for (written, known) in [("hire_bkie", "hire_bike"), ("hier_*", "hire_bike"), ("Pay", "pay"), ("pya", "pay")] {
            assert!(slips(written, known).is_some(), "{written}");
        }
        for (written, known) in [("set_total", "get_total"), ("hire_boat", "hire_bike"), ("41", "42"), ("*_x", "a_y")] {
            assert_eq!(slips(written, known), None, "{written}");
        }
    }
}
