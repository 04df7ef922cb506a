//! Feeds the reader that `FUZZ_TARGET` names. `crates/report/src/fuzz.rs` has the targets.

#![no_main]

use std::path::Path;
use std::sync::{LazyLock, Mutex};
use std::{env, fs, io, process};

use earwitness_report::fuzz::Fuzzer;

static FUZZER: LazyLock<Mutex<Fuzzer>> = LazyLock::new(|| Mutex::new(or_exit(start())));

/// The current folder is the target's own, and its `corpus` gets the seeds.
fn start() -> io::Result<Fuzzer> {
    let fuzzer = Fuzzer::new(&env::var("FUZZ_TARGET").unwrap_or_default(), Path::new("scratch"))?;
    for (number, seed) in fuzzer.seeds().iter().enumerate() {
        fs::copy(seed, format!("corpus/seed-{number}"))?;
    }
    Ok(fuzzer)
}

fn or_exit<T>(result: io::Result<T>) -> T {
    result.unwrap_or_else(|error| {
        eprintln!("{error}");
        process::exit(2)
    })
}

libfuzzer_sys::fuzz_target!(init: { LazyLock::force(&FUZZER); }, |input: &[u8]| {
    if let Ok(mut fuzzer) = FUZZER.lock() {
        or_exit(fuzzer.run(input));
    }
});
