"""A second layer reads the first one's states."""

from statewise.networks.classifier import LAYERS
from statewise.networks.wired import Wired


class Network(Wired):
    def __init__(self, cell: str, inputs: int, hidden: int, classes: int) -> None:
        super().__init__(cell, inputs, hidden, classes)
        self.rnn = LAYERS[cell](inputs, hidden, num_layers=2, batch_first=True)
