//! An account at each of the four vendors, as their SDKs describe their APIs, with its storage on another port.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use base64::Engine;
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::common::mock::{Mock, Received, Response};
use crate::common::tape::wav;

pub const KEY: &str = "k-5f0c1d9e77aa";
pub const ACCOUNT_SID: &str = "AC0000000000000000000000000000beef";
const FIRST_START_S: i64 = 1_767_000_000;

#[derive(Default)]
pub struct State {
    /// Call `n` starts `n / 3` minutes after the first, so that calls share their instants.
    pub calls: AtomicUsize,
    pub unfinished: Mutex<Vec<usize>>,
    /// Calls whose first link has expired, or all of whose links have.
    pub expired: Mutex<Vec<usize>>,
    pub broken: Mutex<Vec<usize>>,
    pub is_busy: AtomicBool,
    /// Requests after this many get no answer.
    pub stalls_after: Mutex<Option<usize>>,
}

pub struct Account {
    pub vendor: &'static str,
    pub state: Arc<State>,
    pub api: Mock,
    pub storage: Mock,
}

/// Every tenth call was recorded only as a mix.
pub fn is_mono(number: usize) -> bool {
    number % 10 == 9
}

pub fn id(number: usize) -> String {
    format!("CA{number:032}")
}

fn number_in(text: &str) -> usize {
    text.split(['/', '.', '?'])
        .find_map(|part| part.strip_prefix("CA").or(part.strip_prefix("RE"))?.parse().ok())
        .unwrap()
}

fn start(number: usize) -> Timestamp {
    Timestamp::from_second(FIRST_START_S + 60 * (number / 3) as i64).unwrap()
}

/// Its length tells which call it is of.
pub fn recording(number: usize, channels: u16) -> Vec<u8> {
    wav(channels, 8000, (0..(800 + number) * usize::from(channels)).map(|at| (at % 50) as i16))
}

fn audio(number: usize, channels: u16) -> Response {
    Response { status: 200, headers: String::new(), body: recording(number, channels) }
}

fn missing() -> Response {
    Response::json(404, &json!({"message": "Not Found"}))
}

impl Account {
    pub fn new(vendor: &'static str, calls: usize) -> Self {
        let state = Arc::new(State { calls: calls.into(), ..State::default() });
        let stored = state.clone();
        let storage = Mock::start(move |request, _| {
            let number = number_in(&request.target);
            let was_expired = stored.expired.lock().unwrap().extract_if(.., |it| *it == number).count() > 0;
            if was_expired || stored.broken.lock().unwrap().contains(&number) {
                return Response::json(403, &json!("Request has expired"));
            }
            audio(number, if request.target.contains("stereo") { 2 } else { 1 })
        });
        let server = Server { state: state.clone(), storage: storage.url.clone() };
        let api = Mock::start(move |request, earlier| server.answer(vendor, request, earlier));
        Self { vendor, state, api, storage }
    }
}

struct Server {
    state: Arc<State>,
    storage: String,
}

impl Server {
    fn answer(&self, vendor: &str, request: &Received, earlier: usize) -> Response {
        while self.state.stalls_after.lock().unwrap().is_some_and(|most| earlier >= most) {
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        let credentials = match vendor {
            "elevenlabs" => format!("xi-api-key: {KEY}"),
            "twilio" => {
                format!("basic {}", base64::engine::general_purpose::STANDARD.encode(format!("{ACCOUNT_SID}:{KEY}")))
            }
            _ => format!("bearer {KEY}"),
        };
        if !request.head.contains(&credentials.to_lowercase()) {
            return Response::json(401, &json!({"message": "Invalid key"}));
        }
        if self.state.is_busy.swap(false, Ordering::SeqCst) {
            return Response::json(429, &json!({"message": "Too many requests"})).with_header("retry-after: 1");
        }
        let (path, query) = request.target.split_once('?').unwrap_or((&request.target, ""));
        let query: HashMap<String, String> = form_urlencoded::parse(query.as_bytes()).into_owned().collect();
        match vendor {
            "vapi" => self.vapi(path, &query),
            "retell" => self.retell(path, &request.body),
            "elevenlabs" => self.elevenlabs(path, &query),
            _ => self.twilio(path, &query),
        }
    }

    fn link(&self, number: usize, kind: &str) -> String {
        format!("{}/{}/{kind}.wav?Signature=secret", self.storage, id(number))
    }

    fn status(&self, number: usize, [going, ended]: [&'static str; 2]) -> &'static str {
        if self.state.unfinished.lock().unwrap().contains(&number) { going } else { ended }
    }

    /// Newest first, from the cursor on, and the next cursor.
    fn page(&self, since: Option<Timestamp>, cursor: Option<&str>, size: usize) -> (Vec<usize>, Option<String>) {
        let below = cursor.map_or(self.state.calls.load(Ordering::SeqCst), |cursor| cursor.parse().unwrap());
        let mut numbers: Vec<usize> = (0..below).rev().filter(|&it| Some(start(it)) >= since).take(size + 1).collect();
        let next = (numbers.len() > size).then(|| numbers[size - 1].to_string());
        numbers.truncate(size);
        (numbers, next)
    }

    fn vapi(&self, path: &str, query: &HashMap<String, String>) -> Response {
        let call = |number| {
            json!({"id": id(number), "orgId": "o", "status": self.status(number, ["in-progress", "ended"]),
                "createdAt": start(number), "startedAt": start(number), "endedAt": start(number), "assistant": {"note": KEY},
                "artifact": {"recording": {"stereoUrl": "https://storage.example/private.wav"},
                    "messages": [{"role": "bot", "message": "Hello.", "secondsFromStart": 0}]}})
        };
        let time = |key: &str| query.get(key).map(|text| text.parse::<Timestamp>().unwrap());
        if path == "/call" {
            let (all, _) = self.page(time("createdAtGe"), None, usize::MAX - 1);
            let wanted = all.into_iter().filter(|&it| time("createdAtLe").is_none_or(|until| start(it) <= until));
            return Response::json(200, &wanted.take(query["limit"].parse().unwrap()).map(call).collect());
        }
        let number = number_in(path);
        match path.rsplit('/').next().unwrap().strip_suffix("-recording") {
            Some("stereo") if is_mono(number) => missing(),
            Some(kind) => {
                Response::json(302, &json!({})).with_header(&format!("location: {}", self.link(number, kind)))
            }
            None => Response::json(200, &call(number)),
        }
    }

    fn retell(&self, path: &str, body: &Value) -> Response {
        let item = |number| {
            json!({"call_id": id(number), "agent_id": "a", "call_status": self.status(number, ["ongoing", "ended"]),
                "start_timestamp": start(number).as_millisecond(), "end_timestamp": start(number).as_millisecond() + 100})
        };
        if path == "/v3/list-calls" {
            let since = body["filter_criteria"]["start_timestamp"]["value"]
                .as_i64()
                .map(|ms| Timestamp::from_millisecond(ms).unwrap());
            let (numbers, next) =
                self.page(since, body["pagination_key"].as_str(), body["limit"].as_u64().unwrap() as usize);
            let items: Vec<Value> = numbers.into_iter().map(item).collect();
            return Response::json(200, &json!({"items": items, "has_more": next.is_some(), "pagination_key": next}));
        }
        let number = number_in(path);
        let mut call = item(number);
        call["transcript_object"] = json!([{"role": "agent", "content": "Hello.", "words": []}]);
        call["recording_url"] = self.link(number, "mono").into();
        call["recording_multi_channel_url"] = (!is_mono(number)).then(|| self.link(number, "stereo")).into();
        Response::json(200, &call)
    }

    fn elevenlabs(&self, path: &str, query: &HashMap<String, String>) -> Response {
        if path == "/v1/convai/conversations" {
            let since = query
                .get("call_start_after_unix")
                .map(|s| Timestamp::from_second(s.parse::<i64>().unwrap() + 1).unwrap());
            let (numbers, next) =
                self.page(since, query.get("cursor").map(String::as_str), query["page_size"].parse().unwrap());
            let item =
                |number| json!({"conversation_id": id(number), "start_time_unix_secs": start(number).as_second()});
            let items: Vec<Value> = numbers.into_iter().map(item).collect();
            return Response::json(
                200,
                &json!({"conversations": items, "has_more": next.is_some(), "next_cursor": next}),
            );
        }
        let number = number_in(path);
        let call = json!({"conversation_id": id(number), "status": self.status(number, ["processing", "done"]), "has_audio": true,
            "metadata": {"start_time_unix_secs": start(number).as_second(), "call_duration_secs": 1},
            "transcript": [{"role": "agent", "message": "Hello.", "time_in_call_secs": 0}]});
        if path.ends_with("/audio") { audio(number, 1) } else { Response::json(200, &call) }
    }

    fn twilio(&self, path: &str, query: &HashMap<String, String>) -> Response {
        let call = |number| {
            let time = start(number).strftime("%a, %d %b %Y %T +0000").to_string();
            json!({"sid": id(number), "status": self.status(number, ["in-progress", "completed"]), "start_time": time, "end_time": time})
        };
        match path.strip_prefix(&format!("/2010-04-01/Accounts/{ACCOUNT_SID}/")).unwrap() {
            "Calls.json" => {
                let date = query.get("StartTime>");
                let since = date.map(|date| format!("{date}T00:00Z").parse().unwrap());
                let (numbers, next) =
                    self.page(since, query.get("PageToken").map(String::as_str), query["PageSize"].parse().unwrap());
                let filter = date.map(|date| format!("&StartTime%3E={date}")).unwrap_or_default();
                let next = next.map(|token| format!("{path}?PageSize={}&PageToken={token}{filter}", query["PageSize"]));
                Response::json(
                    200,
                    &json!({"calls": numbers.into_iter().map(call).collect::<Value>(), "next_page_uri": next}),
                )
            }
            "Recordings.json" => {
                let recording =
                    json!({"sid": query["CallSid"].replace("CA", "RE"), "status": "completed", "duration": "1"});
                Response::json(200, &json!({"recordings": [recording], "next_page_uri": null}))
            }
            file if file.starts_with("Calls/") => Response::json(200, &call(number_in(file))),
            file => match (query.contains_key("RequestedChannels"), is_mono(number_in(file))) {
                (true, true) => Response::json(400, &json!({"code": 16113})),
                (two, _) => {
                    let link = self.link(number_in(file), if two { "stereo" } else { "mono" });
                    Response::json(307, &json!({})).with_header(&format!("location: {link}"))
                }
            },
        }
    }
}
