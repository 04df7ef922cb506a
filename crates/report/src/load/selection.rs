//! Which calls are wanted: first by what their logs tell, which spares decoding the others, and then by a search.

use std::collections::BTreeMap;

use earwitness_analysis::diagnosis::Diagnosis;
use earwitness_model::call::Call;
use jiff::Timestamp;

use crate::find::{Filter, Searchable};

#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    pub labels: Vec<(String, String)>,
    pub search: Filter,
}

impl Selection {
    pub fn is_narrow(&self) -> bool {
        self.since.is_some() || self.until.is_some() || !self.labels.is_empty() || !self.search.is_empty()
    }

    pub fn finds(&self, diagnosis: &Diagnosis) -> bool {
        self.search.is_empty() || self.search.takes(&Searchable::of(diagnosis))
    }

    pub fn takes(&self, call: &Call) -> bool {
        self.takes_call_with(call.started_at, &call.labels)
    }

    pub fn takes_call_with(&self, started_at: Option<Timestamp>, labels: &BTreeMap<String, String>) -> bool {
        self.since.is_none_or(|since| started_at.is_some_and(|at| at >= since))
            && self.until.is_none_or(|until| started_at.is_some_and(|at| at <= until))
            && self.labels.iter().all(|(key, value)| labels.get(key) == Some(value))
    }
}
