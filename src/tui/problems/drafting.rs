//! The key that drafts a rule from what is selected.

use std::path::Path;

use earwitness_analysis::diagnosis::{Finding, Markable};
use earwitness_analysis::rules::{DRAFTS_FILE, Draft, Fault};
use earwitness_model::code::Code;
use earwitness_model::error::Result;
use earwitness_model::text::clock;

use crate::tui::task::{Response, Task};
use crate::tui::view::{Entry, View};

pub fn draft_rule(view: &View) -> Response {
    if let Some(question) = selected_finding(view)
        .map(|index| &view.diagnosis().findings[index])
        .filter(|it| it.rule.is_none())
        .and_then(Finding::question)
    {
        return draft_rule_of_question(Some(question));
    }
    let fault = selected_fault(view);
    match (Draft::of(&fault, view.evidence()), fault.code) {
        (Some(draft), _) => Task::DraftRule(draft).into(),
        (None, Some(Code::RuleBroken)) => Response::remark("This finding comes from a rule already."),
        (None, None | Some(Code::ReviewerFoundFault)) => {
            Response::warning("A rule needs the agent's words or a tool call, and this window has neither.")
        }
        (None, Some(code)) => Response::warning(format!(
            "No rule on words or tools would catch this. The gate does, with --deny {code} or --max-rate {code}=5."
        )),
    }
}

pub fn draft_rule_of_question(question: Option<&str>) -> Response {
    match question {
        Some(question) => Task::DraftRule(Draft::asking(question)).into(),
        None => Response::remark("Only a question becomes a rule from here. Open a case to draft one from its words."),
    }
}

/// The finding that a verdict would mark.
fn selected_finding(view: &View) -> Option<usize> {
    match (view.selected(), view.markable()) {
        (Entry::Finding(index), _) => Some(index),
        (_, Some(Markable::Finding(index))) if !view.is_window_moved() => Some(index),
        _ => None,
    }
}

/// The selected finding, or else the window as it stands.
fn selected_fault(view: &View) -> Fault<'_> {
    let diagnosis = view.diagnosis();
    let origin = format!("Drafted from {} at {}.", diagnosis.session_id(), clock(view.window().start));
    let Some(index) = selected_finding(view) else {
        let tool =
            if let Entry::Tool(tool) = view.selected() { view.evidence().call.tool_calls.get(tool) } else { None };
        return Fault { code: None, tool: tool.map(|tool| tool.name.as_str()), window: view.window(), about: origin };
    };
    let finding = &diagnosis.findings[index];
    let note = diagnosis.review.summaries(diagnosis.markable(index)).into_iter().rev().find_map(|mark| mark.note);
    Fault {
        code: Some(finding.code()),
        tool: finding.tool.as_deref(),
        window: finding.span,
        about: note.unwrap_or(origin),
    }
}

/// Writes it in the current folder, and returns what to tell the user.
pub fn save_draft(draft: &Draft) -> Result<String> {
    let verb = if draft.append_to(Path::new(DRAFTS_FILE))? { "Drafted" } else { "Already drafted" };
    Ok(format!(
        "{verb} in {DRAFTS_FILE}: {}. Try it with --config {DRAFTS_FILE}, and move it to earwitness.toml to enforce it.",
        draft.lines().join(", ")
    ))
}
