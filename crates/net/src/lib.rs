//! One endpoint of an OpenAI-compatible server. The rules on addresses, keys and waiting are kept here, and only here.

mod address;
mod refusal;

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use address::Address;
use earwitness_model::text::quote;
use earwitness_report::secrets::hidden_in;
use refusal::Meaning;
pub use refusal::Refusal;
use ureq::Agent;
use ureq::tls::{RootCerts, TlsConfig};

/// No answer is a hundredth of this.
pub const MOST_REPLY_BYTES: u64 = 16 << 20;
/// With waits that double from 1 s, this rides out half a minute of trouble.
const MOST_TRIES: u32 = 6;
/// A server that asks for a longer wait has a daily limit, and the run is better resumed later.
const LONGEST_WAIT: Duration = Duration::from_mins(5);

#[derive(Clone, Copy)]
pub struct Service {
    /// What follows the server's base address.
    pub path: &'static str,
    /// The environment variable that holds the key, if the server needs one.
    pub key_variable: &'static str,
}

pub struct Endpoint {
    service: Service,
    address: Address,
    key: Option<String>,
    agent: Agent,
    timeout: Duration,
    /// A wait that the server asks of one request holds for all of them.
    quiet_until: Mutex<Instant>,
}

pub enum Reply {
    Body(String),
    /// For some other reason than that the server is busy.
    Refused(Refusal),
}

/// Why a request got no usable answer. Each text is a clause for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Trouble {
    /// The request is longer than the model can read.
    TooLong(String),
    /// A reply came, and is of no use.
    NoAnswer(String),
    /// No reply came.
    Failed(String),
    /// No other request would fare better.
    Fatal(String),
}

impl Trouble {
    pub fn cause(&self) -> &str {
        let (Self::TooLong(cause) | Self::NoAnswer(cause) | Self::Failed(cause) | Self::Fatal(cause)) = self;
        cause
    }
}

/// What came of sending a request once.
enum Attempt {
    Settled(Result<Reply, Trouble>),
    Busy { cause: String, wait: Option<Duration> },
}

impl Endpoint {
    /// The error is a sentence for the user.
    pub fn new(url: &str, service: Service, timeout: Duration) -> Result<Self, String> {
        let (address, variable) = (Address::parse(url, service)?, service.key_variable);
        let key = std::env::var(variable).ok().map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
        if key.is_some() && !address.keeps_a_key_safe() {
            return Err(format!("{variable} would cross the internet in the clear; use https for {}", address.host));
        }
        let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build();
        // A redirect would send the call, and perhaps the key, to an address that the user never gave.
        let config = Agent::config_builder().tls_config(tls).max_redirects(0).http_status_as_error(false);
        let config = if address.is_this_machine() { config.proxy(None) } else { config };
        let agent = config.timeout_global(Some(timeout)).build().into();
        Ok(Self { service, address, key, agent, timeout, quiet_until: Instant::now().into() })
    }

    pub fn host(&self) -> &str {
        &self.address.host
    }

    /// Tries again while the server is busy, after the wait that it asks for.
    pub fn post(&self, content_type: &str, body: &[u8]) -> Result<Reply, Trouble> {
        let quiet_until = || self.quiet_until.lock().unwrap_or_else(PoisonError::into_inner);
        let left_to_wait = || quiet_until().checked_duration_since(Instant::now());
        let mut tries = 0;
        loop {
            while let Some(wait) = left_to_wait() {
                std::thread::sleep(wait);
            }
            let (cause, wait) = match self.attempt(content_type, body) {
                Attempt::Settled(reply) => return reply,
                Attempt::Busy { cause, wait } => (cause, wait.unwrap_or(Duration::from_secs(1 << tries))),
            };
            tries += 1;
            if wait > LONGEST_WAIT {
                return Err(Trouble::Fatal(format!("{cause}, and asks for a wait of {} s", wait.as_secs())));
            }
            if tries == MOST_TRIES {
                return Err(Trouble::Failed(format!("{cause}, {MOST_TRIES} times")));
            }
            let mut until = quiet_until();
            *until = (*until).max(Instant::now() + wait);
        }
    }

    pub fn trouble(&self, refusal: &Refusal) -> Trouble {
        let words = quote(&self.without_secrets(&refusal.message));
        let cause = format!("{} answered HTTP {} with {words}", self.host(), refusal.status);
        match refusal.meaning() {
            Meaning::TooLong => Trouble::TooLong(cause),
            Meaning::Busy | Meaning::ThisRequest => Trouble::Failed(cause),
            Meaning::BadKey => Trouble::Fatal(format!("{cause}; check {}", self.service.key_variable)),
            Meaning::BadAddress => {
                Trouble::Fatal(format!("{cause}; check the model, and the address, which mostly ends in /v1"))
            }
            Meaning::NoCredit => Trouble::Fatal(cause),
        }
    }

    fn attempt(&self, content_type: &str, body: &[u8]) -> Attempt {
        let (head, body) = match self.send(content_type, body) {
            Ok(response) => response,
            Err(error) => return self.unreachable(&error),
        };
        match Refusal::of(&head, &body) {
            Some(refusal) if refusal.meaning() == Meaning::Busy => {
                Attempt::Busy { cause: self.trouble(&refusal).cause().to_owned(), wait: refusal.wait }
            }
            refusal => Attempt::Settled(Ok(refusal.map_or(Reply::Body(body), Reply::Refused))),
        }
    }

    fn send(&self, content_type: &str, body: &[u8]) -> Result<(ureq::http::response::Parts, String), ureq::Error> {
        let mut post = self.agent.post(&self.address.url).content_type(content_type);
        if let Some(key) = &self.key {
            post = post.header("authorization", format!("Bearer {key}"));
        }
        let (head, body) = post.send(body)?.into_parts();
        Ok((head, body.into_with_config().limit(MOST_REPLY_BYTES).lossy_utf8(true).read_to_string()?))
    }

    fn unreachable(&self, error: &ureq::Error) -> Attempt {
        use std::io::ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
        let host = self.host();
        match error {
            // It may have been paid for, so it is not sent again.
            ureq::Error::Timeout(_) => Attempt::Settled(Err(Trouble::Failed(format!(
                "{host} took over {} s; raise --timeout",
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

    /// Some servers repeat a key that they refuse.
    fn without_secrets(&self, text: &str) -> String {
        hidden_in(&self.key.as_deref().map_or(text.to_owned(), |key| text.replace(key, "[key]")))
    }
}
