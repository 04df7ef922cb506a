//! Where the agent says that it cannot look up what a declared, unused tool would have shown.

use earwitness_model::call::{Call, CallMs, Span, Speaker, ToolOutcome};

use super::sentences::SpokenSentence;
use super::tool::Tool;
use super::toolbox::Toolbox;
use crate::wording::{DETAILS, Unreadable};

/// The agent's word that it cannot look up what a declared read, never called, shows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Denial {
    pub span: Span,
    pub words: String,
    pub tool: String,
}

/// The first denial of each tool.
pub fn denials(call: &Call, toolbox: &Toolbox, sentences: &[SpokenSentence]) -> Vec<Denial> {
    let mut denials: Vec<Denial> = Vec::new();
    let mut asked_at = None;
    for spoken in sentences {
        if spoken.speaker == Speaker::Caller {
            asked_at = Some(spoken.from);
            continue;
        }
        let Some(wanted) = spoken.sentence.unreadable() else { continue };
        let lookups = || toolbox.tools.iter().filter(|tool| tool.is_lookup() && shows(tool, &wanted));
        let in_force = call.tools_in_force(spoken.span.start).unwrap_or_default();
        let Some(tool) = lookups().find(|tool| in_force.iter().any(|declared| declared.name == tool.name)) else {
            continue;
        };
        let is_new = denials.iter().all(|denial| denial.tool != tool.name);
        if is_new && lookups().all(|tool| tool.calls.is_empty()) && !reports_an_attempt(toolbox, spoken, asked_at) {
            denials.push(Denial {
                span: spoken.span,
                words: spoken.sentence.text.to_owned(),
                tool: tool.name.to_owned(),
            });
        }
    }
    denials
}

/// What follows an attempt reports that attempt. A guard's refusal is no reason not to look.
fn reports_an_attempt(toolbox: &Toolbox, spoken: &SpokenSentence, asked_at: Option<CallMs>) -> bool {
    let begun = &toolbox.calls[..toolbox.calls.partition_point(|call| call.started <= spoken.until)];
    let mut this_turn = begun.iter().rev().take_while(|call| asked_at.is_none_or(|asked| call.started >= asked));
    let follows_failure =
        begun.last().is_some_and(|call| matches!(call.outcome, ToolOutcome::Error | ToolOutcome::Unrouted));
    follows_failure || this_turn.any(|call| call.outcome != ToolOutcome::Blocked)
}

fn shows(tool: &Tool, wanted: &Unreadable) -> bool {
    let mut things = wanted.things.iter().filter(|thing| *thing != DETAILS).peekable();
    if things.peek().is_none() {
        return !wanted.other_words.is_disjoint(&tool.other_words);
    }
    things.any(|thing| tool.meaning.things.contains(thing))
}
