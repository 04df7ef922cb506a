//! What a gate could not check, over all its calls. A pass means no more than this leaves.

use std::collections::BTreeMap;

use earwitness_analysis::diagnosis::gate::GateResult;
use earwitness_model::code::FindingName;
use earwitness_model::text::count;

#[derive(Default)]
pub struct Unchecked {
    calls: usize,
    /// The calls with each kind of missing evidence that the flags accepted.
    accepted: BTreeMap<String, usize>,
    /// The calls in which each check lacked each kind of evidence.
    lacking: BTreeMap<(String, FindingName), usize>,
}

impl Unchecked {
    pub fn add(&mut self, result: &GateResult) {
        self.calls += 1;
        let kinds: std::collections::BTreeSet<_> = result.accepted.iter().collect();
        for kind in kinds {
            *self.accepted.entry(kind.clone()).or_default() += 1;
        }
        for entry in &result.not_checked {
            *self.lacking.entry((entry.missing.clone(), entry.name())).or_default() += 1;
        }
    }

    /// One line for each kind of missing evidence, the most common first.
    pub fn lines(&self) -> Vec<String> {
        let share = |calls: usize| format!("{calls} of {}", count(self.calls, "call"));
        let mut codes: BTreeMap<_, Vec<String>> = BTreeMap::new();
        for ((missing, code), &calls) in &self.lacking {
            codes.entry((std::cmp::Reverse(calls), missing)).or_default().push(code.to_string());
        }
        let accepted = self.accepted.iter().map(|(kind, &calls)| format!("accepted in {}: {kind}", share(calls)));
        let lacking = codes.iter().map(|((calls, missing), codes)| {
            format!("not checked in {}: {} (needs {missing})", share(calls.0), codes.join(", "))
        });
        accepted.chain(lacking).collect()
    }
}
