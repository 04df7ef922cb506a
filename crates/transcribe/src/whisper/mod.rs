//! Whisper on the CPU, given only measured speech, because it invents text over silence.

mod align;
mod batch;
mod decode;
mod download;
mod hub;
mod mel;
mod network;
mod vocabulary;

use std::path::{Path, PathBuf};

use candle_core::{DType, Device};
use candle_nn::VarBuilder;
use earwitness_model::call::Spans;
use earwitness_model::error::{FileError, Result};
use earwitness_model::source::Segment;
use serde::de::DeserializeOwned;

use self::batch::Batch;
use self::mel::Mel;
use self::network::Network;
use self::vocabulary::{Generation, Vocabulary};
use super::{Progress, Speech};

const CONFIG: &str = "config.json";
const GENERATION: &str = "generation_config.json";
const TOKENIZER: &str = "tokenizer.json";
const WEIGHTS: &str = "model.safetensors";
const FILES: [&str; 4] = [CONFIG, GENERATION, TOKENIZER, WEIGHTS];

pub struct Whisper {
    folder: PathBuf,
    mel: Mel,
    network: Network,
    vocabulary: Vocabulary,
}

impl Whisper {
    pub fn load(model: &str, download: Progress) -> Result<Self> {
        let folder = hub::folder(model, download)?;
        let config: network::Config = read_json(&folder, CONFIG)?;
        let mut generation: Generation = read_json(&folder, GENERATION)?;
        let weights = VarBuilder::from_buffered_safetensors(read(&folder, WEIGHTS)?, DType::F32, &Device::Cpu);
        let heads = generation.alignment_heads.take();
        let network = weights.and_then(|weights| Network::load(&config, heads, &weights.pp("model")));
        let vocabulary = Vocabulary::new(&read(&folder, TOKENIZER)?, generation);
        Ok(Self {
            network: network.map_err(|error| unusable(&folder.join(WEIGHTS), &error))?,
            mel: Mel::new(config.num_mel_bins).map_err(|error| unusable(&folder.join(CONFIG), &error))?,
            vocabulary: vocabulary.map_err(|error| unusable(&folder.join(TOKENIZER), &error))?,
            folder,
        })
    }

    pub fn transcribe(&self, speech: Speech, progress: Progress) -> Result<Vec<Segment>> {
        let failed = |error: candle_core::Error| unusable(&self.folder, &error);
        let lane = speech.recording.lane(speech.side);
        let mut reader = lane.reader()?;
        let told = speech.language.map(|tag| self.vocabulary.language(tag)).transpose();
        let mut language = told.map_err(|cause| FileError::new(&self.folder, cause))?.flatten();
        let spans = Spans::joined(speech.spans.iter().filter_map(|span| span.intersect(speech.recording.span())), 0);
        let total_ms = spans.covered_ms(speech.recording.span());

        let mut segments = Vec::new();
        let mut waiting = batch::split(&spans, &lane.envelope);
        waiting.reverse();
        while let Some(batch) = waiting.pop() {
            let mel = self.mel.of(&batch.samples(&mut reader, lane)?).map_err(failed)?;
            let audio = self.network.listen(&mel).map_err(failed)?;
            let mut spoken = language;
            let heard = decode::hear(audio, &self.vocabulary, &mut spoken).map_err(failed)?;
            let (found, passed_over) = align::segments(&batch, &heard);
            segments.extend(found);
            // Ringing or music says nothing about the language.
            language = spoken.filter(|_| !segments.is_empty()).or(language);
            waiting.extend(passed_over);
            let left_ms: i64 = waiting.iter().map(Batch::speech_ms).sum();
            progress((total_ms - left_ms) as u64, total_ms as u64);
        }
        segments.sort_by_key(|segment| segment.span);
        Ok(segments)
    }
}

fn read(folder: &Path, name: &str) -> Result<Vec<u8>> {
    let path = folder.join(name);
    std::fs::read(&path).map_err(|error| match error.kind() {
        std::io::ErrorKind::NotFound => FileError::new(&path, format!("missing; a model needs {}", FILES.join(", "))),
        _ => FileError::io(&path, &error),
    })
}

fn read_json<T: DeserializeOwned>(folder: &Path, name: &str) -> Result<T> {
    serde_json::from_slice(&read(folder, name)?).map_err(|error| unusable(&folder.join(name), &error))
}

fn unusable(path: &Path, error: &dyn std::fmt::Display) -> FileError {
    // The tensor library appends a backtrace when RUST_BACKTRACE is set.
    let cause = error.to_string().lines().next().unwrap_or_default().to_owned();
    FileError::new(path, format!("not a usable Whisper model ({cause}); download it again, or choose another"))
}
