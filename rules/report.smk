rule list_runs:
    input:
        lambda wildcards: records_of(plan_for_report(wildcards)),
    output:
        "reports/{prefix}manifest/{digest}.json",
    log:
        "logs/{prefix}manifest-{digest}.log",
    localrule: True
    conda:
        "../envs/report.yaml"
    threads: 1
    resources:
        mem_mb=growing(300),
        runtime=5,
    params:
        statewise=STATEWISE,
        name=lambda wildcards: plan_for_report(wildcards).name,
        study=lambda wildcards: plan_for_report(wildcards).study.model_dump_json(exclude_unset=True),
        pins=lambda wildcards: json.dumps(plan_for_report(wildcards).pins),
    shell:
        "{params.statewise} manifest {params.name:q} {params.study:q} {params.pins:q} {output:q} 2>&1 | tee {log:q}"


rule write_report:
    input:
        lambda wildcards: manifest_for(plan_for_report(wildcards)),
    output:
        "reports/{prefix}index.html",
        "reports/{prefix}runs.csv",
        "reports/{prefix}claims.csv",
        "reports/{prefix}metrics.json",
        # Snakemake would empty an output folder, and these may hold the user's files too.
        update("reports/{prefix}figures/.statewise-files.json"),
        update("reports/{prefix}tables/.statewise-files.json"),
    log:
        "logs/{prefix}write_report.log",
    conda:
        "../envs/report.yaml"
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=15,
    params:
        statewise=STATEWISE,
    shell:
        "{params.statewise} report {input:q} 2>&1 | tee {log:q}"


# Local, so that one process opens the store and no cluster node does.
rule track:
    input:
        lambda wildcards: ancient(plan_of(wildcards.study).manifest),
    output:
        ".snakemake/tracked/{study}/{digest}",
    log:
        "logs/{study}/track-{digest}.log",
    localrule: True
    conda:
        "../envs/track.yaml"
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=60,
    params:
        statewise=STATEWISE,
    shell:
        "{params.statewise} track {input:q} {output:q} 2>&1 | tee {log:q}"


rule document_results:
    input:
        lambda wildcards: manifest_for(plan_of(DEFAULT), "docs", DOCUMENT),
    output:
        page="docs/results.md",
        figures=update("docs/figures/.statewise-files.json"),
    log:
        "logs/document_results.log",
    localrule: True
    conda:
        "../envs/report.yaml"
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=15,
    params:
        statewise=STATEWISE,
    shell:
        "{params.statewise} document {input:q} {output.page:q} 2>&1 | tee {log:q}"
