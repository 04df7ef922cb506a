//! Figures as small pictures. Each also gives its figures in words, to a pointer and to a screen reader.

use earwitness_model::text::{count, duration};
use jiff::civil::Date;
use maud::{Markup, html};

use super::words::safe;
use crate::stats::chance::Share;
use crate::stats::picture::{BIN_MS, BINS, Histogram};

/// The scale under a histogram has a number every so many bins.
const BINS_PER_NUMBER: usize = 4;

/// `part` of `whole` as a CSS length.
pub fn percent(part: f64, whole: f64) -> String {
    format!("{:.2}%", if whole > 0.0 { (part / whole * 100.0).min(100.0) } else { 0.0 })
}

pub fn day(day: Date) -> String {
    day.strftime("%-d %b").to_string()
}

/// A column for each day, the worst at full height. A day on which no call was checked has no baseline either.
pub fn trend(days: &[Date], shares: &[Share]) -> Markup {
    let worst = shares.iter().filter_map(|share| share.rate()).fold(0.0, f64::max);
    let told = |(&date, share): (&Date, &Share)| match share.of {
        0 => format!("{}: no call was checked", day(date)),
        calls => format!("{}: {} of {}", day(date), share.count, count(calls, "call")),
    };
    let words: Vec<String> = days.iter().zip(shares).map(told).collect();
    html! {
        div.columns.trend role="img" aria-label=(words.join("; ")) {
            @for (share, words) in shares.iter().zip(&words) {
                span.empty[share.of == 0] title=(words) {
                    @if share.count > 0 { i style={ "height:" (percent(share.rate().unwrap_or(0.0), worst)) } {} }
                }
            }
        }
    }
}

pub struct WaitRow<'a> {
    pub name: &'a str,
    pub usual_ms: i64,
    pub histogram: &'a Histogram,
    pub is_fault: bool,
}

/// Sets of waits, one over another on one scale.
pub fn waits(rows: &[WaitRow]) -> Markup {
    let told = |bin: usize, waits: usize| match duration(bin as i64 * BIN_MS) {
        from if bin + 1 == BINS => format!("{} of {from} or more", count(waits, "wait")),
        from => format!("{} of {from} to {}", count(waits, "wait"), duration((bin as i64 + 1) * BIN_MS)),
    };
    html! {
        figure.waits {
            @for row in rows {
                @let most = row.histogram.0.iter().max().map_or(0.0, |&most| most as f64);
                @let filled = row.histogram.0.iter().enumerate().filter(|(_, waits)| **waits > 0);
                p.label { (row.name) ": usually " b { (duration(row.usual_ms)) } }
                div.columns.fault[row.is_fault] role="img" aria-label=(filled.map(|(bin, &waits)| told(bin, waits)).collect::<Vec<_>>().join("; ")) {
                    @for (bin, &waits) in row.histogram.0.iter().enumerate() {
                        span title=(told(bin, waits)) { @if waits > 0 { i style={ "height:" (percent(waits as f64, most)) } {} } }
                    }
                }
            }
            div.axis {
                @for bin in (0..=BINS).step_by(BINS_PER_NUMBER) { span { (bin as i64 * BIN_MS / 1000) @if bin == BINS { "+" } " s" } }
            }
        }
    }
}

pub struct Bar {
    pub name: String,
    /// From 0 to 1.
    pub share: f64,
    pub figure: String,
}

pub fn bars(caption: &str, bars: &[Bar]) -> Markup {
    html! {
        @if !bars.is_empty() {
            figure {
                p.label { (safe(caption)) }
                div.bars {
                    @for bar in bars {
                        span { (safe(&bar.name)) }
                        span.track { i style={ "width:" (percent(bar.share, 1.0)) } {} }
                        span { (bar.figure) }
                    }
                }
            }
        }
    }
}
