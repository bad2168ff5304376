use rule train_parity as give_verdicts with:
    wildcard_constraints:
        folder=r"verdicts-[\w-]+",
    resources:
        mem_mb=growing(1000),
        runtime=lambda wildcards: 10 + run_of(wildcards).job.steps // 1_000_000,
