//! What a file's name says about which call it belongs to.

use std::path::Path;
use std::sync::LazyLock;

use earwitness_model::files::{file_name, folder_of, stem_of};
use earwitness_model::pattern::built_in;
use regex::Regex;

/// Words that say what kind of file it is, and not whose.
const GENERIC_WORDS: &str = "asr audio call calls conversation conversations dialog dialogue dual event events full log \
    logs md meta metadata mix mixed mono mp3 rec recording recordings session sessions stereo transcript \
    transcription transcriptions transcripts turns vcon wav whisper";
/// A generic name takes its folder's, as in `call-7/audio/recording.mp3`.
const FOLDERS_CONSULTED: usize = 2;
/// From this many digits a number is a date or a Unix time, and does not count calls.
const TIME_DIGITS: usize = 8;
const SHORTEST_ID: usize = 16;

/// A UUID, a date with any time, or a run of letters and digits.
static PIECE: LazyLock<Regex> = LazyLock::new(|| {
    let uuid = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}";
    let time = "20[0-9]{2}-?[01][0-9]-?[0-3][0-9](?:[t_ -][0-2][0-9][-:_.]?[0-5][0-9](?:[-:_.]?[0-5][0-9])?z?)?";
    built_in(Regex::new(&format!(r"(?<uuid>{uuid})|(?<time>{time})(?:[-_. ]|$)|[^-_. ]+")))
});

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Word(String),
    Number(u32),
    /// The digits of a date or a time.
    Time(String),
    /// A UUID or a platform's id: too long to be shared by chance.
    Id(String),
}

impl Part {
    pub fn is_readable(&self) -> bool {
        matches!(self, Self::Word(_) | Self::Number(_))
    }
}

/// The parts of a name that tell calls apart. `call-07.mp3` and `transcript_7.txt` have the same.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Name {
    pub parts: Vec<Part>,
    /// The file's own name was generic, so these are its folder's.
    pub is_folders: bool,
}

impl Name {
    pub fn of_file(path: &Path) -> Self {
        Self::of(&stem_of(path), folder_of(path))
    }

    pub fn of(stem: &str, folder: &Path) -> Self {
        let own = parts(stem);
        if !own.is_empty() {
            return Self { parts: own, is_folders: false };
        }
        let mut above = folder.ancestors().take(FOLDERS_CONSULTED).map(|folder| parts(&file_name(folder)));
        Self { parts: above.find(|parts| !parts.is_empty()).unwrap_or_default(), is_folders: true }
    }
}

pub fn parts(text: &str) -> Vec<Part> {
    let text = text.to_lowercase();
    let mut parts = Vec::new();
    for piece in PIECE.captures_iter(&text) {
        if let Some(time) = piece.name("time") {
            parts.push(Part::Time(time.as_str().chars().filter(char::is_ascii_digit).collect()));
        } else if piece.name("uuid").is_some() || is_id(&piece[0]) {
            parts.push(Part::Id(piece[0].to_owned()));
        } else if !is_generic_word(&piece[0]) {
            parts.extend(letters_and_digits(&piece[0]).into_iter().filter_map(word_or_number));
        }
    }
    parts
}

fn is_id(piece: &str) -> bool {
    let changes_between_letters_and_digits = letters_and_digits(piece).len().saturating_sub(1);
    piece.len() >= SHORTEST_ID && changes_between_letters_and_digits >= 3
}

/// `call07b` is `call`, `07` and `b`.
fn letters_and_digits(piece: &str) -> Vec<String> {
    let characters: Vec<char> = piece.chars().filter(|c| c.is_alphanumeric()).collect();
    characters.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).map(String::from_iter).collect()
}

fn word_or_number(run: String) -> Option<Part> {
    match run.parse() {
        Ok(number) if run.len() < TIME_DIGITS => Some(Part::Number(number)),
        _ if run.starts_with(|c: char| c.is_ascii_digit()) => Some(Part::Time(run)),
        _ => (!is_generic_word(&run)).then_some(Part::Word(run)),
    }
}

fn is_generic_word(word: &str) -> bool {
    GENERIC_WORDS.split(' ').any(|generic| generic == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn name(path: &str) -> Vec<Part> {
        Name::of_file(Path::new(path)).parts
    }

    #[test]
    fn words_for_the_kind_of_file_and_leading_zeros_do_not_count() {
        for path in ["Call07.mp3", "transcript_7.txt.gz", "7-events.jsonl", "call-7/audio/recording.wav"] {
            assert_eq!(name(path), [Part::Number(7)], "{path}");
        }
    }

    #[test]
    fn a_time_and_an_id_are_each_one_part() {
        let time = Part::Time("20260309140520".into());
        for path in ["refill_2026-03-09T14-05-20Z.txt", "refill 20260309_140520.mp3"] {
            assert_eq!(name(path), [Part::Word("refill".into()), time.clone()], "{path}");
        }
        let (uuid, sid) = ("605be7ff-3872-46f2-b6b4-d509876a8d79", "ca24afb2b30adb28ae4c");
        assert_eq!(name(&format!("{uuid}_{sid}.mp3")), [Part::Id(uuid.into()), Part::Id(sid.into())]);
        assert_eq!(name("appointmentrequest12.mp3"), [Part::Word("appointmentrequest".into()), Part::Number(12)]);
    }
}
