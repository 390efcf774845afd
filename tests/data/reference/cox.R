# Writes cox.json: a simulated cohort with tied times and gaps, and what coxph makes of it.
library(survival)
set.seed(27)
n <- 120
d <- data.frame(cluster = rep(1:3, 40), age = round(runif(n, 30, 80)), grade = sample(c(2, 3, 10), n, TRUE))
d$time <- round(rexp(n, 0.02 * d$cluster * exp(0.02 * (d$age - 55))) / 3)
d$event <- rbinom(n, 1, 0.75)
d$age[c(4, 50)] <- NA
d$grade[c(4, 9, 77)] <- NA
# Its hazard is high early and low late.
d$early <- as.numeric((d$time < 4 | d$time > 20) == (runif(n) < 0.9))

fitted <- function(terms, data = d, zph = TRUE) {
  fit <- suppressWarnings(coxph(update(Surv(time, event) ~ 1, terms), data, iter.max = 50))
  said <- summary(fit)
  list(estimates = cbind(said$conf.int[, c(1, 3, 4), drop = FALSE], said$coefficients[, 5]),
       proportional = if (zph) head(cox.zph(fit)$table[, "p"], -1), samples = fit$n, wald = said$waldtest[["pvalue"]])
}
# The cohort of study.json, whose arrays each stand on their own.
study <- paste(readLines("study.json"), collapse = "")
array_of <- function(key) scan(text = sub(paste0('.*?"survival":\\{.*?"', key, '":\\[(.*?)\\].*'), "\\1", study, perl = TRUE), sep = ",", quiet = TRUE)
# The only patient of one site, or of one cluster, dies first. Times are one age less another.
lone <- transform(d, time = c(0, time[-1] + 1), event = c(1, event[-1]), site = c(1, rep(0, n - 1)))
start <- round(runif(n, 40, 80), 1)
rounded <- transform(d, time = round(start + time / 10 + 0.1, 1) - start)
fourth <- suppressWarnings(coxph(Surv(time, event) ~ factor(ifelse(site, 4, cluster)), lone, iter.max = 50))
curve <- survfit(Surv(time, event) ~ 1, rounded)
models <- list(
  lone = fitted(~ factor(cluster) + site, lone),
  fourth = list(likelihood_p = pchisq(2 * diff(fourth$loglik), 3, lower.tail = FALSE), ratios = exp(unname(coef(fourth)[1:2]))),
  rounded = c(fitted(~ factor(cluster) + age, rounded), list(
    start = start, logrank = survdiff(Surv(time, event) ~ cluster, rounded)$chisq, at_risk = curve$n.risk, survival = curve$surv
  )),
  position = fitted(~ scale(position), data.frame(sapply(c("time", "event", "position"), array_of)), FALSE),
  alone = fitted(~ factor(cluster)),
  adjusted = fitted(~ factor(cluster) + age + factor(grade)),
  crossing = fitted(~ factor(cluster) + early),
  eventless = fitted(~ factor(cluster) + age, transform(d, event = event * (cluster != 3)), FALSE)
)
numbers <- function(x) paste0("[", paste(ifelse(is.finite(x), sprintf("%.12g", x), "null"), collapse = ","), "]")
object <- function(x) paste0("{", paste0('"', names(x), '":', sapply(x, function(each)
  if (is.list(each)) object(each) else numbers(each)), collapse = ",\n"), "}")
writeLines(object(c(list(version = unlist(packageVersion("survival")), cohort = as.list(d)), models)), "cox.json")
