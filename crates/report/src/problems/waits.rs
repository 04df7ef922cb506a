//! Where the time goes in a problem's silences, beside the healthy turns.

use std::collections::BTreeMap;

use earwitness_model::code::Code;
use earwitness_model::numbers::median;
use serde::Serialize;

use super::contrast::{Turn, Turns};
use crate::stats::digest::{Wait, WaitPart};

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
}

impl Waits {
    pub fn of(turns: &Turns) -> Option<Self> {
        if turns.key.code != Code::DeadAir {
            return None;
        }
        Some(Self { cases: MedianWait::of(turns.with_cases())?, healthy: MedianWait::of(turns.healthy()) })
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
            parts_ms: WaitPart::ALL.into_iter().filter_map(part).collect(),
        })
    }
}
