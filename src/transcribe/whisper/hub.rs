//! Finds a model's files: in a folder, in the Hugging Face cache that other tools share, or on the hub.

use std::env;
use std::fs;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use ureq::Agent;
use ureq::tls::{RootCerts, TlsConfig};

use super::FILES;
use crate::error::{FileError, Result};
use crate::transcribe::Progress;

const PATIENCE: Duration = Duration::from_mins(2);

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

    let hub = Hub::new(repository);
    let commit = hub.latest_commit()?;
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
        None => is_name(model).then(|| format!("openai/whisper-{}", model.trim_start_matches("whisper-"))),
    }
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn cache() -> Option<PathBuf> {
    let path = |name| variable(name).map(PathBuf::from);
    let user = || path("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
    path("HF_HUB_CACHE").or_else(|| Some(path("HF_HOME").or_else(|| Some(user()?.join("huggingface")))?.join("hub")))
}

struct Hub {
    agent: Agent,
    endpoint: String,
    repository: String,
}

impl Hub {
    fn new(repository: String) -> Self {
        let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
        let config = Agent::config_builder().tls_config(tls.build());
        let agent = config.timeout_connect(Some(PATIENCE)).timeout_recv_response(Some(PATIENCE)).build().into();
        let endpoint = variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".to_owned());
        Self { agent, endpoint, repository }
    }

    fn url(&self, revision: &str, name: &str) -> String {
        format!("{}/{}/resolve/{revision}/{name}", self.endpoint.trim_end_matches('/'), self.repository)
    }

    /// The hub names the commit in its own answer, not in that of the store to which it redirects.
    fn latest_commit(&self) -> Result<String> {
        let request = self.agent.head(self.url("main", FILES[0])).config().max_redirects(0).build();
        let response = request.call().map_err(|error| self.failure(FILES[0], &error))?;
        let commit = response.headers().get("x-repo-commit").and_then(|value| value.to_str().ok());
        let commit = commit.filter(|commit| !commit.is_empty() && commit.chars().all(|c| c.is_ascii_hexdigit()));
        let unnamed = || FileError::new(&self.repository, "the hub names no revision; check the name and HF_ENDPOINT");
        commit.map(str::to_owned).ok_or_else(unnamed)
    }

    /// The file gets its name only when it is whole.
    fn download(&self, commit: &str, name: &str, folder: &Path, progress: Progress) -> Result<()> {
        let disk = |error| FileError::io(folder, &error);
        let response = self.agent.get(self.url(commit, name)).call().map_err(|error| self.failure(name, &error))?;
        let total = response.body().content_length().unwrap_or_default();
        let mut body = response.into_body().into_reader();
        fs::create_dir_all(folder).map_err(disk)?;
        // With the usual permissions, since a cache may be shared.
        let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path)).map_err(disk)?;
        let (mut block, mut done) = (vec![0; 1 << 18], 0);
        while let len @ 1.. = body.read(&mut block).map_err(|error| self.failure(name, &error.into()))? {
            file.write_all(&block[..len]).map_err(disk)?;
            done += len as u64;
            progress(done, total.max(done));
        }
        file.persist(folder.join(name)).map(drop).map_err(|error| disk(error.error))
    }

    fn failure(&self, name: &str, error: &ureq::Error) -> FileError {
        let cause = match error {
            ureq::Error::StatusCode(status @ (401 | 403 | 404)) => format!(
                "the hub has no public {name} for it (HTTP {status}); choose tiny, base, small or a model's folder"
            ),
            _ => format!("cannot download {name} ({error}); check the network, or give a model's folder"),
        };
        FileError::new(&self.repository, cause)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_openais_models_and_paths_are_never_looked_up() {
        assert_eq!(repository("base.en").unwrap(), "openai/whisper-base.en");
        assert_eq!(repository("whisper-tiny").unwrap(), "openai/whisper-tiny");
        assert_eq!(repository("acme/phone-v2").unwrap(), "acme/phone-v2");
        for path in ["./tiny", "../tiny", "/models/tiny", "a/b/c", "a/..", ""] {
            assert_eq!(repository(path), None, "{path}");
        }
    }
}
