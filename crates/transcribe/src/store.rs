//! The side transcripts that `transcribe` writes, and whether it may write them.

use std::io::Write;
use std::path::{Path, PathBuf};

use earwitness_audio::Recording;
use earwitness_import::transcripts;
use earwitness_model::call::{RecMs, Side};
use earwitness_model::error::Result;
use earwitness_model::output::write_file;
use earwitness_model::source::{Segment, Track};
use earwitness_model::text::hex;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

/// Where one channel's transcript goes. It is named for the channel, which a change of layout leaves true.
pub struct Slot<'a> {
    recording: &'a Recording,
    pub side: Side,
    pub path: PathBuf,
}

/// How much of a channel's speech a transcript is of. The lesser comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    /// The caller's turns that hold a value or that a finding rests on.
    KeyTurns,
    Whole,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Held {
    /// No transcript, or one written for other audio.
    Nothing,
    Done(Extent),
    /// Someone supplied this file, or corrected it.
    Users(PathBuf),
}

impl<'a> Slot<'a> {
    /// One for each channel of `recording`, which is as its files have it. So a mix has one, for both parties.
    pub fn all(recording: &'a Recording) -> Vec<Self> {
        let slot =
            |side, track| Self { recording, side, path: transcripts::name(&recording.lane(side).file.path, track) };
        if recording.is_mixed() {
            return vec![slot(Side::Left, Track::Mix)];
        }
        [Side::Left, Side::Right].map(|side| slot(side, Track::Side(side))).into()
    }

    pub fn held(&self, agent_side: Side) -> Result<Held> {
        let files: Vec<_> = self.recording.media.files().iter().map(|file| file.path.clone()).collect();
        let beside = transcripts::beside_files(&files);
        let has_side = |side| beside.iter().any(|file| file.of.side(agent_side) == Some(side));
        let covers = |of: Track| match of.side(agent_side) {
            // One party's transcript leaves the other party of a mix still to be done.
            Some(side) if self.recording.is_mixed() => has_side(side.other()),
            side => self.recording.is_mixed() || side == Some(self.side),
        };
        let other = beside.iter().find(|file| covers(file.of) && file.path != self.path).cloned();
        Ok(match (other, untouched(&self.path)) {
            (Some(file), _) if untouched(&file.path).is_none() => Held::Users(file.path),
            (_, None) if self.path.symlink_metadata().is_ok() => Held::Users(self.path.clone()),
            (_, Some(ours)) if ours["audio_sha256"] == json!(self.recording.digests()?) => {
                Held::Done(if ours["key_turns_only"] == true { Extent::KeyTurns } else { Extent::Whole })
            }
            _ => Held::Nothing,
        })
    }

    /// Whisper's JSON, with what is needed to know the file again.
    pub fn write(&self, model: &str, extent: Extent, segments: &[Segment]) -> Result<()> {
        let seconds = |at: RecMs| at.0 as f64 / 1000.0;
        let entry = |it: &Segment| {
            let mut entry = json!({"start": seconds(it.span.start), "end": seconds(it.span.end), "text": it.text});
            if !it.sureness_percent.is_empty() {
                entry["word_probabilities"] =
                    it.sureness_percent.iter().map(|&percent| f64::from(percent) / 100.0).collect();
            }
            entry
        };
        let segments: Value = segments.iter().map(entry).collect();
        let file = json!({
            "model": model,
            "key_turns_only": extent == Extent::KeyTurns,
            "audio_sha256": self.recording.digests()?,
            "segments_sha256": digest(&segments),
            "segments": segments,
        });
        write_file(&self.path, |out| writeln!(out, "{file:#}"))
    }
}

/// The file, if `transcribe` wrote it and nobody has changed its segments.
fn untouched(path: &Path) -> Option<Value> {
    let file: Value = serde_json::from_slice(&std::fs::read(path.is_file().then_some(path)?).ok()?).ok()?;
    (file["segments_sha256"] == digest(&file["segments"])).then_some(file)
}

fn digest(segments: &Value) -> String {
    hex(&Sha256::digest(segments.to_string()))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use earwitness_model::call::Span;
    use earwitness_model::source::Media;

    use super::*;

    fn recording(folder: &Path, demo: &str) -> Recording {
        let path = folder.join("call.flac");
        fs::copy(earwitness_model::testing::in_repository(&format!("assets/demo/{demo}/call.flac")), &path).unwrap();
        Recording::scan(Media::One(path.into())).unwrap()
    }

    fn hello() -> [Segment; 1] {
        [Segment { sureness_percent: vec![57], ..Segment::new(Span::new(RecMs(1_234), RecMs(4_567_891)), "Hello.") }]
    }

    #[test]
    fn a_written_transcript_reads_back_and_is_done_until_the_audio_changes() {
        let folder = tempfile::tempdir().unwrap();
        let first = recording(folder.path(), "healthy");
        let slot = Slot::all(&first).remove(0);
        assert_eq!(slot.held(Side::Right), Ok(Held::Nothing));
        slot.write("tiny", Extent::Whole, &hello()).unwrap();
        assert_eq!(transcripts::read(&folder.path().join("call.left.json")).unwrap().segments, hello());
        assert_eq!(slot.held(Side::Right), Ok(Held::Done(Extent::Whole)));
        let second = recording(folder.path(), "late-menu");
        assert_eq!(Slot::all(&second)[0].held(Side::Right), Ok(Held::Nothing));
    }

    #[test]
    fn a_corrected_transcript_becomes_the_users() {
        let folder = tempfile::tempdir().unwrap();
        let recording = recording(folder.path(), "healthy");
        let slot = Slot::all(&recording).remove(0);
        slot.write("tiny", Extent::Whole, &hello()).unwrap();
        fs::write(&slot.path, fs::read_to_string(&slot.path).unwrap().replace("Hello", "Yellow")).unwrap();
        assert_eq!(slot.held(Side::Right), Ok(Held::Users(slot.path.clone())));
    }

    #[test]
    fn a_mix_is_the_users_only_once_both_parties_have_a_transcript() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("call.wav");
        let spec = hound::WavSpec {
            channels: 1,
            sample_rate: 8000,
            bits_per_sample: 16,
            sample_format: hound::SampleFormat::Int,
        };
        let mut wav = hound::WavWriter::create(&path, spec).unwrap();
        wav.write_sample(0_i16).and_then(|()| wav.finalize()).unwrap();
        let mix = Recording::scan(Media::One(path.into())).unwrap();
        let is_users_after = |name: &str| {
            fs::write(folder.path().join(name), "").unwrap();
            matches!(Slot::all(&mix)[0].held(Side::Right), Ok(Held::Users(_)))
        };
        assert_eq!(["call.caller.srt", "call.agent.srt"].map(is_users_after), [false, true]);
    }

    #[test]
    fn a_speakers_transcript_holds_the_channel_that_the_layout_gives_it() {
        let folder = tempfile::tempdir().unwrap();
        let (recording, own) = (recording(folder.path(), "healthy"), folder.path().join("agent.srt"));
        fs::write(&own, "").unwrap();
        let right = Slot::all(&recording).remove(1);
        assert_eq!(right.held(Side::Right), Ok(Held::Users(own)));
        assert_eq!(right.held(Side::Left), Ok(Held::Nothing));
    }
}
