//! Fits styled words into few lines.

use ratatui::text::{Line, Span};

use crate::tui::theme::{FAINT, PLAIN, text};

/// The words of each line.
pub fn wrapped<'a>(words: &'a [Span<'static>], width: usize) -> Vec<&'a [Span<'static>]> {
    let (mut lines, mut first, mut used) = (Vec::new(), 0, 0);
    for (index, word) in words.iter().enumerate() {
        if index > first && used + word.width() > width {
            lines.push(&words[first..index]);
            (first, used) = (index, 0);
        }
        used += word.width() + 1;
    }
    lines.push(&words[first..]);
    lines
}

/// At most `rows` lines, with an ellipsis where words are left out: at the end, or with `keeps_end` at the start.
pub fn fitted(words: &[Span<'static>], width: usize, rows: usize, keeps_end: bool) -> Vec<Line<'static>> {
    let mut ordered = words.to_vec();
    if keeps_end && wrapped(words, width).len() > rows {
        ordered.reverse();
        let kept: usize = wrapped(&ordered, width).iter().take(rows).map(|line| line.len()).sum();
        let mut lines: Vec<_> = wrapped(&words[words.len() - kept..], width).into_iter().map(joined).collect();
        lines.iter_mut().take(1).for_each(|first| first.spans.insert(0, text("…", FAINT)));
        return lines;
    }
    let all = wrapped(&ordered, width);
    let mut lines: Vec<_> = all.iter().take(rows).copied().map(joined).collect();
    if let Some(last) = lines.last_mut().filter(|_| all.len() > rows) {
        last.push_span(text("…", FAINT));
    }
    lines
}

fn joined(words: &[Span<'static>]) -> Line<'static> {
    words.iter().flat_map(|word| [text(" ", PLAIN), word.clone()]).skip(1).collect()
}

/// Deals `rows` out one at a time to those that still need one.
pub fn shared_out(needed: &[usize], mut rows: usize) -> Vec<usize> {
    let mut given = vec![0; needed.len()];
    while rows > 0 && given != needed {
        for (given, needed) in given.iter_mut().zip(needed) {
            if rows > 0 && *given < *needed {
                *given += 1;
                rows -= 1;
            }
        }
    }
    given
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_left_out_at_the_end_that_matters_less() {
        let words: Vec<_> = "one two three four five".split(' ').map(|word| text(word, PLAIN)).collect();
        assert_eq!(fitted(&words, 10, 1, false)[0].to_string(), "one two…");
        assert_eq!(fitted(&words, 10, 1, true)[0].to_string(), "…four five");
    }

    #[test]
    fn every_text_gets_a_row_before_any_gets_two() {
        assert_eq!(shared_out(&[3, 1, 2], 4), [2, 1, 1]);
        assert_eq!(shared_out(&[1, 1], 9), [1, 1]);
    }
}
