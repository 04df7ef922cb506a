//! How well a log fits a recording under a given map, and where it does not.

use earwitness_model::call::{Span, Spans, Speaker};

use super::anchor::PAUSE_MS;
use super::{Aligner, Alignment, Anchor, ClockMap, MOST_DRIFT_MS, PLACED};

/// An anchor that fits this well is not counted as lost.
const NOT_LOST: f32 = 0.5;
/// Speech this near to lost anchors may be theirs.
const NEAR_MS: i64 = 10_000;
/// This many lost in a row put the clocks in doubt: with the caller's among them, or in a log with no caller.
const LOST_WITH_CALLER: usize = 2;
const LOST_WITHOUT_CALLER: usize = 3;

type Fitted<'a> = (&'a Anchor, f32);

impl Aligner<'_> {
    pub fn assess(&self, map: ClockMap) -> Alignment {
        self.assess_maps(map, None)
    }

    pub(super) fn assess_maps(&self, map: ClockMap, agent_map: Option<ClockMap>) -> Alignment {
        let placed = Alignment { map, agent_map, confidence: None, by_speaker: [None; 2], doubtful: Spans::default() };
        let fits: Vec<Fitted> =
            self.anchors.iter().filter_map(|anchor| Some((anchor, self.fit_in(anchor, &placed)?))).collect();
        let found = Speaker::BOTH.map(|speaker| mean(&fits, speaker, |fit| f32::from(u8::from(fit >= PLACED))));
        Alignment {
            confidence: found.into_iter().flatten().reduce(f32::max),
            by_speaker: Speaker::BOTH.map(|speaker| mean(&fits, speaker, |fit| fit)),
            doubtful: self.doubtful(&fits, placed.map_of(Speaker::Agent)),
            ..placed
        }
    }

    /// `None` when the anchor falls outside the recording.
    fn fit_in(&self, anchor: &Anchor, alignment: &Alignment) -> Option<f32> {
        self.profile(anchor).fit(anchor, anchor.offset_in(alignment.map_of(anchor.speaker))?)
    }

    pub(super) fn is_found(&self, anchor: &Anchor, alignment: &Alignment) -> bool {
        self.fit_in(anchor, alignment) >= Some(PLACED)
    }

    /// Runs of anchors that were not found, near agent speech that the log does not explain.
    fn doubtful(&self, fits: &[Fitted], agent_map: &ClockMap) -> Spans {
        let is_callers = |(anchor, _): &Fitted| anchor.speaker == Speaker::Caller;
        let is_found = |(_, fit): &Fitted| *fit >= NOT_LOST;
        let has_caller = fits.iter().any(is_callers);
        let found_agent = fits.iter().filter(|fit| is_found(fit) && !is_callers(fit));
        let explained = Spans::joined(found_agent.map(|(anchor, _)| anchor.span.padded(PAUSE_MS, PAUSE_MS)), 0);
        let unexplained_ms = |around: Span| -> i64 {
            let gaps = explained.gaps(around).into_iter().flat_map(|gap| agent_map.to_rec(gap));
            gaps.map(|gap| self.profiles[Speaker::Agent as usize].sound_ms(gap)).sum()
        };
        let doubt = |lost: &[Fitted]| {
            let span = Span::new(lost.first()?.0.span.start, lost.iter().map(|(anchor, _)| anchor.span.end).max()?);
            let blames_clocks = if has_caller {
                lost.len() >= LOST_WITH_CALLER && lost.iter().any(is_callers)
            } else {
                lost.len() >= LOST_WITHOUT_CALLER
            };
            let reach_ms = if lost.len() == fits.len() { MOST_DRIFT_MS } else { 0 };
            (blames_clocks && unexplained_ms(span.padded(NEAR_MS, NEAR_MS)) >= PAUSE_MS)
                .then(|| span.padded(reach_ms, reach_ms))
        };
        Spans::joined(fits.split(is_found).filter_map(doubt), 0)
    }
}

/// The weighted mean of `value` over one speaker's fits; `None` when there are none.
fn mean(fits: &[Fitted], speaker: Speaker, value: fn(f32) -> f32) -> Option<f32> {
    let own = || fits.iter().filter(|(anchor, _)| anchor.speaker == speaker);
    let weight: f32 = own().map(|(anchor, _)| anchor.weight()).sum();
    (weight > 0.0).then(|| own().map(|(anchor, fit)| value(*fit) * anchor.weight()).sum::<f32>() / weight)
}
