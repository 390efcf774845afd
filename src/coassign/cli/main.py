"""The `coassign` command."""

import shlex
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from coassign import __version__
from coassign.cli.config import kept_values, read_configs, split, with_flags
from coassign.errors import OUT_OF_MEMORY, CoassignError, lacked_memory
from coassign.settings.models import Settings
from coassign.settings.parse import check_input_files, parse_settings
from coassign.workflow.launch import launch
from coassign.workflow.script import exit_quickly


def _as_long(ctx: click.Context, param: click.Parameter, given: tuple[str, ...] | None) -> Any:
    return dict(zip(("sample", "feature", "value"), given, strict=True)) if given else None


_LONG = click.option(
    "--long",
    nargs=3,
    metavar="SAMPLE FEATURE VALUE",
    callback=_as_long,
    help="A long table's columns.",
)
_FEATURE_ID = click.option("--feature-id", metavar="COLUMN", help="The features' column of names.")
_SAMPLE_COLUMNS = click.option(
    "--sample-columns", metavar="REGEX", help="The samples' columns, named by its first group."
)
_INPUTS = (
    click.argument("matrix", required=False),
    click.option(
        "--samples", "sample_sheet", metavar="SHEET", multiple=True, help="A sample sheet."
    ),
    click.option("--classes", metavar="COLUMN", multiple=True, help="Its known classes."),
    click.option("--technical", metavar="COLUMN", multiple=True, help="Its batches, lanes, ..."),
    click.option("--covariates", metavar="A,B", multiple=True, help="Its columns to test, or all."),
    click.option("--partitions", metavar="A,B", multiple=True, help="Its clusterings, to judge."),
    click.option(
        "--keep", metavar="COLUMN=VALUE", multiple=True, help="Only these samples. Also >= and <=."
    ),
    click.option("--adjust", metavar="COLUMN", multiple=True, help="Remove its effect."),
    click.option("--unit", metavar="COLUMN", help="Its column that replicates share."),
    click.option("--samples-in", type=click.Choice(["columns", "rows"]), help="The orientation."),
    click.option("--layer", metavar="NAME", help="Which values, in a file that holds several."),
    _SAMPLE_COLUMNS,
    _FEATURE_ID,
    _LONG,
    click.option(
        "--gene-sets", metavar="FILE", multiple=True, help="Sets to describe clusters by."
    ),
    click.option("--cluster", type=click.Choice(["samples", "features"]), help="What to group."),
    click.option("--preprocess", metavar="PRESET", help="A preset.  [default: auto]"),
    click.option(
        "--config",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        multiple=True,
        help="A YAML file. Several are merged: the later wins, and flags win over all.",
    ),
    click.option(
        "--use",
        metavar="CHOICE",
        help="The grouping to describe, whatever the verdict: 4, pam:4, pam:4:consensus (the "
        "classes cut from C), or a column of classes.",
    ),
    click.option("--outdir", metavar="DIR", help="Where the results go.  [default: results]"),
)
_INPUT_KEYS = (
    "matrix",
    "sample_sheet",
    "classes",
    "technical",
    "unit",
    "samples_in",
    "layer",
    "sample_columns",
    "feature_id",
    "long",
)


def _takes_settings(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the flags for inputs, and call it with the settings that they come to."""

    @wraps(command)
    def with_settings(config: tuple[Path, ...], **flags: Any) -> None:
        inputs = {key: flags.pop(key) for key in _INPUT_KEYS}
        top = {key: flags.pop(key) for key in ("outdir", "preprocess", "cluster")}
        top["adjust"], inputs["covariates"] = map(split, map(flags.pop, ("adjust", "covariates")))
        try:
            inputs["partitions"] = split(flags.pop("partitions"))
            inputs["keep"] = kept_values(flags.pop("keep"))
            sections = {"input": inputs, "features": {"sets": flags.pop("gene_sets")}}
            sections["verdict"] = {"use": flags.pop("use")}
            settings = parse_settings(with_flags(read_configs(config), top, sections))
            # Snakemake's options can put the inputs on remote storage, so then it checks them.
            options = [each for each in click.get_current_context().obj or () if each[:1] == "-"]
            if not (options or flags.get("kubernetes")):
                check_input_files(settings)
            command(settings, **flags)
        except (CoassignError, OSError) as error:
            raise click.ClickException(str(error)) from None

    decorated: Callable[..., None] = with_settings
    for option in reversed(_INPUTS):
        decorated = option(decorated)
    return decorated


class _Command(click.Command):
    """Click keeps the last of a repeated option, and drops the others without a word."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        given = self.make_parser(ctx).parse_args(list(args))[2]
        for option in given:
            takes_one = isinstance(option, click.Option) and not (option.multiple or option.is_flag)
            if takes_one and given.count(option) > 1:
                raise click.UsageError(f"{option.opts[0]} is given twice. It takes one value.", ctx)
        return super().parse_args(ctx, args)


class _WithSnakemakeArguments(_Command):
    """Click drops `--`, and would take a target after it for the matrix."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        split = args.index("--") if "--" in args else len(args)
        ctx.obj = args[split + 1 :]
        return super().parse_args(ctx, args[:split])

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "[-- SNAKEMAKE ARGS]"]


def _cores(ctx: click.Context, param: click.Parameter, given: str | None) -> str | None:
    if given is not None and given != "all" and not (given.isdecimal() and int(given) > 0):
        raise click.BadParameter(f"found {given!r}. Use a whole number from 1, or all.")
    return given


class _Commands(click.Group):
    """Memory can run out anywhere, and a traceback would not help."""

    command_class = _Command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Exception as error:
            if lacked_memory(error):
                raise click.ClickException(OUT_OF_MEMORY) from None
            raise


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="coassign")
def main() -> None:
    """Tell whether the clusters in omics data are real."""
    exit_quickly()


# The commands import late, so that `run` starts Snakemake without loading NumPy first.


@main.command(cls=_WithSnakemakeArguments)
@_takes_settings
@click.option("--cores", metavar="N", callback=_cores, help="The most to use.  [default: all]")
@click.option("--slurm", is_flag=True, help="Submit the jobs to Slurm.")
@click.option("--kubernetes", is_flag=True, help="Submit the jobs to Kubernetes.")
@click.option("--dry-run", is_flag=True, help="Only say what would be done, and why.")
@click.option("--verbose", is_flag=True, help="Show Snakemake's own output.")
def run(
    settings: Settings, cores: str | None, dry_run: bool, verbose: bool, **executors: bool
) -> None:
    """Cluster MATRIX, test the clusters, and write a report.

    What follows `--` goes to Snakemake: `-- verdict` gives the answer alone, and
    `-- coclustering` C and E.
    """
    arguments: list[str] = click.get_current_context().obj
    if dry_run:
        from coassign.cli.preview import pending_lines

        click.echo("\n".join(pending_lines(settings, arguments)))
        return
    if all(executors.values()):
        raise CoassignError("Give --slurm or --kubernetes, not both.")
    executor = next((name for name in executors if executors[name]), None)
    launch(settings, arguments, cores=cores, executor=executor, verbose=verbose)


@main.command()
@_takes_settings
def check(settings: Settings) -> None:
    """Read the inputs and the settings, and say what a run would do with them."""
    from coassign.cli.preview import check_lines

    click.echo("\n".join(check_lines(settings)))


@main.command()
@_takes_settings
@click.option("--to", type=click.Path(path_type=Path), default="coassign.yaml", show_default=True)
def init(settings: Settings, to: Path) -> None:
    """Write a short, commented config for MATRIX."""
    from coassign.cli.starter import starter_config

    if to.exists():
        raise CoassignError(f"{to} exists already. Name another file with --to.")
    to.write_text(starter_config(settings), encoding="utf-8")
    click.echo(f"Wrote {to}. Look it over, then: coassign run --config {shlex.quote(str(to))}")


@main.command("r-function")
def r_function() -> None:
    """Print an R function that takes the place of ConsensusClusterPlus."""
    click.echo((Path(__file__).parents[1] / "api/coassign.R").read_text(encoding="utf-8"), nl=False)


@main.command()
@click.argument("results", type=click.Path(path_type=Path))
@click.argument("matrix", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--samples",
    "sheet",
    metavar="SHEET",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A sample sheet, with the columns that the analysis named.",
)
@click.option("--covariates", metavar="A,B", multiple=True, help="Further columns to test, or all.")
@click.option(
    "--features",
    metavar="SHEET",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The new features' symbols, to match another platform by.",
)
@click.option(
    "--symbol", metavar="COLUMN", help="Its column of symbols, if the name does not tell."
)
@click.option("--center", "--centre", is_flag=True, help="Centre a new batch on its own.")
@click.option(
    "--standardize",
    "--standardise",
    is_flag=True,
    help="Centre and scale each feature within its cohort, as another platform needs.",
)
@click.option(
    "--preprocess", metavar="PRESET", help="The cohort's own, with --standardize.  [default: auto]"
)
@click.option("--samples-in", type=click.Choice(["columns", "rows"]), help="The orientation.")
@click.option("--layer", metavar="NAME", help="Which values, in a file that holds several.")
@_SAMPLE_COLUMNS
@_FEATURE_ID
@_LONG
@click.option("--sample-id", metavar="COLUMN", multiple=True, help="The sheet's column of names.")
@click.option("--exclude-samples", metavar="NAME", multiple=True, help="Leave this sample out.")
@click.option("--missing", metavar="CODE", multiple=True, help="A further code for no value.")
@click.option("--encoding", metavar="NAME", help="For text that is not UTF-8 or Windows-1252.")
@click.option("--outdir", type=click.Path(path_type=Path), default="assigned", show_default=True)
def assign(
    results: Path, matrix: Path, sheet: list[Path], covariates: list[str], **flags: Any
) -> None:
    """Give the samples of MATRIX the clusters of RESULTS, and test whether those recur."""
    from coassign.cli.assigning import assign_files

    try:
        said = assign_files(results, matrix, sheet, covariates=list(split(covariates)), **flags)
    except (CoassignError, OSError) as error:
        raise click.ClickException(str(error)) from None
    click.echo("\n".join(said))


@main.command()
@click.argument("old", type=click.Path(path_type=Path))
@click.argument("new", type=click.Path(path_type=Path))
def compare(old: Path, new: Path) -> None:
    """Say what differs between the results in two folders.

    The exit status is 0 if the answer is the same, 1 if it differs, and 2 if a folder cannot be
    read.
    """
    from coassign.changes.comparison import compare_results

    try:
        lines, is_same = compare_results(old, new)
    except (CoassignError, OSError) as error:
        click.echo(f"Error: {error}", err=True)
        raise SystemExit(2) from None
    click.echo("\n".join(lines))
    raise SystemExit(0 if is_same else 1)


@main.command()
@_takes_settings
def clean(settings: Settings) -> None:
    """Remove the work that these settings do not use. Published results stay."""
    from coassign.workflow.cleaning import remove_unused

    click.echo(remove_unused(settings))
