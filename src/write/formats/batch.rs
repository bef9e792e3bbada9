//! Requests for the batch APIs of OpenAI and Anthropic. They are only written, never sent.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use serde_json::json;
use sha2::{Digest, Sha256};

use super::{Case, Encoding, FormatWriter, Open, Spec};
use crate::error::{Error, Result, excerpt};
use crate::grid::cells::Cells;
use crate::read::record::RecordView;
use crate::text::units::grouped;
use crate::write::output::Output;
use crate::write::parts::{Part, Parts};
use crate::write::{Layout, question};

pub(super) const OPENAI: Spec = Spec {
    names: &["openai-batch"],
    own_extension: "jsonl",
    encoding: Encoding::Dungeons(encode),
    open: Open::File(|| Ok(Box::new(BatchWriter::new(Provider::OpenAi)))),
    ..Spec::PLAIN
};

pub(super) const ANTHROPIC: Spec = Spec {
    names: &["anthropic-batch"],
    own_extension: "json",
    encoding: Encoding::Dungeons(encode),
    open: Open::File(|| Ok(Box::new(BatchWriter::new(Provider::Anthropic)))),
    ..Spec::PLAIN
};

/// Anthropic requires a limit on the reply.
const DEFAULT_MAX_TOKENS: u64 = 8192;
/// Anthropic's limit for an id, and the part of it that a rewritten one gives to a hash.
const MAX_ID_LEN: usize = 64;
const HASH_LEN: usize = 16;
/// More rooms than any model reads.
const MAX_ROOMS: u64 = 1 << 20;

/// What every request of a batch asks for.
#[derive(Clone, Debug)]
pub(crate) struct Model {
    pub name: String,
    pub max_tokens: Option<u64>,
}

/// The `custom_id` of a puzzle. It is its id where that has only letters, digits, `_` and `-`, at
/// most 64. Any other id, or one that only its `file` makes unique, gets a hash.
pub(crate) fn request_id<'a>(id: &'a [u8], file: Option<&str>) -> Cow<'a, str> {
    let is_allowed = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte);
    if file.is_none() && (1..=MAX_ID_LEN).contains(&id.len()) && id.iter().all(is_allowed) {
        return String::from_utf8_lossy(id);
    }
    // Its folder may be spelled in another way when the results are graded.
    let file_name = file.and_then(|file| Path::new(file).file_name());
    let hash = Sha256::new()
        .chain_update(file_name.unwrap_or_default().as_encoded_bytes())
        .chain_update([0])
        .chain_update(id)
        .finalize();
    let letter = |byte: &u8| {
        if is_allowed(byte) {
            char::from(*byte)
        } else {
            '_'
        }
    };
    let readable: String = id
        .iter()
        .take(MAX_ID_LEN - HASH_LEN - 1)
        .map(letter)
        .collect();
    format!("{readable}-{hash:.HASH_LEN$x}").into()
}

struct Request {
    id: String,
    question: String,
}

fn encode(case: Case<'_>, out: &mut Parts) -> Result<()> {
    let Case {
        record, dungeon, ..
    } = case;
    let shape = dungeon.shape();
    if shape.cells() > MAX_ROOMS {
        let cause = format_args!(
            "{shape} rooms pass the limit of {} for a request",
            grouped(MAX_ROOMS)
        );
        return Err(Error::limit(cause));
    }
    // A `question` with no rows in it is only a title.
    let own = record
        .value("question")
        .filter(|value| value.string().is_some())
        .map(|value| value.text());
    let question = match own.filter(|text| text.contains(['[', '\n'])) {
        Some(own) => own.into_owned(),
        None => question(
            &dungeon
                .source()
                .fetch(&shape.whole(), &mut Cells::default())?,
        ),
    };
    ask(record, question, case.shows_file, out);
    Ok(())
}

pub(in crate::write) fn ask(
    record: &RecordView<'_>,
    question: String,
    shows_file: bool,
    out: &mut Parts,
) {
    let file = if shows_file {
        Some(record.file())
    } else {
        None
    };
    let id = request_id(record.id().as_bytes(), file).into_owned();
    out.push_custom(Request { id, question });
}

#[derive(Clone, Copy, PartialEq)]
enum Provider {
    OpenAi,
    Anthropic,
}

impl Provider {
    fn most_requests(self) -> usize {
        match self {
            Self::OpenAi => 50_000,
            Self::Anthropic => 100_000,
        }
    }

    fn most_megabytes(self) -> usize {
        match self {
            Self::OpenAi => 200,
            Self::Anthropic => 256,
        }
    }

    fn spell(self, request: &Request, model: &Model) -> String {
        let messages = json!([{"role": "user", "content": request.question}]);
        let mut body = json!({"model": model.name, "messages": messages});
        let spelled = match self {
            Self::OpenAi => {
                if let Some(tokens) = model.max_tokens {
                    body["max_completion_tokens"] = tokens.into();
                }
                json!({"custom_id": request.id, "method": "POST", "url": "/v1/chat/completions", "body": body})
            }
            Self::Anthropic => {
                body["max_tokens"] = model.max_tokens.unwrap_or(DEFAULT_MAX_TOKENS).into();
                json!({"custom_id": request.id, "params": body})
            }
        };
        spelled.to_string()
    }
}

struct BatchWriter {
    provider: Provider,
    model: Option<Model>,
    ids: HashSet<String>,
    bytes: usize,
}

impl BatchWriter {
    fn new(provider: Provider) -> Self {
        Self {
            provider,
            model: None,
            ids: HashSet::new(),
            // Enough for what stands around the requests.
            bytes: 32,
        }
    }

    /// The request with what stands before or after it, unless the provider would refuse the batch.
    fn next_line(&mut self, request: Request) -> Result<String> {
        let model = self.model.as_ref().ok_or_else(no_model)?;
        let spelled = self.provider.spell(&request, model);
        let line = match self.provider {
            Provider::OpenAi => spelled + "\n",
            Provider::Anthropic if self.ids.is_empty() => format!("\n{spelled}"),
            Provider::Anthropic => format!(",\n{spelled}"),
        };
        if let Some(id) = self.ids.replace(request.id) {
            return Err(Error::usage(format_args!(
                "two dungeons have the id {}, and a batch needs unique ones",
                excerpt(id)
            )));
        }
        self.bytes += line.len();
        let most_requests = self.provider.most_requests();
        let most_megabytes = self.provider.most_megabytes();
        if self.ids.len() > most_requests || self.bytes > most_megabytes * 1_000_000 {
            return Err(Error::usage(format_args!(
                "the batch passes its provider's limit of {} requests or {most_megabytes} MB; write \
                 several, with `generate --shard K/N` or `convert --where`",
                grouped(most_requests as u64)
            )));
        }
        Ok(line)
    }
}

fn no_model() -> Error {
    Error::usage("a batch of requests needs a model: --model NAME")
}

impl FormatWriter for BatchWriter {
    fn set_model(&mut self, model: Model) {
        self.model = Some(model);
    }

    fn begin(&mut self, _layout: &Arc<Layout>, out: &mut Output) -> Result<()> {
        match self.provider {
            _ if self.model.is_none() => Err(no_model()),
            Provider::OpenAi => Ok(()),
            Provider::Anthropic => out.put("{\"requests\":["),
        }
    }

    fn write(&mut self, parts: Vec<Part>, out: &mut Output) -> Result<()> {
        let mut text = String::new();
        for request in parts.into_iter().filter_map(|part| part.into_custom().ok()) {
            text += &self.next_line(request)?;
        }
        out.put(text)
    }

    fn end(&mut self, out: &mut Output) -> Result<()> {
        match self.provider {
            Provider::OpenAi => Ok(()),
            Provider::Anthropic => out.put("\n]}\n"),
        }
    }
}
