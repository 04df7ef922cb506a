//! Copies of the demo calls, in a folder that a test may change.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;
use tempfile::TempDir;

use super::harness::{Harness, in_project, settings};
use crate::tui::settings::Settings;

pub struct Scratch(TempDir);

fn demo_log(name: &str) -> Vec<Value> {
    let log = fs::read_to_string(in_project(&format!("assets/demo/{name}/events.jsonl"))).unwrap();
    log.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

impl Scratch {
    pub fn with(names: &[&str]) -> Self {
        let scratch = Self(tempfile::tempdir().unwrap());
        for name in names {
            fs::create_dir(scratch.path(name)).unwrap();
            scratch.copy_audio(name, name);
            scratch.edit_log(name, |_| {});
        }
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn copy_audio(&self, from_demo: &str, to: &str) {
        fs::copy(in_project(&format!("assets/demo/{from_demo}/call.flac")), self.path(to).join("call.flac")).unwrap();
    }

    /// Writes the call's log as the demo has it, changed by `edit`.
    pub fn edit_log(&self, name: &str, edit: impl FnOnce(&mut Vec<Value>)) {
        let mut events = demo_log(name);
        edit(&mut events);
        let lines: Vec<_> = events.iter().map(Value::to_string).collect();
        fs::write(self.path(name).join("events.jsonl"), lines.join("\n") + "\n").unwrap();
    }

    pub fn open(&self) -> Harness {
        Harness::on(vec![self.0.path().to_owned()], settings())
    }

    pub fn watch(&self) -> Harness {
        Harness::on(vec![self.0.path().to_owned()], Settings { watch: true, ..settings() })
    }
}
