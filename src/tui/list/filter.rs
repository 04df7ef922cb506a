//! The list's filter: every term must hold.

use super::ListedCall;
use crate::text::word;

pub const HELP: &str = "words, \"a phrase\", code:dead_air, verdict:broken, label:k=v, review:pending";

/// In lower case; quotes keep a phrase together.
pub fn terms(filter: &str) -> Vec<String> {
    let filter = filter.to_lowercase();
    let parts = filter.split('"').enumerate();
    let terms =
        parts.flat_map(|(index, part)| if index % 2 == 1 { vec![part] } else { part.split_whitespace().collect() });
    terms.filter(|term| !term.is_empty()).map(|term| term.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

pub fn matches(call: &ListedCall, term: &str) -> bool {
    let in_name = || call.name.to_lowercase().contains(term);
    let Some(Ok(summary)) = &call.summary else { return in_name() };
    let in_codes = |wanted: &str| summary.codes.iter().any(|code| code.to_lowercase().contains(wanted));
    let in_labels = |wanted: &str| summary.labels.iter().any(|label| label.to_lowercase().contains(wanted));
    match term.split_once(':') {
        Some(("code", wanted)) => in_codes(wanted),
        Some(("verdict", wanted)) => word(&summary.verdict).starts_with(wanted),
        Some(("label", wanted)) => in_labels(wanted),
        Some(("review", wanted)) => word(&summary.verification).starts_with(wanted),
        _ => {
            in_name()
                || in_codes(term)
                || in_labels(term)
                || word(&summary.verdict) == term
                || summary.text.contains(term)
        }
    }
}
