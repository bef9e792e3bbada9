"""`generate` gives the records of the command, and a seed gives the same dungeons for ever."""

import hashlib
import json
from dataclasses import asdict

import dungeondp
import dungeondp.arrow
import pyarrow as pa
import pytest

PLAN = """
seed = 1

[[part]]
name = "small"
count = 30
size = "3-4x4"
distinct = true

[[part]]
name = "large"
count = 20
size = "7x8"
tier = "hard"
rate = true
"""


def arguments(options):
    flags = {f"--{name.replace('_', '-')}": value for name, value in options.items()}
    return [flag if value is True else f"{flag}={value}" for flag, value in flags.items()]


def from_arrow(**options):
    """A part lacks the labels that only others have, and a table has nulls for them."""
    rows = pa.Table.from_batches(dungeondp.arrow.generate(**options)).to_pylist()
    return [{name: value for name, value in row.items() if value is not None} for row in rows]


@pytest.mark.parametrize(
    "options",
    [
        {"count": 15_000, "size": "3-6x4-7", "shard": "2/3", "min": -50, "distinct": True, "route": True},
        {"count": 20, "tier": "hard", "table": True, "rate": True, "prompt": True},
        {"count": 20, "edition": 2, "tier": "expert", "prompt": True, "messages": True},
        {"count": 20, "edition": 2, "no_shortcuts": True, "shard": "2/2"},
    ],
)
def test_records_are_those_of_the_command(command, options):
    options = options | {"seed": 5}
    expected = command("generate", *arguments(options))
    assert list(dungeondp.generate(**options)) == from_arrow(**options) == expected


def test_plans_templates_and_exclusions_are_those_of_the_command(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "plan.toml").write_text(PLAN)
    (tmp_path / "question.txt").write_text("Solve {{ grid }}.")
    command("generate", "--plan", "plan.toml", "--shard", "2/5", "-o", "old.jsonl")
    for more in ({}, {"seed": 2, "shard": "2/3"}, {"template": "question.txt", "exclude": "old.jsonl"}):
        options = {"plan": "plan.toml"} | more
        expected = command("generate", *arguments(options))
        assert list(dungeondp.generate(**options)) == from_arrow(**options) == expected
    assert list(dungeondp.generate(plan=PLAN, template="Solve {{ grid }}.", exclude=["old.jsonl"])) == expected


@pytest.mark.parametrize(
    ("options", "digest"),
    [
        ({"count": 50, "seed": 1, "size": "2-7x3-9"}, "df0335db10e8e83a"),
        ({"count": 50, "seed": 1, "size": "2-7x3-9", "edition": 2}, "ab06ea82b234cc8b"),
        ({"count": 50, "seed": 1, "tier": "expert", "edition": 2}, "d0a3e648ea6f8476"),
        ({"count": 50, "seed": 1, "no_shortcuts": True, "edition": 2}, "319c8c0f9c9afce5"),
        ({"plan": PLAN}, "a2b609043b4bbce7"),
    ],
)
def test_golden_hashes(options, digest):
    dungeons = [(record["id"], record["grid"]) for record in dungeondp.generate(**options)]
    assert hashlib.sha256(json.dumps(dungeons).encode()).hexdigest()[:16] == digest


def test_an_empty_shard_of_a_plan_has_the_same_columns():
    empty, full = (next(dungeondp.arrow.generate(plan=PLAN, shard=shard)) for shard in ("1/1000", "1/1"))
    assert (len(empty), empty.schema) == (0, full.schema)


def test_records_come_as_they_are_needed():
    record = next(dungeondp.generate(10**15, seed=1, rate=True))
    assert record["id"] == 1 and asdict(dungeondp.rate(record["grid"])).items() <= record.items()


def test_a_drawn_seed_is_told_and_repeats_the_plan():
    unseeded = PLAN.replace("seed = 1", "")
    with pytest.warns(UserWarning, match="seed=") as told:
        records = list(dungeondp.generate(plan=unseeded))
    assert list(dungeondp.generate(plan=unseeded, seed=int(str(told[0].message).partition("=")[2]))) == records


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": (1, 4), "tier": "expert"}, "impossible"),
        ({"edition": 3}, "edition"),
        ({"plan": PLAN.replace("tier", "teir")}, "plan:14: .*teir"),
        ({"plan": PLAN, "count": 5}, "count belongs in the plan"),
        ({"plan": PLAN, "size": 5}, "size belongs in the plan"),
        ({"plan": PLAN, "edition": 1}, "edition 2"),
    ],
)
def test_bad_options_raise_at_once(options, message):
    with pytest.raises(ValueError, match=message):
        dungeondp.generate(seed=1, **options)


def test_mistakes_may_have_spaces_between_them():
    spaced = dungeondp.generate(seed=1, defeats="greedy, no-clamp")
    assert list(spaced) == list(dungeondp.generate(seed=1, defeats=["greedy", "no-clamp"]))
