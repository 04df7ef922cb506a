//! Which of a transcript's labels are its two speakers, and which of those the labels alone would make the agent.

use std::collections::HashMap;
use std::sync::LazyLock;

use earwitness_model::call::{LabelStrength, Speaker};

use crate::labels::Role;

/// A label that has one of these words heads a note or a field, even `Patient name` and `Agent notes`.
const FIELD_WORDS: &str = "action actual analysis audio bug call category context count date description developer dob \
    duration ended error event evidence expected file finding function goal id impact issue latency name note notes \
    number objective outcome phone profile prompt reasoning recording result scenario severity sid started status summary \
    thinking thought time timestamp title tool total transcript turns type usage";
/// These stand beside a role without making it a field, as in `Phone agent` and `agent_transcript`.
const WORDS_OF_EITHER: [&str; 4] = ["audio", "call", "phone", "transcript"];
const ANONYMOUS_WORDS: [&str; 5] = ["speaker", "spk", "channel", "ch", "participant"];
/// Two labels that say nothing must each recur this often, and make up most of the labelled lines, to be names.
const FEWEST_TURNS_OF_A_NAME: usize = 3;

pub fn is_never_a_speaker(label: &str) -> bool {
    static FIELDS: LazyLock<Vec<&str>> = LazyLock::new(|| FIELD_WORDS.split(' ').collect());
    let has_role = || Role::of(label) != Role::Unknown;
    let is_field_word =
        |word: &String| FIELDS.contains(&word.as_str()) && !(WORDS_OF_EITHER.contains(&word.as_str()) && has_role());
    let words = earwitness_model::text::name_words(outside_brackets(label));
    // `Clinic system` is a speaker.
    let is_system = |word: &String| word == "system";
    words.first().is_some_and(is_system)
        || words.ends_with(&["role".into(), "system".into()])
        || words.iter().any(is_field_word)
}

fn outside_brackets(label: &str) -> &str {
    label.split('(').next().unwrap_or(label)
}

/// `Agent`, `AGENT` and `Agent (interrupted)` are one speaker.
fn identity(label: &str) -> String {
    earwitness_model::text::name_words(outside_brackets(label)).join(" ")
}

/// `A`, `1` or `Speaker 2`.
fn is_anonymous(identity: &str) -> bool {
    let first_word = identity.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    identity.chars().count() == 1 || ANONYMOUS_WORDS.contains(&first_word) || ["left", "right"].contains(&identity)
}

#[derive(Clone, Debug)]
struct Label {
    identity: String,
    /// As it is first spelt.
    spelling: String,
    role: Role,
    turns: usize,
}

impl Label {
    /// Any other label may be a name, or a field that happens to recur.
    fn is_a_speaker(&self) -> bool {
        self.role != Role::Unknown || is_anonymous(&self.identity)
    }
}

pub struct Parties {
    speakers: HashMap<String, Speaker>,
    /// The agent's label and the caller's; `None` for a party that never speaks.
    pub labels: [Option<String>; 2],
    /// Where the labels are silent, the one that speaks first stands in for the agent.
    pub strength: LabelStrength,
    /// A recogniser told more than two voices apart, so its labels are not the two parties.
    pub has_more_voices: bool,
}

impl Parties {
    /// `None` when no labels look like the speakers of a call.
    pub fn among<'a>(labels: impl Iterator<Item = &'a str>) -> Option<Self> {
        let (mut labels, total) = tally(labels);
        let first_to_speak = labels.iter().map(|label| label.identity.clone()).collect::<Vec<_>>();
        labels.retain(|label| label.is_a_speaker() || label.turns >= 2);
        labels.sort_by_key(|label| std::cmp::Reverse(label.turns));
        let main = labels.first()?;
        let is_other_party = |label: &&Label| label.role != main.role || label.role == Role::Unknown;
        let other =
            labels[1..].iter().find(is_other_party).or(labels.get(1).filter(|label| 2 * label.turns >= main.turns));
        let Some(other) = other else { return main.is_a_speaker().then(|| Self::of_one(main)) };
        let are_names = other.turns >= FEWEST_TURNS_OF_A_NAME && 5 * (main.turns + other.turns) >= 4 * total;
        if !main.is_a_speaker() && !other.is_a_speaker() && !are_names {
            return None;
        }
        let rank =
            |label: &Label| (label.role, std::cmp::Reverse(first_to_speak.iter().position(|it| *it == label.identity)));
        let (agent, caller) = if rank(main) > rank(other) { (main, other) } else { (other, main) };
        Some(Self::of_two(agent, caller, &labels))
    }

    fn of_one(label: &Label) -> Self {
        let speaker = if label.role >= Role::Unknown { Speaker::Agent } else { Speaker::Caller };
        Self {
            speakers: [(label.identity.clone(), speaker)].into(),
            labels: Speaker::BOTH.map(|each| (each == speaker).then(|| label.spelling.clone())),
            strength: strength(label.role, Role::Unknown),
            has_more_voices: false,
        }
    }

    /// A third label, such as an operator's after a transfer, joins the party that its role is nearer to.
    fn of_two(agent: &Label, caller: &Label, all: &[Label]) -> Self {
        let distance = |a: Role, b: Role| (a as u8).abs_diff(b as u8);
        let nearer = |label: &Label| {
            if distance(label.role, agent.role) < distance(label.role, caller.role) {
                Speaker::Agent
            } else {
                Speaker::Caller
            }
        };
        let others = all.iter().filter(|label| label.is_a_speaker()).map(|label| (label, nearer(label)));
        let speakers = others.chain([(agent, Speaker::Agent), (caller, Speaker::Caller)]);
        Self {
            speakers: speakers.map(|(label, speaker)| (label.identity.clone(), speaker)).collect(),
            labels: [agent, caller].map(|label| Some(label.spelling.clone())),
            strength: strength(agent.role, caller.role),
            has_more_voices: all.iter().filter(|label| is_anonymous(&label.identity)).count() > 2,
        }
    }

    pub fn speaker(&self, label: &str) -> Option<Speaker> {
        self.speakers.get(&identity(label)).copied()
    }
}

fn strength(agent: Role, caller: Role) -> LabelStrength {
    match (agent, caller) {
        _ if agent == caller => LabelStrength::Silent,
        // A bare `bot` beside a name is as likely to be the test caller, and so is `our agent` beside either.
        (Role::Machine | Role::Own, Role::Unknown | Role::Own) => LabelStrength::Silent,
        (Role::Machine | Role::Unknown, Role::Person) | (Role::Person, Role::Unknown) => LabelStrength::Conventional,
        (Role::Agent | Role::Own, Role::Person) => LabelStrength::Likely,
        _ => LabelStrength::Telling,
    }
}

/// The labels that could be speakers in the order of their first lines, and the number of labelled lines.
fn tally<'a>(spellings: impl Iterator<Item = &'a str>) -> (Vec<Label>, usize) {
    let (mut labels, mut places, mut total) = (Vec::<Label>::new(), HashMap::new(), 0);
    for spelling in spellings {
        total += 1;
        if is_never_a_speaker(spelling) {
            continue;
        }
        let place = *places.entry(identity(spelling)).or_insert(labels.len());
        if place == labels.len() {
            labels.push(Label {
                identity: identity(spelling),
                spelling: spelling.to_owned(),
                role: Role::of(spelling),
                turns: 0,
            });
        }
        labels[place].turns += 1;
    }
    (labels, total)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parties(labels: &str) -> Option<(String, bool)> {
        let parties = Parties::among(labels.split(','))?;
        Some((parties.labels.map(Option::unwrap_or_default).join("/"), parties.strength == LabelStrength::Telling))
    }

    #[test]
    fn fields_are_not_speakers() {
        assert_eq!(
            parties("Patient name,Scenario,BOT,AGENT,Bot (loud),Note,Note,Note"),
            Some(("AGENT/BOT".into(), true))
        );
        assert_eq!(parties("Severity,Expected,Actual,Severity,Expected,Actual,Severity,Expected,Actual"), None);
        assert_eq!(parties("Setup,Tip,Setup,Tip"), None);
    }

    #[test]
    fn names_and_letters_are_speakers_that_tell_nothing() {
        assert_eq!(parties("Ada,Ben,Ben,Ada,Ben,Ada,Ben"), Some(("Ada/Ben".into(), false)));
        assert_eq!(parties("SPEAKER_01,SPEAKER_00"), Some(("SPEAKER_01/SPEAKER_00".into(), false)));
    }

    #[test]
    fn a_third_label_joins_the_nearer_party() {
        let parties = Parties::among("Agent,Caller,Agent,Caller,Operator,System".split(',')).unwrap();
        assert_eq!([parties.speaker("Operator"), parties.speaker("System")], [Some(Speaker::Agent), None]);
    }
}
