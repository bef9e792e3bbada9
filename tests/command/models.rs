//! `grade` on a model's output, and the requests that ask for it.

use dungeondp::{Claim, Engine, Grid};
use serde_json::json;

use super::*;

fn jsonl(records: impl IntoIterator<Item = Value>) -> String {
    records
        .into_iter()
        .map(|record| format!("{record}\n"))
        .collect()
}

#[test]
fn each_example_in_the_table_of_rules_is_read_as_it_says() {
    let page = fs::read_to_string(repository().join("docs/models.md")).unwrap();
    let (_, from_rules) = page.split_once("| | Rule |").unwrap();
    let (table, _) = from_rules.split_once("\n\n").unwrap();
    let grid = Grid::from_rows([[-6]]).unwrap();
    let mut examples = 0;
    for row in table.lines() {
        let cells: Vec<_> = row.split('|').map(str::trim).collect();
        let [_, _, _, reply, expected, _] = cells[..] else {
            continue;
        };
        let Some(reply) = reply.strip_prefix('`') else {
            continue;
        };
        let claim = Claim::from_text(reply.trim_end_matches('`'));
        let grade = Engine::new().grade(&grid, &claim).unwrap();
        match (expected.parse(), expected.parse()) {
            (Ok(number), _) => assert_eq!(grade.claimed, Some(number), "{row}"),
            (_, Ok(route)) => assert_eq!(claim, Claim::default().with_route(route)),
            _ => assert!(grade.reason.unwrap().starts_with(expected), "{row}"),
        }
        examples += 1;
    }
    assert!(examples > 15, "only {examples} examples");
}

#[test]
fn a_reply_wins_over_a_label_under_any_name_that_says_so() {
    let folder = Folder::new();
    let chat = json!([{"role": "user", "content": "7"}, {"role": "assistant", "content": "3"}]);
    for (name, reply) in [
        ("pred", json!(3)),
        ("responses", json!(["3"])),
        ("llmAnswer", json!("3")),
        ("messages", chat),
        ("outputs", json!([{"text": "3"}])),
    ] {
        folder.write(
            "run.jsonl",
            jsonl([json!({"grid": [[-6]], "answer": "7", name: reply})]),
        );
        let run = folder.run("grade run.jsonl", 1);
        assert_eq!(run.only_record()["claimed"], 3, "{name}");
        run.says(&format!("replies from `{name}`"));
    }
}

#[test]
fn labels_are_called_labels_and_other_answers_are_named() {
    let folder = Folder::new();
    let question = json!([{"role": "user", "content": "3"}]);
    let clean = json!({"grid": [[-6]], "answer": 7, "level": 3, "messages": question});
    folder.write("set.jsonl", jsonl([clean]));
    let run = folder.run("grade set.jsonl", 0);
    run.says("labels from `answer`");
    assert!(!run.err.contains("warning"), "{}", run.err);

    let unknown = json!({"grid": [[-6]], "answer": 7, "run_b": 3, "deep": {"out": ["#### 4"]}});
    folder.write("run.jsonl", jsonl([unknown]));
    folder
        .run("grade run.jsonl -q", 0)
        .says("`run_b`, `deep.out.0`; --claim");
    assert_eq!(
        folder
            .run("grade run.jsonl --claim deep.out.0", 1)
            .column("claimed"),
        [4]
    );
    for flag in ["--claim", "--by", "--id"] {
        let run = folder.run(&format!("grade run.jsonl {flag} runb"), 2);
        run.says("`run_b`");
        assert_eq!(run.out, "");
    }
}

#[test]
fn require_says_what_counts() {
    let folder = Folder::new();
    let replies = [
        "3",
        "R",
        "Route: R. Answer: 3",
        "Route: R. Answer: 4",
        "Route: D. Answer: 3",
    ];
    folder.write(
        "run.jsonl",
        jsonl(replies.map(|reply| json!({"grid": [[-1, -1]], "response": reply}))),
    );
    for (require, expected) in [
        (
            "number",
            ["correct", "missing", "correct", "wrong", "correct"],
        ),
        (
            "route",
            ["missing", "correct", "correct", "correct", "wrong"],
        ),
        ("both", ["missing", "missing", "correct", "wrong", "wrong"]),
    ] {
        let run = folder.run(&format!("grade run.jsonl --require {require}"), 1);
        assert_eq!(run.column("verdict"), expected, "{require}");
    }
    folder
        .run("grade run.jsonl", 1)
        .says("4 of 5 correct (1 by route alone)");
}

#[test]
fn repeats_are_samples_in_either_kind_of_file() {
    let folder = Folder::new();
    let puzzle = |id: u64| json!({"id": id, "grid": [[-6]], "level": id % 2});
    let reply = |(id, number): (u64, u64)| {
        let mut record = puzzle(id);
        record["response"] = number.into();
        record
    };
    folder.write("set.jsonl", jsonl([1, 2].map(puzzle)));
    folder.write(
        "run.jsonl",
        jsonl([(1, 7), (2, 7), (1, 6), (2, 7), (1, 6), (1, 5)].map(reply)),
    );
    for inputs in ["run.jsonl", "set.jsonl --answers run.jsonl"] {
        let options = "--samples --pass-at 2 --by level --scores s.jsonl";
        let mut samples = folder
            .run(&format!("grade {inputs} {options}"), 1)
            .column("sample");
        samples.sort_by_key(Value::as_u64);
        assert_eq!(samples, [1, 1, 2, 2, 3, 4]);
        let scores = folder.read("s.jsonl");
        let row = |line| {
            let row: Value = serde_json::from_str(line).unwrap();
            json!([row["group"], row["score"], row["pass@2"], row["majority"]])
        };
        let expected = json!([
            [null, 0.625, 0.75, 0.5],
            ["0", 1.0, 1.0, 1.0],
            ["1", 0.25, 0.5, 0.0]
        ]);
        assert_eq!(Value::from_iter(scores.lines().map(row)), expected);
    }
}

#[test]
fn lm_evals_documents_are_graded_once_whatever_its_filters() {
    let folder = Folder::new();
    let line = |(filter, doc_id, cell, reply)| json!({"doc_id": doc_id, "doc": {"grid": [[cell]]}, "target": "7", "resps": [[reply]], "filter": filter});
    let lines = [
        ("a", 1, -8, "9"),
        ("a", 0, -6, "3"),
        ("b", 1, -8, "9"),
        ("b", 0, -6, "3"),
    ];
    folder.write("samples.jsonl", jsonl(lines.map(line)));
    folder.write("set.jsonl", "[[-6]]\n[[-8]]\n");
    folder
        .run("grade samples.jsonl", 1)
        .says("Graded 2 dungeons (2 cells)");
    let run = folder.run("grade set.jsonl --answers samples.jsonl -q", 1);
    assert_eq!(run.column("verdict"), ["wrong", "correct"]);
    assert_eq!(run.err, "");
}

#[test]
fn requests_have_ids_that_the_providers_take_and_that_still_join() {
    let folder = Folder::new();
    let long = "x".repeat(70);
    let ids = [
        json!("a/b"),
        json!("a.b"),
        json!("a_b"),
        json!(long),
        json!("é"),
        json!(4),
    ];
    folder.write(
        "one.jsonl",
        jsonl(ids.map(|id| json!({"id": id, "grid": [[-6]]}))),
    );
    folder.write(
        "two.jsonl",
        jsonl([json!({"id": 4, "grid": [[-6]], "question": "Own: [[-6]]"})]),
    );
    for (inputs, count) in [("one.jsonl", 6), ("one.jsonl two.jsonl", 7)] {
        let run = folder.run(
            &format!("convert {inputs} --to anthropic-batch --model m"),
            0,
        );
        let batch: Value = serde_json::from_str(&run.out).unwrap();
        assert_eq!(run.out.contains("Own:"), count == 7);
        let result = |request: &Value| {
            let id = request["custom_id"].as_str().unwrap();
            assert!(id.len() <= 64, "{id}");
            assert!(
                id.bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
            );
            assert_eq!(request["params"]["max_tokens"], 8192);
            let message = json!({"content": [{"type": "text", "text": "7"}]});
            json!({"custom_id": id, "result": {"type": "succeeded", "message": message}})
        };
        folder.write(
            "out.jsonl",
            jsonl(
                batch["requests"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .rev()
                    .map(result),
            ),
        );
        let run = folder.run(&format!("grade {inputs} --answers out.jsonl -q"), 0);
        assert_eq!(run.records().len(), count);
        assert_eq!(run.err, "");
    }
}

#[test]
fn a_batch_that_its_provider_would_refuse_is_not_written() {
    let folder = Folder::new();
    let generate = "generate --size 1 --seed 1 --to openai-batch -o b.jsonl";
    folder.run(generate, 2).says("--model");
    folder
        .run(&format!("{generate} --model m --count 50001"), 2)
        .says("50,000");
    folder.write("twice.jsonl", "{\"id\":1,\"grid\":[[1]]}\n".repeat(2));
    folder
        .run(
            "convert twice.jsonl --to openai-batch --model m -o b.jsonl",
            2,
        )
        .says("unique");
    assert!(!folder.path("b.jsonl").exists());
}

#[test]
fn a_report_does_not_grow_with_the_results() {
    let folder = Folder::new();
    folder.run(
        "generate --count 20000 --size 1-9x1-9 --seed 1 -o set.jsonl",
        0,
    );
    folder.run(
        "grade set.jsonl --claim rows --by id --report r.html -o out.jsonl",
        1,
    );
    let page = folder.read("r.html");
    assert!(page.contains("By id") && page.contains("By tier") && page.contains("the first room"));
    assert!(page.len() < 500_000, "{} bytes", page.len());
}
