"""The datasets that come with regtui. Light enough to import before the first paint."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Dataset:
    name: str
    description: str
    credit: str
    terms: str
    formula: str

    @property
    def path(self) -> Path:
        """Its CSV file."""
        import regtui_datasets

        return Path(regtui_datasets.__file__).with_name(f"{self.name}.csv")


_R = "GPL-2 or GPL-3"

DATASETS: Mapping[str, Dataset] = {
    name: Dataset(name, *details)
    for name, *details in (
        (
            "anscombe",
            "Four sets of points with one regression line",
            "Anscombe (1973), Graphs in Statistical Analysis",
            _R,
            "y1 ~ x1",
        ),
        (
            "cars",
            "Speed and stopping distance of 1920s cars",
            "Ezekiel (1930), Methods of Correlation Analysis",
            _R,
            "dist ~ speed",
        ),
        ("galton", "Heights of parents and their grown children", "Galton (1886)", "GPL", "child ~ parent"),
        (
            "gapminder",
            "Life expectancy and income by country, 1952-2007",
            "Gapminder Foundation, excerpt by Jennifer Bryan",
            "CC0",
            "lifeExp ~ log(gdpPercap) + continent",
        ),
        (
            "insectsprays",
            "Insects left on plots under six sprays",
            "Beall (1942), Biometrika 29",
            _R,
            "count ~ spray",
        ),
        (
            "mtcars",
            "Fuel use and design of 32 cars of 1973-74",
            "Motor Trend (1974); Henderson and Velleman (1981)",
            _R,
            "mpg ~ wt + hp",
        ),
        (
            "penguins",
            "Body sizes of three species of penguin",
            "Gorman, Williams and Fraser (2014), Palmer Station LTER",
            "CC0",
            "body_mass ~ flipper_len + species",
        ),
        (
            "swiss",
            "Fertility and society in Swiss provinces, 1888",
            "Mosteller and Tukey (1977), Data Analysis and Regression",
            _R,
            "Fertility ~ Education + Catholic + Infant.Mortality",
        ),
    )
}
