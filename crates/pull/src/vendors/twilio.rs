//! Twilio. A call may have several recordings, and each is a mix unless two channels are asked for.

use earwitness_import::formats::Json;
use earwitness_net::{KeyForm, Service, Trouble, variable};
use jiff::Timestamp;
use serde_json::Value;

use super::{Api, Audio, Export, Listed, Location, PAGE_SIZE, TakePage, Vendor, encoded, listed, time, with_query};

const ACCOUNT_VARIABLE: &str = "TWILIO_ACCOUNT_SID";

pub const VENDOR: Vendor = Vendor {
    name: "twilio",
    base_url: "https://api.twilio.com",
    service: Service { path: "", key_variable: "TWILIO_AUTH_TOKEN", key_form: KeyForm::PasswordOf(ACCOUNT_VARIABLE) },
    list,
    export,
};

fn in_account(resource: &str) -> String {
    format!("/2010-04-01/Accounts/{}/{resource}", encoded(&variable(ACCOUNT_VARIABLE).unwrap_or_default()))
}

fn list(api: &Api, since: Option<Timestamp>, take: TakePage) -> Result<(), Trouble> {
    // The filter takes a date in UTC.
    let date = since.map(|since| since.strftime("%F").to_string());
    let first =
        with_query(&in_account("Calls.json"), &[("PageSize", Some(PAGE_SIZE.to_string())), ("StartTime>", date)]);
    api.each_page(take, |cursor| {
        let (items, page) = api.page(cursor.unwrap_or(&first), None, "calls")?;
        let whole = |item: Value| Some(Listed { record: Some(item.clone()), ..listed(&item, "sid", "start_time")? });
        Ok((items.into_iter().filter_map(whole).collect(), page.string("next_page_uri")))
    })
}

fn recordings_of(api: &Api, call_sid: &str) -> Result<Vec<Value>, Trouble> {
    let mut recordings = Vec::new();
    let mut next = Some(with_query(&in_account("Recordings.json"), &[("CallSid", Some(call_sid.to_owned()))]));
    while let Some(path) = next {
        let (items, page) = api.page(&path, None, "recordings")?;
        next = page.string("next_page_uri").filter(|next| *next != path && !items.is_empty());
        recordings.extend(items);
    }
    Ok(recordings)
}

fn export(api: &Api, listed: &Listed) -> Result<Option<Export>, Trouble> {
    let asked = || api.find(&in_account(&format!("Calls/{}.json", encoded(&listed.id))));
    let Some(mut record) = listed.record.clone().map_or_else(asked, |record| Ok(Some(record)))? else {
        return Ok(None);
    };
    let has_ended = !matches!(record.text("status"), Some("queued" | "ringing" | "in-progress"));
    let mut recordings = if has_ended { recordings_of(api, &listed.id)? } else { Vec::new() };
    let is_being_made =
        |it: &Value| matches!(it.text("status"), Some("in-progress" | "paused" | "stopped" | "processing"));
    let is_finished = has_ended && !recordings.iter().any(is_being_made);
    recordings.retain(|recording| recording.at("status") == "completed");
    if recordings.iter().any(|recording| recording.has("encryption_details")) {
        return Err(Trouble::Failed("its recording is encrypted; download and decrypt it yourself".to_owned()));
    }
    let worth = |recording: &Value| ["duration", "channels"].map(|key| recording.number(key).unwrap_or(0.0) as u64);
    recordings.sort_by_key(|recording| std::cmp::Reverse(worth(recording)));
    let audio = recordings.iter().enumerate().filter_map(|(nth, recording)| audio(recording, nth == 0)).collect();
    if let Some(fields) = record.as_object_mut() {
        fields.insert("recordings".to_owned(), recordings.into());
    }
    // A recording is listed from its start, so a call that has ended with none will get none.
    Ok(Some(Export {
        is_finished,
        ended_at: time(record.at("end_time")),
        expects_recording: false,
        recordings: audio,
        record,
    }))
}

fn audio(recording: &Value, is_longest: bool) -> Option<Audio> {
    let sid = recording.string("sid")?;
    let path = in_account(&format!("Recordings/{}.wav", encoded(&sid)));
    // A mono recording refuses the first. One on the customer's own storage has only a link.
    let external = recording.string("media_url").filter(|link| !link.contains("/2010-04-01/")).map(Location::Link);
    let locations =
        [Location::Path(format!("{path}?RequestedChannels=2")), Location::Path(path)].into_iter().chain(external);
    let audio = Audio::of_call(locations.map(|location| (location, true)));
    Some(if is_longest { audio } else { Audio { stem: sid, ..audio } })
}
