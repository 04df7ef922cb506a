//! What a build without the `whisper` feature has in the recogniser's place.

use earwitness_model::error::{FileError, Result};
use earwitness_model::source::Segment;

use super::{Progress, Speech};

pub enum Transcriber {}

impl Transcriber {
    pub fn load_with(_model: &str, _download: Progress) -> Result<Self> {
        let remedy = "run `cargo install --locked --path . --features whisper` in earwitness's source folder";
        Err(FileError::new("Whisper", format!("not in this build; {remedy}")))
    }

    pub fn transcribe(&self, _speech: Speech, _progress: Progress) -> Result<Vec<Segment>> {
        match *self {}
    }
}
