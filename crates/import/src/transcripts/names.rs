//! Which files beside a recording are its transcripts, and of whom.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use earwitness_model::call::{Side, Speaker};
use earwitness_model::source::{Media, SideFile, Source, Track};

use crate::document::Document;

/// Best first. `transcribe` writes JSON, so subtitles that someone supplies later take its place.
const EXTENSIONS: [&str; 3] = ["srt", "vtt", "json"];
const SPEAKERS: [(&str, Track); 2] =
    [("agent", Track::Speaker(Speaker::Agent)), ("caller", Track::Speaker(Speaker::Caller))];
const LANES: [(&str, Track); 3] =
    [("left", Track::Side(Side::Left)), ("right", Track::Side(Side::Right)), ("mix", Track::Mix)];

/// The JSON file in which [`beside`] finds that track of a recording.
pub fn name(recording_file: &Path, of: Track) -> PathBuf {
    let word = SPEAKERS.iter().chain(&LANES).find(|(_, track)| *track == of).map_or("", |(word, _)| word);
    recording_file.with_extension(format!("{word}.json"))
}

/// The transcripts of a call's recording. Captions that name their speakers may be its log, and are then not among them.
pub fn beside(source: &Source) -> Vec<SideFile> {
    let audio: Vec<PathBuf> = source.media.iter().flat_map(Media::files).map(|file| file.path.clone()).collect();
    let mut files = beside_files(&audio);
    files.retain(|file| source.log.as_ref().is_none_or(|log| log.path != file.path || !is_subtitles(&log.path)));
    files
}

/// The transcripts of one call, at most one for each [`Track`]. Where two cover the same
/// audio, the earlier one counts. `recording_files` is one file, or the caller's and then the agent's.
pub fn beside_files(recording_files: &[PathBuf]) -> Vec<SideFile> {
    let mut found = Vec::new();
    if let [file] = recording_files {
        let suffixed = |(word, of): (&str, Track)| first(|end| file.with_extension(format!("{word}.{end}")), of);
        let bare = |(word, of): (&str, Track)| {
            first(|end| file.with_file_name(format!("{word}.{end}")), of).filter(|_| owns_bare_names(file, word))
        };
        found.extend(SPEAKERS.into_iter().filter_map(|name| suffixed(name).or_else(|| bare(name))));
        // A JSON file with the recording's own stem is its log. whisper.cpp writes `a.wav.srt`.
        let whole = (first(|end| file.with_extension(end), Track::Mix).filter(|whole| is_subtitles(&whole.path)))
            .or_else(|| first(|end| file.with_added_extension(end), Track::Mix))
            .filter(|whole| is_subtitles(&whole.path) && found.iter().all(|side| side.path != whole.path));
        let [left, right, mix] = LANES.map(suffixed);
        found.extend([left, right, whole.or(mix)].into_iter().flatten());
    } else {
        for (file, side) in recording_files.iter().zip([Side::Left, Side::Right]) {
            let of = Track::Side(side);
            let written = || Some(SideFile { path: name(file, of), of }).filter(|written| written.path.is_file());
            found.extend(first(|end| file.with_extension(end), of).or_else(written));
        }
    }
    found
}

/// Whether discovery should pass over a file, because it is named as the words of one track and not as a log.
pub fn is_side_name(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let word = stem.rsplit('.').next().unwrap_or_default();
    let named = |names: &[(&str, Track)]| names.iter().any(|(name, _)| *name == word);
    (is_subtitles(path) || has_extension(path, "json")) && (named(&SPEAKERS) || (word != stem && named(&LANES)))
}

fn first(named: impl Fn(&str) -> PathBuf, of: Track) -> Option<SideFile> {
    let path = EXTENSIONS.into_iter().map(named).find(|path| path.is_file() && !is_other_json(path))?;
    Some(SideFile { path, of })
}

/// `agent.json` is as likely to hold an agent's settings.
fn is_other_json(path: &Path) -> bool {
    let marked = |root: &serde_json::Value| ["segments", "words", "text"].iter().any(|key| root.get(key).is_some());
    let is_transcript =
        |document: Document| document.values.first().is_some_and(|root| marked(root) || marked(&root[0]));
    has_extension(path, "json") && Document::read(path).is_ok_and(|document| !is_transcript(document))
}

/// The folder is listed only once a bare name has been found in it, and only up to its second recording.
fn owns_bare_names(recording: &Path, word: &str) -> bool {
    let is_another =
        |path: PathBuf| earwitness_audio::has_audio_extension(&path) && path.file_stem() != recording.file_stem();
    let folder = recording.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    recording.file_stem().is_some_and(|stem| stem == "call" || stem == word)
        || folder.read_dir().is_ok_and(|entries| !entries.flatten().map(|entry| entry.path()).any(is_another))
}

pub fn is_subtitles(path: &Path) -> bool {
    has_extension(path, "srt") || has_extension(path, "vtt")
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension() == Some(OsStr::new(extension))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What is found beside `audio` in a folder that also holds `others`.
    fn found(audio: &[&str], others: &[&str]) -> Vec<String> {
        let folder = tempfile::tempdir().unwrap();
        for name in audio.iter().chain(others) {
            std::fs::write(folder.path().join(name), r#"{"segments":[]}"#).unwrap();
        }
        let files: Vec<_> = audio.iter().map(|name| folder.path().join(name)).collect();
        beside_files(&files)
            .iter()
            .map(|it| format!("{} {:?}", it.path.file_name().unwrap().display(), it.of))
            .collect()
    }

    #[test]
    fn a_stem_ties_transcripts_to_one_of_many_recordings() {
        let others =
            ["b.wav", "b.agent.srt", "a.1.json", "a.1.left.json", "a.1.agent.json", "a.1.agent.vtt", "caller.srt"];
        assert_eq!(found(&["a.1.wav"], &others), ["a.1.agent.vtt Speaker(Agent)", "a.1.left.json Side(Left)"]);
    }

    #[test]
    fn bare_names_belong_to_call_or_to_the_only_recording() {
        assert_eq!(found(&["call.flac"], &["b.wav", "agent.srt"]), ["agent.srt Speaker(Agent)"]);
        assert_eq!(found(&["monday.mp3"], &["caller.vtt"]), ["caller.vtt Speaker(Caller)"]);
        assert_eq!(found(&["agent.wav"], &["agent.srt"]), ["agent.srt Speaker(Agent)"]);
    }

    #[test]
    fn each_of_two_files_has_its_own() {
        let both = found(&["caller.wav", "agent.wav"], &["agent.json", "caller.srt"]);
        assert_eq!(both, ["caller.srt Side(Left)", "agent.json Side(Right)"]);
        let written = found(&["caller.wav", "agent.wav"], &["agent.right.json"]);
        assert_eq!(written, ["agent.right.json Side(Right)"]);
    }

    #[test]
    fn subtitles_of_the_whole_recording_are_a_mix() {
        assert_eq!(found(&["a.wav"], &["a.srt", "a.mix.json"]), ["a.srt Mix"]);
        assert_eq!(found(&["a.wav"], &["a.srt", "a.left.json"]), ["a.left.json Side(Left)", "a.srt Mix"]);
        assert_eq!(found(&["a.wav"], &["a.json", "a.mix.json"]), ["a.mix.json Mix"]);
    }

    #[test]
    fn an_agents_settings_are_no_transcript_but_a_damaged_file_is_kept_for_its_error() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("agent.json"), r#"{"voice":"alto"}"#).unwrap();
        std::fs::write(folder.path().join("caller.json"), r#"{"segments":["#).unwrap();
        let tracks: Vec<_> = beside_files(&[folder.path().join("call.wav")]).iter().map(|side| side.of).collect();
        assert_eq!(tracks, [Track::Speaker(Speaker::Caller)]);
    }

    #[test]
    fn logs_are_not_named_as_transcripts() {
        for name in ["agent.json", "x/call.caller.json", "a.left.json", "a.mix.json", "a.agent.srt", "caller.vtt"] {
            assert!(is_side_name(Path::new(name)), "{name}");
        }
        for name in ["call.json", "left.json", "my-agent.json", "a.agent.jsonl", "agent.wav"] {
            assert!(!is_side_name(Path::new(name)), "{name}");
        }
    }
}
