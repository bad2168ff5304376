"""Does Lee's hand-set LSTM unit compute parity, and what do its gates do?"""
