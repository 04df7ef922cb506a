//! Synthetic two-channel audio, and the ways in which a recorder spoils it.

use std::f32::consts::{PI, TAU};
use std::io::Cursor;
use std::ops::Range;
use std::sync::LazyLock;

/// In the order of the default layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Speaker {
    Caller,
    Agent,
}

#[derive(Clone, Copy, Debug)]
pub struct Line {
    pub rate_hz: u32,
    /// The peak level of an ordinary sound.
    pub level_dbfs: f32,
}

impl Line {
    pub const PHONE: Self = Self { rate_hz: 8000, level_dbfs: -9.0 };
}

#[derive(Clone, Copy, Debug)]
pub enum Sound {
    /// Speech, this many decibels from the line's level.
    Voice(f32),
    /// Speech at the wrong sample rate: this many times as fast and as high.
    VoiceAtSpeed(f32),
    /// Speech whose peaks are cut flat.
    Clipped,
    /// Steady pitches in hertz, as a key, a ringing line or a beep has.
    Pitches(&'static [f32]),
    /// Two stretches of speech that take turns, 20 ms each.
    Interleaved,
    /// From its start on, the channel has not even line noise.
    Dead,
    /// One pitch in hertz, by which a test knows it. It swells in syllables, since a steady tone is not speech.
    Whistle(f32),
    /// White noise, this many decibels from the line's level.
    Hiss(f32),
    /// A copy of the other channel, 180 ms later and this many decibels from it.
    Echo(f32),
    /// Wipes what is there.
    Dropout,
}

impl Sound {
    pub const VOICE: Self = Self::Voice(0.0);
    pub const TONE: Self = Self::Pitches(&[440.0]);
}

const LINE_NOISE_DBFS: f32 = -66.0;
const VOICE_RATE_HZ: f32 = 8000.0;

/// Each speaker's synthetic voice, with no pauses, peaking at 1.
static VOICES: LazyLock<[Vec<f32>; 2]> = LazyLock::new(|| {
    let reader = hound::WavReader::new(&include_bytes!("../../../fixtures/voices/voices.wav")[..]).unwrap();
    let samples: Vec<f32> = reader.into_samples::<i16>().map(|sample| f32::from(sample.unwrap()) / 32_768.0).collect();
    [0, 1].map(|channel| samples.iter().copied().skip(channel).step_by(2).collect())
});

#[derive(Clone)]
pub struct Tape {
    line: Line,
    tracks: [Vec<f32>; 2],
    /// The sample from which each track has no line noise.
    dead_from: [usize; 2],
}

fn gain(db: f32) -> f32 {
    10_f32.powf(db / 20.0)
}

pub fn noise(mut seed: u32) -> impl Iterator<Item = f32> {
    std::iter::repeat_with(move || {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        seed as i32 as f32 / i32::MAX as f32
    })
}

/// Each sample's syllable and loudness. The syllables differ in length, so that no two utterances are alike.
fn syllables(samples: usize, rate_hz: f32, seed: u32) -> impl Iterator<Item = (usize, f32)> {
    let lengths = noise(seed).map(move |chance| ((0.22 + 0.07 * chance) * rate_hz) as usize);
    let swell = |(nth, length): (usize, usize)| {
        (0..length).map(move |at| (nth, 0.15 + 0.85 * (PI * at as f32 / length as f32).sin()))
    };
    lengths.enumerate().flat_map(swell).take(samples)
}

/// A stretch of a speaker's voice, played at `speed`. The seed chooses where it begins, so that utterances differ.
fn voice(speaker: Speaker, samples: usize, rate_hz: f32, speed: f32, seed: u32) -> Vec<f32> {
    let voice = &VOICES[speaker as usize];
    let at = |index: usize| voice[(seed as usize + index) % voice.len()];
    let sample = |nth: usize| {
        let place = nth as f32 * speed * VOICE_RATE_HZ / rate_hz;
        at(place as usize) * (1.0 - place.fract()) + at(place as usize + 1) * place.fract()
    };
    (0..samples).map(sample).collect()
}

impl Tape {
    pub fn blank(length_ms: i64, line: Line) -> Self {
        let track = vec![0.0; length_ms as usize * line.rate_hz as usize / 1000];
        Self { line, tracks: [track.clone(), track], dead_from: [usize::MAX; 2] }
    }

    fn frame(&self, ms: i64) -> usize {
        ms as usize * self.line.rate_hz as usize / 1000
    }

    pub fn record(&mut self, speaker: Speaker, span: Range<i64>, sound: Sound) {
        let (start, end, own) = (self.frame(span.start), self.frame(span.end), speaker as usize);
        let (rate_hz, seed, length) = (self.line.rate_hz as f32, (span.start * 7919) as u32, end - start);
        let whistle = |hz: f32| {
            let sample = |(at, (_, loudness)): (usize, (usize, f32))| loudness * (TAU * hz * at as f32 / rate_hz).sin();
            syllables(length, rate_hz, seed).enumerate().map(sample).collect()
        };
        let level = self.line.level_dbfs;
        let (samples, db): (Vec<f32>, f32) = match sound {
            Sound::Voice(db) => (voice(speaker, length, rate_hz, 1.0, seed), level + db),
            Sound::VoiceAtSpeed(speed) => (voice(speaker, length, rate_hz, speed, seed), level),
            Sound::Clipped => {
                let overdriven =
                    voice(speaker, length, rate_hz, 1.0, seed).into_iter().map(|sample| sample * gain(26.0));
                (overdriven.map(|sample| sample.clamp(-1.0, 1.0)).collect(), level)
            }
            Sound::Pitches(pitches_hz) => {
                let sample = |at: usize| pitches_hz.iter().map(|hz| (TAU * hz * at as f32 / rate_hz).sin()).sum();
                ((0..length).map(sample).collect(), level - 6.0)
            }
            Sound::Interleaved => {
                let [one, other] = [seed, seed + 9000].map(|seed| voice(speaker, length / 2, rate_hz, 1.0, seed));
                let packets = one.chunks(self.frame(20)).zip(other.chunks(self.frame(20)));
                (packets.flat_map(|(one, other)| [one, other].concat()).collect(), level)
            }
            Sound::Dead => return self.dead_from[own] = start,
            Sound::Whistle(hz) => (whistle(hz), level),
            Sound::Hiss(db) => (noise(seed).take(length).collect(), level + db),
            Sound::Echo(db) => ([&vec![0.0; self.frame(180)], &self.tracks[1 - own][start..end]].concat(), db),
            Sound::Dropout => return self.tracks[own][start..end].fill(0.0),
        };
        let gain = gain(db);
        self.tracks[own][start..].iter_mut().zip(samples).for_each(|(old, new)| *old += new * gain);
    }

    /// The recorder inserts `length_ms` of silence at `at_ms` on its own clock.
    pub fn padded(mut self, at_ms: i64, length_ms: i64) -> Self {
        let (at, silence) = (self.frame(at_ms), vec![0.0; self.frame(length_ms)]);
        self.tracks.iter_mut().for_each(|track| drop(track.splice(at..at, silence.iter().copied())));
        self
    }

    /// The recorder drops `length_ms` of one track at `at_ms`, so that the rest of it comes early.
    pub fn moved_early(mut self, speaker: Speaker, at_ms: i64, length_ms: i64) -> Self {
        let (at, length) = (self.frame(at_ms), self.frame(length_ms));
        self.tracks[speaker as usize][at..].rotate_left(length);
        self
    }

    pub fn cut_to(self, span: Range<i64>) -> Self {
        let frames = self.frame(span.start)..self.frame(span.end);
        Self { tracks: self.tracks.map(|track| track[frames.clone()].to_vec()), ..self }
    }

    pub fn swapped(mut self) -> Self {
        self.tracks.reverse();
        self
    }

    pub fn stereo(&self) -> Vec<u8> {
        self.wav(2, self.tracks[0].iter().zip(&self.tracks[1]).flat_map(|(left, right)| [*left, *right]))
    }

    pub fn mix(&self) -> Vec<u8> {
        self.wav(1, self.tracks[0].iter().zip(&self.tracks[1]).map(|(left, right)| left + right))
    }

    pub fn only(&self, speaker: Speaker) -> Vec<u8> {
        self.wav(1, self.tracks[speaker as usize].iter().copied())
    }

    fn wav(&self, channels: u16, samples: impl Iterator<Item = f32>) -> Vec<u8> {
        let floor = gain(LINE_NOISE_DBFS);
        let is_dead = |at: usize| channels == 2 && at / 2 >= self.dead_from[at % 2];
        let line_noise = noise(1).enumerate().map(|(at, noise)| if is_dead(at) { 0.0 } else { floor * noise });
        let noisy = samples.zip(line_noise).map(|(sample, noise)| ((sample + noise) * 32_767.0) as i16);
        wav(channels, self.line.rate_hz, noisy)
    }
}

/// A 16-bit WAV file of interleaved samples.
pub fn wav(channels: u16, sample_rate: u32, samples: impl Iterator<Item = i16>) -> Vec<u8> {
    let spec = hound::WavSpec { channels, sample_rate, bits_per_sample: 16, sample_format: hound::SampleFormat::Int };
    let mut bytes = Cursor::new(Vec::new());
    let mut writer = hound::WavWriter::new(&mut bytes, spec).unwrap();
    for sample in samples {
        writer.write_sample(sample).unwrap();
    }
    writer.finalize().unwrap();
    bytes.into_inner()
}
