"""On real Spark, with two executors in processes of their own."""

import json
import os
import re
import sys
from pathlib import Path

import dungeondp.spark
import pyarrow as pa
import pyspark
import pytest
from pyspark.sql import functions as F
from test_generate import PLAN

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("spark")
    os.environ.update(
        SPARK_HOME=os.path.dirname(pyspark.__file__),
        SPARK_LOCAL_IP="127.0.0.1",
        SPARK_LOCAL_HOSTNAME="localhost",
        PYSPARK_PYTHON=sys.executable,
    )
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.sql.warehouse.dir": str(scratch),
    }
    session = pyspark.sql.SparkSession.builder.master("local-cluster[2,1,1024]").config(map=settings).getOrCreate()
    yield session
    session.stop()


def rows(df, *names):
    return sorted((row.asDict() for row in df.select(*names).collect()), key=lambda row: row["id"])


def test_results_equal_the_command_and_bad_rows_do_not_fail_the_job(spark, command, tmp_path):
    records = command("generate", "--count", 2000, "--size", "1-9x1-9", "--seed", 3)
    for record in records:
        record["response"] = f"The answer is {record['min_health'] - record['id'] % 2}."
    records[5]["grid"], records[1500]["grid"], records[7]["response"] = [[1, 2], [3]], [[None]], None
    path = tmp_path / "replies.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    df = spark.read.json(str(path)).repartition(3)

    solved = dungeondp.spark.solve(df, route=True)
    assert [row["id"] for row in rows(solved.where("error is not null"), "id")] == [6, 1501]
    for results, expected, names in [
        (solved, command("solve", path, "--route", status=1), ["id", "min_health", "route"]),
        (dungeondp.spark.grade(df), command("grade", path, status=1), ["id", "verdict", "claimed", "route"]),
    ]:
        assert rows(results, *names) == [{name: row.get(name) for name in names} for row in expected]


def test_other_columns_pass_through_whatever_their_type_and_name(spark):
    columns = {
        "at": "timestamp'2024-03-31 02:30:00.123456'",
        "local": "timestamp_ntz'0001-01-01 00:00:00'",
        "nested": "map('a', array(named_struct('x', timestamp'1500-01-01', 'x', 1.50BD)))",
        "months": "interval '1-2' year to month",
        "span": "make_interval(1, 2, 3, 4)",
        "variant": "parse_json('[1, {}]')",
        "nothing": "null",
        "collated": "'a' collate utf8_lcase",
        "no_utf8": "cast(x'ff' as string)",
        "a.b c": "1Y",
        "Min_Health": "1",
        "input_min_health": "2",
        "ERROR": "3",
        "Error": "4",
        "GRID": "array(array(-6))",
        "Response": "'7'",
    }
    df = spark.range(1).select(*(F.expr(sql).alias(name, metadata={"sql": sql}) for name, sql in columns.items()))
    renamed = {"Min_Health": "input_input_Min_Health", "ERROR": "input_ERROR", "Error": "input_input_Error"}

    def described(frame):
        fields = frame.schema.fields[: len(columns)]
        placed = frame.toDF(*(f"c{place}" for place in range(len(frame.columns))))
        values = placed.selectExpr(*(f"hex(string(c{place}))" for place in range(len(columns)))).first()
        return [(field.dataType, field.nullable, field.metadata) for field in fields], values

    for result in (dungeondp.spark.solve(df, field="grid"), dungeondp.spark.grade(df)):
        assert result.columns[: len(columns)] == [renamed.get(name, name) for name in columns]
        assert described(result) == described(df)
        assert tuple(result.select("min_health", "error").first()) == (7, None)


def test_whole_rows_are_sent_where_spark_has_no_arrow_udf(spark, monkeypatch):
    monkeypatch.delattr(F, "arrow_udf", raising=False)
    df = spark.sql("select timestamp'2024-03-31 02:30:00' as at, array(array(-6)) as grid, 1 as Min_Health")
    (row,) = dungeondp.spark.solve(df).collect()
    assert row.asDict() == {
        "at": df.first()["at"],
        "grid": [[-6]],
        "input_Min_Health": 1,
        "min_health": 7,
        "error": None,
    }


def test_a_generated_set_is_the_same_for_any_number_of_partitions(spark, command):
    for count, partitions in [(3000, 1), (3000, 7), (2, 3)]:
        expected = command("generate", "--count", count, "--size", "2-5x3", "--seed", 4, "--rate", "--distinct")
        df = dungeondp.spark.generate(
            spark, count, size="2-5x3", seed=4, rate=True, distinct=True, partitions=partitions
        )
        assert rows(df, "*") == expected


def test_a_plan_and_edition_2_give_the_same_records_as_on_one_machine(spark):
    for options in ({"plan": PLAN}, {"count": 40, "seed": 1, "edition": 2, "no_shortcuts": True, "messages": True}):
        df = dungeondp.spark.generate(spark, partitions=3, **options)
        expected = pa.Table.from_batches(dungeondp.arrow.generate(**options)).to_pylist()
        assert [row.asDict(recursive=True) for row in df.collect()] == expected


def test_one_dungeon_on_two_executors_survives_a_failed_task(spark, command, tmp_path, monkeypatch):
    def fails_once(block):
        task = pyspark.TaskContext.get()
        (tmp_path / f"executor-{os.getppid()}").touch()
        if block.rows[0] == 0 and block.cols[0] > 0 and not block.right and task.attemptNumber() == 0:
            (tmp_path / "failed").touch()
            raise OSError("the machine is gone")
        return block.solve()

    monkeypatch.setattr(dungeondp.spark, "_solve_block", fails_once)
    (expected,) = command("stress", "--size", "1001x1400", "--family", "harsh", "--seed", 5, "--edition", 2)
    result = dungeondp.spark.stress(spark, "1001x1400", family="harsh", seed=5, edition=2, blocks=4)
    assert (result["rows"], result["cols"], result["min_health"]) == (1001, 1400, expected["min_health"])
    assert (tmp_path / "failed").exists()
    assert len(list(tmp_path.glob("executor-*"))) == 2


def test_a_thin_dungeon_has_fewer_blocks_along_one_side(spark, command):
    (expected,) = command("stress", "--size", "3x700", "--family", "harsh", "--seed", 6)
    for blocks in (None, 2):
        result = dungeondp.spark.stress(spark, (3, 700), family="harsh", seed=6, blocks=blocks)
        assert result["min_health"] == expected["min_health"]


def test_the_documented_example_runs(spark, tmp_path):
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "spark.md").read_text(), re.DOTALL)
    scope = {"spark": spark, "folder": str(tmp_path)}
    exec(example, scope)
    assert scope["graded"].where("verdict = 'correct'").count() == 10_000
