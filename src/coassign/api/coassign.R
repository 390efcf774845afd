# Consensus clustering by coassign, with the arguments of ConsensusClusterPlus.
#
# It gives a list of length maxK. Element k holds consensusMatrix, consensusTree, consensusClass,
# ml and clrs, and also E (the runs behind each pair) and verdict (the content of verdict.json).
# It needs the package jsonlite, and `command` must start coassign.
coassign <- function(d, maxK = 3, reps = 10, pItem = 0.8, pFeature = 1, clusterAlg = "hc",
                     title = "untitled_consensus_cluster", innerLinkage = "average",
                     finalLinkage = "average", distance = "pearson", ml = NULL, tmyPal = NULL,
                     seed = NULL, plot = NULL, writeTable = FALSE, weightsItem = NULL,
                     weightsFeature = NULL, verbose = FALSE, corUse = "everything",
                     command = "coassign") {
  refuse <- function(...) stop("coassign: ", ..., call. = FALSE)
  choose <- function(name, value, accepted, advice = "") {
    if (!(is.character(value) && length(value) == 1 && value %in% accepted)) {
      refuse("cannot honour this ", name, ". Accepted: ", toString(accepted), ".", advice)
    }
    value
  }
  for (name in c("ml", "tmyPal", "weightsItem", "weightsFeature")) {
    if (!is.null(get(name))) refuse("cannot honour ", name, ". Leave it out.")
  }
  choose("corUse", corUse, c("everything", "pairwise.complete.obs"))
  if (!is.null(plot)) choose("plot", plot, c("png", "pdf"))
  linkages <- c(average = "average", single = "single", complete = "complete",
                ward.D = "ward_d", ward = "ward_d", ward.D2 = "ward")
  choose("finalLinkage", finalLinkage, c(names(linkages), "mcquitty", "median", "centroid"))
  method <- switch(choose("clusterAlg", clusterAlg, c("hc", "pam", "km")),
    hc = list(algorithm = linkages[[choose("innerLinkage", innerLinkage, names(linkages))]]),
    pam = list(algorithm = "pam"),
    km = list(algorithm = "kmeans", starts = 1)
  )

  has_features <- !inherits(d, "dist")
  if (!has_features) {
    if (!is.null(plot)) refuse("cannot honour plot for a dist, since the report needs features.")
    distance <- "precomputed"
  } else if (clusterAlg == "km" && missing(distance)) {
    distance <- "euclidean"
  } else {
    choose("distance", distance, c("pearson", "spearman", "euclidean", "manhattan"),
           " For any other, give a dist as d.")
  }
  x <- if (inherits(d, "ExpressionSet")) Biobase::exprs(d) else as.matrix(d)
  if (!is.numeric(x)) refuse("d must hold numbers.")
  if (!nzchar(command <- Sys.which(command))) refuse("its command was not found. Give command.")

  dir.create(scratch <- tempfile("coassign"))
  is_kept <- !is.null(plot) || writeTable
  if (is_kept) dir.create(title, showWarnings = FALSE, recursive = TRUE)
  outdir <- file.path(normalizePath(if (is_kept) title else scratch), "coassign")
  command <- normalizePath(command)
  before <- setwd(scratch)
  on.exit({ setwd(before); unlink(scratch, recursive = TRUE) })

  # Every digit is kept, which write.table would not do.
  named <- function(names, word, n) {
    names <- enc2utf8(if (is.null(names)) paste0(word, seq_len(n)) else names)
    paste0('"', gsub('"', '""', names, fixed = TRUE), '"')
  }
  cells <- rbind(c("id", named(colnames(x), "sample", ncol(x))),
                 cbind(named(rownames(x), "feature", nrow(x)), array(sprintf("%.17g", x), dim(x))))
  writeLines(apply(cells, 1, paste, collapse = "\t"), "d.tsv", useBytes = TRUE)
  jsonlite::write_json(auto_unbox = TRUE, digits = NA, path = "config.json", list(
    outdir = outdir, input = list(matrix = "d.tsv", samples_in = "columns"), preprocess = "none",
    methods = list(c(method, name = clusterAlg, distance = distance)), k = list(max = maxK),
    resampling = list(runs = reps, sample_fraction = pItem, feature_fraction = pFeature),
    seed = if (is.null(seed)) 1 else abs(trunc(seed)), export_matrices = "all",
    report = list(figures = if (is.null(plot)) "main" else "all")
  ))

  run <- function(target) {
    # R's own LD_LIBRARY_PATH can make Python load parts of another Python.
    said <- suppressWarnings(system2(command, c("run --config config.json --", target),
      stdout = TRUE, stderr = TRUE, env = if (.Platform$OS.type == "unix") "LD_LIBRARY_PATH="
    ))
    if (!is.null(attr(said, "status"))) refuse(paste(said, collapse = "\n"))
    if (verbose) message(paste(said, collapse = "\n"))
    said
  }
  read_table <- function(...) {
    read.delim(file.path(outdir, ...), check.names = FALSE, colClasses = c(sample = "character"))
  }
  read_square <- function(k, name) {
    unname(as.matrix(read_table("coclustering", clusterAlg, sprintf("k%d.%s.tsv", k, name))[-1]))
  }
  # What was read, dropped or doubted is indented.
  notes <- grep("^  \\S", run("coclustering"), value = TRUE)
  if (!verbose) message(paste(trimws(notes), collapse = "\n"))
  derived <- read_table("tables", "derived_partitions.tsv")

  results <- lapply(2:maxK, function(k) {
    C <- read_square(k, "C")
    if (ncol(C) != ncol(x)) refuse("not every column of d was taken as a sample.")
    tree <- if (!anyNA(C)) stats::hclust(stats::as.dist(1 - C), finalLinkage)
    if (is.null(tree) && finalLinkage != "average") refuse("some pairs are undefined. Raise reps.")
    classes <- if (is.null(tree)) derived$derived_cluster[derived$k == k] else stats::cutree(tree, k)
    palette <- grDevices::hcl.colors(max(classes, na.rm = TRUE), "Dark 3")
    list(consensusMatrix = C, consensusTree = tree,
         consensusClass = stats::setNames(classes, colnames(x)), ml = C,
         clrs = list(palette[classes], length(palette), palette), E = read_square(k, "E"))
  })
  if (any(vapply(results, function(each) is.null(each$consensusTree), TRUE))) {
    warning("Some pairs were never clustered in one run, so their consensus is NA, there is no ",
            "consensusTree, and the classes rest on the other pairs. Raise reps.", call. = FALSE)
  }

  verdict <- NULL
  if (has_features) {
    run(if (is_kept) "all" else "verdict")
    verdict <- jsonlite::read_json(file.path(outdir, "verdict.json"))
    message(verdict$sentence, if (is_kept) paste0("\nReport: ", file.path(outdir, "report.html")))
    for (each in verdict$warnings) if (!each$remark) warning(each$message, call. = FALSE)
  } else {
    message("There is no verdict, since that needs features and d is a dist.")
  }
  colours <- do.call(rbind, lapply(results, function(each) each$clrs[[1]]))
  structure(c(list(colours), lapply(results, c, list(verdict = verdict))), verdict = verdict)
}
