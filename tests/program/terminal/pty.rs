//! Runs the binary in a pseudo-terminal, presses its keys and reads its screen.

use std::io::{Read, Write};
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, PtyPair, PtySize, native_pty_system};
use serde_json::Value;

use crate::common::workdir::{BINARY, Workdir};

/// Only a failing test waits this long.
const DEADLINE: Duration = Duration::from_secs(40);
/// Wide enough that no message is wrapped.
const SIZE: PtySize = PtySize { rows: 40, cols: 200, pixel_width: 0, pixel_height: 0 };

pub struct Terminal {
    pty: PtyPair,
    child: Box<dyn Child + Send + Sync>,
    keyboard: Box<dyn Write + Send>,
    parser: Arc<Mutex<vt100::Parser>>,
    /// Echo, line editing and the rest, as they were before the program ran.
    first_modes: String,
}

fn modes(pty: &PtyPair) -> String {
    format!("{:?}", pty.master.get_termios().unwrap())
}

fn command(workdir: &Workdir, args: &str) -> CommandBuilder {
    let mut command = CommandBuilder::new(BINARY);
    command.args(shlex::split(args).unwrap());
    command.cwd(workdir.path(""));
    command.env_clear();
    for (name, value) in workdir.environment() {
        command.env(name, value);
    }
    command
}

/// The lines of a marks file.
pub fn marks(workdir: &Workdir, file: &str) -> Vec<Value> {
    workdir.read(file).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

impl Terminal {
    pub fn start(workdir: &Workdir, args: &str) -> Self {
        let pty = native_pty_system().openpty(SIZE).unwrap();
        let [rows, columns] = [SIZE.rows, SIZE.cols].map(|cells| cells.try_into().unwrap());
        let parser = Arc::new(Mutex::new(vt100::Parser::new(rows, columns, 0)));
        let (mut output, screen) = (pty.master.try_clone_reader().unwrap(), parser.clone());
        std::thread::spawn(move || {
            let mut bytes = [0; 1 << 14];
            while let Ok(count @ 1..) = output.read(&mut bytes) {
                screen.lock().unwrap().process(&bytes[..count]);
            }
        });
        let (first_modes, keyboard) = (modes(&pty), pty.master.take_writer().unwrap());
        Self { child: pty.slave.spawn_command(command(workdir, args)).unwrap(), pty, keyboard, parser, first_modes }
    }

    /// Closes the terminal, as closing its window does, once `text` has been drawn.
    pub fn close_on(workdir: &Workdir, args: &str, text: &str) -> portable_pty::ExitStatus {
        let PtyPair { master, slave } = native_pty_system().openpty(SIZE).unwrap();
        let mut child = slave.spawn_command(command(workdir, args)).unwrap();
        drop(slave);
        let (mut output, mut drawn) = (master.try_clone_reader().unwrap(), Vec::new());
        while !String::from_utf8_lossy(&drawn).contains(text) {
            let mut bytes = [0; 1 << 14];
            let count = output.read(&mut bytes).unwrap();
            assert!(count > 0, "it ended before it drew {text}");
            drawn.extend(&bytes[..count]);
        }
        drop((output, master));
        child.wait().unwrap()
    }

    /// Starts on one call, and waits until it is shown.
    #[track_caller]
    pub fn open(workdir: &Workdir, args: &str) -> Self {
        let mut terminal = Self::start(workdir, args);
        terminal.wait_for("y/x/i mark");
        terminal
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    /// As a terminal does: between brackets only if the program has asked for them.
    pub fn paste(&mut self, text: &str) -> &mut Self {
        let wants_brackets = self.parser.lock().unwrap().screen().bracketed_paste();
        self.press(&if wants_brackets { format!("\x1b[200~{text}\x1b[201~") } else { text.to_owned() })
    }

    pub fn text(&self) -> String {
        self.parser.lock().unwrap().screen().contents()
    }

    #[track_caller]
    pub fn wait_until(&mut self, what: &str, mut holds: impl FnMut(&mut Self) -> bool) -> &mut Self {
        let started = Instant::now();
        while !holds(self) {
            assert!(started.elapsed() < DEADLINE, "waited in vain for {what}; the screen shows:\n{}", self.text());
            std::thread::sleep(Duration::from_millis(10));
        }
        self
    }

    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> &mut Self {
        self.wait_until(text, |terminal| terminal.text().contains(text))
    }

    /// Sends a signal, by a name such as `TERM`.
    pub fn signal(&mut self, name: &str) -> &mut Self {
        let kill = format!("kill -{name} {}", self.child.process_id().unwrap());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        self
    }

    #[track_caller]
    pub fn exit_code(&mut self) -> u32 {
        self.wait_until("the program to end", |terminal| terminal.child.try_wait().unwrap().is_some());
        self.child.wait().unwrap().exit_code()
    }

    /// Which of these the program holds: the alternate screen, the mouse, the cursor, pasting, the line's modes.
    pub fn taken(&self) -> [bool; 5] {
        let parser = self.parser.lock().unwrap();
        let screen = parser.screen();
        let has_mouse = screen.mouse_protocol_mode() != vt100::MouseProtocolMode::None;
        [
            screen.alternate_screen(),
            has_mouse,
            screen.hide_cursor(),
            screen.bracketed_paste(),
            modes(&self.pty) != self.first_modes,
        ]
    }

    #[track_caller]
    pub fn wait_until_restored(&mut self) -> &mut Self {
        self.wait_until("the terminal to be restored", |terminal| terminal.taken() == [false; 5])
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            self.signal("KILL").child.wait().unwrap();
        }
    }
}
