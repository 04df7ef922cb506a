//! Saves each finished call of a vendor's account in a folder of its own, with its export and its best recording.
//!
//! `vendors/` knows each API, `call` fetches one call, and `folder` keeps what is saved and what is still to do.

mod call;
mod folder;
mod vendors;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;

pub use call::Pulled;
use earwitness_model::parallel::each_at_once;
use earwitness_net::{Endpoint, Trouble, variable};
use folder::{Folder, Progress};
use jiff::{SignedDuration, Timestamp};
pub use vendors::NAMES;
use vendors::{Api, Listed, Vendor};

/// Twilio limits how many requests are in hand, and the others how many come in a second.
const CALLS_AT_ONCE: usize = 4;
/// A call may reach a vendor's list some time after later ones have.
const LISTED_LATE: SignedDuration = SignedDuration::from_hours(1);

pub struct Pull {
    vendor: &'static Vendor,
    api: Api,
    folder: Folder,
}

/// The calls to fetch, and how far the list that they came from went.
pub struct Plan {
    calls: Vec<Listed>,
    pub already_saved: usize,
    progress: Progress,
}

impl Plan {
    pub fn calls(&self) -> usize {
        self.calls.len()
    }
}

impl Pull {
    /// Every error in this crate is a sentence for the user.
    pub fn new(vendor: &str, base_url: Option<&str>, out: &Path, timeout: Duration) -> Result<Self, String> {
        let vendor = vendors::named(vendor).ok_or_else(|| format!("{vendor} is not one of {}", NAMES.join(", ")))?;
        if let Some(unset) = vendor.variables().find(|name| variable(name).is_none()) {
            return Err(format!("{unset} is not set; put it in the environment, since keys are never read from files"));
        }
        let api = Api(Endpoint::new(base_url.unwrap_or(vendor.base_url), vendor.service, timeout)?);
        Ok(Self { vendor, api, folder: Folder::open(out, vendor.name).map_err(|error| error.to_string())? })
    }

    /// Lists what is new since the last run. `on_page` is told how many calls each page had.
    pub fn plan(&self, since: Option<Timestamp>, on_page: &dyn Fn(usize)) -> Result<Plan, String> {
        let before = self.folder.progress();
        let list = |from: Option<Timestamp>| {
            let mut listed = BTreeMap::new();
            let mut take = |page: Vec<Listed>| {
                on_page(page.len());
                let known = listed.len();
                listed.extend(page.into_iter().map(|call| (call.id.clone(), call)));
                listed.len() - known
            };
            (self.vendor.list)(&self.api, from, &mut take).map_err(|trouble| trouble.cause().to_owned())?;
            listed.retain(|_, call| call.started_at.is_none() || call.started_at >= from);
            Ok::<_, String>(listed)
        };
        // `None` is the earliest of all times.
        let newest = before.newest.as_ref().filter(|newest| before.since <= since && Some(newest.at) >= since);
        let mut listed = list(newest.map(|newest| newest.at - LISTED_LATE).max(since))?;
        let mut covers_from = if newest.is_some() { before.since } else { since };
        // Without the last run's newest call, this is another account's list, or the vendor has deleted that call.
        if newest.is_some_and(|newest| !listed.contains_key(&newest.id)) {
            (listed, covers_from) = (list(since)?, since);
        }
        let progress = Progress::after(covers_from, listed.values());
        for id in before.waiting {
            listed.entry(id.clone()).or_insert(Listed { id, started_at: None, record: None });
        }
        let (saved, mut calls): (Vec<_>, Vec<_>) = listed.into_values().partition(|call| self.folder.has(&call.id));
        calls.sort_by_key(|call| std::cmp::Reverse(call.started_at));
        Ok(Plan { calls, already_saved: saved.len(), progress })
    }

    /// Tells `on_call` what became of each call, by its id. An error has stopped the rest, which the next run fetches.
    pub fn run(&self, plan: Plan, on_call: &(dyn Fn(&str, &Pulled) + Sync)) -> Result<(), String> {
        let (stop, waiting) = (OnceLock::new(), Mutex::new(Vec::new()));
        each_at_once(&plan.calls, CALLS_AT_ONCE, |listed| {
            let pulled = match stop.get().is_none().then(|| call::pull(self.vendor, &self.api, listed, &self.folder)) {
                Some(Ok(pulled)) => pulled,
                Some(Err(Trouble::Fatal(cause))) => return drop(stop.set(cause)),
                Some(Err(trouble)) => Pulled::Failed(trouble.cause().to_owned()),
                None => return,
            };
            on_call(&listed.id, &pulled);
            if matches!(pulled, Pulled::Unfinished | Pulled::Failed(_)) {
                waiting.lock().unwrap_or_else(PoisonError::into_inner).push(listed.id.clone());
            }
        });
        if let Some(cause) = stop.into_inner() {
            return Err(cause);
        }
        let waiting = waiting.into_inner().unwrap_or_else(PoisonError::into_inner);
        self.folder.note(&Progress { waiting, ..plan.progress }).map_err(|error| error.to_string())
    }
}
