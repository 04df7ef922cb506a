//! Vapi. Its list has no cursor, and its stored recordings are private.

use earwitness_import::formats::Json;
use earwitness_net::{Service, Trouble};
use jiff::Timestamp;

use super::{Api, Audio, Export, Listed, Location, PAGE_SIZE, TakePage, Vendor, encoded, listed, time, with_query};

pub const VENDOR: Vendor = Vendor {
    name: "vapi",
    base_url: "https://api.vapi.ai",
    service: Service::bearer("", "VAPI_API_KEY"),
    list,
    export,
};

const LARGEST_PAGE: usize = 1000;

/// Each page narrows the range of times, and has its last instant again in case calls share it.
fn list(api: &Api, since: Option<Timestamp>, take: TakePage) -> Result<(), Trouble> {
    let mut page = |from: Option<Timestamp>, until: Option<Timestamp>, limit: usize| {
        let bound = |at: Option<Timestamp>| at.map(|at| format!("{at:.3}"));
        let query = [("limit", Some(limit.to_string())), ("createdAtGe", bound(from)), ("createdAtLe", bound(until))];
        let (items, _) = api.page(&with_query("/call", &query), None, "results")?;
        let calls: Vec<Listed> = items.iter().filter_map(|item| listed(item, "id", "createdAt")).collect();
        let times: Vec<Timestamp> = calls.iter().filter_map(|call| call.started_at).collect();
        Ok::<_, Trouble>((take(calls), times))
    };
    let (mut from, mut until, mut is_oldest_first) = (since, None, false);
    loop {
        let (new, times) = page(from, until, PAGE_SIZE)?;
        let (Some(&first), Some(&last)) = (times.first(), times.last()) else { return Ok(()) };
        // The order of the list is not documented.
        is_oldest_first = if first == last { is_oldest_first } else { first < last };
        let mut next = last;
        if first == last {
            // A campaign makes its calls in one instant, and they may fill more than a page.
            if times.len() > 1 && page(Some(last), Some(last), LARGEST_PAGE)?.1.len() == LARGEST_PAGE {
                return Err(Trouble::Failed(format!(
                    "Vapi has over {LARGEST_PAGE} calls made at {last}, and cannot list them all"
                )));
            }
            next += jiff::SignedDuration::from_millis(if is_oldest_first { 1 } else { -1 });
        }
        let bound = if is_oldest_first { &mut from } else { &mut until };
        if bound.replace(next) == Some(next) && new == 0 {
            return Ok(());
        }
    }
}

fn export(api: &Api, listed: &Listed) -> Result<Option<Export>, Trouble> {
    let path = format!("/call/{}", encoded(&listed.id));
    let Some(record) = api.find(&path)? else { return Ok(None) };
    let locations =
        [("presignedStereoUrl", "stereo", true), ("presignedMonoUrl", "mono", false)].map(|(key, kind, is_best)| {
            let link = record.at("artifact").string(key).map(Location::Link);
            link.into_iter().chain([Location::Path(format!("{path}/{kind}-recording"))]).map(move |it| (it, is_best))
        });
    Ok(Some(Export {
        is_finished: matches!(record.text("status"), Some("ended" | "not-found" | "deletion-failed")),
        ended_at: time(record.at("endedAt")),
        expects_recording: record.has("startedAt"),
        recordings: vec![Audio::of_call(locations.into_iter().flatten())],
        record,
    }))
}
