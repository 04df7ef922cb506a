//! The calls under review. It opens them, saves marks on them, and keeps the list, the open call and the queue in step.

use super::asking::Asking;
mod across_calls;
mod replays;

use crossterm::event::MouseEvent;
use earwitness_analysis::diagnosis::Diagnosis;
use earwitness_model::error::{FileError, Result};
use earwitness_report::find::Filter;
use ratatui::layout::{Position, Rect};

use super::call_screen::{self, CallScreen};
use super::keys::Action;
use super::list::{CallList, CallSummary, Found, Freshness};
use super::message::Typed;
use super::new_mark::NewMark;
use super::playback::Playback;
use super::problems::{self, ProblemList};
use super::queue::{Next, Queue, QueueItem};
use super::role_swap::RoleSwap;
use super::settings::Settings;
use super::task::{CallId, RequestId, Response, Task};
use super::view::View;
use super::waiting::{OnArrival, Waiting};

pub struct Workspace {
    settings: Settings,
    list: CallList,
    problems: ProblemList,
    view: Option<View>,
    playback: Playback,
    queue: Option<Queue>,
    role_swap: Option<RoleSwap>,
    asking: Option<Asking>,
    waiting: Waiting,
    /// The replay that was last left for its first call, which is the one to come back to.
    left_replay: Option<CallId>,
}

impl Workspace {
    pub fn new(settings: Settings) -> Self {
        let (mut list, playback, waiting): (CallList, _, _) = Default::default();
        let mut problems = ProblemList::default();
        if !settings.search.is_empty() {
            list.set_filter(settings.search.clone());
            // Whoever searches wants the calls that were found.
            problems.stay_on_this_screen();
        }
        Self {
            settings,
            list,
            problems,
            view: None,
            playback,
            queue: None,
            role_swap: None,
            asking: None,
            waiting,
            left_replay: None,
        }
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn list(&self) -> &CallList {
        &self.list
    }

    pub fn problems(&self) -> &ProblemList {
        &self.problems
    }

    pub fn stay_on_this_screen(&mut self) {
        self.problems.stay_on_this_screen();
    }

    pub fn view(&self) -> Option<&View> {
        self.view.as_ref()
    }

    pub fn playback(&self) -> &Playback {
        &self.playback
    }

    pub fn queue(&self) -> Option<&Queue> {
        self.queue.as_ref()
    }

    pub fn waiting(&self) -> &Waiting {
        &self.waiting
    }

    /// Opened on one call, there is no list to go back to.
    pub fn is_single(&self) -> bool {
        self.list.len() == 1 && !self.settings.watch
    }

    pub fn settle(&mut self, area: Rect) {
        self.list.settle(area);
        if self.view.is_none() {
            self.problems.settle(&self.list, area);
        }
        if let Some(view) = &mut self.view {
            call_screen::scroll_to_selection(view, self.playback.playing_at(), area);
        }
    }

    pub fn holds_keys(&self) -> bool {
        self.waiting.holds_keys() || !self.list.is_discovered()
    }

    pub fn hold_key(&mut self, typed: Typed) {
        self.waiting.hold(typed);
    }

    pub fn release_key(&mut self) -> Option<Typed> {
        if self.holds_keys() { None } else { self.waiting.release() }
    }

    pub fn give_up_opening(&mut self) -> bool {
        self.waiting.give_up_opening()
    }

    /// Does nothing while no call is open.
    pub fn in_call(&mut self, act: impl FnOnce(&mut CallScreen) -> Response) -> Response {
        let playback = &mut self.playback;
        self.view.as_mut().map(|view| act(&mut CallScreen { view, playback })).unwrap_or_default()
    }

    /// A search is for calls, so it shows them. Tab then shows their problems.
    pub fn set_filter(&mut self, filter: Filter) -> Response {
        if !filter.is_empty() {
            self.problems.hide();
        }
        self.list.set_filter(filter);
        Response::none()
    }

    pub fn act_in_list(&mut self, action: Action, area: Rect) -> Response {
        match (action, self.list.selected()) {
            (Action::Back, _) if self.list.filter().is_empty() => return Task::Quit.into(),
            (Action::Back, _) => self.list.set_filter(Filter::default()),
            (Action::OtherList, _) => self.problems.toggle(),
            (Action::HandOff, _) => {
                return Response::remark("Open a call to export it, or press Tab for the problems.");
            }
            (Action::DraftRule, _) => {
                return Response::remark("Open a call to draft a rule, or select a question among the problems.");
            }
            (Action::Enter, Some(call)) => return self.open(call, OnArrival::Show),
            (Action::Read, Some(call)) => return self.open(call, OnArrival::Read),
            _ => self.list.act(action, area),
        }
        Response::none()
    }

    pub fn click_in_list(&mut self, mouse: MouseEvent, area: Rect) -> Response {
        let to_open = self.list.click(Position::new(mouse.column, mouse.row), area);
        to_open.map(|call| self.open(call, OnArrival::Show)).unwrap_or_default()
    }

    pub fn act_in_problems(&mut self, action: Action, area: Rect) -> Response {
        match action {
            Action::Back if self.problems.lists_cases() => self.problems.close_cases(),
            Action::Back | Action::OtherList => return self.act_in_list(action, area),
            Action::Enter if self.problems.is_empty() => self.problems.hide(),
            Action::HandOff => return self.write_problems(),
            Action::Read => return Response::remark("Open a case first, or press Tab for the calls."),
            Action::DraftRule => return problems::draft_rule_of_question(self.problems.selected_question()),
            Action::Enter => {
                let case = self.problems.enter();
                return case.map(|case| self.open(case.call, OnArrival::Play(case))).unwrap_or_default();
            }
            _ => self.problems.act(action, area),
        }
        Response::none()
    }

    fn write_problems(&mut self) -> Response {
        let task = Task::WriteProblems(Box::new(self.problems.page(&mut self.list)));
        Response::remark("Writing the problems as a page…").then(task.into())
    }

    pub fn click_in_problems(&mut self, mouse: MouseEvent, area: Rect) -> Response {
        let was_selected = self.problems.click(Position::new(mouse.column, mouse.row), area);
        if was_selected { self.act_in_problems(Action::Enter, area) } else { Response::none() }
    }

    pub fn act_in_call(&mut self, action: Action, area: Rect) -> Response {
        let Some(view) = &self.view else { return Response::none() };
        match action {
            Action::Back if !view.is_enlarged() || view.was_opened_to_read() => self.close(),
            Action::NextFinding(1) if self.queue.is_some() => self.advance_queue(),
            Action::NextCall(direction) => match self.list.neighbour(view.call(), direction) {
                Some(call) if view.is_reading() => self.open(call, OnArrival::Read),
                Some(call) => self.open(call, OnArrival::Show),
                None => Response::remark("There is no further call."),
            },
            Action::BeforeOrAfter => self.go_before_or_after(),
            Action::Undo => match self.queue.as_mut().and_then(Queue::step_back) {
                Some(item) => self.go_to(item.call, OnArrival::PlayAndUndo(item)),
                None => self.mark(action),
            },
            Action::Judge(_) | Action::Fault | Action::NudgeMs(_) | Action::SwapChannels | Action::SwapRoles => {
                self.mark(action)
            }
            Action::DraftRule => problems::draft_rule(view),
            _ => self.in_call(|call| call.act(action, area)),
        }
    }

    pub fn on_discovered(&mut self, found: Result<Vec<Found>>) -> Response {
        let found = match found {
            Ok(found) => found,
            Err(error) if self.list.is_discovered() => return Response::error(&error),
            Err(error) => return Task::Fail(error).into(),
        };
        if !self.settings.watch && found.iter().all(|found| found.source.is_err()) {
            let first_error = found.into_iter().find_map(|found| found.source.err());
            return Task::Fail(first_error.unwrap_or_else(|| self.settings.nothing_found.clone())).into();
        }
        match self.list.reconcile(found)[..] {
            [only] if self.is_single() => self.open(only, OnArrival::Show),
            ref changed => self.summarise(changed).then(self.reread_if_changed()),
        }
    }

    fn summarise(&mut self, calls: &[CallId]) -> Response {
        let requests = calls.iter().filter_map(|&call| self.list.request(call));
        Response { tasks: requests.map(|(request, source)| Task::Summarise(request, source)).collect(), status: None }
    }

    pub fn on_summarised(&mut self, request: RequestId, summary: Result<Option<CallSummary>>) -> Response {
        self.list.fill(request, summary);
        if self.list.is_loaded() && self.list.len() == 0 && !self.settings.watch {
            return Task::Fail(self.settings.nothing_found.clone()).into();
        }
        let has_run_dry = self.queue.as_ref().is_some_and(|queue| queue.current().is_none());
        if has_run_dry { self.advance_queue() } else { Response::none() }
    }

    fn go_to(&mut self, call: CallId, on_arrival: OnArrival) -> Response {
        if self.is_open(call) { self.arrive(on_arrival) } else { self.open(call, on_arrival) }
    }

    fn is_open(&self, call: CallId) -> bool {
        self.view.as_ref().is_some_and(|view| view.call() == call)
    }

    fn open(&mut self, call: CallId, on_arrival: OnArrival) -> Response {
        let Some((request, source)) = self.list.request(call) else { return Response::none() };
        self.waiting.open(request, on_arrival);
        self.playback.stop().then(Task::Open(request, source).into())
    }

    fn close(&mut self) -> Response {
        if self.is_single() {
            return Task::Quit.into();
        }
        self.view = None;
        self.waiting.give_up_reread();
        self.playback.stop()
    }

    pub fn on_opened(&mut self, request: RequestId, opened: Result<Option<Diagnosis>>) -> Response {
        self.list.fill(request, CallSummary::of_result(&opened, &self.settings));
        let opened = opened.and_then(|opened| opened.ok_or_else(|| self.settings.nothing_found.clone()));
        if self.waiting.take_reread(request) {
            return self.show_reread(request, opened);
        }
        let Some(on_arrival) = self.waiting.take_opening(request) else { return Response::none() };
        match opened {
            Ok(diagnosis) => self.show(request, diagnosis).then(self.arrive(on_arrival)).then(self.reread_if_changed()),
            Err(error) if self.is_single() => Task::Fail(error).into(),
            Err(error) => {
                self.waiting.drop_held();
                self.advance_queue().then(Response::error(&error))
            }
        }
    }

    fn show(&mut self, request: RequestId, diagnosis: Diagnosis) -> Response {
        self.list.select(request.call);
        self.waiting.give_up_reread();
        let path = diagnosis.analysis.source.path().to_owned();
        let view = self.view.insert(View::new(request, diagnosis, &self.settings.reviewer));
        match self.settings.state.take().map(|name| view.select_state(&name)) {
            Some(Err(cause)) if self.is_single() => Task::Fail(FileError::new(path, cause)).into(),
            Some(Err(cause)) => Response::warning(format!("Opened at the start: {cause}.")),
            Some(Ok(())) | None => Response::none(),
        }
    }

    fn arrive(&mut self, on_arrival: OnArrival) -> Response {
        match on_arrival {
            OnArrival::Show | OnArrival::Read => {
                let (filter, is_to_read) = (self.list.filter().clone(), matches!(on_arrival, OnArrival::Read));
                self.in_call(|call| call.open_at_match(filter, is_to_read))
            }
            OnArrival::ShowMoment(at, remark) => {
                self.view.iter_mut().for_each(|view| view.select_row_at(at));
                Response::remark(remark)
            }
            OnArrival::Play(item) => self.play(&item).unwrap_or_else(|| self.advance_queue()),
            OnArrival::PlayAndUndo(item) => self.play(&item).unwrap_or_default().then(self.mark(Action::Undo)),
        }
    }

    /// `None` when the open call no longer has the item.
    fn play(&mut self, item: &QueueItem) -> Option<Response> {
        let entry = self.view.as_ref()?.entry_to_hear(&item.what)?;
        Some(self.in_call(|call| call.select_and_play(entry)))
    }

    /// One reading at a time: a change that comes meanwhile is noticed when the result does.
    fn reread_if_changed(&mut self) -> Response {
        let freshness = self.view.as_ref().map(|view| self.list.calls().freshness(view.request()));
        if freshness == Some(Freshness::Updating) && !self.waiting.is_rereading() {
            self.reread(false)
        } else {
            Response::none()
        }
    }

    fn reread(&mut self, holds_keys: bool) -> Response {
        let request = self.view.as_ref().and_then(|view| self.list.request(view.call()));
        let Some((request, source)) = request else { return Response::none() };
        self.waiting.reread(request, holds_keys);
        Task::Open(request, source).into()
    }

    fn show_reread(&mut self, request: RequestId, opened: Result<Diagnosis>) -> Response {
        let Some(view) = &mut self.view else { return Response::none() };
        let diagnosis = match opened {
            Ok(diagnosis) => diagnosis,
            Err(error) => return Response::error(&error),
        };
        if self.list.calls().has_audio_changed_since(view.request()) {
            view.forget_listening();
            self.playback.stop_counting();
        }
        self.in_call(|call| call.replace(request, diagnosis)).then(self.reread_if_changed())
    }

    fn mark(&mut self, action: Action) -> Response {
        match self.view.as_ref().map(|view| view.new_mark(action, self.playback.last_channel())) {
            Some(Ok(mark)) => self.save(mark),
            Some(Err(why_not)) => Response::warning(why_not),
            None => Response::none(),
        }
    }

    pub fn save(&mut self, mark: NewMark) -> Response {
        self.waiting.set_saving(true);
        Task::Save(Box::new(mark)).into()
    }

    pub fn on_saved(&mut self, mark: &NewMark, saved: Result<Diagnosis>) -> Response {
        self.waiting.set_saving(false);
        let response = match saved {
            Ok(diagnosis) => self.show_marked(mark.request, diagnosis).then(mark.receipt()),
            Err(error) => return Response::error(&error),
        };
        if mark.is_verdict() && !mark.is_heard() && self.playback.awaits_external_player() {
            let advice = "Saved as unheard. An external player counts only once it has finished: wait, and mark again.";
            return response.then(Response::warning(advice));
        }
        let Some(queue) = self.queue.as_mut().filter(|_| mark.answers_the_queue()) else { return response };
        queue.note_judged();
        response.then(self.advance_queue())
    }

    /// `diagnosis` is of the files as they were at `request`. If they have changed since, the call is read again.
    fn show_marked(&mut self, request: RequestId, diagnosis: Diagnosis) -> Response {
        let is_open = self.is_open(request.call);
        if self.list.calls().has_changed_since(request) {
            return if is_open { self.reread(true) } else { self.summarise(&[request.call]) };
        }
        self.list.fill_newest(request.call, CallSummary::of(&diagnosis, &self.settings));
        if let Some(queue) = &mut self.queue {
            queue.count_verdicts(&self.list);
        }
        if is_open { self.in_call(|call| call.replace(request, diagnosis)) } else { Response::none() }
    }

    pub fn toggle_queue(&mut self) -> Response {
        if self.queue.take().is_some() {
            return self.playback.stop().then(Response::remark("Left the queue. It resumes where you stopped."));
        }
        self.queue =
            Some(Queue::new(self.settings.sample, self.problems.is_shown().then(|| self.problems.queue()).flatten()));
        self.advance_queue()
    }

    fn advance_queue(&mut self) -> Response {
        let Some(queue) = &mut self.queue else { return Response::none() };
        self.list.sort_and_filter();
        match queue.advance(&self.list) {
            Next::Item(item) => self.go_to(item.call, OnArrival::Play(item)),
            Next::NotYet => Response::remark("The queue goes on as more calls are analysed…"),
            Next::Done(closing_words) => {
                self.queue = None;
                self.playback.stop().then(closing_words)
            }
        }
    }
}
