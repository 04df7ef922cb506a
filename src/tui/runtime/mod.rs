//! The event loop. Input, signals and workers feed one channel; it is drained, and then one frame is drawn.

mod jobs;
mod paste;
mod terminal;
mod workers;

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use crossterm::event::{self, Event, KeyEventKind, MouseEventKind};
use earwitness_model::error::FileError;
#[cfg(test)]
pub use jobs::Jobs;
pub use jobs::Services;
use ratatui::layout::Rect;
use terminal::Terminal;
pub use terminal::restore as restore_terminal;
use workers::Workers;

use super::app::App;
use super::draw::draw;
use super::message::{Msg, Typed};
use super::settings::Settings;
use super::task::Task;

/// News from workers is drawn no more often than this, so that analysis keeps the cores. Keys are drawn at once.
const FRAME: Duration = Duration::from_millis(30);
const TERMINAL_CHECK: Duration = Duration::from_millis(500);

#[expect(clippy::large_enum_variant, reason = "the small one is sent once")]
enum Wake {
    Msg(Msg),
    /// A signal to end, or a terminal that has gone.
    End,
}

/// Returns the files that could not be read.
pub fn run(settings: Settings, services: Services) -> io::Result<Vec<FileError>> {
    let (sender, inbox) = mpsc::channel();
    let ender = sender.clone();
    crate::signals::end_with(move || drop(ender.send(Wake::End)));
    #[cfg(unix)]
    forward_suspending(sender.clone())?;
    let mut workers = Workers::start(services, settings.clone(), sender.clone());
    earwitness_model::panics::before_report(terminal::restore);
    let mut terminal = Terminal::take()?;
    let watcher = sender.clone();
    std::thread::spawn(move || end_when_gone(|| io::stdin().is_terminal(), &watcher));
    std::thread::spawn(move || forward_input(&sender));
    let mut app = App::new(settings, terminal.0.size()?.into());
    Ok(match event_loop(&mut app, &mut terminal, &inbox, &mut workers)? {
        Some(fatal) => vec![fatal],
        None => app.scene().workspace.list().errors().cloned().collect(),
    })
}

/// Returns the error that ended it, if one did.
fn event_loop(
    app: &mut App,
    terminal: &mut Terminal,
    inbox: &Receiver<Wake>,
    workers: &mut Workers,
) -> io::Result<Option<FileError>> {
    // `None` while the screen is up to date.
    let mut frame_due = Some(Instant::now());
    loop {
        let msg = match next_wake(inbox, frame_due) {
            Some(Wake::Msg(msg)) => msg,
            Some(Wake::End) => return Ok(None),
            None => {
                terminal.0.draw(|frame| draw(&app.scene(), frame))?;
                frame_due = None;
                continue;
            }
        };
        let can_wait = matches!(msg, Msg::Summarised(..) | Msg::RolesSet(..) | Msg::Asked(..) | Msg::Playback(..));
        let wanted = Instant::now() + if can_wait { FRAME } else { Duration::ZERO };
        frame_due = Some(frame_due.map_or(wanted, |due| due.min(wanted)));
        for task in app.update(msg) {
            match task {
                Task::Quit => return Ok(None),
                Task::Fail(error) => return Ok(Some(error)),
                Task::Suspend => app.resize(terminal.suspend()?),
                task => workers.perform(task),
            }
        }
    }
}

/// `None` when it is time to draw: the inbox has been drained, or a flood of messages has held a frame up too long.
fn next_wake(inbox: &Receiver<Wake>, frame_due: Option<Instant>) -> Option<Wake> {
    match frame_due {
        None => Some(inbox.recv().unwrap_or(Wake::End)),
        Some(due) if Instant::now() > due + FRAME => None,
        Some(due) => inbox.recv_timeout(due.saturating_duration_since(Instant::now())).ok(),
    }
}

fn forward_input(sender: &Sender<Wake>) {
    let read = || if cfg!(windows) { paste::read_burst() } else { event::read().map(|event| vec![event]) };
    while let Ok(events) = read() {
        if events.into_iter().filter_map(message_of).any(|msg| sender.send(Wake::Msg(msg)).is_err()) {
            return;
        }
    }
    drop(sender.send(Wake::End));
}

fn message_of(event: Event) -> Option<Msg> {
    match event {
        Event::Key(key) if key.kind != KeyEventKind::Release => Some(Msg::Typed(Typed::Key(key))),
        Event::Paste(text) => Some(Msg::Typed(Typed::Paste(text))),
        Event::Mouse(mouse) if mouse.kind != MouseEventKind::Moved => Some(Msg::Mouse(mouse)),
        Event::Resize(width, height) => Some(Msg::Resized(Rect::new(0, 0, width, height))),
        _ => None,
    }
}

/// No hang-up signal may come when another program started this one, and crossterm then reads the dead terminal for ever.
fn end_when_gone(mut is_there: impl FnMut() -> bool, sender: &Sender<Wake>) {
    while is_there() {
        std::thread::sleep(TERMINAL_CHECK);
    }
    drop(sender.send(Wake::End));
}

#[cfg(unix)]
fn forward_suspending(sender: Sender<Wake>) -> io::Result<()> {
    let mut signals = signal_hook::iterator::Signals::new([signal_hook::consts::SIGTSTP])?;
    std::thread::spawn(move || signals.forever().try_for_each(|_| sender.send(Wake::Msg(Msg::Suspended)).ok()));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_terminal_that_has_gone_ends_the_loop() {
        let (sender, inbox) = mpsc::channel();
        let mut answers = [true, false].into_iter();
        end_when_gone(|| answers.next().unwrap(), &sender);
        assert!(matches!(inbox.try_recv(), Ok(Wake::End)) && answers.next().is_none());
    }
}
