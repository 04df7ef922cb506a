//! Documents and files from an API. The key goes with a request to the API's own path, and never to a link or across a
//! redirect.

use serde_json::Value;

use crate::address::Address;
use crate::{Endpoint, Meaning, Order, Refusal, Service, Trouble};

/// Over an hour of stereo at 48 kHz. It is held in memory.
const MOST_FILE_BYTES: u64 = 1 << 30;
const MOST_REDIRECTS: usize = 5;

pub enum Fetched {
    Body(Vec<u8>),
    /// The server has no such thing, or not in that form. The text is a clause for the user.
    Absent(String),
    /// A link was refused, as one that has expired is.
    Denied(String),
}

impl Endpoint {
    /// `path` follows the base address and has any query. With a `body` it is a POST.
    pub fn fetch(&self, path: &str, body: Option<&Value>) -> Result<Fetched, Trouble> {
        if !path.starts_with('/') {
            return Err(Trouble::Fatal(format!("{} named a page that is not its own", self.host())));
        }
        let (to, json) = (format!("{}{path}", self.address.url), body.map(Value::to_string));
        let content = json.as_ref().map(|json| ("application/json", json.as_bytes()));
        self.fetch_from(
            &Order { to: &to, host: self.host(), content, sends_key: true, most_bytes: MOST_FILE_BYTES },
            &self.address,
            0,
        )
    }

    /// A link that the API gave.
    pub fn follow(&self, link: &str) -> Result<Fetched, Trouble> {
        self.follow_after(link, 0)
    }

    fn follow_after(&self, link: &str, redirects: usize) -> Result<Fetched, Trouble> {
        let address = Address::parse(link, Service { path: "", ..self.service }).ok();
        let Some(address) = address.filter(|it| self.address.may_refer_to(it) && redirects <= MOST_REDIRECTS) else {
            return Err(Trouble::Failed(format!("{} gave a link that is not safe to follow", self.host())));
        };
        let order =
            Order { to: link, host: &address.host, content: None, sends_key: false, most_bytes: MOST_FILE_BYTES };
        // One storage host that is down says nothing of the other calls.
        self.fetch_from(&order, &address, redirects).map_err(|trouble| Trouble::Failed(trouble.cause().to_owned()))
    }

    fn fetch_from(&self, order: &Order, address: &Address, redirects: usize) -> Result<Fetched, Trouble> {
        let (head, body) = self.exchange(order)?;
        let location =
            head.headers.get("location").and_then(|it| it.to_str().ok()).filter(|_| head.status.is_redirection());
        if let Some(link) = location {
            let link = if link.starts_with('/') { format!("{}{link}", address.origin()) } else { link.to_owned() };
            return self.follow_after(&link, redirects + 1);
        }
        let refusal =
            (!head.status.is_success()).then(|| Refusal::of(&head, &String::from_utf8_lossy(&body))).flatten();
        let Some(refusal) = refusal else { return Ok(Fetched::Body(body)) };
        let cause = self.describe(order.host, &refusal);
        match (refusal.status, order.sends_key) {
            (404, _) | (400 | 410 | 422, true) => Ok(Fetched::Absent(cause)),
            (_, false) => Ok(Fetched::Denied(cause)),
            _ if refusal.meaning() == Meaning::BadAddress => Err(Trouble::Fatal(format!("{cause}; check the address"))),
            _ => Err(self.trouble(&refusal)),
        }
    }
}
