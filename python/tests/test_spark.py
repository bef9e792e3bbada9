"""On real Spark, with two executors in processes of their own."""

import json
import os
import re
import sys
from pathlib import Path

import dungeondp.spark
import pyspark
import pytest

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


def test_a_generated_set_is_the_same_for_any_number_of_partitions(spark, command):
    for count, partitions in [(3000, 1), (3000, 7), (2, 3)]:
        expected = command("generate", "--count", count, "--size", "2-5x3", "--seed", 4, "--rate", "--distinct")
        df = dungeondp.spark.generate(
            spark, count, size="2-5x3", seed=4, rate=True, distinct=True, partitions=partitions
        )
        assert rows(df, "*") == expected


def test_the_documented_example_runs(spark, tmp_path):
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "spark.md").read_text(), re.DOTALL)
    scope = {"spark": spark, "folder": str(tmp_path)}
    exec(example, scope)
    assert scope["graded"].where("verdict = 'correct'").count() == 10_000
