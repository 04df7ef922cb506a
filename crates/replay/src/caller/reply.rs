//! What the agent has done since the caller's last line, and whether the caller would take it that no more is coming.

use crate::PACKET_MS;
use crate::script::{Cue, MARGIN_MS, SHORTEST_REPLY_MS};

/// A synthetic voice pauses nearly this long between sentences, so no shorter silence ends a reply.
const SHORTEST_PAUSE_MS: i64 = 800;
/// The least wait for a reply that the first call had. It is well past the point at which silence is a finding.
const LEAST_PATIENCE_MS: i64 = 10_000;
/// "Let me book that for you, one moment" takes no longer.
const LONGEST_FILLER_MS: i64 = 3000;
/// The same words in the same voice differ in length by less than this.
const SAME_LENGTH_PERCENT: i64 = 15;

#[derive(Clone, Copy, Default)]
#[expect(clippy::struct_field_names, reason = "each name carries its unit")]
pub struct Reply {
    waited_ms: i64,
    pub spoken_ms: i64,
    /// Since the agent's last sound, whenever that was. `None` before its first.
    quiet_ms: Option<i64>,
    /// The waits of the lines that were left out since, which the caller sat through in the first call.
    pub inherited_ms: i64,
}

impl Reply {
    pub fn anew(self) -> Self {
        Self { quiet_ms: self.quiet_ms, ..Self::default() }
    }

    pub fn note(&mut self, is_speech: bool, turn_pause_ms: i64) {
        self.waited_ms += PACKET_MS;
        if is_speech {
            let filled_ms = self.quiet_ms.filter(|&quiet_ms| quiet_ms <= turn_pause_ms).unwrap_or(0);
            self.spoken_ms = (self.spoken_ms + filled_ms + PACKET_MS).min(self.waited_ms);
            self.quiet_ms = Some(0);
        } else {
            self.quiet_ms = self.quiet_ms.map(|quiet_ms| quiet_ms + PACKET_MS);
        }
    }

    pub fn has_begun(self) -> bool {
        self.spoken_ms >= SHORTEST_REPLY_MS
    }

    pub fn is_sounding(self) -> bool {
        self.quiet_ms == Some(0)
    }

    /// A line starts with its margin, so that is taken off each wait.
    pub fn is_over(self, cue: Cue) -> bool {
        let own_pause_ms = cue.pause_ms.unwrap_or(0).max(SHORTEST_PAUSE_MS);
        let is_quiet_for = |pause_ms| self.quiet_ms.is_none_or(|quiet_ms| quiet_ms + MARGIN_MS >= pause_ms);
        if self.has_begun() {
            return is_quiet_for(own_pause_ms)
                && (self.sounds_complete(cue) || self.has_sat_through(cue, own_pause_ms));
        }
        let patience_ms = if cue.had_reply() { cue.waited_ms.max(LEAST_PATIENCE_MS) } else { cue.waited_ms };
        self.waited_ms + MARGIN_MS >= patience_ms && is_quiet_for(SHORTEST_PAUSE_MS)
    }

    /// The caller knows no words, so only its length tells an answer from "One moment".
    fn sounds_complete(self, cue: Cue) -> bool {
        let is_as_long_as_before = (self.spoken_ms - cue.reply_ms).abs() * 100 <= cue.reply_ms * SAME_LENGTH_PERCENT;
        let half_of_the_answer_ms = cue.prelude_ms + (cue.reply_ms - cue.prelude_ms) / 2;
        is_as_long_as_before || self.spoken_ms > half_of_the_answer_ms.max(LONGEST_FILLER_MS)
    }

    /// Whether there has been as much silence as the first call had here. An answer may take as long as it did then.
    fn has_sat_through(self, cue: Cue, own_pause_ms: i64) -> bool {
        self.waited_ms - self.spoken_ms + MARGIN_MS >= cue.sat_through_ms + self.inherited_ms + own_pause_ms
    }
}
