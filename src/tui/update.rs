//! Turns each message into a change of state and a list of effects.

use crossterm::event::{Event, KeyCode, KeyEvent};
use tui_input::Input;
use tui_input::backend::crossterm::EventHandler;

use super::app::{App, Effect, Msg, Prompt};
use super::keys::{self, Action};
use super::list::{EntryId, Found, Summary};
use super::overlay::Overlay;
use super::queue::Item;
use super::theme::{BAD, DOUBT, FAINT, GOOD};
use super::view::{Pick, View};
use crate::diagnosis::Diagnosis;
use crate::error::Result;

impl App {
    pub fn update(&mut self, msg: Msg) -> Vec<Effect> {
        match msg {
            Msg::Key(key) => self.on_key(key),
            Msg::Mouse(mouse) => self.on_mouse(mouse),
            Msg::Resized(area) => self.area = area,
            Msg::Suspended => {
                self.pause();
                self.effects.push(Effect::Suspend);
            }
            Msg::Discovered(Ok(found)) => self.on_discovered(found),
            Msg::Discovered(Err(error)) => self.effects.push(Effect::Fail(error)),
            Msg::Summarised(entry, summary) => {
                self.list.fill(entry, summary);
                if self.list.is_loaded() && self.list.entries.is_empty() && !self.settings.watch {
                    self.effects.push(Effect::Fail(self.settings.nothing_found.clone()));
                }
                self.resume_queue();
            }
            Msg::Opened(entry, opened) => self.on_opened(entry, opened),
            Msg::Saved(draft, saved) => self.on_saved(&draft, saved),
            Msg::Playback(id, event) => self.on_playback(id, event),
            Msg::Transcribed(entry, Ok(lines)) => {
                if let Some(view) = self.view.as_mut().filter(|view| view.entry == entry) {
                    let said = if lines.is_empty() {
                        "The window holds no words."
                    } else {
                        "Transcribed by a machine; only listening verifies it."
                    };
                    view.transcribed = lines;
                    self.say(said, GOOD);
                }
            }
            Msg::Done(Ok(message)) => self.say(message, GOOD),
            Msg::Done(Err(error)) | Msg::Transcribed(_, Err(error)) => self.say(error.to_string(), BAD),
        }
        std::mem::take(&mut self.effects)
    }

    /// The next key that was pressed too early, once there is something for it to act on.
    pub fn replay(&mut self) -> Option<Msg> {
        (!self.is_waiting()).then(|| self.typed_ahead.pop_front().map(Msg::Key)).flatten()
    }

    fn is_waiting(&self) -> bool {
        self.opening.is_some() || !self.list.is_discovered
    }

    /// Brings order and scrolling up to date. Called once before each frame, however many messages came.
    pub fn settle(&mut self) {
        self.list.settle(self.area);
        if let Some(view) = &mut self.view {
            view.reveal(self.area);
        }
    }

    fn on_discovered(&mut self, found: Vec<Found>) {
        if !self.settings.watch && found.iter().all(|found| found.source.is_err()) {
            let first_error = found.into_iter().find_map(|found| found.source.err());
            return self.effects.push(Effect::Fail(first_error.unwrap_or_else(|| self.settings.nothing_found.clone())));
        }
        let fresh = self.list.reconcile(found);
        match &fresh[..] {
            [(only, _)] if self.is_single() => self.open(*only, None),
            _ => self.effects.push(Effect::Summarise(fresh)),
        }
    }

    pub fn open(&mut self, entry: EntryId, item: Option<Item>) {
        if let Some(source) = self.list.entries.get(&entry).and_then(|entry| entry.source.clone()) {
            self.stop();
            self.opening = Some((entry, item));
            self.effects.push(Effect::Open(entry, source));
        }
    }

    fn on_opened(&mut self, entry: EntryId, opened: Result<Option<Diagnosis>>) {
        let Some((_, item)) = self.opening.take_if(|(awaited, _)| *awaited == entry) else { return };
        let diagnosis = match opened.and_then(|opened| opened.ok_or_else(|| self.settings.nothing_found.clone())) {
            Ok(diagnosis) => diagnosis,
            Err(error) if self.is_single() => return self.effects.push(Effect::Fail(error)),
            Err(error) => {
                self.say(error.to_string(), BAD);
                self.list.fill(entry, Err(error));
                self.typed_ahead.clear();
                return self.advance_queue();
            }
        };
        self.list.fill(entry, Ok(Some(Summary::of(&diagnosis, &self.settings))));
        self.list.select(entry);
        let mut view = View::new(entry, diagnosis);
        if let Some(name) = self.settings.state.take() {
            match view.diagnosis.evidence().row_named(&name) {
                Ok(row) => view.pick(Pick::Row(row)),
                Err(cause) if self.is_single() => self
                    .effects
                    .push(Effect::Fail(crate::error::FileError::new(view.diagnosis.analysis.source.path(), cause))),
                Err(cause) => self.say(format!("Opened at the start: {cause}."), DOUBT),
            }
        }
        self.view = Some(view);
        if let Some(item) = item {
            self.present(&item);
        }
    }

    fn on_key(&mut self, key: KeyEvent) {
        let action = keys::action(key, self.place());
        match action {
            Some(Action::Quit) => return self.effects.push(Effect::Quit),
            Some(Action::Suspend) => return self.effects = self.update(Msg::Suspended),
            _ => {}
        }
        if self.is_waiting() {
            // Going back does not wait for a slow file, unless there are keys before it that must be acted on.
            if action != Some(Action::Back) || !self.typed_ahead.is_empty() {
                return self.typed_ahead.push_back(key);
            }
            self.opening = None;
        }
        if self.prompt.is_some() {
            return self.on_prompt_key(key);
        }
        self.status = None;
        match (action, &mut self.overlay) {
            (action, Some(overlay)) => {
                if !action.is_some_and(|action| overlay.scroll(action, self.area)) {
                    self.overlay = None;
                }
            }
            (Some(action), None) => self.act(action),
            (None, None) => {}
        }
    }

    pub fn act(&mut self, action: Action) {
        match action {
            Action::Help => self.overlay = Some(Overlay::help(self.area)),
            Action::Queue => self.toggle_queue(),
            Action::Back if self.queue.is_some() => self.toggle_queue(),
            _ if self.view.is_some() => self.act_in_call(action),
            Action::Back if !self.list.filter.is_empty() => self.list.set_filter(""),
            Action::Back => self.effects.push(Effect::Quit),
            Action::Search => self.prompt = Some((Prompt::Filter, Input::new(self.list.filter.clone()))),
            Action::Enter => self.list.selected().into_iter().for_each(|entry| self.open(entry, None)),
            _ => self.list.act(action, self.area),
        }
    }

    fn act_in_call(&mut self, action: Action) {
        let (area, is_single) = (self.area, self.is_single());
        let Some(view) = &mut self.view else { return };
        match action {
            Action::Back if view.enlarged => view.enlarged = false,
            Action::Back if is_single => self.effects.push(Effect::Quit),
            Action::Back => {
                self.stop();
                self.view = None;
            }
            Action::NextFinding(1) if self.queue.is_some() => self.advance_queue(),
            Action::NextFinding(_) if view.diagnosis.findings.is_empty() => {
                self.say("This call has no findings.", FAINT);
            }
            Action::NextCall(step) => match self.list.neighbour(view.entry, step) {
                Some(entry) => self.open(entry, None),
                None => self.say("There is no further call.", FAINT),
            },
            Action::Search => self.prompt = Some((Prompt::Find, Input::default())),
            Action::Note => self.prompt = Some((Prompt::Note, Input::default())),
            Action::Explain => self.overlay = Some(Overlay::explanation(view, area)),
            Action::Details => self.overlay = Some(Overlay::details(&view.diagnosis, area)),
            Action::Raw => self.overlay = Some(Overlay::raw(view, area)),
            Action::HandOff => self.effects.push(Effect::HandOff(
                view.diagnosis.clone(),
                view.finding_in_hand(),
                view.window(),
                view.channel(),
            )),
            Action::Transcribe => {
                self.effects.push(Effect::Transcribe(view.entry, view.diagnosis.clone(), view.window()));
                self.say("Transcribing the window in the background; a model's first use downloads it…", FAINT);
            }
            Action::Judge(_) | Action::Fault | Action::Undo | Action::NudgeMs(_) | Action::Swap => self.mark(action),
            _ => {
                let before = view.picked;
                if view.navigate(action, area) {
                    if view.picked != before {
                        self.stop();
                    }
                } else {
                    self.listen(action);
                }
            }
        }
    }

    fn on_prompt_key(&mut self, key: KeyEvent) {
        let Some((prompt, mut input)) = self.prompt.take() else { return };
        match (key.code, prompt) {
            (KeyCode::Esc, Prompt::Filter) => self.list.set_filter(""),
            (KeyCode::Esc, _) | (KeyCode::Enter, Prompt::Filter) => {}
            (KeyCode::Enter, Prompt::Note) => self.note(input.value()),
            (KeyCode::Enter, Prompt::Find) => {
                self.stop();
                if self.view.as_mut().is_some_and(|view| !view.find(input.value())) {
                    self.say("Nothing in this call has those words.", DOUBT);
                }
            }
            _ => {
                input.handle_event(&Event::Key(key));
                if prompt == Prompt::Filter {
                    self.list.set_filter(input.value());
                }
                self.prompt = Some((prompt, input));
            }
        }
    }
}
