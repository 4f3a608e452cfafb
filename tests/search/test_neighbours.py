from types import SimpleNamespace

import numpy as np
import pytest

from eargrep.search.neighbours import with_neighbours


def agreed(kinds, values, recordings=None, allowed=None):
    """Windows of one kind sound the same, and nothing like the others."""
    recordings = np.arange(len(kinds)) if recordings is None else np.array(recordings)
    windows = {"vector": np.eye(max(kinds) + 1, dtype=np.int8)[kinds], "recording": recordings}
    allowed = np.ones(len(kinds), bool) if allowed is None else np.array(allowed)
    context = SimpleNamespace(view=SimpleNamespace(windows=windows), allowed_recordings=allowed)
    return with_neighbours(context, np.array(values, np.float32))


def test_a_faint_window_rises_among_sure_ones_and_a_fluke_falls_to_half():
    values = agreed([0, 0, 0, 1, 1, 1, 2], [0.05, 0.8, 0.8, 0.4, 0.01, 0.01, 0.3])
    assert values[0] > 0.4 and values[3] == pytest.approx(0.2) and values[6] == pytest.approx(0.3)


def test_the_same_recording_and_those_filtered_out_have_no_say():
    assert agreed([0, 0], [0.05, 0.8], recordings=[1, 1]) == pytest.approx([0.05, 0.8])
    assert agreed([0, 0, 1], [0.05, 0.8, 0.2], allowed=[True, False, True])[0] == pytest.approx(0.05)


def test_windows_past_the_pool_do_not_overtake_it():
    values = agreed([0] * 2000, np.linspace(1, 0.9, 2000))
    assert values[:100].min() > values[1000:].max()
