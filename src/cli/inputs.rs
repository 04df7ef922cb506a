//! The arguments of every command that reads calls, as they were typed. `setup` makes them ready for use.

use std::path::{Path, PathBuf};

use clap::builder::{FalseyValueParser, NonEmptyStringValueParser, PossibleValuesParser};
use earwitness_analysis::diagnosis::{Overrides, Progress};
use earwitness_import as import;
use earwitness_model::call::time::MAX_CALL_MS;
use earwitness_model::call::{Side, Speaker, Tap};
use earwitness_model::config::Config;
use earwitness_model::error::FileError;
use earwitness_model::source::{SideFile, Source, Track};
use earwitness_model::when::{self, Period};
use earwitness_report::find::Filter;
use earwitness_report::load::Selection;
use jiff::{Timestamp, ZonedDateTime};

#[derive(Clone, Debug, Default, clap::Args)]
pub struct Inputs {
    /// Calls: logs, transcripts, recordings, exports, or folders or zips of them; - is standard input
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Choosing and reading calls")]
pub struct Options {
    /// Only the call with this session id or name; repeat for several
    #[arg(long, value_name = "ID")]
    pub call: Vec<String>,
    /// Only calls that hold every term: word, "a phrase", -word, a date, or agent: caller: tool: code: rule: outcome: verdict: review: label: on: since: until: and a value
    #[arg(long, value_name = "TERMS", allow_hyphen_values = true, value_parser = |text: &str| Filter::parse(text, &ZonedDateTime::now()))]
    find: Option<Filter>,
    /// Only calls that started at or after this local time (yesterday, monday, 14:00, 2h, "3 days ago", 2026-07-09)
    #[arg(long, value_name = "WHEN", value_parser = |text: &str| moment(text, false))]
    since: Option<Timestamp>,
    /// Only calls that started by this time, or by the end of this day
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
    pub recording: Option<PathBuf>,
    /// Where the recording was made; only the carrier's shows what reached the caller [default: as the log says]
    #[arg(long, value_name = "WHERE")]
    tap: Option<Tap>,
    /// The language spoken, such as es or pt-BR [default: the call's `language` label, else the config's, else detected]
    #[arg(long, value_name = "TAG", value_parser = NonEmptyStringValueParser::new())]
    language: Option<String>,
    /// A second recording of the one call named, from the carrier
    #[arg(long, value_name = "FILE")]
    pub carrier_recording: Option<PathBuf>,
    /// A transcript of the one call's agent channel: Whisper JSON, SRT or WebVTT
    #[arg(long, value_name = "FILE")]
    agent_transcript: Option<PathBuf>,
    /// The same for its caller channel
    #[arg(long, value_name = "FILE")]
    caller_transcript: Option<PathBuf>,
    /// Read logs as this format [default: recognised by content]
    #[arg(long, value_name = "FORMAT", value_parser = PossibleValuesParser::new(import::format_names()))]
    pub input_format: Option<String>,
    /// Settings [default: the nearest earwitness.toml at or above the current folder]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Keep marks and a model's answers here instead of beside each call
    #[arg(long, value_name = "DIR")]
    pub marks_dir: Option<PathBuf>,
    /// Also mask phone numbers, e-mail addresses and configured patterns in all exported text
    #[arg(long)]
    pub redact: bool,
    /// Measure every recording anew, and keep nothing in the cache folder
    #[arg(long, env = "EARWITNESS_NO_CACHE", value_parser = FalseyValueParser::new())]
    pub no_cache: bool,
}

pub fn key_value(text: &str) -> Result<(String, String), String> {
    text.split_once('=')
        .map(|(key, value)| (key.to_owned(), value.to_owned()))
        .ok_or_else(|| "expected KEY=VALUE".to_owned())
}

/// The first instant of a time as people say it, or with `is_end` its last.
pub fn moment(text: &str, is_end: bool) -> Result<Timestamp, String> {
    Period::said(text, &ZonedDateTime::now()).map(|period| if is_end { period.end } else { period.start })
}

impl Options {
    pub fn overrides(&self) -> Overrides {
        let named = [(&self.agent_transcript, Speaker::Agent), (&self.caller_transcript, Speaker::Caller)];
        let transcripts = named
            .into_iter()
            .filter_map(|(path, speaker)| Some(SideFile { path: path.clone()?, of: Track::Speaker(speaker) }));
        Overrides {
            agent_channel: self.agent_channel,
            swap_roles: self.swap_roles,
            offset_ms: self.offset_ms,
            tap: self.tap,
            language: self.language.clone(),
            transcripts: transcripts.collect(),
            progress: Progress::Unknown,
        }
    }

    /// `--config`, or else the nearest one.
    pub fn settings_file(&self) -> Option<PathBuf> {
        self.config.clone().or_else(|| Config::nearest(&std::env::current_dir().ok()?))
    }

    pub fn selection(&self) -> Selection {
        Selection {
            since: self.since,
            until: self.until,
            labels: self.label.clone(),
            search: self.find.clone().unwrap_or_default(),
        }
    }

    /// The flags that choose among calls, with each time as it was understood.
    fn conditions(&self) -> Vec<String> {
        let find = self.find.iter().map(|filter| format!("--find '{}'", filter.text()));
        let since = self.since.map(|at| format!("--since {}", when::local(at)));
        let until = self.until.map(|at| format!("--until {}", when::local(at)));
        let labels = self.label.iter().map(|(key, value)| format!("--label {key}={value}"));
        find.chain(since).chain(until).chain(labels).collect()
    }

    /// Whether a flag gives a file that can belong to one call only.
    pub fn is_for_one_call(&self) -> bool {
        [&self.recording, &self.carrier_recording, &self.agent_transcript, &self.caller_transcript]
            .into_iter()
            .any(Option::is_some)
    }
}

impl Inputs {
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
        let conditions = self.options.conditions();
        if !any_passed_over || conditions.is_empty() {
            return self
                .about_paths("no call was found; name a log, a recording, a platform's export or a folder of them");
        }
        let is_by_time = self.options.since.is_some() || self.options.until.is_some();
        let untimed = if is_by_time { "; a call with no start time fits no time" } else { "" };
        self.about_paths(format!("no call fits {}{untimed}", conditions.join(" and ")))
    }
}
