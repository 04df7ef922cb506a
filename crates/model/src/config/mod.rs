//! `earwitness.toml`: thresholds, severities, channel layout, tools and phrase lists.

pub mod mapping;
mod thresholds;
pub mod tools;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;
pub use thresholds::Thresholds;

use crate::call::{Side, Tap};
use crate::code::Code;
use crate::error::{FileError, Result};

pub const FILE_NAME: &str = "earwitness.toml";

/// Extra phrases by language, then by the name of the list that they extend.
pub type PhraseLists = BTreeMap<String, BTreeMap<String, Vec<String>>>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub recording: Layout,
    pub thresholds: Thresholds,
    /// Severities by finding code.
    pub severities: BTreeMap<Code, Level>,
    pub tools: tools::ToolRules,
    pub phrases: PhraseLists,
    // Patterns may spell out what they hide, and who reviews does not bear on a diagnosis.
    #[serde(skip_serializing)]
    pub redact: Redact,
    #[serde(skip_serializing)]
    pub review: Review,
    #[serde(skip_serializing)]
    pub judge: Judge,
    #[serde(skip_serializing)]
    pub cache: CacheSize,
    /// `rules/` reads these, with their lines.
    #[serde(skip_serializing)]
    pub rule: serde::de::IgnoredAny,
    #[serde(skip_serializing)]
    pub mapping: Vec<mapping::Mapping>,
}

/// What to assume of recordings whose logs do not say.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Layout {
    pub agent_channel: Option<Side>,
    pub offset_ms: Option<i32>,
    pub tap: Option<Tap>,
    /// Whether to judge the other party, because the logs are a test caller's. Unset, the transcripts may tell.
    pub swap_roles: Option<bool>,
    /// A tag such as `es` or `pt-BR`.
    pub language: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Error,
    Warning,
    Info,
    Off,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Redact {
    pub patterns: Vec<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Review {
    pub reviewer: Option<String>,
    /// Relative to the config file.
    pub marks_dir: Option<PathBuf>,
    pub ascii: bool,
}

/// What a language model is told of the business. Where the model is, and its key, are never settings: a folder from
/// elsewhere could otherwise send its reader's calls anywhere.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Judge {
    about: Option<String>,
    /// Relative to the config file. [`Config::read`] adds its text to `about`.
    about_file: Option<PathBuf>,
}

impl Judge {
    /// The business's facts and policy.
    pub fn facts(&self) -> Option<&str> {
        self.about.as_deref().map(str::trim).filter(|facts| !facts.is_empty())
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CacheSize {
    max_mib: u32,
}

impl Default for CacheSize {
    fn default() -> Self {
        Self { max_mib: 2048 }
    }
}

impl CacheSize {
    /// `None` when the cache is turned off.
    pub fn most_bytes(self) -> Option<u64> {
        (self.max_mib > 0).then_some(u64::from(self.max_mib) << 20)
    }
}

impl Config {
    pub fn read(path: &Path) -> Result<Self> {
        let text = crate::files::read_text(path)?;
        let mut config: Self = toml::from_str(&text).map_err(|error| {
            let line = error.span().map_or(1, |at| text.bytes().take(at.start).filter(|&b| b == b'\n').count() + 1);
            FileError::new(path, format!("line {line}: {}", error.message().trim()))
        })?;
        config.thresholds.validate().map_err(|cause| FileError::new(path, cause))?;
        config.review.marks_dir = config.review.marks_dir.map(|dir| path.with_file_name("").join(dir));
        if let Some(file) = config.judge.about_file.take() {
            let more = crate::files::read_text(&path.with_file_name("").join(file))?;
            config.judge.about = Some(format!("{}\n{more}", config.judge.about.unwrap_or_default()));
        }
        Ok(config)
    }

    /// The nearest config file at or above `folder`.
    pub fn nearest(folder: &Path) -> Option<PathBuf> {
        folder.ancestors().map(|dir| dir.join(FILE_NAME)).find(|path| path.is_file())
    }

    /// The settings that differ from their defaults, as `section.key`.
    pub fn changed(&self) -> BTreeMap<String, Value> {
        let sections = |config: &Self| serde_json::to_value(config).unwrap_or_default();
        let (ours, defaults) = (sections(self), sections(&Self::default()));
        let mut changed = BTreeMap::new();
        for (section, keys) in ours.as_object().into_iter().flatten() {
            for (key, value) in keys.as_object().into_iter().flatten() {
                if defaults[section][key] != *value {
                    changed.insert(format!("{section}.{key}"), value.clone());
                }
            }
        }
        changed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_changed_settings_are_listed() {
        let text = "[thresholds]\ndead_air_ms = 6000\nturn_pause_ms = 400\n[severities]\nDEAD_AIR = 'error'";
        let changed = toml::from_str::<Config>(text).unwrap().changed();
        assert_eq!(changed.keys().collect::<Vec<_>>(), ["severities.DEAD_AIR", "thresholds.dead_air_ms"]);
    }
}
