//! Pairs each mark that the agent sent with the carrier's return of it.

use std::collections::{HashMap, VecDeque};

use earwitness_model::call::CallMs;

use super::message::{Kind, Stream};
use crate::formats::shared::Json;

#[derive(Default)]
pub struct Marks {
    /// When each mark came back, by the place of the message that sent it.
    pub returned: HashMap<usize, CallMs>,
    /// Each time that none was left to return.
    pub all_returned_at: Vec<CallMs>,
}

impl Marks {
    pub fn of(stream: &Stream) -> Self {
        let mut marks = Self::default();
        let mut awaited: HashMap<&str, VecDeque<usize>> = HashMap::new();
        let mut awaited_count = 0;
        // Where the log shows which marks came back, the others were sent. Elsewhere a name is sent and then returned.
        let shows_returns = stream.messages.iter().any(|message| message.kind == Kind::Mark { returned: Some(true) });
        for (place, message) in stream.messages.iter().enumerate() {
            let Kind::Mark { returned } = message.kind else { continue };
            let same_name = awaited.entry(message.body.text("mark.name").unwrap_or("")).or_default();
            if !returned.unwrap_or(!shows_returns && !same_name.is_empty()) {
                same_name.push_back(place);
                awaited_count += 1;
            } else if let Some(sent) = same_name.pop_front() {
                marks.returned.insert(sent, message.at);
                awaited_count -= 1;
                marks.all_returned_at.extend((awaited_count == 0).then_some(message.at));
            }
        }
        marks
    }
}
