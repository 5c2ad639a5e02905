# Seconds per fit in R, on collinear data held in memory.
# usage: Rscript fits.R ROWS COLUMNS OWN_VARIANCE

# Loaded now, so that no timing includes it.
invisible(lapply(c("glmnet", "pls"), loadNamespace))

arguments <- as.numeric(commandArgs(trailingOnly = TRUE))
rows <- arguments[1]
columns <- arguments[2]
own <- arguments[3]
set.seed(0)
x <- matrix(rnorm(rows * columns, sd = sqrt(own)), rows) + rnorm(rows, sd = sqrt(1 - own))
y <- rowMeans(x) + rnorm(rows)
components <- min(10, columns - 1)

report <- function(work, peer, fit) {
  times <- c()
  while (sum(times) < if (length(times) < 2) 10 else 0.7) {
    start <- Sys.time()
    fit()
    times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
  }
  cat(work, ",", peer, ",", min(times), "\n", sep = "")
}

# The bare fitters, without the formula interface or the extras that prediction does not need.
if (rows > columns) report("ols", "R lm.fit", function() .lm.fit(cbind(1, x), y))
report("ridge", "R glmnet", function() glmnet::glmnet(x, y, alpha = 0, lambda = sd(y) / rows))
report("pcr", "R pls", function() pls::svdpc.fit(x, y, components, stripped = TRUE))
report("pls", "R pls", function() pls::kernelpls.fit(x, y, components, stripped = TRUE))
