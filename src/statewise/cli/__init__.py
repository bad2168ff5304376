"""The `statewise` command. Each command imports what it needs when it runs, to start quickly."""

from statewise.cli import extract, languages, repair, study_folder, sweep, tagger, trace, verify
from statewise.cli.options import with_conventions
from statewise.support.commands import new_app, run_app

app = new_app("Did a recurrent network learn a reusable state machine, or only fit its data?")
for on_a_model in verify.verify, verify.check, repair.repair, extract.extract, trace.trace:
    app.command()(with_conventions(on_a_model))
for command in (
    sweep.sweep, languages.language, languages.label, tagger.train_tagger, tagger.tag, tagger.score,
    study_folder.init, study_folder.prune,
):  # fmt: skip
    app.command()(command)


def main() -> None:
    run_app(app)
