//! The audio that a page holds of one call. Each stretch is held once, however many players use it.

use earwitness_analysis::evidence::{Audio, Evidence};
use earwitness_model::call::{RecordingId, Span, Spans};
use earwitness_model::error::Result;
use earwitness_model::text::word;
use maud::{Markup, html};

use super::excerpt::holds;
use super::sound;
use super::words::time;

/// So much silence is held beyond each end of the recording, since a line's estimated time may reach into it.
const UNRECORDED_EDGE_MS: i64 = 10_000;

/// How much audio may still go into the page, counting each channel.
#[derive(Clone, Copy)]
pub struct Allowance {
    pub left_ms: i64,
}

impl Allowance {
    /// Four minutes of two channels. That is about 5 MB in the page, which any ticket system takes.
    pub const WHOLE: Self = Self { left_ms: 480_000 };
}

#[derive(Default)]
pub struct Tapes {
    /// Tells this call's tapes from those of other calls on the page.
    call: usize,
    main: Spans,
    carrier: Spans,
}

impl Tapes {
    pub fn new(call: usize) -> Self {
        Self { call, ..Self::default() }
    }

    /// What a player and its tapes know each other by.
    pub fn name(&self, recording: RecordingId) -> String {
        format!("{}-{}", self.call, word(&recording))
    }

    pub fn held(&self, recording: RecordingId) -> &Spans {
        if recording.is_main() { &self.main } else { &self.carrier }
    }

    pub fn hold_all_of(&self, recording: RecordingId, span: Span) -> bool {
        self.held(recording).containing(span.start).is_some_and(|tape| holds(tape, span))
    }

    /// Takes all of `span`, if the allowance has room for what is not yet held of it.
    pub fn add(&mut self, audio: &Audio, recording: RecordingId, span: Span, allowance: &mut Allowance) {
        let new_ms = span.len_ms() - self.held(recording).covered_ms(span);
        let cost_ms = new_ms * sound::channels(audio).len() as i64;
        if cost_ms <= allowance.left_ms && !audio.pieces(span).is_empty() {
            allowance.left_ms -= cost_ms;
            let held = if recording.is_main() { &mut self.main } else { &mut self.carrier };
            *held = held.union(&Spans::joined([span], 0));
        }
    }

    /// Spends what is left on the rest of the call, from its start.
    pub fn fill(&mut self, audio: &Audio, call: Span, allowance: &mut Allowance) {
        let Some(recorded) = audio.recorded.extent(call) else { return };
        let wanted = recorded.padded(UNRECORDED_EDGE_MS, UNRECORDED_EDGE_MS).intersect(call).unwrap_or(recorded);
        for gap in self.main.gaps(wanted) {
            let affordable_ms = allowance.left_ms / sound::channels(audio).len() as i64;
            self.add(audio, RecordingId::Main, Span::new(gap.start, gap.end.min(gap.start + affordable_ms)), allowance);
        }
    }

    /// The script hides these and plays from them. Where scripts do not run, they are the browser's own players.
    pub fn markup(&self, evidence: &Evidence) -> Result<Markup> {
        let recorded = [RecordingId::Main, RecordingId::Carrier].map(|id| Some((id, evidence.recording(id)?)));
        Ok(html! {
            @for (recording, audio) in recorded.into_iter().flatten() {
                @for &span in self.held(recording).iter() {
                    @let whose = if recording.is_main() { "The recording" } else { "The carrier's recording" };
                    figure.tape data-tapes=(self.name(recording)) data-from-ms=(span.start.0) data-to-ms=(span.end.0)
                        data-voices-ms=[sound::voices_on_mix(audio, span)] {
                        figcaption { (whose) " from " (time(span.start)) " to " (time(span.end)) }
                        audio controls preload="none" src=(sound::data_address(audio, span)?) {}
                    }
                }
            }
        })
    }
}
