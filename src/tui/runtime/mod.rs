//! The event loop. Input, signals and workers feed one channel; it is drained, and then one frame is drawn.

mod terminal;
mod workers;

use std::collections::VecDeque;
use std::io;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use crossterm::event::{self, Event, KeyEventKind, MouseEventKind};
use ratatui::layout::Rect;
use terminal::Screen;
pub use workers::Services;
use workers::Workers;

use super::app::{App, Effect, Msg, Settings};
use super::draw::draw;
use crate::error::FileError;

/// News from workers is drawn no more often than this, so that analysis keeps the cores. Keys are drawn at once.
const FRAME: Duration = Duration::from_millis(30);

#[expect(clippy::large_enum_variant, reason = "the small one is sent once")]
enum Wake {
    Msg(Msg),
    /// A signal to end, or a terminal that has gone.
    End,
}

/// Returns the files that could not be read.
pub fn run(settings: Settings, services: Services) -> io::Result<Vec<FileError>> {
    let (sender, inbox) = mpsc::channel();
    #[cfg(unix)]
    forward_signals(sender.clone())?;
    let workers = Workers::start(services, settings.clone(), sender.clone());
    crate::panics::before_report(terminal::restore);
    let mut screen = Screen::take()?;
    std::thread::spawn(move || forward_input(&sender));
    let mut app = App::new(settings, screen.0.size()?.into());
    let fatal = event_loop(&mut app, &mut screen, &inbox, &workers)?;
    Ok(fatal.map_or_else(|| app.list.errors().cloned().collect(), |error| vec![error]))
}

fn event_loop(
    app: &mut App,
    screen: &mut Screen,
    inbox: &Receiver<Wake>,
    workers: &Workers,
) -> io::Result<Option<FileError>> {
    let mut pending = VecDeque::new();
    // When the next frame is owed; `None` while the screen is up to date.
    let mut due = Some(Instant::now());
    loop {
        let wake = match due {
            None => inbox.recv().ok(),
            Some(due) if Instant::now() > due + FRAME => None,
            Some(due) => inbox.recv_timeout(due.saturating_duration_since(Instant::now())).ok(),
        };
        match wake {
            None => {
                app.settle();
                screen.0.draw(|frame| draw(app, frame))?;
                due = None;
            }
            Some(Wake::Msg(msg)) => pending.push_back(msg),
            Some(Wake::End) => return Ok(None),
        }
        while let Some(msg) = pending.pop_front().or_else(|| app.replay()) {
            let can_wait = matches!(msg, Msg::Summarised(..) | Msg::Playback(..));
            let wanted = Instant::now() + if can_wait { FRAME } else { Duration::ZERO };
            due = Some(due.map_or(wanted, |due| due.min(wanted)));
            if !can_wait {
                // A key acts on the order that the keys before it left.
                app.settle();
            }
            for effect in app.update(msg) {
                match effect {
                    Effect::Quit => return Ok(None),
                    Effect::Fail(error) => return Ok(Some(error)),
                    Effect::Suspend => pending.push_back(Msg::Resized(screen.suspend()?)),
                    effect => pending.extend(workers.perform(effect)),
                }
            }
        }
    }
}

fn forward_input(sender: &Sender<Wake>) {
    loop {
        let wake = match event::read() {
            Ok(Event::Key(key)) if key.kind != KeyEventKind::Release => Wake::Msg(Msg::Key(key)),
            Ok(Event::Mouse(mouse)) if mouse.kind != MouseEventKind::Moved => Wake::Msg(Msg::Mouse(mouse)),
            Ok(Event::Resize(width, height)) => Wake::Msg(Msg::Resized(Rect::new(0, 0, width, height))),
            Ok(_) => continue,
            Err(_) => return drop(sender.send(Wake::End)),
        };
        if sender.send(wake).is_err() {
            return;
        }
    }
}

#[cfg(unix)]
fn forward_signals(sender: Sender<Wake>) -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};
    let mut signals = signal_hook::iterator::Signals::new([SIGTERM, SIGHUP, SIGINT, SIGQUIT, SIGTSTP])?;
    let wake = |signal| if signal == SIGTSTP { Wake::Msg(Msg::Suspended) } else { Wake::End };
    std::thread::spawn(move || signals.forever().try_for_each(|signal| sender.send(wake(signal)).ok()));
    Ok(())
}
