"""What a column's name suggests that it is."""

import re

UNIT_WORDS = (
    "id|fips|code|unit|cluster|group|subject|person|individual|patient|participant|respondent|user|customer|"
    "worker|student|household|family|school|class|firm|company|store|site|plot|block|village|city|county|"
    "district|region|state|country|classroom|hospital|clinic|animal|mouse|rat|cage|litter|tank|batch|plate"
)
CODE_WORDS = "id|code|fips|zip|zipcode|postcode"
# Only as a whole name: sales_per_store is an amount.
CODED_THINGS = "subject|firm|store|site|school|city|county|district|region|state|country|industry|race"
TIME_WORDS = "t|time|timestamp|datetime|date|day|week|month|quarter|year|period"


def _words_of(name: str) -> list[str]:
    """firm and id, for firmID or firm_id."""
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)]


def sounds_like_a_unit(name: str) -> bool:
    words = _words_of(name)
    return bool(words and re.fullmatch(f"({UNIT_WORDS})(id|code)?|[a-z]{{1,2}}id|nr|no", words[-1]))


def sounds_like_codes(name: str) -> bool:
    words = _words_of(name)
    if words and words[-2:-1] != ["of"] and re.fullmatch(CODE_WORDS, words[-1]):  # not lines_of_code
        return True
    return bool(re.fullmatch(f"({CODED_THINGS})({CODE_WORDS}|fip)?", name, re.IGNORECASE))


def sounds_like_a_time(name: str) -> bool:
    return any(re.fullmatch(TIME_WORDS, word) for word in _words_of(name))
