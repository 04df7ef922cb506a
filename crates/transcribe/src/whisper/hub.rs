//! Finds a model's files: in a folder, in the Hugging Face cache that other tools share, or on the hub.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use earwitness_model::error::{FileError, Result};

use super::FILES;
use super::download::Hub;
use crate::Progress;

/// How long the hub may say nothing, unless `HF_HUB_DOWNLOAD_TIMEOUT` gives other seconds.
const PATIENCE: Duration = Duration::from_mins(1);

pub fn folder(model: &str, progress: Progress) -> Result<PathBuf> {
    if Path::new(model).is_dir() {
        return Ok(model.into());
    }
    let unknown = || FileError::new(model, "no such folder; give a model's folder, a size such as base, or owner/name");
    let repository = repository(model).ok_or_else(unknown)?;
    let homeless = || FileError::new(model, "there is no home folder to keep the model in; set HF_HOME");
    let cache = cache().ok_or_else(homeless)?.join(format!("models--{}", repository.replace('/', "--")));
    let main = cache.join("refs").join("main");
    let snapshot = |commit: &str| cache.join("snapshots").join(commit.trim());
    let cached = fs::read_to_string(&main).map(|commit| snapshot(&commit)).ok();
    if let Some(folder) = cached.filter(|folder| FILES.iter().all(|name| folder.join(name).is_file())) {
        return Ok(folder);
    }
    if variable("HF_HUB_OFFLINE").is_some_and(|value| !matches!(&*value.to_lowercase(), "0" | "false" | "no" | "off")) {
        return Err(FileError::new(repository, "not downloaded yet, and HF_HUB_OFFLINE is set; give a model's folder"));
    }

    let endpoint = variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".to_owned());
    let patience_s = variable("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|seconds| seconds.parse::<u16>().ok());
    let hub =
        Hub::new(&endpoint, repository, patience_s.map_or(PATIENCE, |seconds| Duration::from_secs(seconds.into())));
    let commit = hub.latest_commit(FILES[0])?;
    let folder = snapshot(&commit);
    for name in FILES.into_iter().filter(|name| !folder.join(name).is_file()) {
        hub.download(&commit, name, &folder, progress)?;
    }
    let remember = fs::create_dir_all(cache.join("refs")).and_then(|()| fs::write(&main, commit));
    remember.map_err(|error| FileError::io(&main, &error))?;
    Ok(folder)
}

/// `None` for what can only be a path.
fn repository(model: &str) -> Option<String> {
    let is_name = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    match model.split_once('/') {
        Some((owner, name)) => (is_name(owner) && is_name(name)).then(|| model.to_owned()),
        None => is_name(model).then(|| repository_of_size(model.trim_start_matches("whisper-"))),
    }
}

fn repository_of_size(size: &str) -> String {
    match size {
        "turbo" => "openai/whisper-large-v3-turbo".to_owned(),
        _ if size.starts_with("distil-") => format!("distil-whisper/{size}"),
        _ => format!("openai/whisper-{size}"),
    }
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn cache() -> Option<PathBuf> {
    let path = |name| variable(name).map(PathBuf::from);
    let home = || path("HF_HOME").or_else(|| Some(earwitness_audio::cache::users_folder()?.join("huggingface")));
    path("HF_HUB_CACHE").or_else(|| Some(home()?.join("hub")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_openais_models_and_paths_are_never_looked_up() {
        assert_eq!(repository("base.en").unwrap(), "openai/whisper-base.en");
        assert_eq!(repository("whisper-tiny").unwrap(), "openai/whisper-tiny");
        assert_eq!(repository("turbo").unwrap(), "openai/whisper-large-v3-turbo");
        assert_eq!(repository("distil-large-v3").unwrap(), "distil-whisper/distil-large-v3");
        assert_eq!(repository("acme/phone-v2").unwrap(), "acme/phone-v2");
        for path in ["./tiny", "../tiny", "/models/tiny", "a/b/c", "a/..", ""] {
            assert_eq!(repository(path), None, "{path}");
        }
    }
}
