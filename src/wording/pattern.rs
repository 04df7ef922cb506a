//! One entry of a phrase list: words in order, with `a|b`, `stem*`, `optional?`, `...`, `^` and `$`.

use super::sentence::Token;
use super::words::{fold, lower};

/// The most words that `...` passes over.
const GAP_WORDS: usize = 4;
/// Bounds the backtracking that a configured phrase can cause.
const MOST_GAPS: usize = 3;

#[derive(Debug)]
pub struct Pattern(Vec<Step>);

#[derive(Debug)]
enum Step {
    Word { forms: Vec<Form>, optional: bool },
    Gap,
    ClauseStart,
    ClauseEnd,
}

/// One spelling that a step accepts.
#[derive(Debug)]
pub struct Form {
    pub letters: String,
    pub is_stem: bool,
    /// Written with `!`: the accent is what tells it from another word.
    accented: Option<String>,
}

impl Form {
    fn parse(text: &str) -> Option<Self> {
        let written = lower(text.trim_end_matches(['*', '!', ',', '.']));
        let letters = fold(&written);
        let accented = text.ends_with('!').then_some(written);
        (!letters.is_empty()).then(|| Self { letters, is_stem: text.ends_with('*'), accented })
    }

    fn fits(&self, token: &Token) -> bool {
        match &self.accented {
            Some(written) => token.accented.as_ref().unwrap_or(&token.word) == written,
            None if self.is_stem => token.word.starts_with(&self.letters),
            None => token.word == self.letters,
        }
    }
}

impl Pattern {
    /// Reads a phrase that has been cut into its steps.
    pub fn parse<'a>(steps: impl Iterator<Item = &'a str>) -> Result<Self, String> {
        let step = |text: &str| match text {
            "..." => Ok(Step::Gap),
            "^" => Ok(Step::ClauseStart),
            "$" => Ok(Step::ClauseEnd),
            _ => match text.trim_end_matches('?').split('|').map(Form::parse).collect() {
                Some(forms) => Ok(Step::Word { forms, optional: text.ends_with('?') }),
                None => Err(format!("`{text}` lacks a word")),
            },
        };
        let steps: Vec<_> = steps.map(step).collect::<Result<_, _>>()?;
        if !steps.iter().any(|step| matches!(step, Step::Word { optional: false, .. })) {
            return Err("it needs a word that is not optional; `?` marks an optional word".into());
        }
        let before_first_word = steps.iter().take_while(|step| !matches!(step, Step::Word { optional: false, .. }));
        if before_first_word.into_iter().any(|step| matches!(step, Step::Gap)) {
            return Err("`...` must follow a word".into());
        }
        if steps.iter().filter(|step| matches!(step, Step::Gap)).count() > MOST_GAPS {
            return Err(format!("it may hold `...` {MOST_GAPS} times at most"));
        }
        Ok(Self(steps))
    }

    /// The forms with which a match can begin.
    pub fn first_forms(&self) -> impl Iterator<Item = &Form> {
        let required = self.0.iter().position(|step| matches!(step, Step::Word { optional: false, .. })).unwrap_or(0);
        self.0.iter().take(required + 1).flat_map(|step| match step {
            Step::Word { forms, .. } => forms.as_slice(),
            _ => &[],
        })
    }

    /// Where a match that begins at `start` ends. No match runs from one clause into the next through a gap.
    pub fn end(&self, tokens: &[Token], start: usize) -> Option<usize> {
        walk(&self.0, tokens, start)
    }
}

fn walk(steps: &[Step], tokens: &[Token], at: usize) -> Option<usize> {
    let Some((step, rest)) = steps.split_first() else { return Some(at) };
    let on_boundary = |at: usize| tokens.get(at).is_none_or(|token| token.opens_clause);
    match step {
        Step::ClauseStart | Step::ClauseEnd => on_boundary(at).then(|| walk(rest, tokens, at)).flatten(),
        Step::Gap => (at..=at + GAP_WORDS).take_while(|&to| !on_boundary(to)).find_map(|to| walk(rest, tokens, to)),
        Step::Word { forms, optional } => {
            let fits = tokens.get(at).is_some_and(|token| forms.iter().any(|form| form.fits(token)));
            let taken = fits.then(|| walk(rest, tokens, at + 1)).flatten();
            taken.or_else(|| optional.then(|| walk(rest, tokens, at)).flatten())
        }
    }
}
