//! Finds calls on disk and reads them.

pub mod formats;
