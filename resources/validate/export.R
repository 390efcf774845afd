# Writes the two cohorts of docs/validate.md as text, into the working directory.
# They keep their own terms: see the Bioconductor package ALL, and resources/golub/README.md.
suppressMessages(library(org.Hs.eg.db))
save_as <- function(name, values, sheet, symbols) {
  write.table(values, paste0(name, ".tsv"), sep = "\t", quote = FALSE, col.names = NA)
  write.csv(cbind(id = colnames(values), sheet), paste0(name, ".samples.csv"), row.names = FALSE)
  write.csv(data.frame(probe = rownames(values), symbol = symbols), paste0(name, ".probes.csv"), row.names = FALSE)
}

data(ALL, package = "ALL")
data(hgu95All, package = "annotate")
day <- function(dates) as.Date(dates, "%m/%d/%Y")
sheet <- pData(ALL)
sheet$lineage <- substr(sheet$BT, 1, 1)
sheet$days <- as.numeric(day(sheet$`date last seen`) - day(sheet$date.cr))
# Symbols change over the years, so both cohorts take theirs from one database.
genes <- as.character(unlist(mget(featureNames(ALL), hgu95All)))
symbols <- with(toTable(org.Hs.egSYMBOL), symbol[match(genes, gene_id)])
save_as("chiaretti", round(exprs(ALL), 4), sheet[c("lineage", "age", "sex", "days", "relapse")], symbols)

golub <- as.matrix(read.delim("expression.tsv.gz", row.names = 1, check.names = FALSE))
golub <- golub[, startsWith(colnames(golub), "ALL")]
sheet <- data.frame(lineage = sub(".*_([BT])-cell.*", "\\1", colnames(golub)))
# These probes are named after GenBank's accessions.
accessions <- sub("_.*", "", rownames(golub))
save_as("golub", golub, sheet, suppressMessages(mapIds(org.Hs.eg.db, accessions, "SYMBOL", "ACCNUM")))
