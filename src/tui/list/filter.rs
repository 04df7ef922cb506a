//! The list's filter: every term must hold.

use earwitness_analysis::checks;
use earwitness_model::text::word;

use super::{CallSummary, ListedCall};

pub const HELP: &str =
    "words, \"a phrase\", outcome:not_done, code:dead_air, verdict:broken, label:k=v, review:pending";

/// In lower case; quotes keep a phrase together.
pub fn terms(filter: &str) -> Vec<String> {
    let mut terms = Vec::new();
    for (index, part) in filter.to_lowercase().split('"').enumerate() {
        let words: Vec<String> = part.split_whitespace().map(str::to_owned).collect();
        let is_quoted = index % 2 == 1;
        if is_quoted && !words.is_empty() { terms.push(words.join(" ")) } else { terms.extend(words) }
    }
    terms
}

pub fn matches(call: &ListedCall, term: &str) -> bool {
    let Some(Ok(summary)) = &call.summary else { return call.known_as.contains(term) };
    match term.split_once(':') {
        Some(("code", wanted)) => has_code(summary, wanted),
        Some(("outcome", wanted)) => word(&summary.outcome).starts_with(wanted),
        Some(("verdict", wanted)) => word(&summary.verdict).starts_with(wanted),
        Some(("label", wanted)) => has_label(summary, wanted),
        Some(("review", wanted)) => word(&summary.verification).starts_with(wanted),
        _ => call.known_as.contains(term) || has_words(summary, term),
    }
}

fn holds(text: &str, term: &str) -> bool {
    text.to_lowercase().contains(term)
}

fn has_code(summary: &CallSummary, term: &str) -> bool {
    summary.codes.iter().any(|code| holds(code.name(), term))
}

fn has_label(summary: &CallSummary, term: &str) -> bool {
    summary.labels.iter().any(|label| holds(label, term))
}

fn has_words(summary: &CallSummary, term: &str) -> bool {
    has_code(summary, term)
        || has_label(summary, term)
        || summary.codes.iter().any(|code| holds(checks::of(*code).title, term))
        || summary.ending.as_ref().is_some_and(|ending| holds(ending, term))
        || word(&summary.verdict) == term
        || summary.text.contains(term)
}

#[cfg(test)]
mod tests {
    #[test]
    fn quotes_keep_a_phrase_together() {
        assert_eq!(super::terms("Refund \"next\n Tuesday\" \"\" code:x"), ["refund", "next tuesday", "code:x"]);
    }
}
