//! The agent's address, which is the only one that a replay connects to.

use std::net::{TcpStream, ToSocketAddrs};
use std::time::Duration;

use tungstenite::client::IntoClientRequest;
use tungstenite::handshake::client::Request;
use tungstenite::http::{HeaderName, HeaderValue, Uri};
use tungstenite::protocol::WebSocketConfig;
use tungstenite::stream::MaybeTlsStream;
use tungstenite::{Error, HandshakeError, WebSocket};

use crate::Carrier;

/// An agent that scales from nothing may take this long to accept a call.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// About a minute of the caller's audio. An agent that leaves so much unread has stopped reading.
const MOST_UNSENT_BYTES: usize = 1 << 20;

pub type Socket = WebSocket<MaybeTlsStream<TcpStream>>;

pub struct Destination {
    /// Its path or query may hold a secret, so messages name only the host.
    url: Uri,
    name: String,
    port: u16,
    headers: Vec<(HeaderName, HeaderValue)>,
    pub(crate) carrier: Carrier,
    pub(crate) parameters: Vec<(String, String)>,
}

impl Destination {
    /// Each header is `NAME: VALUE`. The error is a sentence for the user.
    pub fn new(
        url: &str,
        carrier: Carrier,
        headers: &[String],
        parameters: &[(String, String)],
    ) -> Result<Self, String> {
        let malformed = || "--to must look like ws://localhost:7860/ws or wss://HOST/PATH".to_owned();
        let url: Uri = url.trim().parse().map_err(|_| malformed())?;
        let authority = url.authority().ok_or_else(malformed)?;
        if authority.as_str().contains('@') {
            return Err("--to may not hold a password; give it with --header".to_owned());
        }
        let name = authority.host().trim_matches(['[', ']']).to_lowercase();
        let usual_port = match url.scheme_str() {
            Some("wss") => 443,
            Some("ws") if earwitness_net::is_nearby(&name) => 80,
            Some("ws") => {
                return Err(format!("the caller's voice would cross the internet in the clear; use wss for {name}"));
            }
            _ => return Err(malformed()),
        };
        let header = |text: &String| {
            let (name, value) = text.split_once(':')?;
            Some((name.trim().parse().ok()?, value.trim().parse().ok()?))
        };
        let headers =
            headers.iter().map(header).collect::<Option<_>>().ok_or("--header must look like \"NAME: VALUE\"")?;
        Ok(Self {
            port: url.port_u16().unwrap_or(usual_port),
            url,
            name,
            headers,
            carrier,
            parameters: parameters.to_vec(),
        })
    }

    /// A socket that never blocks. No proxy is used and no redirect is followed. The error is a clause for the user.
    pub(crate) fn connect(&self) -> Result<Socket, String> {
        self.open().map_err(|error| {
            let cause = match error {
                Error::Http(response) => format!(
                    "it answered HTTP {} and opened no WebSocket; check the path, and any --header",
                    response.status().as_u16()
                ),
                Error::Io(error) if error.kind() == std::io::ErrorKind::ConnectionRefused => {
                    "nothing is listening there; start the agent first".to_owned()
                }
                Error::Io(error) => error.to_string(),
                other => other.to_string(),
            };
            format!("could not connect to {}:{}: {cause}", self.name, self.port)
        })
    }

    fn open(&self) -> Result<Socket, Error> {
        let mut connected = Err(std::io::Error::other("its name has no address"));
        for address in (self.name.as_str(), self.port).to_socket_addrs()? {
            connected = connected.or_else(|_| TcpStream::connect_timeout(&address, CONNECT_TIMEOUT));
        }
        let stream = connected?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(CONNECT_TIMEOUT))?;
        let controls = stream.try_clone()?;
        let config = WebSocketConfig::default().max_write_buffer_size(MOST_UNSENT_BYTES);
        let (socket, _) =
            tungstenite::client_tls_with_config(self.request()?, stream, Some(config), None).map_err(|error| {
                match error {
                    HandshakeError::Failure(error) => error,
                    HandshakeError::Interrupted(_) => {
                        std::io::Error::other(format!("it did not answer within {} s", CONNECT_TIMEOUT.as_secs()))
                            .into()
                    }
                }
            })?;
        controls.set_nonblocking(true)?;
        Ok(socket)
    }

    fn request(&self) -> Result<Request, Error> {
        let mut request = (&self.url).into_client_request()?;
        request.headers_mut().extend(self.headers.iter().cloned());
        Ok(request)
    }
}
