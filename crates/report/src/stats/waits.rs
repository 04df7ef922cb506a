//! Where the callers' waiting time went, by stage.

use earwitness_model::numbers::percentile;
use earwitness_model::text::duration;
use serde::Serialize;

use super::Group;
use super::digest::WaitPart;
use super::tables::group_name;
use crate::report::ReplyReport;
use crate::report::table::Table;

pub const DEFINITION: &str = "From the caller's last word to a reply's first sound, in the waits for which any stage is logged. Time in which two stages ran is counted once.";

/// One part of the wait, over the replies that have a figure for it.
#[derive(Debug, Serialize)]
pub struct StageWaits {
    pub stage: WaitPart,
    pub replies: usize,
    pub p50_ms: Option<f64>,
    pub p95_ms: Option<f64>,
    pub total_ms: i64,
}

#[derive(Debug, Default)]
pub struct WaitSamples([Vec<f64>; WaitPart::ALL.len()]);

impl WaitSamples {
    pub fn add(&mut self, replies: &[ReplyReport]) {
        for parts in replies.iter().filter_map(|reply| WaitPart::split(reply.wait.as_ref()?)) {
            for (samples, ms) in self.0.iter_mut().zip(parts) {
                samples.extend(ms.map(|ms| ms as f64));
            }
        }
    }

    /// The parts that have any figure.
    pub fn finish(self) -> Vec<StageWaits> {
        let part = |(stage, mut samples): (WaitPart, Vec<f64>)| {
            samples.sort_by(f64::total_cmp);
            let [p50_ms, p95_ms] = [50.0, 95.0].map(|rank| percentile(&samples, rank).map(f64::round));
            StageWaits { stage, replies: samples.len(), p50_ms, p95_ms, total_ms: samples.iter().sum::<f64>() as i64 }
        };
        WaitPart::ALL.into_iter().zip(self.0).map(part).filter(|part| part.replies > 0).collect()
    }
}

/// The usual time of each stage, and its share of all the waiting, in each group.
pub fn table(groups: &[Group]) -> Table {
    let cell = |stage: WaitPart, group: &Group| {
        let all_ms: i64 = group.tally.waits.iter().map(|part| part.total_ms).sum();
        let part = group.tally.waits.iter().find(|part| part.stage == stage)?;
        Some(format!("{} ({:.0}%)", duration(part.p50_ms? as i64), part.total_ms as f64 * 100.0 / all_ms.max(1) as f64))
    };
    let row = |stage: WaitPart| {
        let cells: Vec<_> = groups.iter().map(|group| cell(stage, group)).collect();
        let filled = cells.iter().map(|cell| cell.clone().unwrap_or_else(|| "-".to_owned()));
        cells.iter().any(Option::is_some).then(|| [stage.words().to_owned()].into_iter().chain(filled).collect())
    };
    let header = [String::new()].into_iter().chain(groups.iter().map(group_name));
    let note = "Each stage's usual time in a wait, and its share of all the waiting.";
    Table::new("Waits by stage", note, header, WaitPart::ALL.into_iter().filter_map(row))
}
