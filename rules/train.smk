# A rule for each kind of run, as its experiment describes it, such as train_tagger.
for kind in RULES:
    if kind.prefix != VERDICTS:

        rule:
            name:
                kind.name
            input:
                input_of_run,
            output:
                "models/{study}/{folder}/record.json",
            log:
                "logs/{study}/{folder}.log",
            wildcard_constraints:
                folder=rf"{kind.prefix}-[\w-]+",
            # The longest jobs start first, so that none is left running alone at the end.
            priority: priority_of_run
            group:
                group_of_run
            conda:
                f"../envs/{kind.environment}.yaml"
            threads: 1
            resources:
                mem_mb=growing(kind.megabytes),
                runtime=minutes_of_run,
            params:
                statewise=STATEWISE,
                identity=identity_of_run,
                reads=file_read_by_run,
            shell:
                RUN
