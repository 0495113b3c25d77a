"""The command line. Each command imports its numerical code only when it runs."""
