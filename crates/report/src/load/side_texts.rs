//! Reads the transcripts of a recording's single channels.

use earwitness_analysis::evidence::SideText;
use earwitness_audio::Recording;
use earwitness_audio::speech::Measured;
use earwitness_import::transcripts;
use earwitness_model::error::{FileError, Result};
use earwitness_model::files::file_name;
use earwitness_model::source::{SideFile, Source};

#[derive(Default)]
pub struct SideTexts {
    pub texts: Vec<SideText>,
    /// The errors of those found beside the audio, which must not keep it from opening as a named one does.
    pub unreadable: Vec<FileError>,
    pub notices: Vec<String>,
}

impl SideTexts {
    pub fn read(named: &[SideFile], source: &Source, measured: Option<&Measured>) -> Result<Self> {
        let mut found = Self::default();
        let Some(Measured { recording, .. }) = measured else { return Ok(found) };
        named.iter().try_for_each(|file| found.add(file, recording))?;
        for file in transcripts::beside(source) {
            let error = found.add(&file, recording).err();
            found.unreadable.extend(error);
        }
        Ok(found)
    }

    fn add(&mut self, file: &SideFile, recording: &Recording) -> Result<()> {
        let transcript = transcripts::read(&file.path)?;
        if transcript.audio_sha256.is_empty() || transcript.audio_sha256 == recording.digests()? {
            self.texts.push((file.of, transcript.segments));
        } else {
            self.notices.push(format!(
                "{} was made from other audio, so it was not used. Transcribe the call again, or remove the file's \
                 `audio_sha256` if it is the same call.",
                file_name(&file.path)
            ));
        }
        Ok(())
    }
}
