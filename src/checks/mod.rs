//! The findings, a file each.

mod check;
mod conversation;
mod needs;
mod prompt;
mod recording;
pub mod reviewer;
mod tools;

pub use check::{Basis, Check, Hit, Missing, Outcome, Severity};
pub use prompt::{FAILS_GATE, is_consequence};

/// Each group with the question that it answers, in the order of the manual.
pub const GROUPS: [(&str, &[Check]); 5] = [
    ("Was the prompt heard?", prompt::ALL),
    ("Can the recording be trusted?", recording::ALL),
    ("Did the conversation work?", conversation::ALL),
    ("Do the words match the tools?", tools::ALL),
    ("What did a listener find?", &[reviewer::CHECK]),
];

pub fn all() -> impl Iterator<Item = &'static Check> {
    GROUPS.into_iter().flat_map(|(_, checks)| checks)
}

/// The error lists no codes: there are too many, and `explain` does that.
pub fn find(code: &str) -> Result<&'static Check, String> {
    let wanted = code.trim().replace('-', "_");
    all()
        .find(|check| check.code.eq_ignore_ascii_case(&wanted))
        .ok_or_else(|| format!("no finding is called {code}; `earwitness explain` lists them"))
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    #[test]
    fn every_check_is_explained_under_its_own_code() {
        assert_eq!(super::all().map(|check| check.code).collect::<HashSet<_>>().len(), super::all().count());
        for check in super::all() {
            let texts = [check.meaning, check.evidence, check.false_alarms, check.fix];
            assert!(texts.iter().all(|text| text.ends_with(['.', '"'])) && !check.owner.is_empty(), "{}", check.code);
        }
    }
}
