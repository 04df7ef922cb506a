//! How well the start of a file fits a reader.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    No,
    /// It can read a part, and any other reader may do better.
    Faint,
    /// Only reading all of it can tell.
    Possible,
    /// It has the keys that mark the format.
    Likely,
    Certain,
    /// The user's settings name it.
    Declared,
}
