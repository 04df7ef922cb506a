//! Tests that listen to the real sound output.

mod device;
mod marking;
mod playing;
mod queue;
mod tutorial;
