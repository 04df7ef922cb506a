//! The voice that a folder's mixes share, which is the agent's: its callers come and go.

use earwitness_audio::voices::{Leanings, Print};
use earwitness_model::call::Side;

use super::Neighbours;

/// One voice in two calls is more alike than this, and two voices seldom are.
const SAME_VOICE: f32 = 0.93;
/// An agent may have several voices, or one that varies, so a caller's must be unlike any other call's.
const PERHAPS_SAME_VOICE: f32 = 0.9;
/// One other call may be the same caller's retry.
const FEWEST_CALLS: usize = 2;

/// The side whose voice most of the folder's other calls have too. `None` if the other comes again, as when a test bot makes the calls.
pub fn side(mix: &Leanings, folder: Option<&dyn Neighbours>) -> Option<Side> {
    let ([left, right], others) = (&mix.prints, folder?.voices());
    let calls_with = |voice: &Print, least_likeness: f32| {
        others.iter().filter(|call| call.iter().any(|it| it.likeness(voice) >= least_likeness)).count()
    };
    let is_only_one_shared = |own: &Print, other: &Print| {
        let calls = calls_with(own, SAME_VOICE);
        calls >= FEWEST_CALLS && 2 * calls > others.len() && calls_with(other, PERHAPS_SAME_VOICE) == 0
    };
    (is_only_one_shared(left, right).then_some(Side::Left)).or(is_only_one_shared(right, left).then_some(Side::Right))
}
