//! What each vendor's API is asked, and what its answers mean.

mod elevenlabs;
mod retell;
mod twilio;
mod vapi;

use earwitness_import::formats::{Json, epoch_ms};
use earwitness_net::{Endpoint, Fetched, KeyForm, Service, Trouble};
use jiff::Timestamp;
use serde_json::Value;

const ALL: [&Vendor; 4] = [&vapi::VENDOR, &retell::VENDOR, &elevenlabs::VENDOR, &twilio::VENDOR];
pub const NAMES: [&str; 4] = [ALL[0].name, ALL[1].name, ALL[2].name, ALL[3].name];
/// The most that `ElevenLabs` gives. Vapi's items are whole calls, so more would make its pages slow.
const PAGE_SIZE: usize = 100;

/// Takes a page of calls, and says how many of them it had not seen.
pub type TakePage<'a> = &'a mut dyn FnMut(Vec<Listed>) -> usize;

pub struct Vendor {
    pub name: &'static str,
    pub base_url: &'static str,
    pub service: Service,
    /// Every call that started at or after a time, finished or not. It may give earlier ones too.
    pub list: fn(&Api, Option<Timestamp>, TakePage) -> Result<(), Trouble>,
    /// `None` when the vendor no longer has the call.
    pub export: fn(&Api, &Listed) -> Result<Option<Export>, Trouble>,
}

pub fn named(name: &str) -> Option<&'static Vendor> {
    ALL.into_iter().find(|vendor| vendor.name == name)
}

impl Vendor {
    /// The environment variables that must be set.
    pub fn variables(&self) -> impl Iterator<Item = &'static str> {
        let user = if let KeyForm::PasswordOf(user) = self.service.key_form { Some(user) } else { None };
        user.into_iter().chain([self.service.key_variable])
    }
}

pub struct Listed {
    pub id: String,
    pub started_at: Option<Timestamp>,
    /// Where the list has all that there is of a call.
    pub record: Option<Value>,
}

pub struct Export {
    pub record: Value,
    pub is_finished: bool,
    pub ended_at: Option<Timestamp>,
    /// False when the vendor says that there will be none.
    pub expects_recording: bool,
    pub recordings: Vec<Audio>,
}

pub struct Audio {
    /// `call` for the one to judge.
    pub stem: String,
    /// Where it may be, best first, each with whether it has a channel for each party.
    pub locations: Vec<(Location, bool)>,
    /// The vendor may make the two channels after the mix.
    pub may_improve: bool,
}

impl Audio {
    fn of_call(locations: impl IntoIterator<Item = (Location, bool)>) -> Self {
        Self { stem: "call".to_owned(), locations: locations.into_iter().collect(), may_improve: false }
    }
}

pub enum Location {
    /// On the API, which wants the key.
    Path(String),
    Link(String),
}

pub struct Api(pub Endpoint);

impl Api {
    /// `None` when there is no such thing.
    fn find(&self, path: &str) -> Result<Option<Value>, Trouble> {
        match self.0.fetch(path, None)? {
            Fetched::Absent(_) => Ok(None),
            fetched => self.parsed(fetched).map(Some),
        }
    }

    /// A page of a list, with its items, which are under `key` or are the page itself.
    fn page(&self, path: &str, body: Option<&Value>, key: &str) -> Result<(Vec<Value>, Value), Trouble> {
        let mut page = self.parsed(self.0.fetch(path, body)?)?;
        match if page.is_array() { Some(&mut page) } else { page.get_mut(key) }.map(Value::take) {
            Some(Value::Array(items)) => Ok((items, page)),
            _ => Err(Trouble::Failed(format!("{} sent no list of calls; check the address", self.0.host()))),
        }
    }

    fn parsed(&self, fetched: Fetched) -> Result<Value, Trouble> {
        match fetched {
            Fetched::Body(json) => serde_json::from_slice(&json).map_err(|_| {
                Trouble::Failed(format!("{} sent something other than JSON; check the address", self.0.host()))
            }),
            Fetched::Absent(cause) | Fetched::Denied(cause) => Err(Trouble::Failed(cause)),
        }
    }

    /// Follows a cursor until there is none. `page_at` gives the calls at a cursor, and the next cursor.
    fn each_page(
        &self,
        take: TakePage,
        page_at: impl Fn(Option<&str>) -> Result<(Vec<Listed>, Option<String>), Trouble>,
    ) -> Result<(), Trouble> {
        let (mut cursor, mut seen) = (None, std::collections::HashSet::new());
        loop {
            let (calls, next) = page_at(cursor.as_deref())?;
            take(calls);
            match next {
                None => return Ok(()),
                Some(next) if seen.insert(next.clone()) => cursor = Some(next),
                Some(_) => return Err(Trouble::Failed(format!("{} gave the same page twice", self.0.host()))),
            }
        }
    }
}

/// An item whose id is under `id_key`, and whose start is under `time_key`.
fn listed(item: &Value, id_key: &str, time_key: &str) -> Option<Listed> {
    Some(Listed { id: item.string(id_key)?, started_at: time(item.at(time_key)), record: None })
}

/// From a date in RFC 3339 or RFC 2822, or a Unix time.
fn time(value: &Value) -> Option<Timestamp> {
    let as_in_mail = || jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(value.as_str()?).ok();
    epoch_ms(value).and_then(|ms| Timestamp::from_millisecond(ms.round() as i64).ok()).or_else(as_in_mail)
}

fn encoded(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect()
}

/// `path` with those of the parameters that have a value.
fn with_query(path: &str, parameters: &[(&str, Option<String>)]) -> String {
    let given = parameters.iter().filter_map(|(name, value)| Some((name, value.as_ref()?)));
    format!("{path}?{}", form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish())
}
