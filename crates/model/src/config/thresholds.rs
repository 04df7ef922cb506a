//! The `[thresholds]` section.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Thresholds {
    /// Nothing quieter than this is audible.
    pub audible_dbfs: f32,
    /// How far over its channel's floor a frame must be.
    pub over_floor_db: f32,
    /// How far under its channel's peak a frame may be.
    pub under_peak_db: f32,
    /// The shortest run of sound that counts.
    pub min_speech_ms: u32,
    /// A shorter pause does not end a turn.
    pub turn_pause_ms: u32,
    /// How long a prompt state may wait for its first audio.
    pub prompt_deadline_ms: u32,
    /// How far log and recording may differ before they are realigned.
    pub misaligned_ms: u32,
    /// How long before the call the recording may end.
    pub ends_early_ms: u32,
    pub dead_air_ms: u32,
    /// The silence allowed once the agent has asked for a moment.
    pub announced_wait_ms: u32,
    /// The silence that is dead air when the caller then asks whether anyone is there.
    pub noticed_silence_ms: u32,
    /// The silence that is dead air on a mono mix whose speakers neither its voices nor timed words show.
    pub mix_silence_ms: u32,
    pub no_yield_ms: u32,
    pub talk_over_ms: u32,
    /// Two starts this close are a collision, and nobody's fault.
    pub same_start_ms: u32,
    /// A reply is cut off when less than this percentage of it is heard.
    pub cut_off_percent: u8,
    /// The dropouts in one utterance that make it choppy.
    pub choppy_dropouts: u8,
}

impl Thresholds {
    /// A level with the wrong sign would make every prompt silent.
    pub(super) fn validate(&self) -> Result<(), String> {
        let limits = [
            ("audible_dbfs", self.audible_dbfs, -120.0..=0.0),
            ("over_floor_db", self.over_floor_db, 0.0..=120.0),
            ("under_peak_db", self.under_peak_db, 0.0..=120.0),
            ("cut_off_percent", self.cut_off_percent.into(), 0.0..=100.0),
        ];
        match limits.into_iter().find(|(_, value, range)| !range.contains(value)) {
            Some((key, value, range)) => {
                Err(format!("thresholds.{key} is {value}; give a number from {} to {}", range.start(), range.end()))
            }
            None => Ok(()),
        }
    }
}

impl Default for Thresholds {
    fn default() -> Self {
        Self {
            audible_dbfs: -55.0,
            over_floor_db: 8.0,
            under_peak_db: 30.0,
            min_speech_ms: 120,
            turn_pause_ms: 400,
            prompt_deadline_ms: 8000,
            misaligned_ms: 500,
            ends_early_ms: 5000,
            dead_air_ms: 4000,
            announced_wait_ms: 10_000,
            noticed_silence_ms: 2000,
            mix_silence_ms: 10_000,
            no_yield_ms: 1500,
            talk_over_ms: 1000,
            same_start_ms: 1000,
            cut_off_percent: 60,
            choppy_dropouts: 3,
        }
    }
}
