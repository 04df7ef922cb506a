//! What a build without the `whisper` feature has in the recogniser's place.

use earwitness_model::error::{FileError, Result};
use earwitness_model::source::Segment;

use super::{Progress, Speech};

pub enum Whisper {}

impl Whisper {
    pub fn load(_model: &str, _download: Progress) -> Result<Self> {
        let remedy = "install earwitness again with `--features whisper`, or name a server with --url";
        Err(FileError::new("Whisper", format!("not in this build; {remedy}")))
    }

    pub fn transcribe(&self, _speech: Speech, _progress: Progress) -> Result<Vec<Segment>> {
        match *self {}
    }
}
