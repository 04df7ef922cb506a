//! A Finchvox session's folder: `trace_<id>.jsonl` with its audio, whole or in numbered chunks.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use earwitness_model::call::{AudioFile, Call};
use earwitness_model::error::{FileError, Result};
use earwitness_model::left_out::{LeftOut, Part};
use hound::{WavReader, WavWriter};

const WHOLE_AUDIO: [&str; 2] = ["audio.wav", "audio.opus"];

fn session_id(trace: &Path) -> Option<&str> {
    trace.file_name()?.to_str()?.strip_prefix("trace_")?.strip_suffix(".jsonl")
}

pub fn companions(trace: &Path) -> Vec<PathBuf> {
    let Some(id) = session_id(trace) else { return Vec::new() };
    let others = [format!("logs_{id}.jsonl"), format!("environment_{id}.json")].map(|name| trace.with_file_name(name));
    others.into_iter().filter(|path| path.is_file()).chain(chunks(trace).into_iter().map(|(_, path)| path)).collect()
}

fn chunks(trace: &Path) -> Vec<(u32, PathBuf)> {
    let numbered = |path: PathBuf| {
        let number = path.file_name()?.to_str()?.strip_prefix("chunk_")?.strip_suffix(".wav")?.parse().ok()?;
        Some((number, path))
    };
    let entries = std::fs::read_dir(trace.with_file_name("audio")).into_iter().flatten().flatten();
    let mut chunks: Vec<_> =
        entries.map(|entry| entry.path()).filter(|path| path.is_file()).filter_map(numbered).collect();
    chunks.sort();
    chunks
}

pub fn attach_audio(trace: &Path, call: &mut Call) {
    if session_id(trace).is_none() {
        return;
    }
    call.recording.paths = WHOLE_AUDIO.map(PathBuf::from).into();
    if WHOLE_AUDIO.iter().any(|name| trace.with_file_name(name).is_file()) {
        return;
    }
    // Past a missing chunk, every sound would be heard too early.
    let chunks = chunks(trace);
    let unbroken: Vec<_> = chunks
        .iter()
        .zip(0..)
        .take_while(|((number, _), due)| number == due)
        .map(|((_, path), _)| path.clone())
        .collect();
    if unbroken.len() < chunks.len() {
        let part = Part::Named(format!("the audio from chunk {} on", unbroken.len()));
        call.left_out.push(LeftOut::new(
            trace,
            part,
            format!("audio/chunk_{:04}.wav is missing", unbroken.len()),
            true,
        ));
    }
    if let Some(first) = unbroken.first().cloned() {
        call.recording.embedded = Some(AudioFile::packed(first.clone(), move || join(&first, &unbroken)));
    }
}

/// The chunks as one WAV file, in the format of the `first` of them.
fn join(first: &Path, chunks: &[PathBuf]) -> Result<Vec<u8>> {
    let damaged =
        |path: &Path, error: hound::Error| FileError::new(path, format!("{error}; copy the session's folder again"));
    let spec = WavReader::open(first).map_err(|error| damaged(first, error))?.spec();
    let mut bytes = Cursor::new(Vec::new());
    let mut writer = WavWriter::new(&mut bytes, spec).map_err(|error| damaged(first, error))?;
    for path in chunks {
        let mut reader = WavReader::open(path).map_err(|error| damaged(path, error))?;
        if reader.spec() != spec {
            return Err(FileError::new(path, "its rate or channels differ from the first chunk's; remove it"));
        }
        reader
            .samples::<i16>()
            .try_for_each(|sample| writer.write_sample(sample?))
            .map_err(|error| damaged(path, error))?;
    }
    writer.finalize().map_err(|error| damaged(first, error))?;
    Ok(bytes.into_inner())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chunks_are_joined_up_to_the_first_missing_one() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join("audio")).unwrap();
        let spec = hound::WavSpec {
            channels: 1,
            sample_rate: 8000,
            bits_per_sample: 16,
            sample_format: hound::SampleFormat::Int,
        };
        for number in [1_i16, 0, 3] {
            let mut chunk =
                WavWriter::create(folder.path().join(format!("audio/chunk_{number:04}.wav")), spec).unwrap();
            chunk.write_sample(number).unwrap();
        }
        let (trace, mut call) = (folder.path().join("trace_ab12.jsonl"), Call::default());
        attach_audio(&trace, &mut call);
        let audio = call.recording.embedded.unwrap();
        assert!(audio.bytes.is_none(), "nothing is held until the call is judged");
        let joined = WavReader::new(Cursor::new(audio.unpacked().unwrap().bytes.unwrap())).unwrap();
        assert_eq!(joined.into_samples().map(Result::unwrap).collect::<Vec<i16>>(), [0, 1]);
        assert!(call.left_out[0].cause.contains("chunk_0002.wav is missing"));
        assert_eq!(companions(&trace).len(), 3);
    }
}
