//! The findings, a file each.

mod blame;
mod by_model;
mod check;
mod conversation;
mod dialogue;
mod log_damaged;
pub mod needs;
mod prompt;
mod recording;
pub mod reviewer;
pub mod rule_broken;
#[cfg(test)]
mod script;
mod sound;
mod subject;
mod tools;

pub use blame::whose;
use check::with_further;
pub use check::{Basis, Check, Hit, Missing, Outcome, Severity};
pub use earwitness_model::call::Stage;
pub use earwitness_model::code::Code;
pub use subject::{Identity, Subject};

/// Each group with the question that it answers, in the order of the manual.
pub const GROUPS: [(&str, &[Check]); 10] = [
    ("Was the agent heard?", prompt::ALL),
    ("Can the log be trusted?", &[log_damaged::CHECK]),
    ("Can the recording be trusted?", recording::ALL),
    ("Did the conversation work?", conversation::ALL),
    ("Did the call sound right?", sound::ALL),
    ("Was the caller looked after?", dialogue::ALL),
    ("Do the words match the tools?", tools::ALL),
    ("What did a model find?", by_model::ALL),
    ("Were your own rules kept?", &[rule_broken::CHECK]),
    ("What did a listener find?", &[reviewer::CHECK]),
];

pub fn all() -> impl Iterator<Item = &'static Check> {
    GROUPS.into_iter().flat_map(|(_, checks)| checks)
}

pub fn of(code: Code) -> &'static Check {
    // A test holds every code to having a check.
    all().find(|check| check.code == code).unwrap_or(&reviewer::CHECK)
}

#[cfg(test)]
mod tests {
    use strum::IntoEnumIterator;

    #[test]
    fn every_check_is_explained_under_its_own_code() {
        assert_eq!(super::all().count(), super::Code::iter().count());
        assert!(super::Code::iter().all(|code| super::of(code).code == code));
        for check in super::all() {
            assert!(check.title.len() <= 40, "the title of {} must fit a narrow pane", check.code);
            let texts = [check.meaning, check.evidence, check.false_alarms, check.fix];
            assert!(texts.iter().all(|text| text.ends_with(['.', '"'])) && !check.owner.is_empty(), "{}", check.code);
        }
    }
}
