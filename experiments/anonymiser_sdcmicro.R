# Run sdcMicro's local suppression, for `experiments.anonymisers`. It reads the quasi-identifiers as
# CSV on standard input, and prints its CPU seconds, then the table with suppressed cells left empty.
suppressPackageStartupMessages(library(sdcMicro))
table <- read.csv(file("stdin"), colClasses = "factor", check.names = FALSE)
headings <- names(table)
names(table) <- make.names(headings)  # sdcMicro puts them in expressions
k <- as.integer(commandArgs(trailingOnly = TRUE)[1])
took <- system.time(found <- localSuppression(createSdcObj(table, keyVars = names(table)), k = k))
cat(took[["user.self"]] + took[["sys.self"]], "\n")
write.csv(setNames(extractManipData(found), headings), stdout(), row.names = FALSE, na = "")
