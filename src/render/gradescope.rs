//! One student's marks as the `results.json` of a Gradescope autograder.

use serde_json::{Value, json};

use super::feedback::remark_on;
use crate::grade::gradebook::{Attendance, Gradebook, Score};
use crate::grade::points;
use crate::grade::verdict::Verdict;
use crate::text::units::counted;

pub(crate) fn spell(book: &Gradebook) -> String {
    let mut scores: Vec<_> = book.scores.iter().collect();
    scores.retain(|score| score.attendance != Attendance::Absent);
    let results = match points::counting(scores.iter().copied()) {
        Some(score) => results(score, scores.len()),
        None => json!({"score": 0, "output": "Nothing was handed in.", "tests": []}),
    };
    format!("{results:#}\n")
}

fn results(score: &Score, files: usize) -> Value {
    let mut lines = Vec::new();
    if files > 1 {
        lines.push(format!("The best of {files} files counts: {}", score.name));
    }
    match &score.error {
        Some(error) => lines.push(format!("This could not be marked: {error}")),
        None => lines.push(format!("{} of {} correct.", score.correct, score.total)),
    }
    // A program's failure gives no mark away, as a puzzle's answer would.
    if score.verdict.is_some() {
        lines.extend(
            score
                .failures
                .iter()
                .map(super::remarks::failure_as_plain_text),
        );
    }
    json!({
        "score": score.correct,
        "output": lines.join("\n"),
        "output_format": "text",
        "tests": tests(score),
    })
}

/// Their points add up to the score.
fn tests(score: &Score) -> Vec<Value> {
    let mut tests = Vec::new();
    if score.error.is_some() {
        return tests;
    }
    for part in score.parts.iter().filter(|part| part.total > 0) {
        let output = format!("Passed {} of {}.", part.passed, part.total);
        tests.push(test(
            &format!("{} dungeons", part.name),
            part.passed,
            part.total,
            &output,
        ));
    }
    if !score.parts.is_empty() {
        return tests;
    }
    let mut unshown_correct = score.correct;
    for answer in &score.answers {
        let earned = if answer.grade.verdict == Verdict::Correct {
            1
        } else {
            0
        };
        unshown_correct -= earned;
        // A student may hand in again, so the right number is not given.
        tests.push(test(
            &format!("Puzzle {}", answer.name),
            earned,
            1,
            &remark_on(answer),
        ));
    }
    let unshown = score.total - score.answers.len() as u64;
    if unshown > 0 {
        tests.push(test(
            &counted(unshown, "more puzzle"),
            unshown_correct,
            unshown,
            "",
        ));
    }
    tests
}

fn test(name: &str, earned: u64, possible: u64, output: &str) -> Value {
    json!({
        "name": name,
        "score": earned,
        "max_score": possible,
        "output": output,
        "output_format": "text",
        "visibility": "visible",
    })
}
