//! Do the words match the tools?

pub const ALL: &[super::Check] = &[];
