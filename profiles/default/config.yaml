# Snakemake applies this to every run, on top of any other profile.
scheduler: greedy
rerun-triggers: [mtime] # all else is in the digests that name the files
ignore-incomplete: true # outputs are renamed into place, so one that exists is whole
nolock: true # the workflow takes its own lock, which cannot outlive a crash
show-failed-logs: true
quiet: [host, reason]
