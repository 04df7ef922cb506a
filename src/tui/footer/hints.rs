//! The keys that matter now. What would be marked is always named; other hints give way to it.

use earwitness_analysis::marks::Judgement;
use earwitness_model::call::Channel;
use ratatui::text::Line;

use crate::tui::keys::{self, Action, Screen};
use crate::tui::theme::{ACCENT, FAINT, GOOD, PLAIN, STRONG, spread, text};
use crate::tui::view::View;
use crate::tui::workspace::Workspace;

type Hint = (&'static [Action], &'static str);

const PLAY: &[Action] = &[Action::Play(Channel::Agent), Action::Play(Channel::Caller), Action::Play(Channel::Both)];
const JUDGE: &[Action] =
    &[Action::Judge(Judgement::Confirmed), Action::Judge(Judgement::Rejected), Action::Judge(Judgement::Unsure)];

pub fn line(workspace: &Workspace, screen: Screen, width: u16) -> Line<'static> {
    let is_in_queue = workspace.queue().is_some();
    let lists_cases = screen == Screen::Problems && workspace.problems().lists_cases();
    let can_go_back = is_in_queue
        || lists_cases
        || (screen == Screen::Call && !workspace.is_single())
        || workspace.view().is_some_and(|view| view.is_enlarged() && !view.was_opened_to_read());
    let mut right = shown((&[Action::Help], "help"), screen);
    right.extend(shown((&[Action::Back], if can_go_back { "back" } else { "quit" }), screen));
    let mut left = workspace.view().map(what_would_be_marked).unwrap_or_default();
    let hints = optional_hints(screen, is_in_queue, workspace.view().is_some_and(View::is_reading)).into_iter();
    for hint in hints
        .filter(|(actions, _)| workspace.view().is_none_or(|view| is_of_use(actions[0], view)))
        .map(|hint| shown(hint, screen))
    {
        if left.width() + hint.width() + right.width() < width.into() {
            left.extend(hint);
        }
    }
    spread(left, right, width, " ")
}

fn optional_hints(screen: Screen, is_in_queue: bool, is_reading: bool) -> Vec<Hint> {
    match screen {
        Screen::List => vec![
            (&[Action::Enter], "open"),
            (&[Action::Read], "read"),
            (&[Action::Search], "search"),
            (&[Action::Queue], "hear findings"),
            (&[Action::OtherList], "problems"),
            (&[Action::Sort], "sort"),
            (&[Action::Ask], "ask a model"),
        ],
        Screen::Problems => vec![
            (&[Action::Queue], "hear this problem"),
            (&[Action::Enter], "open"),
            (&[Action::OtherList], "calls"),
            (&[Action::Search], "search"),
            (&[Action::HandOff], "export"),
            (&[Action::Ask], "ask a model"),
        ],
        Screen::Call if is_reading => vec![
            (&[Action::PlayOn], "play on"),
            (&[Action::Read], "waveforms"),
            (&[Action::Search], "find"),
            (&[Action::NextFinding(1)], if is_in_queue { "skip" } else { "next finding" }),
            (&[Action::Explain], "explain"),
            (&[Action::Pause], "pause"),
            (&[Action::Note], "note"),
        ],
        Screen::Call => vec![
            (&[Action::Read], "read"),
            (PLAY, "play"),
            (&[Action::SwitchRecording], "other recording"),
            (&[Action::NextFinding(1)], if is_in_queue { "skip" } else { "next finding" }),
            (&[Action::Explain], "explain"),
            (&[Action::NextPane(1)], "next pane"),
            (&[Action::Pause], "pause"),
            (&[Action::Note], "note"),
            (&[Action::HandOff], "export"),
        ],
    }
}

fn is_of_use(action: Action, view: &View) -> bool {
    match action {
        Action::Play(_) | Action::PlayOn | Action::Pause | Action::HandOff => view.audio().is_some(),
        Action::Read => view.can_be_read(),
        Action::SwitchRecording => view.has_two_recordings(),
        Action::NextFinding(_) => view.diagnosis().shown().next().is_some(),
        _ => true,
    }
}

fn what_would_be_marked(view: &View) -> Line<'static> {
    let Some(markable) = view.markable() else { return Line::default() };
    let mut line = shown((JUDGE, "mark"), Screen::Call);
    line.push_span(text(view.describe(markable), STRONG));
    line.push_span(if view.has_heard(markable) { text(" ● heard ", GOOD) } else { text(" ", PLAIN) });
    line
}

fn shown((actions, label): Hint, screen: Screen) -> Line<'static> {
    vec![text(format!(" {}", keys::hint(actions, screen)), ACCENT), text(format!(" {label} "), FAINT)].into()
}
