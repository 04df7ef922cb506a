//! Keeps a panic in one file's reader from ending a whole run.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use crate::error::{FileError, Result};

thread_local! {
    static CONTAINING: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work` on an untrusted file. Third-party decoders can panic on damage that they did not foresee.
pub fn contained<T>(path: &Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let outer = CONTAINING.replace(true);
    let outcome = catch_unwind(AssertUnwindSafe(work));
    CONTAINING.set(outer);
    outcome.unwrap_or_else(|payload| {
        let detail = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        let cause = format!(
            "reading it hit an internal fault ({}); export it again, or report this",
            detail.unwrap_or("no detail")
        );
        Err(FileError::new(path, cause))
    })
}

/// Runs `prepare` before the current panic hook, and silences both for contained panics.
pub fn before_report(prepare: fn()) {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |info| {
        if !CONTAINING.get() {
            prepare();
            report(info);
        }
    }));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error_that_names_the_file() {
        let error = contained::<()>(Path::new("call.mp3"), || panic!("bad table")).unwrap_err();
        assert!(error.to_string().starts_with("call.mp3: reading it hit an internal fault (bad table)"));
    }
}
