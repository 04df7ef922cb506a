//! A call, its files and the settings as plain data, and the plumbing that every other crate shares.

pub mod call;
pub mod code;
pub mod config;
pub mod digits;
pub mod error;
pub mod files;
pub mod left_out;
pub mod numbers;
pub mod output;
pub mod panics;
pub mod parallel;
pub mod pattern;
pub mod scratch;
pub mod source;
pub mod stand_in;
#[cfg(any(test, feature = "testing"))]
pub mod testing;
pub mod text;
pub mod when;
