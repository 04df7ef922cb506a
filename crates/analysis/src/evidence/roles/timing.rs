//! The side that a log's times fit.

use earwitness_audio::speech::Measured;
use earwitness_model::call::{Side, Speaker};
use earwitness_model::config::Thresholds;

use crate::evidence::align::{Alignment, Anchor};
use crate::evidence::audio::Placement;

/// When this share of the agent's logged speech is on a channel, the channel is theirs, and the other is not tried.
const GOOD_FIT: f32 = 0.8;
/// A call with a lost reply or two fits only this well. That is enough if the caller's speech agrees.
const FAIR_FIT: f32 = 0.65;
/// Turns alternate, so a shifted log half fits the wrong channels too. The left must be better by this much.
const CLEAR_GAIN: f32 = 0.15;
/// A single line fits some speech on either channel.
const FEWEST_LINES_OF_AGENT_ALONE: usize = 2;

/// The right, unless the left is clearly better. `None` for a log with no times of speech.
pub fn fitting_side(measured: &Measured, placement: &Placement, limits: &Thresholds) -> Option<(Side, Alignment)> {
    if placement.anchors.is_empty() {
        return None;
    }
    let right = placement.align(measured, Side::Right, limits);
    let is_in_doubt = right.by_speaker[0].is_some_and(|agent| agent < GOOD_FIT);
    let left = is_in_doubt.then(|| placement.align(measured, Side::Left, limits));
    let left = left.filter(|left| is_clearly_better(left, &right, placement.anchors));
    Some(left.map_or((Side::Right, right), |left| (Side::Left, left)))
}

fn is_clearly_better(left: &Alignment, right: &Alignment, anchors: &[Anchor]) -> bool {
    let gain = |speaker: usize| Some(left.by_speaker[speaker]? - right.by_speaker[speaker].unwrap_or(0.0));
    let has_caller = anchors.iter().any(|anchor| anchor.speaker == Speaker::Caller);
    left.by_speaker[0] >= Some(FAIR_FIT)
        && gain(0) >= Some(CLEAR_GAIN)
        && if has_caller {
            gain(1) >= Some(0.0)
        } else {
            anchors.len() >= FEWEST_LINES_OF_AGENT_ALONE && left.by_speaker[0] >= Some(GOOD_FIT)
        }
}
