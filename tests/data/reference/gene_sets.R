# Writes gene_sets.json: simulated scores and sets, and what limma's cameraPR and phyper make of them.
set.seed(38)
genes <- 300
scores <- round(rt(genes, 5), 4)
sets <- c(lapply(c(1, 2, 5, 20, 60, 299), sample, x = genes), list(order(scores)[1:15], order(-scores)[c(1:25, 200)]))
names(sets) <- paste0("set", seq_along(sets))
found <- limma::cameraPR(scores, sets, sort = FALSE)
chosen <- which(scores > 1)
shared <- sapply(sets, function(set) sum(set %in% chosen))
overlap_p <- phyper(shared - 1, lengths(sets), genes - lengths(sets), length(chosen), lower.tail = FALSE)

numbers <- function(x) paste0("[", paste(sprintf("%.15g", x), collapse = ","), "]")
parts <- c(
  limma = dQuote(packageVersion("limma"), FALSE),
  sets = paste0("[", paste(sapply(sets, function(set) numbers(set - 1)), collapse = ","), "]"),
  sapply(list(
    scores = scores, p = found$PValue, q = found$FDR, up = as.numeric(found$Direction == "Up"),
    overlap_p = overlap_p, overlap_q = p.adjust(overlap_p, "BH")
  ), numbers)
)
writeLines(paste0("{", paste0('"', names(parts), '":', parts, collapse = ",\n"), "}"), "gene_sets.json")
