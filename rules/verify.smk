# It reads a folder of runs, so a better prover retrains nothing.
rule give_verdicts:
    input:
        input_of_run,
    output:
        "models/{study}/{folder}/record.json",
    log:
        "logs/{study}/{folder}.log",
    wildcard_constraints:
        folder=rf"{VERDICTS}-[\w-]+",
    priority: priority_of_run
    group:
        group_of_run
    conda:
        "../envs/train.yaml"
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=minutes_of_run,
    params:
        statewise=STATEWISE,
        identity=identity_of_run,
        reads=file_read_by_run,
    shell:
        RUN
