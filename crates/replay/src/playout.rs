//! The carrier's queue of the agent's audio, which plays in real time however fast it came.

use std::collections::VecDeque;

use crate::{BYTES_PER_MS, PACKET_BYTES, Packet, packet_of};

/// Audio that is sent in real time arrives a little unevenly. Like a phone's jitter buffer, the queue gathers this many
/// packets before it starts, or waits as long as they would take.
const GATHERED_PACKETS: usize = 4;
/// Ten minutes. An agent that is so far ahead will never be heard out.
const MOST_QUEUED_BYTES: usize = 600_000 * BYTES_PER_MS;
const MOST_WAITING_MARKS: usize = 100_000;

#[derive(Default)]
pub struct Playout {
    queue: VecDeque<u8>,
    /// The bytes that have left the queue, played or cleared.
    gone_bytes: usize,
    /// Each mark's name, with the number of bytes that came before it.
    marks: VecDeque<(usize, String)>,
    is_playing: bool,
    waited_packets: usize,
    clears: usize,
}

impl Playout {
    pub fn add_audio(&mut self, audio: &[u8]) {
        self.queue.extend(audio);
    }

    pub fn add_mark(&mut self, name: String) {
        self.marks.push_back((self.gone_bytes + self.queue.len(), name));
    }

    pub fn clear(&mut self) {
        self.gone_bytes += self.queue.len();
        self.queue.clear();
        self.clears += 1;
    }

    pub fn clears(&self) -> usize {
        self.clears
    }

    pub fn is_flooded(&self) -> bool {
        self.queue.len() > MOST_QUEUED_BYTES || self.marks.len() > MOST_WAITING_MARKS
    }

    /// The next packet, if any audio plays in it.
    pub fn play(&mut self) -> Option<Packet> {
        if self.queue.is_empty() {
            (self.is_playing, self.waited_packets) = (false, 0);
            return None;
        }
        self.waited_packets += 1;
        self.is_playing |= self.waited_packets.max(self.queue.len() / PACKET_BYTES) >= GATHERED_PACKETS;
        let bytes = self.is_playing.then(|| self.queue.len().min(PACKET_BYTES))?;
        self.gone_bytes += bytes;
        Some(packet_of(self.queue.drain(..bytes)))
    }

    /// The name of a mark whose audio has been played or cleared.
    pub fn take_due_mark(&mut self) -> Option<String> {
        self.marks.pop_front_if(|(bytes_before, _)| *bytes_before <= self.gone_bytes).map(|(_, name)| name)
    }

    pub fn upcoming(&self) -> impl Iterator<Item = Packet> {
        let starts = (0..self.queue.len()).step_by(PACKET_BYTES);
        starts.map(|start| packet_of(self.queue.range(start..).copied()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_comes_back_once_the_audio_before_it_has_played_or_been_cleared() {
        let mut playout = Playout::default();
        for name in ["first", "second"] {
            playout.add_audio(&[1; 3 * PACKET_BYTES]);
            playout.add_mark(name.into());
        }
        let due = [(); 4].map(|()| playout.play().and_then(|_| playout.take_due_mark()));
        assert_eq!(due, [None, None, Some("first".into()), None]);
        playout.clear();
        assert_eq!((playout.take_due_mark(), playout.play()), (Some("second".into()), None));
    }

    #[test]
    fn audio_that_arrives_unevenly_plays_without_a_gap() {
        let mut playout = Playout::default();
        let played = [2, 0, 0, 0, 4, 0, 0, 0, 0].map(|packets| {
            playout.add_audio(&vec![1; packets * PACKET_BYTES]);
            playout.play().is_some()
        });
        assert_eq!(played, [false, false, false, true, true, true, true, true, true]);
    }
}
