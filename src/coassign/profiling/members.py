"""Clusters of features as the gene sets that GSEA, fgsea and clusterProfiler read."""

import re
from collections.abc import Sequence

from coassign.arrays import Ints
from coassign.inputs.feature_names import symbol_of
from coassign.inputs.features import FeatureInfo
from coassign.inputs.gene_names import gene_names
from coassign.profiling.rankings import UNREADABLE


def member_genes(features: Sequence[str], info: FeatureInfo) -> list[str | None]:
    """Give each clustered feature's gene, as the files name it."""
    as_read = [re.sub(r" \(\d+\)$", "", name) for name in features]
    genes = gene_names(as_read, [symbol_of(name, info) for name in features])
    return [UNREADABLE.sub("_", gene) if gene else None for gene in genes]


def member_files(features: Sequence[str], clusters: Ints, info: FeatureInfo) -> dict[str, str]:
    """Give each file's name with its text: the clusters, and all that were clustered.

    The latter is the background for a test of enrichment. Genes were chosen for their variance,
    so against the whole genome every cluster would seem enriched for what such genes share.
    """
    names = member_genes(features, info)
    lines = []
    for cluster in range(1, int(clusters.max()) + 1):
        members = (name for name, own in zip(names, clusters, strict=True) if own == cluster)
        about = f"members of cluster {cluster}"
        lines.append(
            "\t".join([f"CLUSTER_{cluster}", about, *dict.fromkeys(filter(None, members))])
        )
    return {
        "clusters.gmt": "".join(f"{line}\n" for line in lines),
        "background.txt": "".join(f"{name}\n" for name in dict.fromkeys(filter(None, names))),
    }
