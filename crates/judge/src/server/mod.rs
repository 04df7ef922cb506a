//! A model behind a server that takes `OpenAI`'s chat completions.

mod address;
pub mod completion;
mod dialect;
mod refusal;

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use address::Address;
use dialect::Dialect;
use earwitness_model::text::quote;
use earwitness_report::secrets::hidden_in;
use refusal::{Meaning, Refusal};
use serde_json::Value;
use ureq::Agent;
use ureq::tls::{RootCerts, TlsConfig};

use crate::{Request, Trouble};

pub const KEY_VARIABLE: &str = "EARWITNESS_JUDGE_KEY";
/// No answer is a hundredth of this.
pub const MOST_REPLY_BYTES: u64 = 16 << 20;
/// With waits that double from 1 s, this rides out half a minute of trouble.
const MOST_TRIES: u32 = 6;
/// A server that asks for a longer wait has a daily limit, and the run is better resumed later.
const LONGEST_WAIT: Duration = Duration::from_mins(5);

pub struct Server {
    pub(crate) model: String,
    address: Address,
    key: Option<String>,
    agent: Agent,
    timeout: Duration,
    dialect: Mutex<Dialect>,
    /// A wait that the server asks of one request holds for all of them.
    quiet_until: Mutex<Instant>,
}

/// What came of sending a request once.
enum Attempt {
    Settled(Result<String, Trouble>),
    /// The request has been changed to suit the server.
    Mended,
    Busy {
        cause: String,
        wait: Option<Duration>,
    },
}

impl Server {
    /// The key, if any, comes from the environment. The error is a sentence for the user.
    pub fn new(url: &str, model: &str, answer_tokens: u32, timeout: Duration) -> Result<Self, String> {
        let address = Address::parse(url)?;
        let key = std::env::var(KEY_VARIABLE).ok().map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
        if key.is_some() && !address.keeps_a_key_safe() {
            return Err(format!(
                "{KEY_VARIABLE} would cross the internet in the clear; use https for {}",
                address.host
            ));
        }
        let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build();
        // A redirect would send the call, and perhaps the key, to an address that the user never gave.
        let config = Agent::config_builder().tls_config(tls).max_redirects(0).http_status_as_error(false);
        let config = if address.is_this_machine() { config.proxy(None) } else { config };
        Ok(Self {
            model: model.to_owned(),
            dialect: Dialect::first_tried_with(&address.host, answer_tokens).into(),
            agent: config.timeout_global(Some(timeout)).build().into(),
            address,
            key,
            timeout,
            quiet_until: Instant::now().into(),
        })
    }

    pub(crate) fn host(&self) -> &str {
        &self.address.host
    }

    pub(crate) fn reply_to(&self, request: &Request) -> Result<String, Trouble> {
        let mut tries = 0;
        loop {
            self.keep_quiet();
            let (cause, wait) = match self.attempt(request) {
                Attempt::Settled(reply) => return reply,
                Attempt::Mended => continue,
                Attempt::Busy { cause, wait } => (cause, wait.unwrap_or(Duration::from_secs(1 << tries))),
            };
            tries += 1;
            if wait > LONGEST_WAIT {
                return Err(Trouble::Fatal(format!("{cause}, and asks for a wait of {} s", wait.as_secs())));
            }
            if tries == MOST_TRIES {
                return Err(Trouble::Failed(format!("{cause}, {MOST_TRIES} times")));
            }
            let mut until = locked(&self.quiet_until);
            *until = (*until).max(Instant::now() + wait);
        }
    }

    fn keep_quiet(&self) {
        let left = || locked(&self.quiet_until).checked_duration_since(Instant::now());
        while let Some(wait) = left() {
            std::thread::sleep(wait);
        }
    }

    fn attempt(&self, request: &Request) -> Attempt {
        let dialect = locked(&self.dialect).clone();
        let (head, body) = match self.post(&dialect.applied_to(request.body(&self.model))) {
            Ok(response) => response,
            Err(error) => return self.unreachable(&error),
        };
        if let Some(refusal) = Refusal::of(&head, &body) {
            return self.refused(&refusal, &dialect);
        }
        Attempt::Settled(completion::reply(&serde_json::from_str(&body).unwrap_or_default(), request.tokens()))
    }

    fn post(&self, body: &Value) -> Result<(ureq::http::response::Parts, String), ureq::Error> {
        let mut post = self.agent.post(&self.address.url).content_type("application/json");
        if let Some(key) = &self.key {
            post = post.header("authorization", format!("Bearer {key}"));
        }
        let (head, body) = post.send(body.to_string())?.into_parts();
        Ok((head, body.into_with_config().limit(MOST_REPLY_BYTES).lossy_utf8(true).read_to_string()?))
    }

    fn unreachable(&self, error: &ureq::Error) -> Attempt {
        use std::io::ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
        let host = self.host();
        match error {
            // It may have been paid for, so it is not sent again.
            ureq::Error::Timeout(_) => Attempt::Settled(Err(Trouble::Failed(format!(
                "{host} took over {} s; raise --timeout or lower --jobs",
                self.timeout.as_secs()
            )))),
            ureq::Error::Io(io)
                if [BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof].contains(&io.kind()) =>
            {
                Attempt::Busy { cause: format!("{host} dropped the connection"), wait: None }
            }
            ureq::Error::BodyExceedsLimit(_) => {
                Attempt::Settled(Err(Trouble::NoAnswer(format!("{host} sent a reply that is far too long"))))
            }
            _ => Attempt::Settled(Err(Trouble::Fatal(format!(
                "{host} cannot be reached ({}); check the address, and that the server runs",
                self.without_secrets(&error.to_string())
            )))),
        }
    }

    /// `sent` is the dialect of the refused request. Another request may have mended it since.
    fn refused(&self, refusal: &Refusal, sent: &Dialect) -> Attempt {
        if let Some(parameter) = refusal.blamed(sent.parameters()) {
            locked(&self.dialect).give_up(parameter);
            return Attempt::Mended;
        }
        let words = quote(&self.without_secrets(&refusal.message));
        let cause = format!("{} answered HTTP {} with {words}", self.host(), refusal.status);
        Attempt::Settled(Err(match refusal.meaning() {
            Meaning::Busy => return Attempt::Busy { cause, wait: refusal.wait },
            Meaning::TooLong => Trouble::TooLong(format!("{cause}; give the model a larger context")),
            Meaning::ThisRequest => Trouble::Failed(cause),
            Meaning::BadKey => Trouble::Fatal(format!("{cause}; check {KEY_VARIABLE}")),
            Meaning::BadAddress => {
                Trouble::Fatal(format!("{cause}; check the model, and the address, which mostly ends in /v1"))
            }
            Meaning::NoCredit => Trouble::Fatal(cause),
        }))
    }

    /// Some servers repeat a key that they refuse.
    fn without_secrets(&self, text: &str) -> String {
        hidden_in(&self.key.as_deref().map_or(text.to_owned(), |key| text.replace(key, "[key]")))
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
