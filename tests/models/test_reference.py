"""Our features and graphs against `transformers`. Ours are int8, so states agree in direction, not to the digit."""

import copy

import numpy as np
import pytest
from support import DOG, SPEECH, load

from eargrep.models.runtime import Network
from eargrep.models.text_encoder import DEFAULT_TEXT_MODEL, text_encoder
from eargrep.models.trunk import TRUNK_MODEL, log_mel, mel_power, prepare
from eargrep.models.whisper_graph import build_encoder
from eargrep.sound import clap_networks
from eargrep.vectors import unit

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
toy_clap = pytest.importorskip("toy_clap")


@pytest.fixture(autouse=True)
def _without_gradients():
    with torch.no_grad():
        yield


@pytest.fixture(scope="module")
def whisper():
    return transformers.WhisperModel.from_pretrained(TRUNK_MODEL, dtype=torch.float32).encoder.eval()


def likeness(ours, theirs):
    """The mean cosine of matching frames, less what all frames share, which would flatter it."""
    theirs = theirs[0].numpy()
    return np.sum(unit(ours[0] - theirs.mean(axis=0)) * unit(theirs - theirs.mean(axis=0)), axis=1).mean()


def test_mel_is_whispers_but_for_its_loudness():
    mono = load(SPEECH)[:64_000]
    theirs = transformers.WhisperFeatureExtractor()(mono, sampling_rate=16_000, padding="longest").input_features[0]
    ours = log_mel(mel_power(mono))[0]
    np.testing.assert_allclose(ours - ours.max(), theirs - theirs.max(), atol=1e-3)


def test_first_layers_are_whispers(whisper, tmp_path):
    mel = log_mel(mel_power(np.resize(load(SPEECH), 480_000)))
    first_layers = copy.deepcopy(whisper)
    first_layers.layers = first_layers.layers[:4]  # One more, since the last one's output is normalised.
    build_encoder(TRUNK_MODEL, tmp_path / "encoder.onnx", layers=3)
    ours = Network(tmp_path / "encoder.onnx")(["layer1", "layer2", "layer3"], mel=mel)
    theirs = first_layers(torch.tensor(mel), output_hidden_states=True).hidden_states[1:4]
    assert min(map(likeness, ours, theirs)) > 0.97


@pytest.mark.parametrize("path", [SPEECH, DOG], ids=["speech", "dog"])
def test_the_trunk_is_whisper_at_half_the_rate_and_the_true_length(whisper, path):
    mel = log_mel(mel_power(load(path)[:32_000]))
    gelu, halve = torch.nn.functional.gelu, torch.nn.AvgPool1d(2)
    stem = halve(gelu(whisper.conv2(gelu(whisper.conv1(torch.tensor(mel)))))).transpose(1, 2)
    theirs, states = [stem], stem + halve(whisper.embed_positions.weight.T).T[: stem.shape[1]]
    for layer in whisper.layers[:3]:
        states = layer(states, None)
        theirs.append(states)
    ours = Network(prepare() / "trunk.onnx")(mel=mel)
    assert len(ours) == 4
    assert min(map(likeness, ours, theirs)) > 0.97


def test_sentence_embeddings_are_minilms():
    tokenizer = transformers.AutoTokenizer.from_pretrained(DEFAULT_TEXT_MODEL)
    model = transformers.AutoModel.from_pretrained(DEFAULT_TEXT_MODEL).eval()
    for text in ("dog", "A heavy door creaks, then slams.", "Café ambience, Zürich 1977", "rain on a tin roof " * 40):
        states = model(**tokenizer(text, return_tensors="pt", truncation=True, max_length=128)).last_hidden_state
        assert text_encoder().embed(text) @ unit(states[0].mean(0).numpy()) > 0.97


def clap_features(mono):
    extractor = transformers.ClapFeatureExtractor(frequency_min=50, truncation="rand_trunc")
    return extractor(mono, sampling_rate=48_000, return_tensors="pt").input_features.float()


@pytest.mark.parametrize("seconds", [0.01, 1.3, 6, 10])
def test_clap_features_are_the_extractors(seconds):
    mono = np.resize(load(DOG, 48_000)[5000:], round(seconds * 48_000))
    ours = clap_networks.log_mel(mono)
    assert ours.shape == (1, 1, 1001, 64)
    np.testing.assert_allclose(ours, clap_features(mono), atol=0.05)


def test_clap_embeddings_are_the_models(tmp_path_factory):
    model = toy_clap.model()
    networks = clap_networks.Networks(str(toy_clap.exported(tmp_path_factory.getbasetemp())))
    for path, text in ((DOG, "dog bark"), (SPEECH, "This is a sound of a woman speaking over rain.")):
        mono = load(path, 48_000)
        theirs = model(torch.tensor([toy_clap.tokenizer().encode(text).ids]), clap_features(mono))
        np.testing.assert_allclose(networks.embed_audio(mono), theirs.audio_embeds[0], atol=2e-3)
        np.testing.assert_allclose(networks.embed_text(text), theirs.text_embeds[0], atol=2e-3)
