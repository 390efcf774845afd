"""What `coassign run` makes of Snakemake's events."""

import errno
from unittest.mock import patch

import pytest

from coassign.errors import OUT_OF_MEMORY
from coassign.workflow.failure import explain_failure
from coassign.workflow.progress import with_progress


def starts(rule):
    return {"event": "job_info", "rule_name": rule, "msg": ""}


def done(jobs, total):
    return {"event": "progress", "done": jobs, "total": total, "msg": ""}


STARTS = [starts("fingerprint"), done(1, 4), starts("prepare"), done(2, 5), starts("cluster_shard")]
GOES_ON = [done(2, 9), starts("cluster_shard"), done(3, 9)]


@pytest.fixture
def failed(tmp_path):
    def event(rule, *logs, said=None):
        paths = [tmp_path / f"{rule}{i}.log" for i in range(len(logs))]
        for path, text in zip(paths, logs, strict=True):
            path.write_text(text)
        return {"event": "job_error", "rule_name": rule, "rule_msg": said, "log": paths}

    return event


@pytest.mark.parametrize(
    ("logs", "cause"),
    [
        (["coassign error: x is damaged.\n"], "x is damaged."),
        (["Traceback:\nKeyError: 3\n\n"], "The step cluster_shard failed: KeyError: 3"),
        ([""], "The step cluster_shard ended without a message. It may have run out of memory."),
        (["  import numpy\nMemoryError\n"], f"{OUT_OF_MEMORY} The step was cluster_shard."),
        (
            ["OpenBLAS error: Memory allocation still failed"],
            f"{OUT_OF_MEMORY} The step was cluster_shard.",
        ),
        (["", "coassign error: Other software."], "Other software."),
        (["Oh", "srun: cancelled"], "The step cluster_shard failed: Oh\nIt is CANCELLED."),
    ],
)
def test_the_cause_of_a_jobs_failure(failed, tmp_path, logs, cause):
    events = [
        failed("reduce", "retried"),
        failed("cluster_shard", *logs, said="It is CANCELLED."),
    ]
    assert explain_failure(events, [], 1, tmp_path) == cause


TIME, MEMORY = "ran out of time:\n", "ran out of memory:\n"
KILLED = "slurmstepd: error: Detected 1 oom-kill event(s) in StepId=7.0."
LATE = "slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 12:00 DUE TO TIME LIMIT ***"


@pytest.mark.parametrize(
    ("state", "log", "cause", "advice"),
    [
        ("TIMEOUT", "", f"{TIME}SLURM-job '7' failed", "reduce:runtime=MINUTES"),
        ("FAILED", LATE, TIME + LATE, "reduce:runtime=MINUTES"),
        ("OUT_OF_MEMORY", "", f"{MEMORY}SLURM-job '7' failed", "reduce:mem_mb=MEGABYTES"),
        ("FAILED", f"{KILLED}\nExiting", MEMORY + KILLED, "reduce:mem_mb=MEGABYTES"),
        ("NODE_FAIL", "", "failed on the cluster", "'NODE_FAIL'."),
        (
            "FAILED",
            "python: not found",
            "failed on the cluster",
            "Its log ends:\npython: not found",
        ),
    ],
)
def test_slurms_reasons_are_told_apart(failed, tmp_path, state, log, cause, advice):
    told = f"SLURM-job '7' failed, SLURM status is: '{state}'. For further error details see ..."
    said = explain_failure([failed("reduce", "", log, said=told)], [], 1, tmp_path)
    assert cause in said
    assert said.endswith(advice)
    assert ("memory" in said) == cause.startswith(MEMORY)


@pytest.mark.parametrize(
    "wrapped",
    [
        "SLURM sbatch failed. The error message was '{}'.\n    sbatch call:\n    sbatch -p 'a'.\n",
        "Job submission failed with exception: {}For further error details see ...",
    ],
)
def test_a_refusal_is_given_in_the_clusters_words(failed, tmp_path, wrapped):
    words = "sbatch: error: QOSMaxSubmitJobPerUserLimit\nsbatch: error: Job violates 'QOS' policy"
    event = failed("reduce", "coassign error: Of an earlier run.", said=wrapped.format(words))
    said = explain_failure([event], [], 1, tmp_path)
    assert said == f"The cluster refused the step reduce:\n{words}"


@pytest.mark.parametrize(
    ("events", "status", "cause"),
    [
        ([{"event": "error", "plain": "Setting k."}], 1, "Setting k."),
        ([{"event": "error", "exception": "MissingRuleException"}], 1, "No rule makes"),
        (STARTS, -9, "Snakemake was killed by signal 9"),
        (
            [{"event": "note", "msg": "Kept."}],
            2,
            "Snakemake stopped. Its output ends:\nOh\nKept.",
        ),
    ],
)
def test_other_causes(tmp_path, events, status, cause):
    assert explain_failure(events, ["Oh"], status, tmp_path).startswith(cause)


def test_snakemake_itself_can_run_out_of_memory(tmp_path):
    assert explain_failure([], ["Traceback:", "MemoryError"], 1, tmp_path) == OUT_OF_MEMORY


def test_a_full_disk_comes_before_whatever_it_broke(failed, tmp_path):
    with patch(
        "coassign.workflow.failure.TemporaryFile", side_effect=OSError(errno.EDQUOT, "Full")
    ):
        assert explain_failure([failed("cluster_shard", "")], [], 1, tmp_path).startswith(
            "Full. Make room"
        )


def test_a_log_file_gets_each_stage_once(capsys):
    assert list(with_progress([*STARTS, *GOES_ON])) == [*STARTS, *GOES_ON]
    assert capsys.readouterr().err == "Reading the inputs ...\nClustering resamples ...\n"


def test_a_terminal_loses_the_count_before_the_verdict(capsys, monkeypatch):
    def events():
        yield from [*STARTS, *GOES_ON, starts("publish"), done(8, 9)]
        shown.append(capsys.readouterr().err)

    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    shown, count = [], "3 of 9 jobs done ..."
    list(with_progress(events()))
    assert shown[0].endswith(f"\r{count}\r{' ' * len(count)}\r")
