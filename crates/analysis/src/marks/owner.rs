//! Which call a mark belongs to. A session id is not enough: two calls may share one, and a call without one is named
//! after its folder, which may be renamed.

use std::path::{Component, Path, PathBuf};

use earwitness_audio::Recording;
use earwitness_model::call::RecordingId;
use earwitness_model::error::Result;
use earwitness_model::files::openable;

use super::mark::{AudioDigest, Digests, Mark};

/// What the store must know of a call to find its marks.
pub struct MarkedCall<'a> {
    pub session_id: &'a str,
    pub is_named_by_its_path: bool,
    pub home: &'a Path,
    pub files: Vec<&'a Path>,
    pub recording: Option<&'a Recording>,
    pub carrier_recording: Option<&'a Recording>,
}

impl MarkedCall<'_> {
    pub(super) fn digests(&self) -> Result<Digests> {
        let of = |id| Ok(self.audio(id)?.into_iter().map(|audio| audio.sha256).collect());
        Ok(Digests { main: of(RecordingId::Main)?, carrier: of(RecordingId::Carrier)? })
    }

    pub(super) fn audio(&self, id: RecordingId) -> Result<Vec<AudioDigest>> {
        let Some(recording) = (if id.is_main() { self.recording } else { self.carrier_recording }) else {
            return Ok(Vec::new());
        };
        let files = recording.media.files().into_iter();
        let names = files.map(|file| file.path.file_name().unwrap_or_default().display().to_string());
        Ok(names.zip(recording.digests()?).map(|(file, sha256)| AudioDigest { file, sha256: sha256.clone() }).collect())
    }

    /// Its files as paths from `folder`, which hold on any machine that has the same tree.
    pub(super) fn files_from(&self, folder: &Path) -> Vec<String> {
        let real = |folder: &Path| openable(folder).canonicalize().ok();
        let from_folder =
            |file: &&Path| Some(path_from(&real(folder)?, &real(file.parent()?)?.join(file.file_name()?)));
        self.files.iter().filter_map(from_folder).collect()
    }

    /// Whether `mark`, found in `folder`, was made on this call. `files` are the call's own, as paths from there.
    pub(super) fn owns(&self, mark: &Mark, folder: &Path, files: &[String], digests: &Digests) -> bool {
        let has_same_id = mark.session_id == self.session_id;
        let has_same_audio = mark.was_made_on(digests);
        let was_renamed = self.is_named_by_its_path && has_same_audio && !mark.audio.is_empty();
        let exists = |file: &String| openable(folder).join(file).exists();
        if mark.files.is_empty() {
            // The first release wrote only the audio's file name, which is all that tells a copy from its original.
            let is_of_a_copy = mark.audio.iter().any(|audio| exists(&audio.file) && !files.contains(&audio.file));
            return has_same_id || (was_renamed && !is_of_a_copy);
        }
        if mark.files.iter().any(|file| files.contains(file)) {
            return has_same_id || was_renamed;
        }
        let is_of_another_call = mark.files.iter().any(exists);
        !is_of_another_call && (was_renamed || (has_same_id && (has_same_audio || folder == self.home)))
    }
}

/// The way from `folder` to `file`, with `/` between its parts. Both are absolute.
fn path_from(folder: &Path, file: &Path) -> String {
    let shared = folder.components().zip(file.components()).take_while(|(ours, theirs)| ours == theirs).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    let path: PathBuf = up.chain(file.components().skip(shared)).collect();
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_goes_up_only_as_far_as_it_must() {
        assert_eq!(path_from(Path::new("/qa/marks"), Path::new("/qa/mon/call.wav")), "../mon/call.wav");
        assert_eq!(path_from(Path::new("/qa/mon"), Path::new("/qa/mon/call.wav")), "call.wav");
    }
}
