//! The binary in a pseudo-terminal, driven by keys as a reviewer would drive it.

#![cfg(test)]
#![cfg(unix)]

#[path = "../common/mod.rs"]
mod common;
mod external;
mod restore;
mod terminal;
mod without_sound;

#[cfg(all(feature = "playback", target_os = "linux"))]
mod by_ear;
