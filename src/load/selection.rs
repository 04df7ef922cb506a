//! Which calls are wanted, by what only their logs can tell.

use jiff::Timestamp;

use crate::call::Call;

#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    pub labels: Vec<(String, String)>,
}

impl Selection {
    pub fn is_narrow(&self) -> bool {
        self.since.is_some() || self.until.is_some() || !self.labels.is_empty()
    }

    pub fn takes(&self, call: &Call) -> bool {
        self.since.is_none_or(|since| call.started_at.is_some_and(|at| at >= since))
            && self.until.is_none_or(|until| call.started_at.is_some_and(|at| at <= until))
            && self.labels.iter().all(|(key, value)| call.labels.get(key) == Some(value))
    }
}
