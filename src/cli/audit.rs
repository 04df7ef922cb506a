//! `earwitness audit`.

use std::io::Write;
use std::path::{Path, PathBuf};

use earwitness_analysis::contract::{Audit, Contract, Difference, Subject};
use earwitness_analysis::diagnosis::Diagnosis;
use earwitness_import::document::Document;
use earwitness_import::formats::declarations;
use earwitness_model::error::{FileError, Result};
use earwitness_model::text::{count, printable};
use earwitness_report::report::Redactor;
use serde_json::Value;

use super::batch::Batch;
use super::inputs::Inputs;
use super::{Exit, Outcome, Stdout, TextOrJson};

/// Text output names this many calls of a group; JSON names them all.
const CALLS_NAMED: usize = 6;

#[derive(clap::Args)]
pub struct Args {
    /// The tools that every call should declare, as a JSON list [default: the commonest set among the calls]
    #[arg(long, value_name = "FILE")]
    contract: Option<PathBuf>,
    /// How to print it
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
    #[command(flatten)]
    inputs: Inputs,
}

pub fn run(args: &Args, out: &mut Stdout) -> Outcome {
    let given = args.contract.as_deref().map(read_contract).transpose()?;
    let mut batch = Batch::open(&args.inputs)?;
    // Declarations are in the log, so no audio is decoded.
    batch.sources.iter_mut().for_each(|source| source.media = None);
    let mut subjects = Vec::new();
    let subject = |diagnosis: &Diagnosis, redactor: &Redactor| {
        let call = &diagnosis.evidence().call;
        Ok(Subject {
            session_id: redactor.exported_name(diagnosis.session_id()),
            pair_id: call.labels.get("pair_id").cloned(),
            contract: call.declared_tools.as_deref().map(Contract::new),
        })
    };
    let exit = batch.each(subject, |subject| {
        subjects.push(subject);
        Ok(())
    })?;
    if subjects.is_empty() {
        return Ok(exit);
    }
    let mut audit = Audit::new(&subjects, given.as_ref()).ok_or_else(|| {
        args.inputs.about_paths("there is nothing to compare; name two calls that declare tools, or one and --contract")
    })?;
    redact(&mut audit, &batch.redactor);
    match args.format {
        TextOrJson::Text => {
            lines(&audit, args.contract.as_deref()).iter().try_for_each(|line| writeln!(out, "{}", printable(line)))?;
        }
        TextOrJson::Json => earwitness_model::output::write_json(out, &audit)?,
    }
    Ok(exit.max(if audit.passes() { Exit::Passed } else { Exit::Failed }))
}

fn read_contract(path: &Path) -> Result<Contract> {
    let document = Document::read(path)?;
    // A tool lost to a damaged line would show as a mismatch in every call.
    if let Some(damaged) = document.left_out.first() {
        return Err(FileError::new(
            path,
            format!("{}: {}. A contract must be whole; mend it", damaged.part, damaged.cause),
        ));
    }
    let mut tools: Vec<_> =
        document.values.iter().flat_map(|value| declarations(value.get("tools").unwrap_or(value))).collect();
    if tools.is_empty() {
        return Err(FileError::new(path, "it declares no tool; give a JSON list of {name, description, parameters}"));
    }
    // The calls' declarations have been through this, and would otherwise differ.
    tools.iter_mut().for_each(earwitness_report::secrets::hide_in_declaration);
    Ok(Contract::new(&tools))
}

fn redact(audit: &mut Audit, redactor: &Redactor) {
    let mask = |text: &mut String| *text = redactor.exported(text);
    audit.tools.iter_mut().chain(audit.pairs.iter_mut().map(|pair| &mut pair.id)).for_each(mask);
    let of_calls = audit.mismatches.iter_mut().flat_map(|mismatch| &mut mismatch.differences);
    for difference in of_calls.chain(audit.pairs.iter_mut().flat_map(|pair| &mut pair.differences)) {
        [&mut difference.tool, &mut difference.field].into_iter().for_each(mask);
        difference.expected.iter_mut().chain(&mut difference.found).for_each(|value| redactor.export_data(value));
    }
    let left_out = std::mem::take(&mut audit.left_out).into_iter();
    audit.left_out = left_out.map(|(keyword, calls)| (redactor.exported(&keyword), calls)).collect();
}

fn lines(audit: &Audit, contract: Option<&Path>) -> Vec<String> {
    let source = match contract {
        Some(path) => path.display().to_string(),
        None => format!("the commonest set, as in {}", audit.baseline.as_deref().unwrap_or_default()),
    };
    let mut lines = vec![
        format!("Contract: {source}"),
        format!("  {}: {}", count(audit.tools.len(), "tool"), audit.tools.join(", ")),
    ];
    for mismatch in &audit.mismatches {
        lines.push(format!("MISMATCH {}", named(&mismatch.calls)));
        lines.extend(mismatch.differences.iter().map(|difference| described(difference, ["expected", "found"])));
    }
    let unequal: Vec<_> = audit.pairs.iter().filter(|pair| !pair.differences.is_empty()).collect();
    for pair in &unequal {
        lines.push(format!("MISMATCH in pair {}: {}", pair.id, named(&pair.calls)));
        lines.extend(pair.differences.iter().map(|difference| described(difference, ["first", "then"])));
    }
    if !audit.left_out.is_empty() {
        lines.push("Left out of the comparison, so a match is not identical validation:".into());
        let users = |calls: &[String]| if calls.is_empty() { "the contract".to_owned() } else { named(calls) };
        lines.extend(audit.left_out.iter().map(|(keyword, calls)| format!("  {keyword}: in {}", users(calls))));
    }
    for (calls, what) in [
        (&audit.names_only, "Some tools compared by name only"),
        (&audit.not_checked, "Not checked, no declared tools"),
    ] {
        lines.extend((!calls.is_empty()).then(|| format!("{what}: {}", named(calls))));
    }
    let checked = audit.matching.len() + audit.mismatches.iter().map(|mismatch| mismatch.calls.len()).sum::<usize>();
    lines.push(format!("{} of {} match the contract", audit.matching.len(), count(checked, "call")));
    if !audit.pairs.is_empty() {
        lines.push(format!(
            "{} of {} share a contract",
            audit.pairs.len() - unequal.len(),
            count(audit.pairs.len(), "pair")
        ));
    }
    lines
}

fn described(difference: &Difference, [one, other]: [&str; 2]) -> String {
    let shown = |value: &Option<Value>| value.as_ref().map_or_else(|| "absent".to_owned(), Value::to_string);
    let Difference { tool, field, expected, found } = difference;
    format!("  {tool}, {field}: {one} {}, {other} {}", shown(expected), shown(found))
}

fn named(calls: &[String]) -> String {
    match calls.split_at_checked(CALLS_NAMED) {
        Some((first, rest)) if !rest.is_empty() => format!("{} and {} more", first.join(", "), rest.len()),
        _ => calls.join(", "),
    }
}
