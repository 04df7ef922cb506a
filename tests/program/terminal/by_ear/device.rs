//! A sound card made of a FIFO. ALSA writes the output to it, and how fast it is read sets the pace of playback.

use std::fs::OpenOptions;
use std::io::Read;
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use crate::common::heard::Heard;
use crate::common::workdir::Workdir;
use crate::terminal::pty::Terminal;

/// ALSA's null device takes two channels of 32-bit floats at this rate.
const RATE_HZ: usize = 48_000;
const BLOCK_MS: usize = 20;
/// More than the FIFO and ALSA hold between them.
const IN_FLIGHT_MS: usize = 400;

pub struct Device(Arc<Mutex<State>>);

struct State {
    /// Interleaved, and without the digital silence of an idle or starved output: a recording always has line noise.
    sound: Vec<f32>,
    read_ms: usize,
    /// As a multiple of real time.
    pace: f32,
    is_plugged_in: bool,
}

impl Device {
    /// Becomes the default device of whatever runs on `workdir`.
    pub fn plug_into(workdir: &Workdir) -> Self {
        let path = workdir.path("../speaker");
        assert!(Command::new("mkfifo").arg(&path).status().unwrap().success());
        let file = path.display();
        workdir.write(
            "../alsa.conf",
            format!(r#"pcm.!default {{ type file; slave.pcm {{ type null }}; file "{file}"; format "raw" }}"#),
        );
        // Open for writing too, it neither waits for the program nor ends with it.
        let mut fifo = OpenOptions::new().read(true).write(true).open(path).unwrap();
        let state = Arc::new(Mutex::new(State { sound: Vec::new(), read_ms: 0, pace: 4.0, is_plugged_in: true }));
        let device = Self(state.clone());
        std::thread::spawn(move || {
            let mut block = [0; RATE_HZ / 1000 * BLOCK_MS * 8];
            while device.state().is_plugged_in && fifo.read_exact(&mut block).is_ok() {
                let frames = block.as_chunks::<8>().0.iter().filter(|frame| **frame != [0; 8]);
                let mut state = device.state();
                state.sound.extend(frames.flat_map(|frame| frame.as_chunks().0).copied().map(f32::from_le_bytes));
                state.read_ms += BLOCK_MS;
                let pause = Duration::from_millis(BLOCK_MS as u64).div_f32(state.pace);
                drop(state);
                std::thread::sleep(pause);
            }
        });
        Self(state)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap()
    }

    pub fn set_pace(&self, pace: f32) {
        self.state().pace = pace;
    }

    /// It takes no more samples, and raises no error.
    pub fn jam(&self) {
        self.set_pace(0.000_01);
    }

    /// Every write fails from now on.
    pub fn unplug(&self) {
        self.state().is_plugged_in = false;
    }

    #[track_caller]
    pub fn wait_for_sound(&self, terminal: &mut Terminal, length_ms: i64) {
        let samples = length_ms as usize * 2 * RATE_HZ / 1000;
        terminal.wait_until(&format!("{length_ms} ms of sound"), |_| self.state().sound.len() >= samples);
    }

    /// All that was played since the last take, once playback has stopped.
    #[track_caller]
    pub fn take(&self, terminal: &mut Terminal) -> Heard {
        let mut last_sound = (usize::MAX, 0);
        terminal.wait_for("‖ ").wait_until("the output to fall silent", |_| {
            let state = self.state();
            if state.sound.len() != last_sound.0 {
                last_sound = (state.sound.len(), state.read_ms);
            }
            state.read_ms > last_sound.1 + IN_FLIGHT_MS
        });
        Heard::new(RATE_HZ as u32, 2, &std::mem::take(&mut self.state().sound))
    }

    /// Presses `keys`, which play about `length_ms`, and returns what came out.
    #[track_caller]
    pub fn hear(&self, terminal: &mut Terminal, keys: &str, length_ms: i64) -> Heard {
        self.wait_for_sound(terminal.press(keys), length_ms * 9 / 10);
        self.take(terminal)
    }
}
