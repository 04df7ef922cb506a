//! Enough of an audio file to tell whether another is a copy of it, a clip from it, its other side or a different call.

use std::path::Path;

use earwitness_model::panics::contained;

use super::decoder::{self, Block};
use super::envelope::{EnvelopeBuilder, FRAME_MS};
use super::recording::same_signal;

/// Six syllables or so. Other speech seldom rises and falls in the same way for this long.
const WINDOW_FRAMES: usize = 150;
/// Half a second, the length of a "yes".
const SHORTEST_WINDOW_FRAMES: usize = 50;
const MOST_WINDOWS: usize = 8;
/// The same words through another codec correlate above this, and other words in the same voice stay below it.
const SAME_SOUND: f32 = 0.88;
/// Sound has at least this share of the loudest frame's amplitude, which is 26 dB under it.
const AUDIBLE_SHARE: f32 = 0.05;
/// A channel under this level, -60 dBFS, is empty.
const EMPTY_AMPLITUDE: f32 = 0.001;

/// What a file's header says, with little or none of it decoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outline {
    pub channels: usize,
    pub duration_ms: i64,
}

impl Outline {
    /// `None` for a file that cannot be read. It says why when its call is judged.
    pub fn of(path: &Path) -> Option<Self> {
        let read = || {
            let mut decoder = decoder::open(&path.to_owned().into())?;
            let duration_ms = decoder.count_samples().saturating_mul(1000) / u64::from(decoder.sample_rate_hz());
            Ok(Self { channels: decoder.channels(), duration_ms: duration_ms as i64 })
        };
        contained(path, read).ok()
    }
}

/// How loud the start of a recording is, frame by frame.
pub struct Sketch {
    /// Amplitudes, for each channel that has a sound of its own.
    lanes: Vec<Vec<f32>>,
}

impl Sketch {
    /// Of the first `most_ms` of `files`, which are one recording. `None` when one cannot be read.
    pub fn of(files: &[&Path], most_ms: i64) -> Option<Self> {
        let lanes: Option<Vec<_>> = files.iter().map(|path| contained(path, || lanes_of(path, most_ms)).ok()).collect();
        Some(Self { lanes: lanes?.concat() })
    }

    pub fn has_two_parties(&self) -> bool {
        self.lanes.len() > 1
    }

    /// Whether most of the sound of `part` is somewhere in this one. `None` when `part` has too little sound to tell.
    pub fn holds(&self, part: &Self) -> Option<bool> {
        let (wanted, mix) = (part.mix(), self.mix());
        let windows = telling_windows(&wanted);
        let is_found = |window: &&&[f32]| self.lanes.iter().chain([&mix]).any(|lane| occurs_in(lane, window));
        (!windows.is_empty()).then(|| 2 * windows.iter().filter(is_found).count() >= windows.len())
    }

    fn mix(&self) -> Vec<f32> {
        let frames = self.lanes.iter().map(Vec::len).max().unwrap_or(0);
        let power = |frame: usize| self.lanes.iter().filter_map(|lane| lane.get(frame)).map(|it| it * it).sum::<f32>();
        (0..frames).map(|frame| power(frame).sqrt()).collect()
    }
}

fn lanes_of(path: &Path, most_ms: i64) -> earwitness_model::error::Result<Vec<Vec<f32>>> {
    let mut decoder = decoder::open(&path.to_owned().into())?;
    let rate_hz = decoder.sample_rate_hz();
    let mut builders = [(); 2].map(|()| EnvelopeBuilder::new(rate_hz));
    let (mut block, mut samples) = (Block::default(), 0);
    while samples < most_ms * i64::from(rate_hz) / 1000 && decoder.read(&mut block) == Ok(true) {
        builders.iter_mut().zip(&block).for_each(|(builder, channel)| builder.push(channel));
        samples += block[0].len() as i64;
    }
    let [left, right] = builders.map(EnvelopeBuilder::finish);
    let distinct = if decoder.channels() > 1 && !same_signal(&left, &right) { vec![left, right] } else { vec![left] };
    let amplitudes = |levels_db: Vec<f32>| -> Vec<f32> {
        levels_db.into_iter().take((most_ms / FRAME_MS) as usize).map(|db| 10_f32.powf(db / 20.0)).collect()
    };
    let lanes = distinct.into_iter().map(|envelope| amplitudes(envelope.level_db));
    Ok(lanes.filter(|lane| peak(lane) > EMPTY_AMPLITUDE).collect())
}

fn peak(amplitudes: &[f32]) -> f32 {
    amplitudes.iter().copied().fold(0.0, f32::max)
}

/// Stretches that are mostly sound, spread over all of it. One that is mostly silence would fit any pause.
fn telling_windows(amplitudes: &[f32]) -> Vec<&[f32]> {
    let audible = peak(amplitudes) * AUDIBLE_SHARE;
    let is_audible = |amplitude: &f32| *amplitude > audible;
    let (Some(first), Some(last)) = (amplitudes.iter().position(is_audible), amplitudes.iter().rposition(is_audible))
    else {
        return Vec::new();
    };
    let sound = &amplitudes[first..=last];
    let frames = WINDOW_FRAMES.min(sound.len()).max(SHORTEST_WINDOW_FRAMES);
    let is_dense = |window: &&[f32]| 2 * window.iter().filter(|it| is_audible(it)).count() > frames;
    let dense: Vec<&[f32]> = sound.windows(frames).step_by(frames / 2).filter(is_dense).collect();
    dense.iter().copied().step_by(dense.len().div_ceil(MOST_WINDOWS).max(1)).collect()
}

/// Whether the two correlate at some offset.
fn occurs_in(lane: &[f32], window: &[f32]) -> bool {
    let mean = window.iter().sum::<f32>() / window.len() as f32;
    let centred: Vec<f32> = window.iter().map(|amplitude| amplitude - mean).collect();
    let spread: f32 = centred.iter().map(|it| it * it).sum();
    lane.windows(window.len()).any(|there| {
        let (mut product, mut sum, mut squares) = (0.0, 0.0, 0.0);
        for (amplitude, wanted) in there.iter().zip(&centred) {
            (product, sum, squares) = (product + amplitude * wanted, sum + amplitude, squares + amplitude * amplitude);
        }
        let spread_there = squares - sum * sum / window.len() as f32;
        spread_there > EMPTY_AMPLITUDE.powi(2) && product > SAME_SOUND * (spread * spread_there).sqrt()
    })
}
