"""Each class is built from its counts of symbols and outputs, and is called in a way of its own.

`logits` is that way: from [string, position] to [string, position or 1, output]. It trains the
network and checks the verdicts. statewise does not know of it.
"""

import math
from typing import Any

import torch
import torch.nn.functional as F  # noqa: N812
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence


class Model(nn.Module):
    def logits(self, tokens: Tensor) -> Tensor:
        found: Tensor = self(tokens)
        return found if found.ndim == 3 else found.view(len(tokens), 1, -1)


class Tagger(Model):
    def __init__(self, symbols: int, outputs: int, cell: str = "GRU", **options: Any) -> None:
        super().__init__()
        options = {"hidden_size": 6, "batch_first": True} | options
        self.embedding = nn.Embedding(symbols, 6)
        self.rnn = getattr(nn, cell)(6, **options)
        self.fc = nn.Linear(options.get("proj_size") or options["hidden_size"], outputs)

    def forward(self, x: Tensor) -> Any:
        return self.fc(self.rnn(self.embedding(x))[0])


class Packed(Tagger):
    def forward(self, text: Tensor, lengths: Tensor) -> Any:  # type: ignore[override]
        packed = pack_padded_sequence(self.embedding(text), lengths.cpu(), True, False)
        _, (hidden, _) = self.rnn(packed)
        return self.fc(F.dropout(hidden[-1], 0.1, self.training))

    def logits(self, tokens: Tensor) -> Any:
        return self(tokens, torch.full([len(tokens)], tokens.shape[1]))[:, None]


class MaxPooled(Tagger):
    def forward(self, x: Tensor) -> Any:
        states = self.rnn(self.embedding(x))[0].permute(0, 2, 1)
        return self.fc(F.max_pool1d(states, kernel_size=states.size(2)).squeeze(2))


class Chunked(Tagger):
    """It keeps only its last 300 symbols, to save memory."""

    def forward(self, x: Tensor) -> Any:
        return super().forward(x[:, -300:])


class WordModel(Tagger):
    """Time comes first, the state is passed in and out, and the outputs are flattened."""

    def __init__(self, symbols: int, outputs: int, **options: Any) -> None:
        super().__init__(symbols, outputs, batch_first=False, **options)

    def init_hidden(self, batch: int) -> Any:
        zeros = torch.zeros(self.rnn.num_layers, batch, self.rnn.hidden_size)
        return (zeros, zeros) if isinstance(self.rnn, nn.LSTM) else zeros

    def forward(self, x: Tensor, hidden: Any) -> Any:  # type: ignore[override]
        states, hidden = self.rnn(self.embedding(x), hidden)
        return F.log_softmax(self.fc(states).view(-1, self.fc.out_features), dim=1), hidden

    def logits(self, tokens: Tensor) -> Any:
        flat = self(tokens.T, self.init_hidden(len(tokens)))[0]
        return flat.view(tokens.shape[1], len(tokens), -1).transpose(0, 1)


class Mixed(Model):
    def __init__(self, symbols: int, outputs: int) -> None:
        super().__init__()
        self.first, self.second = nn.GRU(symbols, 4), nn.RNN(4, 4)
        self.out = nn.Linear(4, outputs)

    def forward(self, x: Tensor) -> Any:
        return self.out(self.second(self.first(x)[0])[0])

    def logits(self, tokens: Tensor) -> Any:
        return self(F.one_hot(tokens.T, self.first.input_size).float()).transpose(0, 1)


class Wrapped(Model):
    def __init__(self, symbols: int, outputs: int, before: bool, activation: str) -> None:
        super().__init__()
        between = nn.LayerNorm(8) if activation == "LayerNorm" else getattr(nn, activation)()
        layers = nn.Linear(6, 8), between, nn.Dropout(0.05), nn.Linear(8, 6 if before else outputs)
        self.encoder = nn.Sequential(nn.Embedding(symbols, 6), *layers * before)
        self.gru = nn.GRU(6, 6, batch_first=True)
        self.head = nn.Linear(6, outputs) if before else nn.Sequential(*layers)

    def forward(self, x: Tensor) -> Any:
        return {"logits": self.head(self.gru(self.encoder(x))[0])}

    def logits(self, tokens: Tensor) -> Any:
        return self(tokens)["logits"]


class Stepped(Model):
    def __init__(self, symbols: int, outputs: int) -> None:
        super().__init__()
        self.first, self.head = nn.Parameter(torch.rand(1, 6)), nn.Linear(6, outputs)
        self.gate, self.value = nn.Embedding(symbols, 6), nn.Embedding(symbols, 6)

    def start(self) -> Tensor:
        return self.first

    def output(self, state: Tensor) -> Any:
        return self.head(state)

    def logits(self, tokens: Tensor) -> Tensor:
        states = [self.start().expand(len(tokens), -1)]
        for column in tokens.T:
            states.append(self.step(states[-1], column))  # type: ignore[operator]
        return self.head(torch.stack(states[1:], 1))  # type: ignore[no-any-return]


class MinGRU(Stepped):
    def step(self, state: Tensor, token: Tensor) -> Tensor:
        return torch.lerp(state, self.value(token), self.gate(token).sigmoid())


class Diagonal(Stepped):
    """Its eigenvalues may be negative, and are all inside the unit circle."""

    def step(self, state: Tensor, token: Tensor) -> Any:
        return (2 * torch.sigmoid(self.gate(token)) - 1) * state + self.value(token)


class SecondOrder(Stepped):
    def __init__(self, symbols: int, outputs: int) -> None:
        super().__init__(symbols, outputs)
        self.weights = nn.Parameter(torch.randn(symbols, 6, 6))

    def step(self, state: Tensor, token: Tensor) -> Any:
        mixed = torch.einsum("bij,bj->bi", self.weights[token], state)
        return torch.tanh(mixed + self.value(token))


class Flare(Model):
    """One bias a layer, a start that passes through tanh, and a single logit."""

    def __init__(self, symbols: int, outputs: int, cell: str, layers: int) -> None:
        super().__init__()
        self.embeddings = nn.Parameter(torch.randn(symbols, 6))
        self.initial_hidden_state_inputs = nn.Parameter(torch.randn(layers, 6) / 4)
        self.rnn = getattr(nn, cell)(6, 6, layers, batch_first=True)
        self.recognition_head = nn.Linear(6, 1)
        for layer in range(layers):
            getattr(self.rnn, f"bias_hh_l{layer}").requires_grad_(False).zero_()

    def saved(self) -> dict[str, Tensor]:
        return {name: one for name, one in self.state_dict().items() if "bias_hh" not in name}

    def forward(self, x: Tensor) -> Any:
        start = self.initial_hidden_state_inputs.tanh()[:, None].repeat(1, len(x), 1)
        state = (start, 0 * start) if isinstance(self.rnn, nn.LSTM) else start
        return self.recognition_head(self.rnn(self.embeddings[x], state)[0])


class Transformer(Model):
    def __init__(self, symbols: int, outputs: int, causal: bool = True) -> None:
        super().__init__()
        self.embedding, self.causal = nn.Embedding(symbols, 16), causal
        layer = nn.TransformerEncoderLayer(16, 2, 32, 0, batch_first=True, norm_first=True)
        self.encoder = nn.TransformerEncoder(layer, 2, enable_nested_tensor=False)
        self.head = nn.Linear(16, outputs)

    def forward(self, x: Tensor) -> Any:
        angles = torch.arange(x.size(1))[:, None] * (-math.log(1e4) * torch.arange(8) / 8).exp()
        read = self.embedding(x) + torch.cat([angles.sin(), angles.cos()], 1)
        if not self.causal:
            return self.head(self.encoder(read).mean(1))
        mask = nn.Transformer.generate_square_subsequent_mask(x.size(1))
        return self.head(self.encoder(read, mask, is_causal=True))


class Gpt(Model):
    """It has a table of 256 positions."""

    def __init__(self, symbols: int, outputs: int) -> None:
        super().__init__()
        self.wte, self.wpe = nn.Embedding(symbols, 16), nn.Embedding(256, 16)
        self.qkv, self.norm = nn.Linear(16, 48), nn.LayerNorm(16)
        self.mlp = nn.Sequential(nn.Linear(16, 32), nn.GELU(), nn.Linear(32, outputs))

    def forward(self, idx: Tensor, targets: Tensor | None = None) -> Any:
        assert idx.size(1) <= 256, "the sequence is longer than the block size"
        x = self.wte(idx) + self.wpe(torch.arange(idx.size(1)))
        q, k, v = self.qkv(self.norm(x)).chunk(3, dim=2)
        return self.mlp(x + F.scaled_dot_product_attention(q, k, v, is_causal=True)), targets

    def logits(self, tokens: Tensor) -> Any:
        return self(tokens)[0]


class Mamba(Model):
    """One block: a short convolution, a selective scan and a gate."""

    def __init__(self, symbols: int, outputs: int) -> None:
        super().__init__()
        self.embedding, self.head = nn.Embedding(symbols, 16), nn.Linear(8, outputs)
        self.conv, self.select = nn.Conv1d(8, 8, 4, padding=3, groups=8), nn.Linear(8, 16)
        self.log_a = nn.Parameter(torch.arange(1.0, 5).log().repeat(8, 1))

    def forward(self, tokens: Tensor) -> Any:
        x, gate = self.embedding(tokens).chunk(2, dim=-1)
        x = F.silu(self.conv(x.transpose(1, 2))[..., : x.size(1)].transpose(1, 2))
        delta, b, c = self.select(x).split([8, 4, 4], dim=-1)
        delta = F.softplus(delta - 2)[..., None]
        kept, added = (-delta * self.log_a.exp()).exp(), delta * x[..., None] * b[:, :, None]
        states = [torch.zeros(len(x), 8, 4)]
        for keep, add in zip(kept.unbind(1), added.unbind(1), strict=True):
            states.append(keep * states[-1] + add)
        read = (torch.stack(states[1:], 1) * c[:, :, None]).sum(-1)
        return self.head((read + x) * F.silu(gate))


class Bidirectional(Model):
    def __init__(self, symbols: int, outputs: int, cell: str) -> None:
        super().__init__()
        self.embedding, self.fc = nn.Embedding(symbols, 6), nn.Linear(12, outputs)
        self.rnn = getattr(nn, cell)(6, 6, bidirectional=True, batch_first=True)

    def forward(self, x: Tensor) -> Any:
        states = self.rnn(self.embedding(x))[0]
        return self.fc(torch.cat([states[:, -1, :6], states[:, 0, 6:]], dim=1))


class Looped(Model):
    def __init__(self, symbols: int, outputs: int) -> None:
        super().__init__()
        self.embedding, self.cell = nn.Embedding(symbols, 6), nn.LSTMCell(6, 6)
        self.fc = nn.Linear(6, outputs)

    def forward(self, x: Tensor) -> Any:
        state, outputs = None, []
        for position in range(x.size(1)):
            state = self.cell(self.embedding(x[:, position]), state)
            outputs.append(self.fc(state[0]))
        return torch.stack(outputs, 1)
