//! Joins an AI phone agent's log with its recording, finds what the caller did not hear, and records that a person
//! verified it by ear.
//!
//! The stable interface is the command line and its files. This library has one entry point, [`run`].

mod cli;
#[cfg(any(fuzzing, test))]
pub mod fuzz;
mod playback;
mod signals;
mod tui;

pub use cli::run;
