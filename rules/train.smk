rule train_parity:
    input:
        input_of_run,
    output:
        "models/{study}/{folder}/record.json",
    log:
        "logs/{study}/{folder}.log",
    wildcard_constraints:
        folder=r"parity-[\w-]+",
    conda:
        "../envs/train.yaml"
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=20,
    params:
        statewise=STATEWISE,
        identity=lambda wildcards: run_of(wildcards).model_dump_json(),
        reads=file_read_by_run,
    shell:
        "{params.statewise} run {params.identity:q} {output:q} {params.reads:q} 2>&1 | tee {log:q}"


use rule train_parity as check_handset with:
    wildcard_constraints:
        folder=r"handset-[\w-]+",


use rule train_parity as train_recognition with:
    wildcard_constraints:
        folder=r"recognition-[\w-]+",


use rule train_parity as train_prediction with:
    wildcard_constraints:
        folder=r"prediction-[\w-]+",


use rule train_parity as score_baseline with:
    wildcard_constraints:
        folder=r"baseline-[\w-]+",


use rule train_parity as train_tagger with:
    wildcard_constraints:
        folder=r"tagger-[\w-]+",
    # The longest jobs start first, so that none is left running alone at the end.
    priority: lambda wildcards: run_of(wildcards).job.epochs * run_of(wildcards).job.hidden
    resources:
        mem_mb=growing(1200),
        runtime=lambda wildcards: 10 + run_of(wildcards).job.epochs,
