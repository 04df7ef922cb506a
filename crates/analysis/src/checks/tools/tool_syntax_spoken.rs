//! Markup that is not meant to be heard was sent to speech.

use std::sync::LazyLock;

use earwitness_model::call::{Channel, Speaker};
use earwitness_model::pattern::built_in;
use earwitness_model::text::{count, quote};
use regex::Regex;

use super::attempts;
use crate::checks::{Basis, Check, Code, Hit, Outcome, Severity, Stage, Subject, needs};
use crate::evidence::{Evidence, Turn};
use crate::wording::words;

pub const CHECK: Check = Check {
    code: Code::ToolSyntaxSpoken,
    title: "The agent read out code or markup",
    severity: Severity::Warning,
    owner: "orchestration",
    stages: &[Stage::Model],
    meaning: "Tool-call markup, JSON, a model's reasoning or an unfilled placeholder was sent to speech. Markdown is only information.",
    evidence: "A tool-call tag, a `<think>` tag, a JSON object, a tool's name in code form, a `{{placeholder}}` or Markdown marks among the agent's words.",
    false_alarms: "The markup is removed after the text is logged and before it is synthesised.",
    fix: "Use the provider's own tool calling, and strip markup from the text on its way to speech.",
    run,
};

/// Speech tags such as `<break/>` and `[laughs]` are not tool syntax.
static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"[<\[]/?(function|tool|invoke|parameter)[a-z_]*[ =>\]:]",
        r"<\|[a-z_]+\|>",
        r#"\{\s*\\?["'][a-z0-9_ -]+\\?["']\s*:"#,
        r"\b(functions|default_api)\.[a-z]+_?[a-z]|to=functions|```(json|tool)",
        r"\b[a-z]+(_[a-z]+)+\(|\b[a-z]+\([a-z_]+\s*=",
    ];
    built_in(Regex::new(&format!("(?i-u){}", forms.join("|"))))
});

/// Bold or code marks, a heading, a bullet or a link.
static MARKDOWN: LazyLock<Regex> = LazyLock::new(|| {
    built_in(Regex::new(r"(?m)\*\*[^*\n]+\*\*|`[^`\n]+`|^#{1,6} |^ *[-*] +[^ ].*\n *[-*] |\]\(https?:"))
});
/// In angle brackets only: `[thinking]` tells some synthesisers how to sound.
static REASONING: LazyLock<Regex> =
    LazyLock::new(|| built_in(Regex::new(r"(?i-u)</?(think|thinking|thoughts?|reasoning|reflection|scratchpad)>")));
/// No synthesiser speaks faster.
const LEAST_MS_PER_WORD: i64 = 200;
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| built_in(Regex::new(r"\{\{[^{}]+\}\}")));

fn run(evidence: &Evidence) -> Outcome {
    needs::transcript_of(evidence, Speaker::Agent)?;
    let names: Vec<_> = evidence.actions.effects.keys().filter(|name| is_code(name)).collect();
    let (mut hits, mut with_markdown) = (Vec::new(), Vec::new());
    for line in evidence.conversation.said_by(Speaker::Agent) {
        let text = line.text.as_str();
        if names.iter().any(|name| text.contains(name.as_str())) || has_markup(text) {
            hits.push(hit(line, "Tool syntax was sent to speech"));
        } else if text.contains('<') && REASONING.is_match(text) && had_time_for_every_word(line) {
            hits.push(hit(line, "The model's reasoning was sent to speech"));
        } else if text.contains("{{") && PLACEHOLDER.is_match(text) {
            hits.push(hit(line, "An unfilled placeholder was sent to speech"));
        } else if text.contains(['*', '`', '#', '\n', ']']) && MARKDOWN.is_match(text) {
            with_markdown.push(line);
        }
    }
    // A model that writes Markdown writes it throughout, so one finding stands for all.
    if let Some(first) = with_markdown.first() {
        let what = format!("Markdown was sent to speech in {}", count(with_markdown.len(), "line"));
        hits.push(hit(first, &what).with_severity(Severity::Info));
    }
    if hits.is_empty() { attempts(evidence).map(|_| hits) } else { Ok(hits) }
}

/// A name such as `book` is also an ordinary word, and `book_visit` and `bookVisit` are not.
fn is_code(name: &str) -> bool {
    name.contains('_') || (name.contains(char::is_lowercase) && name.chars().skip(1).any(char::is_uppercase))
}

/// Most calls have none of these signs, and never pay for compiling the pattern.
fn has_markup(text: &str) -> bool {
    let has_signs = text.contains(['<', '[', '{', '(', '`', '=', '_']) || text.contains("functions.");
    has_signs && MARKUP.is_match(text)
}

/// Many pipelines log the reasoning and then strip it, which leaves audio too short to hold it.
fn had_time_for_every_word(line: &Turn) -> bool {
    let spoken_words = words(&REASONING.replace_all(&line.text, " ")).len() as i64;
    line.delivery.is_none() || line.span.len_ms() >= spoken_words * LEAST_MS_PER_WORD
}

fn hit(line: &Turn, what: &str) -> Hit {
    let message = format!("{what}: {}.", quote(&line.text));
    Hit::new(line.span, Channel::Agent, &[Basis::Transcript], message).about(Subject::words(&line.text))
}
