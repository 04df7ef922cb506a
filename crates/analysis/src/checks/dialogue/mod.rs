//! Was the caller looked after?

mod asked_again;
mod hung_up;
#[cfg(test)]
mod tests;
mod transfer_failed;

use super::Check;

pub const ALL: &[Check] = &[hung_up::CHECK, transfer_failed::CHECK, asked_again::CHECK];
