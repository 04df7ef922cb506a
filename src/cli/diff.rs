//! `earwitness diff`.

use std::io::Write;
use std::path::Path;

use earwitness_model::text::count;
use earwitness_model::when;
use earwitness_report::diff::{Diff, Sides, write};
use earwitness_report::stats::digest::CallDigest;
use earwitness_report::stats::grouping;
use jiff::Timestamp;

use super::digests::Ended;
use super::inputs::{Inputs, moment};
use super::setup::Setup;
use super::{DocumentFormat, Exit, Failure, Outcome, Stdout, complain, digests};

const USAGE: &str = "earwitness diff <BEFORE> <AFTER> [OPTIONS]
       earwitness diff <PATH>... --split-at <WHEN> [OPTIONS]
       earwitness diff <PATH>... --by <LABEL[=BEFORE,AFTER]> [OPTIONS]";
const LISTED_VALUES: usize = 10;

#[derive(clap::Args)]
#[command(override_usage = USAGE)]
pub struct Args {
    /// Compare the calls that started before this local time (yesterday, monday 14:00, 2h) with those from then on
    #[arg(long, value_name = "WHEN", value_parser = |text: &str| moment(text, false))]
    split_at: Option<Timestamp>,
    /// Compare two values of a label, or of folder or day: build=41,42. With only two values, its name is enough
    #[arg(long, value_name = "LABEL[=BEFORE,AFTER]", conflicts_with = "split_at")]
    by: Option<String>,
    /// Do not fail when the later calls lack evidence that the earlier ones had
    #[arg(long)]
    allow_unavailable: bool,
    /// How to print it
    #[arg(long, value_enum, default_value_t)]
    format: DocumentFormat,
    #[command(flatten)]
    inputs: Inputs,
}

/// The calls of one side, and how they were chosen.
struct Side {
    name: String,
    calls: Vec<CallDigest>,
}

pub fn run(args: &Args, out: &mut Stdout) -> Outcome {
    let (sides, Ended { exit, unread_files }) = read_sides(args)?;
    let Some(sides) = sides else { return Ok(exit) };
    let mut diff = Diff::of(sides.each().map(|side| side.name.clone()), sides.each().map(|side| &side.calls[..]));
    if unread_files > 0 {
        diff = diff.with_unread_calls();
    }
    match args.format {
        DocumentFormat::Text => write::text(out, &diff)?,
        DocumentFormat::Markdown => write::markdown(out, &diff)?,
        DocumentFormat::Json => earwitness_model::output::write_json(out, &diff)?,
    }
    if diff.verdict.is_worse() {
        return Ok(exit.max(Exit::Failed));
    }
    match diff.what_is_lacking().filter(|_| exit == Exit::Passed && !args.allow_unavailable) {
        Some(lack) => {
            out.flush()?;
            Err(args.inputs.about_paths(format!("{lack} (--allow-unavailable accepts this)")).into())
        }
        None => Ok(exit),
    }
}

/// `None` when a path gave no call, which has been reported.
fn read_sides(args: &Args) -> Result<(Option<Sides<Side>>, Ended), Failure> {
    let split = |divide: &dyn Fn(Vec<CallDigest>) -> Result<Sides<Side>, String>| {
        let (calls, ended) = digests::read(Setup::of(&args.inputs)?, &args.inputs)?;
        let sides = (!calls.is_empty()).then(|| divide(calls)).transpose();
        Ok((sides.map_err(|cause| args.inputs.about_paths(cause))?, ended))
    };
    match (args.split_at, &args.by, &args.inputs.paths[..]) {
        (Some(moment), ..) => split(&|calls| by_time(calls, moment)),
        (_, Some(label), _) => split(&|calls| by_label(calls, label)),
        (_, _, [before, after]) => {
            let ((before, first), (after, ended)) = (of_path(before, args)?, of_path(after, args)?);
            Ok((before.zip(after).map(|(before, after)| Sides { before, after }), ended.and(first)))
        }
        _ => Err(Failure::Usage("diff needs two paths, BEFORE and AFTER, or else --split-at or --by".into())),
    }
}

fn of_path(path: &Path, args: &Args) -> Result<(Option<Side>, Ended), Failure> {
    let inputs = Inputs { paths: vec![path.to_owned()], ..args.inputs.clone() };
    let setup = Setup::of(&inputs)?;
    let name = setup.redactor.exported_name(&path.display().to_string());
    let (calls, ended) = digests::read(setup, &inputs)?;
    Ok(((!calls.is_empty()).then_some(Side { name, calls }), ended))
}

fn by_time(mut calls: Vec<CallDigest>, moment: Timestamp) -> Result<Sides<Side>, String> {
    let untimed = calls.extract_if(.., |call| call.started_at.is_none()).count();
    if calls.is_empty() {
        return Err("no call has a start time, which --split-at needs".into());
    }
    let (before, after): (Vec<_>, Vec<_>) = calls.into_iter().partition(|call| call.started_at < Some(moment));
    let moment = when::local(moment);
    if before.is_empty() || after.is_empty() {
        return Err(format!("no call started {} {moment}", if before.is_empty() { "before" } else { "at or after" }));
    }
    say_left_out(untimed, "no start time");
    Ok(Sides {
        before: Side { name: format!("until {moment}"), calls: before },
        after: Side { name: format!("from {moment}"), calls: after },
    })
}

fn by_label(mut calls: Vec<CallDigest>, flag: &str) -> Result<Sides<Side>, String> {
    let (key, named) = flag.split_once('=').map_or((flag, None), |(key, values)| (key, Some(values)));
    grouping::require_known(key, calls.iter().flat_map(|call| call.labels.keys()))?;
    let values = values_in_order(&calls, key);
    let listed = values[..values.len().min(LISTED_VALUES)].join(", ");
    let chosen = match (named.map(|named| named.split_once(',')), &values[..]) {
        (Some(Some((before, after))), _) if before != after => Sides { before, after },
        (None, [before, after]) => Sides { before, after }.map(String::as_str),
        _ => return Err(format!("name two values of {key}, as in --by {key}=BEFORE,AFTER; the calls have {listed}")),
    };
    let Sides { before, after } = chosen.map(|value| {
        let own: Vec<_> = calls.extract_if(.., |call| call.labels.get(key).is_some_and(|own| own == value)).collect();
        if own.is_empty() {
            return Err(format!("no call has {key}={value}; the calls have {listed}"));
        }
        Ok(Side { name: format!("{key}={value}"), calls: own })
    });
    let sides = Sides { before: before?, after: after? };
    say_left_out(calls.iter().filter(|call| !call.labels.contains_key(key)).count(), &format!("no {key}"));
    Ok(sides)
}

/// By their first calls' start, and else as a person would sort them: `v9` before `v10`.
fn values_in_order(calls: &[CallDigest], key: &str) -> Vec<String> {
    let are_all_timed = calls.iter().all(|call| call.started_at.is_some() || !call.labels.contains_key(key));
    let labelled =
        calls.iter().filter_map(|call| Some((call.started_at.filter(|_| are_all_timed), call.labels.get(key)?)));
    let mut values: Vec<_> = labelled.collect();
    values.sort_by_cached_key(|&(started_at, value)| (started_at, with_padded_numbers(value), value));
    let mut seen = std::collections::BTreeSet::new();
    values.into_iter().filter(|(_, value)| seen.insert(*value)).map(|(_, value)| value.clone()).collect()
}

fn with_padded_numbers(text: &str) -> String {
    let characters: Vec<char> = text.chars().collect();
    let runs = characters.chunk_by(|one, next| one.is_ascii_digit() && next.is_ascii_digit());
    let padded = |run: &[char]| match String::from_iter(run) {
        digits if run[0].is_ascii_digit() => format!("{digits:0>20}"),
        other => other,
    };
    runs.map(padded).collect()
}

fn say_left_out(calls: usize, lack: &str) {
    if calls > 0 {
        complain(&format!("left out {} with {lack}", count(calls, "call")));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn builds_with_no_times_are_ordered_by_their_numbers() {
        let calls = ["v10", "v9", "v10"]
            .map(|build| CallDigest { labels: [("build".into(), build.into())].into(), ..CallDigest::default() });
        assert_eq!(values_in_order(&calls, "build"), ["v9", "v10"]);
    }
}
