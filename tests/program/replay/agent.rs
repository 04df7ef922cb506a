//! An agent on loopback that answers each turn of the caller's. It tells time by the packets that it receives.

use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use earwitness_audio::{mu_law, to_mu_law};
use serde_json::{Value, json};
use tungstenite::{Message, WebSocket};

use crate::common::call::Call;
use crate::common::tape::{Line, Sound, Speaker, Tape};

/// The caller has finished after this much quiet.
const END_OF_TURN_MS: i64 = 400;

/// What it does at the start, and then after each turn of the caller's.
#[derive(Clone, Copy)]
pub enum Step {
    /// The words, and how long they take.
    Say(&'static str, i64),
    /// It is silent for this long, and then speaks.
    Dawdle(i64),
    /// It logs the words as generated, and sends nothing.
    Lose(&'static str),
    HangUp,
    Crash,
}

#[derive(Clone, Default)]
pub struct Behaviour {
    pub steps: Vec<Step>,
    /// Where it writes an event log of each call, and what that log says that the caller said.
    pub log: Option<(PathBuf, &'static [&'static str])>,
    /// It sends `clear` when the caller speaks.
    pub yields: bool,
    /// Its messages have `stream_sid` in place of `streamSid`.
    pub misspells: bool,
}

pub struct Agent {
    pub address: String,
    /// Every message of every call, in the order of their arrival.
    pub received: Arc<Mutex<Vec<Value>>>,
}

impl Agent {
    /// Each call gets the next behaviour, and the last serves all later calls.
    pub fn start(behaviours: Vec<Behaviour>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let agent =
            Self { address: format!("ws://{}/stream", listener.local_addr().unwrap()), received: Arc::default() };
        let received = agent.received.clone();
        std::thread::spawn(move || {
            for (stream, call) in listener.incoming().zip(0..) {
                let (behaviour, received) =
                    (behaviours[usize::min(call, behaviours.len() - 1)].clone(), received.clone());
                std::thread::spawn(move || {
                    answer(tungstenite::accept(stream.unwrap()).unwrap(), &behaviour, &received);
                });
            }
        });
        agent
    }

    pub fn doing(steps: &[Step]) -> Self {
        Self::start(vec![Behaviour { steps: steps.to_vec(), ..Behaviour::default() }])
    }

    pub fn events(&self, name: &str) -> Vec<Value> {
        self.received.lock().unwrap().iter().filter(|message| message["event"] == name).cloned().collect()
    }
}

fn voice(length_ms: i64) -> Vec<u8> {
    let mut tape = Tape::blank(length_ms, Line::PHONE);
    tape.record(Speaker::Agent, 0..length_ms, Sound::VOICE);
    let wav = tape.only(Speaker::Agent);
    hound::WavReader::new(&wav[..]).unwrap().into_samples().map(|sample| to_mu_law(sample.unwrap())).collect()
}

fn answer(mut socket: WebSocket<TcpStream>, behaviour: &Behaviour, received: &Mutex<Vec<Value>>) {
    let (mut start, mut events, mut steps) = (Value::Null, Vec::new(), behaviour.steps.iter());
    let (mut now_ms, mut turn, mut turns) = (0, None::<(i64, i64)>, 0);
    let save = |start: &Value, events: &[Value], end_ms: i64, has_ended: bool| {
        let Some((folder, _)) = &behaviour.log else { return };
        let call = Call::new(end_ms).named(start["start"]["callSid"].as_str().unwrap());
        let call = events.iter().fold(call, |call, it| call.log(it["t_ms"].as_i64().unwrap(), "", it.clone()));
        let lines = call.lines();
        std::fs::create_dir_all(folder.join(&call.name)).unwrap();
        let text = if has_ended { &lines } else { lines.lines().next().unwrap() };
        earwitness_model::output::write_file(&folder.join(&call.name).join("events.jsonl"), |out| {
            std::io::Write::write_all(out, text.as_bytes())
        })
        .unwrap();
    };
    while let Ok(Message::Text(text)) = socket.read() {
        let message: Value = serde_json::from_str(&text).unwrap();
        received.lock().unwrap().push(message.clone());
        if message["event"] == "start" {
            start = message.clone();
            save(&start, &events, 0, false);
        }
        let Some(payload) = message["media"]["payload"].as_str() else { continue };
        let mut send = |mut message: Value| {
            if let Some(sid) = start.get("streamSid") {
                message[if behaviour.misspells { "stream_sid" } else { "streamSid" }] = sid.clone();
            }
            _ = socket.send(Message::text(message.to_string()));
        };
        now_ms += 20;
        if STANDARD.decode(payload).unwrap().into_iter().any(|code| mu_law(code).abs() > 600) {
            if turn.is_none() && behaviour.yields {
                send(json!({"event": "clear"}));
            }
            turn = Some((turn.map_or(now_ms, |(began_ms, _)| began_ms), now_ms));
        }
        let ended = turn.take_if(|(_, last_ms)| now_ms - *last_ms >= END_OF_TURN_MS);
        if let (Some((t_ms, end_ms)), Some((_, words))) = (ended, &behaviour.log) {
            events.push(json!({"t_ms": t_ms, "end_ms": end_ms, "event": "transcript", "speaker": "caller", "text": words[turns]}));
            turns += 1;
        }
        let generated = |text| json!({"t_ms": now_ms, "event": "model_output", "text": text});
        match (now_ms == 20 || ended.is_some()).then(|| steps.next()).flatten() {
            Some(&Step::Say(text, length_ms)) => {
                events.extend([
                    generated(text),
                    json!({"t_ms": now_ms, "event": "audio_pushed", "duration_ms": length_ms}),
                ]);
                send(json!({"event": "media", "media": {"payload": STANDARD.encode(voice(length_ms))}}));
                send(json!({"event": "mark", "mark": {"name": text}}));
            }
            Some(&Step::Dawdle(silence_ms)) => {
                let sound = [vec![0xff; silence_ms as usize * 8], voice(1500)].concat();
                send(json!({"event": "media", "media": {"payload": STANDARD.encode(sound)}}));
            }
            Some(Step::Lose(text)) => events.push(generated(text)),
            Some(Step::HangUp) => _ = socket.close(None),
            Some(Step::Crash) => return,
            None => {}
        }
    }
    _ = socket.flush();
    save(&start, &events, now_ms, true);
}
