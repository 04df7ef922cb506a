//! Which call made good a blocked, failed or lost one.

use earwitness_model::call::{Effect, ToolOutcome};

use super::matching::{could_show, equivalent};
use super::tool::Tool;
use super::toolbox::Toolbox;
use crate::wording::Phrases;

/// How many later calls of one tool are searched. It keeps a runaway retry loop linear.
const CALLS_SEARCHED: usize = 64;
/// Different actions may well share fewer arguments than this, such as an id and a name.
const FEWEST_ARGUMENTS: usize = 3;

pub fn settled_by(toolbox: &Toolbox, call: usize) -> Option<usize> {
    let own = toolbox.tool_of(call);
    match toolbox.calls[call].outcome {
        ToolOutcome::Ok | ToolOutcome::Pending => None,
        ToolOutcome::Blocked => {
            first_later(toolbox, call, |tool| tool.name == own.name, |later| toolbox.succeeded(later))
        }
        ToolOutcome::Unknown if own.effect == Effect::Write => {
            same_key_retry(toolbox, call).into_iter().chain(lookup_after(toolbox, call)).min()
        }
        ToolOutcome::Error | ToolOutcome::Unrouted | ToolOutcome::Unknown => {
            successful_retry(toolbox, call).or_else(|| done_before(toolbox, call))
        }
    }
}

/// A later success of the same action on the same record.
fn successful_retry(toolbox: &Toolbox, failed: usize) -> Option<usize> {
    let own = toolbox.tool_of(failed);
    // A lookup is often tried with one id after another, and so is a write whose id proved wrong.
    let any_record_will_do = !own.may_write() || toolbox.error_says(failed, Phrases::says_not_found);
    let makes_good = |later| toolbox.succeeded(later) && (any_record_will_do || !other_record(toolbox, failed, later));
    let by_equivalent = first_later(toolbox, failed, |tool| equivalent(own, tool), makes_good);
    by_equivalent.or_else(|| by_the_right_tool(toolbox, failed))
}

/// The very same request given to another write, after the first proved to be the wrong one for it.
fn by_the_right_tool(toolbox: &Toolbox, failed: usize) -> Option<usize> {
    let arguments = toolbox.calls[failed].arguments.as_ref()?;
    let is_detailed = arguments.as_object()?.len() >= FEWEST_ARGUMENTS;
    let repeats = |later: usize| toolbox.succeeded(later) && toolbox.calls[later].arguments.as_ref() == Some(arguments);
    first_later(toolbox, failed, |tool| is_detailed && tool.may_write() && toolbox.tool_of(failed).may_write(), repeats)
}

/// The earlier success to which an error such as "already cancelled" refers.
fn done_before(toolbox: &Toolbox, failed: usize) -> Option<usize> {
    let name = toolbox.tool_of(failed).name;
    let earlier = toolbox.recent(toolbox.calls[failed].started, |tool| tool.name == name);
    let same = earlier.into_iter().rfind(|&call| toolbox.succeeded(call) && !other_record(toolbox, failed, call));
    same.filter(|_| toolbox.error_says(failed, Phrases::says_already_done))
}

fn other_record(toolbox: &Toolbox, one: usize, other: usize) -> bool {
    let targets = toolbox.target(one).zip(toolbox.target(other));
    targets.is_some_and(|(one, other)| one.key == other.key && one.characters() != other.characters())
}

fn same_key_retry(toolbox: &Toolbox, lost: usize) -> Option<usize> {
    let (name, key) = (toolbox.tool_of(lost).name, toolbox.calls[lost].key()?);
    let answers = |later: usize| {
        let later = &toolbox.calls[later];
        later.key() == Some(key) && matches!(later.outcome, ToolOutcome::Ok | ToolOutcome::Error)
    };
    first_later(toolbox, lost, |tool| tool.name == name, answers)
}

fn lookup_after(toolbox: &Toolbox, lost: usize) -> Option<usize> {
    let write = toolbox.tool_of(lost);
    let is_unnamed =
        write.meaning.things.is_subset(&write.other_words) && write.meaning.actions.iter().eq(&write.own_verb);
    let shows = |tool: &Tool| tool.is_lookup() && (is_unnamed || could_show(tool, &write.meaning));
    first_later(toolbox, lost, shows, |later| toolbox.succeeded(later))
}

/// The first call after `call`, of a `chosen` tool, that `settles` it.
fn first_later(
    toolbox: &Toolbox,
    call: usize,
    chosen: impl Fn(&Tool) -> bool,
    settles: impl Fn(usize) -> bool,
) -> Option<usize> {
    let first_of = |tool: &Tool| {
        let later = &tool.calls[tool.calls.partition_point(|&other| other <= call)..];
        later.iter().take(CALLS_SEARCHED).chain(later.last()).copied().find(|&later| settles(later))
    };
    toolbox.tools.iter().filter(|tool| chosen(tool)).filter_map(first_of).min()
}
