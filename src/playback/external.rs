//! Another program as the player. It gets a WAV on its standard input, and no shell is involved.

use std::io::{Cursor, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use earwitness_analysis::marks::Via;

use super::feed::{CHUNK_MS, Feed};
use super::{Ending, Event, Order, Report, Request, interruption};

/// A WAV's header needs its length, so it is built in memory; a longer window is played this far.
const LONGEST_MS: i64 = 10 * 60_000;
/// A player that exits sooner than this share of the window cannot have played it.
const LEAST_SHARE: f32 = 0.9;

pub fn play(command: &[String], request: &Request, inbox: &Receiver<Order>, report: &Report) -> Result<Ending, String> {
    let (program, arguments) = command.split_first().ok_or("--player is empty; name a program.")?;
    let (wav, sources) = encode(request)?;
    let mut child = Command::new(program)
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .map(Running)
        .map_err(|error| format!("Cannot run {program}: {error}. Check --player."))?;
    let (started, stdin) = (Instant::now(), child.0.stdin.take());
    let writer = std::thread::spawn(move || stdin.is_some_and(|mut stdin| stdin.write_all(&wav).is_ok()));
    let played_ms = || started.elapsed().as_secs_f32() * 1000.0 * request.speed;
    let status = loop {
        if let Some(ending) = interruption(inbox, Duration::from_millis(CHUNK_MS as u64)) {
            return Ok(ending);
        }
        if let Some(status) = child.0.try_wait().map_err(|error| error.to_string())? {
            break status;
        }
        if let Some(source) = sources.get((played_ms() as i64 / CHUNK_MS) as usize) {
            report(request.id, Event::Reached(source.start));
        }
    };
    let window_ms: i64 = sources.iter().map(|source| source.len_ms()).sum();
    if !status.success() {
        return Err(format!("{program} failed ({status}), so this does not count as listening. Check --player."));
    }
    if played_ms() < LEAST_SHARE * window_ms as f32 || !writer.is_finished() || writer.join().ok() != Some(true) {
        return Err(format!("{program} ended before the window did, so this does not count as listening."));
    }
    for &source in earwitness_model::call::Spans::joined(sources, 0).iter() {
        report(request.id, Event::Played(source, Via::External));
    }
    Ok(Ending::Finished)
}

/// Ends the player on every way out.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        // Both fail only if it has already gone.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

type Sources = Vec<earwitness_model::call::Span<earwitness_model::call::RecMs>>;

fn encode(request: &Request) -> Result<(Vec<u8>, Sources), String> {
    let (sample_rate, channels) = (request.recording.sample_rate_hz(), request.sides.len());
    let spec = hound::WavSpec {
        channels: channels as u16,
        sample_rate,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let (mut bytes, mut sources) = (Cursor::new(Vec::new()), Vec::new());
    let mut wav = hound::WavWriter::new(&mut bytes, spec).map_err(|error| error.to_string())?;
    for chunk in Feed::new(request, sample_rate)?.take((LONGEST_MS / CHUNK_MS) as usize) {
        let chunk = chunk?;
        let mut samples = chunk.samples.iter().step_by(2 / channels);
        samples
            .try_for_each(|sample| wav.write_sample((sample * 32_768.0).round() as i16))
            .map_err(|error| error.to_string())?;
        sources.push(chunk.source);
    }
    wav.finalize().map_err(|error| error.to_string())?;
    Ok((bytes.into_inner(), sources))
}
