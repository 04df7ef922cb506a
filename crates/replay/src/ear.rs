//! Hears, packet by packet, whether the agent is speaking. Some agents never send silence, and few send marks.

use std::collections::VecDeque;

use earwitness_audio::mu_law;

use crate::{PACKET_MS, Packet};

/// Speech stands this far above an agent's own background sound.
const ABOVE_BACKGROUND_DB: f32 = 12.0;
/// Nothing quieter is speech, and nothing louder is background.
const QUIETEST_SPEECH_DBFS: f32 = -52.0;
const LOUDEST_BACKGROUND_DBFS: f32 = -32.0;
/// Any five seconds of speech hold a gap in which only the background sounds.
const REMEMBERED_PACKETS: usize = (5000 / PACKET_MS) as usize;

#[derive(Default)]
pub struct Ear {
    recent_dbfs: VecDeque<f32>,
}

impl Ear {
    /// Whether a packet that is playing now is speech.
    pub fn hear(&mut self, packet: &Packet) -> bool {
        if self.recent_dbfs.len() == REMEMBERED_PACKETS {
            self.recent_dbfs.pop_front();
        }
        self.recent_dbfs.push_back(level_dbfs(packet));
        self.would_hear([*packet])
    }

    pub fn would_hear(&self, packets: impl IntoIterator<Item = Packet>) -> bool {
        let background_dbfs = self.recent_dbfs.iter().copied().fold(0.0, f32::min);
        let least_dbfs = (background_dbfs + ABOVE_BACKGROUND_DB).clamp(QUIETEST_SPEECH_DBFS, LOUDEST_BACKGROUND_DBFS);
        packets.into_iter().any(|packet| level_dbfs(&packet) > least_dbfs)
    }
}

fn level_dbfs(packet: &Packet) -> f32 {
    let power: f32 = packet.iter().map(|&code| (f32::from(mu_law(code)) / 32_768.0).powi(2)).sum();
    10.0 * (power / packet.len() as f32).log10()
}

#[cfg(test)]
mod tests {
    use earwitness_audio::to_mu_law;

    use super::*;
    use crate::packet_of;

    #[test]
    fn an_office_played_behind_the_agent_is_not_its_speech() {
        let at = |amplitude: i16| packet_of([amplitude, -amplitude].map(to_mu_law).into_iter().cycle());
        let (mut office, mut studio) = (Ear::default(), Ear::default());
        assert_eq!([300, 400, 3000, 300].map(|level| office.hear(&at(level))), [false, false, true, false]);
        assert_eq!([0, 400, 3000, 0].map(|level| studio.hear(&at(level))), [false, true, true, false]);
    }
}
