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
    /// The values that one tool call was given wrongly.
    pub fn wrongly_saved_by(&self, tool_call: usize) -> impl Iterator<Item = (&WrongDetail, &SavedValue)> {
        let saved = self.wrong_details.iter().filter_map(|wrong| Some((wrong, wrong.saved.as_ref()?)));
        saved.filter(move |(_, saved)| saved.tool_call == tool_call)
    }

    pub fn of(evidence: &Evidence) -> Self {
        let talk = Speech::all(&evidence.conversation);
        let handover = Handover::of(evidence, &talk);
        let ignored = ignored::find(evidence, &talk);
        let asked_again = asked_again::find(evidence, &talk);
        let was_a_struggle = !ignored.is_empty() || !asked_again.is_empty();
        Self {
            outcome: CallOutcome::of(evidence, &talk, &handover, &ignored, was_a_struggle),
            wrong_details: details::find(evidence, &talk),
            asked_again,
            handover,
            ignored,
        }
    }
}
