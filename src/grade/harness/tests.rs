use serde_json::json;

use super::*;
use crate::grade::claim::{Doubt, Require, Said};

const SEVEN: Said = Said::Number(7);
const CUT_OFF: Said = Said::Unreadable(Doubt::CutOff);
const ONLY_THINKING: Said = Said::Unreadable(Doubt::OnlyThinking);
const REFUSED: Said = Said::Unreadable(Doubt::Refused);

fn said(replies: &[Reply<'_>]) -> Vec<Said> {
    let claims = replies.iter().map(|reply| reply.claim(Require::Either));
    claims.map(|claim| claim.said).collect()
}

/// The name of the harness that wrote the record, and what its replies say.
fn read(record: &Json) -> Option<(&'static str, Vec<Said>)> {
    let members = record.as_object().unwrap();
    let texts: Vec<_> = members.values().map(Json::to_string).collect();
    let fields = |name: &str| {
        let index = members.keys().position(|key| key == name)?;
        Some(Value::Json(texts[index].as_bytes()))
    };
    let harness = Harness::of(&fields)?;
    Some((harness.name, said(&harness.replies(&fields))))
}

#[test]
fn lm_eval_gives_its_raw_replies() {
    let record =
        json!({"doc_id": 0, "target": "7", "resps": [["7", "8"]], "filtered_resps": ["9"]});
    let expected = ("lm-eval samples", vec![SEVEN, Said::Number(8)]);
    assert_eq!(read(&record), Some(expected));
}

#[test]
fn openai_gives_choices_responses_and_failures() {
    let choice =
        |message, finish| json!({"choices": [{"message": message, "finish_reason": finish}]});
    let text = |text| json!([{"type": "output_text", "text": text}]);
    let output = json!([
        {"type": "reasoning", "summary": [{"type": "summary_text", "text": "6"}]},
        {"type": "message", "role": "assistant", "phase": "commentary", "content": text("\\boxed{6}")},
        {"type": "message", "role": "assistant", "content": text("7")},
    ]);
    for (body, expected) in [
        (
            choice(json!({"content": "7", "reasoning": "6"}), "stop"),
            SEVEN,
        ),
        (choice(json!({"content": "7"}), "length"), CUT_OFF),
        (
            choice(json!({"content": null, "reasoning_content": "7"}), "length"),
            CUT_OFF,
        ),
        (
            choice(json!({"content": "", "reasoning": "7"}), "stop"),
            ONLY_THINKING,
        ),
        (
            choice(json!({"content": null, "refusal": "Rule 7"}), "stop"),
            REFUSED,
        ),
        (
            json!({"choices": [{"text": "7", "finish_reason": "stop"}]}),
            SEVEN,
        ),
        (
            json!({"status": "completed", "error": null, "output": output, "text": {}}),
            SEVEN,
        ),
        (json!({"status": "incomplete", "output": output}), CUT_OFF),
    ] {
        let record = json!({"custom_id": "a", "response": {"status_code": 200, "body": body}});
        assert_eq!(read(&record).unwrap().1, [expected], "{record}");
    }
    for record in [
        json!({"custom_id": "a", "response": {"status_code": 429, "body": {"message": "7"}}}),
        json!({"custom_id": "a", "response": null, "error": {"message": "7"}}),
        json!({"custom_id": "a", "error": {"message": "7"}}),
    ] {
        assert_eq!(read(&record).unwrap().1, [Said::Failed], "{record}");
    }
}

#[test]
fn anthropic_gives_text_blocks_and_failures() {
    let thinking = json!({"type": "thinking", "thinking": "\\boxed{6}"});
    let text = json!({"type": "text", "text": "7"});
    let message = |content, stop| json!({"type": "succeeded", "message": {"content": content, "stop_reason": stop}});
    for (result, expected) in [
        (message(json!([thinking, text]), "end_turn"), SEVEN),
        (message(json!([thinking]), "end_turn"), ONLY_THINKING),
        (message(json!([thinking, text]), "max_tokens"), CUT_OFF),
        (message(json!([text]), "refusal"), REFUSED),
        (
            json!({"type": "errored", "error": {"error": {"message": "7"}}}),
            Said::Failed,
        ),
        (json!({"type": "expired"}), Said::Failed),
    ] {
        let record = json!({"custom_id": "a", "result": result});
        assert_eq!(
            read(&record),
            Some(("Anthropic batch results", vec![expected]))
        );
    }
}

#[test]
fn inspect_gives_its_output_and_never_its_target() {
    let choices = json!([{"message": {"content": "7"}, "stop_reason": "model_length"}]);
    for (output, expected) in [
        (json!({"completion": "7"}), SEVEN),
        (json!({"completion": "7", "choices": choices}), CUT_OFF),
        (json!({"completion": "", "choices": []}), Said::Failed),
    ] {
        let record = json!({"epoch": 1, "target": "7", "output": output});
        assert_eq!(read(&record), Some(("Inspect log", vec![expected])));
    }
}

#[test]
fn the_same_names_around_plain_text_are_no_harness() {
    assert_eq!(
        read(&json!({"custom_id": "a", "response": "7", "error": null})),
        None
    );
    assert_eq!(read(&json!({"epoch": 3, "target": 7, "output": 7})), None);
}

#[test]
fn a_value_gives_its_replies_in_any_common_shape() {
    let cases: &[(&str, &[Said])] = &[
        (
            r#"["7", null, 8]"#,
            &[SEVEN, Said::Nothing, Said::Number(8)],
        ),
        ("[]", &[Said::Nothing]),
        (
            r#"[{"role":"user","content":"6"},{"role":"assistant","content":"7"}]"#,
            &[SEVEN],
        ),
        (
            r#"[{"role":"assistant","content":"7"},{"role":"user","content":"7"}]"#,
            &[Said::Nothing],
        ),
        (
            r#"[[{"from":"gpt","value":"7"}],[{"from":"gpt","value":"7"}]]"#,
            &[SEVEN, SEVEN],
        ),
        (
            r#"[{"type":"ai","content":"7"},{"type":"human","content":"7"}]"#,
            &[Said::Nothing],
        ),
        (
            r#"[{"text":"7","finish_reason":"length"},{"text":"7"}]"#,
            &[CUT_OFF, SEVEN],
        ),
        (
            r#"{"content":{"role":"model","parts":[{"text":"6","thought":true},{"text":"7"}]}}"#,
            &[SEVEN],
        ),
        (r#"{"reasoning":"6","answer":7}"#, &[SEVEN]),
        (
            r#"{"text":"\ud83d 7","loss":NaN,"best":-Infinity}"#,
            &[SEVEN],
        ),
        (r#"{"tokens":7}"#, &[Said::Unreadable(Doubt::UnknownShape)]),
    ];
    for (json, expected) in cases {
        let replies = replies_in(Value::Json(json.as_bytes()));
        assert_eq!(said(&replies), *expected, "{json}");
    }
    let cell = br#"[{"role":"user","content":"\\boxed{6}"},{"role":"assistant","content":"7"}]"#;
    assert_eq!(said(&replies_in(Value::Text(cell))), [SEVEN]);
}

#[test]
fn a_cell_gives_the_list_or_chat_that_python_printed() {
    const NO_NUMBER: Said = Said::Unreadable(Doubt::NoNumber);
    let cases: &[(&str, &[Said])] = &[
        (
            r"['I give up', None, '\\boxed{7}']",
            &[NO_NUMBER, Said::Nothing, SEVEN],
        ),
        (
            r#"["I can't", 'It\'s "7"\xa0\U000e0001']"#,
            &[NO_NUMBER, SEVEN],
        ),
        (r#"["I give up", "\\boxed{7}"]"#, &[NO_NUMBER, SEVEN]),
        (
            r"[{'role': 'assistant', 'content': 'I give up', 'reasoning_content': '\\boxed{7}'}]",
            &[NO_NUMBER],
        ),
        (
            r"['I give up' '\\boxed{7}']",
            &[Said::Unreadable(Doubt::UnknownShape)],
        ),
        ("{'steps': 3, 'answer': 7}", &[SEVEN]),
        ("[7]", &[SEVEN]),
    ];
    for (cell, expected) in cases {
        let replies = replies_in(Value::Text(cell.as_bytes()));
        assert_eq!(said(&replies), *expected, "{cell}");
    }
    assert_eq!(replies_in(Value::Text(b"['R', 'D']")).len(), 1);
}
