//! What `--by` can group calls by: their labels, and a few things that every report tells.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use earwitness_model::text::word;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::report::Report;

pub const FOLDER: &str = "folder";
pub const DAY: &str = "day";
pub const OUTCOME: &str = "outcome";
const FLOW: &str = "flow_id";
/// Shown for the calls that lack a label which others have.
pub const NO_VALUE: &str = "(none)";
/// A file with one of these stems is known by its folder.
const GENERIC_STEMS: [&str; 7] = ["events", "call", "agent", "caller", "audio", "recording", "state_audio_timeline"];

/// A call's labels, with its flow, folder, day and outcome. A label of one of those names outranks them.
pub fn labels(report: &Report) -> BTreeMap<String, String> {
    let day = started_at(report).map(|at| at.to_zoned_datetime(TimeZone::system()).date().to_string());
    let folder = report.sources.paths.first().map(|file| folder(Path::new(file), &report.session_id));
    let derived =
        [(FLOW, report.flow_id.clone()), (FOLDER, folder), (DAY, day), (OUTCOME, Some(word(&report.summary.outcome)))];
    let derived = derived.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?)));
    derived.chain(report.labels.clone()).collect()
}

pub fn started_at(report: &Report) -> Option<Timestamp> {
    report.started_at.as_deref()?.parse().ok()
}

/// The folder in which the call lay when it was judged. A folder that is the call itself is passed over.
fn folder(file: &Path, session_id: &str) -> String {
    let holder = file.parent().unwrap_or(Path::new(""));
    let is_generic = file.file_stem().is_some_and(|stem| GENERIC_STEMS.iter().any(|generic| stem == *generic));
    let is_the_call = is_generic || holder.file_name().is_some_and(|name| name == session_id);
    let folder = holder.parent().filter(|_| is_the_call).unwrap_or(holder);
    let folder: PathBuf = folder.components().filter(|part| *part != Component::CurDir).collect();
    if folder.as_os_str().is_empty() { ".".to_owned() } else { folder.display().to_string() }
}

/// Refuses a key that no call has, since grouping by it would look like an answer.
pub fn require_known<'a>(key: &str, known: impl IntoIterator<Item = &'a String>) -> Result<(), String> {
    let known: BTreeSet<&str> = known.into_iter().map(String::as_str).collect();
    if known.contains(key) {
        return Ok(());
    }
    let lack = if key == DAY { "a start time".to_owned() } else { format!("the label {key}") };
    Err(format!("no call has {lack}; --by can take {}", Vec::from_iter(known).join(", ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_calls_own_folder_is_not_its_group() {
        for file in ["runs/mon/c1/events.jsonl", "runs/mon/c1/trace.json", "./runs/./mon/c1.wav"] {
            assert_eq!(folder(Path::new(file), "c1"), "runs/mon", "{file}");
        }
        assert_eq!(folder(Path::new("c1.wav"), "c1"), ".");
    }
}
