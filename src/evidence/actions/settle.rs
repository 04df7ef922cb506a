//! Which later call made good a blocked, failed or lost one.

use super::fit::{could_show, equivalent};
use super::toolbox::{Tool, Toolbox};
use crate::call::{Effect, ToolOutcome};

/// How many later calls of one tool are searched. It keeps a runaway retry loop linear.
const CALLS_SEARCHED: usize = 64;

pub fn settled_by(toolbox: &Toolbox, index: usize) -> Option<usize> {
    let (call, own) = (&toolbox.calls[index], toolbox.tool_of(index));
    let succeeded = |later: usize| toolbox.calls[later].outcome == ToolOutcome::Ok;
    let first = |by: &dyn Fn(&Tool) -> bool, settles: &dyn Fn(usize) -> bool| {
        let later = |tool: &Tool| {
            let calls = &tool.calls[tool.calls.partition_point(|&other| other <= index)..];
            calls.iter().take(CALLS_SEARCHED).chain(calls.last()).copied().find(|&later| settles(later))
        };
        toolbox.tools.iter().filter(|tool| by(tool)).filter_map(later).min()
    };
    match call.outcome {
        ToolOutcome::Ok | ToolOutcome::Pending => None,
        ToolOutcome::Blocked => first(&|tool| tool.name == own.name, &succeeded),
        ToolOutcome::Unknown if own.effect == Effect::Write => {
            let answered = |later: usize| succeeded(later) || toolbox.calls[later].outcome == ToolOutcome::Error;
            let same_key = |later: usize| call.key().is_some() && toolbox.calls[later].key() == call.key();
            let retry = first(&|tool| tool.name == own.name, &|later| same_key(later) && answered(later));
            let unnamed = own.deed.things.is_empty() && own.deed.actions.is_empty();
            let shows = |tool: &Tool| tool.effect == Effect::Read && (unnamed || could_show(tool, &own.deed));
            retry.into_iter().chain(first(&shows, &succeeded)).min()
        }
        ToolOutcome::Error | ToolOutcome::Unrouted | ToolOutcome::Unknown => {
            first(&|tool| equivalent(own, tool), &succeeded)
        }
    }
}
