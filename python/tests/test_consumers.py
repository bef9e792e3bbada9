"""What the command writes is read by the tools that people use, and what they write is read back."""

import os

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

OPTIONS = ["--count", 600, "--size", "4x7", "--seed", 9]
# The labels of the first part are not those of the second, and the name looks like a date.
PLAN = """
seed = 9
part = [
    { name = "2024", count = 12, size = "3x3" },
    { name = "hard", count = 60, size = "4x6", tier = "hard", rate = true, messages = true },
]
"""


def load_dataset(folder):
    os.environ.update(HF_HUB_OFFLINE="1", HF_DATASETS_OFFLINE="1")
    import datasets

    return datasets.load_dataset(str(folder), cache_dir=str(folder.with_name("cache")))


@pytest.mark.parametrize("form", ["parquet", "jsonl", "csv"])
def test_hugging_face_datasets_loads_a_folder(command, tmp_path, form):
    options = [*OPTIONS, "--rate", "--prompt"]
    command("generate", *options, "--splits", "train=0.8,test=0.2", "--to", form, "-o", tmp_path / "set")
    loaded = load_dataset(tmp_path / "set")
    assert set(loaded) == {"train", "test"} and 80 < len(loaded["test"]) < 160
    records, expected = (
        sorted([*loaded["train"], *loaded["test"]], key=lambda row: row["id"]),
        command("generate", *options),
    )
    assert [row["min_health"] for row in records] == [row["min_health"] for row in expected]
    if form != "csv":
        assert records == expected


@pytest.mark.parametrize("form", ["parquet", "jsonl", "csv"])
def test_datasets_loads_a_plan_that_shards_have_written(command, tmp_path, form):
    (tmp_path / "plan.toml").write_text(PLAN)
    generate = ["generate", "--plan", tmp_path / "plan.toml"]
    for shard in range(1, 7):
        command(*generate, "--shard", f"{shard}/6", "--splits", "a=0.7,b=0.3", "--to", form, "-o", tmp_path / "set")
    loaded = {row["id"]: row for split in load_dataset(tmp_path / "set").values() for row in split}
    expected = command(*generate)
    assert len(loaded) == len(expected) == 72
    for record in expected:
        row = loaded[record["id"]]
        for name in ["part", "min_health", "tier", "answer"] if form == "csv" else row:
            assert row[name] == record.get(name), name


@pytest.mark.parametrize("form", ["parquet", "jsonl"])
def test_messages_load_as_a_conversational_data_set(command, tmp_path, form):
    command("generate", *OPTIONS, "--edition", 2, "--messages", "--to", form, "-o", f"{tmp_path / 'set'}/")
    train = load_dataset(tmp_path / "set")["train"]
    assert len(train) == 600
    for row in train:
        turns = [{"role": "user", "content": row["question"]}, {"role": "assistant", "content": row["solution"]}]
        assert row["messages"] == turns


def test_pandas_pyarrow_and_numpy_read_the_same_cells(command, tmp_path):
    expected = command("generate", *OPTIONS)
    grids = [record["grid"] for record in expected]
    for name in ("set.parquet", "set.npy", "set.jsonl.gz", "set.csv.zst"):
        command("generate", *OPTIONS, "-o", tmp_path / name)
    assert pq.read_table(tmp_path / "set.parquet").to_pylist() == expected
    assert [np.stack(grid).tolist() for grid in pd.read_parquet(tmp_path / "set.parquet").grid] == grids
    assert pd.read_json(tmp_path / "set.jsonl.gz", lines=True).grid.tolist() == grids
    assert pd.read_csv(pa.input_stream(tmp_path / "set.csv.zst")).grid.tolist() == [
        str(g).replace(" ", "") for g in grids
    ]
    assert np.load(tmp_path / "set.npy").tolist() == grids


def test_what_they_write_is_read_back(command, tmp_path):
    grids = [record["grid"] for record in command("generate", *OPTIONS)]
    frame, stack = pd.DataFrame({"grid": grids}), np.array(grids)
    frame.to_parquet(tmp_path / "pandas.parquet")
    frame.to_csv(tmp_path / "pandas.csv")
    frame.to_json(tmp_path / "pandas.json", orient="records")
    pd.DataFrame({"grid": list(stack)}).to_csv(tmp_path / "arrays.csv")
    np.save(tmp_path / "stack.npy", np.asfortranarray(stack.astype(">f4")))
    kinds = [pa.large_list(pa.list_(pa.int16())), pa.list_(pa.list_(pa.float64(), 7), 4)]
    for number, (kind, codec) in enumerate(zip(kinds, ["zstd", "gzip"], strict=True)):
        table = pa.table({"grid": pa.array(grids, kind)})
        pq.write_table(table, tmp_path / f"arrow{number}.parquet", compression=codec, row_group_size=250)
    for path in tmp_path.iterdir():
        assert [record["grid"] for record in command("convert", path)] == grids, path.name

    np.savetxt(tmp_path / "one.txt", stack[0])
    pd.DataFrame(stack[0]).to_csv(tmp_path / "one.csv")
    assert [record["grid"] for record in command("convert", tmp_path / "one.txt", tmp_path / "one.csv")] == grids[
        :1
    ] * 2


def test_a_null_at_any_level_of_parquet_is_a_bad_record(command, tmp_path):
    pq.write_table(
        pa.table({"grid": [[[-1]], None, [None], [[1, None]], [[1], []], [], [[-2]]]}), tmp_path / "a.parquet"
    )
    answers = [record.get("min_health") for record in command("solve", tmp_path / "a.parquet", status=1)]
    assert answers == [2, None, None, None, None, 0, 3]
