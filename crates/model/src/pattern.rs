//! Regular expressions that are part of the program.

/// The pattern, which must have compiled. To go on without one would switch its feature off in silence, masking
/// included. Clippy checks each literal pattern, and the tests compile those that are put together from parts.
#[track_caller]
pub fn built_in<T, E: std::fmt::Display>(compiled: Result<T, E>) -> T {
    compiled.unwrap_or_else(|error| panic!("a built-in pattern does not compile: {error}"))
}

#[cfg(test)]
mod tests {
    #[test]
    #[should_panic(expected = "unclosed group")]
    fn a_bad_pattern_stops_the_work() {
        super::built_in::<(), _>(Err("unclosed group"));
    }
}
