"""Know control probes, spike-ins and control wells, which measure the assay and not the samples."""

import re
from collections.abc import Collection, Iterable, Mapping

from coassign.inputs.cells import label_test, squash

# Affymetrix's controls for the sample's own housekeeping genes and ribosomal RNA.
_OF_THE_SAMPLE = r"AFFX[-._](?i:hum|hsac07|m27830|rat_|.*(?:gapdh|actin|18s|28s))"
_OF_THE_ASSAY = "|".join(
    [
        r"ERCC[-._]\d{5}|SIRV\d{3}|UniSp\d|(?i:spike.?in[\W_\d])",
        rf"(?!{_OF_THE_SAMPLE})AFFX[-._]",
        # nCounter; then GeoMx, CosMx, Xenium and MERSCOPE.
        r"(?:POS|NEG)[_.][A-H](?:$|[ (.])|LIG_(?:POS|NEG)_",
        r"Neg(?:Probe|Prb|Control(?:Probe|Codeword))|(?:BLANK|Blank)[-_]\d+$",
        # Agilent; then Olink.
        r"\([+-]\)(?:E1A_|eQC|3xSLv1)|DarkCorner|GE_BrightCorner|NegativeControl",
        r"(?i:(?:inc|det|ext|amp)[ ._]ctrl)",
        r"(?i:(?:incubation|detection|extension|amplification).control)",
    ]
)
_CONTROL = re.compile(_OF_THE_ASSAY)
is_on_list = re.compile(f"{_OF_THE_ASSAY}|{_OF_THE_SAMPLE}").match
"""The names on the list `controls`, which has an array's housekeeping probes too."""
says_class = label_test(".*(?:class|classname|type|status|category)")
"""The heads of a column that could mark controls."""
# Not a gene's function, such as `Cell cycle control` or `Control of growth`.
_CONTROL_CLASS = re.compile(
    "(?:pos(?:itive)?|neg(?:ative)?|(?:in|ex)ternal|ext(?:ension)?|inc(?:ubation)?|det(?:ection)?"
    "|amp(?:lification)?|hyb(?:ridi[sz]ation)?|ligation|assay|probe|isotype|genomic|rna|affx)*"
    r"(?:control(?!s?of|l)|ctrl|spikein|ercc(?!\d$))\w*"
)
_PROBE_CLASS = re.compile(
    r"(?:protein|snv)?(?:pos(?:itive)?|neg(?:ative)?|\w+ctl|cellnorm)|ligation|binding|purification"
)
_WELL = re.compile(
    r"(?:CONTROL|(?i:(?:neg|negative|plate|sample)[ _-]?(?:ctrl|control))|IPC)(?![a-z])"
)
_MOST_WELLS = 0.25
"""A larger share of samples that are called controls is a group of the study."""


def named_as_controls(features: Mapping[int, str]) -> set[int]:
    """Find the features whose names show that they measure nothing from the sample."""
    return {i for i, name in features.items() if _CONTROL.match(name)}


def marked_as_controls(title: str, classes: Mapping[int, str]) -> set[int]:
    """Find the features that a column of their classes, such as `CodeClass`, calls controls."""
    levels, label = {text: squash(text) for text in set(classes.values())}, squash(title)
    # Elsewhere, positive and negative may be a mass spectrometer's modes.
    of_probes = label in ("codeclass", "classname", "controltype") or any(
        level.startswith("endogenous") for level in levels.values()
    )
    marks = {
        text
        for text, level in levels.items()
        if _CONTROL_CLASS.fullmatch(level)
        or (of_probes and _PROBE_CLASS.fullmatch(level))
        or (label == "controltype" and level == "1")
    }
    return {i for i, text in classes.items() if text in marks}


def control_wells(samples: Collection[str], types: Iterable[str] = ()) -> set[str]:
    """Find Olink's control wells, by their types where the file has those, or else by name."""
    if typed := dict(zip(samples, types, strict=False)):
        return {name for name, kind in typed.items() if squash(kind).endswith("control")}
    wells = {name for name in samples if _WELL.match(name)}
    return wells if len(wells) <= _MOST_WELLS * len(set(samples)) else set()
