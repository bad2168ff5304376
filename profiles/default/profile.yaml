# Snakemake applies this profile by itself.
# A run's path digests its code, parameters and pins, so no other trigger is needed.
rerun-triggers: [mtime]
rerun-incomplete: true
keep-going: true
# With thousands of like jobs the default scheduler spends longer choosing than they run.
scheduler: greedy
quiet: [rules, reason]
