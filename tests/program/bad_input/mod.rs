//! The binary on broken, odd and hostile input, and with nowhere to put its output.

mod content;
mod limits;
mod markup;
#[cfg(unix)]
mod system;
