//! `[[mapping]]`: how to read a home-made event log as a native one.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mapping {
    /// The field that names each entry's event. Every field here may be a dotted path.
    pub event: String,
    /// The field that holds each entry's time: a date, a Unix time, or a count from the call's start.
    pub time: String,
    /// The unit of such a count, and of durations.
    #[serde(default)]
    pub time_unit: TimeUnit,
    /// What the time of a `transcript` event with no end marks. Unstated, it only puts the line in order.
    pub line_time: Option<LineTime>,
    /// By the log's name for an event: the native events that it stands for.
    pub events: BTreeMap<String, Meaning>,
    /// By native key: the log's values, and the native value for each.
    #[serde(default)]
    pub values: BTreeMap<String, BTreeMap<String, Value>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TimeUnit {
    S,
    #[default]
    Ms,
    Us,
    Ns,
}

impl TimeUnit {
    pub fn to_ms(self, count: f64) -> f64 {
        match self {
            Self::S => count * 1e3,
            Self::Ms => count,
            Self::Us => count / 1e3,
            Self::Ns => count / 1e6,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LineTime {
    Start,
    End,
}

/// A native event's keys. Text that begins with `$` names a field of the entry, and any other value stands for itself.
pub type Template = Map<String, Value>;

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "expected a native event's name, a table of its keys, or a list of such tables")]
pub enum Meaning {
    Name(String),
    One(Template),
    Several(Vec<Template>),
}

impl Meaning {
    pub fn templates(&self) -> Vec<Template> {
        match self {
            Self::Name(name) => vec![Map::from_iter([("event".to_owned(), name.as_str().into())])],
            Self::One(template) => vec![template.clone()],
            Self::Several(templates) => templates.clone(),
        }
    }
}
