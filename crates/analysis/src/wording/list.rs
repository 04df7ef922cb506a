//! The phrase lists that a language has. `crates/analysis/phrases/en.toml` says what belongs in each.

use serde::Deserialize;
use serde::de::IntoDeserializer;
use serde::de::value::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum List {
    Spellings,
    Hesitations,
    Backchannels,
    Courtesies,
    Waits,
    Greetings,
    Answering,
    Calling,
    Screening,
    Farewells,
    SignOffs,
    RepeatRequests,
    LineChecks,
    Puzzlement,
    Questions,
    Negations,
    Verbs,
    Done,
    Did,
    #[serde(rename = "deeds")]
    ActionNouns,
    Things,
    ParticipleEndings,
    Doers,
    Achievers,
    Changes,
    States,
    Singulars,
    Adverbs,
    JustDone,
    Prepositions,
    Wholes,
    Pointers,
    Yours,
    Owners,
    Joints,
    Conditions,
    Hedges,
    Assurances,
    Observations,
    OtherTimes,
    ReadBacks,
    Idioms,
    Failures,
    Apologies,
    Inabilities,
    Provisos,
    NotFound,
    AlreadyDone,
    Totals,
    Transfers,
    Closings,
    Objections,
    Requests,
    Details,
    OwnDetails,
    Rechecks,
    Reorders,
    Weekdays,
    Months,
    Ordinals,
    ValueWords,
    Wishes,
    PersonRequests,
    People,
    Withdrawals,
    Successes,
    OutOfScope,
    Offers,
    NoRoom,
    MoreHelp,
    Disputes,
    Corrections,
    OwnMistakes,
    AlreadyTold,
    Spelling,
    Yeses,
    Invitations,
    TimeQuestions,
    Enquiries,
    Obtaining,
    ForNow,
    OtherHelp,
    CommonWords,
}

impl List {
    /// The list of that name, else an error that gives the valid names.
    pub fn named(name: &str) -> Result<Self, String> {
        Self::deserialize(name.into_deserializer()).map_err(|error: Error| error.to_string().replace("variant", "list"))
    }

    /// Whether its entries are written `name = phrase`.
    pub fn is_keyed(self) -> bool {
        matches!(
            self,
            Self::Spellings
                | Self::Verbs
                | Self::Done
                | Self::Did
                | Self::ActionNouns
                | Self::Things
                | Self::Details
                | Self::OwnDetails
                | Self::Weekdays
                | Self::Months
                | Self::Ordinals
                | Self::ValueWords
        )
    }
}
