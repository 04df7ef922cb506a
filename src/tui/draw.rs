//! Draws a frame: the screen, the two lines under it, and whatever lies over them.

use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::call_screen::draw::InList;
use super::keys::Screen;
use super::overlay::Overlay;
use super::task::StatusLine;
use super::text_input::TextInput;
use super::theme::{self, PLAIN, put_all};
use super::workspace::Workspace;
use super::{call_screen, footer, list, problems};

const LEAST_WIDTH: u16 = 60;
const LEAST_HEIGHT: u16 = 16;

/// All that a frame shows.
pub struct Scene<'a> {
    pub screen: Screen,
    pub workspace: &'a Workspace,
    pub area: Rect,
    pub overlay: Option<&'a Overlay>,
    pub input: Option<&'a TextInput>,
    pub status: Option<&'a StatusLine>,
}

pub fn draw(scene: &Scene, frame: &mut Frame) {
    let (area, buffer) = (scene.area.intersection(frame.area()), frame.buffer_mut());
    if area.width < LEAST_WIDTH || area.height < LEAST_HEIGHT {
        let needed = format!("earwitness needs {LEAST_WIDTH}x{LEAST_HEIGHT}; this is {}x{}.", area.width, area.height);
        return put_all(buffer, area, &theme::paragraph(&needed, area.width.into(), PLAIN));
    }
    let workspace = scene.workspace;
    match scene.screen {
        Screen::List => list::draw::draw(workspace.list(), workspace.settings(), area, buffer),
        Screen::Problems => {
            problems::draw::draw(workspace.problems(), workspace.list(), workspace.settings(), area, buffer);
        }
        Screen::Call => draw_call(workspace, area, buffer),
    }
    let cursor = scene.input.map(|input| footer::draw_input(input, workspace.view(), area, buffer));
    if cursor.is_none() {
        footer::draw(workspace, scene.screen, scene.status, area, buffer);
    }
    if let Some(overlay) = scene.overlay {
        overlay.draw(area, buffer);
    }
    workspace.settings().theme.apply(buffer);
    if let Some(position) = cursor {
        frame.set_cursor_position(position);
    }
}

fn draw_call(workspace: &Workspace, area: Rect, buffer: &mut Buffer) {
    let Some(view) = workspace.view() else { return };
    let list = workspace.list();
    let position = list.position(view.call()).filter(|_| !workspace.is_single());
    let in_list = InList {
        freshness: list.calls().freshness(view.request()),
        place: position.map(|position| (position + 1, list.shown().len())),
    };
    call_screen::draw::draw(view, workspace.playback().playhead(), in_list, area, buffer);
}
