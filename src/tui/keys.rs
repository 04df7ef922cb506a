//! The one table that drives dispatch, the help screen and the manual.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers, MouseEvent, MouseEventKind};
use earwitness_analysis::marks::Judgement;
use earwitness_model::call::Channel;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// By so many rows, downwards.
    Move(isize),
    Page(isize),
    First,
    Last,
    Enter,
    Back,
    Quit,
    Suspend,
    Help,
    Search,
    /// To the conversation as text, and back.
    Read,
    Queue,
    Ask,
    Sort,
    Reverse,
    /// Between the call list and the problems.
    OtherList,
    NextFinding(isize),
    NextCall(isize),
    /// Between a call and its replay.
    BeforeOrAfter,
    NextPane(isize),
    Enlarge,
    Zoom(i8),
    Play(Channel),
    SwitchRecording,
    Pause,
    SeekMs(i64),
    Loop,
    PlayOn,
    GainDb(i8),
    Speed(isize),
    /// Moves the window's start to the playhead.
    SetStart,
    SetEnd,
    ShiftWindowMs(i64),
    Judge(Judgement),
    Fault,
    Note,
    Undo,
    NudgeMs(i64),
    SwapChannels,
    SwapRoles,
    SwapAllRoles,
    HandOff,
    DraftRule,
    Transcribe,
    Explain,
    Details,
    Raw,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Screen {
    List,
    Problems,
    Call,
}

impl Screen {
    const ALL: &[Self] = &[Self::List, Self::Problems, Self::Call];
}

pub struct Binding {
    /// Each key with its action; a name such as `Ctrl-d`, or the character itself.
    pub keys: &'static [(&'static str, Action)],
    /// Keys that do the same and are not listed.
    pub aliases: &'static [(&'static str, Action)],
    pub help: &'static str,
}

pub struct Group {
    pub title: &'static str,
    pub screens: &'static [Screen],
    pub bindings: &'static [Binding],
}

const fn bind(keys: &'static [(&'static str, Action)], help: &'static str) -> Binding {
    Binding { keys, aliases: &[], help }
}

use Action as A;

#[rustfmt::skip]
pub const GROUPS: [Group; 6] = [
    Group { title: "Anywhere", screens: Screen::ALL, bindings: &[
        Binding { keys: &[("j", A::Move(1)), ("k", A::Move(-1))], aliases: &[("Down", A::Move(1)), ("Up", A::Move(-1))], help: "down, up; arrows too" },
        Binding { keys: &[("Ctrl-d", A::Page(1)), ("Ctrl-u", A::Page(-1))], help: "a page down, up",
            aliases: &[("Ctrl-f", A::Page(1)), ("Ctrl-b", A::Page(-1)), ("Page Down", A::Page(1)), ("Page Up", A::Page(-1))] },
        Binding { keys: &[("g", A::First), ("G", A::Last)], aliases: &[("Home", A::First), ("End", A::Last)], help: "first, last" },
        bind(&[("Enter", A::Enter)], "open a call; play the selection"),
        bind(&[("T", A::Read)], "read the call's transcript; go back"),
        bind(&[("/", A::Search)], "filter calls; find words in one"),
        bind(&[("v", A::Queue)], "start or leave the listening queue"),
        bind(&[("Ctrl-r", A::SwapAllRoles)], "swap roles in all the calls"),
        bind(&[("?", A::Help)], "this help"),
        Binding { keys: &[("q", A::Back)], aliases: &[("Esc", A::Back)], help: "back; quit at the top" },
        bind(&[("Ctrl-c", A::Quit), ("Ctrl-z", A::Suspend)], "quit, suspend"),
    ] },
    Group { title: "Calls and problems", screens: &[Screen::List, Screen::Problems], bindings: &[
        bind(&[("Tab", A::OtherList)], "show the problems, or the calls"),
        bind(&[("w", A::HandOff)], "write the problems as one page"),
        bind(&[("A", A::Ask), ("D", A::DraftRule)], "ask a model; make the question a rule"),
        bind(&[("s", A::Sort), ("S", A::Reverse)], "sort calls by the next column; reverse"),
    ] },
    Group { title: "Look", screens: &[Screen::Call], bindings: &[
        bind(&[("n", A::NextFinding(1)), ("N", A::NextFinding(-1))], "next, previous finding"),
        bind(&[(">", A::NextCall(1)), ("<", A::NextCall(-1))], "next, previous call"),
        bind(&[("B", A::BeforeOrAfter)], "this moment in the replay, and back"),
        Binding { keys: &[("Tab", A::NextPane(1)), ("z", A::Enlarge)], aliases: &[("Back Tab", A::NextPane(-1))], help: "next pane; enlarge it" },
        Binding { keys: &[("+", A::Zoom(1)), ("-", A::Zoom(-1))], aliases: &[("=", A::Zoom(1))], help: "zoom in, out" },
        bind(&[("e", A::Explain)], "explain the selection in full"),
        bind(&[("d", A::Details)], "about the call; what was not checked"),
        bind(&[("r", A::Raw)], "the log's events in the window"),
        bind(&[("t", A::Transcribe)], "transcribe the window"),
    ] },
    Group { title: "Listen", screens: &[Screen::Call], bindings: &[
        bind(&[("a", A::Play(Channel::Agent)), ("c", A::Play(Channel::Caller)), ("b", A::Play(Channel::Both))], "play the agent, the caller, both"),
        bind(&[("C", A::SwitchRecording)], "the carrier's recording; the server's"),
        bind(&[("Space", A::Pause)], "pause, resume"),
        Binding { keys: &[("h", A::SeekMs(-1000)), ("l", A::SeekMs(1000))], aliases: &[("Left", A::SeekMs(-1000)), ("Right", A::SeekMs(1000))], help: "seek by 1 s" },
        bind(&[(",", A::SeekMs(-100)), (".", A::SeekMs(100)), (";", A::SeekMs(-10)), ("'", A::SeekMs(10))], "seek by 100 ms; by 10 ms"),
        bind(&[("L", A::Loop), ("p", A::PlayOn)], "loop; play on through the call"),
        bind(&[("{", A::Speed(-1)), ("}", A::Speed(1))], "slower, faster, at the same pitch"),
        bind(&[("9", A::GainDb(-6)), ("0", A::GainDb(6))], "quieter, louder"),
        bind(&[("[", A::SetStart), ("]", A::SetEnd)], "start, end the window at the playhead"),
        bind(&[("(", A::ShiftWindowMs(-500)), (")", A::ShiftWindowMs(500))], "move the window"),
    ] },
    Group { title: "Judge", screens: &[Screen::Call], bindings: &[
        bind(&[("y", A::Judge(Judgement::Confirmed)), ("x", A::Judge(Judgement::Rejected)), ("i", A::Judge(Judgement::Unsure))], "confirm, reject, unsure"),
        bind(&[("f", A::Fault)], "mark the window as a fault"),
        bind(&[("m", A::Note), ("u", A::Undo)], "add a note; undo"),
        bind(&[("D", A::DraftRule)], "draft a rule that would catch this"),
        bind(&[("w", A::HandOff)], "write the clip and its ticket note"),
    ] },
    Group { title: "Correct", screens: &[Screen::Call], bindings: &[
        bind(&[("o", A::NudgeMs(-100)), ("O", A::NudgeMs(100))], "shift the recording by 100 ms"),
        bind(&[("X", A::SwapChannels)], "swap the channels or voices, but not the words"),
        bind(&[("R", A::SwapRoles)], "swap roles: judge the other party"),
    ] },
];

impl Binding {
    pub fn label(&self) -> String {
        self.keys.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(" ")
    }
}

pub fn available(screen: Screen) -> impl Iterator<Item = (&'static str, Action)> {
    let groups = GROUPS.iter().filter(move |group| group.screens.contains(&screen));
    groups.flat_map(|group| group.bindings).flat_map(|binding| binding.keys.iter().chain(binding.aliases)).copied()
}

fn name(key: KeyEvent) -> String {
    let name = match key.code {
        // crossterm spells this one differently on macOS.
        KeyCode::Enter => "Enter".to_owned(),
        code => code.to_string(),
    };
    if key.modifiers.contains(KeyModifiers::CONTROL) { format!("Ctrl-{name}") } else { name }
}

pub fn action(key: KeyEvent, screen: Screen) -> Option<Action> {
    let name = name(key);
    available(screen).find(|(bound, _)| *bound == name).map(|(_, action)| action)
}

/// How many rows a turn of the wheel moves down by.
pub fn wheel(mouse: MouseEvent) -> Option<isize> {
    match mouse.kind {
        MouseEventKind::ScrollDown => Some(1),
        MouseEventKind::ScrollUp => Some(-1),
        _ => None,
    }
}

/// The first key of each action, joined as the footer shows them: `y/x/i`.
pub fn hint(actions: &[Action], screen: Screen) -> String {
    let key = |wanted: &Action| available(screen).find(|(_, action)| action == wanted).map(|(name, _)| name);
    actions.iter().filter_map(key).collect::<Vec<_>>().join("/")
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn no_key_does_two_things() {
        for &screen in Screen::ALL {
            let mut seen = HashSet::new();
            assert_eq!(available(screen).find(|(name, _)| !seen.insert(*name)), None);
        }
    }

    #[test]
    fn named_keys_are_spelled_as_crossterm_spells_them() {
        use KeyCode as K;
        for code in [K::Down, K::PageDown, K::Home, K::Enter, K::Esc, K::Tab, K::BackTab, K::Left, K::Char(' ')] {
            assert!(action(code.into(), Screen::Call).is_some(), "{code}");
        }
    }
}
