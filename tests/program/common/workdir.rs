//! A temporary folder in which the binary runs, out of reach of the user's settings and speakers.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use super::call::Call;
use super::tape::{Line, Tape};

pub const BINARY: &str = env!("CARGO_BIN_EXE_earwitness");

pub struct Workdir(TempDir);

pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Workdir {
    pub fn new() -> Self {
        let workdir = Self(TempDir::new().unwrap());
        fs::create_dir(workdir.path("")).unwrap();
        // The search for a config stops here, and ALSA knows no device.
        workdir.write("../earwitness.toml", "");
        workdir.write("../alsa.conf", "");
        workdir
    }

    /// With copies of the files in one of the repository's folders.
    pub fn copy_of(folder: &str) -> Self {
        let workdir = Self::new();
        for file in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap() {
            let file = file.unwrap();
            fs::copy(file.path(), workdir.path("").join(file.file_name())).unwrap();
        }
        workdir
    }

    pub fn with(calls: &[Call]) -> Self {
        let workdir = Self::new();
        for call in calls {
            workdir.add(call, &call.tape(Line::PHONE));
        }
        workdir
    }

    /// Puts the call in `calls/<name>`.
    pub fn add(&self, call: &Call, tape: &Tape) {
        self.write(&format!("calls/{}/call.wav", call.name), tape.stereo());
        self.add_log(call);
    }

    pub fn add_log(&self, call: &Call) {
        self.write(&format!("calls/{}/events.jsonl", call.name), call.lines());
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("workdir").join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Every file under `folder`, by its name in the workdir, in order.
    pub fn files(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let names = entries.map(|entry| format!("{folder}/{}", entry.unwrap().file_name().display()));
        let mut files: Vec<_> =
            names.flat_map(|name| if self.path(&name).is_dir() { self.files(&name) } else { vec![name] }).collect();
        files.sort();
        files
    }

    /// This process's variables, with those that change what the binary does fixed or left out.
    pub fn environment(&self) -> Vec<(OsString, OsString)> {
        let personal = ["EARWITNESS_", "LANG", "LC_", "NO_COLOR", "CLICOLOR", "COLUMNS"];
        let inherited = std::env::vars_os()
            .filter(|(name, _)| !personal.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)));
        let fixed = [("TZ", "UTC"), ("USER", "tester"), ("TERM", "xterm-256color")];
        let alsa = ("ALSA_CONFIG_PATH".into(), self.path("../alsa.conf").into());
        let cache = ("XDG_CACHE_HOME".into(), self.path("../cache").into());
        inherited.chain(fixed.map(|(name, value)| (name.into(), value.into()))).chain([alsa, cache]).collect()
    }

    /// `args` are split as a shell would split them.
    pub fn command(&self, args: &str) -> Command {
        let mut command = Command::new(BINARY);
        command.args(shlex::split(args).unwrap()).current_dir(self.path("")).env_clear().envs(self.environment());
        command
    }

    pub fn run(&self, args: &str) -> Run {
        Run::of(&mut self.command(args))
    }

    /// What a command that must succeed printed.
    #[track_caller]
    pub fn out(&self, args: &str) -> String {
        let run = self.run(args);
        assert_eq!(run.code, 0, "{args}: {}{}", run.out, run.err);
        run.out
    }

    /// What a command printed with `--format json`, whatever its exit code.
    #[track_caller]
    pub fn json(&self, args: &str) -> Value {
        let run = self.run(&format!("{args} --format json"));
        serde_json::from_str(&run.out).unwrap_or_else(|error| panic!("{args}: {error}: {}", run.err))
    }

    #[track_caller]
    pub fn reports(&self, args: &str) -> Vec<Value> {
        let lines = self.out(&format!("report {args} --format json"));
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The report on the one call that `args` name.
    #[track_caller]
    pub fn report(&self, args: &str) -> Value {
        let mut reports = self.reports(args);
        assert_eq!(reports.len(), 1, "{args} holds one call");
        reports.remove(0)
    }

    /// The session ids of the calls that `args` name.
    #[track_caller]
    pub fn ids(&self, args: &str) -> Vec<String> {
        self.reports(args).iter().map(|report| report["session_id"].as_str().unwrap().to_owned()).collect()
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
    }

    /// Exit 2, with a message that has all of `words`.
    #[track_caller]
    pub fn assert_refused(&self, words: &[&str]) {
        let has_words = words.iter().all(|words| self.err.contains(words));
        assert!(self.code == 2 && has_words, "exit {}, expected 2 and {words:?}: {}", self.code, self.err);
    }
}
