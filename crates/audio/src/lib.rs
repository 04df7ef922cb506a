//! Audio files: one streaming pass to per-channel envelopes, the speech in them, and windows read on demand.
//!
//! Development builds optimise this crate too. Without that it takes a hundred times as long.

pub mod cache;
mod compressed;
mod container;
mod decoder;
mod envelope;
mod gsm;
mod kept;
mod pcm;
mod recording;
mod signal;
mod sketch;
pub mod speech;
mod tracks;
pub mod voices;
mod wav;
mod window;
mod writer;

pub use compressed::has_pictures;
pub use container::{
    AUDIO_EXTENSIONS, Container, flags_for_bare_samples, has_audio_extension, may_be_video, must_be_converted,
};
pub use envelope::{Envelope, FRAME_MS, SILENCE_DB};
pub use pcm::{a_law, mu_law, to_mu_law};
pub use recording::{Damage, Lane, Recording, Scan, Voices};
pub use sketch::{Outline, Sketch};
pub use window::LaneReader;
pub use writer::write_wav;

pub use crate::signal::{Resampler, mel_weight, resample};
