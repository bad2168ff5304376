"""The `statewise` command. Each command imports what it needs when it runs, to start quickly."""

from statewise.cli import extracting, languages, training, verifying
from statewise.support.commands import new_app, run_app

app = new_app("Did a recurrent network learn a reusable state machine, or only fit its data?")
for command in (
    verifying.verify,
    verifying.check,
    extracting.extract,
    training.sweep,
    languages.language,
    languages.label,
    training.prune,
):
    app.command()(command)


def main() -> None:
    run_app(app)
