//! Dates and times of day, as they are spoken and written.

use jiff::civil::{self, Weekday};

use super::atoms::Kind::{Mark, Month, Number, Ordinal};
use super::atoms::{Atom, Kind, Part};
use super::{Agreement, Value};

const HALF_DAY_MINUTES: u16 = 12 * 60;
/// No date or time takes more atoms than this.
const MOST_ATOMS: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Date {
    pub year: Option<i16>,
    pub month: i8,
    pub day: i8,
    /// The day of the week that was said with it.
    pub weekday: Option<Weekday>,
    /// Written as 03/04/2026, so month and day may be the other way round.
    pub is_either_order: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Time {
    /// From midnight, or from noon when it is not known which half of the day is meant.
    minutes: u16,
    is_half_known: bool,
}

impl Date {
    fn new(year: Option<u64>, month: u64, day: u64) -> Option<Self> {
        let (year, is_real) = (year.map(|year| year as i16), (1..=12).contains(&month) && (1..=31).contains(&day));
        is_real.then_some(Self { year, month: month as i8, day: day as i8, weekday: None, is_either_order: false })
    }

    pub fn in_year(self, year: i16) -> Option<civil::Date> {
        civil::Date::new(year, self.month, self.day).ok()
    }

    /// Such as a date of birth, which no day near the call is a slip for.
    pub fn is_long_past(self) -> bool {
        /// Nobody was talking to such agents before.
        const FIRST_YEAR_OF_CALLS: i16 = 2018;
        self.year.is_some_and(|year| year < FIRST_YEAR_OF_CALLS)
    }

    pub(super) fn compare_with_day(self, day: Option<Weekday>) -> Agreement {
        let own = self.weekday.or_else(|| Some(self.in_year(self.year?)?.weekday()));
        match own.zip(day).filter(|_| !self.is_long_past() && !self.is_either_order) {
            Some((own, day)) if own == day => Agreement::Same,
            Some(_) => Agreement::Near,
            None => Agreement::Unrelated,
        }
    }

    pub(super) fn compare(self, other: Self) -> Agreement {
        let is_swapped = (self.month, self.day) == (other.day, other.month);
        let is_same_day = (self.month, self.day) == (other.month, other.day)
            || (is_swapped && (self.is_either_order || other.is_either_order));
        let is_same_year = self.year.zip(other.year).is_none_or(|(one, other)| one == other);
        let shares_a_part = is_swapped || self.month == other.month || self.day == other.day;
        match (is_same_day, is_same_year) {
            (true, true) => Agreement::Same,
            (true, false) => Agreement::Near,
            (false, true) if shares_a_part && self.is_long_past() == other.is_long_past() => Agreement::Near,
            _ => Agreement::Unrelated,
        }
    }
}

impl Time {
    fn new(hour: u64, minute: u64, half: Option<Part>) -> Option<Self> {
        let is_afternoon = half == Some(Part::Pm) || hour > 12;
        let minutes = (hour % 12 * 60 + minute) as u16 + if is_afternoon { HALF_DAY_MINUTES } else { 0 };
        (hour < 24 && minute < 60).then_some(Self { minutes, is_half_known: half.is_some() || hour > 12 || hour == 0 })
    }

    /// As a program means `07:00` and `12:00`.
    pub fn on_24_hour_clock(self) -> Self {
        let is_noon_hour = !self.is_half_known && self.minutes < 60;
        Self { minutes: self.minutes + if is_noon_hour { HALF_DAY_MINUTES } else { 0 }, is_half_known: true }
    }

    /// From 1 to 12.
    pub fn spoken_hour(self) -> u64 {
        (u64::from(self.minutes) / 60 + 11) % 12 + 1
    }

    pub(super) fn may_be(self, other: Self) -> bool {
        self.minutes == other.minutes
            || (!(self.is_half_known && other.is_half_known)
                && self.minutes % HALF_DAY_MINUTES == other.minutes % HALF_DAY_MINUTES)
    }
}

/// The date or time that begins at `atoms[at]`, and how many atoms it takes.
pub fn starting_at(atoms: &[Atom], at: usize) -> Option<(Value, usize)> {
    let before = at.checked_sub(1).map(|before| &atoms[before]);
    if matches!(atoms[at].kind, Kind::Word | Mark(_)) {
        return None;
    }
    let atoms = &atoms[at..atoms.len().min(at + MOST_ATOMS)];
    let kinds: Vec<Kind> = atoms.iter().map(|atom| atom.kind).collect();
    let is_announced = before.is_some_and(|before| before.is(Part::At) || before.is(Part::About));
    let (value, rest) = (date(&kinds).map(|(date, rest)| (Value::Date(date), rest)))
        .or_else(|| time(atoms, &kinds, is_announced).map(|(time, rest)| (Value::Time(time), rest)))
        .or_else(|| day(&kinds).map(|(day, rest)| (Value::Day(day), rest)))?;
    Some((value, kinds.len() - rest.len()))
}

/// Each reader gives what it read, and the kinds after it.
type Read<'a, T> = Option<(T, &'a [Kind])>;

fn after_joiners(mut kinds: &[Kind]) -> &[Kind] {
    while let [Mark(',' | '.') | Kind::Part(Part::Joiner), rest @ ..] = kinds {
        kinds = rest;
    }
    kinds
}

fn date(kinds: &[Kind]) -> Read<'_, Date> {
    let with_year = |month: i8, day, rest| {
        let (year, rest) = year(after_joiners(rest)).map_or((None, rest), |(year, rest)| (Some(year), rest));
        Some((Date::new(year, month as u64, day)?, rest))
    };
    match kinds {
        [Kind::Weekday(weekday), rest @ ..] => {
            let (date, rest) = date(after_joiners(rest)).filter(|(date, _)| date.weekday.is_none())?;
            Some((Date { weekday: Some(*weekday), ..date }, rest))
        }
        [Number(year @ 1900..2100), Mark('-' | '/'), Number(month), Mark('-' | '/'), Number(day), rest @ ..] => {
            Some((Date::new(Some(*year), *month, *day)?, rest))
        }
        [
            Number(one),
            Mark('-' | '/' | '.'),
            Number(other),
            Mark('-' | '/' | '.'),
            Number(year @ 1900..2100),
            rest @ ..,
        ] => {
            let date = Date::new(Some(*year), *one, *other).or_else(|| Date::new(Some(*year), *other, *one))?;
            Some((Date { is_either_order: true, ..date }, rest))
        }
        [Month(month), rest @ ..] => match after_joiners(rest) {
            [Number(_), Mark(':'), ..] => None,
            [Number(day) | Ordinal(day), rest @ ..] => with_year(*month, *day, rest),
            _ => None,
        },
        [Number(day) | Ordinal(day), Kind::Part(Part::Joiner), Month(month), rest @ ..]
        | [Number(day) | Ordinal(day), Month(month), rest @ ..] => with_year(*month, *day, rest),
        _ => None,
    }
}

fn day(kinds: &[Kind]) -> Read<'_, Option<Weekday>> {
    match kinds {
        [Kind::Weekday(weekday), rest @ ..] => Some((Some(*weekday), rest)),
        [Kind::Part(Part::Relative), rest @ ..] => Some((None, rest)),
        _ => None,
    }
}

fn year(kinds: &[Kind]) -> Read<'_, u64> {
    match kinds {
        [Number(year @ 1900..2100), rest @ ..] => Some((*year, rest)),
        [Number(century @ (19 | 20)), Number(year @ 10..100), rest @ ..]
        | [Number(century @ (19 | 20)), Kind::Part(Part::Zero), Number(year @ ..10), rest @ ..] => {
            Some((century * 100 + year, rest))
        }
        _ => None,
    }
}

/// A bare number is a time only when a word before or after it says so.
fn time<'a>(atoms: &[Atom], kinds: &'a [Kind], is_announced: bool) -> Read<'a, Time> {
    use Kind::Part as Word;
    let has_minutes = atoms.get(2).is_some_and(|minutes| minutes.numerals() == 2);
    let (hour, minute, is_plain, rest) = match kinds {
        [Word(Part::Noon), rest @ ..] => return Some((Time::new(12, 0, Some(Part::Pm))?, rest)),
        [Number(hour), Mark(':'), Number(minute), Mark(':'), Number(_), rest @ ..] => (*hour, *minute, true, rest),
        [Number(hour), Mark(mark @ (':' | '.')), Number(minute), rest @ ..] if has_minutes => {
            (*hour, *minute, *mark == ':', rest)
        }
        [Word(Part::Half), Word(Part::Past), Number(hour), rest @ ..] => (*hour, 30, true, rest),
        [Word(Part::Quarter), Word(Part::Past), Number(hour), rest @ ..] => (*hour, 15, true, rest),
        [Word(Part::Quarter), Word(Part::To), Number(hour @ 1..=12), rest @ ..] => {
            ((hour + 10) % 12 + 1, 45, true, rest)
        }
        [Number(hour), Word(Part::OClock), rest @ ..] => (*hour, 0, true, rest),
        [Number(hour), Word(Part::Zero), Number(minute @ 1..10), rest @ ..]
        | [Number(hour), Number(minute @ (0 | 10..60)), rest @ ..] => (*hour, *minute, false, rest),
        [Number(hour), rest @ ..] => (*hour, 0, false, rest),
        _ => return None,
    };
    let is_joiner = |kind: &&Kind| matches!(kind, Word(Part::Joiner | Part::At));
    if let [Word(half @ (Part::Am | Part::Pm)), after @ ..] = &rest[rest.iter().take_while(is_joiner).count()..] {
        // "One night" and "two mornings" are counts.
        let is_count = !is_plain
            && !is_announced
            && after.len() + 1 == rest.len()
            && atoms[kinds.len() - rest.len()].word.len() > 2;
        return Some((Time::new(hour, minute, Some(*half)).filter(|_| !is_count)?, after));
    }
    let goes_on = matches!(rest, [Number(_) | Word(Part::Zero), ..] | [Mark('-' | '.' | ','), Number(_), ..]);
    // "At 10 Example Street" and "at 25 dollars" are no times.
    let counts_something = minute == 0 && matches!(rest, [Kind::Word | Word(Part::People), ..]);
    Some((Time::new(hour, minute, None).filter(|_| is_plain || (is_announced && !goes_on && !counts_something))?, rest))
}
