"""One module a rule. Each `run(job)` reads its inputs and returns the files of its output."""
