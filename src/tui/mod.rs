//! The terminal interface. `update` and `draw` touch no file, clock or thread; `runtime` has all three.

mod app;
mod deck;
mod draw;
mod keys;
mod list;
mod marking;
mod mouse;
mod overlay;
mod panes;
mod queue;
mod runtime;
#[cfg(test)]
mod tests;
mod theme;
mod update;
mod view;
mod wave;

pub use app::Settings;
pub use runtime::{Services, run};
pub use theme::Theme;
