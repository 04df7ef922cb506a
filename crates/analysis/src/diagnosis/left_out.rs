//! What a call was judged without: files beside it, parts of its log, and channels of its recording.

use earwitness_model::files::file_name;
use earwitness_model::left_out::{LeftOut, Part};
use earwitness_model::source::Source;
use earwitness_model::text::count;

use super::{Gap, GapKind};
use crate::evidence::Evidence;

/// More of them would bury the other notices. `inspect` lists all.
const LISTED: usize = 20;

/// Files and audio that could change the verdict. Parts of the log have a place in the call, and are `LOG_DAMAGED`.
fn missed(source: &Source, evidence: &Evidence) -> Vec<LeftOut> {
    let recording = evidence.audio.as_ref().map(|audio| &audio.recording).filter(|it| it.unread_channels > 0);
    let channels = recording.map(|recording| {
        let part = Part::Named(count(recording.unread_channels, "further channel"));
        let cause = "only two are read; mix each party's channels into one";
        LeftOut::new(&recording.media.files()[0].path, part, cause, true)
    });
    source.left_out.iter().filter(|it| it.could_matter).cloned().chain(channels).collect()
}

/// With the doubts about how the call's files were put together.
pub fn gaps(source: &Source, evidence: &Evidence) -> Vec<Gap> {
    let unread = |it: LeftOut| Gap::new(GapKind::UnreadableFile, format!("a part of the call was not read ({it})"));
    let doubts = source.pairing_doubts.iter().map(|why| Gap::new(GapKind::DoubtfulPairing, why.trim_end_matches('.')));
    doubts.chain(missed(source, evidence).into_iter().map(unread)).collect()
}

pub(super) fn notices(source: &Source, evidence: &Evidence) -> Vec<String> {
    let mut notices = source.pairing_doubts.clone();
    notices.extend(missed(source, evidence).iter().map(|it| format!("The call was judged without {it}.")));
    let (grave, harmless): (Vec<&LeftOut>, Vec<&LeftOut>) =
        evidence.call.left_out.iter().partition(|it| it.could_matter);
    let (listed, rest) = grave.split_at(grave.len().min(LISTED));
    notices.extend(listed.iter().map(|it| format!("{} {} was left out: {}.", file_name(&it.path), it.part, it.cause)));
    notices
        .extend(rest.first().map(|it| format!("{} more parts of {} were left out.", rest.len(), file_name(&it.path))));
    notices.extend(harmless.first().map(|first| match harmless.len() - 1 {
        0 => format!("{} {} was left out: {}.", file_name(&first.path), first.part, first.cause),
        others => format!(
            "{} {} and {} hold nothing to judge, and were left out. `earwitness inspect` lists them.",
            file_name(&first.path),
            first.part,
            count(others, "other part")
        ),
    }));
    notices
}
