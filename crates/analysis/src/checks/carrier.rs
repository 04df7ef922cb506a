//! What went wrong between the server and the carrier, which only their two recordings together can show.

use earwitness_model::call::{Channel, RecordingId, Span, Speaker};
use earwitness_model::text::{duration, quote};

use super::{Basis, Hit, Stage, Subject, blame};
use crate::evidence::carrier::Carrier;
use crate::evidence::{Audio, Evidence};

/// Less than this lost is a word's edge, or a pause that the two recordings measure differently.
const LEAST_LOST_MS: i64 = 700;
/// Enough of the voice before a loss to know what was being said.
const LEAD_IN_MS: i64 = 1500;

/// Agent speech at the server of which the carrier has nothing.
pub fn lost_replies(evidence: &Evidence) -> Vec<Hit> {
    let hit = |loss: Loss| {
        let words = evidence.words_in(Speaker::Agent, loss.at_server);
        let what = words.as_deref().map_or(format!("{} of speech", duration(loss.at_server.len_ms())), quote);
        let message =
            format!("The server's recording has {what}, and the carrier's is silent there. The caller heard silence.");
        lost_at_carrier(loss.span, message).about(words.as_deref().map_or(Subject::Audio, Subject::words))
    };
    losses(evidence).into_iter().filter(|loss| loss.is_whole).map(hit).collect()
}

/// Agent speech at the server of which the carrier has only a part.
pub fn cut_replies(evidence: &Evidence) -> Vec<Hit> {
    let hit = |loss: Loss| {
        let message = format!(
            "{} of a reply that is on the server's recording is missing from the carrier's.",
            duration(loss.span.len_ms())
        );
        lost_at_carrier(loss.span.padded(LEAD_IN_MS, 0), message)
    };
    losses(evidence).into_iter().filter(|loss| !loss.is_whole).map(hit).collect()
}

/// Agent speech that went on at the carrier, over the caller, after the server had stopped it.
pub fn kept_playing(evidence: &Evidence) -> Vec<Hit> {
    let Some((server, carrier)) = both(evidence) else { return Vec::new() };
    let hit = |&extra: &Span| {
        let caller = *carrier.audio.caller().turns.touching(extra).first()?;
        let agent = carrier.audio.agent().turns.bridged(LEAST_LOST_MS).containing(extra.start)?;
        let overlap = agent.intersect(caller).filter(|both| both.len_ms() > evidence.limits.no_yield_ms.into())?;
        let message = format!(
            "The server stopped the reply when the caller cut in, but it played on at the carrier for {}.",
            duration(agent.end - extra.start)
        );
        let fix = "Send `clear` on every barge-in, and send audio no faster than it plays, so that little is queued.";
        let hit = Hit::new(overlap, Channel::Both, &[Basis::Recording], message).blaming(&[Stage::Carrier]);
        Some(Hit { fix: Some(fix.to_owned()), recording: RecordingId::Carrier, ..hit })
    };
    let extras = carrier.only_at_carrier(Speaker::Agent, server).bridged(LEAST_LOST_MS);
    extras.iter().filter(|extra| extra.len_ms() >= LEAST_LOST_MS).filter_map(hit).collect()
}

/// Caller speech at the carrier that never reached the server.
pub fn lost_callers(evidence: &Evidence) -> Vec<Hit> {
    let Some((server, carrier)) = both(evidence) else { return Vec::new() };
    let hit = |&span: &Span| {
        let message = format!(
            "The carrier's recording has the caller speaking for {}, and the server's is silent there.",
            duration(span.len_ms())
        );
        let fix = "Check the media stream from the carrier to the server for gaps.";
        let hit =
            Hit::new(span, Channel::Caller, &[Basis::Recording], message).blaming(&[Stage::Transport, Stage::Carrier]);
        Hit { fix: Some(fix.to_owned()), recording: RecordingId::Carrier, ..hit }
    };
    let is_transcribed = |span: &&Span| evidence.live_words_in(Speaker::Caller, **span).is_some();
    let lost = carrier.only_at_carrier(Speaker::Caller, server);
    lost.iter().filter(|span| span.len_ms() >= LEAST_LOST_MS && !is_transcribed(span)).map(hit).collect()
}

fn both(evidence: &Evidence) -> Option<(&Audio, &Carrier)> {
    evidence.separate_audio().zip(evidence.carrier.as_ref().filter(|carrier| carrier.fits))
}

struct Loss {
    /// Where the carrier's recording lacks it.
    span: Span,
    /// The speech that it is part of.
    at_server: Span,
    is_whole: bool,
}

/// Audio that a barge-in cleared from the carrier's queue was meant to be lost.
fn losses(evidence: &Evidence) -> Vec<Loss> {
    let Some((server, carrier)) = both(evidence) else { return Vec::new() };
    let lacking = carrier.only_at_server(Speaker::Agent, server);
    let loss = |&at_server: &Span| {
        let expected = carrier.here(Speaker::Agent, at_server);
        let span = lacking.extent(expected).filter(|_| lacking.covered_ms(expected) >= LEAST_LOST_MS)?;
        let is_whole = carrier.holds_agent(at_server) == Some(false);
        let caller_cut_in = carrier.audio.caller().turns.covered_ms(Span::new(span.start - LEAD_IN_MS, span.start)) > 0;
        (is_whole || !caller_cut_in).then_some(Loss { span, at_server, is_whole })
    };
    server.agent().turns.bridged(LEAST_LOST_MS).iter().filter_map(loss).collect()
}

fn lost_at_carrier(span: Span, message: String) -> Hit {
    let hit = Hit::new(span, Channel::Agent, &[Basis::Recording], message);
    Hit { recording: RecordingId::Carrier, ..blame::among(hit, &[Stage::Carrier]) }
}
