"""`read`, `show` and `audit` give what the command gives."""

import json
import subprocess
from pathlib import Path

import dungeondp
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

DATA = Path(__file__).parents[2] / "data"
CLASSIC = [[-2, -3, 3], [-5, -10, 1], [10, 30, -5]]


@pytest.mark.parametrize("name", ["puzzles.jsonl", "puzzles.csv", "puzzles.parquet", "arrays.npy", "judge.in"])
def test_records_are_those_that_convert_writes(command, name):
    assert list(dungeondp.read(DATA / name)) == command("convert", DATA / name)


def test_a_long_file_comes_whole_and_in_order(command, tmp_path):
    options = ["generate", "--count", 3000, "--size", "1-9x1-9", "--seed", 1]
    command(*options, "-o", tmp_path / "set.jsonl.gz")
    assert list(dungeondp.read(tmp_path / "set.jsonl.gz")) == command(*options)


def test_options_and_fields_are_kept_as_they_are(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("key;maze;level;note\n007;[[-1]];1;x\n008;[[-2]];2;é\u2028\n", encoding="utf-16")
    (record,) = dungeondp.read(path, field="maze", id="key", where="level>1")
    assert record == {"id": "008", "grid": [[-2]], "level": "2", "note": "é\u2028"}


def test_records_of_a_folder_say_their_file(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.json").write_text("[[-1]]")
    files = [str(tmp_path / f"{name}.json") for name in "ab"]
    for source in (tmp_path, files):
        assert [record["file"] for record in dungeondp.read(source)] == files


def test_a_fault_comes_after_the_records_before_it(tmp_path):
    path = tmp_path / "a.jsonl"
    path.write_text("[[1]]\n[[2.5]]\n[[3]]\n")
    records = dungeondp.read(path)
    assert next(records)["grid"] == [[1]]
    with pytest.raises(ValueError, match=r"a\.jsonl:2: .*row 1, column 1"):
        next(records)
    with pytest.warns(UserWarning, match=r"a\.jsonl:2"):
        assert [record["id"] for record in dungeondp.read(path, errors="warn")] == [1, 3]


def test_a_doubt_is_a_warning_and_a_bad_file_an_error(tmp_path):
    (tmp_path / "a.csv").write_text("0,1,2\n-4,-5,-6\n-7,-8,-9\n")
    with pytest.warns(UserWarning, match="header"):
        assert len(next(dungeondp.read(tmp_path / "a.csv"))["grid"]) == 3
    assert len(next(dungeondp.read(tmp_path / "a.csv", header=True))["grid"]) == 2
    with pytest.raises(FileNotFoundError):
        dungeondp.read(tmp_path / "b.csv")
    (tmp_path / "cut.parquet").write_bytes((DATA / "puzzles.parquet").read_bytes()[:-9])
    with pytest.raises(OSError, match=r"cut\.parquet"):
        list(dungeondp.read(tmp_path / "cut.parquet", errors="warn"))


def test_pictures_are_those_of_the_command(program, tmp_path):
    picture = dungeondp.show(next(dungeondp.read(DATA / "puzzles.jsonl")))
    for form in ("svg", "png", "txt"):
        picture.save(tmp_path / f"a.{form}")
        expected = subprocess.check_output([program, "show", DATA / "puzzles.jsonl", "--to", form, "-q"])
        assert (tmp_path / f"a.{form}").read_bytes() == expected
    assert picture._repr_svg_() == (tmp_path / "a.svg").read_text()
    assert f"{picture}\n" == (tmp_path / "a.txt").read_text()
    assert "<b>" not in dungeondp.show(np.array(CLASSIC), name="<b>").svg
    with pytest.raises(ValueError, match="row 2"):
        dungeondp.show([[1, 2], [3]])


def test_an_audit_is_that_of_the_command_however_the_set_is_held(command, tmp_path):
    records = list(dungeondp.generate(40, size="3x5", seed=1))
    records += [records[0] | {"min_health": -1}, records[1] | {"min_health": None}]
    path = tmp_path / "set.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    (expected,) = command("audit", path, "--size", "3x4", "--max", 200, "--to", "json", status=1)
    assert (expected["duplicates"], expected["labelled"], expected["wrong_labels"]) == (2, 41, 1)

    table = pa.Table.from_pylist(records)
    for held in (
        path,
        [str(path)],
        iter(records),
        table,
        table.to_reader(),
        pd.DataFrame(records),
        pl.from_arrow(table),
    ):
        assert dungeondp.audit(held, size=(3, 4), max=200) == expected
    grids = [record["grid"] for record in records]
    for held in (grids, np.array(grids), table["grid"], list(map(str, grids))):
        assert dungeondp.audit(held, size="3x4", max=200) == expected | {"labelled": 0, "wrong_labels": 0}


def test_an_audit_names_what_it_cannot_read(tmp_path):
    with pytest.raises(ValueError, match=r"grids\[1\]: row 2"):
        dungeondp.audit([CLASSIC, [[1], []]])
    (tmp_path / "a.jsonl").write_text("[[1]]\n[[2.5]]\n")
    with pytest.warns(UserWarning, match=r"a\.jsonl:2"):
        assert dungeondp.audit(tmp_path / "a.jsonl")["bad_records"] == 1
    with pytest.warns(UserWarning, match="no records"):
        assert dungeondp.audit([])["dungeons"] == 0


def test_leaks_are_found_between_files_and_memory(command, tmp_path):
    train = list(dungeondp.generate(50, size="8x8", seed=1))
    command("generate", "--count", 50, "--size", "8x8", "--seed", 1, "-o", tmp_path / "train.csv")
    for edition, leaked in ((1, 20), (2, 0)):
        test = list(dungeondp.generate(20, size="6x6", seed=1, edition=edition))
        for against in (train, tmp_path / "train.csv"):
            assert dungeondp.audit(test, against=against)["leaked"] == leaked


def test_a_missing_file_in_a_list_is_not_taken_for_a_grid(tmp_path):
    with pytest.raises(FileNotFoundError):
        dungeondp.audit([[[-1]]], against=[str(tmp_path / "gone.jsonl")])
