//! What could not be checked in some calls, in sentences. A pass means no more than this leaves.

use std::collections::BTreeMap;

use earwitness_analysis::diagnosis::{NotChecked, Omission};
use earwitness_model::text::{capitalised, count, listed};
use serde::{Serialize, Serializer};

#[derive(Clone, Debug, Default)]
pub struct Unchecked {
    calls: usize,
    /// How many calls have each, the widest omission first.
    omissions: BTreeMap<Omission, usize>,
}

impl Unchecked {
    pub fn of_call(not_checked: &[NotChecked]) -> Self {
        let mut unchecked = Self::default();
        unchecked.add(&Omission::all(not_checked));
        unchecked
    }

    /// Counts one call.
    pub fn add(&mut self, omissions: &[Omission]) {
        self.calls += 1;
        for omission in omissions {
            *self.omissions.entry(omission.clone()).or_default() += 1;
        }
    }

    /// Only what was not checked, for where there is room for one line.
    pub fn whats(&self) -> Vec<&str> {
        let mut whats: Vec<&str> = self.omissions.keys().map(|omission| omission.what.as_str()).collect();
        whats.dedup();
        whats
    }

    /// To stand under "Not checked", the widest first. Things that one step would mend share a line.
    pub fn sentences(&self) -> Vec<String> {
        let mut lines: Vec<(Vec<String>, &str)> = Vec::new();
        for (omission, calls) in &self.omissions {
            let what = if *calls < self.calls {
                format!("{} ({calls} of {})", omission.what, count(self.calls, "call"))
            } else {
                omission.what.clone()
            };
            match lines.iter_mut().find(|(_, remedy)| *remedy == omission.remedy) {
                Some((whats, _)) => whats.push(what),
                None => lines.push((vec![what], &omission.remedy)),
            }
        }
        lines.into_iter().map(|(whats, remedy)| format!("{}. {remedy}", capitalised(&listed(&whats, "and")))).collect()
    }
}

impl Serialize for Unchecked {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.sentences().serialize(serializer)
    }
}

#[cfg(test)]
mod tests {
    use earwitness_analysis::checks::{Code, needs};

    use super::*;

    #[test]
    fn a_sentence_says_what_is_missing_in_how_many_calls_and_how_to_get_it() {
        let mut unchecked = Unchecked::default();
        let thin_log = [
            NotChecked::new(Code::FalseBargeIn, needs::BARGE_INS),
            NotChecked::new(Code::HungUpOnCaller, needs::ENDING),
        ];
        unchecked.add(&Omission::all(&thin_log));
        unchecked.add(&Omission::all(&thin_log[1..]));
        assert_eq!(
            unchecked.sentences(),
            [
                "False interruptions (1 of 2 calls) and who hung up. The log lacks the events for that, which the Python recorder writes."
            ]
        );
    }
}
