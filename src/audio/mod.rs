//! Audio files: one streaming pass to per-channel envelopes, and windows read on demand.

mod compressed;
mod decoder;
mod envelope;
mod pcm;
mod recording;
mod wav;
mod window;

pub use decoder::{has_audio_extension, sniff_is_audio};
pub use earwitness_signal::{Resampler, resample};
pub use envelope::{Envelope, FRAME_MS, SILENCE_DB};
pub use pcm::{a_law, mu_law};
pub use recording::{Damage, Lane, Media, Recording};
pub use window::LaneReader;
