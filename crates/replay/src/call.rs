//! Places one call, in real time.

use std::convert::Infallible;
use std::io::ErrorKind;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use earwitness_model::call::RecMs;
use jiff::Timestamp;
use serde_json::Value;
use tungstenite::protocol::CloseFrame;
use tungstenite::protocol::frame::coding::CloseCode;
use tungstenite::{Error, Message};

use crate::caller::{Caller, Move, Spoken};
use crate::carrier::{Request, Stream};
use crate::destination::Socket;
use crate::playout::Playout;
use crate::{Carrier, Destination, PACKET_MS, Packet, Script, packet_of};

const PACKET: Duration = Duration::from_millis(PACKET_MS as u64);
/// An agent that floods the socket is read for no longer than this before the next packet is sent.
const LONGEST_READ: Duration = Duration::from_millis(8);
/// The agent has this long to answer the closing of the socket.
const CLOSING_PACKETS: usize = 50;

pub struct Limits<'a> {
    /// How much longer than twice its first length a reply may be.
    pub longest_reply_ms: i64,
    /// Once it is set, the caller hangs up.
    pub is_stopped: &'a AtomicBool,
}

pub struct PlacedCall {
    pub(crate) id: String,
    pub(crate) stream_id: String,
    pub(crate) carrier: Carrier,
    pub(crate) started_at: Timestamp,
    /// The caller's packet, and the agent's that played with it.
    pub(crate) packets: Vec<[Packet; 2]>,
    pub(crate) spoken: Vec<Spoken>,
    /// The lines before this one were spoken whole, or were not needed.
    pub(crate) next_line: usize,
    pub(crate) ending: Ending,
    pub(crate) refused: Option<Refused>,
    /// The packets that left more than one packet's length after their time.
    pub(crate) late_packets: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    CallerHungUp,
    AgentHungUp,
    /// These two have their cause, as a clause.
    NotConnected(String),
    Dropped(String),
    EndlessReply {
        reply_ms: i64,
    },
    Stopped,
}

/// The agent's messages that the carrier would not take. As at Twilio, only the first is described.
pub(crate) struct Refused {
    pub at: RecMs,
    pub cause: &'static str,
    pub messages: usize,
}

struct Connection {
    socket: Socket,
    stream: Stream,
    playout: Playout,
    refused: Option<Refused>,
}

pub fn place(script: &Script, to: &Destination, limits: &Limits) -> PlacedCall {
    let (socket, stream) = (to.connect(), Stream::new(to.carrier));
    let mut call = PlacedCall {
        id: stream.call_id.clone(),
        stream_id: stream.id.clone(),
        carrier: to.carrier,
        started_at: Timestamp::now(),
        packets: Vec::new(),
        spoken: Vec::new(),
        next_line: 0,
        ending: Ending::CallerHungUp,
        refused: None,
        late_packets: 0,
    };
    let mut connection = match socket {
        Ok(socket) => Connection { socket, stream, playout: Playout::default(), refused: None },
        Err(cause) => return PlacedCall { ending: Ending::NotConnected(cause), ..call },
    };
    let mut caller = Caller::new(script, limits.longest_reply_ms);
    let Err(ending) = connection.converse(&mut caller, &mut call, &to.parameters, limits.is_stopped);
    let refused = connection.refused.take();
    connection.close();
    PlacedCall { next_line: caller.next_line(), spoken: caller.spoken, ending, refused, ..call }
}

impl PlacedCall {
    /// Why the agent could not be reached, as a clause.
    pub fn why_not_connected(&self) -> Option<&str> {
        if let Ending::NotConnected(cause) = &self.ending { Some(cause) } else { None }
    }

    pub(crate) fn end(&self) -> RecMs {
        RecMs(self.packets.len() as i64 * PACKET_MS)
    }
}

impl Connection {
    /// Goes on until something ends the call.
    fn converse(
        &mut self,
        caller: &mut Caller,
        call: &mut PlacedCall,
        parameters: &[(String, String)],
        is_stopped: &AtomicBool,
    ) -> Result<Infallible, Ending> {
        self.stream.opening(parameters).iter().try_for_each(|message| self.send(message))?;
        let mut due = Instant::now();
        while !is_stopped.load(Ordering::Relaxed) {
            call.packets.push(self.exchange_packets(caller)?);
            call.late_packets += usize::from(due.elapsed() > PACKET);
            // Each deadline follows from the last, so that lateness never adds up.
            due += PACKET;
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
            self.receive(call.end())?;
        }
        Err(Ending::Stopped)
    }

    fn exchange_packets(&mut self, caller: &mut Caller) -> Result<[Packet; 2], Ending> {
        // A mark is returned after the last of its audio has played, which was a packet ago.
        while let Some(name) = self.playout.take_due_mark() {
            let mark = self.stream.mark(&name);
            self.send(&mark)?;
        }
        let heard = self.playout.play();
        let (sound, keys) = match caller.step(heard.as_ref(), &self.playout) {
            Move::Send { sound, keys } => (sound, keys),
            Move::HangUp => return Err(Ending::CallerHungUp),
            Move::GiveUp { reply_ms } => return Err(Ending::EndlessReply { reply_ms }),
        };
        let mut messages = vec![self.stream.media(&sound)];
        messages.extend(keys.into_iter().map(|key| self.stream.key(key)));
        messages.iter().try_for_each(|message| self.send(message))?;
        Ok([sound, heard.unwrap_or(packet_of([]))])
    }

    /// What the socket cannot take now stays in its buffer, and goes with the next message.
    fn send(&mut self, message: &Value) -> Result<(), Ending> {
        self.socket.send(Message::text(message.to_string())).or_else(|error| unless_waiting(&error))
    }

    fn receive(&mut self, now: RecMs) -> Result<(), Ending> {
        let began = Instant::now();
        while began.elapsed() < LONGEST_READ {
            let request = match self.socket.read() {
                Ok(Message::Text(text)) => self.stream.read(&text),
                Ok(Message::Binary(_)) => Err("it is a binary frame, and not JSON in a text frame"),
                Ok(Message::Close(frame)) => return Err(ending_of(frame.as_ref())),
                Ok(_) => continue,
                Err(error) => return unless_waiting(&error),
            };
            match request {
                Ok(Request::Play(audio)) => self.playout.add_audio(&audio),
                Ok(Request::Mark(name)) => self.playout.add_mark(name),
                Ok(Request::Clear) => self.playout.clear(),
                Err(cause) => self.refused.get_or_insert(Refused { at: now, cause, messages: 0 }).messages += 1,
            }
            if self.playout.is_flooded() {
                return Err(Ending::Dropped("the agent sent over ten minutes of audio ahead".to_owned()));
            }
        }
        Ok(())
    }

    /// The call is over whatever comes of this, so failures are passed over.
    fn close(&mut self) {
        let stop = self.stream.stop();
        let _ = self.send(&stop);
        let _ = self.socket.close(Some(CloseFrame { code: CloseCode::Normal, reason: "".into() }));
        for _ in 0..CLOSING_PACKETS {
            if self.receive(RecMs(0)).is_err() {
                return;
            }
            std::thread::sleep(PACKET);
        }
    }
}

fn unless_waiting(error: &Error) -> Result<(), Ending> {
    match error {
        Error::Io(error) if error.kind() == ErrorKind::WouldBlock => Ok(()),
        Error::WriteBufferFull(_) => Err(Ending::Dropped("the agent stopped reading the caller's audio".to_owned())),
        Error::Capacity(_) | Error::Utf8(_) => {
            Err(Ending::Dropped(format!("the agent sent what no carrier could read ({error})")))
        }
        _ => Err(Ending::Dropped("the socket was not closed in order, as when the agent crashes".to_owned())),
    }
}

fn ending_of(frame: Option<&CloseFrame>) -> Ending {
    match frame {
        Some(frame) if ![CloseCode::Normal, CloseCode::Away].contains(&frame.code) => {
            let reason = if frame.reason.is_empty() {
                String::new()
            } else {
                format!(" and {}", earwitness_model::text::quote(&frame.reason))
            };
            Ending::Dropped(format!("the agent closed the socket with code {}{reason}", frame.code))
        }
        _ => Ending::AgentHungUp,
    }
}
