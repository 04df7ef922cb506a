//! The findings, a file each.

mod check;
pub mod tools;

pub use check::{Basis, Check, Hit, Missing, Outcome, Severity};
