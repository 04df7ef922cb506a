//! One entry of a phrase list: words in order, with `a|b`, `stem*`, `optional?`, `...`, `^` and `$`.

use super::sentence::Token;
use super::sieve::Sieve;
use super::words::{fold, lower};

/// The most words that `...` passes over.
const GAP_WORDS: usize = 4;
/// Bounds the backtracking that a configured phrase can cause.
const MOST_GAPS: usize = 3;

#[derive(Debug)]
pub struct Pattern(Vec<Element>);

#[derive(Debug)]
enum Element {
    Word { forms: Vec<Form>, sieve: Sieve, optional: bool },
    Gap,
    ClauseStart,
    ClauseEnd,
}

/// One spelling that an element accepts.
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

    fn sieve(&self) -> Sieve {
        if self.is_stem { Sieve::of_stem(&self.letters) } else { Sieve::of_word(&self.letters) }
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
    /// Reads a phrase that has been cut into its elements.
    pub fn parse<'a>(elements: impl Iterator<Item = &'a str>) -> Result<Self, String> {
        let element = |text: &str| match text {
            "..." => Ok(Element::Gap),
            "^" => Ok(Element::ClauseStart),
            "$" => Ok(Element::ClauseEnd),
            _ => match text.trim_end_matches('?').split('|').map(Form::parse).collect::<Option<Vec<_>>>() {
                Some(forms) => {
                    let sieve = forms.iter().fold(Sieve::NOTHING, |sieve, form| sieve | form.sieve());
                    Ok(Element::Word { forms, sieve, optional: text.ends_with('?') })
                }
                None => Err(format!("`{text}` lacks a word")),
            },
        };
        let elements: Vec<_> = elements.map(element).collect::<Result<_, _>>()?;
        if !elements.iter().any(|element| matches!(element, Element::Word { optional: false, .. })) {
            return Err("it needs a word that is not optional; `?` marks an optional word".into());
        }
        let before_first_word =
            elements.iter().take_while(|element| !matches!(element, Element::Word { optional: false, .. }));
        if before_first_word.into_iter().any(|element| matches!(element, Element::Gap)) {
            return Err("`...` must follow a word".into());
        }
        if elements.iter().filter(|element| matches!(element, Element::Gap)).count() > MOST_GAPS {
            return Err(format!("it may hold `...` {MOST_GAPS} times at most"));
        }
        Ok(Self(elements))
    }

    /// The forms with which a match can begin.
    pub fn first_forms(&self) -> impl Iterator<Item = &Form> {
        let required =
            self.0.iter().position(|element| matches!(element, Element::Word { optional: false, .. })).unwrap_or(0);
        self.0.iter().take(required + 1).flat_map(|element| match element {
            Element::Word { forms, .. } => forms.as_slice(),
            _ => &[],
        })
    }

    /// Passes every word that can come second in a match, or follow a match of one word.
    pub fn second_words(&self) -> Sieve {
        let (mut second, mut required_words) = (Sieve::NOTHING, 0);
        for element in self.0.iter().skip_while(|element| !matches!(element, Element::Word { .. })).enumerate() {
            match element {
                (at, Element::Word { sieve, optional, .. }) => {
                    second = if at == 0 { second } else { second | *sieve };
                    required_words += usize::from(!optional);
                }
                (_, Element::Gap) => break,
                (_, Element::ClauseStart | Element::ClauseEnd) => {}
            }
            if required_words == 2 {
                return second;
            }
        }
        Sieve::ANYTHING
    }

    /// Where a match that begins at `start` ends. No match runs from one clause into the next through a gap.
    pub fn end(&self, tokens: &[Token], start: usize) -> Option<usize> {
        walk(&self.0, tokens, start)
    }
}

fn walk(elements: &[Element], tokens: &[Token], at: usize) -> Option<usize> {
    let Some((element, rest)) = elements.split_first() else { return Some(at) };
    let on_boundary = |at: usize| tokens.get(at).is_none_or(|token| token.opens_clause);
    match element {
        Element::ClauseStart | Element::ClauseEnd => on_boundary(at).then(|| walk(rest, tokens, at)).flatten(),
        Element::Gap => (at..=at + GAP_WORDS).take_while(|&to| !on_boundary(to)).find_map(|to| walk(rest, tokens, to)),
        Element::Word { forms, sieve, optional } => {
            let sifted = tokens.get(at).filter(|token| sieve.may_share_a_word_with(Sieve::of_word(&token.word)));
            let fits = sifted.is_some_and(|token| forms.iter().any(|form| form.fits(token)));
            let taken = fits.then(|| walk(rest, tokens, at + 1)).flatten();
            taken.or_else(|| optional.then(|| walk(rest, tokens, at)).flatten())
        }
    }
}
