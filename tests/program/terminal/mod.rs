//! The binary in a pseudo-terminal, driven by keys as a reviewer would drive it.

#![cfg(unix)]

mod external;
mod pty;
mod restore;
mod without_sound;

#[cfg(all(feature = "playback", target_os = "linux"))]
mod by_ear;
