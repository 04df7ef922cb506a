//! Where the time goes in a problem's silences, beside the healthy turns.

use std::collections::BTreeMap;

use earwitness_model::code::Code;
use earwitness_model::numbers::median;
use earwitness_model::text::duration;
use serde::Serialize;

use super::contrast::{Turn, Turns};
use crate::stats::digest::{Wait, WaitPart};
use crate::stats::picture::Histogram;

/// A stage that takes less of a silence than this is not worth a row.
const LEAST_SHOWN_PERCENT: i64 = 5;
const STAGE_BAR_CELLS: i64 = 12;

#[derive(Clone, Debug, Serialize)]
pub struct Waits {
    pub cases: MedianWait,
    pub healthy: Option<MedianWait>,
}

/// Each figure is a median of its own, so the parts need not add up to the whole.
#[derive(Clone, Debug, Serialize)]
pub struct MedianWait {
    pub turns: usize,
    pub wait_ms: i64,
    pub parts_ms: BTreeMap<WaitPart, i64>,
    pub histogram: Histogram,
}

impl Waits {
    pub fn of(turns: &Turns) -> Option<Self> {
        if turns.key.code != Code::DeadAir {
            return None;
        }
        Some(Self { cases: MedianWait::of(turns.with_cases())?, healthy: MedianWait::of(turns.healthy()) })
    }

    /// The stages that take the most of these waits, the longest first, each with its time here and in a healthy turn.
    pub fn stages(&self) -> Vec<(WaitPart, i64, Option<i64>)> {
        let is_large = |(_, ms): &(&WaitPart, &i64)| **ms * 100 >= self.cases.wait_ms * LEAST_SHOWN_PERCENT;
        let usual_ms = |part| self.healthy.as_ref()?.parts_ms.get(part).copied();
        let mut stages: Vec<_> =
            self.cases.parts_ms.iter().filter(is_large).map(|(part, &ms)| (*part, ms, usual_ms(part))).collect();
        stages.sort_by_key(|(_, ms, _)| std::cmp::Reverse(*ms));
        stages
    }

    /// These waits under the healthy ones, on one scale.
    pub fn picture(&self) -> Vec<String> {
        let row = |name: &str, wait: &MedianWait| {
            format!("{name:<8} {}  usually {}", wait.histogram.bars(), duration(wait.wait_ms))
        };
        let healthy = self.healthy.as_ref().map(|healthy| row("healthy", healthy));
        healthy.into_iter().chain([row("these", &self.cases), format!("{:<8} {}", "", Histogram::scale())]).collect()
    }

    /// A bar for each of the [`Self::stages`], full when it is the whole wait.
    pub fn stage_picture(&self) -> Vec<String> {
        let row = |(part, ms, usual_ms): (WaitPart, i64, Option<i64>)| {
            let filled = (ms * STAGE_BAR_CELLS / self.cases.wait_ms.max(1)).clamp(1, STAGE_BAR_CELLS);
            let bar = "▇".repeat(filled as usize) + &"·".repeat((STAGE_BAR_CELLS - filled) as usize);
            let usual = usual_ms.map(|ms| format!(", healthy {}", duration(ms))).unwrap_or_default();
            format!("{:<13} {bar} {}{usual}", part.words(), duration(ms))
        };
        self.stages().into_iter().map(row).collect()
    }
}

impl MedianWait {
    fn of<'a>(exchanges: impl Iterator<Item = Turn<'a>>) -> Option<Self> {
        let waits: Vec<Wait> = exchanges.filter_map(|turn| turn.exchange().wait).collect();
        let median_of = |ms: &dyn Fn(&Wait) -> Option<i64>| Some(median(waits.iter().filter_map(ms).collect())? as i64);
        let part = |part: WaitPart| Some((part, median_of(&|wait| wait.part_ms(part))?));
        Some(Self {
            turns: waits.len(),
            wait_ms: median_of(&|wait| Some(wait.total_ms))?,
            histogram: Histogram::of(waits.iter().map(|wait| wait.total_ms)),
            parts_ms: WaitPart::ALL.into_iter().filter_map(part).collect(),
        })
    }
}
