//! Where the agent says that it cannot look up what a declared, unused tool would have shown.

use super::Denial;
use super::talk::Said;
use super::toolbox::{Tool, Toolbox};
use crate::call::{Effect, Speaker, ToolOutcome};
use crate::wording::{DETAILS, Unreadable};

pub fn denials(toolbox: &Toolbox, said: &[Said]) -> Vec<Denial> {
    let mut denials: Vec<Denial> = Vec::new();
    let mut asked_at = None;
    for now in said {
        if now.speaker == Speaker::Caller {
            asked_at = Some(now.from);
            continue;
        }
        let Some(wanted) = now.sentence.unreadable() else { continue };
        let reads =
            || toolbox.tools.iter().filter(|tool| tool.effect == Effect::Read && !tool.unclear && shows(tool, &wanted));
        let Some(tool) = reads().find(|tool| tool.declared) else { continue };
        // What follows an attempt reports that attempt. A guard's refusal is no reason not to look.
        let begun = &toolbox.calls[..toolbox.calls.partition_point(|call| call.started <= now.until)];
        let mut this_turn = begun.iter().rev().take_while(|call| asked_at.is_none_or(|asked| call.started >= asked));
        let after_failure =
            begun.last().is_some_and(|call| matches!(call.outcome, ToolOutcome::Error | ToolOutcome::Unrouted));
        let tried = after_failure || this_turn.any(|call| call.outcome != ToolOutcome::Blocked);
        if !tried && reads().all(|tool| tool.calls.is_empty()) && denials.iter().all(|denial| denial.tool != tool.name)
        {
            denials.push(Denial { span: now.span, words: now.sentence.text.to_owned(), tool: tool.name.to_owned() });
        }
    }
    denials
}

fn shows(tool: &Tool, wanted: &Unreadable) -> bool {
    if wanted.things.iter().all(|&thing| thing == DETAILS) {
        return wanted.words.iter().any(|word| tool.is_named_by(word));
    }
    wanted.things.iter().any(|&thing| thing != DETAILS && tool.deed.things.contains(thing))
}
