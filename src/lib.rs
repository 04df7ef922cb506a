//! Joins an AI phone agent's log with its recording, finds what the caller did not hear, and records that a person
//! verified it by ear.
//!
//! The stable interface is the command line and its files. This library has one entry point, [`run`].

mod audio;
mod cache;
mod call;
mod checks;
mod cli;
mod code;
mod config;
mod contract;
mod diagnosis;
mod diff;
mod error;
mod evidence;
mod files;
#[cfg(any(fuzzing, test))]
pub mod fuzz;
mod import;
mod load;
mod marks;
mod numbers;
mod output;
mod page;
mod panics;
mod playback;
mod problems;
mod report;
mod rules;
mod stats;
#[cfg(test)]
mod testing;
mod text;
mod transcribe;
mod tui;
mod wording;

pub use cli::run;
