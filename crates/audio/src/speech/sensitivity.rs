//! The thresholds that decide what is measured of a recording.

use earwitness_model::config::Thresholds;

/// Measuring sees no other setting, so a change to any other leaves the cache's entries good.
#[derive(Clone, Copy, Debug)]
pub struct Sensitivity {
    pub(crate) audible_dbfs: f32,
    pub(crate) over_floor_db: f32,
    pub(crate) under_peak_db: f32,
    pub(crate) min_speech_ms: u32,
}

impl Sensitivity {
    pub fn of(thresholds: &Thresholds) -> Self {
        let Thresholds { audible_dbfs, over_floor_db, under_peak_db, min_speech_ms, .. } = *thresholds;
        Self { audible_dbfs, over_floor_db, under_peak_db, min_speech_ms }
    }
}

impl Default for Sensitivity {
    fn default() -> Self {
        Self::of(&Thresholds::default())
    }
}
