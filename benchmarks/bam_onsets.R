# For each pair in a table: the first time at which a GAMM's difference curve excludes zero.
suppressMessages(library(mgcv))
frames <- read.csv(commandArgs(TRUE)[1], stringsAsFactors = TRUE)
for (pair in split(frames, frames$pair)) {
  pair$side <- ordered(pair$side)
  contrasts(pair$side) <- "contr.treatment"
  pair$first <- pair$time == 0
  model <- bam(
    value ~ side + s(time, k = 20) + s(time, by = side, k = 20) + s(speaker, bs = "re"),
    data = pair, rho = 0.8, AR.start = first, discrete = TRUE
  )
  times <- sort(unique(pair$time))
  rows <- lapply(levels(pair$side), function(side) {
    predict(model, data.frame(time = times, side = side, speaker = pair$speaker[1], first = FALSE), type = "lpmatrix")
  })
  contrast <- rows[[2]] - rows[[1]]
  differs <- abs(contrast %*% coef(model)) > 1.96 * sqrt(rowSums(contrast %*% vcov(model) * contrast))
  cat(c(times[differs], NaN)[1], "\n")
}
