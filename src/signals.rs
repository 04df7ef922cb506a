//! What the program does on a signal. However it ends, it leaves no unpacked copy of a call behind.

use std::sync::{Mutex, PoisonError};

use earwitness_model::scratch;

type Ending = Box<dyn FnOnce() + Send>;

static ORDERLY_ENDING: Mutex<Option<Ending>> = Mutex::new(None);

/// Has the next signal call `ending`, which must bring the run to its end. A signal after that one ends it at once.
pub fn end_with(ending: impl FnOnce() + Send + 'static) {
    *ORDERLY_ENDING.lock().unwrap_or_else(PoisonError::into_inner) = Some(Box::new(ending));
}

fn end(signal: i32) {
    /// A shell reports a death by a signal as this plus the signal's number.
    const SIGNAL_EXIT: i32 = 128;
    if let Some(ending) = ORDERLY_ENDING.lock().unwrap_or_else(PoisonError::into_inner).take() {
        return ending();
    }
    crate::tui::restore_terminal();
    scratch::remove_all_and(|| {
        // Dying of the signal itself tells a shell to stop its loop. That fails for a signal that has no name.
        let _ = signal_hook::low_level::emulate_default_handler(signal);
        std::process::exit(SIGNAL_EXIT + signal)
    });
}

#[cfg(unix)]
pub fn catch() -> std::io::Result<()> {
    use signal_hook::consts::signal::{
        SIGABRT, SIGALRM, SIGHUP, SIGINT, SIGPROF, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGVTALRM, SIGXCPU, SIGXFSZ,
    };
    let ending = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGABRT, SIGALRM, SIGUSR1, SIGUSR2, SIGPROF, SIGVTALRM, SIGXCPU];
    let ignored = ignored_signals();
    let caught = ending.into_iter().filter(|signal| ignored & (1 << (signal - 1)) == 0);
    // With SIGXFSZ caught, a write beyond `ulimit -f` fails as one to a full disk does.
    let mut signals = signal_hook::iterator::Signals::new(caught.chain([SIGXFSZ]))?;
    std::thread::Builder::new().spawn(move || signals.forever().filter(|&signal| signal != SIGXFSZ).for_each(end))?;
    Ok(())
}

/// A bit for each signal that the program was started to ignore, as `nohup` has it ignore a hang-up.
#[cfg(unix)]
fn ignored_signals() -> u64 {
    use std::io::IsTerminal;
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let listed = status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    // Only Linux tells. Elsewhere, the sign of `nohup` is that it took standard error away from the terminal.
    listed.unwrap_or_else(|| u64::from(!std::io::stderr().is_terminal()) << (signal_hook::consts::SIGHUP - 1))
}

/// Windows can only set a flag on Ctrl-C, so a thread looks at it.
#[cfg(not(unix))]
pub fn catch() -> std::io::Result<()> {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicBool, Ordering};

    use signal_hook::consts::SIGINT;

    const LOOK_EVERY: std::time::Duration = std::time::Duration::from_millis(50);
    let is_raised = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register(SIGINT, is_raised.clone())?;
    std::thread::Builder::new().spawn(move || {
        loop {
            std::thread::sleep(LOOK_EVERY);
            if is_raised.swap(false, Ordering::SeqCst) {
                end(SIGINT);
            }
        }
    })?;
    Ok(())
}
