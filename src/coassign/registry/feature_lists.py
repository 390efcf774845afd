"""The built-in lists of features. The genes of human and mouse are in inputs/gene_lists/."""

FEATURE_LISTS = {
    "sex": "XIST, and the genes that lie on the Y chromosome alone. For CpG probes, regions and "
    "SNPs, all that lie on X or Y.",
    "mitochondrial": "The genes of the mitochondrial genome.",
    "ribosomal": "The proteins of the cytoplasmic ribosome.",
    "haemoglobin": "The subunits of haemoglobin.",
    "controls": "Control probes and spike-ins, with Affymetrix's probes for housekeeping genes.",
}
