//! Writes a replay as an ordinary call: a recording from the carrier's side, and an event log.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use earwitness_audio::{mu_law, write_wav};
use earwitness_import::native::{self, LOG_FILE};
use earwitness_model::call::{REPLAY_OF, SCENARIO_LABELS, Speaker};
use earwitness_model::error::{FileError, Result};
use earwitness_model::files::{read_start, read_text};
use earwitness_model::output::{write_file, write_json};
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::call::Ending;
use crate::{FirstCall, PlacedCall, RATE_HZ};

const RECORDING_FILE: &str = "call.wav";
/// A recorder ends its log within moments of the hang-up, even on a busy machine.
const LONGEST_WAIT_FOR_LOG: Duration = Duration::from_secs(15);
const LOOK_EVERY: Duration = Duration::from_millis(100);
/// An agent's log starts within this of its call. A greater difference is one between two machines' clocks.
const LATEST_LOG_START_MS: i64 = 30_000;

/// The event log that the agent's own recorder wrote of the replay.
pub struct AgentLog {
    text: String,
    started_at: Option<Timestamp>,
}

impl AgentLog {
    /// The log under `folders` that begins with the id of the call or of its stream, once it has ended.
    pub fn find(call: &PlacedCall, folders: &[PathBuf]) -> Result<Option<Self>> {
        /// `call_start` begins with the session id.
        const SEARCHED_BYTES: u64 = 4096;
        // A minute allows for a file server whose clock is behind.
        let since = SystemTime::now() - Duration::from_millis(call.end().0 as u64) - Duration::from_mins(1);
        let is_recent = |path: &PathBuf| path.metadata().and_then(|it| it.modified()).is_ok_and(|at| at >= since);
        let names_the_call = |path: &PathBuf| {
            read_start(path, SEARCHED_BYTES).is_ok_and(|start| {
                [&call.id, &call.stream_id].iter().any(|id| String::from_utf8_lossy(&start).contains(*id))
            })
        };
        let Some(path) =
            earwitness_import::files_named(LOG_FILE, folders).into_iter().filter(is_recent).find(names_the_call)
        else {
            return Ok(None);
        };
        let began = Instant::now();
        loop {
            let text = read_text(&path)?;
            let log = native::read(&path, &text)?;
            if log.end.is_some() || began.elapsed() > LONGEST_WAIT_FOR_LOG {
                return Ok(Some(Self { text: native::event_lines(&text).into_owned(), started_at: log.started_at }));
            }
            std::thread::sleep(LOOK_EVERY);
        }
    }
}

/// Makes a folder under `out` for a replay of the call with this name. An earlier replay is never replaced.
pub fn new_folder(out: &Path, name: &str) -> Result<PathBuf> {
    /// File systems allow 255 bytes, and a character may take four.
    const MOST_CHARACTERS: usize = 56;
    let is_safe = |character: char| character.is_alphanumeric() || "-_".contains(character);
    let name: String = name.chars().take(MOST_CHARACTERS).map(|it| if is_safe(it) { it } else { '-' }).collect();
    std::fs::create_dir_all(out).map_err(|error| FileError::io(out, &error))?;
    let mut number = 1;
    loop {
        let folder = out.join(format!("{name}-replay-{number}"));
        match std::fs::create_dir(&folder) {
            Ok(()) => return Ok(folder),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
            Err(error) => return Err(FileError::io(&folder, &error)),
        }
    }
}

pub fn save(folder: &Path, first: &FirstCall, call: &PlacedCall, agent_log: Option<&AgentLog>) -> Result<()> {
    let has_sound = !call.packets.is_empty();
    if has_sound {
        write_file(&folder.join(RECORDING_FILE), |out| write_recording(out, call))?;
    }
    let log_began_ms =
        agent_log.and_then(|log| log.started_at).map(|at| at.duration_since(call.started_at).as_millis() as i64);
    let offset_ms = log_began_ms.filter(|ms| (0..LATEST_LOG_START_MS).contains(ms)).unwrap_or(0);
    let recording = json!({"path": RECORDING_FILE, "agent_channel": "right", "tap": "carrier", "offset_ms": offset_ms});
    let mut own = vec![json!({"t_ms": 0, "event": "labels", "labels": inherited_labels(first)})];
    own.extend(callers_events(call, first, offset_ms, agent_log.is_some()));
    write_file(&folder.join(LOG_FILE), |out| {
        let start =
            json!({"t_ms": 0, "event": "call_start", "session_id": call.id, "started_at": call.started_at}).to_string();
        for line in agent_log.map_or(&start, |log| &log.text).lines() {
            match serde_json::from_str::<Value>(line) {
                Ok(mut start) if has_sound && start["event"] == "call_start" => {
                    start["recording"] = recording.clone();
                    write_json(out, &start)?;
                }
                _ => writeln!(out, "{line}")?,
            }
        }
        own.iter().try_for_each(|event| write_json(out, event))
    })
}

/// The caller is on the left.
fn write_recording(out: impl Write + Seek, call: &PlacedCall) -> io::Result<()> {
    let frames = call.packets.iter().flat_map(|[caller, agent]| caller.iter().zip(agent));
    write_wav(out, 2, RATE_HZ, frames.flat_map(<[&u8; 2]>::from).map(|&code| mu_law(code))).map_err(io::Error::other)
}

/// Only the labels that say which call this is. Others, such as a model or a version, describe the first call's build.
fn inherited_labels(FirstCall { diagnosis: first, rules, .. }: &FirstCall) -> BTreeMap<String, String> {
    let mut labels = first.evidence().call.labels.clone();
    let is_kept = |key: &str| SCENARIO_LABELS.contains(&key) || rules.iter().any(|rule| rule.depends_on_label(key));
    labels.retain(|key, _| is_kept(key));
    labels.extend(first.analysis.declared_language.clone().map(|language| ("language".to_owned(), language)));
    labels.insert(REPLAY_OF.to_owned(), first.session_id().to_owned());
    labels
}

/// With the agent's log, only what that log cannot know.
fn callers_events(call: &PlacedCall, first: &FirstCall, offset_ms: i64, has_agents_log: bool) -> Vec<Value> {
    let (conversation, mut events) = (&first.diagnosis.evidence().conversation, Vec::new());
    for spoken in &call.spoken {
        let (line, t_ms) = (&first.script.lines[spoken.line], spoken.at.0 - offset_ms);
        events.push(json!({"t_ms": t_ms, "event": "replayed_turn", "recording_ms": spoken.at, "original_ms": line.original.start}));
        // What the first build heard may be wrong, and would make a build that hears rightly seem to mishear.
        let words = if has_agents_log {
            conversation.recognised_words_in(Speaker::Caller, line.original)
        } else {
            conversation.words_in(Speaker::Caller, line.original)
        };
        let end_ms = t_ms + line.original.len_ms();
        events.extend(words.map(|text| json!({"t_ms": t_ms, "end_ms": end_ms, "event": "transcript", "speaker": "caller", "source": "recording", "text": text})));
        let keys = line.keys.iter().filter(|_| !has_agents_log);
        events.extend(keys.map(|(after_ms, key)| json!({"t_ms": t_ms + after_ms, "event": "dtmf", "digit": key})));
    }
    let (by, reason) = match &call.ending {
        Ending::CallerHungUp => ("caller", "the replay was complete"),
        Ending::AgentHungUp => ("agent", "it closed the stream"),
        Ending::NotConnected(cause) | Ending::Dropped(cause) => ("system", cause.as_str()),
        Ending::EndlessReply { .. } => ("caller", "the agent did not stop talking"),
        Ending::Stopped => ("system", "the replay was stopped"),
    };
    events.extend(
        (!has_agents_log).then(|| json!({"t_ms": call.end(), "event": "call_end", "by": by, "reason": reason})),
    );
    events
}
