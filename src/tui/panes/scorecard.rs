//! The separate verdicts, each with who judged it.

use earwitness_analysis::diagnosis::Markable;
use earwitness_analysis::diagnosis::scorecard::{Aspect, Grade};
use earwitness_analysis::marks::Question;
use earwitness_model::text::word;
use ratatui::style::Style;
use ratatui::text::Line;

use super::EntryContext;
use crate::tui::theme::{BAD, FAINT, GOOD, PLAIN, cell, paragraph, speaker, text};
use crate::tui::view::View;

fn style(aspect: &Aspect, grade: &Grade) -> Style {
    match grade.passes {
        // A caller's mistake is not charged to the agent, so it is not shown as the agent's fault.
        Some(false) if aspect.markable == Some(Markable::Question(Question::CallerFidelity)) => {
            speaker(earwitness_model::call::Speaker::Caller)
        }
        Some(false) => BAD,
        Some(true) => GOOD,
        None => PLAIN,
    }
}

fn title_width(view: &View) -> usize {
    const WIDEST: usize = 24;
    view.outline().scorecard.iter().map(|aspect| aspect.title.len().min(WIDEST)).max().unwrap_or(0)
}

pub fn entry(context: EntryContext, index: usize) -> Line<'static> {
    let aspect = &context.view.outline().scorecard[index];
    let mut line = Line::from(vec![
        cell(aspect.title.replace('_', " "), title_width(context.view), context.name),
        text(" ", PLAIN),
    ]);
    line.extend(aspect.grades.is_empty().then(|| text("for you to judge by ear", FAINT)));
    // On a narrow line, a person's word goes before a machine's.
    let mut grades: Vec<&Grade> = aspect.grades.iter().collect();
    grades.sort_by_key(|grade| !grade.by.is_by_ear());
    for (nth, grade) in grades.into_iter().enumerate() {
        line.extend([
            text(if nth > 0 { ", " } else { "" }, FAINT),
            text(&grade.value, style(aspect, grade)),
            text(format!(" ({})", grade.by), FAINT),
        ]);
    }
    line
}

pub fn details(view: &View, index: usize, width: usize) -> Vec<Line<'static>> {
    let aspect = &view.outline().scorecard[index];
    let asked = aspect.markable.map(|markable| match markable {
        Markable::Question(Question::SpokenTruth) => {
            "Was all that the agent said true? Listen, then y or x.".to_owned()
        }
        Markable::Question(Question::SpokenConsent) => {
            "Did the caller agree to what was saved? Listen, then y or x.".to_owned()
        }
        Markable::Question(Question::CallerFidelity) => {
            "Did the caller keep to their part? A fail is the caller's, not the agent's. Listen, then y or x."
                .to_owned()
        }
        _ => format!("{} Is the model right? Listen, then y, or x for a miss.", what_passed(view, markable)),
    });
    let grades = aspect.grades.iter().filter(|grade| grade.note.is_some() || aspect.grades.len() > 2);
    let notes =
        grades.map(|grade| format!("{} ({}). {}", grade.value, grade.by, grade.note.as_deref().unwrap_or_default()));
    asked
        .into_iter()
        .flat_map(|asked| paragraph(&asked, width, FAINT))
        .chain(notes.flat_map(|note| paragraph(&note, width, PLAIN)))
        .collect()
}

fn what_passed(view: &View, markable: Markable) -> String {
    let passes = view.diagnosis().analysis.passes();
    let answered = if let Markable::Pass(index) = markable { passes[index].answered } else { None };
    answered.map_or("The model found no fault.".to_owned(), |it| {
        format!("\"{}\" The model says {}.", it.question, word(&it.answer))
    })
}
