# An image of coassign with its pinned environment, for Docker and Apptainer. See docs/facility.md.
FROM mambaorg/micromamba:2.3.2

# Apptainer does not activate the environment, and brings along the user's own Python libraries.
ENV PATH=$MAMBA_ROOT_PREFIX/bin:$PATH
ENV PYTHONNOUSERSITE=1
ENV PYTHONPATH=
ENV PIP_NO_CACHE_DIR=1

# micromamba writes a file beside the pins, so its user must own the folder.
COPY --chown=$MAMBA_USER:$MAMBA_USER . /opt/coassign
WORKDIR /opt/coassign
RUN micromamba install --yes --name base --file workflow/envs/coassign.yaml && micromamba clean --all --yes
RUN pip install --no-deps . && pip check
# Otherwise every run would compile the inner loops, since a container keeps nothing.
RUN python -m coassign.cli.precompile

# Under `docker run --user` there is no account, and Snakemake needs a name and a home folder.
ENV USER=coassign
ENV HOME=/tmp
WORKDIR /study
ENTRYPOINT ["coassign"]
