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
        let mut lines: Vec<(Vec<(&str, usize)>, &str)> = Vec::new();
        for (omission, &calls) in &self.omissions {
            match lines.iter_mut().find(|(_, remedy)| *remedy == omission.remedy) {
                Some((whats, _)) => whats.push((&omission.what, calls)),
                None => lines.push((vec![(&omission.what, calls)], &omission.remedy)),
            }
        }
        lines.iter().map(|(whats, remedy)| format!("{}. {remedy}", capitalised(&self.counted(whats)))).collect()
    }

    /// Each has its count unless all are of every call, since one count would seem to be of them all.
    fn counted(&self, whats: &[(&str, usize)]) -> String {
        let is_every_call = whats.iter().all(|&(_, calls)| calls == self.calls);
        let with_count = |&(what, calls): &(&str, usize)| {
            if is_every_call { what.to_owned() } else { format!("{what} ({})", count(calls, "call")) }
        };
        listed(&whats.iter().map(with_count).collect::<Vec<_>>(), "and")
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
                "False interruptions (1 call) and who hung up (2 calls). The log lacks the events for that, which the Python recorder writes."
            ]
        );
    }
}
