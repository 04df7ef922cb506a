//! What the command line and the config say to the interface.

use earwitness_model::error::FileError;
use earwitness_report::find::Filter;
use jiff::ZonedDateTime;

use super::theme::Theme;

#[derive(Clone, Debug)]
pub struct Settings {
    /// What was opened, for the list's heading.
    pub title: String,
    pub reviewer: String,
    pub theme: Theme,
    /// The filter to open with.
    pub search: Filter,
    /// The local time, by which times are shown and a search's are read. Tests fix it.
    pub now: fn() -> ZonedDateTime,
    /// The state to open on.
    pub state: Option<String>,
    /// How many healthy windows the queue adds.
    pub sample: usize,
    pub watch: bool,
    /// The command line swaps the roles, so no key can.
    pub are_roles_fixed: bool,
    /// Who gets the calls when a question is asked, or why none can be.
    pub judge: Result<String, String>,
    /// Shown in the footer until the first key.
    pub warning: Option<String>,
    /// The error for when the paths hold no call that is wanted.
    pub nothing_found: FileError,
}
