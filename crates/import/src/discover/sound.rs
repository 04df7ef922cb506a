//! What audio files are to each other. Their names say which to compare; lengths, channels and the sound decide.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use earwitness_audio::{Outline, Sketch};
use earwitness_model::source::Media;

/// Encoders pad a copy, and a vendor's mix may begin a moment apart from its channels.
const SAME_LENGTH_MS: i64 = 1500;
const SAME_LENGTH_PERCENT: i64 = 3;
const OTHER_RECORDER_MS: i64 = 10_000;
/// Enough for the greeting, which calls share, and the talk after it, which they do not.
const COPY_SAMPLE_MS: i64 = 30_000;
/// A clip is looked for this far into its call, which bounds the work.
const SEARCHED_MS: i64 = 600_000;

/// One recording's files, read only as far as a question needs.
pub struct Sound {
    paths: Vec<PathBuf>,
    outline: OnceCell<Option<Outline>>,
    start: OnceCell<Option<Sketch>>,
    whole: OnceCell<Option<Sketch>>,
}

impl Sound {
    pub fn of_file(path: &Path) -> Self {
        Self::of(&Media::One(path.to_owned().into()))
    }

    pub fn of(media: &Media) -> Self {
        let (outline, start, whole) = Default::default();
        Self { paths: media.files().iter().map(|file| file.path.clone()).collect(), outline, start, whole }
    }

    fn outline(&self) -> Option<Outline> {
        *self.outline.get_or_init(|| {
            let each: Vec<Outline> = self.paths.iter().map(|path| Outline::of(path)).collect::<Option<_>>()?;
            let duration_ms = each.iter().map(|it| it.duration_ms).max()?;
            Some(Outline { channels: each.iter().map(|it| it.channels).sum(), duration_ms })
        })
    }

    /// 0 for a file that cannot be read.
    pub fn channels(&self) -> usize {
        self.outline().map_or(0, |it| it.channels)
    }

    pub fn duration_ms(&self) -> Option<i64> {
        self.outline().map(|it| it.duration_ms)
    }

    fn sketch<'a>(&self, kept: &'a OnceCell<Option<Sketch>>, most_ms: i64) -> Option<&'a Sketch> {
        kept.get_or_init(|| Sketch::of(&self.paths.iter().map(PathBuf::as_path).collect::<Vec<_>>(), most_ms)).as_ref()
    }

    /// One party's file may have two channels, with the same sound on both or none on one.
    pub fn has_two_parties(&self) -> bool {
        self.channels() > 1 && self.sketch(&self.start, COPY_SAMPLE_MS).is_some_and(Sketch::has_two_parties)
    }

    pub fn is_as_long_as(&self, other: &Self) -> bool {
        let lengths = self.duration_ms().zip(other.duration_ms());
        lengths.is_some_and(|(a, b)| (a - b).abs() <= SAME_LENGTH_MS.max(a.max(b) * SAME_LENGTH_PERCENT / 100))
    }

    /// As two recorders of one call are, which start and stop on their own.
    pub fn is_about_as_long_as(&self, other: &Self) -> bool {
        self.duration_ms().zip(other.duration_ms()).is_some_and(|(a, b)| (a - b).abs() <= OTHER_RECORDER_MS)
    }

    /// Whether `other` begins with sound that this one's start has. `None` when it has too little to tell.
    pub fn begins_like(&self, other: &Self) -> Option<bool> {
        self.sketch(&self.start, COPY_SAMPLE_MS)?.holds(other.sketch(&other.start, COPY_SAMPLE_MS)?)
    }

    pub fn is_copy_of(&self, other: &Self) -> bool {
        self.is_as_long_as(other) && other.begins_like(self) != Some(false)
    }

    /// Whether `part` is no longer than this, and has no sound that this lacks.
    pub fn holds(&self, part: &Self) -> bool {
        let fits =
            self.is_as_long_as(part) || (part.duration_ms().is_some() && part.duration_ms() < self.duration_ms());
        let has_its_sound = || self.sketch(&self.whole, SEARCHED_MS)?.holds(part.sketch(&part.start, COPY_SAMPLE_MS)?);
        fits && has_its_sound() != Some(false)
    }
}
