"""Reading tables from files and DataFrames, and writing them safely."""
