"""Other taggers, each trained here and then called on lists of words."""

import random
import tempfile
from collections.abc import Callable, Sequence

from statewise.tagging.corpora.conllu import Passage
from statewise.tagging.corpora.sentences import Sentence

Tag = Callable[[Sequence[Sequence[str]]], list[list[str]]]


def nltk_perceptron(train: Sequence[Sentence]) -> Tag:
    from nltk.tag.perceptron import PerceptronTagger

    random.seed(0)
    tagger = PerceptronTagger(load=False)
    tagger.train([list(zip(one.words, one.tags, strict=True)) for one in train], nr_iter=5)
    return lambda sentences: [[tag for _, tag in tagger.tag(list(one))] for one in sentences]


def spacy_briefly(train: Sequence[Sentence]) -> Tag:
    """Its efficiency configuration, after one pass: its speed does not depend on more."""
    import spacy
    from spacy.cli.init_config import init_config
    from spacy.tokens import Doc
    from spacy.training import Example

    config = init_config(lang="en", pipeline=["tagger"], optimize="efficiency")
    nlp = spacy.util.load_model_from_config(config, auto_fill=True)
    examples = [
        Example.from_dict(Doc(nlp.vocab, list(one.words)), {"tags": list(one.tags)})
        for one in train
    ]
    optimiser = nlp.initialize(lambda: examples)
    for batch in spacy.util.minibatch(examples, 64):
        nlp.update(batch, sgd=optimiser)
    return lambda sentences: [
        [token.tag_ for token in document]
        for document in nlp.pipe(Doc(nlp.vocab, list(one)) for one in sentences)
    ]


def udpipe_briefly(train: Sequence[Sentence]) -> Tag:
    """After one iteration, likewise."""
    from ufal import udpipe

    def parsed(sentence: Sentence) -> udpipe.Sentence:
        reader, result = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentence()
        reader.setText(Passage.of(sentence.words).tagged(sentence.tags))
        reader.nextSentence(result)
        return result

    data = udpipe.Sentences(list(map(parsed, train)))
    options = "none", "iterations=1", "none"
    trained = udpipe.Trainer.train("morphodita_parsito", data, udpipe.Sentences(), *options)
    with tempfile.NamedTemporaryFile() as file:
        file.write(trained)
        file.flush()
        model = udpipe.Model.load(file.name)

    def tag(words: Sequence[str]) -> list[str]:
        sentence = udpipe.Sentence()
        for word in words:
            sentence.addWord(word)
        model.tag(sentence, model.DEFAULT)
        return [word.upostag for word in sentence.words][1:]

    return lambda sentences: list(map(tag, sentences))
