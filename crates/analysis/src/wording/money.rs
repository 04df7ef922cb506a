//! Sums of money that a sentence states as a charge or a refund.

use std::sync::LazyLock;

use earwitness_model::pattern::built_in;
use regex::Regex;

use super::list::List;
use super::meaning::{PAY, REFUND};
use super::numbers::with_digits;
use super::sentence::Sentence;

const CURRENCIES: [&str; 9] = ["dollars", "dollar", "pounds", "euros", "euro", "dolares", "pesos", "lei", "usd"];
const CENTS: [&str; 4] = ["cents", "pence", "centavos", "bani"];

static WRITTEN: LazyLock<Regex> = LazyLock::new(|| {
    built_in(Regex::new(r"[$£€] ?([0-9][0-9,]*(?:\.[0-9]+)?)|([0-9][0-9,]*\.[0-9]{2}) (?:dollars|pounds|euros)"))
});

/// Which way the money goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Payment {
    Charge,
    Refund,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StatedAmount {
    pub payment: Payment,
    pub cents: i64,
}

impl Sentence<'_, '_> {
    /// The first sum of a sentence that says outright what is charged or refunded.
    pub fn stated_amount(&self) -> Option<StatedAmount> {
        if self.asks() || self.has(List::Conditions) || self.has_negation() {
            return None;
        }
        let actions = self.matches_of(List::Done).flat_map(|verb| verb.names);
        let named: Vec<_> =
            actions.chain(self.matches_of(List::ActionNouns).filter_map(|noun| noun.names.first())).collect();
        let names = |action: &str| named.iter().any(|name| *name == action);
        let payment = if names(REFUND) {
            Payment::Refund
        } else if names(PAY) || self.has(List::Totals) {
            Payment::Charge
        } else {
            return None;
        };
        Some(StatedAmount { payment, cents: written_cents(self.text).or_else(|| spoken_cents(self.text))? })
    }
}

fn written_cents(text: &str) -> Option<i64> {
    let found = WRITTEN.captures(text)?;
    let figure = found.get(1).or(found.get(2))?.as_str().replace(',', "");
    figure.parse::<f64>().ok().map(|amount| (amount * 100.0).round() as i64)
}

/// "Forty-five dollars and ten cents".
fn spoken_cents(text: &str) -> Option<i64> {
    let words = with_digits(text);
    let number_before = |units: &[&str], words: &[String]| {
        let at = words.iter().position(|word| units.contains(&word.as_str()))?;
        Some((at, i64::from(words.get(at.checked_sub(1)?)?.parse::<u32>().ok()?)))
    };
    let (at, whole) = number_before(&CURRENCIES, &words)?;
    // "One fifteen dollars" and "1,200 dollars" come apart into two numbers.
    if at.checked_sub(2).is_some_and(|before| words[before].parse::<u32>().is_ok()) {
        return None;
    }
    let cents = number_before(&CENTS, &words[at..words.len().min(at + 4)]).map_or(0, |(_, cents)| cents);
    Some(whole * 100 + cents)
}

#[cfg(test)]
mod tests {
    use super::super::Phrases;
    use super::*;

    #[test]
    fn a_sum_is_read_in_figures_or_in_words() {
        let read = |text: &str| {
            Phrases::built_in("en").unwrap().read(text)[0].stated_amount().map(|sum| (sum.payment, sum.cents))
        };
        assert_eq!(read("I've refunded $1,204.50 to your card."), Some((Payment::Refund, 120_450)));
        assert_eq!(read("You were charged forty-five dollars and ten cents."), Some((Payment::Charge, 4510)));
        assert_eq!(read("If you cancel, the refund is $20."), None);
    }
}
