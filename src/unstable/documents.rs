//! What must hold for the files that are not dungeons, whatever their bytes. Each function panics if
//! its property is broken.

use sha2::{Digest, Sha256};

use super::properties::Way;
use crate::checkpoint::Saved;
use crate::grade::answers::AnswerOptions;
use crate::grade::claim::Require;
use crate::grade::files::{AnswerFiles, Files};
use crate::grade::intake::Intake;
use crate::grade::task::Claims;
use crate::read::Input;
use crate::{Kernel, Plan, Result};

const PUZZLES: &str = r#"{"id":1,"grid":[[-1]]}
{"id":"2","grid":[[-2]]}
{"id":"a","grid":[[-3,1]]}
"#;

/// A checkpoint that opens is saved as one that opens too, with the same needs.
pub fn checkpoint_round_trips(body: &[u8]) {
    let mut bytes = [b"dungeondp checkpoint 1\n", body].concat();
    let _ = Saved::parse(&bytes);
    // No fuzzer would find the checksum.
    bytes.extend(Sha256::digest(&bytes));
    if let Ok(saved) = Saved::parse(&bytes) {
        let again = saved.to_bytes().and_then(|bytes| Saved::parse(&bytes));
        assert_eq!(again.map(|again| again.needs), Ok(saved.needs));
    }
}

/// A plan is refused with a message, or can be measured.
pub fn plan_parses(bytes: &[u8]) {
    if let Ok(plan) = String::from_utf8_lossy(bytes).parse::<Plan>() {
        let _ = (plan.count(), plan.most_rooms(), plan.needs_seed());
    }
}

/// A file of answers gives each puzzle the same claims by the fast path and by the general reader.
///
/// Sizes of chunks are not compared, since the first chunk shows which field holds the claims.
pub fn answers_agree(bytes: &[u8]) {
    for chunk in [Way::usual().chunk, 16 + bytes.len() / 16] {
        let [fast, general] = [Kernel::default(), Kernel::SCALAR].map(|kernel| {
            let way = Way {
                kernel,
                chunk,
                ..Way::usual()
            };
            claims(way, bytes).ok()
        });
        assert_eq!(fast, general, "{:?}", String::from_utf8_lossy(bytes));
    }
}

/// For each puzzle, what each submission claims.
fn claims(way: Way, answers: &[u8]) -> Result<Vec<String>> {
    let engine = way.engine();
    let intake = Intake {
        engine: &engine,
        options: AnswerOptions {
            claim: None,
            id: None,
            require: Require::default(),
            samples: false,
            student: None,
            has_students: false,
        },
        roster: None,
        expects_students: false,
        must_score: false,
        passed_over: &[],
        notify: &|_| {},
    };
    let files = AnswerFiles {
        name: "answers".to_owned(),
        inputs: vec![Input::text("answers", answers)],
        files: Files::One,
        is_in_folder: false,
        fault: None,
    };
    let mut puzzles = way.reader(PUZZLES.as_bytes());
    let received = intake.receive(vec![files], &mut puzzles)?;
    let Claims::InFiles(submissions) = received.claims else {
        return Ok(Vec::new());
    };
    let mut claims = Vec::new();
    engine.map(
        puzzles,
        |puzzle, _| {
            let each = submissions.iter().map(|answers| answers.claims_for(puzzle));
            Ok(format!("{:?}", Vec::from_iter(each)))
        },
        |found| found.map(|found| claims.push(found)),
    )?;
    Ok(claims)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_answers_of_a_plain_file_reach_their_puzzles() {
        let answers = b"id,answer\na,44\n1,22\n";
        let found = claims(Way::usual(), answers).unwrap();
        assert!(
            found[0].contains("22") && found[2].contains("44"),
            "{found:?}"
        );
        answers_agree(answers);
    }
}
