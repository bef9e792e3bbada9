//! A gradebook as JUnit XML, for CI.

use super::markup;
use crate::error::Result;
use crate::grade::gradebook::{Ending, Gradebook, Score};
use crate::sys::disk;
use crate::write::Target;

pub(crate) fn test_case(submission: &str, name: &str, ending: Ending<'_>) -> String {
    let inside = match ending {
        Ending::Passed => String::new(),
        Ending::Failed(verdict, message) => {
            format!(
                "<failure type=\"{verdict}\" {}</failure>",
                explained(message)
            )
        }
        Ending::Error(message) => format!("<error {}</error>", explained(message)),
        Ending::Skipped => "<skipped/>".to_owned(),
    };
    format!(
        "    <testcase classname=\"{}\" name=\"{}\">{inside}</testcase>\n",
        markup(submission),
        markup(name)
    )
}

/// The end of an opening tag, with the message's first line, and all of it as the body: that is what
/// CI pages show.
fn explained(message: &str) -> String {
    let lines: Vec<_> = message.lines().map(markup).collect();
    let first_line = lines.first().map_or("", String::as_str);
    format!("message=\"{first_line}\">{}", lines.join("\n"))
}

pub(crate) fn write(book: &Gradebook, target: &mut Target) -> Result<()> {
    target.put(b"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n")?;
    target.put(format!("<testsuites name=\"dungeondp\" {}>\n", counts(&book.scores)).as_bytes())?;
    for score in &book.scores {
        let name = markup(&score.name);
        let counts = counts(std::slice::from_ref(score));
        target.put(format!("  <testsuite name=\"{name}\" {counts}>\n").as_bytes())?;
        if let Some(spool) = &book.test_cases {
            for range in &score.test_cases {
                disk::copy_range(&spool.file, range.clone(), |xml| target.put(xml))?;
            }
        }
        target.put(b"  </testsuite>\n")?;
    }
    target.put(b"</testsuites>\n")
}

fn counts(scores: &[Score]) -> String {
    let sum = |count: fn(&Score) -> u64| scores.iter().map(count).sum::<u64>();
    format!(
        "tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\"",
        sum(|score| score.total + score.errors),
        sum(|score| score.total - score.correct - score.skipped),
        sum(|score| score.errors),
        sum(|score| score.skipped)
    )
}
