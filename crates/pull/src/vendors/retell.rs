//! Retell. Its list has no transcripts, and its links may expire.

use earwitness_import::formats::Json;
use earwitness_net::{Service, Trouble};
use jiff::Timestamp;
use serde_json::json;

use super::{Api, Audio, Export, Listed, Location, PAGE_SIZE, TakePage, Vendor, encoded, listed, time};

pub const VENDOR: Vendor = Vendor {
    name: "retell",
    base_url: "https://api.retellai.com",
    service: Service::bearer("", "RETELL_API_KEY"),
    list,
    export,
};

/// Best first, each with whether it has a channel for each party. An account may keep only the scrubbed ones.
const LINKS: [(&str, bool); 4] = [
    ("recording_multi_channel_url", true),
    ("scrubbed_recording_multi_channel_url", true),
    ("recording_url", false),
    ("scrubbed_recording_url", false),
];

fn list(api: &Api, since: Option<Timestamp>, take: TakePage) -> Result<(), Trouble> {
    api.each_page(take, |cursor| {
        let mut body = json!({"limit": PAGE_SIZE, "sort_order": "descending"});
        if let Some(since) = since {
            body["filter_criteria"] =
                json!({"start_timestamp": {"type": "number", "op": "ge", "value": since.as_millisecond()}});
        }
        if let Some(cursor) = cursor {
            body["pagination_key"] = cursor.into();
        }
        let (items, page) = api.page("/v3/list-calls", Some(&body), "items")?;
        let calls = items.iter().filter_map(|item| listed(item, "call_id", "start_timestamp")).collect();
        Ok((calls, page.string("pagination_key").filter(|_| page.is_true("has_more"))))
    })
}

fn export(api: &Api, listed: &Listed) -> Result<Option<Export>, Trouble> {
    let Some(record) = api.find(&format!("/v2/get-call/{}", encoded(&listed.id)))? else { return Ok(None) };
    let links = LINKS.into_iter().filter_map(|(key, is_best)| Some((Location::Link(record.string(key)?), is_best)));
    Ok(Some(Export {
        is_finished: matches!(record.text("call_status"), Some("ended" | "error" | "not_connected")),
        ended_at: time(record.at("end_timestamp")),
        expects_recording: record.at("call_status") == "ended"
            && record.at("data_storage_setting") != "basic_attributes_only",
        // The analysis comes last, so with it the call has all that it will have.
        recordings: vec![Audio { may_improve: !record.has("call_analysis"), ..Audio::of_call(links) }],
        record,
    }))
}
