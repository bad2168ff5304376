"""What the sources report. These figures are quoted beside ours, and are never results."""

# Lee, "LSTMs: Parity, State Machines & POS Tagging" (2024)
TAGGER_ACCURACY = 0.8623
TAGGER_TRAIN_LOSS = 0.0227
TAGGER_DEV_LOSS = 0.2679
TAGGER_EPOCHS = 40
TAGGER_HIDDEN = 256
TAGGER_TRAINING = {
    "learning_rate": 0.001,
    "batch_size": 64,
    "embedding": 128,
    "vocabulary": 15_000,
    "train_sentences": None,
}

# Hochreiter and Schmidhuber (1997), their best row on embedded Reber
REBER_WEIGHTS = 276
REBER_TRIALS = 30
REBER_SEQUENCES = 8440

# and their recall task. Both used this optimiser.
RECALL_DISTANCE = 100
RECALL_WEIGHTS = "about 10,500"
RECALL_SEQUENCES = 5680  # with random distractors
OPTIMISER = "truncated gradient descent, online"
