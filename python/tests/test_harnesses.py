"""`grade` on the files that lm-eval and Inspect themselves write. No model is asked, and nothing leaves loopback."""

import json
import os
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[2] / "docs" / "models.md").read_text(encoding="utf-8")

# What a stand-in model replies to each puzzle in turn, where `N` is the answer, and the verdict that this earns.
SCRIPT = [
    ("<think>Perhaps 1.</think>\n\nRow 1 loses 3.\n\n<answer>N</answer>", "correct"),
    ("The minimum initial health is **N**.", "correct"),
    ("<answer>N0</answer>", "wrong"),
    ("\\boxed{N} or \\boxed{N0}", "unreadable"),
    ("<think>So far the answer is N", "unreadable"),
]
COUNT = 4 * len(SCRIPT)
VERDICTS = [verdict for _, verdict in SCRIPT] * 4


@pytest.fixture
def replies(command, tmp_path):
    """Writes set.jsonl, and gives the reply to each of its questions."""
    command("generate", "--count", COUNT, "--size", "3x4", "--seed", 1, "--prompt", "-o", tmp_path / "set.jsonl")
    puzzles = map(json.loads, (tmp_path / "set.jsonl").read_text().splitlines())
    return {
        puzzle["question"]: SCRIPT[index % len(SCRIPT)][0].replace("N", puzzle["answer"])
        for index, puzzle in enumerate(puzzles)
    }


@pytest.fixture
def server(replies):
    """The address of a chat API that gives those replies."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            message = {"role": "assistant", "content": replies[request["messages"][-1]["content"]]}
            body = json.dumps({"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}).encode()
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as api:
        threading.Thread(target=api.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{api.server_port}/v1/chat/completions"
        api.shutdown()


def test_lm_eval_and_grade_give_the_same_score(command, server, tmp_path):
    (tmp_path / "tasks").mkdir()
    for text, name in re.findall(r"```\w+\n(# (tasks/\S+)\n.*?)```", PAGE, re.DOTALL):
        (tmp_path / name).write_text(text)
    arguments = re.search(r"^lm_eval (.*?)\n```", PAGE, re.DOTALL | re.MULTILINE)[1].replace("\\\n", " ")
    arguments = re.sub(r"http://\S+", server, arguments).split()
    offline = {"HF_HUB_OFFLINE": "1", "HF_DATASETS_OFFLINE": "1", "HF_HOME": str(tmp_path / "cache"), "no_proxy": "*"}
    subprocess.run([sys.executable, "-m", "lm_eval", *arguments], cwd=tmp_path, env=os.environ | offline, check=True)

    (results,) = tmp_path.glob("out/*/results_*.json")
    (samples,) = tmp_path.glob("out/*/samples_*.jsonl")
    theirs = json.loads(results.read_text())["results"]["dungeon"]["acc,none"]
    for inputs in ([samples], [tmp_path / "set.jsonl", "--answers", samples]):
        graded = command("grade", *inputs, "--scores", tmp_path / "scores.jsonl", status=1)
        assert [(result["id"], result["verdict"]) for result in graded] == list(enumerate(VERDICTS, 1))
        assert json.loads((tmp_path / "scores.jsonl").read_text())["score"] == theirs == 0.4


@pytest.mark.parametrize("log_format", ["eval", "json"])
def test_an_inspect_log_gives_a_sample_for_each_epoch(command, replies, tmp_path, monkeypatch, log_format):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.chdir(tmp_path)
    import inspect_ai
    from inspect_ai.dataset import FieldSpec, json_dataset
    from inspect_ai.model import ModelOutput, ModelUsage, get_model

    def reply(messages, *_):
        output = ModelOutput.from_content("mockllm", replies[messages[-1].text])
        # Without this the mock model would download a tokenizer to count.
        output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
        return output

    fields = FieldSpec(input="question", target="answer", id="id", metadata=["grid"])
    task = inspect_ai.Task(dataset=json_dataset("set.jsonl", fields), epochs=2)
    model = get_model("mockllm/model", custom_outputs=reply)
    (log,) = inspect_ai.eval(task, model=model, log_dir="logs", log_format=log_format, display="none")
    assert log.status == "success"

    (path,) = (tmp_path / "logs").glob(f"*.{log_format}")
    expected = [(id, sample, verdict) for id, verdict in enumerate(VERDICTS, 1) for sample in (1, 2)]
    for inputs in ([path], ["set.jsonl", "--answers", path]):
        graded = command("grade", *inputs, "--scores", "scores.jsonl", status=1)
        assert sorted((result["id"], result["sample"], result["verdict"]) for result in graded) == expected
        scores = json.loads((tmp_path / "scores.jsonl").read_text())
        assert (scores["score"], scores["puzzles"]) == (0.4, COUNT)
