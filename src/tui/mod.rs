//! The terminal interface.
//!
//! A `Msg` goes into `App::update`, which hands it to the part that it concerns. Each part (`list`, `problems`, `view`, `playback`,
//! `queue`, `text_input`, `overlay`) owns its state and knows nothing of `App`. What a part cannot do by itself it
//! returns as a `Task`. `runtime` alone has files, clocks and threads: it carries the task out, and the result comes
//! back as another `Msg`.

mod app;
mod asking;
mod axis;
mod call_screen;
mod cursor;
mod draw;
mod footer;
mod keys;
mod list;
mod message;
mod new_mark;
mod overlay;
mod panes;
mod playback;
mod problems;
mod queue;
mod role_swap;
mod runtime;
mod settings;
mod task;
#[cfg(test)]
mod tests;
mod text_input;
mod theme;
mod view;
mod waiting;
mod wave;
mod workspace;

pub use runtime::{Services, restore_terminal, run};
pub use settings::Settings;
pub use theme::Theme;
