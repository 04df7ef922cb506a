//! A mix as two lanes, each of which holds one party's speech.

use std::sync::Arc;

use earwitness_model::call::{RecMs, Side, Spans};

use super::Shares;
use crate::speech::{Activity, Measured};

/// A lane stays open this far around its speech, where a soft consonant may lie, unless the other party speaks there.
const MARGIN_MS: i64 = 200;
/// What was measured of a burst is a party's when this much of its speech is theirs.
const OWN_BURST_PERCENT: i64 = 90;

impl Measured {
    pub fn separated(mix: &Arc<Self>, shares: &Shares) -> Self {
        let heard = &mix.activity[0];
        // Music and hiss have no voice by which to tell whose they are, so both lanes have them.
        let anyones = heard.steady.union(&heard.hiss);
        let open = [0, 1].map(|side| {
            let around = Spans::joined(shares.speech[side].iter().map(|span| span.padded(MARGIN_MS, MARGIN_MS)), 0);
            around.without(&shares.speech[1 - side]).union(&anyones)
        });
        let activity = [0, 1].map(|side| {
            let own = heard.only(&shares.speech[side], &open[side], &mix.recording.lane(Side::Left).envelope);
            Arc::new(Activity { unsure: heard.unsure.union(&shares.unsure), ..own })
        });
        Self { recording: Arc::new(mix.recording.separated(open)), activity, leanings: None, mix: Some(mix.clone()) }
    }
}

impl Activity {
    /// The part of a mix's activity that belongs with `speech`, on a lane that is `open` only there and around it.
    fn only(&self, speech: &Spans<RecMs>, open: &Spans<RecMs>, envelope: &crate::Envelope) -> Self {
        let is_own = |span| speech.covered_ms(span) * 100 >= self.speech.covered_ms(span) * OWN_BURST_PERCENT;
        let spoken_db: Vec<f32> =
            speech.iter().flat_map(|&span| &envelope.level_db[envelope.frames(span)]).copied().collect();
        Self {
            levels: self.levels.of_one_party(&spoken_db),
            sound: self.sound.intersection(open),
            speech: speech.clone(),
            spoken_bursts: self.spoken_bursts.iter().filter(|burst| is_own(burst.span)).cloned().collect(),
            interleaved: self.interleaved.iter().filter(|sound| is_own(sound.span)).copied().collect(),
            ..self.clone()
        }
    }
}
