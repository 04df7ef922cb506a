//! Speech recognition, by a local Whisper model or by a server. A build without the `whisper` feature has only the server.

#[cfg(not(feature = "whisper"))]
mod absent;
mod server;
pub mod store;
#[cfg(feature = "whisper")]
mod whisper;

use std::time::Duration;

#[cfg(not(feature = "whisper"))]
use absent::Whisper;
use earwitness_audio::Recording;
use earwitness_model::call::{RecMs, Side, Span};
use earwitness_model::error::{FileError, Result};
use earwitness_model::source::Segment;
use earwitness_report::report::Redactor;
use server::Server;
#[cfg(feature = "whisper")]
use whisper::Whisper;

const DEFAULT_MODEL: &str = "small";
pub const URL_VARIABLE: &str = "EARWITNESS_TRANSCRIBE_URL";
/// A server on a processor may take this long over half a minute of speech.
pub const DEFAULT_TIMEOUT_S: u64 = 120;

/// Told how much is done of how much: bytes of a download, or milliseconds of speech.
pub type Progress<'a> = &'a dyn Fn(u64, u64);

/// The speech to transcribe on one lane. In a mix whose voices were not told apart, either side is the one lane.
#[derive(Clone, Copy)]
pub struct Speech<'a> {
    pub recording: &'a Recording,
    pub side: Side,
    pub spans: &'a [Span<RecMs>],
    /// A tag such as `en` or `pt-BR`. `None` lets the model tell.
    pub language: Option<&'a str>,
}

/// What the user has chosen to transcribe with.
pub struct Choice {
    /// A server's name for its model. Without a server, a size such as `base`, `owner/name` on Hugging Face, or a folder.
    pub model: Option<String>,
    pub url: Option<String>,
    pub timeout: Duration,
}

impl Choice {
    pub fn model(&self) -> &str {
        self.model.as_deref().unwrap_or(DEFAULT_MODEL)
    }

    /// Refuses a server under `--redact`.
    pub fn check_against(&self, redactor: &Redactor) -> Result<()> {
        if self.url.is_some() && redactor.masks_everything() {
            return Err(FileError::new("--redact", "a voice cannot be redacted, so none is sent to a server"));
        }
        Ok(())
    }

    /// The first use of a local model downloads it.
    pub fn load(&self, download: Progress) -> Result<Transcriber> {
        let refused = |cause| FileError::new("the transcription server", cause);
        Ok(Transcriber(match (&self.url, &self.model) {
            (Some(url), Some(model)) => Engine::Server(Server::new(url, model, self.timeout).map_err(refused)?.into()),
            (Some(_), None) => return Err(refused("name its model with --model or EARWITNESS_MODEL".to_owned())),
            (None, _) => Engine::Local(Whisper::load(self.model(), download)?.into()),
        }))
    }
}

pub struct Transcriber(Engine);

enum Engine {
    Local(Box<Whisper>),
    Server(Box<Server>),
}

impl Transcriber {
    /// The words inside the spans of `speech`. Each segment starts and ends where one of them does.
    pub fn transcribe(&self, speech: Speech, progress: Progress) -> Result<Vec<Segment>> {
        match &self.0 {
            Engine::Local(whisper) => whisper.transcribe(speech, progress),
            Engine::Server(server) => server.transcribe(speech, progress),
        }
    }
}

/// A recogniser that is given a click may answer with a sentence.
fn could_be_said_in(span: Span<RecMs>, text: &str) -> bool {
    /// About twice the pace of quick speech.
    const FASTEST_LETTER_MS: i64 = 25;
    text.chars().filter(|c| c.is_alphanumeric()).count() as i64 * FASTEST_LETTER_MS <= span.len_ms()
}
