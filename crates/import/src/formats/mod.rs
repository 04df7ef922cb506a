//! A module per platform whose exports open unchanged.

mod conversation_relay;
mod elevenlabs;
mod livekit;
mod media_stream;
mod pipecat;
mod realtime;
mod retell;
mod shared;
mod study;
mod twilio;
mod vapi;
mod vcon;

use std::path::PathBuf;

use earwitness_model::call::Call;
use earwitness_model::error::Result;
pub use media_stream::{message_in_text, twilios_objection};
pub use shared::{CallBuilder, Json, declarations, drop_payloads, embedded, epoch_ms, failure, is_payload};

use super::document::Document;

#[derive(Clone, Copy, Debug)]
pub struct Importer {
    /// The value of `--input-format`.
    pub name: &'static str,
    /// Sets of words. A file that has all of one set, each after a quotation mark, was meant to be in this format.
    pub marks: &'static [&'static [&'static str]],
    pub probe: fn(&Document) -> bool,
    pub read: fn(&Document) -> Result<Vec<Call>>,
    /// The files beside a document that `read` absorbs, or that are only another view of its calls.
    pub companions: fn(&Document) -> Vec<PathBuf>,
}

pub const ALL: &[Importer] = &[
    livekit::IMPORTER,
    vapi::IMPORTER,
    retell::IMPORTER,
    elevenlabs::IMPORTER,
    pipecat::IMPORTER,
    realtime::openai::IMPORTER,
    realtime::gemini::IMPORTER,
    media_stream::IMPORTER,
    conversation_relay::IMPORTER,
    twilio::IMPORTER,
    vcon::IMPORTER,
    study::IMPORTER,
];

/// Whether text that does not parse was meant to be an export.
pub fn looks_like_export(text: &str) -> bool {
    ALL.iter().any(|importer| importer.is_marked_in(text))
}

impl Importer {
    pub fn is_marked_in(&self, sample: &str) -> bool {
        let has_all = |words: &&[&str]| words.iter().all(|word| sample.contains(&format!("\"{word}")));
        sample.trim_start().starts_with(['{', '[']) && self.marks.iter().any(has_all)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unrelated_json_fits_no_importer() {
        let texts = [
            r#"{"name": "shop", "items": [{"type": "message", "text": "hi"}], "messages": [], "id": 1}"#,
            r#"{"call_id": "c1", "call_status": "ended", "note": "a summary of our own"}"#,
            r#"{"conversation_id": "c1", "transcript": [{"speaker": "a", "text": "hi"}]}"#,
            r#"{"type": "invoice.paid", "event_id": "e1"} {"type": "error", "event_id": "e2"}"#,
            r#"{"name": "GET /", "context": {"trace_id": "0x1"}, "start_time": "2026-01-01T00:00:00Z"}"#,
            r#"{"study_id": "s", "trials": [{"sample_id": "S1"}], "toolCall": {"name": "x"}}"#,
            r#"{"event": "tool_call", "t_ms": 5, "id": "1", "name": "book"}"#,
            "[[], [null, 1], {}]",
        ];
        for text in texts {
            let document = Document::parse("other.json", text).unwrap();
            assert!(!looks_like_export(text), "{text}");
            for importer in ALL {
                assert!(!(importer.probe)(&document), "{} took {text}", importer.name);
                assert!((importer.read)(&document).unwrap_err().cause.contains("--input-format"));
            }
        }
    }

    #[test]
    fn a_cut_export_is_still_known() {
        let folders = std::fs::read_dir(earwitness_model::testing::in_repository("fixtures/formats")).unwrap();
        let files = folders.flat_map(|folder| std::fs::read_dir(folder.unwrap().path())).flatten();
        let paths: Vec<_> =
            files.map(|file| file.unwrap().path()).filter(|path| !path.ends_with("audit.json")).collect();
        assert!(!paths.is_empty());
        for document in paths.iter().map(|path| Document::read(path).unwrap()) {
            let text = String::from_utf8_lossy(&document.bytes);
            assert!(looks_like_export(&String::from_utf8_lossy(&document.bytes[..text.len() * 3 / 4])), "{text}");
        }
    }
}
