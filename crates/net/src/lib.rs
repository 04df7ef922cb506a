//! A server that the user named. The rules on addresses, keys and waiting are kept here, and only here.

mod address;
mod fetch;
mod refusal;

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use address::Address;
pub use address::is_nearby;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use earwitness_model::text::quote;
use earwitness_report::secrets::hidden_in;
pub use fetch::Fetched;
pub use refusal::{Meaning, Refusal};
use ureq::Agent;
use ureq::http::response::Parts;
use ureq::http::{Method, Request};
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
    pub key_form: KeyForm,
}

/// How a server wants its key.
#[derive(Clone, Copy)]
pub enum KeyForm {
    Bearer,
    Header(&'static str),
    /// As the password of the user whom this environment variable names.
    PasswordOf(&'static str),
}

impl Service {
    pub const fn bearer(path: &'static str, key_variable: &'static str) -> Self {
        Self { path, key_variable, key_form: KeyForm::Bearer }
    }
}

/// An environment variable that is set to something.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// One request. Only those to the server's own address may have `sends_key`.
struct Order<'a> {
    to: &'a str,
    host: &'a str,
    /// The type and the bytes. A request with none is a GET.
    content: Option<(&'a str, &'a [u8])>,
    sends_key: bool,
    most_bytes: u64,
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
    Settled(Result<(Parts, Vec<u8>), Trouble>),
    Busy { cause: String, wait: Option<Duration> },
}

impl Endpoint {
    /// The error is a sentence for the user.
    pub fn new(url: &str, service: Service, timeout: Duration) -> Result<Self, String> {
        let (address, key) = (Address::parse(url, service)?, variable(service.key_variable));
        if key.is_some() && !address.keeps_a_key_safe() {
            return Err(format!(
                "{} would cross the internet in the clear; use https for {}",
                service.key_variable, address.host
            ));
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

    pub fn post(&self, content_type: &str, body: &[u8]) -> Result<Reply, Trouble> {
        let content = Some((content_type, body));
        let order =
            Order { to: &self.address.url, host: self.host(), content, sends_key: true, most_bytes: MOST_REPLY_BYTES };
        let (head, body) = self.exchange(&order)?;
        let body = String::from_utf8_lossy(&body).into_owned();
        Ok(Refusal::of(&head, &body).map_or(Reply::Body(body), Reply::Refused))
    }

    /// Tries again while the server is busy, after the wait that it asks for.
    fn exchange(&self, order: &Order) -> Result<(Parts, Vec<u8>), Trouble> {
        let quiet_until = || self.quiet_until.lock().unwrap_or_else(PoisonError::into_inner);
        let left_to_wait = || quiet_until().checked_duration_since(Instant::now());
        let mut tries = 0;
        loop {
            while let Some(wait) = left_to_wait() {
                std::thread::sleep(wait);
            }
            let (cause, wait) = match self.attempt(order) {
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
        let cause = self.describe(self.host(), refusal);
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

    fn describe(&self, host: &str, refusal: &Refusal) -> String {
        format!("{host} answered HTTP {} with {}", refusal.status, quote(&self.without_secrets(&refusal.message)))
    }

    fn attempt(&self, order: &Order) -> Attempt {
        let (head, body) = match self.send(order) {
            Ok(response) => response,
            Err(error) => return self.unreachable(order.host, &error),
        };
        let refusal = str::from_utf8(&body)
            .ok()
            .or((!head.status.is_success()).then_some(""))
            .and_then(|body| Refusal::of(&head, body));
        match refusal.filter(|refusal| refusal.meaning() == Meaning::Busy) {
            Some(refusal) => Attempt::Busy { cause: self.describe(order.host, &refusal), wait: refusal.wait },
            None => Attempt::Settled(Ok((head, body))),
        }
    }

    fn key_header(&self) -> Option<(&'static str, String)> {
        let key = self.key.as_ref()?;
        Some(match self.service.key_form {
            KeyForm::Bearer => ("authorization", format!("Bearer {key}")),
            KeyForm::Header(name) => (name, key.clone()),
            KeyForm::PasswordOf(user) => {
                ("authorization", format!("Basic {}", STANDARD.encode(format!("{}:{key}", variable(user)?))))
            }
        })
    }

    fn send(&self, order: &Order) -> Result<(Parts, Vec<u8>), ureq::Error> {
        let mut request = Request::builder().uri(order.to);
        if let Some((name, value)) = self.key_header().filter(|_| order.sends_key) {
            request = request.header(name, value);
        }
        let response = match order.content {
            Some((kind, bytes)) => {
                self.agent.run(request.method(Method::POST).header("content-type", kind).body(bytes)?)
            }
            None => self.agent.run(request.body(())?),
        };
        let (head, body) = response?.into_parts();
        Ok((head, body.into_with_config().limit(order.most_bytes).read_to_vec()?))
    }

    fn unreachable(&self, host: &str, error: &ureq::Error) -> Attempt {
        use std::io::ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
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
        hidden_in(&self.without_key(text))
    }

    pub fn without_key(&self, text: &str) -> String {
        self.key.as_deref().map_or(text.to_owned(), |key| text.replace(key, "[key]"))
    }
}
