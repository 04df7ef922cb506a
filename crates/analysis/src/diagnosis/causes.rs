//! Which finding follows from which, so that one cause gives one finding.

use earwitness_model::code::Code;
use earwitness_model::config::Thresholds;

use super::Finding;

/// A finding of one of `causes` explains a finding of one of `effects` that lies within its `reach`.
struct Link {
    causes: &'static [Code],
    effects: &'static [Code],
    reach: Reach,
    /// The effect is a harm of its own, so it stays in the list. Otherwise it is the same fault, seen by another check.
    is_listed: bool,
}

#[derive(Clone, Copy)]
enum Reach {
    SameRow,
    /// The two share some audio.
    Overlap,
    /// The effect is a silence, and the cause lies in it or just before it.
    Silence,
}

/// The findings that say that the caller did not hear what the agent was to say.
pub const MISSING_AUDIO: &[Code] = &[
    Code::BrokenAudioContract,
    Code::AudioAfterStateExit,
    Code::ModelGeneratedButNotSent,
    Code::AudioSentButSilent,
    Code::StateEnteredNoAudio,
];

/// No code may lead back to itself through this table.
const LINKS: &[Link] = &[
    Link {
        causes: MISSING_AUDIO,
        effects: &[Code::CallerSpokeDuringSilence, Code::LockedChoiceRejectedIntent],
        reach: Reach::SameRow,
        is_listed: true,
    },
    Link {
        causes: &[Code::ModelGeneratedButNotSent],
        effects: &[Code::StateEnteredNoAudio],
        reach: Reach::Overlap,
        is_listed: false,
    },
    Link { causes: MISSING_AUDIO, effects: &[Code::CallerNotHeard], reach: Reach::Overlap, is_listed: false },
    Link {
        causes: &[Code::TransferFailed],
        effects: &[Code::HungUpOnCaller, Code::FailureNotReported],
        reach: Reach::Overlap,
        is_listed: false,
    },
    Link { causes: MISSING_AUDIO, effects: &[Code::DeadAir], reach: Reach::Silence, is_listed: false },
    Link {
        causes: &[Code::CallerNotHeard, Code::FalseBargeIn, Code::ReplyCutOff],
        effects: &[Code::DeadAir],
        reach: Reach::Silence,
        is_listed: false,
    },
    // Replies that are too short leave silences, and those that are too long run into the caller.
    Link {
        causes: &[Code::WrongSpeed],
        effects: &[Code::ReplyCutOff, Code::ChoppyAudio, Code::AgentDidNotYield, Code::AgentTalkedOverCaller],
        reach: Reach::Overlap,
        is_listed: false,
    },
    Link { causes: &[Code::WrongSpeed], effects: &[Code::DeadAir], reach: Reach::Silence, is_listed: false },
    Link {
        causes: &[Code::GarbledAudio, Code::FaintAudio, Code::DistortedAudio],
        effects: &[Code::ReplyCutOff, Code::ChoppyAudio],
        reach: Reach::Overlap,
        is_listed: false,
    },
    Link { causes: &[Code::ChoppyAudio], effects: &[Code::ReplyCutOff], reach: Reach::Overlap, is_listed: false },
    Link { causes: &[Code::GarbledAudio], effects: &[Code::DistortedAudio], reach: Reach::Overlap, is_listed: false },
];

/// A cause may end this long before the silence that it leaves.
const LEAD_IN_MS: i64 = 1000;
/// A cause that shares less than this with a silence only borders on it.
const LEAST_SHARED_MS: i64 = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Explanation {
    /// An index into the findings.
    pub cause: usize,
    /// Whether the effect is left out of the list.
    pub replaces: bool,
}

/// For each finding, the one that explains it. Only a finding in force can explain another.
pub fn explanations(findings: &[Finding], in_force: &[bool], limits: &Thresholds) -> Vec<Option<Explanation>> {
    let mut explanations = vec![None; findings.len()];
    for link in LINKS {
        let having = |codes: &'static [Code]| (0..findings.len()).filter(|&at| codes.contains(&findings[at].code()));
        let causes: Vec<usize> = having(link.causes).filter(|&cause| in_force[cause]).collect();
        for effect in having(link.effects) {
            let reaches = |&&cause: &&usize| link.reach.joins(&findings[cause], &findings[effect], limits);
            // A milder finding in a graver one's place would let a second fault improve the verdict.
            let explanation = |&cause: &usize| Explanation {
                cause,
                replaces: !link.is_listed && findings[cause].severity >= findings[effect].severity,
            };
            let found = causes.iter().filter(reaches).map(explanation);
            explanations[effect] = explanations[effect].into_iter().chain(found).min_by_key(|it| !it.replaces);
        }
    }
    explanations
}

impl Reach {
    fn joins(self, cause: &Finding, effect: &Finding, limits: &Thresholds) -> bool {
        match self {
            Self::SameRow => cause.row == effect.row,
            Self::Overlap => cause.span.overlap_ms(effect.span) > 0,
            Self::Silence => {
                let was_dead_air_already = cause.span.start - effect.span.start >= limits.dead_air_ms.into();
                cause.span.padded(0, LEAD_IN_MS).overlap_ms(effect.span) >= LEAST_SHARED_MS && !was_dead_air_already
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_code_explains_itself() {
        let effects_of = |codes: &[Code]| -> Vec<Code> {
            let links = LINKS.iter().filter(|link| link.causes.iter().any(|cause| codes.contains(cause)));
            links.flat_map(|link| link.effects).copied().collect()
        };
        for &start in LINKS.iter().flat_map(|link| link.causes) {
            let reached = (0..=LINKS.len()).fold(vec![start], |codes, _| effects_of(&codes));
            assert_eq!(reached, [], "from {start}");
        }
    }
}
