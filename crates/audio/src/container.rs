//! Tells audio from other files, by its first bytes or its name, whether or not it can be decoded.

use std::path::Path;

/// Of the formats that are read.
pub const AUDIO_EXTENSIONS: [&str; 17] = [
    "wav", "wave", "rf64", "mp3", "flac", "ogg", "oga", "opus", "m4a", "aac", "aif", "aiff", "aifc", "weba", "mka",
    "mp4", "webm",
];
/// Audio that must be converted first.
const NOT_DECODED: [&str; 10] = ["amr", "wma", "au", "caf", "w64", "spx", "gsm", "ulaw", "mulaw", "alaw"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    Wav,
    /// MP3, FLAC, Ogg, AIFF or bare AAC.
    OnlyAudio,
    /// MP4 or WebM, which may as well hold a film or a photo.
    AnyMedia,
    /// By the format's name.
    NotDecoded(&'static str),
}

impl Container {
    pub fn of(head: &[u8]) -> Option<Self> {
        let at = |offset: usize, bytes: &[u8]| head.get(offset..).is_some_and(|rest| rest.starts_with(bytes));
        let begins = |signatures: &[&[u8]]| signatures.iter().any(|signature| at(0, signature));
        Some(match head {
            _ if (at(0, b"RIFF") && at(8, b"WAVE")) || begins(&[b"RF64", b"BW64"]) => Self::Wav,
            _ if begins(&[b"fLaC", b"OggS"]) || (at(0, b"FORM") && at(8, b"AIF")) || at(4, b"ftypM4A") => {
                Self::OnlyAudio
            }
            _ if at(4, b"ftyp") || at(0, b"\x1a\x45\xdf\xa3") => Self::AnyMedia,
            [b'I', b'D', b'3', 2..=4, ..] => Self::OnlyAudio,
            // A frame's sync bits, and then layer III for MP3 or no layer for AAC.
            [0xff, second, ..] if second & 0xe6 == 0xe2 || second & 0xf6 == 0xf0 => Self::OnlyAudio,
            _ if at(0, b"#!AMR") => Self::NotDecoded("AMR"),
            _ if at(0, b".snd\0") => Self::NotDecoded("Sun AU"),
            _ if at(0, b"caff\0") => Self::NotDecoded("Core Audio"),
            _ if at(0, b"riff\x2e\x91") => Self::NotDecoded("Wave64"),
            _ if at(0, b"RIFX") && at(8, b"WAVE") => Self::NotDecoded("big-endian WAV"),
            _ if at(0, b"\x30\x26\xb2\x75") => Self::NotDecoded("Windows Media"),
            _ if at(0, b"NIST_1A") => Self::NotDecoded("NIST SPHERE"),
            _ => return None,
        })
    }
}

fn extension_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

pub fn has_audio_extension(path: &Path) -> bool {
    AUDIO_EXTENSIONS.contains(&extension_of(path).as_str()) || must_be_converted(path)
}

pub fn must_be_converted(path: &Path) -> bool {
    NOT_DECODED.contains(&extension_of(path).as_str())
}

pub fn may_be_video(path: &Path) -> bool {
    matches!(extension_of(path).as_str(), "mp4" | "webm")
}

/// What ffmpeg must be told of samples that have no header, going by the file's extension and by a phone line's custom.
pub fn flags_for_bare_samples(path: &Path) -> Option<&'static str> {
    match extension_of(path).as_str() {
        "ulaw" | "mulaw" | "ul" | "pcmu" => Some("-f mulaw -ar 8000"),
        "alaw" | "al" | "pcma" => Some("-f alaw -ar 8000"),
        "pcm" | "raw" | "sln" => Some("-f s16le -ar 8000"),
        "gsm" => Some("-f gsm"),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_container_is_known_by_its_first_bytes_and_text_is_none() {
        assert_eq!(Container::of(b"FORM\0\0\0\0AIFCFVER"), Some(Container::OnlyAudio));
        assert_eq!(Container::of(b"\0\0\0\x1cftypisom"), Some(Container::AnyMedia));
        assert_eq!(Container::of(b"#!AMR-WB\n"), Some(Container::NotDecoded("AMR")));
        for text in [&b"FORM: please sign"[..], b"caffeine: 2", b"\xff\xfe{\0", b"#!/bin/sh", b""] {
            assert_eq!(Container::of(text), None);
        }
    }
}
