//! The arguments of every command that reads calls.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use clap::builder::{FalseyValueParser, PossibleValuesParser};
use earwitness_analysis::diagnosis::Overrides;
use earwitness_analysis::marks::MarkStore;
use earwitness_analysis::rules::RuleBook;
use earwitness_analysis::wording::Lexicon;
use earwitness_audio::cache::Cache;
use earwitness_import as import;
use earwitness_import::{Discovery, Readers, unpack};
use earwitness_model::call::time::MAX_CALL_MS;
use earwitness_model::call::{Side, Speaker, Tap};
use earwitness_model::config::Config;
use earwitness_model::error::FileError;
use earwitness_model::source::{Doubt, Media, SideFile, Source, Track, Unpacked};
use earwitness_model::text::count;
use earwitness_report::load::{Diagnoser, Selection};
use earwitness_report::report::Redactor;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::Failure;

#[derive(Clone, Debug, Default, clap::Args)]
pub struct Inputs {
    /// Calls: logs, transcripts, recordings, exports, or folders or zips of them; - is standard input
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Choosing and reading calls")]
pub struct Options {
    /// Only the call with this session id or name; repeat for several
    #[arg(long, value_name = "ID")]
    pub call: Vec<String>,
    /// Only calls that started at or after this date, time or age (2026-07-09, 2026-07-09T14:00Z, 24h)
    #[arg(long, value_name = "WHEN", value_parser = |text: &str| moment(text, false))]
    since: Option<Timestamp>,
    /// Only calls that started by this time, or by the end of this date
    #[arg(long, value_name = "WHEN", value_parser = |text: &str| moment(text, true))]
    until: Option<Timestamp>,
    /// Only calls with this label; repeat to require several
    #[arg(long, value_name = "K=V", value_parser = key_value)]
    label: Vec<(String, String)>,
    /// The agent's side of a stereo recording [default: right, unless the log or the words show otherwise]
    #[arg(long, value_name = "SIDE")]
    agent_channel: Option<Side>,
    /// Judge the other party: the log or transcript was written by a test caller
    #[arg(long)]
    swap_roles: bool,
    /// The position in the recording at which the call's clock reads 0; turns automatic alignment off
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = clap::value_parser!(i64).range(-MAX_CALL_MS..=MAX_CALL_MS))]
    offset_ms: Option<i64>,
    /// The recording of the one call named
    #[arg(long, value_name = "FILE")]
    recording: Option<PathBuf>,
    /// Where the recording was made; only the carrier's shows what reached the caller [default: as the log says]
    #[arg(long, value_name = "WHERE")]
    tap: Option<Tap>,
    /// A second recording of the one call named, from the carrier
    #[arg(long, value_name = "FILE")]
    carrier_recording: Option<PathBuf>,
    /// A transcript of the one call's agent channel: Whisper JSON, SRT or WebVTT
    #[arg(long, value_name = "FILE")]
    agent_transcript: Option<PathBuf>,
    /// The same for its caller channel
    #[arg(long, value_name = "FILE")]
    caller_transcript: Option<PathBuf>,
    /// Read logs as this format [default: recognised by content]
    #[arg(long, value_name = "FORMAT", value_parser = PossibleValuesParser::new(import::format_names()))]
    input_format: Option<String>,
    /// Settings [default: the nearest earwitness.toml at or above the current folder]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Keep marks here instead of beside each call
    #[arg(long, value_name = "DIR")]
    marks_dir: Option<PathBuf>,
    /// Also mask phone numbers, e-mail addresses and configured patterns in all exported text
    #[arg(long)]
    redact: bool,
    /// Measure every recording anew, and keep nothing in the cache folder
    #[arg(long, env = "EARWITNESS_NO_CACHE", value_parser = FalseyValueParser::new())]
    no_cache: bool,
    #[arg(skip)]
    unpacked: Unpackings,
}

/// By path, and made only once: standard input cannot be read twice, and `--watch` looks for calls again and again.
#[derive(Clone, Debug, Default)]
struct Unpackings(Arc<OnceLock<Vec<Unpacking>>>);

/// They are no choice of the user's, so options that differ only in them are the same.
impl PartialEq for Unpackings {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// `None` for a path that is opened as it is.
type Unpacking = Result<Option<Arc<Unpacked>>, FileError>;

pub fn key_value(text: &str) -> Result<(String, String), String> {
    text.split_once('=')
        .map(|(key, value)| (key.to_owned(), value.to_owned()))
        .ok_or_else(|| "expected KEY=VALUE".to_owned())
}

/// A date or a time with no zone is local. A date alone ends with its last instant when `is_end`.
pub fn moment(text: &str, is_end: bool) -> Result<Timestamp, String> {
    let local =
        |time: jiff::civil::DateTime| time.to_zoned_datetime(TimeZone::system()).ok().map(|zoned| zoned.timestamp());
    let date = || text.parse::<jiff::civil::Date>().ok().filter(|_| !text.contains(['T', ':']));
    let age = || Some(jiff::ZonedDateTime::now().checked_sub(text.parse::<jiff::Span>().ok()?.abs()).ok()?.timestamp());
    (text.parse().ok())
        .or_else(|| local(date()?.to_datetime(if is_end { jiff::civil::Time::MAX } else { jiff::civil::Time::MIN })))
        .or_else(|| local(text.parse().ok()?))
        .or_else(age)
        .ok_or_else(|| "expected a date (2026-07-09), a time (2026-07-09T14:00Z) or an age (24h, 7d)".to_owned())
}

impl Options {
    /// The diagnoser and the redactor under `--config`, or else the nearest config file.
    pub fn diagnoser(&self) -> Result<(Diagnoser, Redactor), Failure> {
        self.diagnoser_under(self.config_path().as_deref())
    }

    fn config_path(&self) -> Option<PathBuf> {
        self.config.clone().or_else(|| Config::nearest(&std::env::current_dir().ok()?))
    }

    fn readers(&self) -> Result<Readers, FileError> {
        let forced_format = import::format_names().into_iter().find(|name| self.input_format.as_deref() == Some(name));
        let Some(path) = self.config_path() else { return Ok(Readers { forced_format, mappings: Vec::new() }) };
        let mappings = Config::read(&path)?.mapping;
        mappings.iter().try_for_each(import::mapping::validate).map_err(|cause| FileError::new(path, cause))?;
        Ok(Readers { forced_format, mappings })
    }

    /// Whether no flag but `--since`, `--until` and `--label` bears on saved reports.
    pub fn leaves_reports_as_saved(&self) -> bool {
        let choosing = Self { since: self.since, until: self.until, label: self.label.clone(), ..Self::default() };
        *self == Self { config: self.config.clone(), no_cache: self.no_cache, ..choosing }
    }

    pub fn diagnoser_under(&self, path: Option<&Path>) -> Result<(Diagnoser, Redactor), Failure> {
        let mut config = path.map(Config::read).transpose()?.unwrap_or_default();
        config.recording.tap = self.tap.or(config.recording.tap);
        let invalid =
            |cause: String| FileError::new(path.unwrap_or(Path::new(earwitness_model::config::FILE_NAME)), cause);
        let redactor = Redactor::new(&config.redact.patterns, self.redact).map_err(invalid)?;
        let named = [(&self.agent_transcript, Speaker::Agent), (&self.caller_transcript, Speaker::Caller)];
        let transcripts = named
            .into_iter()
            .filter_map(|(path, speaker)| Some(SideFile { path: path.clone()?, of: Track::Speaker(speaker) }));
        let diagnoser = Diagnoser {
            lexicon: Lexicon::new(&config.phrases).map_err(invalid)?,
            overrides: Overrides {
                agent_channel: self.agent_channel,
                swap_roles: self.swap_roles,
                offset_ms: self.offset_ms,
                tap: self.tap,
                transcripts: transcripts.collect(),
                may_be_unfinished: false,
            },
            selection: Selection { since: self.since, until: self.until, labels: self.label.clone() },
            mark_store: MarkStore::new(self.marks_dir.clone().or(config.review.marks_dir.clone())),
            rule_book: RuleBook::new(path)?,
            cache: config.cache.most_bytes().filter(|_| !self.no_cache).and_then(Cache::of_user),
            config,
        };
        Ok((diagnoser, redactor))
    }
}

impl Inputs {
    /// The calls named, with the files that could not be read.
    pub fn discover(&self) -> Result<Discovery, FileError> {
        let options = &self.options;
        let mut found = self.discover_all()?;
        if !options.call.is_empty() {
            self.keep_chosen_calls(&mut found);
        }
        if let Some(recording) = &options.recording {
            // The folder's own recordings are not calls of their own when the log is given another.
            if found.sources.iter().any(|source| source.log.is_some()) {
                found.sources.retain(|source| source.log.is_some());
            }
            for source in &mut found.sources {
                source.media = Some(Media::One(recording.clone().into()));
                source.doubts.retain(|doubt| !matches!(doubt, Doubt::Pairing(_)));
            }
        }
        if let Some(carrier) = &options.carrier_recording {
            import::add_carrier_recording(&mut found.sources, carrier)?;
        }
        let files =
            [&options.recording, &options.carrier_recording, &options.agent_transcript, &options.caller_transcript];
        let is_for_one = files.into_iter().any(Option::is_some);
        if is_for_one && found.sources.len() > 1 {
            let cause = format!(
                "it holds {}, and the recording and transcript flags are for one; choose it with --call",
                count(found.sources.len(), "call")
            );
            return Err(self.about_paths(cause));
        }
        Ok(found)
    }

    fn discover_all(&self) -> Result<Discovery, FileError> {
        let unpack_each = || self.paths.iter().map(|path| Ok(unpack(path)?.map(Arc::new))).collect();
        let unpackings = self.options.unpacked.0.get_or_init(unpack_each);
        let opened = |(path, unpacking): (&PathBuf, &Unpacking)| {
            Some(unpacking.as_ref().ok()?.as_ref().map_or(path, |unpacked| &unpacked.copy).clone())
        };
        let paths: Vec<PathBuf> = self.paths.iter().zip(unpackings).filter_map(opened).collect();
        let mut found = import::discover(&paths, Some(&self.options.readers()?));
        for unpacking in unpackings {
            match unpacking {
                Ok(Some(unpacked)) => found.note_origin(unpacked),
                Ok(None) => {}
                Err(error) => found.errors.push(error.clone()),
            }
        }
        Ok(found)
    }

    fn keep_chosen_calls(&self, found: &mut Discovery) {
        // In its folder a home-made transcript takes its recording's id, which it cannot know when named alone.
        if let ([source], [id], Some(_)) = (&mut found.sources[..], &self.options.call[..], &self.options.recording)
            && source.name != *id
            && source.log.as_ref().is_some_and(|log| log.format == import::homemade::NAME)
        {
            source.session_id.clone_from(id);
            source.name.clone_from(id);
        }
        let goes_by = |source: &Source, id: &String| source.session_id == *id || source.name == *id;
        found.sources.retain(|source| self.options.call.iter().any(|id| goes_by(source, id)));
        for id in self.options.call.iter().filter(|id| !found.sources.iter().any(|source| goes_by(source, id))) {
            found.errors.push(self.about_paths(format!("no call has the id {id}; `earwitness report` lists the ids")));
        }
    }

    /// Whether `file` lies in the call's own folder or one that the user named. A log may give any recording's path.
    pub fn covers(&self, source: &Source, file: &Path) -> bool {
        let real_folder = |path: &Path| {
            earwitness_model::files::openable(if path.is_dir() { path } else { path.parent()? }).canonicalize().ok()
        };
        let named = self.paths.iter().chain(&self.options.recording).map(PathBuf::as_path).chain([source.path()]);
        let named = named.chain(source.unpacked.iter().map(|unpacked| unpacked.copy.as_path()));
        real_folder(file).is_some_and(|folder| named.filter_map(real_folder).any(|named| folder.starts_with(named)))
    }

    pub fn about_paths(&self, cause: impl Into<String>) -> FileError {
        let paths: Vec<_> = self.paths.iter().take(3).map(|path| path.display().to_string()).collect();
        FileError::new(paths.join(", ") + if self.paths.len() > 3 { ", ..." } else { "" }, cause)
    }

    pub fn nothing_found(&self, any_passed_over: bool) -> FileError {
        self.about_paths(if any_passed_over {
            "no call fits --since, --until and --label; a call with no start time fits neither time"
        } else {
            "no call was found; name a log, a recording, a platform's export or a folder of them"
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_alone_spans_its_whole_day() {
        let (start, end) = (moment("2026-01-09", false).unwrap(), moment("2026-01-09", true).unwrap());
        assert_eq!(end.duration_since(start).as_secs(), 86_399);
        assert_eq!(moment("2026-01-09T14:00:00Z", true).unwrap().to_string(), "2026-01-09T14:00:00Z");
        assert!(moment("7d", false).unwrap() < moment("24h", false).unwrap());
        assert!(moment("lately", false).is_err());
    }
}
