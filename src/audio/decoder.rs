//! Opens any supported audio file, by its content.

use std::fs::File;
use std::io::{Cursor, Read, Seek};
use std::ops::RangeInclusive;
use std::path::Path;

use symphonia::core::io::MediaSource;

use super::compressed::Compressed;
use super::recording::Damage;
use super::wav::Wav;
use crate::call::AudioFile;
use crate::error::{FileError, Result};

const SAMPLE_RATES_HZ: RangeInclusive<u32> = 4000..=384_000;
const EXTENSIONS: [&str; 9] = ["wav", "wave", "rf64", "mp3", "flac", "ogg", "oga", "opus", "m4a"];

/// The first two channels of a stretch of audio; the second is empty in mono.
pub type Block = [Vec<f32>; 2];

/// Errors are causes, to which the caller adds the file's name.
pub trait Decoder: Send {
    fn sample_rate_hz(&self) -> u32;
    fn channels(&self) -> usize;
    /// Replaces `block` with the next samples; `false` at the end.
    fn read(&mut self, block: &mut Block) -> Result<bool, String>;
    /// Makes the next read begin at exactly this sample.
    fn seek(&mut self, sample: u64) -> Result<(), String>;
    /// Complete only once the end has been read.
    fn damage(&self) -> Option<Damage>;
}

#[derive(PartialEq)]
enum Container {
    Wav,
    Compressed,
}

fn container(head: &[u8]) -> Option<Container> {
    match head {
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'A', b'V', b'E', ..]
        | [b'R', b'F', b'6', b'4', ..]
        | [b'B', b'W', b'6', b'4', ..] => Some(Container::Wav),
        [b'I', b'D', b'3', 2..=4, ..]
        | [b'f', b'L', b'a', b'C', ..]
        | [b'O', b'g', b'g', b'S', ..]
        | [_, _, _, _, b'f', b't', b'y', b'p', ..] => Some(Container::Compressed),
        // An MPEG layer III frame: eleven sync bits, then the layer.
        [0xff, second, ..] if second & 0xe6 == 0xe2 => Some(Container::Compressed),
        _ => None,
    }
}

pub fn has_audio_extension(path: &Path) -> bool {
    path.extension().is_some_and(|extension| EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

pub fn sniff_is_audio(head: &[u8]) -> bool {
    // Films and photos share M4A's container, and must not be taken for calls.
    container(head).is_some() && (head.get(4..8) != Some(b"ftyp") || head.get(8..11) == Some(b"M4A"))
}

pub fn open(file: &AudioFile) -> Result<Box<dyn Decoder>> {
    let io_error = |error| FileError::io(&file.path, &error);
    let mut source: Box<dyn MediaSource> = match &file.bytes {
        Some(bytes) => Box::new(Cursor::new(bytes.clone())),
        // Audio is read more than once, and opening a pipe may wait for ever.
        None if !file.path.metadata().map_err(io_error)?.is_file() => {
            return Err(FileError::new(&file.path, "not a regular file; save it to disk first"));
        }
        None => Box::new(File::open(&file.path).map_err(io_error)?),
    };
    let mut head = Vec::new();
    source.by_ref().take(64).read_to_end(&mut head).map_err(io_error)?;
    source.rewind().map_err(io_error)?;
    decoder_for(source, &head).map_err(|cause| FileError::new(&file.path, cause))
}

fn decoder_for(source: Box<dyn MediaSource>, head: &[u8]) -> Result<Box<dyn Decoder>, String> {
    let decoder: Box<dyn Decoder> = match container(head) {
        Some(Container::Wav) => Box::new(Wav::open(source)?),
        Some(Container::Compressed) => Box::new(Compressed::open(source)?),
        None if head.is_empty() => return Err("the file is empty; export or download the recording again".into()),
        None if head.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace()) => {
            return Err("this is text, not audio (a saved error page or a link?); download the recording again".into());
        }
        // A stream cut mid-frame has no signature, but the demuxer can find its first whole frame.
        None => Box::new(Compressed::open(source).map_err(|_| {
            "not WAV, MP3, FLAC, Ogg or M4A audio; convert it with `ffmpeg -i FILE call.wav`".to_owned()
        })?),
    };
    let rate_hz = decoder.sample_rate_hz();
    if !SAMPLE_RATES_HZ.contains(&rate_hz) {
        let (low, high) = SAMPLE_RATES_HZ.into_inner();
        return Err(format!("its sample rate, {rate_hz} Hz, is outside {low} to {high} Hz; export it again"));
    }
    Ok(decoder)
}
