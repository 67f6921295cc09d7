"""The kinds of standard error, as `--se` spells them."""

from dataclasses import dataclass

from regtui.errors import UserError

PLAIN_KINDS = ("classical", "HC0", "HC1", "HC2", "HC3")


@dataclass(frozen=True)
class ErrorKind:
    name: str = "classical"  # or "cluster" or "HAC"
    cluster: str = ""
    lags: int = 0

    @property
    def robust(self) -> bool:
        return self.name != "classical"


def read_error_kind(text: str) -> ErrorKind:
    name, _, detail = (piece.strip() for piece in text.partition(":"))
    for kind in PLAIN_KINDS:
        if text.strip().lower() == kind.lower():
            return ErrorKind(kind)
    if name.lower() == "cluster" and detail:
        return ErrorKind("cluster", cluster=detail)
    if name.lower() == "hac" and detail.isdecimal() and len(detail) < 12:
        return ErrorKind("HAC", lags=int(detail))
    raise UserError(
        f"'{text}' is not a kind of standard error.",
        f"Use {', '.join(PLAIN_KINDS)}, cluster:COLUMN or HAC:LAGS.",
    )
