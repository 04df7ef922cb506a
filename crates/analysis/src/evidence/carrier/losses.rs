//! Agent speech that left the server and is not on the carrier's recording.

use earwitness_model::call::{Span, Speaker};

use super::Carrier;
use crate::evidence::Audio;

/// Less than this lost is a word's edge, or a pause that the two recordings measure differently.
pub const LEAST_LOST_MS: i64 = 700;
/// A barge-in clears the carrier's queue within this long of the caller speaking.
const CLEARED_WITHIN_MS: i64 = 1500;

#[derive(Clone, Copy, Debug)]
pub struct CarrierLoss {
    /// Where the carrier's recording lacks it.
    pub span: Span,
    /// The speech that it is part of.
    pub at_server: Span,
    pub is_whole: bool,
    /// The caller cut in, so it was meant to be lost.
    pub was_cleared: bool,
}

pub fn find(carrier: &Carrier, server: &Audio) -> Vec<CarrierLoss> {
    let lacking = carrier.only_at_server(Speaker::Agent, server);
    let loss = |&at_server: &Span| {
        let expected = carrier.here(Speaker::Agent, at_server);
        let span = lacking.extent(expected).filter(|_| lacking.covered_ms(expected) >= LEAST_LOST_MS)?;
        let is_whole = carrier.holds_agent(at_server) == Some(false);
        let just_before = Span::new(span.start - CLEARED_WITHIN_MS, span.start);
        let was_cleared = !is_whole && carrier.audio.caller().turns.covered_ms(just_before) > 0;
        Some(CarrierLoss { span, at_server, is_whole, was_cleared })
    };
    server.agent().turns.bridged(LEAST_LOST_MS).iter().filter_map(loss).collect()
}
