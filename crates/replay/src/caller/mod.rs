//! Takes the caller's turns. It counts packets and reads no clock, so a late packet cannot change the conversation.

mod reply;
#[cfg(test)]
mod tests;

use earwitness_analysis::wording::Act;
use earwitness_model::call::RecMs;

use self::reply::Reply;
use crate::ear::Ear;
use crate::playout::Playout;
use crate::script::{Cue, Line, MARGIN_MS, Script};
use crate::{BYTES_PER_MS, PACKET_MS, Packet, packet_of};

/// A socket is accepted before the agent is ready, and an agent gets the chance to answer the last line. This is short
/// of the point at which silence is a finding.
const LEAST_WAIT_AT_EITHER_END_MS: i64 = 2500;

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
    /// The agent's clears before the line began.
    clears_before: usize,
    pub spoken: Vec<Spoken>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spoken {
    pub line: usize,
    /// Where its speech begins.
    pub at: RecMs,
    pub is_over_the_agent: bool,
    /// The agent sent `clear` while it was spoken.
    pub drew_a_clear: bool,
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
        Self { script, longest_reply_ms, line: 0, sent_ms: None, now, ear, reply, clears_before: 0, spoken }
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
        let is_over = |cue| self.reply.is_over(cue) && !self.ear.would_hear(playout.upcoming());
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
        self.clears_before = playout.clears();
        let is_over_the_agent = self.reply.is_sounding();
        self.spoken.push(Spoken { line: self.line, at: self.now + MARGIN_MS, is_over_the_agent, drew_a_clear: false });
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
            self.reply = self.reply.anew();
        }
        self.sent_ms = Some(packet_ms.end);
        if packet_ms.end as usize * BYTES_PER_MS >= line.sound.len() {
            if let Some(spoken) = self.spoken.last_mut() {
                spoken.drew_a_clear = playout.clears() > self.clears_before;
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

/// The caller lets the last reply end, and gives the agent time to add to it.
fn last_cue(cue: Cue) -> Cue {
    let pause_ms = cue.pause_ms.unwrap_or(0).max(LEAST_WAIT_AT_EITHER_END_MS);
    Cue { waited_ms: cue.waited_ms.max(LEAST_WAIT_AT_EITHER_END_MS), pause_ms: Some(pause_ms), ..cue }
}
