"""Compiled training and inference, tested against `torch.nn`.

All arithmetic is on vectors of 16 floats ("lanes"), in one of two layouts. With *seeds* in the
lanes, a vector holds one weight of 16 small networks. With *units* in the lanes, it holds 16
neighbouring weights of one larger network. The same code serves both: `span`, the number of
floats that one weight takes up, is 16 in the first layout and 1 in the second.

No kernel reorders a sum or mixes lanes of different seeds, so a seed's result is the same
whichever seeds train beside it.
"""
