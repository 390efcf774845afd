"""What labels in users' tables mean, and the identifiers that databases give."""

import re
from collections.abc import Collection

from coassign.inputs.cells import label_test, squash

_is_id_word = label_test(
    "(?:gene|feature|sample|probe|set|protein|peptide|transcript|metabolite|compound|otu|asv|taxon"
    "|patient|subject|cell|barcode|item|row|index|ensembl|entrez|hugo|ncbi|accession|symbol|name"
    "|identifier|id|ref|pathway|clade|lipid|analyte|assay)+s?"
)
_ENDS_IN_ID = re.compile(r".*[ _.-](?:ids?|names?|symbols?|identifiers?)", re.IGNORECASE)
_SUMMARY = "(?:grand|row|col|column)?(?:total|sum|mean|average|median)s?(?:counts?|reads)?"
_describes_features = label_test(
    f"{_SUMMARY}|(?:gene|transcript|exon|effective|eff)?(?:length|start|end|biotype|type)(?:bp)?"
    "|chr|chrom|chromosome|seqnames|strand|width|position|mapinfo|description|gweight|cytoband"
    "|basemean.*|aveexpr|logcpm|lfcse|stat|adjpval|.*detectionp(?:val|value)|confidence|unnamed0"
    "|tpm|fpkm|numreads|estcounts|entrezgene|n(?:proteotypic)?sequences|coverage|molweight.*"
    "|stop|gc|.*gccontent|(?:num|n)?exons|(?:start|end)pos(?:ition)?|annotation|controltype"
    "|.*taxid|taxlevel|daughterlevels|"
    # Of a peak in a mass spectrum, with what MZmine, XCMS, Progenesis and others add to the word.
    "(?:row|average|avg|mean|med|calc|exact|neutralm?|precursor|parent|reference|chromatographic|ion)*"
    "(?:mz|masstocharge|rt|ret(?:ention)?(?:time|index)|mass|mw|ccs|mobility|charge|peakwidth)"
    "(?:med|min|max|s|sec|minutes|seconds|unit|range|da|ppm)*|npeaks|areamax"
    "|fill|totalscore|.*similarity|.*dotproduct|fragmentpresence|annotationtag.*|isotopetracking.*"
)
# A statistic of a group or of a contrast, such as `mean_ctrl` or `KO.vs.WT.padj`.
names_statistic = re.compile(
    r"(?:^|[\W_])(?:mean|avg|average|median|stdev|log2?.?fc|log2.?fold.?change|fold.?change"
    r"|[pq].?val(?:ue)?|p.?adj|fdr)(?:$|[\W_])",
    re.IGNORECASE,
).search
names_average = re.compile(r"(?i)(?:^|[\W_])(?:mean|avg|average|median)(?:$|[\W_])").search
_LABELS_SAMPLES = {"class", "label", "group", "batch", "cluster", "condition", "subtype"}
_SHEET_WORD = re.compile(
    "age|sex|gender|bmi|weight|height|years?|yrs?|months?|weeks?|days?|hours?|date|time|timepoint"
    "|visit|order|run|injection|batch|plate|lane|well|cage|replicate|dose|latitude|longitude"
    "|elevation|depth|temperature|rin|pmi|ph|diet|treatment|diagnosis|disease|genotype|tissue"
    "|stage|grade|status|site|cohort|condition|phenotype|outcome|smoker|smoking|subject|patient"
    "|donor"
)
# What may stand beside such a word. Any other makes a measurement of it, as in `plant_height`.
_QUALIFIER = re.compile(
    "at|of|in|to|since|post|last|id|no|nr|num|number|code|group|type|point|sample|sampling|study"
    "|collection|collected|storage|extraction|processing|acquisition|analysis|sequencing|seq|read"
    "|library|rna|dna|ms|technical|biological|host|body|birth|maternal|gestational|baseline|onset"
    "|enrol+ment|surgery|death|follow|up|followup|survival|os|pfs|dfs|rfs|vital|duration|clinical"
    "|tumou?r|pack|experiment|start|end|infection|score|value"
    r"|k?g|mg|lbs?|[cm]?m|k?g?m[2²]|y|mo|wks?|d|h|hrs?|min|c|deg|celsius|(?:day|week|month)\d+"
)
groups_samples = label_test(
    "(?:sex|gender|diet|treatment|diagnosis|condition|genotype|phenotype|cohort|timepoint|batch)"
    "(?:group)?|(?:disease|study|sample|patient)(?:group|status|state|type)"
)
"""Stricter than `describes_samples`, since features have an order, a site and a status too."""
names_samples = label_test(
    "(?:sample|patient|subject|donor|participant|individual|mouse|animal|specimen)s?"
    "(?:id|name|no|number|code)?"
)
_says_tally = label_test(
    f"{_SUMMARY}|eweight|libsize|librarysize"
    # Reads that STAR and old versions of HTSeq could not give to a gene.
    "|n(?:unmapped|multimapping|nofeature|ambiguous)"
    "|nofeature|ambiguous|toolowaqual|notaligned|alignmentnotunique"
)
# HTSeq marks such rows with two underscores and DEXSeq with one, before which R puts an X.
# HUMAnN's are in capitals, and it splits them by species too.
_MARKED_TALLY = re.compile(
    r"X?_(?:_[a-z]\w+(?:[\[.].*)?|empty|lowaqual|notaligned|ambiguous[a-z_]*)"
    r"|(?:(?:READS_)?UNMAPPED|UNINTEGRATED|UNGROUPED)(?:[|:].*)?"
)
marks_humann = re.compile(
    r"(?:READS_)?UNMAPPED|UNINTEGRATED|UNGROUPED|.+_Abundance[-.][A-Z]+s?|[^_|]+\|g__\w+\.s__.+"
).fullmatch
# KEGG's orthologues, enzymes by their EC number, COGs, and MetaCyc's reactions.
_FUNCTION = re.compile(
    r"(?:K\d{5}|(?:EC:)?\d(?:\.(?:\d+|-)){3}|COG\d{4}|[\w.+-]*RXN[\w-]*)(?:$|[: ])"
)
_UNNAMED_TAXON = re.compile(
    "^(?:unknown|others?$|na$|root$|viruses|chloroplast|mitochondria)"
    "|unassigned|unclassified|uncultured|unidentified|incertae|metagenome|__|[;|]",
    re.IGNORECASE,
)
_LINEAGE = re.compile(r"(?:[dkpcofgs]|sk|D_\d)__|(?:Bacteria|Archaea|Eukaryota|Fungi)(?:$|[;|])")
is_probability = re.compile(
    r"(?!.*(?:log|%))(?:.*[\W_])?(?:[pq].?val(?:ue)?|p.?adj|fdr)(?:[\W_].*)?", re.IGNORECASE
).fullmatch
"""The names of statistics that must lie between 0 and 1."""
could_be_a_sample = re.compile(
    "(?!chr)[a-z]{1,3}|start|stop|stat|cell|sample|patient|subject|protein", re.IGNORECASE
).fullmatch
"""These may suggest annotation, but time points, treatments and tissues have such names too."""
ALSO_FEATURES = ("AGE", "pH", "run")
"""These suggest annotation, but an analyte or a gene has the name too."""
could_be_a_genus = re.compile(r"\[?[A-Z][a-z]{3,}(?:a|um|[aeiu]s|er|o|x)(?![a-z])").match
"""What begins as `Blautia` does, and `Calcium` too."""
is_not_detected = re.compile(
    r"[<>].*|(?i:n\W?[dqf]\W?|b?[lu]?lo[dq]|b[dq]l|blq|oor.*|(?:below|above) .*(?:lo[dq]|limit).*"
    r"|not.(?:detected|found|quantified)|undete(?:cted|rmined))"
).fullmatch
is_date = re.compile(
    r"\d{1,2}-(?:Mar|Sep|Oct|Nov|Dec|Feb|Apr)(?:-\d+)?|(?:Mar|Sep|Oct|Dec)-\d\d|\d{4}-\d\d-\d\d"
).fullmatch
"""What Excel makes of a gene symbol such as MARCH1."""
_FEATURES = {
    "gene": re.compile(
        r"ENS[A-Z]*[GT]\d{6,}|FBgn\d|WBGene\d|AT[1-5]G\d{5}|[NX][MR]_\d{6}|[a-z]{3}-(?:miR|let)-"
    ),
    "probe": re.compile(r".+_[as]t$|ILMN_\d|A_\d\d_P\d"),
    "CpG": re.compile(r"cg\d{6,}"),
    "protein": re.compile(
        r"(?:(?:sp|tr)\|)?(?:[OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z\d]{2}\d){1,2})(?:$|[;|-])"
    ),
    # A lineage, a numbered cluster of reads, DADA2's sequence, or QIIME's hash of one.
    "taxon": re.compile(
        rf"{_LINEAGE.pattern}|.*[ ;|:][dkpcofgs]__|(?i:z?otu|asv)[ _.-]?\d"
        r"|[ACGT]{50}|[\da-f]{32}$"
    ),
    "pathway": re.compile(r"[\w+-]*PWY[\w-]*(?:$|[:|])|UniRef\d+_"),
}
_LATIN = re.compile(
    # Antibodies are named after what they bind.
    r"(?!.*(?:Ig[AGME]|(?i:antibod|tit(?:er|re))))"
    r"[A-Za-z]+(?:coccus|bacter|bacteri(?:um|a)|bacillus|monas|ella|vibrio|myces|spira|oides|aceae"
    r"|ales|plasma|clostridium)(?:$|[ _.])"
)
says_taxa = label_test(
    "(?:otu|asv|taxon|clade)s?(?:id|name)?|taxa|taxonomy(?:id)?|consensuslineage|genus|phylum"
)
"""The heads of a column of taxa, such as `#OTU ID` and `taxonomy`."""
_FEATURE_WORD = re.compile(r"(?:gene|feature|probe|protein|otu|asv|pc)[ _.-]?\d+$", re.IGNORECASE)
_SAMPLE = re.compile(
    r"GSM\d|[SED]RR\d|TCGA[-.]|GTEX[-.]|[ACGT]{14,49}(?![ACGT])"
    r"|(?:sample|patient|subject|donor|cell)[ _.-]?\d",
    re.IGNORECASE,
)
_COMMON_GENES = frozenset({"ACTB", "GAPDH", "TP53", "MYC", "EGFR", "B2M", "A1BG", "A2M", "VIM"})
_NAMES_TRIED = 500


def is_id_label(name: str) -> bool:
    """Tell whether this heads a column of names, as `gene`, `Sample ID` or `ID_REF` do."""
    return bool(_is_id_word(name) or _ENDS_IN_ID.fullmatch(name))


def is_not_a_sample(name: str) -> bool:
    """Tell whether this names an annotation or a summary of features, such as `Length`."""
    return is_id_label(name) or _describes_features(name) or bool(names_statistic(name))


def is_tally(name: str) -> bool:
    """Tell whether this names a sum over features, which is no use as annotation."""
    # No such word ends in a digit, and most features' names do.
    return bool(_MARKED_TALLY.fullmatch(name)) or (not name[-1:].isdigit() and _says_tally(name))


def is_not_a_feature(name: str) -> bool:
    """Tell whether this names an annotation or a summary of samples, such as `Total`."""
    return is_tally(name) or (not name[-1:].isdigit() and squash(name) in _LABELS_SAMPLES)


def describes_samples(name: str) -> bool:
    """Tell whether this names something that a sample sheet holds, such as `age` or `RunOrder`."""
    words = re.findall(r"[^\W_]+", re.sub("(?<=[a-z]{2})(?=[A-Z])", " ", name).lower())
    rest = [word for word in words if not _SHEET_WORD.fullmatch(word)]
    return len(rest) < len(words) and all(map(_QUALIFIER.fullmatch, rest))


def names_features(label: str) -> bool:
    """Tell whether this heads a column of features, as `gene` does and a bare `id` does not."""
    is_neutral = re.fullmatch("(?:id|name|index|identifier|row)+s?", squash(label))
    return is_id_label(label) and not is_neutral and not names_samples(label)


def is_taxon(name: str) -> bool:
    """Tell whether this is a lineage, a Latin name, or the reads that have neither."""
    is_latin = any(word[:1].isupper() and _LATIN.match(word) for word in re.split(r"\W", name))
    return bool(is_latin or _LINEAGE.match(name) or _UNNAMED_TAXON.search(name))


def feature_kind(names: Collection[str]) -> str | None:
    """Give "gene", "probe", "CpG", "protein", "taxon" or "pathway", if most names are such."""
    return next((kind for kind, pattern in _FEATURES.items() if _most(names, pattern)), None)


def look_like_features(names: Collection[str]) -> bool:
    """Judge by identifiers, by words such as `gene_1`, and by well-known genes."""
    genes = _COMMON_GENES.intersection(map(str.upper, names))
    kind = feature_kind(names)
    # Samples called L1S101 or P10001 have the form of accessions, but not their variety.
    if kind == "protein" and not any("|" in name or name.startswith("A0A") for name in names):
        starts = {name[:1] for name in names}
        kind = kind if len(starts) > 1 and starts & set("OPQ") else None
    return bool(kind) or _most(names, _FEATURE_WORD) or len(genes) > 2


def look_like_taxa(names: Collection[str]) -> bool:
    """Judge bare Latin names by their endings, which about half of all bacterial genera have."""
    return _most(names, _LATIN, share=0.25)


def look_like_functions(names: Collection[str]) -> bool:
    """Judge by the identifiers that a community's genes are regrouped under."""
    return _most(names, _FUNCTION)


def look_like_samples(names: Collection[str]) -> bool:
    """Judge by accessions, barcodes, and words such as `patient_1`."""
    return _most(names, _SAMPLE)


def _most(names: Collection[str], pattern: re.Pattern[str], share: float = 0.5) -> bool:
    tried = list(names)[:: max(1, len(names) // _NAMES_TRIED)]
    if not any(map(pattern.match, tried[:: 1 + len(tried) // 40])):
        return False
    return sum(bool(pattern.match(name)) for name in tried) > share * len(tried)
