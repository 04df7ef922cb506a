//! A server on loopback that stands in for a model or a vendor, with whatever quirks a test gives it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use serde_json::{Value, json};

#[derive(Clone)]
pub struct Received {
    pub at: Instant,
    /// The request line and the headers, in lower case.
    pub head: String,
    /// The path and the query, as they were sent.
    pub target: String,
    /// Null unless it is JSON.
    pub body: Value,
    pub bytes: Vec<u8>,
}

pub struct Response {
    pub status: u16,
    /// Each with its line break.
    pub headers: String,
    pub body: Vec<u8>,
}

pub struct Mock {
    pub url: String,
    received: Arc<Mutex<Vec<Received>>>,
}

impl Received {
    pub fn instructions(&self) -> &str {
        self.body["messages"][0]["content"].as_str().unwrap()
    }

    pub fn call(&self) -> &str {
        self.body["messages"][1]["content"].as_str().unwrap()
    }

    /// As a tokeniser would count them.
    pub fn tokens(&self) -> usize {
        (self.instructions().len() + self.call().len()) * 10 / 37
    }
}

impl Response {
    pub fn json(status: u16, body: &Value) -> Self {
        Self { status, headers: String::new(), body: body.to_string().into() }
    }

    pub fn saying(reply: &impl ToString) -> Self {
        Self::json(200, &completion(reply))
    }

    pub fn with_header(self, header: &str) -> Self {
        Self { headers: format!("{header}\r\n"), ..self }
    }
}

pub fn completion(reply: &impl ToString) -> Value {
    json!({"choices": [{"finish_reason": "stop", "message": {"role": "assistant", "content": reply.to_string()}}]})
}

impl Mock {
    /// `respond` is given each request, and how many came before it.
    pub fn start(respond: impl Fn(&Received, usize) -> Response + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock = Self { url: format!("http://{}/v1", listener.local_addr().unwrap()), received: Arc::default() };
        let (received, respond) = (mock.received.clone(), Arc::new(respond));
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let (received, respond) = (received.clone(), respond.clone());
                std::thread::spawn(move || {
                    let request = read(&stream);
                    let earlier = {
                        let mut all = received.lock().unwrap();
                        all.push(request.clone());
                        all.len() - 1
                    };
                    let Response { status, headers, body } = respond(&request, earlier);
                    let head = format!("HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {}", body.len());
                    // The program may have given up waiting.
                    let _ = stream.write_all(&[format!("{head}\r\n{headers}\r\n").into_bytes(), body].concat());
                });
            }
        });
        mock
    }

    pub fn saying(reply: Value) -> Self {
        Self::start(move |_, _| Response::saying(&reply))
    }

    pub fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }

    /// The command that asks it about the folder `calls`.
    pub fn judge(&self, flags: &str) -> String {
        let model = if flags.contains("--model") { "" } else { "--model mock" };
        format!("judge calls --url {} {model} {flags}", self.url)
    }
}

fn read(stream: &TcpStream) -> Received {
    let (mut reader, mut head) = (BufReader::new(stream), String::new());
    while !head.ends_with("\r\n\r\n") && reader.read_line(&mut head).unwrap() > 0 {}
    let (target, head) = (head.split(' ').nth(1).unwrap_or_default().to_owned(), head.to_lowercase());
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body).unwrap();
    Received { at: Instant::now(), head, target, body: serde_json::from_slice(&body).unwrap_or_default(), bytes: body }
}
