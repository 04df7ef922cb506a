//! Takes calls from disk to their diagnoses, and writes those as reports and as figures over many calls.

pub mod diff;
pub mod find;
#[cfg(any(fuzzing, test))]
pub mod fuzz;
pub mod load;
pub mod page;
pub mod problems;
pub mod reading;
pub mod report;
pub mod secrets;
pub mod stats;
