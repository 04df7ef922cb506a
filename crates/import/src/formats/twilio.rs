//! Twilio's call resource, with the recordings that `pull` lists in it. It has no words: it dates the call, and says
//! that the audio is the carrier's.

use std::path::PathBuf;

use earwitness_model::call::{Call, Tap};
use earwitness_model::files::folder_of;
use earwitness_model::left_out::{LeftOut, Part};
use serde_json::Value;

use super::Importer;
use super::shared::{CallBuilder, Json, distinct, records};
use crate::document::Document;

pub const IMPORTER: Importer = Importer {
    name: "twilio",
    marks: &[&["account_sid", "parent_call_sid"]],
    probe: |document| !records(document, is_call).is_empty(),
    read: |document| distinct(document, records(document, is_call).into_iter().map(read), "a Twilio call"),
    companions: other_recordings,
};

fn is_call(value: &Value) -> bool {
    value.text("sid").is_some_and(|sid| sid.starts_with("CA")) && value.has("status")
}

/// `pull` lists the recording that it saved as the call's own first, and names the others after their ids.
fn other_recordings(document: &Document) -> Vec<PathBuf> {
    let others = records(document, is_call).into_iter().flat_map(|call| call.list("recordings").iter().skip(1));
    others.filter_map(|it| Some(folder_of(&document.path).join(format!("{}.wav", it.text("sid")?)))).collect()
}

fn start_ms(resource: &Value) -> Option<f64> {
    let time = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(resource.text("start_time")?).ok()?;
    Some(time.as_millisecond() as f64)
}

fn read(record: &Value) -> Call {
    let mut builder = CallBuilder::new(record.text("sid"), start_ms(record));
    builder.no_turns_advice = Some("Twilio has audio and no words; `earwitness transcribe` can add them.");
    builder.label("direction", record.text("direction"));
    builder.end_call(None, None, record.text("status"));
    builder.describe_recording(Some(Tap::Carrier), "Twilio has a recording only of a call that it was told to record.");
    if let [judged, others @ ..] = record.list("recordings") {
        let span_ms = |it: &Value| start_ms(it).zip(it.number("duration")).map(|(start, s)| (start, start + s * 1e3));
        for other in others {
            let is_within =
                span_ms(judged).zip(span_ms(other)).is_some_and(|(all, own)| all.0 <= own.0 && own.1 <= all.1);
            let part = Part::Named(format!("the recording {}", other.text("sid").unwrap_or_default()));
            let cause = "only a call's longest recording is judged; open this one by its name";
            builder.call.left_out.push(LeftOut::new(&PathBuf::new(), part, cause, !is_within));
        }
    }
    builder.finish()
}
