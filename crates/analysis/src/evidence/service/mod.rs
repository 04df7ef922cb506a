//! Was the caller served? What they asked for and what came of it, where a detail went wrong, and where they had to
//! say something again. It rests on signs that hold in any business.

mod asked_again;
mod details;
mod handover;
mod ignored;
mod outcome;
mod request;
mod speech;

pub use self::asked_again::AskedAgain;
pub use self::details::{DetailFault, Quote, SavedValue, WrongDetail};
pub use self::handover::{FailedTransfer, Handover};
pub use self::ignored::Ignored;
pub use self::outcome::{CallOutcome, Outcome};
use self::speech::Speech;
use super::Evidence;

/// Turns and tool calls are known by their indices.
#[derive(Debug, Default)]
pub struct Service {
    pub outcome: CallOutcome,
    pub handover: Handover,
    pub wrong_details: Vec<WrongDetail>,
    pub asked_again: Vec<AskedAgain>,
    pub ignored: Vec<Ignored>,
}

impl Service {
    pub fn of(evidence: &Evidence) -> Self {
        let talk = Speech::all(&evidence.conversation);
        let handover = Handover::of(evidence, &talk);
        let ignored = ignored::find(evidence, &talk);
        Self {
            outcome: CallOutcome::of(evidence, &talk, &handover, &ignored),
            wrong_details: details::find(evidence, &talk),
            asked_again: asked_again::find(evidence, &talk),
            handover,
            ignored,
        }
    }
}
