//! What a finding is about, and the identity that follows from it.

use earwitness_model::call::ToolCall;
use earwitness_model::code::Code;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::evidence::Row;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    /// The log or the recording as a whole.
    Call,
    /// A silence, an overlap or a sound, which is known only by where it is on the recording.
    Audio,
    StateVisit {
        state_id: String,
        visit: u32,
    },
    ToolCall {
        id: String,
        name: String,
    },
    /// A claim, a reply or another line, in lower case and without punctuation.
    Words(String),
}

impl Subject {
    pub fn words(text: &str) -> Self {
        let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        Self::Words(words.collect::<Vec<_>>().join(" ").to_lowercase())
    }

    pub fn tool_call(call: &ToolCall) -> Self {
        Self::ToolCall { id: call.id.clone(), name: call.name.clone() }
    }

    /// Turns are numbered as they are measured, so only a logged state is known by its name.
    pub fn row(row: &Row) -> Self {
        match &row.turn {
            None => Self::StateVisit { state_id: row.state.id.clone(), visit: row.visit },
            Some(turn) if turn.logged_text().is_empty() => Self::Audio,
            Some(turn) => Self::words(turn.logged_text()),
        }
    }
}

/// Stays the same while a finding's edges and message change, and changes with its subject. Marks hold it, so what goes
/// into it must never change. It is a digest so that marks and reports hold none of the call's words through it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Identity(String);

impl Identity {
    pub fn of(code: Code, subject: &Subject, rule: Option<&str>) -> Self {
        let parts = serde_json::to_vec(&(code, subject, rule)).unwrap_or_default();
        Self(earwitness_model::text::hex(&Sha256::digest(parts)[..4]))
    }

    /// The same whether a question is asked outright or by a rule, so the marks on its cases outlast that step.
    pub fn of_question(question: &str) -> Self {
        Self::of(Code::AnsweredYes, &Subject::Words(crate::opinions::question_key(question)), None)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_claim(words: &str) -> Identity {
        Identity::of(Code::ClaimWithoutAction, &Subject::words(words), None)
    }

    #[test]
    fn an_identity_follows_the_words_and_not_their_spelling() {
        assert_eq!(of_claim("It is booked!"), of_claim("it is  booked"));
        assert_ne!(of_claim("It is booked."), of_claim("It is cancelled."));
    }

    #[test]
    fn an_identity_is_the_same_in_every_release() {
        assert_eq!(of_claim("It is booked.").0, "38e6d615");
    }
}
