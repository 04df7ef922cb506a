//! Changes speed and keeps pitch, by overlapping windows that are slid until their waveforms agree (WSOLA).

/// About two periods of the lowest voice.
const HOP_MS: usize = 15;
const SLIDE_MS: usize = 7;

pub struct Stretcher {
    speed: f64,
    hop: usize,
    slide: usize,
    /// Comparing every nth sample is enough for speech, and keeps 48 kHz as cheap as 8 kHz.
    stride: usize,
    input: Vec<f32>,
    /// The position in the whole input of `input[0]`.
    dropped: usize,
    /// Where the input would go on if nothing were skipped or repeated.
    natural: usize,
    given: usize,
}

impl Stretcher {
    pub fn new(rate_hz: u32, speed: f32) -> Self {
        let per_ms = rate_hz as usize / 1000;
        let stride = (per_ms / 8).max(1);
        Self {
            speed: speed.into(),
            hop: HOP_MS * per_ms,
            slide: SLIDE_MS * per_ms,
            stride,
            input: Vec::new(),
            dropped: 0,
            natural: 0,
            given: 0,
        }
    }

    pub fn push(&mut self, samples: &[f32], is_last: bool) -> Vec<f32> {
        if (self.speed - 1.0).abs() < 1e-3 {
            return samples.to_vec();
        }
        self.input.extend_from_slice(samples);
        let owed = ((self.dropped + self.input.len()) as f64 / self.speed) as usize;
        if is_last {
            self.input.resize(self.input.len() + 6 * (self.hop + self.slide), 0.0);
        }
        let (mut out, given_before) = (Vec::new(), self.given);
        loop {
            let due = (self.given as f64 * self.speed) as usize;
            let window = |at: usize| self.input.get(at - self.dropped..at - self.dropped + self.hop);
            let (Some(fading), Some(_)) = (window(self.natural), window(due + self.slide)) else { break };
            let candidates = (due.saturating_sub(self.slide).max(self.dropped)..=due + self.slide).step_by(self.stride);
            let scored = candidates.filter_map(|at| Some((self.likeness(fading, window(at)?), at)));
            let best = scored.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(due, |(_, at)| at);
            let share = |n: usize| (n as f32 + 0.5) / self.hop as f32;
            out.extend(
                fading
                    .iter()
                    .zip(window(best).unwrap_or(fading))
                    .enumerate()
                    .map(|(n, (old, new))| old + (new - old) * share(n)),
            );
            (self.natural, self.given) = (best + self.hop, self.given + self.hop);
        }
        let needed_from = self.natural.min(((self.given as f64 * self.speed) as usize).saturating_sub(self.slide));
        self.dropped += self.input.drain(..needed_from.saturating_sub(self.dropped).min(self.input.len())).len();
        if is_last {
            out.resize(owed.saturating_sub(given_before), 0.0);
        }
        out
    }

    fn likeness(&self, a: &[f32], b: &[f32]) -> f32 {
        let pairs = a.iter().zip(b).step_by(self.stride);
        let (product, energy) = pairs.fold((0.0, 1e-9), |(product, energy), (a, b)| (product + a * b, energy + b * b));
        product / f32::sqrt(energy)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn speed_changes_the_length_and_not_the_pitch() {
        let tone: Vec<f32> = (0..16_000).map(|n| (n as f32 / 8000.0 * 220.0 * std::f32::consts::TAU).sin()).collect();
        for speed in [0.5, 1.5, 2.0] {
            let mut stretcher = Stretcher::new(8000, speed);
            let out: Vec<f32> =
                tone.chunks(320).enumerate().flat_map(|(n, chunk)| stretcher.push(chunk, n == 49)).collect();
            assert_eq!(out.len(), (16_000.0 / speed) as usize);
            let rises = out.windows(2).filter(|pair| pair[0] < 0.0 && pair[1] >= 0.0).count();
            let pitch_hz = rises as f32 * 8000.0 / out.len() as f32;
            assert!((pitch_hz - 220.0).abs() < 4.0, "{pitch_hz} Hz at {speed}");
        }
    }
}
