"""The functions that a Python script defines, if it calls them."""

HELPERS = {
    "days": '''\
def days(x, format="ISO8601"):
    """Dates count days from 1970-01-01."""
    moments = pd.to_datetime(x, format=format, errors="coerce", utc=True)
    return (moments - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(days=1)''',
    "calendar": """\
def calendar(days, part):
    return pd.to_datetime((days * 86_400_000).round(), unit="ms").dt.strftime(part).astype(float)""",
    "words": """\
def words(text, missing):
    cells = text.astype(str).str.strip()
    return cells.mask(cells.isin(missing) | text.isna())""",
    "number": r'''def number(text, missing, decimal="."):
    """Reads numbers with grouped digits, currency signs, units or accounting brackets."""
    text = words(text, missing).astype(object)
    if decimal == ",":
        text = text.str.translate(str.maketrans(".,", ",."))
    text = text.str.replace(r"(?<=\d)[^\d.eE+-](?=\d)", "", regex=True)
    size = text.str.extract(r"((?:(?<![a-z])\.)?\d[\d.]*(?:[eE][-+]?\d+)?)")[0].astype(float)
    return size.mask(text.str.contains(r"(?<!\d[eE])[-(\u2212\u2013]", na=False), -size)''',
    "digits": """\
def digits(x, format="%.15g"):
    return x.map(lambda number: format % (number + 0.0), na_action="ignore")""",
    "ifelse": """\
def ifelse(test, yes, no):
    return pd.Series(np.where(test.fillna(False), yes, no), test.index).mask(test.isna())""",
    "matches": '''\
def matches(text, pattern):
    """By RE2, as in regtui."""
    found = pc.match_substring_regex(pa.array(text, pa.string(), from_pandas=True), pattern)
    return pd.Series(found.fill_null(False).to_numpy(zero_copy_only=False), text.index)''',
    "rounded": '''\
def rounded(x, digits=0):
    """As in R, the nearer candidate wins, and the even one in a tie."""
    size, scale = abs(x), 10.0**digits
    steps = np.floor(size * scale)
    down, up = steps / scale, np.ceil(size * scale) / scale
    lower = (size - down < up - size) | ((size - down == up - size) & (steps % 2 == 0))
    return np.copysign(np.where(lower, down, up), x)''',
    "cut": '''\
def cut(x, breaks, labels, include_lowest, right):
    """As in R. With `labels` false, the intervals are numbered from 1."""
    breaks = np.sort(breaks)
    number = pd.Series(np.searchsorted(breaks, x, "left" if right else "right"), x.index)
    if include_lowest:
        number[x == breaks[0]], number[x == breaks[-1]] = 1, len(breaks) - 1
    return number.map(dict(enumerate(labels or np.arange(1.0, len(breaks)), 1)))''',
    "lagged": '''\
def lagged(x, k, period, unit=1):
    """The value of x in the same unit, k periods before."""
    keys = pd.DataFrame({"period": period, "unit": unit})
    later = keys.assign(period=period + k, x=x)[keys.notna().all(axis=1)]
    return keys.merge(later, how="left")["x"].set_axis(x.index)''',
    "poly": '''\
def poly(x, degree=1, raw=False):
    """Orthogonal polynomials, as in R, or plain powers."""
    if raw:
        return pd.DataFrame({power: x**power for power in range(1, degree + 1)})
    x = x.dropna()
    q, r = np.linalg.qr(np.vander((x - x.mean()) / x.std(), degree + 1, increasing=True))
    return pd.DataFrame(q * np.sign(r.diagonal()), x.index).iloc[:, 1:]''',
    "bs": '''\
def bs(x, knots, bounds, degree=3, intercept=False):
    """B-splines, as in R."""
    t = np.sort(knots + bounds * (degree + 1))
    splines = BSpline(t, np.eye(len(t) - degree - 1)[:, 1 - intercept :], degree)
    return pd.DataFrame(splines(x), x.index)''',
    "ns": '''\
def ns(x, knots, bounds, intercept=False):
    """Natural cubic splines, as in R: no bend at the bounds, and straight beyond them."""
    t = np.sort(knots + bounds * 4)
    splines = BSpline(t, np.eye(len(t) - 4)[:, 1 - intercept :], 3)
    inside = x.clip(*bounds)
    basis = splines(inside) + splines(inside, 1) * (x - inside).to_numpy()[:, None]
    straight = np.linalg.qr(splines(bounds, 2).T, mode="complete")[0][:, 2:]
    return pd.DataFrame(basis @ straight, x.index)''',
    "dummies": '''\
def dummies(x, name, levels, left_out=()):
    """A column for each level that is not left out."""
    kept = [level for level in levels if level not in left_out]
    columns = {f"{name}{level}": x.isin([level]) for level in kept}
    return pd.DataFrame(columns).astype(float).where(x.isin(levels), axis=0)''',
    "contrasts": '''\
def contrasts(x, levels, columns):
    """`columns` gives each column's value for each level."""
    return pd.DataFrame(columns, levels, dtype=float).reindex(x).set_axis(x.index)''',
    "cross": '''\
def cross(a, b):
    """An interaction: each column of a times each column of b."""
    return pd.DataFrame({f"{i}:{j}": a[i] * b[j] for j in b for i in a})''',
    "newey_west": '''\
def newey_west(fit, lags, period, unit=1):
    """Rows are paired by their distance in periods, and only within a unit."""
    scores = pd.DataFrame(fit.model.wexog * np.asarray(fit.wresid)[:, None], period.index)
    meat = scores.T @ scores
    for k in range(1, lags + 1):
        pairs = scores.T @ scores.apply(lagged, args=(k, period, unit)).fillna(0)
        meat += (1 - k / (lags + 1)) * (pairs + pairs.T)
    bread = np.asarray(fit.normalized_cov_params)
    return bread @ meat.to_numpy() @ bread * fit.nobs / fit.df_resid''',
}
