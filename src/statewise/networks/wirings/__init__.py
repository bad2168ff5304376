"""Ways to wire a cell between a prompt and its answer, a file each.

A file needs no other here, and has a class `Network` that extends `networks.wired.Wired`.
"""

from statewise.support.plugins import Plugins

WIRINGS = Plugins("networks.wirings", lambda module: module.Network, users=True)
