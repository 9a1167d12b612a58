"""The real Kaggle and PettingZoo environments, for the tests and the benchmark."""

import functools
import os
from pathlib import Path
from unittest import mock


@functools.cache
def kaggle_environments():
    """Kaggle's package, with ConnectX alone.

    On import it loads every game in its `envs` folder, with their native libraries and dozens of
    other packages. Shown only `connectx`, it needs just jsonschema and requests.
    """
    listdir = os.listdir

    def only_connectx(path="."):
        is_envs = Path(path).parts[-2:] == ("kaggle_environments", "envs")
        return ["connectx"] if is_envs else listdir(path)

    with mock.patch("os.listdir", only_connectx):
        import kaggle_environments
    return kaggle_environments


def connect_four_v3():
    import pettingzoo

    return pettingzoo.make("aec", "classic/connect_four_v3")
