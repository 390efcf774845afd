PYTHON ?= python3
CORES ?= all
VENV := .venv/bin/python -m
IN_VENV := PATH="$$PWD/.venv/bin:$$PATH"

# Every job starts Python anew, which without bytecode takes seconds.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: example test pytest test-deployment test-oldest test-oldest-snakemake lint format reference pins

example: .venv/installed
	$(VENV) coassign run --config config/config.yaml --cores $(CORES)

# The linters use one core, so the tests start beside them.
test: .venv/installed
	$(MAKE) --no-print-directory --jobs 2 lint pytest

# Two workers have a core each, and threads of BLAS would only wait for it.
pytest test-deployment test-oldest: export OMP_NUM_THREADS := 1

pytest: .venv/installed
	$(VENV) pytest -n 2 --dist loadgroup

# Reruns, faults, Slurm, S3, Kubernetes, MultiQC and installation. Some mostly wait, hence a third worker.
test-deployment: .venv-deployment/installed
	.venv-deployment/bin/python -m pytest -n 3 --dist worksteal tests/deployment

# The tests of `make test`, with every dependency at its lower bound.
test-oldest: .venv-oldest/installed
	.venv-oldest/bin/python -m pytest -n 2 --dist loadgroup

# What the workflow asks of Snakemake, with only Snakemake at its lower bound.
test-oldest-snakemake: .venv-snakemake/installed
	PYTHONPATH="$$PWD/.venv-snakemake" $(VENV) pytest tests/workflow -k "binding or snakemakes_own"

lint: .venv/installed
	$(VENV) ruff check .
	$(VENV) ruff format --check .
	$(VENV) mypy
	$(IN_VENV) lint-imports
	$(IN_VENV) snakefmt --check Snakefile workflow examples
	$(VENV) snakemake --lint

format: .venv/installed
	$(VENV) ruff check --fix-only .
	$(VENV) ruff format .
	$(IN_VENV) snakefmt Snakefile workflow examples

# Rewrites the pages and the schema that follow from the settings and the registry.
reference: .venv/installed
	$(VENV) coassign.cli.reference .

# Pins the newest libraries, and fails unless they have wheels for each platform that is promised.
PINS := workflow/envs/coassign.yaml
RESOLVE = MACOSX_DEPLOYMENT_TARGET=14.0 $(VENV) uv pip compile --quiet --no-header --no-annotate \
	--only-binary :all: --no-binary connection-pool \
	--python-version $$(sed -n 's/.* python==//p' $(PINS)) --python-platform
pins: .venv/installed
	$(RESOLVE) x86_64-manylinux_2_28 --extra all --extra slurm --extra s3 pyproject.toml > .venv/pins.txt
	$(RESOLVE) aarch64-manylinux_2_28 .venv/pins.txt > /dev/null
	$(RESOLVE) aarch64-apple-darwin .venv/pins.txt > /dev/null
	{ sed '/- pip:/q' $(PINS) && sed 's/^/      - /' .venv/pins.txt; } > .venv/pins.yaml
	mv .venv/pins.yaml $(PINS)

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(VENV) pip install --quiet --editable ".[all,dev]"
	touch $@

.venv-deployment/installed: .venv/installed
	$(VENV) uv venv --quiet --clear $(@D)
	$(VENV) uv pip install --quiet --python $(@D) --editable ".[all,slurm,s3,kubernetes]" --group deployment
	touch $@

.venv-snakemake/installed: .venv/installed
	rm -rf $(@D)
	$(VENV) uv pip install --quiet --python .venv --target $(@D) --resolution lowest-direct \
		"$$(grep -o 'snakemake>=[^"]*' pyproject.toml)"
	touch $@

.venv-oldest/installed: .venv/installed
	$(VENV) uv venv --quiet --clear $(@D)
	$(VENV) uv pip install --quiet --python $(@D) --resolution lowest-direct --editable ".[all]"
	$(VENV) uv pip install --quiet --python $(@D) --editable ".[test]"
	touch $@
