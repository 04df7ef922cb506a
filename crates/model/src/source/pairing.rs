//! Why a log and a recording were taken for one call.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    Declared,
    SameStem,
    SessionId,
    SameName,
    SharedId,
    Alone,
    Mentioned,
    SharedTime,
    Suffix,
    SharedNumber,
    SharedWords,
}

impl Rule {
    /// Why the two files belong together, for the user.
    pub fn reason(self) -> &'static str {
        match self {
            Self::Declared => "the log or its format names it",
            Self::SameStem => "they have the same stem",
            Self::SessionId => "its name holds the session id",
            Self::SameName => "their names differ only in words such as `call` and `transcript`",
            Self::SharedId => "their names hold the same id",
            Self::Alone => "they are alone in their folder",
            Self::Mentioned => "the transcript names it",
            Self::SharedTime => "only their names hold that date and time",
            Self::Suffix => "one name is the other with a suffix",
            Self::SharedNumber => "only their names hold that number",
            Self::SharedWords => "only their names hold those words",
        }
    }

    /// Whether the files cannot fit this rule by chance.
    pub fn is_sure(self) -> bool {
        matches!(self, Self::Declared | Self::SameStem | Self::SessionId | Self::SameName | Self::SharedId)
    }

    /// Whether no other file may have the key, even one that is paired already.
    pub fn needs_unique(self) -> bool {
        !self.is_sure() && self != Self::Mentioned
    }
}
