//! Where the agent states a charge or a refund that its write's result contradicts.

use earwitness_model::call::{Span, Speaker};
use earwitness_model::text::plain;
use serde_json::Value;

use super::contents::fields;
use super::sentences::SpokenSentence;
use super::tool::Tool;
use super::toolbox::Toolbox;
use crate::wording::{PAY, Payment, REFUND, StatedAmount, name_words};

/// The words of a result's key that say that it holds what was refunded, or charged.
const REFUND_KEYS: [&str; 2] = ["refund", "refunded"];
const CHARGE_KEYS: [&str; 5] = ["total", "charged", "charge", "collected", "paid"];
/// A key that says so only in the result of a tool that refunds or charges.
const AMOUNT_KEY: &str = "amount";
/// Each pair of figures is tried as a sum, so their number is bounded.
const MOST_FIGURES: usize = 60;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WrongAmount {
    pub span: Span,
    pub words: String,
    /// The write whose result says otherwise.
    pub write: usize,
    /// The key and the value in that result.
    pub key: String,
    pub value: String,
}

/// At most one for each turn, among what the agent says after that turn's writes.
pub fn wrong_amounts(toolbox: &Toolbox, sentences: &[SpokenSentence]) -> Vec<WrongAmount> {
    let in_turn = |turn: &[SpokenSentence]| {
        let began = turn.first()?.from;
        turn.iter().filter(|spoken| spoken.speaker == Speaker::Agent).find_map(|spoken| {
            let stated = spoken.sentence.stated_amount()?;
            let mut writes = toolbox.recent(spoken.from, Tool::may_write);
            writes.retain(|&write| toolbox.succeeded(write));
            let this_turns = writes.iter().copied().filter(|&write| toolbox.calls[write].started >= began);
            let (write, (key, value)) =
                this_turns.rev().find_map(|write| Some((write, field_for(toolbox, write, stated.payment)?)))?;
            let words = spoken.sentence.text.to_owned();
            (!follows_from(toolbox, &writes, stated)).then_some(WrongAmount {
                span: spoken.span,
                words,
                write,
                key,
                value,
            })
        })
    };
    sentences.chunk_by(|one, next| one.turn == next.turn).filter_map(in_turn).collect()
}

/// The field of a write's result that says what was refunded or charged.
fn field_for(toolbox: &Toolbox, write: usize, payment: Payment) -> Option<(String, String)> {
    let (keys, action): (&[&str], _) = match payment {
        Payment::Refund => (&REFUND_KEYS, REFUND),
        Payment::Charge => (&CHARGE_KEYS, PAY),
    };
    let result = toolbox.result(write);
    let is_own_amount = |key: &str| {
        key == AMOUNT_KEY
            && toolbox.tool_of(write).meaning.does(action)
            && result.is_some_and(|result| result.get(key).is_some())
    };
    let says_so = |key: &str| {
        // `total_price` is money, and `total_items` is not.
        let is_money =
            |word: &str| keys.contains(&word) || [AMOUNT_KEY, "price", "cost", "usd", "cents"].contains(&word);
        let words = name_words(key);
        words.split(' ').any(|word| keys.contains(&word)) && words.split(' ').all(is_money)
    };
    let field = fields(result)
        .into_iter()
        .find(|field| cents(field.value).is_some() && (says_so(field.key) || is_own_amount(field.key)))?;
    Some((field.key.to_owned(), plain(field.value)))
}

/// Whether the sum is a figure of the writes' results, the sum or difference of two, or the total under one key.
fn follows_from(toolbox: &Toolbox, writes: &[usize], stated: StatedAmount) -> bool {
    let of_results = writes.iter().rev().flat_map(|&write| fields(toolbox.result(write)));
    let figures: Vec<_> =
        of_results.filter_map(|field| Some((field.key, cents(field.value)?))).take(MOST_FIGURES).collect();
    // A result may count in cents, and an agent may leave the cents out.
    let is_it = |figure: i64| (figure - stated.cents).abs() < 100 || figure == stated.cents.saturating_mul(100);
    let total = |key: &str| figures.iter().filter(|(other, _)| *other == key).map(|(_, figure)| figure).sum::<i64>();
    figures.iter().enumerate().any(|(at, &(key, one))| {
        is_it(one)
            || is_it(total(key))
            || figures[..at].iter().any(|&(_, other)| is_it(one + other) || is_it((one - other).abs()))
    })
}

/// A number, or a text such as `$45.00`, without its sign.
fn cents(value: &Value) -> Option<i64> {
    const LARGEST: f64 = 1e12;
    let written = || value.as_str()?.trim_start_matches(['$', '£', '€']).replace(',', "").parse::<f64>().ok();
    let amount = value.as_f64().or_else(written)?.abs();
    (amount < LARGEST).then(|| (amount * 100.0).round() as i64)
}
