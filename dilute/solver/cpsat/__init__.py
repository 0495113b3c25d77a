"""CP-SAT on some or all of the cells, with cuts added as the miner finds them broken."""
