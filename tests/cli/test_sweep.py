import pytest
import torch
from helpers import call, read_rows
from safetensors.torch import load_file


def sweep(out, *options, **more):
    return call("statewise", "sweep", "--out", out, *options, **more)


def test_plain_pytorch_loads_a_model_and_agrees_with_its_row(tmp_path):
    done = sweep(tmp_path, "--language", "parity", "--hidden", "1,2", "--seeds", "18")
    assert (done.stdout, done.stderr) == (f"{tmp_path / 'runs.csv'}\n", "")
    rows = read_rows(tmp_path / "runs.csv")
    assert [(row["hidden"], row["seed"]) for row in rows] == [
        (h, str(seed)) for h in "12" for seed in range(18)
    ]
    network = torch.nn.ModuleDict({"rnn": torch.nn.LSTM(1, 1), "head": torch.nn.Linear(1, 2)})
    network.load_state_dict(
        load_file(next(row["model"] for row in rows if row["test_accuracy"] == "1.0"))
    )
    bits = torch.randint(2, (200, 50), generator=torch.manual_seed(0))
    answers = network["head"](network["rnn"](bits[..., None].float())[0]).argmax(-1)
    assert torch.equal(answers, bits.cumsum(0) % 2)

    sweep(tmp_path / "fewer", "--language", "parity", "--hidden", "2", "--seeds", "2")
    again = read_rows(tmp_path / "fewer/runs.csv")[1]["model"]
    assert (tmp_path / again).read_bytes() == (tmp_path / rows[19]["model"]).read_bytes()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--language", "nonesuch"], "no language is called 'nonesuch'"),
        (["--language", "parity", "--hidden", "1;2"], "--hidden takes whole numbers"),
        (["--language", "parity", "--hidden", "0"], "--hidden: "),
        (["--language", "parity", "--cell", "lsmt"], "--cell: "),
        (["--language", "parity", "--seeds", "99999999"], "--seeds: "),
    ],
)
def test_bad_input_exits_2_with_one_line(tmp_path, options, cause):
    [line] = sweep(tmp_path / "out", *options, status=2).stderr.splitlines()
    assert cause in line
    assert not (tmp_path / "out").exists()


def test_a_sweep_on_a_regex_can_be_verified(tmp_path):
    language = "--language", "regex:[ab]*ba", "--alphabet", "ba"
    sweep(tmp_path, *language, "--cell", "rnn", "--hidden", "4", "--steps", "1500")
    best = max(read_rows(tmp_path / "runs.csv"), key=lambda row: float(row["validation_accuracy"]))
    assert best["test_accuracy"] == "1.0"
    # The file records the order of its inputs, so the alphabet may now come in another.
    call("statewise", "verify", best["model"], *language[:3], "ab", "--out", tmp_path)


def test_a_sweep_on_a_flare_folder(shared_data, tmp_path):
    sweep(
        tmp_path,
        "--language",
        "first",
        "--data",
        shared_data / "flare/first",
        "--hidden",
        "4",
        "--steps",
        "500",
    )
    assert max(float(row["test_accuracy"]) for row in read_rows(tmp_path / "runs.csv")) == 1
