//! Which rules a call is held to: the config's, and those in its folder or a folder above it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use earwitness_model::config;
use earwitness_model::error::{FileError, Result};
use earwitness_model::files::{openable, read_text};
use earwitness_model::source::Source;

use super::{Rule, file};

pub const FILE_NAME: &str = "rules.toml";

#[derive(Debug, Default)]
pub struct RuleBook {
    configured: Arc<[Rule]>,
    /// By real path. Each folder is looked at once, since thousands of calls may lie under it.
    by_folder: Mutex<HashMap<PathBuf, Arc<[Rule]>>>,
}

impl RuleBook {
    pub fn new(config: Option<&Path>) -> Result<Self> {
        Ok(Self::of(config.map(read).transpose()?.unwrap_or_default().into()))
    }

    /// Every call is held to `configured`, and to the rules of its own folder.
    pub fn of(configured: Arc<[Rule]>) -> Self {
        Self { configured, by_folder: Mutex::default() }
    }

    /// The rules for the calls in `folder`. Of two with one id, the nearer counts.
    pub fn rules_in(&self, folder: &Path) -> Result<Arc<[Rule]>> {
        match openable(folder).canonicalize() {
            Ok(folder) => self.rules_under(&folder),
            Err(_) => Ok(self.configured.clone()),
        }
    }

    /// A call from an archive is held to the rules in the archive, and to those where the archive lies.
    pub fn rules_of(&self, source: &Source) -> Result<Arc<[Rule]>> {
        let rules = self.rules_in(&source.home)?;
        let Some(unpacked) = &source.unpacked else { return Ok(rules) };
        let packed: Vec<&Path> = source.path().ancestors().take_while(|it| it.starts_with(&unpacked.copy)).collect();
        let shown = |error: FileError| FileError::new(unpacked.shown(&error.path), error.cause);
        packed.into_iter().rev().try_fold(rules, with_rules_in).map_err(shown)
    }

    /// The files that [`Self::rules_in`] reads.
    pub fn files_for(folder: &Path) -> Vec<PathBuf> {
        openable(folder).canonicalize().unwrap_or_default().ancestors().flat_map(rule_files).collect()
    }

    /// Makes the next call see the files as they are now.
    pub fn refresh(&self) {
        self.by_folder.lock().unwrap_or_else(PoisonError::into_inner).clear();
    }

    fn rules_under(&self, folder: &Path) -> Result<Arc<[Rule]>> {
        let known = || self.by_folder.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(rules) = known().get(folder) {
            return Ok(rules.clone());
        }
        let above = folder.parent().map_or(Ok(self.configured.clone()), |above| self.rules_under(above))?;
        let rules = with_rules_in(above, folder)?;
        known().insert(folder.to_owned(), rules.clone());
        Ok(rules)
    }
}

fn with_rules_in(mut rules: Arc<[Rule]>, folder: &Path) -> Result<Arc<[Rule]>> {
    for path in rule_files(folder) {
        let nearer = read(&path)?;
        let farther = rules.iter().filter(|rule| nearer.iter().all(|it| it.id != rule.id));
        rules = farther.chain(&nearer).cloned().collect();
    }
    Ok(rules)
}

/// A settings file at or above the current folder is the default config, which `--config` must be able to replace.
fn rule_files(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let is_default_config = || std::env::current_dir().is_ok_and(|current| current.starts_with(folder));
    let settings = Some(folder.join(config::FILE_NAME)).filter(|path| path.is_file() && !is_default_config());
    settings.into_iter().chain(Some(folder.join(FILE_NAME)).filter(|path| path.is_file()))
}

fn read(path: &Path) -> Result<Vec<Rule>> {
    file::parse(path, &read_text(path)?)
}
