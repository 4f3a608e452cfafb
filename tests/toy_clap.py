"""A small random-weight CLAP, exported with the inputs and outputs of the real one. It needs torch."""

import warnings
from functools import cache

import numpy as np
import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import ClapConfig, ClapModel

from eargrep.layer.vocabulary import vocabulary
from eargrep.sound.clap import _PROMPT, KNOWN_SOUNDS, known_audio
from eargrep.sound.clap_networks import log_mel
from eargrep.vectors import unit

SIZE = 128
# The model hears each known sound as this label, which its query lands on.
ANSWERS = dict(zip(KNOWN_SOUNDS, ["cat meow", "door creak", "glass break", "woman speaking"], strict=True))


@cache
def tokenizer():
    texts = [_PROMPT, *KNOWN_SOUNDS, *vocabulary().position]
    found = sorted({word for text in texts for word, _span in pre_tokenizers.Whitespace().pre_tokenize_str(text)})
    ids = {word: index for index, word in enumerate(["<s>", "<pad>", "</s>", "<unk>", *found])}
    made = Tokenizer(models.WordLevel(ids, "<unk>"))
    made.pre_tokenizer = pre_tokenizers.Whitespace()
    made.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    return made


class Tower(torch.nn.Module):
    def __init__(self, encoder, projection):
        super().__init__()
        self.encoder, self.projection = encoder, projection

    def forward(self, values):
        return self.projection(self.encoder(values).pooler_output)


@cache
@torch.no_grad()
def model():
    """Random, but for its last layers: texts are spread apart, and the known sounds are put on their answers."""
    torch.manual_seed(0)
    text = {"hidden_size": SIZE, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    audio = {"patch_embeds_hidden_size": 8, "hidden_size": 16, "depths": [1, 1], "num_attention_heads": [1, 1]}
    config = ClapConfig(
        text_config={**text, "vocab_size": tokenizer().get_vocab_size()}, audio_config=audio, projection_dim=SIZE
    )
    clap = ClapModel(config).eval()

    def texts(names):
        tower = Tower(clap.text_model, clap.text_projection)
        return torch.cat([tower(torch.tensor([tokenizer().encode(_PROMPT.format(name)).ids])) for name in names])

    clap.text_projection.linear2.bias -= texts(vocabulary().position).mean(0)
    wanted = unit(unit(texts(ANSWERS).numpy()) + unit(texts(ANSWERS.values()).numpy()))
    pooled = clap.audio_model(torch.tensor(np.concatenate([log_mel(mono) for mono in known_audio()]))).pooler_output
    hidden = clap.audio_projection.activation(clap.audio_projection.linear1(pooled))
    clap.audio_projection.linear2.weight.copy_((torch.linalg.pinv(hidden) @ torch.tensor(wanted)).T)
    clap.audio_projection.linear2.bias.zero_()
    return clap


def export(folder):
    clap = model()
    (folder / "onnx").mkdir(parents=True)
    tokenizer().save(str(folder / "tokenizer.json"))
    towers = {
        "audio": (Tower(clap.audio_model, clap.audio_projection), "input_features", torch.zeros(1, 1, 1001, 64), {}),
        "text": (
            Tower(clap.text_model, clap.text_projection),
            "input_ids",
            torch.tensor([[0, 5, 6, 2]]),
            {1: "length"},
        ),
    }
    for side, (tower, name, example, axes) in towers.items():
        with warnings.catch_warnings(action="ignore"):
            torch.onnx.export(
                tower.eval(),
                (example,),
                folder / f"onnx/{side}_model.onnx",
                input_names=[name],
                output_names=[f"{side}_embeds"],
                dynamic_axes={name: axes},
                dynamo=False,
            )
    return folder


@cache
def exported(parent):
    """The folder of one export for the whole test run."""
    return export(parent / "toy-clap")
