//! Gives a call the carrier's recording of it.

use std::path::Path;

use earwitness_model::error::{FileError, Result};
use earwitness_model::source::{Media, Source};

use super::discover;

/// `file` is a recording, or a log that holds its audio, as a media stream's does.
pub fn add_carrier_recording(sources: &mut Vec<Source>, file: &Path) -> Result<()> {
    let media = media_in(file)?;
    // It may lie among the calls that were named, and is no call of its own there.
    let real = file.canonicalize().ok();
    let is_the_file = |path: &Path| path.canonicalize().ok() == real;
    sources.retain(|source| !is_the_file(source.path()));
    if sources.is_empty() {
        return Err(FileError::new(
            file,
            "there is no other call to set it beside; open it with --tap carrier instead",
        ));
    }
    for source in sources {
        if source.media.as_ref().is_none_or(|own| own.files().iter().any(|own| is_the_file(&own.path))) {
            let cause =
                "the call has no recording of its own to compare it with; give it as --recording, with --tap carrier";
            return Err(FileError::new(file, cause));
        }
        source.carrier = Some(media.clone());
    }
    Ok(())
}

fn media_in(file: &Path) -> Result<Media> {
    if earwitness_audio::has_audio_extension(file) {
        return Ok(Media::One(file.to_owned().into()));
    }
    let mut found = discover(&[file.to_owned()], None);
    let no_audio =
        || FileError::new(file, "it holds no audio; give a recording, or a media-stream log with its payloads");
    let media = found.sources.pop().and_then(|source| source.media);
    media.ok_or_else(|| found.errors.pop().unwrap_or_else(no_audio))
}
