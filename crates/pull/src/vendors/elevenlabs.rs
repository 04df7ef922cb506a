//! `ElevenLabs`. Its recording is always a mix.

use earwitness_import::formats::Json;
use earwitness_net::{KeyForm, Service, Trouble};
use jiff::Timestamp;

use super::{Api, Audio, Export, Listed, Location, PAGE_SIZE, TakePage, Vendor, encoded, listed, time, with_query};

pub const VENDOR: Vendor = Vendor {
    name: "elevenlabs",
    base_url: "https://api.elevenlabs.io",
    service: Service { path: "", key_variable: "ELEVENLABS_API_KEY", key_form: KeyForm::Header("xi-api-key") },
    list,
    export,
};

const CONVERSATIONS: &str = "/v1/convai/conversations";

fn list(api: &Api, since: Option<Timestamp>, take: TakePage) -> Result<(), Trouble> {
    api.each_page(take, |cursor| {
        let query = [
            ("page_size", Some(PAGE_SIZE.to_string())),
            // "After" may leave out that very second.
            ("call_start_after_unix", since.map(|since| (since.as_second() - 1).to_string())),
            ("cursor", cursor.map(str::to_owned)),
        ];
        let (items, page) = api.page(&with_query(CONVERSATIONS, &query), None, "conversations")?;
        let calls = items.iter().filter_map(|item| listed(item, "conversation_id", "start_time_unix_secs")).collect();
        Ok((calls, page.string("next_cursor").filter(|_| page.is_true("has_more"))))
    })
}

fn export(api: &Api, listed: &Listed) -> Result<Option<Export>, Trouble> {
    let path = format!("{CONVERSATIONS}/{}", encoded(&listed.id));
    let Some(record) = api.find(&path)? else { return Ok(None) };
    let has_audio = record.at("has_audio") != false;
    let ended_s = record.number("metadata.start_time_unix_secs").zip(record.number("metadata.call_duration_secs"));
    Ok(Some(Export {
        is_finished: matches!(record.text("status"), Some("done" | "failed")),
        ended_at: ended_s.and_then(|(start, length)| time(&(start + length).into())),
        expects_recording: has_audio,
        recordings: vec![Audio::of_call(has_audio.then(|| (Location::Path(format!("{path}/audio")), false)))],
        record,
    }))
}
