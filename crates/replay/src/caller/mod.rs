//! Takes the caller's turns. It counts packets and reads no clock, so a late packet cannot change the conversation.

#[cfg(test)]
mod tests;

use earwitness_analysis::wording::Act;
use earwitness_model::call::RecMs;

use crate::ear::Ear;
use crate::playout::Playout;
use crate::script::{Cue, Line, MARGIN_MS, SHORTEST_REPLY_MS, Script};
use crate::{BYTES_PER_MS, PACKET_MS, Packet, packet_of};

/// A synthetic voice pauses nearly this long between sentences, so no shorter silence ends a reply.
const SHORTEST_PAUSE_MS: i64 = 800;
/// The least wait for a reply that the first call had. It is well past the point at which silence is a finding.
const LEAST_PATIENCE_MS: i64 = 10_000;
/// A socket is accepted before the agent is ready, and an agent gets the chance to answer the last line. This is short
/// of the point at which silence is a finding.
const LEAST_WAIT_AT_EITHER_END_MS: i64 = 2500;
/// "One moment, please" takes no longer.
const LONGEST_FILLER_MS: i64 = 1500;
/// An agent that sends in real time never has this much queued.
const SENT_AHEAD_MS: i64 = 400;

pub struct Caller<'a> {
    script: &'a Script,
    /// How much longer than twice its first length a reply may be.
    longest_reply_ms: i64,
    /// The line that is being spoken or is waiting for its cue.
    line: usize,
    /// How much of that line has been sent. `None` while it waits.
    sent_ms: Option<i64>,
    now: RecMs,
    ear: Ear,
    reply: Reply,
    /// The clears so far, when the line began over a reply that was sent ahead.
    clears_before: Option<usize>,
    pub spoken: Vec<Spoken>,
}

/// What the agent has done since the caller's last line.
#[derive(Clone, Copy, Default)]
#[expect(clippy::struct_field_names, reason = "each name carries its unit")]
struct Reply {
    waited_ms: i64,
    spoken_ms: i64,
    /// Since the agent's last sound, whenever that was. `None` before its first.
    quiet_ms: Option<i64>,
    /// The waits of the lines that were left out since, which the caller sat through in the first call.
    inherited_ms: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spoken {
    pub line: usize,
    /// Where its speech begins.
    pub at: RecMs,
    pub is_over_the_agent: bool,
    /// The reply that it began over had been sent ahead, and was never cleared.
    pub reply_played_out: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Move {
    Send {
        sound: Packet,
        keys: Vec<char>,
    },
    HangUp,
    /// The agent has talked for this long.
    GiveUp {
        reply_ms: i64,
    },
}

impl<'a> Caller<'a> {
    pub fn new(script: &'a Script, longest_reply_ms: i64) -> Self {
        let (now, ear, reply, spoken) = Default::default();
        Self { script, longest_reply_ms, line: 0, sent_ms: None, now, ear, reply, clears_before: None, spoken }
    }

    /// The lines before this one were spoken whole, or were not needed.
    pub fn next_line(&self) -> usize {
        self.line
    }

    /// What the caller does while `heard` plays.
    pub fn step(&mut self, heard: Option<&Packet>, playout: &Playout) -> Move {
        let is_speech = heard.is_some_and(|packet| self.ear.hear(packet));
        self.reply.note(is_speech, self.script.turn_pause_ms);
        if self.sent_ms.is_none()
            && let Some(ending) = self.wait(playout)
        {
            return ending;
        }
        let sent = match self.sent_ms {
            Some(sent_ms) => self.speak(sent_ms, playout),
            None => Move::Send { sound: self.room(), keys: Vec::new() },
        };
        self.now = self.now + PACKET_MS;
        sent
    }

    /// Begins the next line if its cue has come. Returns the move that ends the call, if it is time for one.
    fn wait(&mut self, playout: &Playout) -> Option<Move> {
        let line = self.script.lines.get(self.line);
        let cue = line.map_or(self.script.hang_up, |line| line.cue);
        if self.reply.spoken_ms > self.longest_reply_ms + 2 * cue.reply_ms {
            return Some(Move::GiveUp { reply_ms: self.reply.spoken_ms });
        }
        let is_over = |cue| self.reply.is_over(cue) && !self.ear.would_hear(playout.upcoming(0));
        let Some(line) = line else { return is_over(last_cue(cue)).then_some(Move::HangUp) };
        let cue =
            if self.line == 0 { Cue { waited_ms: cue.waited_ms.max(LEAST_WAIT_AT_EITHER_END_MS), ..cue } } else { cue };
        let is_far_enough_in = self.reply.is_sounding() && self.reply.spoken_ms + MARGIN_MS >= cue.reply_ms;
        if self.needs_no_hello(line) {
            self.reply.inherited_ms += cue.waited_ms;
            self.line += 1;
        } else if line.cue.interrupts() && is_far_enough_in {
            self.begin(playout);
        } else if is_over(cue) && line.is_aside && line.cue.interrupts() {
            self.line += 1;
        } else if is_over(cue) {
            self.begin(playout);
        }
        None
    }

    /// "Hello? Are you there?" was said into a silence that the agent has now filled.
    fn needs_no_hello(&self, line: &Line) -> bool {
        /// A longer line asks something else too.
        const LONGEST_HELLO_MS: i64 = 3000;
        let is_hello = line.does(Act::AsksIfAnyoneIsThere) && line.original.len_ms() <= LONGEST_HELLO_MS;
        is_hello && !line.cue.had_reply() && self.reply.has_begun()
    }

    fn begin(&mut self, playout: &Playout) {
        self.sent_ms = Some(0);
        self.clears_before = self.ear.would_hear(playout.upcoming(SENT_AHEAD_MS)).then(|| playout.clears());
        let is_over_the_agent = self.reply.is_sounding();
        self.spoken.push(Spoken {
            line: self.line,
            at: self.now + MARGIN_MS,
            is_over_the_agent,
            reply_played_out: false,
        });
    }

    fn speak(&mut self, sent_ms: i64, playout: &Playout) -> Move {
        let line = &self.script.lines[self.line];
        let packet_ms = sent_ms..sent_ms + PACKET_MS;
        let keys = line
            .keys
            .iter()
            .filter(|(at_ms, _)| packet_ms.contains(&(at_ms + MARGIN_MS)))
            .map(|&(_, key)| key)
            .collect();
        let sound = packet_of(line.sound.iter().copied().skip(sent_ms as usize * BYTES_PER_MS));
        // The wait for a reply begins with the last word, and not with the margin after it.
        if packet_ms.contains(&(MARGIN_MS + line.original.len_ms())) {
            self.reply = Reply { quiet_ms: self.reply.quiet_ms, ..Reply::default() };
        }
        self.sent_ms = Some(packet_ms.end);
        if packet_ms.end as usize * BYTES_PER_MS >= line.sound.len() {
            if let Some(spoken) = self.spoken.last_mut() {
                spoken.reply_played_out = self.clears_before == Some(playout.clears());
            }
            (self.sent_ms, self.line) = (None, self.line + 1);
        }
        Move::Send { sound, keys }
    }

    fn room(&self) -> Packet {
        let room = &self.script.room;
        let from = (self.now.0 as usize * BYTES_PER_MS).checked_rem(room.len()).unwrap_or(0);
        packet_of(room[from..].iter().chain(room).copied())
    }
}

/// The caller lets the last reply end, and stays for as long a silence as the first call had after their last line.
fn last_cue(cue: Cue) -> Cue {
    let pause_ms = cue.pause_ms.unwrap_or(0).max(LEAST_WAIT_AT_EITHER_END_MS);
    let pause_ms = if cue.had_reply() { pause_ms } else { LEAST_WAIT_AT_EITHER_END_MS };
    Cue { waited_ms: cue.waited_ms.max(LEAST_WAIT_AT_EITHER_END_MS), pause_ms: Some(pause_ms), ..cue }
}

impl Reply {
    fn note(&mut self, is_speech: bool, turn_pause_ms: i64) {
        self.waited_ms += PACKET_MS;
        if is_speech {
            let filled_ms = self.quiet_ms.filter(|&quiet_ms| quiet_ms <= turn_pause_ms).unwrap_or(0);
            self.spoken_ms = (self.spoken_ms + filled_ms + PACKET_MS).min(self.waited_ms);
            self.quiet_ms = Some(0);
        } else {
            self.quiet_ms = self.quiet_ms.map(|quiet_ms| quiet_ms + PACKET_MS);
        }
    }

    fn has_begun(self) -> bool {
        self.spoken_ms >= SHORTEST_REPLY_MS
    }

    fn is_sounding(self) -> bool {
        self.quiet_ms == Some(0)
    }

    /// Whether a caller who waited for `cue` would now take it that no more is coming. A line starts with its margin, so
    /// that is taken off each wait.
    fn is_over(self, cue: Cue) -> bool {
        let is_quiet_for = |pause_ms: i64| {
            self.quiet_ms.is_none_or(|quiet_ms| quiet_ms + MARGIN_MS >= pause_ms.max(SHORTEST_PAUSE_MS))
        };
        if !self.has_begun() {
            let patience_ms = if cue.had_reply() { cue.waited_ms.max(LEAST_PATIENCE_MS) } else { cue.waited_ms };
            return self.waited_ms + MARGIN_MS >= patience_ms && is_quiet_for(0);
        }
        let (own_pause_ms, whole_reply_ms, sat_through_ms) = if cue.had_reply() {
            (cue.pause_ms.unwrap_or(0), cue.prelude_ms.midpoint(cue.reply_ms), cue.sat_through_ms + self.inherited_ms)
        } else {
            (0, LONGEST_FILLER_MS, cue.waited_ms + self.inherited_ms)
        };
        // So far it may have said only "One moment", and the answer will take as long to come as it did before.
        let awaits_the_rest =
            self.spoken_ms < whole_reply_ms && self.waited_ms - self.spoken_ms < sat_through_ms + own_pause_ms;
        is_quiet_for(own_pause_ms) && !awaits_the_rest
    }
}
