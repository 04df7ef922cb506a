//! Takes the terminal and gives it back. One restore serves quitting, errors, panics, signals and Ctrl-Z.

use std::io::{self, BufWriter, Stdout};
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, Ordering};

use crossterm::event::{DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture};
use crossterm::terminal::{self, Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute};
use ratatui::backend::CrosstermBackend;

static IS_TAKEN: AtomicBool = AtomicBool::new(false);

/// Restores the terminal when dropped. Ratatui's own is never dropped: it would print a complaint to a terminal that has
/// gone, which panics, and the report of that panic aborts the program.
pub struct Terminal(pub ManuallyDrop<ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>>);

impl Terminal {
    pub fn take() -> io::Result<Self> {
        let backend = CrosstermBackend::new(BufWriter::with_capacity(1 << 16, io::stdout()));
        let terminal = Self(ManuallyDrop::new(ratatui::Terminal::new(backend)?));
        enter()?;
        Ok(terminal)
    }

    /// Stops the process as Ctrl-Z would, and takes the terminal again once it is continued. Returns its size then.
    pub fn suspend(&mut self) -> io::Result<ratatui::layout::Rect> {
        restore();
        #[cfg(unix)]
        signal_hook::low_level::emulate_default_handler(signal_hook::consts::SIGTSTP)?;
        enter()?;
        // Forgets what was on the screen, so that the next frame is drawn whole.
        self.0.swap_buffers();
        Ok(self.0.size()?.into())
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        restore();
    }
}

fn enter() -> io::Result<()> {
    IS_TAKEN.store(true, Ordering::SeqCst);
    terminal::enable_raw_mode()?;
    execute!(io::stdout(), EnterAlternateScreen, Clear(ClearType::All), EnableMouseCapture)?;
    // Without this, a paste arrives as keys. An old Windows console lacks it, and is usable all the same.
    let _ = execute!(io::stdout(), EnableBracketedPaste);
    Ok(())
}

pub fn restore() {
    if IS_TAKEN.swap(false, Ordering::SeqCst) {
        // A terminal that has gone cannot be restored, and needs no report.
        let _ = execute!(io::stdout(), DisableBracketedPaste);
        let _ = execute!(io::stdout(), DisableMouseCapture, LeaveAlternateScreen, cursor::Show);
        let _ = terminal::disable_raw_mode();
    }
}
