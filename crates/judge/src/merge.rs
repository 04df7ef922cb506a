//! Puts the answers on the parts of a long call together. A topic that failed in one part has failed for the call.

use earwitness_analysis::evidence::service::Outcome;
use earwitness_analysis::opinions::{Answer, Appraisal, Grounds, Reply};

use crate::answer::Checked;

impl Checked {
    /// `later` is on the next part of the same call.
    pub fn then(self, later: Self) -> Self {
        let answers = self.answers.into_iter().zip(later.answers).map(|(one, next)| Ok(both_answers(one?, next?)));
        Self {
            appraisal: self.appraisal.zip(later.appraisal).map(|(one, next)| Ok(both_appraisals(one?, next?))),
            answers: answers.collect(),
        }
    }
}

/// A yes anywhere is a yes, and a no must hold in every part.
fn both_answers(earlier: Answer, later: Answer) -> Answer {
    match (earlier.reply, later.reply) {
        (Reply::Yes, _) | (Reply::Unknown, Reply::No) => earlier,
        _ => later,
    }
}

fn both_appraisals(earlier: Appraisal, later: Appraisal) -> Appraisal {
    let (outcome, outcome_grounds) = match (earlier.outcome, later.outcome) {
        // The later part did not see it done, so it may be wrong, or be about a second request.
        (Outcome::Done | Outcome::HandedOver, Outcome::NotDone) => (Outcome::Unknown, Grounds::default()),
        (Outcome::Unknown | Outcome::NoRequest, Outcome::Unknown) => (Outcome::Unknown, later.outcome_grounds),
        (_, Outcome::Unknown | Outcome::NoRequest) => (earlier.outcome, earlier.outcome_grounds),
        _ => (later.outcome, later.outcome_grounds),
    };
    Appraisal {
        outcome,
        outcome_grounds,
        request: earlier.request.or(later.request),
        faults: [earlier.faults, later.faults].concat(),
        claims: [earlier.claims, later.claims].concat(),
        lacked_agent_instructions: earlier.lacked_agent_instructions || later.lacked_agent_instructions,
        dropped: [earlier.dropped, later.dropped].concat(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_later_part_settles_the_outcome_unless_it_missed_the_deed() {
        use Outcome::{Done, NoRequest, NotDone, Unknown};
        let of = |outcome| Appraisal { outcome, ..Appraisal::default() };
        for (earlier, later, whole) in [
            (Unknown, NotDone, NotDone),
            (NotDone, Done, Done),
            (Done, NoRequest, Done),
            (Done, NotDone, Unknown),
            (NoRequest, Unknown, Unknown),
        ] {
            assert_eq!(both_appraisals(of(earlier), of(later)).outcome, whole, "{earlier:?} and then {later:?}");
        }
    }

    #[test]
    fn a_no_must_hold_in_every_part() {
        use Reply::{No, Unknown, Yes};
        let of = |reply| Answer { question: String::new(), reply, grounds: Grounds::default(), is_listed: true };
        for (one, other, whole) in [(No, No, No), (No, Unknown, Unknown), (Yes, No, Yes), (Yes, Unknown, Yes)] {
            assert_eq!([(one, other), (other, one)].map(|(a, b)| both_answers(of(a), of(b)).reply), [whole; 2]);
        }
    }
}
