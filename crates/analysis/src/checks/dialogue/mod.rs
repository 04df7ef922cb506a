//! Was the caller looked after?

mod asked_again;
mod caller_ignored;
mod detail_wrong;
mod hung_up;
mod request_not_met;
#[cfg(test)]
mod service_tests;
#[cfg(test)]
mod tests;
mod transfer_failed;

use super::Check;

pub const ALL: &[Check] = &[
    request_not_met::CHECK,
    detail_wrong::CHECK,
    caller_ignored::CHECK,
    hung_up::CHECK,
    transfer_failed::CHECK,
    asked_again::CHECK,
];
