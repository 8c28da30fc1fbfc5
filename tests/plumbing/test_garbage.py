import gc

import pytest

from ractgraph.plumbing.garbage import collecting_seldom


def test_the_callers_collector_is_left_as_it_was():
    usual = gc.get_threshold()
    with pytest.raises(KeyError), collecting_seldom():
        with collecting_seldom():
            pass
        assert gc.get_threshold()[0] > usual[0]
        raise KeyError
    assert gc.get_threshold() == usual
