"""Sequence mixers, a file each. `blocks.py` beside this folder makes a network of one.

`Mixer(width)` maps [string, position, width] to the same, and sees no later position. One that is
recurrent also has `start()`, and `step(state, x)`, which gives the next state and its output.
"""

from statewise.support.plugins import Plugins

MIXERS = Plugins("networks.mixers", lambda module: module.Mixer)
TITLES = {
    "mingru": "minGRU",
    "diagonal": "diagonal",
    "diagonal-positive": "diagonal in (0, 1)",
    "deltanet": "DeltaNet",
    "deltanet-positive": "DeltaNet in (0, 1)",
    "transformer": "Transformer",
    "transformer-nope": "Transformer without positions",
}
