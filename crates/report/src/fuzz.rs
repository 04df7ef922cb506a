//! What `make fuzz` runs: each target saves its input as one of a call's files, and reads it. Some calls go on to every output.
//!
//! It is built only for fuzzing and for tests, and is no part of the library.

use std::path::{Path, PathBuf};
use std::{fs, io};

use earwitness_analysis::diagnosis::Diagnosis;
use earwitness_analysis::rules::RuleBook;
use earwitness_audio::Recording;
use earwitness_audio::cache::Cache;
use earwitness_import as import;
use earwitness_import::{Readers, unpack};
use earwitness_model::config::Config;
use earwitness_model::source::Media;
use twox_hash::XxHash3_128;

use crate::load::Diagnoser;
use crate::page::PageWriter;
use crate::problems::Problems;
use crate::report::{Redactor, Report, csv, markdown, text};
use crate::stats::digest::CallDigest;

const JUDGED_ONE_IN: u128 = 32;
const RECORDING: (&str, &str) = ("call.flac", "assets/demo/false-claim/call.flac");
const LOG: (&str, &str) = ("events.jsonl", "assets/demo/false-claim/events.jsonl");
const HOME_MADE_LOG: (&str, &str) = ("call.jsonl", "fuzz/seeds/mapped-log/events.jsonl");
const SETTINGS: (&str, &str) = (earwitness_model::config::FILE_NAME, "fuzz/seeds/settings/earwitness.toml");

struct Target {
    name: &'static str,
    /// The name that the input is saved under.
    file: &'static str,
    /// The call's other files: each one's name, and where it is copied from.
    beside: &'static [(&'static str, &'static str)],
    /// Files and folders of inputs to start from, beside those in `fuzz/seeds/<name>`.
    seeds: &'static [&'static str],
}

const TARGETS: [Target; 13] = [
    Target { name: "audio", file: "call.wav", beside: &[], seeds: &["fixtures/audio"] },
    Target {
        name: "event-log",
        file: LOG.0,
        beside: &[RECORDING],
        seeds: &[LOG.1, "assets/demo/slow-lookup/events.jsonl"],
    },
    Target { name: "export", file: "call.json", beside: &[RECORDING], seeds: &["fixtures/formats"] },
    Target { name: "media-stream", file: "stream.log", beside: &[], seeds: &[] },
    Target { name: "saved-report", file: "state_audio_timeline.json", beside: &[], seeds: &[] },
    Target { name: "text-transcript", file: "call.txt", beside: &[RECORDING], seeds: &[] },
    Target { name: "table-transcript", file: "call.csv", beside: &[RECORDING], seeds: &[] },
    Target { name: "json-transcript", file: "call.json", beside: &[RECORDING], seeds: &[] },
    Target { name: "side-transcript", file: "call.caller.srt", beside: &[RECORDING], seeds: &[] },
    Target { name: "mapped-log", file: HOME_MADE_LOG.0, beside: &[RECORDING, SETTINGS], seeds: &[] },
    Target { name: "settings", file: SETTINGS.0, beside: &[RECORDING, HOME_MADE_LOG], seeds: &[] },
    Target { name: "marks", file: "false-claim.marks.jsonl", beside: &[RECORDING, LOG], seeds: &[] },
    Target { name: "zip", file: "calls.zip", beside: &[], seeds: &[] },
];

pub struct Fuzzer {
    target: &'static Target,
    folder: PathBuf,
    diagnoser: Diagnoser,
    redactor: Redactor,
}

impl Fuzzer {
    /// Makes the call's folder and a cache in `scratch`. The cache spares each input the measuring of the same recording.
    pub fn new(name: &str, scratch: &Path) -> io::Result<Self> {
        let target = TARGETS.iter().find(|target| target.name == name);
        let target = target.ok_or_else(|| io::Error::other(format!("there is no target {name}")))?;
        let folder = scratch.join("call");
        fs::create_dir_all(&folder)?;
        for (name, source) in target.beside {
            fs::copy(in_repository(source), folder.join(name))?;
        }
        let cache = Cache::new(scratch.join("cache"), 1 << 20, String::new());
        let diagnoser = Diagnoser { cache: Some(cache), ..Diagnoser::with_defaults().map_err(io::Error::other)? };
        Ok(Self { target, folder, diagnoser, redactor: Redactor::new(&[], true).map_err(io::Error::other)? })
    }

    #[must_use]
    pub fn seeds(&self) -> Vec<PathBuf> {
        let own = format!("fuzz/seeds/{}", self.target.name);
        let places = self.target.seeds.iter().copied().chain([own.as_str()]);
        places.flat_map(|place| files_under(in_repository(place))).collect()
    }

    /// Reading is many times quicker than judging, so only a share of the inputs is judged too.
    pub fn run(&mut self, input: &[u8]) -> io::Result<()> {
        let is_judged = XxHash3_128::oneshot(input).is_multiple_of(JUDGED_ONE_IN);
        self.take(input, is_judged).map(drop)
    }

    /// How many calls went through to every output. Bad input is refused, and only a panic or a hang is a fault.
    fn take(&mut self, input: &[u8], is_judged: bool) -> io::Result<usize> {
        let file = self.folder.join(self.target.file);
        fs::write(&file, input)?;
        let (Ok(readers), Ok(unpacked)) = (self.read_settings(), unpack(&file)) else { return Ok(0) };
        let folder = unpacked.as_ref().map_or(&self.folder, |unpacked| &unpacked.copy);
        let sources = import::discover(std::slice::from_ref(folder), Some(&readers)).sources;
        if !is_judged {
            for source in &sources {
                drop(earwitness_import::read_call(source));
            }
            self.read_attachment(file, input);
            return Ok(0);
        }
        let diagnoses = sources.iter().filter_map(|source| self.diagnoser.diagnose(source).ok()?);
        Ok(diagnoses.filter(|diagnosis| self.write_outputs(diagnosis).is_ok()).count())
    }

    /// These are otherwise read only when their call is judged.
    fn read_attachment(&self, file: PathBuf, input: &[u8]) {
        match self.target.name {
            "audio" => drop(Recording::scan(Media::One(file.into()))),
            "side-transcript" => drop(import::transcripts::read(&file)),
            "marks" => drop(earwitness_analysis::marks::file::parse(&String::from_utf8_lossy(input), self.target.file)),
            _ => {}
        }
    }

    fn read_settings(&mut self) -> Result<Readers, Box<dyn std::error::Error>> {
        let path = self.folder.join(SETTINGS.0);
        if path.is_file() {
            self.diagnoser.config = Config::read(&path)?;
            self.diagnoser.rule_book = RuleBook::new(Some(&path))?;
        }
        let mappings = self.diagnoser.config.mapping.clone();
        mappings.iter().try_for_each(import::mapping::validate)?;
        Ok(Readers { forced_format: None, mappings })
    }

    fn write_outputs(&self, diagnosis: &Diagnosis) -> Result<(), Box<dyn std::error::Error>> {
        let (report, out) = (Report::of(diagnosis, &self.redactor)?, &mut io::sink());
        text::write(out, &report, text::Detail::Full)?;
        markdown::write(out, &report)?;
        csv::write(out, &report)?;
        Problems::of(&[&CallDigest::of(&report)], None);
        PageWriter::new(&self.redactor, false).of_call(diagnosis)?;
        Ok(())
    }
}

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn files_under(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flatten().flat_map(|entry| files_under(entry.path())).collect(),
        Err(_) => Vec::from_iter(path.is_file().then_some(path)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A target whose seeds are all refused would fuzz nothing but the refusal.
    #[test]
    fn every_target_takes_a_seed_through_to_the_outputs() {
        for target in &TARGETS {
            let scratch = tempfile::tempdir().unwrap();
            let mut fuzzer = Fuzzer::new(target.name, scratch.path()).unwrap();
            let seeds = fuzzer.seeds();
            assert!(
                seeds.iter().any(|seed| fuzzer.take(&fs::read(seed).unwrap(), true).unwrap() == 1),
                "{}",
                target.name
            );
        }
    }
}
