//! The command line, a file for each command.

mod audit;
mod batch;
mod clip;
mod compare;
mod completions;
mod demo;
mod diff;
mod digests;
mod explain;
mod finder;
mod gate;
mod inputs;
mod inspect;
mod judge;
mod marks;
mod open;
mod problems;
mod pull;
mod replay;
mod report;
mod schema;
mod setup;
mod stats;
mod transcribe;
mod words;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use earwitness_model::error::FileError;
use earwitness_model::text::printable;

/// Find what an AI phone agent's caller did not hear, and verify it by ear.
///
/// `earwitness PATH...` opens a call, a folder of calls or a study. Try `earwitness demo`.
#[derive(Parser)]
#[command(name = "earwitness", version, arg_required_else_help = true, max_term_width = 100)]
#[command(override_usage = "earwitness [open] <PATH>... [OPTIONS]\n       earwitness <COMMAND> [OPTIONS]")]
#[command(after_help = "Exit codes: 0 done or passed, 1 failed or differed, 2 could not judge.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Open a call, a folder of calls or a study in the terminal
    Open(open::Args),
    /// Open the bundled calls, in synthetic voices
    Demo(demo::Args),
    /// Save a vendor's finished calls, each with its best recording; a second run fetches only what is new
    Pull(pull::Args),
    /// Print each call's diagnosis
    Report(report::Args),
    /// Show what each file was taken for, what it was paired with, and why
    Inspect(inspect::Args),
    /// Pass or fail calls, for CI
    Gate(gate::Args),
    /// Phone a running agent in a recorded caller's voice, and say whether that call's faults are gone
    Replay(replay::Args),
    /// Group many calls' findings into problems, worst first, with what their cases have in common
    Problems(problems::Args),
    /// Say what got better or worse between two sets of calls or saved reports
    Diff(diff::Args),
    /// Count verdicts, findings, grades and latency over many calls or saved reports
    Stats(stats::Args),
    /// Ask a language model about each call, and save the answers whose quotations hold
    Judge(judge::Args),
    /// List and export reviewers' marks, with how often each finding is confirmed
    Marks(marks::Args),
    /// Write a window of a call as WAV, or a finding's evidence for a ticket
    Clip(clip::Args),
    /// Recognise each party's speech with a local Whisper model or a server, and save it beside the recording
    Transcribe(transcribe::Args),
    /// Say what a finding means, its evidence, its false alarms and its fix
    Explain(explain::Args),
    /// Compare the tools that calls declare, with each other or with a contract
    Audit(audit::Args),
    /// List the calls that two configs, or two versions, judge differently
    Compare(compare::Args),
    /// Print the JSON Schema of the event log, the report or the marks
    Schema(schema::Args),
    /// Print shell completions or the man page
    Completions(completions::Args),
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum TextOrJson {
    #[default]
    Text,
    Json,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum TableFormat {
    #[default]
    Text,
    Json,
    Csv,
    #[value(alias = "md")]
    Markdown,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum DocumentFormat {
    #[default]
    Text,
    Json,
    #[value(alias = "md")]
    Markdown,
}

/// From best to worst, so that the worst of a run decides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    #[default]
    Passed,
    Failed,
    CouldNotJudge,
}

/// Why a command could not do its work.
#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("{0}")]
    Usage(String),
    #[error("standard output: {}", FileError::io("", .0).cause)]
    Output(#[from] io::Error),
}

type Outcome = Result<Exit, Failure>;

/// Standard output that takes a closed pipe quietly, so that `gate | head` still ends with the gate's result.
struct Stdout {
    inner: io::BufWriter<io::Stdout>,
    closed: bool,
}

impl Stdout {
    fn new() -> Self {
        Self { inner: io::BufWriter::new(io::stdout()), closed: false }
    }

    fn unless_closed(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        match if self.closed { Ok(()) } else { write(&mut self.inner) } {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => self.closed = true,
            written => written?,
        }
        Ok(())
    }
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.unless_closed(|out| out.write_all(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.unless_closed(|out| out.flush())
    }
}

fn complain(message: &dyn std::fmt::Display) {
    // With standard error closed too, there is no one left to tell.
    let _ = writeln!(io::stderr(), "earwitness: {}", printable(&message.to_string()));
}

/// `open` may be left out, and is put back here so that it needs no second set of arguments.
fn with_default_command(mut args: Vec<OsString>) -> Vec<OsString> {
    let is_command = |word: &OsString| {
        ["help", "-h", "--help", "-V", "--version"].iter().any(|own| word == own)
            || Cli::command().find_subcommand(word).is_some()
    };
    if args.get(1).is_some_and(|first| !is_command(first)) {
        args.insert(1, "open".into());
    }
    args
}

/// Runs the program with the process's arguments.
#[must_use]
pub fn run() -> ExitCode {
    earwitness_model::panics::before_report(|| {});
    if let Err(error) = crate::signals::catch() {
        complain(&format!("signals cannot be caught ({error}), so one may leave temporary files behind"));
    }
    let out = &mut Stdout::new();
    let outcome = match Cli::parse_from(with_default_command(std::env::args_os().collect())).command {
        Command::Open(args) => open::run(&args, None, out),
        Command::Demo(args) => demo::run(&args, out),
        Command::Pull(args) => pull::run(&args, out),
        Command::Report(args) => report::run(&args, out),
        Command::Inspect(args) => inspect::run(&args, out),
        Command::Gate(args) => gate::run(&args, out),
        Command::Replay(args) => replay::run(&args, out),
        Command::Problems(args) => problems::run(&args, out),
        Command::Diff(args) => diff::run(&args, out),
        Command::Stats(args) => stats::run(&args, out),
        Command::Judge(args) => judge::run(&args, out),
        Command::Marks(args) => marks::run(&args, out),
        Command::Clip(args) => clip::run(&args, out),
        Command::Transcribe(args) => transcribe::run(&args, out),
        Command::Explain(args) => explain::run(&args, out),
        Command::Audit(args) => audit::run(&args, out),
        Command::Compare(args) => compare::run(&args, out),
        Command::Schema(args) => schema::run(&args, out),
        Command::Completions(args) => completions::run(&args, out),
    };
    let flushed = out.flush();
    let exit = outcome.and_then(|exit| Ok(flushed.map(|()| exit)?)).unwrap_or_else(|failure| {
        complain(&failure);
        Exit::CouldNotJudge
    });
    // A thread that is still at work may hold an unpacked copy, which would then never be dropped.
    earwitness_model::scratch::remove_all_and(|| ExitCode::from(exit as u8))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_flag_is_well_formed_and_explained() {
        Cli::command().debug_assert();
        for command in Cli::command().get_subcommands() {
            assert!(command.get_arguments().all(|arg| arg.get_help().is_some()), "{}", command.get_name());
        }
    }
}
