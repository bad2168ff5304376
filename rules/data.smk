rule fetch_corpus:
    output:
        "data/{study}/{folder}/dataset.json",
    log:
        "logs/{study}/{folder}.log",
    wildcard_constraints:
        folder=r"corpus-[\w-]+",
    priority: 100_000_000
    conda:
        "../envs/train.yaml"
    threads: 1
    resources:
        mem_mb=growing(800),
        runtime=10,
    params:
        statewise=STATEWISE,
        identity=lambda wildcards: plan_of(wildcards.study).data[wildcards.folder].model_dump_json(),
    shell:
        "{params.statewise} prepare {params.identity:q} {output:q} >{log:q} 2>&1"


# Cluster nodes often have no network.
localrules:
    fetch_corpus,


use rule fetch_corpus as generate_strings with:
    wildcard_constraints:
        folder=r"(?!corpus-)[\w-]+",
    group:
        "strings"
