//! What is written with each generated dungeon.

use serde::{Deserialize, Serialize};

use super::edition::Edition;
use super::prompt::Prompt;
use super::recipe::is_default;
use super::task::Generate;
use super::template::Template;

/// What a generated record holds besides `id`, `grid`, `rows`, `cols` and `min_health`.
/// The default is nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Labels {
    /// `route`.
    pub route: bool,
    /// `table`, the need of every room.
    pub table: bool,
    /// `tier`, `defeats`, `forks` and `unique_route`.
    pub rate: bool,
    /// `question`, `answer` as a string, and a worked `solution`.
    pub prompt: bool,
    /// Those three, and `messages`: the question and the solution as a chat.
    #[serde(skip_serializing_if = "is_default")]
    pub messages: bool,
}

impl Labels {
    /// Those that either has.
    pub(crate) fn union(self, other: Self) -> Self {
        Self {
            route: self.route || other.route,
            table: self.table || other.table,
            rate: self.rate || other.rate,
            prompt: self.prompt || other.prompt,
            messages: self.messages || other.messages,
        }
    }

    /// As options, each after a space.
    pub(crate) fn options(self) -> String {
        let flags = [
            (self.route, " --route"),
            (self.table, " --table"),
            (self.rate, " --rate"),
            (self.prompt, " --prompt"),
            (self.messages, " --messages"),
        ];
        let given = flags.into_iter().filter(|(is_set, _)| *is_set);
        given.map(|(_, flag)| flag).collect()
    }

    /// The edition decides the form of the worked solution, and the splits. A template implies a
    /// prompt.
    pub(crate) fn task(self, edition: Edition, template: Option<Template>) -> Generate {
        let mut task = Generate {
            edition,
            ..Generate::default()
        };
        task.labels.route = self.route;
        task.labels.table = self.table;
        task.labels.rate = self.rate;
        if self.prompt || self.messages || template.is_some() {
            task.prompt = Some(Prompt {
                edition,
                messages: self.messages,
                template,
            });
        }
        task
    }
}
