//! What the name of a field says about it.

use crate::read::names::{LABELS, REPLIES, ROUTES};

/// The last word of a reply's name: `raw_response`, `preds`.
const REPLY_WORDS: &str = "response resp completion prediction pred predicted reply replies \
    generation generated guess guesses rollout attempt hypothesis assistant outputs";

/// After the name of a reply these only say in which form it is: `output_text`, `responses_raw`.
const FORMS: &str = "text txt str string raw content";

/// Names that hold a reply only if their value is a model's turn. In a set, `messages` may be the
/// question alone, and `choices` the options.
const CHATS: &str = "messages message conversation chat choice";

/// The first word of a reply's name, if its last is one of `ANSWER_WORDS`: `Student Answer`.
const SPEAKERS: &str = "model llm lm ai gpt assistant student predicted pred generated extracted \
    parsed submitted given my your their raw claimed sampled response completion";
const ANSWER_WORDS: &str = "answer ans output result solution text content health hp route";

/// The first word of a label's name: `reference_answer`, `expected_response`.
const AUTHORITIES: &str = "expected gold reference ref true correct ground target ideal";

/// The first word of a name that is about replies, and holds none: `num_generations`, `is_correct`.
const QUANTIFIERS: &str = "n no num number max is has prompt";

/// The last word of a name that holds ids.
const ID_WORDS: &str = "id uid uuid qid pid key index idx";
const PUZZLE_WORDS: &str = "puzzle problem question task case dungeon item name number no nr";

/// A word in the name of a number that tells how the answers were made: `worker_id`, `finish_order`.
const RUN_WORDS: &str = "order rank worker thread process gpu device node host shard batch run";

/// The last word of a name whose numbers are no answers.
const METADATA: &str = "row col column size width height seed level difficulty tier fork defeat \
    table route count token time timestamp date second ms latency duration elapsed line version \
    year epoch step sample score point acc accuracy reward weight temperature min max n m cell \
    source title description note comment prompt instruction input model split part file path url \
    tag type category family verified edition shard student email role reason status usage len length";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    /// What a student or a model said.
    Reply,
    Chat,
    /// What a set says is right.
    Label,
    Route,
    Other,
}

impl Role {
    /// Whether the field holds what was said, as a text or as a chat.
    pub fn is_reply(self) -> bool {
        matches!(self, Self::Reply | Self::Chat)
    }
}

/// A field's name as words in lower case: `modelAnswer` and `Model Answer` are the same.
pub(super) struct Name(Vec<String>);

impl Name {
    pub fn new(name: &[u8]) -> Self {
        let mut words: Vec<String> = Vec::new();
        let mut previous = b' ';
        for &letter in name {
            let starts_word = !previous.is_ascii_alphabetic()
                || previous.is_ascii_lowercase() && letter.is_ascii_uppercase();
            let lower = char::from(letter.to_ascii_lowercase());
            match words.last_mut() {
                _ if !letter.is_ascii_alphabetic() => {}
                Some(word) if !starts_word => word.push(lower),
                _ => words.push(lower.into()),
            }
            previous = letter;
        }
        Self(words)
    }

    pub fn role(&self) -> Role {
        // `response_a` is a response.
        let words = match &self.0[..] {
            [words @ .., last] if last.len() == 1 => words,
            words => words,
        };
        let (Some(first), Some(last)) = (words.first(), words.last()) else {
            return Role::Other;
        };
        let joined = self.0.join("_");
        let says_reply = match words {
            [.., what, form] if is_in(FORMS, form) => is_in(REPLY_WORDS, what) || what == "output",
            _ => is_in(REPLY_WORDS, last) || joined == "claim",
        };
        if LABELS.contains(&joined.as_str()) {
            Role::Label
        } else if ROUTES.contains(&joined.as_str()) {
            Role::Route
        } else if is_in(QUANTIFIERS, first) {
            Role::Other
        } else if is_in(AUTHORITIES, first) && (says_reply || last == "answer") {
            Role::Label
        } else if is_in(AUTHORITIES, first) {
            Role::Other
        } else if says_reply
            || words.len() > 1 && is_in(SPEAKERS, first) && is_in(ANSWER_WORDS, last)
        {
            Role::Reply
        } else if is_in(CHATS, last) && words.len() == 1 {
            Role::Chat
        } else {
            Role::Other
        }
    }

    /// Lower for the names that are preferred among those of one role.
    pub fn rank(&self) -> usize {
        let joined = self.0.join("_");
        let mut known = REPLIES.iter().chain(LABELS).chain(ROUTES);
        known.position(|name| *name == joined).unwrap_or(usize::MAX)
    }

    /// `task_id`, `UID`
    pub fn says_id(&self) -> bool {
        self.ends_in(ID_WORDS)
    }

    /// `Puzzle`, `question_no`, or `#`, which has no words.
    pub fn may_say_id(&self) -> bool {
        self.says_id() || self.ends_in(PUZZLE_WORDS) || self.0.is_empty()
    }

    /// `task_id`, `problem_index`
    pub fn mentions_puzzles(&self) -> bool {
        self.0.iter().any(|word| is_in(PUZZLE_WORDS, word))
    }

    pub fn is_about_the_run(&self) -> bool {
        self.0.iter().any(|word| is_in(RUN_WORDS, word)) && !self.mentions_puzzles()
    }

    pub fn is_metadata(&self) -> bool {
        self.ends_in(METADATA) || self.may_say_id()
    }

    fn ends_in(&self, list: &str) -> bool {
        self.0.last().is_some_and(|last| is_in(list, last))
    }
}

/// Whether the word or its singular is in a list with spaces between.
fn is_in(list: &str, word: &str) -> bool {
    let singular = word.strip_suffix('s').unwrap_or(word);
    list.split(' ')
        .any(|known| known == word || known == singular)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_says_its_role() {
        let replies = [
            "pred",
            "responses",
            "Student Answer",
            "modelOutput",
            "raw_response",
            "gpt4_answer",
            "response_b",
            "completion_text",
            "predicted_min_health",
            "y_pred",
            "outputs",
            "output_text",
            "prediction_text",
            "responses_raw",
            "completion_str",
        ];
        let labels = [
            "answer",
            "Expected Output",
            "reference_response",
            "gold_answer",
        ];
        let others = [
            "model",
            "response_time",
            "num_generations",
            "completion_tokens",
            "solution",
            "prompt_text",
        ];
        for (names, role) in [
            (&[&replies, REPLIES].concat()[..], Role::Reply),
            (&[&labels, LABELS].concat(), Role::Label),
            (&["messages", "conversations", "choices"], Role::Chat),
            (&others, Role::Other),
        ] {
            for name in names {
                assert_eq!(Name::new(name.as_bytes()).role(), role, "{name}");
            }
        }
    }
}
