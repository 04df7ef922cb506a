//! `earwitness pull`.

use std::io::Write;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use clap::builder::PossibleValuesParser;
use earwitness_model::text::count;
use earwitness_pull::{NAMES, Pull, Pulled};
use indicatif::ProgressBar;
use jiff::Timestamp;

use super::batch::progress_over_calls;
use super::inputs::moment;
use super::{Exit, Failure, Outcome, Stdout, complain};

#[derive(clap::Args)]
#[command(
    after_help = "The key comes from VAPI_API_KEY, RETELL_API_KEY, ELEVENLABS_API_KEY, or TWILIO_ACCOUNT_SID and \
                        TWILIO_AUTH_TOKEN."
)]
pub struct Args {
    /// Whose API to ask
    #[arg(value_parser = PossibleValuesParser::new(NAMES))]
    vendor: String,
    /// The folder in which each call gets a folder of its own
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Only calls that started at or after this local time (yesterday, monday, 14:00, 2h, "3 days ago", 2026-07-09)
    #[arg(long, value_name = "WHEN", value_parser = |text: &str| moment(text, false))]
    since: Option<Timestamp>,
    /// The API's address, for a regional host or a proxy; the key is sent there
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// Give up on one request after this many seconds
    #[arg(long, value_name = "SECONDS", default_value_t = 300, value_parser = clap::value_parser!(u64).range(1..=86_400))]
    timeout: u64,
}

/// How many calls came to each end.
#[derive(Default)]
struct Tally {
    saved: AtomicUsize,
    without_recording: AtomicUsize,
    unfinished: AtomicUsize,
    failed: AtomicUsize,
}

pub fn run(args: &Args, out: &mut Stdout) -> Outcome {
    let timeout = Duration::from_secs(args.timeout);
    let pull = Pull::new(&args.vendor, args.base_url.as_deref(), &args.out, timeout).map_err(Failure::Usage)?;
    let listing = ProgressBar::new_spinner();
    let plan = pull.plan(args.since, &|calls| {
        listing.inc(calls as u64);
        listing.set_message(format!("Listed {}", count(listing.position() as usize, "call")));
    });
    listing.finish_and_clear();
    let plan = plan.map_err(Failure::Usage)?;
    let (progress, tally, already_saved) = (progress_over_calls(plan.calls()), Tally::default(), plan.already_saved);
    let add = |counter: &AtomicUsize| _ = counter.fetch_add(1, Ordering::Relaxed);
    let finished = pull.run(plan, &|id, pulled| {
        match pulled {
            Pulled::Saved => add(&tally.saved),
            Pulled::SavedWithoutRecording => [&tally.saved, &tally.without_recording].into_iter().for_each(add),
            Pulled::Unfinished => add(&tally.unfinished),
            Pulled::Gone => progress.suspend(|| complain(&format!("call {id}: {} no longer has it", args.vendor))),
            Pulled::Failed(cause) => {
                add(&tally.failed);
                progress.suspend(|| complain(&format!("call {id}: {cause}")));
            }
        }
        progress.inc(1);
    });
    progress.finish_and_clear();
    let failed = tally.failed.into_inner();
    write!(out, "Saved {} in {}.", count(tally.saved.into_inner(), "new call"), args.out.display())?;
    let others = [
        (tally.without_recording.into_inner(), "of them had no recording"),
        (already_saved, "had been saved before"),
        (tally.unfinished.into_inner(), "had not finished, and will come with a later run"),
        (failed, "could not be fetched, and will be tried again by the next run"),
    ];
    others.iter().filter(|(calls, _)| *calls > 0).try_for_each(|(calls, what)| write!(out, " {calls} {what}."))?;
    writeln!(out)?;
    finished.map_err(Failure::Usage)?;
    Ok(if failed > 0 { Exit::CouldNotJudge } else { Exit::Passed })
}
