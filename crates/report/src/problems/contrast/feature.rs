//! The things that a turn or a call may have in common with others.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

use crate::stats::grouping::FOLDER;

pub const LONG_REPLY_CHARACTERS: usize = 200;
pub const SHORT_TURN_WORDS: usize = 3;
pub const LONG_TURN_WORDS: usize = 30;

/// Of two that fit equally well, the earlier in this list is named.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(tag = "feature", content = "value", rename_all = "snake_case")]
pub enum Feature {
    Tool(String),
    AnyTool,
    State(String),
    Question(String),
    Opening,
    LastTurn,
    FirstThird,
    LastThird,
    LongReply,
    ShortCallerTurn,
    LongCallerTurn,
    Label { key: String, value: String },
    Folder(String),
    Since(Timestamp),
    Until(Timestamp),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    AnyTool,
    Tool,
    State,
    Question,
    Place,
    Length,
    Label,
    Time,
}

impl Feature {
    pub fn of_label(key: &str, value: &str) -> Self {
        match key {
            FOLDER => Self::Folder(value.to_owned()),
            _ => Self::Label { key: key.to_owned(), value: value.to_owned() },
        }
    }

    pub fn is_about_tools(&self) -> bool {
        matches!(self, Self::Tool(_) | Self::AnyTool)
    }

    pub(super) fn kind(&self) -> Kind {
        match self {
            Self::AnyTool => Kind::AnyTool,
            Self::Tool(_) => Kind::Tool,
            Self::State(_) => Kind::State,
            Self::Question(_) => Kind::Question,
            Self::Opening | Self::LastTurn | Self::FirstThird | Self::LastThird => Kind::Place,
            Self::LongReply | Self::ShortCallerTurn | Self::LongCallerTurn => Kind::Length,
            Self::Label { .. } | Self::Folder(_) => Kind::Label,
            Self::Since(_) | Self::Until(_) => Kind::Time,
        }
    }

    /// To follow a problem's name: `after a tool call`.
    pub fn words(&self) -> String {
        match self {
            Self::Tool(name) => format!("after a call of {name}"),
            Self::AnyTool => "after a tool call".to_owned(),
            Self::State(state) => format!("in the state {state}"),
            Self::Question(ending) => format!("after the question \"... {ending}?\""),
            Self::Opening => "in the call's first turn".to_owned(),
            Self::LastTurn => "in the call's last turn".to_owned(),
            Self::FirstThird => "in the first third of the call".to_owned(),
            Self::LastThird => "in the last third of the call".to_owned(),
            Self::LongReply => format!("with a reply of over {LONG_REPLY_CHARACTERS} characters"),
            Self::ShortCallerTurn => format!("after {SHORT_TURN_WORDS} words or fewer from the caller"),
            Self::LongCallerTurn => format!("after over {LONG_TURN_WORDS} words from the caller"),
            Self::Label { key, value } => format!("with {key}={value}"),
            Self::Folder(folder) => format!("in the folder {folder}"),
            Self::Since(at) => format!("since {}", local_time(*at)),
            Self::Until(at) => format!("before {}", local_time(*at)),
        }
    }
}

fn local_time(at: Timestamp) -> String {
    let local = at.to_zoned_datetime(TimeZone::system());
    format!("{} {:02}:{:02}", local.date(), local.hour(), local.minute())
}
