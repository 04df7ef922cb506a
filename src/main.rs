//! Joins an AI phone agent's log with its recording, finds what the caller did not hear, and records that a person
//! verified it by ear.
//!
//! The stable interface is the command line and its files.

mod cli;
mod playback;
mod signals;
mod tui;

/// Judging a call makes many small allocations, and glibc's allocator takes a tenth of a second look at a folder.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> color_eyre::Result<std::process::ExitCode> {
    color_eyre::install()?;
    Ok(cli::run())
}
