//! Hands each message to the part that it concerns.

use crossterm::event::{MouseEvent, MouseEventKind};
use earwitness_analysis::wording::has_words;
use earwitness_report::find::Filter;
use ratatui::layout::Rect;

use super::draw::Scene;
use super::keys::{self, Action, Screen};
use super::message::{Msg, Typed};
use super::new_mark::NewMark;
use super::overlay::Overlay;
use super::settings::Settings;
use super::task::{Response, StatusLine, Task};
use super::text_input::{Editing, Purpose, TextInput};
use super::workspace::Workspace;

pub struct App {
    workspace: Workspace,
    area: Rect,
    overlay: Option<Overlay>,
    input: Option<TextInput>,
    status: Option<StatusLine>,
    /// What a note typed now is about: the verdict just given, even if the queue has moved on.
    just_judged: Option<Box<NewMark>>,
}

impl App {
    pub fn new(settings: Settings, area: Rect) -> Self {
        let status = settings.warning.clone().and_then(|text| Response::warning(text).status);
        let workspace = Workspace::new(settings);
        Self { workspace, area, overlay: None, input: None, status, just_judged: None }
    }

    /// Acts on `msg`, and then on any keys that were waiting for it. It touches no file, clock or thread.
    pub fn update(&mut self, msg: Msg) -> Vec<Task> {
        let response = self.on_message(msg);
        let mut tasks = self.show_status(response);
        while let Some(typed) = self.workspace.release_key() {
            let response = self.on_typed(&typed);
            tasks.extend(self.show_status(response));
        }
        tasks
    }

    /// What to draw. Sorting and scrolling are done here, once for a frame however many messages came.
    pub fn scene(&mut self) -> Scene<'_> {
        self.workspace.settle(self.area);
        Scene {
            screen: self.screen(),
            workspace: &self.workspace,
            area: self.area,
            overlay: self.overlay.as_ref(),
            input: self.input.as_ref(),
            status: self.status.as_ref(),
        }
    }

    pub fn resize(&mut self, area: Rect) {
        self.area = area;
    }

    fn screen(&self) -> Screen {
        match self.workspace.view() {
            Some(_) => Screen::Call,
            None if self.workspace.problems().is_shown() => Screen::Problems,
            None => Screen::List,
        }
    }

    fn show_status(&mut self, response: Response) -> Vec<Task> {
        self.status = response.status.or(self.status.take());
        response.tasks
    }

    fn on_message(&mut self, msg: Msg) -> Response {
        match msg {
            Msg::Typed(typed) => self.act_or_hold(typed),
            Msg::Mouse(mouse) => self.on_mouse(mouse),
            Msg::Resized(area) => {
                self.resize(area);
                Response::none()
            }
            #[cfg(unix)]
            Msg::Suspended => self.suspend(),
            Msg::Discovered(found) => self.workspace.on_discovered(found),
            Msg::Summarised(request, summary) => self.workspace.on_summarised(request, summary),
            Msg::Opened(request, opened) => self.workspace.on_opened(request, opened),
            Msg::Saved(mark, saved) => {
                self.just_judged = (saved.is_ok() && mark.is_verdict()).then(|| mark.clone());
                self.workspace.on_saved(&mark, saved)
            }
            Msg::RolesSet(request, summary) => self.workspace.on_roles_set(request, summary),
            Msg::Asked(request, asked) => self.workspace.on_asked(request, asked),
            Msg::Playback(id, event) => self.workspace.in_call(|call| call.on_playback(id, &event)),
            Msg::Transcribed(id, Ok(lines)) => self.workspace.in_call(|call| call.on_transcribed(id, lines)),
            Msg::HandedOff(Ok(written)) => Response::success(written),
            Msg::HandedOff(Err(error)) | Msg::Transcribed(_, Err(error)) => Response::error(&error),
        }
    }

    fn action_of(&self, typed: &Typed) -> Option<Action> {
        match typed {
            Typed::Key(key) => keys::action(*key, self.screen()),
            Typed::Paste(_) => None,
        }
    }

    /// A key waits for the call that is opening or the mark that is being saved, since it is meant for what follows.
    fn act_or_hold(&mut self, typed: Typed) -> Response {
        let acts_now = match self.action_of(&typed) {
            _ if !self.workspace.holds_keys() => true,
            Some(Action::Suspend) => true,
            // Pressed twice, it does not wait even for a mark.
            Some(Action::Quit) => !self.workspace.waiting().is_saving() || self.workspace.waiting().has_held(&typed),
            Some(Action::Back) => self.workspace.give_up_opening(),
            _ => false,
        };
        if acts_now {
            return self.on_typed(&typed);
        }
        self.workspace.hold_key(typed);
        Response::none()
    }

    fn on_typed(&mut self, typed: &Typed) -> Response {
        self.workspace.stay_on_this_screen();
        self.workspace.settle(self.area);
        self.status = None;
        match (self.action_of(typed), typed) {
            (Some(Action::Quit), _) => Task::Quit.into(),
            (Some(Action::Suspend), _) => self.suspend(),
            _ if self.input.is_some() => self.edit_input(typed),
            (_, Typed::Paste(_)) => {
                Response::warning("The paste was ignored. Press m for a note or / to search first.")
            }
            (action, _) if self.overlay.is_some() => self.scroll_or_close_overlay(action),
            (Some(action), _) => self.act(action),
            (None, _) => Response::none(),
        }
    }

    fn suspend(&mut self) -> Response {
        self.workspace.in_call(|call| call.playback.pause()).then(Task::Suspend.into())
    }

    fn scroll_or_close_overlay(&mut self, action: Option<Action>) -> Response {
        let scrolled =
            self.overlay.as_mut().zip(action).is_some_and(|(overlay, action)| overlay.scroll(action, self.area));
        if !scrolled {
            self.overlay = None;
        }
        Response::none()
    }

    fn act(&mut self, action: Action) -> Response {
        if !self.stays_with_verdict(action) {
            self.just_judged = None;
        }
        self.overlay = Overlay::opened_by(action, self.workspace.view(), self.area);
        self.input = self.input_opened_by(action);
        if self.overlay.is_some() || self.input.is_some() {
            return Response::none();
        }
        match (action, self.screen()) {
            (Action::Queue, _) => self.workspace.toggle_queue(),
            (Action::Ask, _) => self.workspace.stop_asking_or_say_why_not(),
            (Action::SwapAllRoles, _) => self.workspace.swap_all_roles(),
            (Action::Back, _) if self.workspace.queue().is_some() => self.workspace.toggle_queue(),
            (_, Screen::Problems) => self.workspace.act_in_problems(action, self.area),
            (_, Screen::List) => self.workspace.act_in_list(action, self.area),
            (_, Screen::Call) => self.workspace.act_in_call(action, self.area),
        }
    }

    /// Whether a note after `action` is still about the last verdict. In the queue, playing turns to the next item.
    fn stays_with_verdict(&self, action: Action) -> bool {
        match action {
            Action::Note | Action::Pause | Action::Help => true,
            Action::Play(_) | Action::Enter => self.workspace.queue().is_none(),
            _ => false,
        }
    }

    fn input_opened_by(&self, action: Action) -> Option<TextInput> {
        match (action, self.workspace.view()) {
            (Action::Search, None) => Some(TextInput::new(Purpose::Filter, self.workspace.list().filter().text())),
            (Action::Search, Some(_)) => Some(TextInput::new(Purpose::Find, "")),
            (Action::Ask, _) => Some(TextInput::new(Purpose::Ask(self.workspace.what_asking_sends()?), "")),
            (Action::Note, Some(view)) => {
                let about = self.just_judged.clone().unwrap_or_else(|| Box::new(view.empty_note()));
                Some(TextInput::new(Purpose::Note(about), ""))
            }
            _ => None,
        }
    }

    fn edit_input(&mut self, typed: &Typed) -> Response {
        let Some(mut input) = self.input.take() else { return Response::none() };
        let editing = input.edit(typed);
        if matches!(input.purpose, Purpose::Filter | Purpose::Find) {
            return self.edit_search(input, editing);
        }
        let text = input.text();
        let response = match (&input.purpose, editing) {
            (Purpose::Ask(_), Editing::Accepted) if has_words(text) => self.workspace.ask(text),
            (Purpose::Note(about), Editing::Accepted) if !text.trim().is_empty() => {
                self.workspace.save(about.clone().with_note(text))
            }
            _ => Response::none(),
        };
        self.input = (editing == Editing::GoesOn).then_some(input);
        response
    }

    /// While the terms are refused, the last good ones stay in force and Enter does not close the line.
    fn edit_search(&mut self, mut input: TextInput, editing: Editing) -> Response {
        let terms = if editing == Editing::Cancelled { "" } else { input.text() };
        let parsed = Filter::parse(terms, &(self.workspace.settings().now)());
        input.refusal = parsed.as_ref().err().cloned();
        let response = match (&input.purpose, editing, parsed) {
            (Purpose::Filter, _, Ok(filter)) => self.workspace.set_filter(filter),
            (Purpose::Find, Editing::Accepted, Ok(filter)) => self.workspace.in_call(|call| call.find(filter)),
            _ => Response::none(),
        };
        self.input = (editing == Editing::GoesOn || input.refusal.is_some()).then_some(input);
        response
    }

    fn on_mouse(&mut self, mouse: MouseEvent) -> Response {
        if self.input.is_some() || self.workspace.holds_keys() {
            return Response::none();
        }
        self.workspace.settle(self.area);
        let (wheel, is_click) = (keys::wheel(mouse), matches!(mouse.kind, MouseEventKind::Down(_)));
        if wheel.is_some() || is_click {
            self.just_judged = None;
        }
        let area = self.area;
        match (self.screen(), wheel) {
            (_, Some(rows)) if self.overlay.is_some() => self.scroll_or_close_overlay(Some(Action::Move(3 * rows))),
            _ if self.overlay.is_some() && is_click => self.scroll_or_close_overlay(None),
            _ if self.overlay.is_some() => Response::none(),
            (Screen::Call, _) => self.workspace.in_call(|call| call.on_mouse(mouse, area)),
            (Screen::List | Screen::Problems, Some(rows)) => self.act(Action::Move(rows)),
            (Screen::List, None) if is_click => self.workspace.click_in_list(mouse, area),
            (Screen::Problems, None) if is_click => self.workspace.click_in_problems(mouse, area),
            (Screen::List | Screen::Problems, None) => Response::none(),
        }
    }
}
