"""What a column's name suggests that it is."""

import re

UNIT_WORDS = (
    "id|fips|code|unit|cluster|group|subject|person|individual|patient|participant|respondent|user|customer|"
    "worker|student|household|family|school|class|firm|company|store|site|plot|block|village|city|county|"
    "district|region|state|country"
)
TIME_WORDS = "t|time|timestamp|datetime|date|day|week|month|quarter|year|period"


def _words_of(name: str) -> list[str]:
    """firm and id, for firmID or firm_id."""
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)]


def sounds_like_a_unit(name: str) -> bool:
    words = _words_of(name)
    return bool(words and re.fullmatch(f"({UNIT_WORDS})(id|code)?|[a-z]{{1,2}}id|nr|no", words[-1]))


def sounds_like_a_time(name: str) -> bool:
    return any(re.fullmatch(TIME_WORDS, word) for word in _words_of(name))
