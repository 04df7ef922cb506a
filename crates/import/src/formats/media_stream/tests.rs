use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use earwitness_model::call::{Call, SignalKind, Stage, Tap};
use serde_json::{Value, json};

use crate::document::Document;
use crate::formats::shared::testing::{calls, error_stages, signal_times};

/// In mu-law.
const SILENCE: u8 = 0xff;
const SOUND: u8 = 0x90;

type Log = Vec<(i64, Value)>;

fn sent(bytes: &[u8]) -> Value {
    json!({"event": "media", "streamSid": "MZ1", "media": {"payload": STANDARD.encode(bytes)}})
}

fn sound(ms: usize) -> Value {
    sent(&vec![SOUND; ms * 8])
}

fn mark(returned: bool) -> Value {
    json!({"event": "mark", "sequenceNumber": returned.then_some("9"), "mark": {"name": "part"}})
}

/// Six seconds of the caller's frames, with the agent's messages among them, each with its time.
fn stream(start: &Value, frame: &[u8], from_agent: Log) -> Log {
    let inbound = (0..300).map(|n| {
        let media = json!({"track": "inbound", "timestamp": (n * 20).to_string(), "payload": STANDARD.encode(frame)});
        (n * 20, json!({"event": "media", "streamSid": "MZ1", "media": media}))
    });
    let mut log = vec![(0, json!({"event": "start", "streamSid": "MZ1", "start": start}))];
    log.extend(inbound.chain(from_agent));
    log.sort_by_key(|(at, _)| *at);
    log
}

fn twilio(from_agent: Log) -> Log {
    stream(&json!({"callSid": "CA1"}), &[SILENCE; 160], from_agent)
}

fn wrapped(at_ms: i64, message: &Value) -> String {
    json!({"time": 1_772_442_000.0 + at_ms as f64 / 1e3, "message": message}).to_string()
}

/// The call, and the agent's channel if it can be rebuilt.
fn open_as(log: &Log, line: fn(i64, &Value) -> String) -> (Call, Option<Vec<i16>>) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("stream.log");
    std::fs::write(&path, log.iter().map(|(at, message)| line(*at, message)).collect::<Vec<_>>().join("\n")).unwrap();
    let call = calls(&Document::read(&path).unwrap()).remove(0);
    let agent = call.recording.embedded.as_ref().map(|packed| {
        assert!(packed.bytes.is_none(), "nothing is held until the call is judged");
        let wav = packed.unpacked().unwrap().bytes.unwrap();
        hound::WavReader::new(&wav[..]).unwrap().into_samples().map(Result::unwrap).skip(1).step_by(2).collect()
    });
    (call, agent)
}

/// Where a channel at 8 kHz has sound, to the nearest 100 ms.
fn sounding(channel: &[i16]) -> Vec<(usize, usize)> {
    let is_loud = |at: usize| channel.get(at).is_some_and(|sample| sample.abs() > 100);
    let edges: Vec<_> = (1..=channel.len()).filter(|&at| is_loud(at) != is_loud(at - 1)).collect();
    edges.chunks(2).map(|pair| ((pair[0] + 400) / 800 * 100, (pair[1] + 400) / 800 * 100)).collect()
}

fn pushes(call: &Call) -> Vec<(i64, Option<i64>)> {
    call.pushes.iter().map(|push| (push.at.0, push.duration_ms)).collect()
}

#[test]
fn sent_audio_queues_and_a_clear_drops_the_rest_however_it_is_logged() {
    let log = twilio(vec![
        (1000, sound(1000)),
        (1010, sound(2000)),
        (2500, json!({"event": "clear", "streamSid": "MZ1"})),
        (3000, sound(500)),
    ]);
    let shapes: [fn(i64, &Value) -> String; 5] = [
        wrapped,
        |_, message| message.to_string(),
        |at, message| json!({"t_ms": at, "data": message.to_string()}).to_string(),
        |at, message| format!("2026-03-02 09:00:{:02},{:03} INFO ws {message}", at / 1000, at % 1000),
        |at, message| format!("[09:00:{:02}] {}", at / 1000, message.to_string().replace('"', "'")),
    ];
    for (number, shape) in shapes.into_iter().enumerate() {
        let (call, agent) = open_as(&log, shape);
        assert_eq!(sounding(&agent.unwrap()), [(1000, 2500), (3000, 3500)], "shape {number}");
        assert_eq!(call.pushes.iter().map(|push| push.duration_ms).collect::<Vec<_>>(), [Some(3000), Some(500)]);
        assert_eq!((call.session_id.as_deref(), signal_times(&call, SignalKind::BargeIn).len()), (Some("CA1"), 1));
    }
}

#[test]
fn a_clear_with_nothing_playing_is_no_barge_in_and_jitter_is_no_gap() {
    let frames = (0..50).map(|n| (1000 + n * 20 + n % 3 * 9, sound(20)));
    let (call, agent) =
        open_as(&twilio(frames.chain([(4000, json!({"event": "clear", "streamSid": "MZ1"}))]).collect()), wrapped);
    assert_eq!((sounding(&agent.unwrap()), pushes(&call)), (vec![(1000, 2000)], vec![(1000, Some(1000))]));
    assert!(signal_times(&call, SignalKind::BargeIn).is_empty());
}

#[test]
fn a_mark_shows_whether_the_carrier_obeyed_a_clear() {
    let log = |returned_at| {
        twilio(vec![
            (1000, sound(3000)),
            (1000, mark(false)),
            (2000, json!({"event": "clear", "streamSid": "MZ1"})),
            (returned_at, mark(true)),
        ])
    };
    let (obeyed, agent) = open_as(&log(2080), wrapped);
    assert_eq!((sounding(&agent.unwrap()), error_stages(&obeyed)), (vec![(1000, 2000)], vec![]));
    assert_eq!(signal_times(&obeyed, SignalKind::AudioDone), [2080]);
    let (ignored, agent) = open_as(&log(4050), wrapped);
    assert_eq!((sounding(&agent.unwrap()), error_stages(&ignored)), (vec![(1000, 4000)], vec![Some(Stage::Carrier)]));
}

#[test]
fn silence_is_a_push_only_between_replies() {
    let silence = || sent(&[SILENCE; 4800]);
    let log = twilio(vec![
        (0, silence()),
        (1000, sound(500)),
        (2000, silence()),
        (3000, sound(500)),
        (3000, silence()),
        (5000, silence()),
    ]);
    assert_eq!(pushes(&open_as(&log, wrapped).0), [(1000, Some(500)), (2000, Some(600)), (3000, Some(500))]);
}

#[test]
fn without_payloads_or_one_side_there_are_pushes_and_no_audio() {
    let redacted = json!({"event": "media", "streamSid": "MZ1", "media": {"payload": "<160 bytes>"}});
    let (call, agent) = open_as(&stream(&json!({}), &[], vec![(1000, redacted.clone()), (1020, redacted)]), wrapped);
    assert_eq!((pushes(&call), call.pushes[0].chunks, agent), (vec![(1000, None)], Some(2), None));
    assert!(call.recording.how_to_get.unwrap().contains("no whole payloads"));

    let (one_sided, agent) = open_as(&twilio(Vec::new()), wrapped);
    assert!(agent.is_none() && one_sided.recording.how_to_get.unwrap().contains("none of the agent's audio"));
}

#[test]
fn telnyx_s_encodings_are_decoded_and_others_are_named() {
    let start =
        |encoding| json!({"call_control_id": "v3:a", "media_format": {"encoding": encoding, "sample_rate": 8000}});
    let wave: Vec<i16> = (0..800).map(|n| (f64::from(n) / 9.0).sin().mul_add(3000.0, 0.5) as i16).collect();
    for order in [i16::to_be_bytes, i16::to_le_bytes] {
        let bytes: Vec<_> = wave.iter().copied().flat_map(order).collect();
        let (_, agent) = open_as(&stream(&start("L16"), &[0; 320], vec![(1000, sent(&bytes))]), wrapped);
        assert_eq!(agent.unwrap()[8000..8800], wave);
    }
    let (_, agent) = open_as(&stream(&start("PCMA"), &[0xd5; 160], vec![(1000, sent(&[0xaa; 160]))]), wrapped);
    assert_eq!(agent.unwrap()[8000], 32_256);
    let (opus, _) = open_as(&stream(&start("OPUS"), &[1; 160], vec![(1000, sound(20))]), wrapped);
    assert!(opus.recording.how_to_get.unwrap().contains("OPUS"));
}

#[test]
fn the_carrier_s_own_outbound_track_is_what_was_played() {
    let played = |at: i64| json!({"event": "media", "media": {"track": "outbound", "timestamp": at, "payload": STANDARD.encode([SOUND; 1600])}});
    let (call, agent) = open_as(&twilio(vec![(2200, played(2200)), (2210, played(2000))]), wrapped);
    assert_eq!((sounding(&agent.unwrap()), call.recording.tap), (vec![(2000, 2400)], Some(Tap::Carrier)));
}

#[test]
fn streams_that_share_a_log_are_separate_calls() {
    let frame = |id| json!({"event": "media", "stream_id": id, "media": {"track": "inbound"}});
    let log = json!([{"event": "connected"}, frame("a"), frame("b"), frame("a")]).to_string();
    let ids: Vec<_> =
        calls(&Document::parse("log.json", log).unwrap()).into_iter().map(|call| call.session_id.unwrap()).collect();
    assert_eq!(ids, ["a", "b"]);
}
