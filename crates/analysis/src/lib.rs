//! From a call's log and recording to its diagnosis. It knows no vendor's format.

pub mod checks;
pub mod contract;
pub mod diagnosis;
pub mod evidence;
pub mod marks;
pub mod opinions;
pub mod rules;
pub mod wording;
