//! Joins an AI phone agent's log with its recording, finds what the caller did not hear, and records that a person
//! verified it by ear.
//!
//! The stable interface is the command line and its files.

mod cli;
mod playback;
mod signals;
mod tui;

fn main() -> color_eyre::Result<std::process::ExitCode> {
    color_eyre::install()?;
    Ok(cli::run())
}
