# Run sdcMicro's local suppression, for `experiments.anonymisers`. It reads the quasi-identifiers as
# CSV on standard input, and prints its CPU seconds, then the table with suppressed cells left empty.
suppressPackageStartupMessages(library(sdcMicro))
table <- read.csv(file("stdin"), colClasses = "factor", check.names = FALSE)
k <- as.integer(commandArgs(trailingOnly = TRUE)[1])
took <- system.time(found <- localSuppression(createSdcObj(table, keyVars = names(table)), k = k))
cat(took[["user.self"]] + took[["sys.self"]], "\n")
write.csv(extractManipData(found), stdout(), row.names = FALSE, na = "")
