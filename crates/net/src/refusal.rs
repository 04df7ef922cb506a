//! What a server means by an error. Each kind of server wraps and words them in its own way.

use std::time::Duration;

use serde_json::Value;
use ureq::http::HeaderMap;
use ureq::http::response::Parts;

/// Found in the errors of `OpenAI`, llama.cpp, vLLM, Anthropic and Gemini for a prompt that does not fit.
const SIGNS_OF_LENGTH: [&str; 7] = [
    "context_length",
    "context length",
    "context_size",
    "context size",
    "context window",
    "prompt is too long",
    "input token count",
];

pub struct Refusal {
    pub status: u16,
    pub message: String,
    /// How long the server asks to be left alone.
    pub wait: Option<Duration>,
    /// The whole error in lower case, with its codes and its `param`.
    all: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Busy,
    TooLong,
    ThisRequest,
    BadKey,
    BadAddress,
    NoCredit,
}

impl Refusal {
    /// `None` when the response is no error.
    pub fn of(head: &Parts, body: &str) -> Option<Self> {
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        // Gemini wraps its error in a list, and older vLLM has no wrapper at all.
        let outer = json.get(0).unwrap_or(&json);
        let wrapped = outer.get("error").filter(|error| !error.is_null());
        if head.status.is_success() && wrapped.is_none() {
            return None;
        }
        let error = wrapped.unwrap_or(outer);
        // A proxy may pass on another server's error under a status of 200.
        let inner_status = error["code"].as_u64().and_then(|code| u16::try_from(code).ok());
        Some(Self {
            status: inner_status.filter(|_| head.status.is_success()).unwrap_or(head.status.as_u16()),
            message: error["message"].as_str().or(error.as_str()).unwrap_or(body).to_owned(),
            wait: wait_in_headers(&head.headers).or_else(|| wait_in_details(error)),
            all: body.to_lowercase(),
        })
    }

    /// The first of `parameters` that it objects to.
    pub fn blamed<'a>(&self, mut parameters: impl Iterator<Item = (&'a str, Vec<&'a str>)>) -> Option<&'a str> {
        let is_named = |(_, names): &(&str, Vec<&str>)| names.iter().any(|name| self.all.contains(name));
        parameters.find(is_named).filter(|_| matches!(self.status, 400 | 422)).map(|(parameter, _)| parameter)
    }

    pub fn meaning(&self) -> Meaning {
        match self.status {
            _ if self.all.contains("insufficient_quota") => Meaning::NoCredit,
            400 | 422 | 500 if SIGNS_OF_LENGTH.iter().any(|sign| self.all.contains(sign)) => Meaning::TooLong,
            400 if self.all.contains("api key") => Meaning::BadKey,
            401 | 403 => Meaning::BadKey,
            402 => Meaning::NoCredit,
            413 => Meaning::TooLong,
            300..400 | 404 | 405 | 501 => Meaning::BadAddress,
            408 | 409 | 429 | 500.. => Meaning::Busy,
            _ => Meaning::ThisRequest,
        }
    }
}

fn seconds(text: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(text.trim().parse().ok()?).ok()
}

fn wait_in_headers(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let until_date = |date: &str| {
        let at = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(date).ok()?;
        Some(at.duration_since(jiff::Timestamp::now()).try_into().unwrap_or_default())
    };
    let in_ms = header("retry-after-ms").and_then(seconds).map(|as_seconds| as_seconds / 1000);
    in_ms.or_else(|| header("retry-after").and_then(|text| seconds(text).or_else(|| until_date(text))))
}

/// Gemini's `retryDelay`, such as `13s`.
fn wait_in_details(error: &Value) -> Option<Duration> {
    error["details"].as_array()?.iter().find_map(|detail| seconds(detail["retryDelay"].as_str()?.strip_suffix('s')?))
}

#[cfg(test)]
mod tests {
    use ureq::http::Response;

    use super::*;

    fn refusal(status: u16, headers: &[(&str, &str)], body: &str) -> Refusal {
        let response =
            headers.iter().fold(Response::builder().status(status), |it, &(name, value)| it.header(name, value));
        Refusal::of(&response.body(()).unwrap().into_parts().0, body).unwrap()
    }

    #[test]
    fn each_servers_error_has_its_meaning() {
        for (status, body, meaning) in [
            (400, r#"{"error":{"message":"no","code":"context_length_exceeded"}}"#, Meaning::TooLong),
            (500, r#"{"error":{"code":500,"message":"no","type":"exceed_context_size_error"}}"#, Meaning::TooLong),
            (400, r#"{"object":"error","message":"This model's maximum context length is 9"}"#, Meaning::TooLong),
            (429, r#"{"error":{"message":"no","code":"insufficient_quota"}}"#, Meaning::NoCredit),
            (400, r#"[{"error":{"code":400,"message":"API key not valid."}}]"#, Meaning::BadKey),
            (200, r#"{"error":{"code":502,"message":"upstream"}}"#, Meaning::Busy),
            (502, "<html>Bad gateway</html>", Meaning::Busy),
            (307, "", Meaning::BadAddress),
            (400, r#"{"error":"flagged"}"#, Meaning::ThisRequest),
        ] {
            assert_eq!(refusal(status, &[], body).meaning(), meaning, "{body}");
        }
    }

    #[test]
    fn a_wait_is_read_wherever_it_is_given() {
        let wait_ms = |headers, body| refusal(429, headers, body).wait.map(|wait| wait.as_millis());
        assert_eq!(wait_ms(&[("retry-after", "2")], ""), Some(2000));
        assert_eq!(wait_ms(&[("retry-after", "2"), ("retry-after-ms", "1500")], ""), Some(1500));
        assert_eq!(wait_ms(&[("retry-after", "Wed, 21 Oct 2015 07:28:00 GMT")], ""), Some(0));
        assert_eq!(wait_ms(&[], r#"[{"error":{"details":[{},{"retryDelay":"13s"}]}}]"#), Some(13_000));
        assert_eq!(wait_ms(&[("retry-after", "-1")], ""), None);
    }
}
