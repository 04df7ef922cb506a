//! `earwitness clip`.

use std::io::Write;
use std::path::PathBuf;

use earwitness_analysis::diagnosis::Diagnosis;
use earwitness_analysis::evidence::Audio;
use earwitness_model::call::{CallMs, Channel, Span};
use earwitness_model::text::printable;
use earwitness_report::report::clip;

use super::batch::Batch;
use super::inputs::Inputs;
use super::{Exit, Outcome, Stdout, complain};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("window").required(true).multiple(true).args(["state", "from", "to", "finding"]))]
pub struct Args {
    /// This state's window; ID#2 is its second visit
    #[arg(long, value_name = "ID", conflicts_with_all = ["from", "to", "finding"])]
    state: Option<String>,
    /// The window's start on the call's clock: milliseconds (4300), seconds (4.3s) or a time (0:04.3)
    #[arg(long, value_name = "TIME", value_parser = time)]
    from: Option<CallMs>,
    /// The window's end
    #[arg(long, value_name = "TIME", value_parser = time)]
    to: Option<CallMs>,
    /// This finding's evidence, by id or code, with a Markdown note beside the WAV; `primary` is the primary failure
    #[arg(long, value_name = "FINDING", conflicts_with_all = ["from", "to"])]
    finding: Option<String>,
    /// Whose audio; both is stereo, with the caller on the left
    #[arg(long, value_enum, default_value = "both")]
    channel: Channel,
    /// The WAV file to write
    #[arg(long, value_name = "FILE.wav")]
    out: PathBuf,
    #[command(flatten)]
    inputs: Inputs,
}

fn time(text: &str) -> Result<CallMs, String> {
    let number = |text: &str| text.parse::<f64>().ok().filter(|number| *number >= 0.0);
    let ms = match (text.strip_suffix("ms"), text.strip_suffix('s')) {
        (Some(ms), _) => number(ms),
        (None, Some(seconds)) => number(seconds).map(|seconds| seconds * 1000.0),
        _ if text.contains(':') => text.split(':').try_fold(0.0, |ms, part| Some(ms * 60.0 + number(part)? * 1000.0)),
        // A bare 4.3 could be either unit.
        _ => text.parse::<u32>().ok().map(f64::from),
    };
    ms.and_then(CallMs::from_logged)
        .ok_or_else(|| "expected milliseconds (4300), seconds (4.3s) or a time (0:04.3)".to_owned())
}

pub fn run(args: &Args, out: &mut Stdout) -> Outcome {
    let mut batch = Batch::open(&args.inputs)?;
    let Some(diagnosis) = batch.only()? else { return Ok(Exit::CouldNotJudge) };
    let evidence = diagnosis.evidence();
    let mut written = vec![args.out.clone()];
    if let Some(name) = &args.finding {
        let finding = find(&diagnosis, name).map_err(|cause| args.inputs.about_paths(cause))?;
        written.push(clip::hand_off(&diagnosis, finding, args.channel, &args.out, &batch.redactor)?);
    } else {
        let row = args
            .state
            .as_deref()
            .map(|name| evidence.row_named(name))
            .transpose()
            .map_err(|cause| args.inputs.about_paths(cause))?;
        let span = row.map_or(Span::new(args.from.unwrap_or_default(), args.to.unwrap_or(evidence.end)), |row| {
            evidence.rows[row].span
        });
        clip::write(&diagnosis, span, args.channel, &args.out)?;
    }
    if args.channel != Channel::Both && evidence.audio.as_ref().is_some_and(Audio::is_mixed) {
        complain(&"the parties on this mono mix could not be told apart, so the clip holds both voices");
    }
    written.iter().try_for_each(|path| writeln!(out, "wrote {}", printable(&path.to_string_lossy())))?;
    Ok(if batch.errors.is_empty() { Exit::Passed } else { Exit::CouldNotJudge })
}

fn find(diagnosis: &Diagnosis, name: &str) -> Result<usize, String> {
    let named = diagnosis.findings.iter().position(|finding| finding.id == name || name.parse() == Ok(finding.code()));
    named.or(diagnosis.primary_failure().filter(|_| name == "primary")).ok_or_else(|| {
        let ids: Vec<_> = diagnosis.findings.iter().map(|finding| finding.id.as_str()).collect();
        match (ids.is_empty(), name) {
            (true, _) => "it has no findings".to_owned(),
            (false, "primary") => format!("it has no primary failure; its findings are {}", ids.join(", ")),
            (false, _) => format!("it has no finding {name}; it has {}", ids.join(", ")),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_must_show_its_unit() {
        assert_eq!(["64300", "64300ms", "64.3s", "1:04.3", "0:01:04.3"].map(|text| time(text).unwrap().0), [64_300; 5]);
        assert!(time("4.3").is_err() && time("-1s").is_err());
    }
}
