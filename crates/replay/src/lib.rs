//! Phones a running agent in a recorded caller's voice, and says what became of the first call's findings.
//!
//! `script` cuts the first call into the caller's lines. `call` stands in for the carrier while `caller` takes its
//! turns. `save` writes an ordinary call, and `comparison` sets its findings beside the first call's.

mod account;
mod call;
mod caller;
mod carrier;
mod comparison;
mod course;
mod destination;
mod ear;
mod fate;
mod moments;
mod playout;
mod questions;
mod save;
mod script;

use std::sync::Arc;

pub use call::{Limits, PlacedCall, place};
pub use carrier::Carrier;
pub use comparison::{Compared, Comparison, Verdict};
pub use destination::Destination;
use earwitness_analysis::diagnosis::Diagnosis;
use earwitness_analysis::rules::Rule;
pub use fate::Fate;
pub use moments::Moments;
pub use save::{AgentLog, new_folder, save};
pub use script::Script;

/// A call that is to be replayed.
pub struct FirstCall {
    pub diagnosis: Diagnosis,
    pub script: Script,
    /// The rules that it was held to, and that its replay will be.
    pub rules: Arc<[Rule]>,
}

/// Carriers send 8 kHz mu-law, a byte for each sample, in packets of 20 ms.
const RATE_HZ: u32 = 8000;
const BYTES_PER_MS: usize = 8;
const PACKET_MS: i64 = 20;
const PACKET_BYTES: usize = BYTES_PER_MS * PACKET_MS as usize;
const SILENCE: u8 = 0xff;

type Packet = [u8; PACKET_BYTES];

/// The first bytes of `sound`, with silence where they run out.
fn packet_of(sound: impl IntoIterator<Item = u8>) -> Packet {
    let mut packet = [SILENCE; PACKET_BYTES];
    packet.iter_mut().zip(sound).for_each(|(slot, code)| *slot = code);
    packet
}
