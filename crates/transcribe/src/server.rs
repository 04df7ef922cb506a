//! A recogniser behind a server that takes `OpenAI`'s transcriptions.
//!
//! Few servers give times, so each turn is sent alone, and its measured times are its segment's.

use std::io::Cursor;
use std::time::Duration;

use earwitness_model::call::{RecMs, Span, Spans};
use earwitness_model::error::{FileError, Result};
use earwitness_model::source::Segment;
use earwitness_model::text::hex;
use earwitness_net::{Endpoint, Reply, Service};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::{Progress, Speech, could_be_said_in};

const SERVICE: Service = Service::bearer("/audio/transcriptions", "EARWITNESS_TRANSCRIBE_KEY");
/// Every server takes this rate, and no recogniser uses more.
const RATE_HZ: u32 = 16_000;
/// Speech with shorter pauses is sent together, since a sentence is heard better than its pieces.
const SAME_TURN_MS: i64 = 700;
/// Whisper hears this much at once, less the margins.
const LONGEST_MS: i64 = 29_000;
/// Soft consonants lie outside a measured span.
const MARGIN_MS: i64 = 250;

pub struct Server {
    endpoint: Endpoint,
    model: String,
}

impl Server {
    pub fn new(url: &str, model: &str, timeout: Duration) -> Result<Self, String> {
        Ok(Self { endpoint: Endpoint::new(url, SERVICE, timeout)?, model: model.to_owned() })
    }

    pub fn transcribe(&self, speech: Speech, progress: Progress) -> Result<Vec<Segment>> {
        let lane = speech.recording.lane(speech.side);
        let (mut reader, mut segments) = (lane.reader()?, Vec::new());
        let turns = turns(speech.spans);
        let (mut done_ms, total_ms) = (0, turns.iter().map(|turn| turn.len_ms()).sum::<i64>());
        for turn in turns {
            let samples = reader.read_at_rate(turn.padded(MARGIN_MS, MARGIN_MS), RATE_HZ)?;
            let text =
                self.words_in(&samples, speech.language).map_err(|cause| FileError::new(&lane.file.path, cause))?;
            if !text.is_empty() && could_be_said_in(turn, &text) {
                segments.push(Segment::new(turn, text));
            }
            done_ms += turn.len_ms();
            progress(done_ms as u64, total_ms as u64);
        }
        Ok(segments)
    }

    fn words_in(&self, samples: &[f32], language: Option<&str>) -> Result<String, String> {
        // Servers take a language without its region. It may come from a log, so only its letters are sent.
        let language =
            language.map(|tag| tag.chars().take_while(char::is_ascii_alphabetic).collect::<String>().to_lowercase());
        let fields =
            [("model", Some(&*self.model)), ("response_format", Some("json")), ("language", language.as_deref())];
        let (content_type, body) = form(&fields, &wav(samples).map_err(|error| error.to_string())?);
        match self.endpoint.post(&content_type, &body).map_err(|trouble| trouble.cause().to_owned())? {
            Reply::Refused(refusal) => Err(self.endpoint.trouble(&refusal).cause().to_owned()),
            Reply::Body(body) => {
                let reply: Value = serde_json::from_str(&body).unwrap_or_default();
                let text = reply["text"].as_str().map(|text| text.trim().to_owned());
                text.ok_or_else(|| format!("{} sent a reply with no `text`; check the address", self.endpoint.host()))
            }
        }
    }
}

fn turns(speech: &[Span<RecMs>]) -> Vec<Span<RecMs>> {
    let mut turns: Vec<_> =
        Spans::joined(speech.iter().copied(), 0).iter().flat_map(|it| it.chunks(LONGEST_MS)).collect();
    turns.dedup_by(|next, kept| {
        let joins = next.start - kept.end < SAME_TURN_MS && next.end - kept.start <= LONGEST_MS;
        if joins {
            kept.end = next.end;
        }
        joins
    });
    turns
}

fn wav(samples: &[f32]) -> hound::Result<Vec<u8>> {
    let mut bytes = Cursor::new(Vec::new());
    earwitness_audio::write_wav(&mut bytes, 1, RATE_HZ, samples.iter().map(|sample| (sample * 32_768.0) as i16))?;
    Ok(bytes.into_inner())
}

/// The content type and the body. The boundary is the audio's own digest, which the audio cannot hold.
fn form(fields: &[(&str, Option<&str>)], wav: &[u8]) -> (String, Vec<u8>) {
    let boundary = hex(&Sha256::digest(wav));
    let part = |head: &str, content: &[u8]| {
        [format!("--{boundary}\r\nContent-Disposition: form-data; {head}\r\n\r\n").as_bytes(), content, b"\r\n"]
            .concat()
    };
    let texts = fields.iter().filter_map(|&(name, value)| Some(part(&format!("name=\"{name}\""), value?.as_bytes())));
    let file = part("name=\"file\"; filename=\"turn.wav\"\r\nContent-Type: audio/wav", wav);
    let body = texts.chain([file, format!("--{boundary}--\r\n").into_bytes()]).flatten().collect();
    (format!("multipart/form-data; boundary={boundary}"), body)
}
