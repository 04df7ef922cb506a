//! What a rule asks and of which calls, as one text, so that two versions of a rule can be told apart.

use earwitness_model::text::word;

use super::{Conditions, Demand, Rule, Speech, ToolPattern};

impl Rule {
    /// The severity, the `about` and the order of a list decide no result, so they are left out. Saved reports hold a
    /// hash of this text, so a change to its form makes every rule look reworded.
    pub fn meaning(&self) -> String {
        let demand = match &self.demand {
            Demand::NeverSay(speech) => format!("never say {}", of_speech(speech)),
            Demand::MustSay(speech) => format!("must say {}", of_speech(speech)),
            Demand::NeverCall(tool) => format!("never call {}", of_tool(tool)),
            Demand::MustCall(tool) => format!("must call {}", of_tool(tool)),
            Demand::Assessment(name) => format!("grade {name}"),
            Demand::Ask { question, expected } => format!("ask {question} expect {}", word(expected)),
        };
        let Conditions { labels, state, after, within_ms, before } = &self.conditions;
        let conditions = [
            state.as_ref().map(|state| format!("state {state}")),
            after.as_ref().map(|speech| format!("after {}", of_speech(speech))),
            within_ms.map(|ms| format!("within {ms}")),
            before.as_ref().map(|tool| format!("before {}", of_tool(tool))),
        ];
        let labels = labels.iter().map(|(key, value)| format!("label {key} = {value}"));
        [demand].into_iter().chain(conditions.into_iter().flatten()).chain(labels).collect::<Vec<_>>().join("\n")
    }
}

fn of_speech(speech: &Speech) -> String {
    let mut phrases: Vec<String> = speech.phrases.iter().map(|phrase| phrase.text().to_lowercase()).collect();
    phrases.sort();
    format!("{}: {}", word(&speech.speaker), phrases.join("; "))
}

fn of_tool(tool: &ToolPattern) -> String {
    let mut tool = tool.clone();
    tool.names.sort();
    tool.arguments.sort_keys();
    tool.describe()
}
