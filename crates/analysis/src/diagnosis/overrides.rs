//! What the command line says of the calls, and how that ranks beside their logs and the settings.

use std::collections::BTreeMap;

use earwitness_model::call::{Call, Side, Tap};
use earwitness_model::config::Config;
use earwitness_model::source::SideFile;
use serde_json::{Value, json};

/// These outrank saved corrections, logs and the config. `evidence/roles` ranks the side and the swap.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Overrides {
    pub agent_channel: Option<Side>,
    pub swap_roles: bool,
    pub offset_ms: Option<i64>,
    pub tap: Option<Tap>,
    pub language: Option<String>,
    pub transcripts: Vec<SideFile>,
    pub progress: Progress,
}

/// What the command knows of a call whose log has no end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Progress {
    #[default]
    Unknown,
    /// Its folder is watched for calls as they are written.
    Watched,
    /// The command itself hung up.
    Ended,
}

impl Overrides {
    /// An importer's guess comes last.
    pub fn tap_of(&self, call: &Call, config: &Config) -> Option<Tap> {
        self.tap.or(call.recording.declared_tap).or(config.recording.tap).or(call.recording.tap)
    }

    pub fn language_of(&self, call: &Call, config: &Config) -> Option<String> {
        let tags = [self.language.as_ref(), call.labels.get("language"), config.recording.language.as_ref()];
        tags.into_iter().flatten().find(|tag| !tag.trim().is_empty()).cloned()
    }

    /// The settings that are not at their default, with each flag under the name of its setting.
    pub fn changed_settings(&self, config: &Config) -> BTreeMap<String, Value> {
        let flags = [
            ("agent_channel", json!(self.agent_channel)),
            ("swap_roles", json!(self.swap_roles.then_some(true))),
            ("offset_ms", json!(self.offset_ms)),
            ("tap", json!(self.tap)),
            ("language", json!(self.language)),
        ];
        let given = flags.into_iter().filter(|(_, value)| !value.is_null());
        config.changed().into_iter().chain(given.map(|(key, value)| (format!("recording.{key}"), value))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_language_is_the_flags_then_the_labels_then_the_settings() {
        let language = |flag: Option<&str>, label: Option<&str>, config: &str| {
            let labels = label.map(|tag| ("language".to_owned(), tag.to_owned())).into_iter().collect();
            let flags = Overrides { language: flag.map(str::to_owned), ..Overrides::default() };
            flags.language_of(&Call { labels, ..Call::default() }, &toml::from_str(config).unwrap())
        };
        let spanish = "recording.language = 'es'";
        assert_eq!(language(Some("de"), Some("ro"), spanish).as_deref(), Some("de"));
        assert_eq!(language(None, Some("ro"), spanish).as_deref(), Some("ro"));
        assert_eq!(language(None, Some(""), spanish).as_deref(), Some("es"));
        assert_eq!(language(None, None, ""), None);
    }
}
