//! Downloads a model's files from the hub, and keeps one only if it has the checksum that the hub gives for it.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use earwitness_model::error::{FileError, Result};
use earwitness_model::text::hex;
use sha1::Sha1;
use sha2::{Digest, Sha256};
use ureq::Agent;
use ureq::tls::{RootCerts, TlsConfig};

use crate::Progress;

const BLOCK_BYTES: u64 = 1 << 16;
const SHA256_DIGITS: usize = 64;
const SHA1_DIGITS: usize = 40;

pub struct Hub {
    agent: Agent,
    address: String,
    repository: String,
    patience: Duration,
}

impl Hub {
    pub fn new(endpoint: &str, repository: String, patience: Duration) -> Self {
        let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
        let config = Agent::config_builder().tls_config(tls.build()).timeout_resolve(Some(patience));
        let agent = config.timeout_connect(Some(patience)).timeout_recv_response(Some(patience)).build().into();
        Self {
            agent,
            address: format!("{}/{repository}/resolve", endpoint.trim_end_matches('/')),
            repository,
            patience,
        }
    }

    pub fn latest_commit(&self, name: &str) -> Result<String> {
        let unnamed = || FileError::new(&self.repository, "the hub names no revision; check the name and HF_ENDPOINT");
        self.hex_header("main", name, &["x-repo-commit"])?.ok_or_else(unnamed)
    }

    /// The file gets its name only when it is whole and right.
    pub fn download(&self, commit: &str, name: &str, folder: &Path, progress: Progress) -> Result<()> {
        let checksum = self.hex_header(commit, name, &["x-linked-etag", "etag"])?;
        let checksum = checksum.filter(|sum| [SHA256_DIGITS, SHA1_DIGITS].contains(&sum.len())).ok_or_else(|| {
            self.error(format!("the hub gives no checksum for {name}; download the model yourself and give its folder"))
        })?;
        let disk = |error| FileError::io(folder, &error);
        let response = self.agent.get(self.url(commit, name)).call().map_err(|error| self.failure(name, &error))?;
        let total = response.body().content_length().unwrap_or_default();
        let blocks = blocks_of(response.into_body().into_reader());
        fs::create_dir_all(folder).map_err(disk)?;
        // With the usual permissions, since a cache may be shared.
        let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path)).map_err(disk)?;
        let mut done = 0;
        while let Some(block) = self.next_block(&blocks, name)? {
            file.write_all(&block).map_err(disk)?;
            done += block.len() as u64;
            progress(done, total.max(done));
        }
        if !has_checksum(file.path(), &checksum).map_err(disk)? {
            return Err(self.error(format!("{name} arrived with the wrong checksum, and was not kept; try again")));
        }
        file.persist(folder.join(name)).map(drop).map_err(|error| disk(error.error))
    }

    fn next_block(&self, blocks: &Receiver<io::Result<Vec<u8>>>, name: &str) -> Result<Option<Vec<u8>>> {
        match blocks.recv_timeout(self.patience) {
            Ok(block) => block.map(Some).map_err(|error| self.failure(name, &error.into())),
            Err(RecvTimeoutError::Disconnected) => Ok(None),
            Err(RecvTimeoutError::Timeout) => Err(self.error(format!(
                "the download of {name} timed out after {} s without data; try again, or raise HF_HUB_DOWNLOAD_TIMEOUT",
                self.patience.as_secs()
            ))),
        }
    }

    fn url(&self, revision: &str, name: &str) -> String {
        format!("{}/{revision}/{name}", self.address)
    }

    /// The first of `headers` that holds a hex number. It is in the hub's own answer, not in that of the store to which
    /// the hub redirects.
    fn hex_header(&self, revision: &str, name: &str, headers: &[&str]) -> Result<Option<String>> {
        let request = self.agent.head(self.url(revision, name)).config().max_redirects(0).build();
        let response = request.call().map_err(|error| self.failure(name, &error))?;
        let values = headers.iter().filter_map(|header| response.headers().get(*header)?.to_str().ok());
        let mut unquoted = values.map(|value| value.trim_start_matches("W/").trim_matches('"'));
        Ok(unquoted
            .find(|value| !value.is_empty() && value.chars().all(|c| c.is_ascii_hexdigit()))
            .map(str::to_lowercase))
    }

    fn failure(&self, name: &str, error: &ureq::Error) -> FileError {
        self.error(match error {
            ureq::Error::StatusCode(status @ (401 | 403 | 404)) => format!(
                "the hub has no public {name} for it (HTTP {status}); choose tiny, base, small or a model's folder"
            ),
            _ => format!("cannot download {name} ({error}); check the network, or give a model's folder"),
        })
    }

    fn error(&self, cause: String) -> FileError {
        FileError::new(&self.repository, cause)
    }
}

/// Read on a thread, because ureq can limit only a whole body's time, and a slow line is not a dead one.
fn blocks_of(mut body: impl Read + Send + 'static) -> Receiver<io::Result<Vec<u8>>> {
    let (sender, blocks) = mpsc::sync_channel(4);
    std::thread::spawn(move || {
        loop {
            let mut block = Vec::new();
            let read = body.by_ref().take(BLOCK_BYTES).read_to_end(&mut block);
            let is_last = read.is_err() || block.is_empty();
            if sender.send(read.map(|_| block)).is_err() || is_last {
                break;
            }
        }
    });
    blocks
}

/// The hub gives a large file's SHA-256, and a small one's id in Git.
fn has_checksum(path: &Path, checksum: &str) -> io::Result<bool> {
    let found = if checksum.len() == SHA256_DIGITS {
        hash_of(path, Sha256::new())?
    } else {
        hash_of(path, Sha1::new_with_prefix(format!("blob {}\0", path.metadata()?.len())))?
    };
    Ok(found == checksum)
}

fn hash_of(path: &Path, mut hasher: impl Digest) -> io::Result<String> {
    let (mut file, mut block) = (File::open(path)?, vec![0; BLOCK_BYTES as usize]);
    while let len @ 1.. = file.read(&mut block)? {
        hasher.update(&block[..len]);
    }
    Ok(hex(&hasher.finalize()))
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader};
    use std::net::TcpListener;

    use super::*;

    const SHA256_OF_HELLO: &str = "2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824";
    const GIT_ID_OF_HELLO: &str = "b6fc4c620b67d95f953a5c1c1230aaab5db5a1b0";

    /// Downloads from a hub that promises five bytes with this checksum, sends `body`, and keeps the line open.
    fn download(checksum: &'static str, body: &'static str, patience_s: u64) -> Result<String, String> {
        let (server, folder) = (TcpListener::bind("127.0.0.1:0").unwrap(), tempfile::tempdir().unwrap());
        let endpoint = format!("http://{}", server.local_addr().unwrap());
        std::thread::spawn(move || {
            let mut open = Vec::new();
            for mut stream in server.incoming().flatten() {
                let request: Vec<_> =
                    BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
                let body = if request[0].starts_with("HEAD") { "" } else { body };
                let headers = format!("etag: \"{checksum}\"\r\ncontent-length: 5\r\nconnection: close");
                write!(stream, "HTTP/1.1 200 OK\r\n{headers}\r\n\r\n{body}").unwrap();
                open.push(stream);
            }
        });
        let hub = Hub::new(&endpoint, "acme/model".into(), Duration::from_secs(patience_s));
        let result = hub.download("0abc", "weights", folder.path(), &|_, _| ());
        assert_eq!(fs::read_dir(&folder).unwrap().count(), usize::from(result.is_ok()), "nothing else is left behind");
        result.map(|()| fs::read_to_string(folder.path().join("weights")).unwrap()).map_err(|error| error.cause)
    }

    #[test]
    fn a_file_is_kept_only_with_the_checksum_that_the_hub_gives() {
        for checksum in [SHA256_OF_HELLO, GIT_ID_OF_HELLO] {
            assert_eq!(download(checksum, "hello", 60).unwrap(), "hello");
            assert!(download(checksum, "jello", 60).unwrap_err().contains("wrong checksum"));
        }
        assert!(download("abc123", "hello", 60).unwrap_err().contains("no checksum"));
    }

    #[test]
    fn a_download_that_stalls_ends() {
        assert!(download(SHA256_OF_HELLO, "he", 3).unwrap_err().contains("timed out"));
    }
}
