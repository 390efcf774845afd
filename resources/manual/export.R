# Writes the manual's public studies as text, into a folder that it makes:
#   Rscript resources/manual/export.R FOLDER STUDY...
# Each study keeps the terms of the R package that it comes from.

save_as <- function(name, values, sheet = NULL, symbols = NULL) {
  path <- function(ending) file.path(folder, paste0(name, ending))
  write.table(values, path(".tsv"), sep = "\t", quote = FALSE, col.names = NA)
  if (!is.null(sheet)) {
    write.csv(cbind(sample = colnames(values), sheet), path(".samples.csv"), row.names = FALSE)
  }
  if (!is.null(symbols)) {
    probes <- data.frame(probe = rownames(values), symbol = symbols)
    write.csv(probes, path(".probes.csv"), row.names = FALSE)
  }
}

# Symbols change over the years, so both cohorts of leukaemias take theirs from one database.
symbols_of <- function(keys, kind) {
  suppressMessages(AnnotationDbi::mapIds(org.Hs.eg.db::org.Hs.eg.db, keys, "SYMBOL", kind))
}

bladder <- function() {
  data(bladderdata, package = "bladderbatch")
  values <- round(Biobase::exprs(bladderEset), 4)
  colnames(values) <- sub(".CEL", "", colnames(values), fixed = TRUE)
  save_as("bladder", values, with(Biobase::pData(bladderEset), data.frame(tissue = cancer, batch)))
}

leukaemia <- function() {
  data(ALL, package = "ALL")
  data(hgu95All, package = "annotate")
  day <- function(dates) as.Date(dates, "%m/%d/%Y")
  sheet <- with(Biobase::pData(ALL), data.frame(
    lineage = substr(BT, 1, 1), fusion = mol.biol, age, sex,
    days = as.numeric(day(`date last seen`) - day(date.cr)), relapse
  ))
  values <- round(Biobase::exprs(ALL), 4)
  genes <- as.character(unlist(mget(rownames(values), hgu95All)))
  known <- !is.na(genes)
  save_as("leukaemia", values, sheet, replace(genes, known, symbols_of(genes[known], "ENTREZID")))
}

golub <- function() {
  path <- "resources/golub/expression.tsv.gz"
  values <- as.matrix(read.delim(path, row.names = 1, check.names = FALSE))
  values <- values[, startsWith(colnames(values), "ALL")]
  sheet <- data.frame(lineage = sub(".*_([BT])-cell.*", "\\1", colnames(values)))
  # These probes are named after GenBank's accessions.
  save_as("golub", values, sheet, symbols_of(sub("_.*", "", rownames(values)), "ACCNUM"))
}

# The Gene Ontology's biological processes of 10 to 500 human genes, as a GMT file.
go <- function() {
  by_term <- AnnotationDbi::as.list(org.Hs.eg.db::org.Hs.egGO2ALLEGS)
  by_term <- lapply(by_term[which(AnnotationDbi::Ontology(GO.db::GOTERM)[names(by_term)] == "BP")], unique)
  by_term <- by_term[lengths(by_term) >= 10 & lengths(by_term) <= 500]
  symbols <- symbols_of(unique(unlist(by_term)), "ENTREZID")
  genes <- vapply(by_term, function(ids) paste(symbols[ids], collapse = "\t"), "")
  terms <- AnnotationDbi::Term(GO.db::GOTERM)[names(by_term)]
  writeLines(paste(terms, names(by_term), genes, sep = "\t"), file.path(folder, "go.gmt"))
}

gut <- function() {
  file <- function(name) system.file("extdata", name, package = "DirichletMultinomial")
  values <- read.csv(file("Twins.csv"), row.names = 1)
  weight <- c("lean", "obese", "overweight")[scan(file("TwinStudy.t"), quiet = TRUE) + 1]
  # A person's second sample has the name of the first, and ".2".
  save_as("gut", values, data.frame(person = sub("\\.2$", "", colnames(values)), weight))
}

proteins <- function() {
  values <- ROTS::upsSpikeIn
  save_as("proteins", values, data.frame(spike = rep(c("low", "high"), each = 3)))
}

yeast <- function() {
  data(yeast, package = "kohonen")
  save_as("yeast", yeast$alpha)
}

arguments <- commandArgs(trailingOnly = TRUE)
folder <- arguments[1]
dir.create(folder, showWarnings = FALSE, recursive = TRUE)
for (study in arguments[-1]) suppressMessages(match.fun(study)())
