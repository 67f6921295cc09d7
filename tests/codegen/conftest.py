import numpy as np
import pandas as pd
import pytest
from script_kit import RSession, limits_of, python_limits


@pytest.fixture(scope="session")
def r_session(tmp_path_factory):
    session = RSession(tmp_path_factory.mktemp("r"))
    yield session
    session.close()


@pytest.fixture(params=["r", "python"])
def lang(request):
    return request.param


@pytest.fixture
def assert_repeats(request, lang):
    """Checks that a fit's script prints the fit's own confidence limits, which need its errors and its df."""

    def check(fit, level=0.95):
        script = fit.code(lang)
        if lang == "r":
            found = request.getfixturevalue("r_session").limits(script)
        else:
            found = python_limits(script, level)
        expected = limits_of(fit)
        assert found.shape == expected.shape, script
        widths = np.diff(expected)
        assert (np.abs(found - expected) <= 1e-6 * widths + 1e-9 * np.abs(expected)).all(), script

    return check


@pytest.fixture(scope="session")
def frame():
    draw, n = np.random.default_rng(3), 90
    frame = pd.DataFrame(
        {
            "x": draw.uniform(1, 9, n).round(3),
            "z": draw.normal(size=n).round(3),
            "p": draw.uniform(0.1, 0.9, n).round(3),
            "k": draw.integers(1, 5, n),
            "w": draw.integers(0, 4, n),
            "g": draw.choice(["apple", "Banana", "cherry", "Éclair"], n),
            "site": draw.choice(list("abcdefghijklmnop"), n),
            "flag": draw.choice([True, False], n),
            "stamp": 1.7e9 + 3 * np.arange(n),
            "day": pd.Timestamp("2023-01-03") + pd.to_timedelta(draw.integers(0, 600, n), "D"),
        }
    )
    frame["y"] = (2 * frame["x"] + draw.normal(size=n) * frame["x"]).round(3)
    for name in ("x", "z", "g", "site"):
        frame.loc[draw.choice(n, 3), name] = np.nan
    frame["moment"] = frame["day"] + pd.to_timedelta(draw.integers(0, 48, n) * 30, "min")
    frame["digits"] = frame["day"].dt.strftime("%Y%m%d").astype(int)
    return frame


@pytest.fixture(scope="session")
def saved(frame, tmp_path_factory):
    frame.to_csv(path := tmp_path_factory.mktemp("scripts") / "data.csv", index=False)
    return path
