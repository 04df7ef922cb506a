//! Opens any supported audio file, by its content.

use std::borrow::Cow;
use std::io::{Cursor, Read, Seek};
use std::ops::RangeInclusive;
use std::path::Path;

use earwitness_model::call::AudioFile;
use earwitness_model::error::{FileError, Result};
use earwitness_model::files::has_extension;
use symphonia::core::io::MediaSource;

use super::compressed::Compressed;
use super::container::{Container, flags_for_bare_samples};
use super::recording::Damage;
use super::tracks::Tracks;
use super::wav::Wav;

const SAMPLE_RATES_HZ: RangeInclusive<u32> = 4000..=384_000;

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
    /// The length of a channel, found without decoding. Nothing may be read after this.
    fn count_samples(&mut self) -> u64;
    /// Those that a [`Block`] has no room for.
    fn unread_channels(&self) -> usize {
        self.channels().saturating_sub(2)
    }
    /// What the user should know of how the file was read.
    fn notice(&self) -> Option<String> {
        None
    }
    /// Complete only once the end has been read.
    fn damage(&self) -> Option<Damage>;
    /// About how long a channel is, if that is known and the samples cost more to decode again than to keep.
    fn costly_samples(&self) -> Option<u64> {
        None
    }
}

/// Why a file does not open.
#[derive(Debug, PartialEq, Eq)]
pub enum Refusal {
    /// The cause and the remedy.
    Damaged(String),
    /// What it is, as the start of a sentence. The remedy is to convert it.
    NotDecoded(String),
}

impl From<&str> for Refusal {
    fn from(cause: &str) -> Self {
        Self::Damaged(cause.to_owned())
    }
}

impl From<String> for Refusal {
    fn from(cause: String) -> Self {
        Self::Damaged(cause)
    }
}

pub fn open(file: &AudioFile) -> Result<Box<dyn Decoder>> {
    let io_error = |error| FileError::io(&file.path, &error);
    let mut source = source_of(file)?;
    let mut head = Vec::new();
    source.by_ref().take(64).read_to_end(&mut head).map_err(io_error)?;
    source.rewind().map_err(io_error)?;
    let (container, path) = (Container::of(&head), &file.path);
    let flags = flags_for_bare_samples(path).filter(|_| container.is_none() && !head.is_empty());
    let opened = match flags {
        Some(_) => Err(Refusal::NotDecoded("it is audio with no header to give its encoding and rate".into())),
        None => decoder_for(file, source, container, &head),
    };
    opened.map_err(|refusal| match refusal {
        Refusal::Damaged(cause) => FileError::new(path, cause),
        Refusal::NotDecoded(what) => {
            FileError::new(path, format!("{what}; convert it with `{}`", conversion(path, flags)))
        }
    })
}

fn source_of(file: &AudioFile) -> Result<Box<dyn MediaSource>> {
    Ok(match &file.bytes {
        Some(bytes) => Box::new(Cursor::new(bytes.clone())),
        None => Box::new(file.open()?),
    })
}

fn compressed(file: &AudioFile, source: Box<dyn MediaSource>) -> Result<Box<dyn Decoder>, Refusal> {
    let first = Compressed::open(source, 0)?;
    Ok(match first.audio_tracks() {
        1 => Box::new(first),
        tracks => {
            let second = source_of(file).ok().and_then(|source| Compressed::open(source, 1).ok());
            Box::new(Tracks::new(first, second, tracks))
        }
    })
}

/// The command that makes a copy which can be read, under a name that keeps it with its call.
fn conversion(path: &Path, flags: Option<&str>) -> String {
    let copy = path.with_extension(if has_extension(path, &["wav"]) { "flac" } else { "wav" });
    let quoted = |path: &Path| shlex::try_quote(&path.to_string_lossy()).map(Cow::into_owned).unwrap_or_default();
    let words = [Some("ffmpeg"), flags, Some("-i")].into_iter().flatten().map(str::to_owned);
    words.chain([quoted(path), quoted(&copy)]).collect::<Vec<_>>().join(" ")
}

fn decoder_for(
    file: &AudioFile,
    source: Box<dyn MediaSource>,
    container: Option<Container>,
    head: &[u8],
) -> Result<Box<dyn Decoder>, Refusal> {
    let decoder: Box<dyn Decoder> = match container {
        Some(Container::Wav) => Wav::open(source)?.into_decoder(),
        Some(Container::OnlyAudio | Container::AnyMedia) => compressed(file, source)?,
        Some(Container::NotDecoded(name)) => {
            return Err(Refusal::NotDecoded(format!("it is {name} audio, which is not read")));
        }
        None if head.is_empty() => return Err("the file is empty; export or download the recording again".into()),
        None if head.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace()) => {
            return Err("this is text, not audio (a saved error page or a link?); download the recording again".into());
        }
        // A stream cut mid-frame has no signature, but the demuxer can find its first whole frame.
        None => Box::new(
            Compressed::open(source, 0)
                .map_err(|_| Refusal::NotDecoded("not WAV, MP3, FLAC, Ogg, MP4, WebM or AIFF audio".into()))?,
        ),
    };
    let rate_hz = decoder.sample_rate_hz();
    if !SAMPLE_RATES_HZ.contains(&rate_hz) {
        let (low, high) = SAMPLE_RATES_HZ.into_inner();
        return Err(format!("its sample rate, {rate_hz} Hz, is outside {low} to {high} Hz; export it again").into());
    }
    Ok(decoder)
}
