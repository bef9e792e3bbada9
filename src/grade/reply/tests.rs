use proptest::prelude::*;
use proptest::sample::select;

use super::*;

fn said(reply: &str) -> Said {
    Claim::from_text(reply).said
}

/// Replies that end plainly on `N`.
const PLAIN: &[&str] = &[
    "N",
    " N\n",
    "N.0",
    "N.",
    "**N**",
    "NHP",
    "He needs N HP.",
    "He needs at least N health.",
    "Case #2: N",
    "N<|im_end|>",
    "6? No. <answer>N</answer>",
    "<answer>0</answer> or rather <ANSWER> N </ANSWER>",
    "<answer>\nN\n</answer>",
    "<answer>Row 1 loses 6, so the answer is N.</answer>",
    "<answer>\\boxed{N}</answer>",
    "<answer>N</answer>\nIf the answer is 0, he dies in the first room.",
    "<answer>N</answer>\nHe passes row 1 or 2.",
    "I put the number between <answer> and </answer>. He loses 6.\n<answer>N</answer>",
    "<answer>N</answer> It stands between <answer> and </answer>, in the <answer> tag.",
    "From 3 rows, $\\boxed{N}$.",
    "From 3 rows, $\\boxed N$",
    "\\boxed{\\text{N}}; I hope the answer is clear",
    "\\[ \\boxed{dp[0][0] = N} \\]",
    "\\boxed{N \\text{ HP}}",
    "\\boxed{N}\n\nCheck: the answer is 1 more than the loss.",
    "\\boxed{N}\n\n**Final Answer**\n\\boxed{N}",
    "The last room needs \\boxed{0}, so the first needs \\boxed{N}.",
    "First try: \\boxed{0}. After going over the rows again I get \\boxed{N}.",
    "The answer is 0. No: \\boxed{N}",
    "\\boxed{0}, but the final answer is N, as 0 dies",
    "Row 1 loses 6. The final answer is $\\boxed{N}$. I hope it is correct.",
    "\\boxed{0} is the loss.\n\nFinal answer: the minimum initial health is N.",
    "#### 1. The last row\nIt loses 6.\n#### N",
    "#### 1. The last row\nIt loses 6.\n#### Answer\nN",
    "```json\n{\"reasoning\": \"the answer is 0\", \"answer\": N}\n```",
    "{\"answer\": \"N\", \"steps\": 3, \"note\": \"the answer is 0 without the last room\"}",
    "{\n  \"min_health\": N,\n  \"rows\": 3\n}",
    "3 rows. **Answer:** **N**",
    "3 rows. Answer：N",
    "Answer: N\n- 3 rows",
    "3 rows.\n\n### Answer\n\n\\[\nN\n\\]",
    "With 0 he dies, so the answer is N.",
    "With 0 he dies, so the answer is: <b>N</b>",
    "The answer is N (6 + 1).",
    "The answer is N, since health must be 1 or more.",
    "The answer is max(1, 1 - (-6)) = N",
    "The answer is N. If the answer is 0, he dies.",
    "The answer is N. Along the way the minimum health is 1.",
    "The answer is 0. Wait, I missed a room. The answer is N.",
    "Row 1 loses 6.\nThe minimum initial health is **N**.",
    "Row 1 loses 6. The least health is N",
    "Row 1 loses 6. Minimum HP: N",
    "Row 1 loses 6. min_health = N",
    "Row 1 loses 6. The least starting health with which he can get through is \\(N\\).",
    "Row 1 loses 6. The minimum initial health to reach the bottom-right room is:\n\n$$N$$",
    "Row 1 loses 6. The knight needs a minimum initial health of N to survive.",
    "The minimum initial health is N. With a starting health of 0 he dies.",
    "Row 1 loses 6. Therefore, the knight needs at least **N** health points to survive.",
    "Row 1 loses 6. So he must start with N HP.",
    "Row 1 loses 6.\nOutput: N",
    "Row 1 loses 6. So the knight needs **N** initial health.",
    "Row 1 loses 6. The initial health must be at least N.",
    "Row 1 loses 6. So N is the answer.",
    "\\boxed{N}, 3 rows on",
    "The answer is N. Let me know if you need more help",
    "Answer: N\nExplanation: greedy goes down but the best path goes right",
    "\\boxed{N}\n\nNote that health may be 1 at the end.",
    "The lowest health is -6, answer: N",
    "Path 2: minimum health = N\nPath 1: minimum health = 8\n\nThe answer is N.",
    "\\boxed{N}\n```python\nreturn {'answer': dp[0][0]}\n```",
    "\\boxed{N}\n```python\nreturn {'answer': best}\n```",
    "\\boxed{N}\nGreedy gives 0, which is wrong.",
    "\\boxed{N}\nWait, 0 would not do. Yes.",
    "He loses 6, \\boxed{N}",
    "Row 1: [7, 5, 2]\n\n**N**",
    "The minimum initial health is N.\n\nLet's verify:\n- Start N\n- End: 1 ✓",
    "Row 1 loses 6, and row 2 loses 3.\n\nN",
    "Row 1 loses 6.\n\nN.",
    "Row 1 loses 6。\n\nN",
    "He wins.N",
    "Row 1 loses 6. The answer is \\textbf{N}.",
    "Row 1 loses 6. The answer is n + 1 = N",
    "Row 1 loses 6. The answer is (2 n + 1) = N",
    "Row 1 loses 6. The answer is N = N",
    "Row 1 loses 6. The answer is N = more than the loss.",
    "Row 1 loses 6. The answer is N I think.",
    "Row 1 loses 6. The least health is N for this grid.",
    "He wins (the answer is N) 3 rows on.",
    "Answer:\n1. He loses 6.\n2. So he needs N HP.",
    "3 rows.\nAnswer:\nN because of the first room.",
    "The least health is N. So he needs N HP.",
    "{“answer”: N, “rows”: 3}",
    "{\"answer\": [\"N\"]}",
    "{\"answer\": \\boxed{N}}",
    "{\"answer\": \"\\boxed{N}\"}",
];

/// Each has a word or a number that could be taken for a doubt about its 7, and is none.
const UNSHAKEN: &[&str] = &[
    "The answer is 7. That fits the last room.",
    "The answer is 7, so he survives.",
    "The answer is 7. He could go right first.",
    "The answer is 7. He has 1 if he goes right.",
    "The answer is 7 if he goes right, 3 rooms from the door.",
    "The answer is 7. Route 2 works best.",
    "The answer is 7. Without the potion he needs 9 HP.",
    "The answer is 7. The other answer is wrong because x = 8.",
    "The answer is 7. A careless answer is (8 for greedy) easy to get.",
    "The least health is 7. The minimum healthy margin is 1.",
    "The least health is 7. The minimum health was checked. The loss is 6.",
    "The least health is 7. The lowest health is 1 in the last room.",
    "\\boxed{7}\n\nMy final answer ignores that a careless knight needs 9 HP.",
    "\\boxed{6}. He gains on entry. \\boxed{7}",
    "Row 1 loses 6, \\boxed{7}",
    "1 \\boxed{7}",
];

/// Each ends near a number that is not given as the answer.
const UNSTATED: &[&str] = &[
    "Row 1 loses 6. 7",
    "Row 1 loses\n\n6",
    "Row 1: [7, 5, 2]\n8",
    "Row 2 needs 6 HP.",
    "He loses 6. I doubt 7 is the answer.",
    "He loses 6. So 1 is the least left at the end.",
    "He loses 6. Suppose he needs 7 HP.",
    "He loses 6. He needs 1 HP more.",
    "He loses 6. He needs 1 HP to stay alive.",
    "He loses 6. He needs 3 moves.",
    "He loses 6. He needs 7 HP. That is for the last row.",
    "If 1.5 is rounded the answer is 7",
];

/// Replies that offer `A` and `B`.
const HEDGED: &[&str] = &[
    "A or B",
    "A, B",
    "A\nB",
    "A-B",
    "between A and B",
    "Candidates:\n- A\n- B",
    "The answer is A or B",
    "The answer is A or perhaps B.",
    "The answer is A HP (or maybe B).",
    "The answer is A, B",
    "The answer is A/B",
    "The answer is A to B.",
    "The answer is either A or B.",
    "The answer is A, but it could also be B.",
    "The answer is A. Or B.",
    "The answer is A going right first (or B).",
    "The answer is A = B",
    "The least health is A that way. The lower route is better. So he needs B HP.",
    "The answer is A; B is also possible.",
    "Answer: A\nOr, if zero is alive, B.",
    "My first guess is \\boxed{A}. My second guess for it is \\boxed{B}.",
    "The answer is A. Alternatively, B.",
    "The answer is A. No wait, it's B.",
    "The answer is A. The answer is B.",
    "Answer: A\nAnswer: B",
    "Answer:\nA\nB",
    "One possible answer is A. Another possible answer is B.",
    "The least health is A or B.",
    "Final answer: A or B",
    "He needs A HP. Or he needs B HP.",
    "\\boxed{A} or \\boxed{B}",
    "$\\boxed{A}$, $\\boxed{B}$",
    "\\boxed{A}\n\\boxed{B}\n\\boxed{B}",
    "\\boxed{A \\text{ or } B}",
    "\\boxed{A, B}",
    "\\boxed{x = A, x = B}",
    "\\boxed{A} or B",
    "A or \\boxed{B}",
    "\\boxed{A}, though the answer might be B.",
    "If he goes right first it is \\boxed{A}. If he goes down first it is \\boxed{B}.",
    "It may well be \\boxed{A}. Then again it could be \\boxed{B}.",
    "Option 1: \\boxed{A}\nOption 2: \\boxed{B}",
    "<answer>A</answer><answer>B</answer>",
    "<answer>A</answer> or <answer>B</answer>",
    "<answer>A</answer> or \\boxed{B}",
    "<answer>A B</answer>",
    "<answer>A or \\boxed{B}</answer>",
    "Possible answers: A, \\boxed{B}",
    "A, A, \\boxed{B}",
    "The answer is A (other candidates: B, 0)",
    "\\boxed{A}, B also works",
    "\\boxed{A}. The least health may be B.",
    "The answer is A if we go right, B if we go down.",
    "The least health is A. Another answer is B.",
    "Final answer: A\nNo wait, it is B.",
    "<answer>A</answer>\n\nOops, I made a mistake. The answer is B.",
    "#### A or B",
    "#### A\n#### B",
    "{\"answer\": [A, B]}",
    "{\"answer\": \"A or B\"}",
    "{\"answer\": A, \"answer\": B}",
];

#[test]
fn a_plain_ending_is_read() {
    for form in PLAIN {
        let reply = with_number(form, "7");
        assert_eq!(said(&reply), Said::Number(7), "{reply}");
    }
}

#[test]
fn other_numbers_and_harmless_words_leave_an_answer_standing() {
    for reply in UNSHAKEN {
        assert_eq!(said(reply), Said::Number(7), "{reply}");
    }
}

#[test]
fn a_number_in_passing_is_no_answer() {
    let unreadable = Said::Unreadable(Doubt::SeveralNumbers);
    for reply in UNSTATED {
        assert_eq!(said(reply), unreadable, "{reply}");
    }
}

#[test]
fn an_alternative_counts_however_far_it_stands() {
    let working = "He goes on along the wall. ".repeat(20);
    for later in ["Another answer is 7.", "Maybe the answer is 7."] {
        let reply = format!("The answer is 6. {working}{later}");
        assert_eq!(said(&reply), Said::Unreadable(Doubt::TwoCandidates));
    }
}

/// Replaces each `N` that starts no word and stands in none, such as `No` or `ANSWER`.
fn with_number(form: &str, number: &str) -> String {
    let kept = form.replace("No", "\0").replace("ANSWER", "\u{1}");
    let filled = kept.replace('N', number);
    filled.replace('\0', "No").replace('\u{1}', "ANSWER")
}

fn with_candidates(form: &str, one: i64, other: i64) -> String {
    let kept = form.replace("An", "\0").replace("Al", "\u{1}");
    let filled = kept
        .replace('A', &one.to_string())
        .replace('B', &other.to_string());
    filled.replace('\0', "An").replace('\u{1}', "Al")
}

#[test]
fn reasoning_may_follow_the_answer() {
    let reply = "<answer>7</answer>\n<reasoning>He loses 6 on the way.</reasoning>";
    assert_eq!(said(reply), Said::Number(7));
}

#[test]
fn a_hedge_is_unreadable() {
    for form in HEDGED {
        let reply = with_candidates(form, 7, 8);
        assert!(matches!(said(&reply), Said::Unreadable(_)), "{reply}");
    }
}

#[test]
fn numbers_are_read_in_every_spelling() {
    for (reply, expected) in [
        ("−7", Said::Number(-7)),
        ("７", Said::Number(7)),
        ("1,200", Said::Number(1200)),
        ("\\boxed{1{,}200}", Said::Number(1200)),
        ("\\boxed{2\\,241}", Said::Number(2241)),
        ("The answer is 1,234,567.", Said::Number(1_234_567)),
        ("7.5", Said::OtherNumber),
        (".7", Said::OtherNumber),
        ("99999999999999999999", Said::OtherNumber),
        ("  ", Said::Nothing),
    ] {
        assert_eq!(said(reply), expected, "{reply}");
    }
}

#[test]
fn each_doubt_is_named() {
    for (reply, doubt) in [
        ("no idea", Doubt::NoNumber),
        ("7 <answer>dunno</answer>", Doubt::NoNumber),
        (
            "<think><answer>7</answer></think>I give up.",
            Doubt::NoNumber,
        ),
        ("<think>The answer is 7.</think>\n", Doubt::OnlyThinking),
        ("<think>so the answer is 7", Doubt::CutOff),
        ("[THINK]\\boxed{7}", Doubt::CutOff),
        ("analysisWe get \\boxed{7}.", Doubt::CutOff),
        ("so the answer is 7, but let me check row", Doubt::CutOff),
        ("The answer is 7 because the", Doubt::CutOff),
        ("The answer is 7. Hmm, the top row", Doubt::CutOff),
        ("The answer is 7 HP, but the top row", Doubt::CutOff),
        ("The answer is 7. Let me check the top row", Doubt::CutOff),
        ("<answer>7 as he", Doubt::CutOff),
        ("{\"answer\": \"7", Doubt::CutOff),
        ("Let me look at row 7 and", Doubt::NoNumber),
        ("Error 7: rate limited", Doubt::NoNumber),
        ("<answer>7</answer><think>6</think>", Doubt::OnlyThinking),
        (
            "<think><answer>7</answer><reasoning>6</reasoning>",
            Doubt::OnlyThinking,
        ),
        ("<answer>7", Doubt::CutOff),
        ("<answer>7</answer> No: <answer>8", Doubt::CutOff),
        ("\\boxed{7", Doubt::CutOff),
        ("{\"answer\": 7", Doubt::CutOff),
        ("6 or 7", Doubt::TwoCandidates),
        ("The answer is 7 or eight", Doubt::TwoCandidates),
        ("The answer is 7 or so", Doubt::TwoCandidates),
        ("The answer is 7. No, that is wrong.", Doubt::TwoCandidates),
        ("Row 1 loses 6 and row 2 loses 7", Doubt::SeveralNumbers),
        ("The answer is 3 + 4", Doubt::NotPlain),
        ("The answer is 2 241", Doubt::NotPlain),
        ("The answer is not 7", Doubt::NotPlain),
        ("The answer is not \\boxed{7}", Doubt::NotPlain),
        ("The answer is at least 7", Doubt::NotPlain),
        ("I don't think the answer is 7.", Doubt::NotPlain),
        ("I don’t think the answer is 7.", Doubt::NotPlain),
        ("The answer is 7½", Doubt::NotPlain),
        ("7 is not enough", Doubt::NotPlain),
        ("Is it 7?", Doubt::NotPlain),
        ("about 7", Doubt::NotPlain),
        ("minus 7", Doubt::NotPlain),
        ("7 thousand", Doubt::NotPlain),
    ] {
        assert_eq!(said(reply), Said::Unreadable(doubt), "{reply}");
    }
}

#[test]
fn a_reply_that_was_cut_off_needs_a_closed_mark() {
    let cut = |reply| read(reply, Finish::CutOff, Require::Either).said;
    for reply in [
        "<answer>7</answer> Let me",
        "\\boxed{7} as",
        "#### 7\nSo",
        "{\"answer\": [7], \"why\": \"he",
    ] {
        assert_eq!(cut(reply), Said::Number(7), "{reply}");
    }
    for reply in [
        "",
        "7",
        "RRDD",
        "#### 7",
        "The final answer is 7",
        "$\\boxed 7",
        "<think>7</think>",
        "{\"answer\": 7 more",
    ] {
        assert_eq!(cut(reply), Said::Unreadable(Doubt::CutOff), "{reply}");
    }
}

#[test]
fn a_route_is_found_alone_or_where_it_is_required() {
    let route: crate::Route = "RRD".parse().unwrap();
    for reply in [
        "right, right, down",
        "<think>3 moves</think>→→↓",
        "<answer>RRD</answer>",
        "He goes along the top. <answer>RRD</answer>",
        "Route:\nRRD",
        "Route: RRD keeps him alive",
        "The route is **R → R → D**. This route is right.",
    ] {
        let expected = Claim::default().with_route(route.clone());
        assert_eq!(Claim::from_text(reply), expected, "{reply}");
    }
    for reply in [
        "Route: RRD\nAnswer: 7",
        "<answer>7, RRD</answer>",
        "<answer>RRD, 7 HP</answer>",
        "7, RRD",
        "{'route': 'RRD', 'answer': 7}",
        "<route>right, right, down</route><answer>7</answer>",
        "{\"answer\": 7, \"path\": [\"R\", \"R\", \"D\"]}",
    ] {
        let expected = Claim::from_number(7).with_route(route.clone());
        assert_eq!(read(reply, Finish::Complete, Require::Both), expected);
        assert_eq!(Claim::from_text(reply), Claim::from_number(7), "{reply}");
    }
    for reply in [
        "Route: RRD or DRR",
        "<answer>RRD or DRR</answer>",
        "<answer>RRD is wrong</answer>",
        "<answer>RRD. DRR</answer>",
        "He must not go down",
    ] {
        assert_eq!(Claim::from_text(reply).route, None, "{reply}");
    }
}

/// In quadratic time any of these would take hours.
#[test]
fn long_replies_are_read_to_the_end() {
    let units = [
        "\\boxed{",
        "\\boxed{1}",
        "<answer>",
        "<think>",
        "answer is ",
        "answer: (",
        "min health ",
        "final answer: ",
        "\"answer\": \"",
        "####",
        "1,000",
        "or ",
        "route: r ",
        "<",
        "−",
    ];
    for unit in units {
        let long = unit.repeat(500_000 / unit.len());
        let reply = format!("{long}</think>\\boxed{{7}}");
        assert_eq!(said(&reply), Said::Number(7), "{unit}");
        assert_ne!(said(&long), Said::Number(7), "{unit}");
    }
}

/// Text made of the pieces that the rules look for.
fn noise() -> impl Strategy<Value = String> {
    let mut pieces = vec![
        "<answer>",
        "</answer>",
        "\\boxed{",
        "}",
        "####",
        "\"answer\":",
        "\"",
        "final answer",
        "the answer is",
        "least health is",
        "or",
        "maybe",
        "route:",
        "RD",
        "6",
        "-8",
        "1,200",
        ".",
        ",",
        "=",
        "(",
        "\n",
        " ",
        "é",
        "−",
        "\\",
        "<",
    ];
    pieces.extend(thinking::TAGS.as_flattened());
    proptest::collection::vec(select(pieces), 0..24).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(crate::testing::seeded(512))]

    #[test]
    fn thinking_never_changes_the_verdict(
        thought in noise(),
        reply in noise(),
        [opening, closing] in select(thinking::TAGS),
    ) {
        let plain = Claim::from_text(&format!("{opening}{closing}{reply}"));
        prop_assert_eq!(&Claim::from_text(&format!("{opening}{thought}{closing}{reply}")), &plain);
        prop_assert_eq!(&Claim::from_text(&format!("{thought}{closing}{reply}")), &plain);
    }

    #[test]
    fn open_thinking_earns_nothing(form in select(PLAIN), [opening, _] in select(thinking::TAGS)) {
        let reply = format!("{opening} {}", with_number(form, "7"));
        prop_assert_eq!(said(&reply), Said::Unreadable(Doubt::CutOff));
    }

    #[test]
    fn any_number_survives_any_plain_form(form in select(PLAIN), number in 1..i64::MAX) {
        prop_assert_eq!(said(&with_number(form, &number.to_string())), Said::Number(number));
    }

    #[test]
    fn neither_of_two_candidates_earns(form in select(HEDGED), one in 1..99i64, step in 1..9999i64) {
        for reply in [with_candidates(form, one, one + step), with_candidates(form, one + step, one)] {
            prop_assert!(matches!(said(&reply), Said::Unreadable(_)), "{}", reply);
        }
    }

    #[test]
    fn a_cut_never_shortens_the_number(form in select(PLAIN), length in 0..120usize) {
        let reply = with_number(form, "7531");
        let cut = &reply[..reply.floor_char_boundary(length)];
        let said = read(cut, Finish::CutOff, Require::Either).said;
        prop_assert!(![7, 75, 753].map(Said::Number).contains(&said), "{}", cut);
    }

    #[test]
    fn letter_case_changes_nothing(reply in noise()) {
        prop_assert_eq!(Claim::from_text(&reply.to_ascii_uppercase()), Claim::from_text(&reply));
    }
}
