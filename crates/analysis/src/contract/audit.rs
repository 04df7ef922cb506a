//! Compares calls' contracts with an expected one, and with their pair's.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Serialize;

use super::{Contract, Difference};

/// One call to audit.
#[derive(Debug)]
pub struct Subject {
    pub session_id: String,
    pub pair_id: Option<String>,
    /// `None` when the log does not say which tools the agent was given.
    pub contract: Option<Contract>,
}

#[derive(Debug, Serialize)]
pub struct Audit {
    /// The call that stands for the commonest contract; `None` when a contract was given.
    pub baseline: Option<String>,
    pub tools: Vec<String>,
    pub matching: Vec<String>,
    pub mismatches: Vec<Mismatch>,
    pub pairs: Vec<Pair>,
    /// Calls whose logs declare no tools.
    pub not_checked: Vec<String>,
    /// Calls with a tool of which only the name could be compared.
    pub names_only: Vec<String>,
    /// The calls that use each schema keyword that was not compared.
    pub left_out: BTreeMap<String, Vec<String>>,
}

/// Calls that depart from the expected contract in the same way.
#[derive(Debug, Serialize)]
pub struct Mismatch {
    pub calls: Vec<String>,
    pub differences: Vec<Difference>,
}

#[derive(Debug, Serialize)]
pub struct Pair {
    pub id: String,
    pub calls: Vec<String>,
    /// How the later calls depart from the first.
    pub differences: Vec<Difference>,
}

impl Audit {
    /// Audits against `given`, else against the commonest contract. `None` when there is nothing to compare.
    pub fn new(subjects: &[Subject], given: Option<&Contract>) -> Option<Self> {
        let declared: Vec<_> =
            subjects.iter().filter_map(|subject| Some((subject, subject.contract.as_ref()?))).collect();
        if declared.len() + usize::from(given.is_some()) < 2 {
            return None;
        }
        let (baseline, expected) = match given {
            Some(given) => (None, given),
            None => commonest(&declared).map(|(subject, contract)| (Some(subject.session_id.clone()), contract))?,
        };
        let undeclared = subjects.iter().filter(|subject| subject.contract.is_none());
        let mut audit = Self {
            baseline,
            tools: expected.tools.keys().cloned().collect(),
            matching: Vec::new(),
            mismatches: Vec::new(),
            pairs: pairs(&declared),
            not_checked: undeclared.map(|subject| subject.session_id.clone()).collect(),
            names_only: Vec::new(),
            left_out: expected.left_out().into_iter().map(|keyword| (keyword.clone(), Vec::new())).collect(),
        };
        for (subject, contract) in declared {
            audit.add(&subject.session_id, contract, expected);
        }
        Some(audit)
    }

    pub fn passes(&self) -> bool {
        self.mismatches.is_empty() && self.pairs.iter().all(|pair| pair.differences.is_empty())
    }

    fn add(&mut self, id: &str, contract: &Contract, expected: &Contract) {
        let differences = contract.differences(expected);
        match self.mismatches.iter_mut().find(|mismatch| mismatch.differences == differences) {
            Some(same) => same.calls.push(id.to_owned()),
            None if differences.is_empty() => self.matching.push(id.to_owned()),
            None => self.mismatches.push(Mismatch { calls: vec![id.to_owned()], differences }),
        }
        if contract.has_bare_names() || expected.has_bare_names() {
            self.names_only.push(id.to_owned());
        }
        for keyword in contract.left_out() {
            self.left_out.entry(keyword.clone()).or_default().push(id.to_owned());
        }
    }
}

impl Contract {
    fn left_out(&self) -> BTreeSet<&String> {
        self.tools.values().flat_map(|tool| &tool.left_out).collect()
    }

    fn has_bare_names(&self) -> bool {
        self.tools.values().any(|tool| tool.name_only)
    }
}

/// The first call with the commonest contract. Bare names would match any schema, so a full contract is preferred.
fn commonest<'a>(declared: &[(&'a Subject, &'a Contract)]) -> Option<(&'a Subject, &'a Contract)> {
    let mut counts = HashMap::new();
    for (_, contract) in declared {
        *counts.entry(contract.identity()).or_insert(0_usize) += 1;
    }
    declared
        .iter()
        .copied()
        .min_by_key(|(_, contract)| (contract.has_bare_names(), Reverse(counts[&contract.identity()])))
}

fn pairs(declared: &[(&Subject, &Contract)]) -> Vec<Pair> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for &(subject, contract) in declared {
        if let Some(pair_id) = &subject.pair_id {
            groups.entry(pair_id).or_default().push((&subject.session_id, contract));
        }
    }
    let pair = |(pair_id, members): (&String, Vec<(&String, &Contract)>)| {
        let ((_, first), others) = members.split_first().filter(|(_, others)| !others.is_empty())?;
        let mut differences: Vec<_> = others.iter().flat_map(|(_, other)| other.differences(first)).collect();
        differences.dedup();
        Some(Pair { id: pair_id.clone(), calls: members.iter().map(|(id, _)| (*id).clone()).collect(), differences })
    };
    groups.into_iter().filter_map(pair).collect()
}
