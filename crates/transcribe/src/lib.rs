//! Local speech recognition. The recogniser is behind the `whisper` feature; without it, loading says how to get it.

#[cfg(not(feature = "whisper"))]
mod absent;
pub mod store;
#[cfg(feature = "whisper")]
mod whisper;

#[cfg(not(feature = "whisper"))]
pub use absent::Transcriber;
use earwitness_audio::Recording;
use earwitness_model::call::{RecMs, Side, Span};
use earwitness_model::error::Result;
use earwitness_model::source::Segment;
#[cfg(feature = "whisper")]
pub use whisper::Transcriber;

pub const DEFAULT_MODEL: &str = "small";

/// Told how much is done of how much: bytes of a download, or milliseconds of speech.
pub type Progress<'a> = &'a dyn Fn(u64, u64);

/// The speech to transcribe on one physical channel. In a mix, either side is the one channel.
#[derive(Clone, Copy)]
pub struct Speech<'a> {
    pub recording: &'a Recording,
    pub side: Side,
    pub spans: &'a [Span<RecMs>],
    /// A tag such as `en` or `pt-BR`. `None` lets the model tell.
    pub language: Option<&'a str>,
}

impl Transcriber {
    /// `model` is a size such as `base`, `owner/name` on Hugging Face, or a folder. A first use downloads it.
    pub fn load(model: &str) -> Result<Self> {
        Self::load_with(model, &|_, _| ())
    }

    /// The words inside `spans`. Each segment starts and ends where one of them does.
    pub fn window(
        &self,
        recording: &Recording,
        side: Side,
        spans: &[Span<RecMs>],
        language: Option<&str>,
    ) -> Result<Vec<Segment>> {
        self.transcribe(Speech { recording, side, spans, language }, &|_, _| ())
    }
}
