//! Why a call ended, in plain words. Platforms give a code, and some have hundreds.

use earwitness_analysis::diagnosis::Diagnosis;
use earwitness_model::call::{CallEnd, Party};

pub const STILL_GOING: &str = "still going";

/// The words for a reason that holds any of the signs. The first that fits is used, so the specific come first.
const REASONS: &[(&[&str], &str)] = &[
    (&["during-transfer", "before-warm-transfer"], "the caller hung up during a transfer"),
    (&["after-warm-transfer"], "the caller hung up after a transfer was tried"),
    (
        &["error-warm-transfer", "transfer-failed", "transfer-cancelled", "call.forwarding"],
        "a transfer did not go through",
    ),
    (&["forwarded-call", "call-transfer", "transfer-bridged", "executed-transfer"], "the call was transferred"),
    (
        &["customer-ended", "user-hangup", "caller-hangup", "caller-hungup", "remote-hangup", "remote-party"],
        "the caller hung up",
    ),
    (&["participant-disconnected", "client-disconnected"], "the caller hung up or lost the connection"),
    (&["assistant-ended", "assistant-said-end", "agent-hangup", "end-call-tool"], "the agent hung up"),
    (&["user-initiated", "close-requested", "task-completed"], "the agent's own code closed the session"),
    (&["silence-timed-out", "inactivity", "of-silence"], "nobody spoke for too long"),
    (&["max-duration", "maximum-duration"], "it reached its time limit"),
    (&["did-not-answer", "no-answer"], "nobody answered"),
    (&["customer-busy", "dial-busy"], "the line was busy"),
    (&["user-declined"], "the call was declined"),
    (
        &["failed-to-connect", "dial-failed", "misdialed", "invalid-destination", "unallocated-number", "sip-routing"],
        "it never connected",
    ),
    (&["voicemail"], "it reached voicemail"),
    (&["ivr-reached"], "it reached a phone menu"),
    (
        &["did-not-receive-customer-audio", "no-audio-received", "microphone-permission"],
        "no audio came from the caller",
    ),
    (&["transcriber", "error-asr", "deepgram-returning", "assembly-ai-returning"], "transcription failed"),
    (&["voice-failed", "voice-not-found"], "speech synthesis failed"),
    (&["llm-failed", "error-llm"], "the model failed"),
    (&["concurrency"], "the account had too many calls at once"),
    (&["payment", "credit", "subscription", "budget", "quota"], "an account was out of credit or over its limit"),
    (&["connection-lost", "closed-websocket"], "the connection was lost"),
    (&["job-shutdown", "worker-shutdown"], "the agent's worker shut down"),
    (&["manually-canceled", "manual-stopped"], "it was stopped through the platform"),
    (&["error", "failed"], "an error stopped it"),
];

fn words_for(reason: &str) -> Option<&'static str> {
    let spelling = reason.to_lowercase().replace(['_', ' '], "-");
    REASONS.iter().find(|(signs, _)| signs.iter().any(|sign| spelling.contains(sign))).map(|(_, words)| *words)
}

/// A sentence with the logged reason in it, since that is what the platform's own documents know.
pub fn sentence(reason: &str) -> String {
    match words_for(reason) {
        Some(words) => format!("Ended: {words} ({reason})"),
        None => format!("Ended: {reason}"),
    }
}

/// How it ended in a phrase, or that it has not.
pub fn of_call(diagnosis: &Diagnosis) -> Option<String> {
    if diagnosis.is_still_going() {
        return Some(STILL_GOING.to_owned());
    }
    diagnosis.evidence().call.end.as_ref().and_then(in_brief)
}

/// A phrase for where there is little room; `None` when the log gives neither a reason nor a party.
pub fn in_brief(end: &CallEnd) -> Option<String> {
    let by_party = match end.by {
        Some(Party::Caller) => Some("the caller hung up"),
        Some(Party::Agent) => Some("the agent hung up"),
        _ => None,
    };
    let known = end.reason.as_deref().and_then(words_for).or(by_party);
    known.map(str::to_owned).or_else(|| Some(format!("ended: {}", end.reason.as_ref()?)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_platform_s_code_is_put_in_words_and_kept() {
        let reasons = [
            ("customer-ended-call", "the caller hung up"),
            ("customer-ended-call-during-transfer", "the caller hung up during a transfer"),
            ("user_hangup", "the caller hung up"),
            ("Call ended by remote party", "the caller hung up"),
            ("user_initiated", "the agent's own code closed the session"),
            ("call.in-progress.error-warm-transfer-max-duration", "a transfer did not go through"),
            ("pipeline-error-azure-voice-failed", "speech synthesis failed"),
            ("error_unknown", "an error stopped it"),
        ];
        for (reason, words) in reasons {
            assert_eq!(sentence(reason), format!("Ended: {words} ({reason})"));
        }
        assert_eq!(sentence("completed"), "Ended: completed");
    }
}
