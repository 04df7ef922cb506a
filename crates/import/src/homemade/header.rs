//! What a transcript says about its call, beside the turns.

use std::path::Path;
use std::sync::LazyLock;

use earwitness_audio::has_audio_extension;
use earwitness_model::files::stem_of;
use earwitness_model::pattern::built_in;
use regex::Regex;
use serde_json::Value;

use super::record::Fields;
use super::stamp::Stamp;

/// A header is no longer than this.
const HEADER_LINES: usize = 30;
pub const ID_KEYS: [&str; 4] = ["callsid", "callid", "sessionid", "conversationid"];
const START_KEYS: [&str; 6] = ["startedat", "starttime", "started", "startedatepoch", "createdat", "date"];

static CALL_ID: LazyLock<Regex> =
    LazyLock::new(|| built_in(Regex::new(r"(?i)\b(?:call|session|conversation)[ _]?s?id\W+([\w-]{6,})")));
static START: LazyLock<Regex> =
    LazyLock::new(|| built_in(Regex::new(r"(?i)\b(?:start|date)[^\d\n]{0,30}(\d{4}-\d\d-\d\d[T ][\d:.,+Z-]+)")));

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct About {
    pub call_id: Option<String>,
    /// The `id` of the object that holds the turns, which may as well be a request's or a node's.
    pub own_id: Option<String>,
    /// The stem of the audio file that it names.
    pub recording: Option<String>,
    pub started_at: Option<jiff::Timestamp>,
}

impl About {
    pub fn fill_from(&mut self, outer: Self) {
        self.call_id = self.call_id.take().or(outer.call_id);
        self.own_id = self.own_id.take().or(outer.own_id);
        self.recording = self.recording.take().or(outer.recording);
        self.started_at = self.started_at.or(outer.started_at);
    }
}

pub fn in_text(text: &str) -> About {
    let header = text.lines().take(HEADER_LINES).collect::<Vec<_>>().join("\n");
    let first_group = |pattern: &Regex| Some(pattern.captures(&header)?[1].to_owned());
    let mut words = header.split(|c: char| c.is_whitespace() || "`'\"()[]*,".contains(c));
    About {
        call_id: first_group(&CALL_ID),
        own_id: None,
        recording: words.find_map(audio_stem),
        started_at: first_group(&START).and_then(|date| timestamp(Stamp::parse(&date)?)),
    }
}

/// From the fields of the object that holds the turns.
pub fn in_json(object: &Value) -> About {
    let fields = Fields::of(object);
    About {
        call_id: fields.scalar(&ID_KEYS),
        own_id: fields.scalar(&["id"]),
        recording: fields.values().filter_map(Value::as_str).find_map(audio_stem),
        started_at: START_KEYS.iter().find_map(|key| timestamp(Stamp::from_json(fields.get(key)?)?)),
    }
}

fn audio_stem(path: &str) -> Option<String> {
    let name = Path::new(path.rsplit(['/', '\\']).next()?);
    has_audio_extension(name).then(|| stem_of(name))
}

fn timestamp(stamp: Stamp) -> Option<jiff::Timestamp> {
    let Stamp::Date(ms) = stamp else { return None };
    jiff::Timestamp::from_millisecond(ms as i64).ok()
}
