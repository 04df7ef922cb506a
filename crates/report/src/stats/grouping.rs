//! What `--by` can group calls by: their labels, and a few things that every report tells.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use earwitness_model::text::word;
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::report::Report;

pub const FOLDER: &str = "folder";
pub const DAY: &str = "day";
pub const WEEK: &str = "week";
pub const OUTCOME: &str = "outcome";
const FLOW: &str = "flow_id";
/// Shown for the calls that lack a label which others have.
pub const NO_VALUE: &str = "(none)";
/// A file with one of these stems is known by its folder.
const GENERIC_STEMS: [&str; 7] = ["events", "call", "agent", "caller", "audio", "recording", "state_audio_timeline"];

/// A call's labels, with its flow, folder, day, week and outcome. A label of one of those names outranks them.
pub fn labels(report: &Report) -> BTreeMap<String, String> {
    let day = started_at(report).map(local_day);
    let folder = report.sources.paths.first().map(|file| folder(Path::new(file), &report.session_id));
    let derived = [
        (FLOW, report.flow_id.clone()),
        (FOLDER, folder),
        (DAY, day.map(|day| day.to_string())),
        (WEEK, day.map(|day| monday_of(day).to_string())),
        (OUTCOME, Some(word(&report.summary.outcome))),
    ];
    let derived = derived.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?)));
    derived.chain(report.labels.clone()).collect()
}

pub fn local_day(at: Timestamp) -> Date {
    at.to_zoned_datetime(TimeZone::system()).date()
}

/// A week goes by its Monday's date, which sorts, and which people know better than its number.
fn monday_of(day: Date) -> Date {
    day.saturating_sub(jiff::Span::new().days(day.weekday().to_monday_zero_offset()))
}

/// The heading over the groups of `key`.
pub fn heading(key: &str) -> &str {
    if key == WEEK { "week of" } else { key }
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
    let lack = if [DAY, WEEK].contains(&key) { "a start time".to_owned() } else { format!("the label {key}") };
    Err(format!("no call has {lack}; --by can take {}", Vec::from_iter(known).join(", ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_week_runs_from_monday_to_sunday_across_a_new_year() {
        let monday = |day: &str| monday_of(day.parse().unwrap()).to_string();
        assert_eq!(["2026-12-28", "2027-01-03", "2027-01-04"].map(monday), ["2026-12-28", "2026-12-28", "2027-01-04"]);
    }

    #[test]
    fn a_calls_own_folder_is_not_its_group() {
        for file in ["runs/mon/c1/events.jsonl", "runs/mon/c1/trace.json", "./runs/./mon/c1.wav"] {
            assert_eq!(folder(Path::new(file), "c1"), "runs/mon", "{file}");
        }
        assert_eq!(folder(Path::new("c1.wav"), "c1"), ".");
    }
}
