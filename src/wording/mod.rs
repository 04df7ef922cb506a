//! What words mean, from phrase lists.

#[derive(Debug)]
pub struct Phrases {}
