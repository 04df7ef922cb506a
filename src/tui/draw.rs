//! Draws a frame: the screen, the two lines under it, and whatever lies over them.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Line;
use tui_input::Input;

use super::app::{App, Prompt};
use super::keys::{self, Action};
use super::queue::Queue;
use super::theme::{self, ACCENT, FAINT, GOOD, PLAIN, RULE, SELECTED, STRONG, put, put_all, spread, text};
use super::{list, view};
use crate::call::Channel;
use crate::marks::Judgement;
use crate::text::{clock, word};

const SMALLEST: (u16, u16) = (60, 16);
const PROGRESS_CELLS: usize = 24;

pub fn draw(app: &App, frame: &mut Frame) {
    let (area, buffer) = (app.area.intersection(frame.area()), frame.buffer_mut());
    if area.width < SMALLEST.0 || area.height < SMALLEST.1 {
        let needed = format!("earwitness needs {}x{}; this is {}x{}.", SMALLEST.0, SMALLEST.1, area.width, area.height);
        return put_all(buffer, area, &theme::paragraph(&needed, area.width.into(), PLAIN));
    }
    match &app.view {
        Some(view) => view::draw::draw(app, view, buffer),
        None => list::draw::draw(app, buffer),
    }
    let bottom = Rect { y: area.bottom() - 2, height: 2, ..area };
    let mut cursor = None;
    if let Some((prompt, input)) = &app.prompt {
        let (line, x) = prompt_line(*prompt, input, area.width);
        put(buffer, bottom, 0, &line);
        let help = if *prompt == Prompt::Filter { list::FILTER_HELP } else { "Enter accepts, Esc cancels" };
        put(buffer, bottom, 1, &text(format!(" {help}"), FAINT).into());
        cursor = Some((x.min(area.width - 1), bottom.y));
    } else {
        // A message too long for its line grows upwards, since its remedy comes last.
        let status =
            app.status.as_ref().map(|(message, style)| theme::paragraph(message, usize::from(area.width) - 2, *style));
        let lines = status.map(|lines| {
            lines.into_iter().take(4).map(|line| [text(" ", PLAIN)].into_iter().chain(line).collect()).collect()
        });
        let lines: Vec<Line> = lines.unwrap_or_else(|| vec![Line::default()]);
        let above = Rect { y: bottom.y + 1 - lines.len() as u16, height: lines.len() as u16, ..area };
        ratatui::widgets::Widget::render(ratatui::widgets::Clear, above, buffer);
        put_all(buffer, above, &lines);
        let last = lines.last().cloned().unwrap_or_default();
        let line = if last.width() == 0 {
            spread(activity(app), desk(app), area.width, " ")
        } else {
            spread(queue(app).into_iter().chain(last).collect(), sound(app), area.width, " ")
        };
        put(buffer, bottom, 0, &line);
        put(buffer, bottom, 1, &footer(app));
    }
    app.overlay.iter().for_each(|overlay| overlay.draw(area, buffer));
    app.settings.theme.apply(buffer);
    if let Some(position) = cursor {
        frame.set_cursor_position(position);
    }
}

fn prompt_line(prompt: Prompt, input: &Input, width: u16) -> (Line<'static>, u16) {
    let label = match prompt {
        Prompt::Filter => " filter: ",
        Prompt::Find => " find: ",
        Prompt::Note => " note: ",
    };
    let scroll = input.visual_scroll(usize::from(width) - label.len() - 2);
    let mut skipped = 0;
    let is_scrolled_off = |c: &char| {
        skipped += unicode_width::UnicodeWidthChar::width(*c).unwrap_or(0);
        skipped <= scroll
    };
    let shown: String = input.value().chars().skip_while(is_scrolled_off).collect();
    (vec![text(label, ACCENT), text(shown, PLAIN)].into(), (label.len() + input.visual_cursor() - scroll) as u16)
}

fn queue(app: &App) -> Line<'static> {
    let badge = |queue: &Queue| {
        format!(" queue: {} left{} ", queue.left, if queue.is_on_sample() { ", a random healthy one" } else { "" })
    };
    app.queue.iter().flat_map(|queue| [text(" ", PLAIN), text(badge(queue), SELECTED)]).collect()
}

fn activity(app: &App) -> Line<'static> {
    queue(app).into_iter().chain(sound(app)).collect()
}

/// The sound, or else the analysis or the filter.
fn sound(app: &App) -> Line<'static> {
    let mut line = Line::from(" ");
    let (deck, list) = (&app.deck, &app.list);
    match (deck.playing, deck.playhead) {
        _ if app.opening.is_some() => line.push_span(text("reading the call… ", FAINT)),
        (Some(run), Some(at)) => {
            line.push_span(text(format!("▶ playing {} {} ", word(&run.channel), clock(at)), ACCENT));
        }
        (None, Some(at)) => line.push_span(text(
            format!(
                "‖ {} {}{:02} ",
                if deck.paused.is_some() { "paused" } else { "at" },
                clock(at),
                at.0.rem_euclid(100)
            ),
            PLAIN,
        )),
        _ if list.pending > 0 && app.view.is_none() => {
            let done = list.entries.len() - list.pending;
            let filled = done * PROGRESS_CELLS / list.entries.len().max(1);
            line.extend([
                text("━".repeat(filled), ACCENT),
                text("─".repeat(PROGRESS_CELLS - filled), RULE),
                text(format!(" analysed {done}/{} ", list.entries.len()), FAINT),
            ]);
        }
        _ if !list.filter.is_empty() && app.view.is_none() => {
            line.extend([text("filter: ", FAINT), text(&list.filter, PLAIN)]);
        }
        _ => {}
    }
    line
}

fn desk(app: &App) -> Line<'static> {
    let deck = &app.deck;
    let settings = [
        deck.looping.then(|| "loop".to_owned()),
        ((deck.speed() - 1.0).abs() > 0.01).then(|| format!("speed {}x", deck.speed())),
        (deck.gain_db != 0).then(|| format!("gain {:+} dB", deck.gain_db)),
    ];
    let mut line: Line = settings.into_iter().flatten().map(|setting| text(setting + "  ", theme::DOUBT)).collect();
    line.push_span(text(format!("reviewer: {} ", app.settings.reviewer), FAINT));
    line
}

/// The keys that matter now. It always names what would be marked; other hints give way to that.
fn footer(app: &App) -> Line<'static> {
    use Action as A;
    let hint = |actions: &[Action], what: &str| {
        vec![text(format!(" {}", keys::hint(actions, app.place())), ACCENT), text(format!(" {what} "), FAINT)]
    };
    let back = if app.queue.is_some() || (app.view.is_some() && !app.is_single()) { "back" } else { "quit" };
    let (mut line, optional) = match &app.view {
        None => (
            Line::default(),
            vec![
                hint(&[A::Enter], "open"),
                hint(&[A::Queue], "listening queue"),
                hint(&[A::Search], "filter"),
                hint(&[A::Sort], "sort"),
            ],
        ),
        Some(view) => {
            let mut line = Line::default();
            if let Some(subject) = view.subject(&app.settings.reviewer) {
                line.extend(hint(
                    &[Judgement::Confirmed, Judgement::Rejected, Judgement::Unsure].map(A::Judge),
                    "mark",
                ));
                line.extend([
                    text(view.describe(subject), STRONG),
                    if view.has_heard(subject) { text(" ● heard ", GOOD) } else { text(" ", PLAIN) },
                ]);
            }
            let next = hint(&[A::NextFinding(1)], if app.queue.is_some() { "skip" } else { "finding" });
            let play = hint(&[Channel::Agent, Channel::Caller, Channel::Both].map(A::Play), "play");
            (
                line,
                vec![
                    play,
                    next,
                    hint(&[A::Pause], "pause"),
                    hint(&[A::NextPane(1)], "pane"),
                    hint(&[A::Explain], "explain"),
                    hint(&[A::Note], "note"),
                ],
            )
        }
    };
    let last: Line = [hint(&[A::Help], "help"), hint(&[A::Back], back)].concat().into();
    for hint in optional.into_iter().map(Line::from) {
        if line.width() + hint.width() + last.width() < app.area.width.into() {
            line.extend(hint);
        }
    }
    spread(line, last, app.area.width, " ")
}
