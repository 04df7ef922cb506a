//! What a call holds in place of a credential or a card number.

/// How a stand-in begins. It ends with `]`.
pub const WRITTEN: &str = "[hidden-";
/// How one for spoken words begins. It has no brackets, since a transcript has those around noises.
pub const SPOKEN: &str = "HIDDEN-";

/// Whether some of `text` was hidden.
pub fn is_in(text: &str) -> bool {
    text.contains(WRITTEN) || text.contains(SPOKEN)
}

/// A value that holds a secret. It can be compared, and it cannot be printed or serialised.
#[derive(Clone, PartialEq, Eq)]
pub struct Unshown<T>(pub T);

impl<T> std::fmt::Debug for Unshown<T> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("Unshown")
    }
}
