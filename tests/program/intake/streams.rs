//! A media stream is played as its carrier would play it.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use crate::common::tape::{Line, Speaker};
use crate::common::workdir::Workdir;
use crate::common::{codes, stock};

/// A Twilio stream of a healthy call, in which the agent's messages have `keys`.
fn report(keys: &Value) -> Value {
    let (dir, tape) = (Workdir::new(), stock::healthy().tape(Line::PHONE));
    let [caller, agent] = [Speaker::Caller, Speaker::Agent].map(|speaker| {
        let samples =
            hound::WavReader::new(&tape.only(speaker)[..]).unwrap().into_samples::<i16>().flatten().collect::<Vec<_>>();
        samples.into_iter().map(earwitness_audio::to_mu_law).collect::<Vec<u8>>()
    });
    let mut lines =
        vec![json!({"event": "start", "sequenceNumber": "1", "streamSid": "MZ1", "start": {"callSid": "CA1"}})];
    for (frame, (heard, sent)) in caller.chunks(160).zip(agent.chunks(160)).enumerate() {
        let media =
            json!({"track": "inbound", "timestamp": (20 * frame).to_string(), "payload": STANDARD.encode(heard)});
        lines.push(json!({"event": "media", "sequenceNumber": "2", "streamSid": "MZ1", "media": media}));
        if (5..85).contains(&frame) || (225..300).contains(&frame) {
            let mut message = keys.clone();
            (message["event"], message["media"]) = (json!("media"), json!({"payload": STANDARD.encode(sent)}));
            lines.push(message);
        }
    }
    dir.write("stream.jsonl", lines.iter().map(Value::to_string).collect::<Vec<_>>().join("\n"));
    dir.report("stream.jsonl")
}

#[test]
fn audio_that_twilio_would_refuse_was_not_played() {
    assert_eq!(report(&json!({"streamSid": "MZ1"}))["summary"]["verdict"], "ok");
    for keys in [json!({"stream_sid": "MZ1"}), json!({"streamSid": "MZ0"}), json!({})] {
        let report = report(&keys);
        assert!(
            codes(&report).contains(&"AUDIO_SENT_BUT_SILENT") && report["notices"].to_string().contains("streamSid"),
            "{keys}"
        );
    }
}
