//! The mel bands on which the voice encoder and Whisper were both trained.

/// The bands reach up to here.
const TOP_HZ: f64 = 8000.0;

/// How much a frequency counts in one of `bands`. Each band is a triangle of the same area.
pub fn mel_weight(band: usize, bands: usize, hz: f64) -> f64 {
    let [low, centre, high] = [0, 1, 2].map(|edge| slaney_hz((band + edge) as f64 / (bands + 1) as f64));
    ((hz - low) / (centre - low)).min((high - hz) / (high - centre)).max(0.0) * 2.0 / (high - low)
}

/// The frequency that lies `share` of the way up Slaney's scale, which is linear below 1 kHz and logarithmic above.
fn slaney_hz(share: f64) -> f64 {
    let step = 6.4_f64.ln() / 27.0;
    let mel = share * (15.0 + (TOP_HZ / 1000.0).ln() / step);
    if mel < 15.0 { mel * 1000.0 / 15.0 } else { 1000.0 * (step * (mel - 15.0)).exp() }
}
