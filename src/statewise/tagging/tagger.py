"""A tagger: a vocabulary and a network, kept together in a folder."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn

from statewise.corpora.vocabulary import Vocabulary
from statewise.networks.tagger import TaggerNetwork
from statewise.support.files import read_versioned, replacing, write_versioned

FORMAT_VERSION = 1
WORDS_AT_ONCE = 2000


@dataclass
class Tagger:
    vocabulary: Vocabulary
    network: TaggerNetwork

    @torch.no_grad()
    def logits(self, sentences: Sequence[Tensor]) -> Tensor:
        """A row for each word of the numbered `sentences`, without dropout."""
        self.network.eval()
        device = self.network.head.weight.device
        lengths = torch.tensor([len(sentence) for sentence in sentences])
        sizes = (lengths.cumsum(0) // WORDS_AT_ONCE).unique_consecutive(return_counts=True)[1]
        batches = lengths.split(sizes.tolist())
        words = torch.cat(list(sentences)).to(device).split([int(one.sum()) for one in batches])
        return torch.cat([self.network(*batch) for batch in zip(words, batches, strict=True)]).cpu()

    def tag_with_confidence(self, words: Sequence[str]) -> list[tuple[str, float]]:
        logits = self.logits([torch.tensor(self.vocabulary.number_words(words))])
        confidences, tags = logits.softmax(-1).max(-1)
        names = [self.vocabulary.tags[tag] for tag in tags.tolist()]
        return list(zip(names, confidences.tolist(), strict=True))

    def save(self, folder: Path) -> None:
        with replacing(folder) as scratch:
            description = {**asdict(self.vocabulary), "max_norm": self.network.embedding.max_norm}
            write_versioned(scratch / "tagger.json", "tagger", FORMAT_VERSION, description)
            (scratch / "weights.safetensors").write_bytes(save(self.network.state_dict()))

    @classmethod
    def load(cls, folder: Path | str) -> Self:
        folder = Path(folder)
        stored = read_versioned(folder / "tagger.json", "tagger", FORMAT_VERSION)
        weights = load_file(folder / "weights.safetensors")
        embedding = nn.Embedding.from_pretrained(
            weights["embedding.weight"], max_norm=stored["max_norm"]
        )
        hidden = weights["rnn.weight_hh_l0"].shape[1]
        network = TaggerNetwork(embedding, hidden, len(stored["tags"]))
        network.load_state_dict(weights)
        vocabulary = Vocabulary(
            tuple(stored["words"]), tuple(stored["tags"]), stored["lower_lookup"]
        )
        return cls(vocabulary, network)
