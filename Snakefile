# snakemake --cores 8 reports/all         the default study, in params.yaml
# snakemake --cores 8 reports/NAME/all    the study in studies/NAME.yaml
from snakemake.utils import min_version

min_version("9.27")


include: "rules/common.smk"
include: "rules/slurm.smk"
include: "rules/data.smk"
include: "rules/train.smk"
include: "rules/verify.smk"
include: "rules/report.smk"


# The targets write no file of their own, so each call plans its study afresh.
rule:
    name:
        "reports/all"
    default_target: True
    input:
        everything_of(DEFAULT),


rule:
    name:
        "models/all"
    input:
        runs_of(DEFAULT),


for study in study_names()[1:]:

    rule:
        name:
            f"reports/{study}/all"
        input:
            everything_of(study),


onstart:
    begin()


onerror:
    explain_missing_corpus()
