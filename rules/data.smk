rule generate_strings:
    output:
        "data/{study}/{folder}/dataset.json",
    log:
        "logs/{study}/{folder}.log",
    wildcard_constraints:
        folder=r"\w+-strings-[\w-]+",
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


use rule generate_strings as fetch_corpus with:
    wildcard_constraints:
        folder=r"corpus-[\w-]+",


# Cluster nodes often have no network.
localrules:
    fetch_corpus,
