//! Tool-call markup or JSON was sent to speech.

use std::sync::LazyLock;

use regex::Regex;

use super::{attempts, require_agent_words};
use crate::call::{Channel, Speaker};
use crate::checks::{Basis, Check, Code, Hit, Outcome, Severity, Stage, Subject};
use crate::evidence::Evidence;
use crate::text::quote;

pub const CHECK: Check = Check {
    code: Code::ToolSyntaxSpoken,
    severity: Severity::Warning,
    owner: "orchestration",
    stages: &[Stage::Model],
    meaning: "Tool-call markup or JSON was sent to speech.",
    evidence: "A tool-call tag, a JSON object, or a tool's name in code form among the agent's words.",
    false_alarms: "The markup is removed after the text is logged and before it is synthesised.",
    fix: "Use the provider's own tool calling, and strip markup from the text on its way to speech.",
    run,
};

/// Speech tags such as `<break/>` and `[laughs]` are not tool syntax.
static MARKUP: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let forms = [
        r"[<\[]/?(function|tool|invoke|parameter)[a-z_]*[ =>\]:]",
        r"<\|[a-z_]+\|>",
        r#"\{\s*\\?["'][a-z0-9_ -]+\\?["']\s*:"#,
        r"\b(functions|default_api)\.[a-z]+_?[a-z]|to=functions|```(json|tool)",
        r"\b[a-z]+(_[a-z]+)+\(|\b[a-z]+\([a-z_]+\s*=",
    ];
    Regex::new(&format!("(?i-u){}", forms.join("|"))).ok()
});

fn run(evidence: &Evidence) -> Outcome {
    require_agent_words(evidence)?;
    // A name such as `book` is also an ordinary word.
    let is_code = |name: &&String| {
        name.contains('_') || (name.contains(char::is_lowercase) && name.chars().skip(1).any(char::is_uppercase))
    };
    let names: Vec<_> = evidence.actions.effects.keys().filter(is_code).collect();
    let has_syntax = |text: &str| {
        let suspect = text.contains(['<', '[', '{', '(', '`', '=', '_']) || text.contains("functions.");
        names.iter().any(|name| text.contains(name.as_str()))
            || (suspect && MARKUP.as_ref().is_some_and(|markup| markup.is_match(text)))
    };
    let spoken = evidence.lines.iter().filter(|line| line.speaker == Speaker::Agent && has_syntax(&line.text));
    let hits: Vec<_> = spoken
        .map(|line| {
            Hit::new(
                line.span,
                Channel::Agent,
                &[Basis::Transcript],
                format!("Tool syntax was sent to speech: {}.", quote(&line.text)),
            )
            .about(Subject::words(&line.text))
        })
        .collect();
    if hits.is_empty() { attempts(evidence).map(|_| hits) } else { Ok(hits) }
}
